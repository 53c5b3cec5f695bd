"""A flow that falls to nothing: a shut valve, a tripped pump, or a meter that has stopped counting."""

from collections.abc import Iterator

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints, ffill, mean, median, shift
from watercast.core.calendar import Calendar
from watercast.core.panel import Panel
from watercast.monitoring.alert import DROP, Alert, step_volume
from watercast.monitoring.daily import DailyFlows
from watercast.monitoring.jump_test import JUMP_READINGS
from watercast.monitoring.runs import run_lengths, runs_since
from watercast.monitoring.thresholds import own_threshold

_EARLIER_WEEKS = 3  # whose median, at the same time of the week, is the flow that was missed


def stoppages(panel: Panel, days: DailyFlows) -> Iterator[Alert]:
    """A `drop` for each run of next to no flow that is longer than its series' usual rests.

    It is raised at the second reading, at the earliest. The flow must have been running on the day before,
    and be usual at that time of the week: a river that dries up, or a still night, is no stoppage.
    """
    calendar, settings = days.calendar, days.settings
    day_of = calendar.slots[: panel.length] // days.slots_a_day
    is_nothing = np.abs(days.readings) <= settings.nothing_share * days.usual_flow[:, day_of]
    for series in np.flatnonzero((is_nothing[:, 1:] & is_nothing[:, :-1]).any(axis=1)).tolist():
        lengths = run_lengths(is_nothing[[series]])
        longest_by_day = np.zeros((1, day_of[-1] + 1))
        np.maximum.at(longest_by_day[0], day_of, lengths[0])
        rate = settings.stoppage_alert_share * days.sensitivity.false_alerts[[series], None]
        usual_rest = own_threshold(longest_by_day, rate, settings)[:, day_of]
        is_long = (lengths >= JUMP_READINGS) & (lengths > usual_rest)
        if is_long.any():
            yield from _missed_flows(panel, days, series, lengths[0], is_long)


def _missed_flows(
    panel: Panel, days: DailyFlows, series: int, lengths: Ints, is_long: Bools
) -> Iterator[Alert]:
    """The alerts of one series, whose runs of no flow have `lengths` and are unusual where `is_long`."""
    calendar, settings, readings = days.calendar, days.settings, days.readings[series]
    usual = _same_time_of_week(days.values[series], calendar)[calendar.slots[: panel.length]]
    readings_a_day = days.slots_a_day * days.readings_a_slot
    flowing_from = 0
    for _, first_long, last_long in runs_since(is_long, 0):
        start = first_long + 1 - int(lengths[first_long])
        if start < flowing_from:
            continue
        day = int(calendar.slots[start]) // days.slots_a_day
        usual_flow = float(days.usual_flow[series, day])
        least_missed = float(days.least_change(settings.missed_share)[series, day]) * usual_flow
        day_before = readings[max(start - readings_a_day, 0) : start]
        is_missed = np.abs(usual[first_long:last_long]) > least_missed
        if not (is_missed.any() and mean(np.abs(day_before)) > settings.missed_share * usual_flow):
            continue
        raised = first_long + int(is_missed.argmax())
        flowing = np.flatnonzero(np.abs(readings[raised:]) > settings.nothing_share * usual_flow)
        end = raised + int(flowing[0]) if len(flowing) else None
        flowing_from = end or panel.length

        size = -float(mean(np.abs(usual[start : min(flowing_from, raised + 7 * readings_a_day)])))
        volume = size * (flowing_from - start) * step_volume(panel.units[series], panel.grid.step)[1]
        yield Alert(series, DROP, start, raised, end, size, volume)


def _same_time_of_week(values: Floats, calendar: Calendar) -> Floats:
    """At each slot, the median of that slot in the weeks before."""
    held = ffill(values)
    earlier = [shift(held, weeks * calendar.season) for weeks in range(1, _EARLIER_WEEKS + 1)]
    return median(np.stack(earlier, axis=-1))
