"""Meters that are stuck, or silent.

Only the runs that had not been seen to end before position `since` are looked at, where that is given.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np

from watercast.cleaning.cleaner import Cleaner
from watercast.cleaning.pattern import Peers
from watercast.core.arrays import Bools, Floats, Ints, ffill, fillna, resize, shift
from watercast.core.calendar import Calendar
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.monitoring.alert import NEVER, STUCK, Alert
from watercast.monitoring.outages import Gap
from watercast.monitoring.runs import run_lengths, runs_since, usual_longest_run
from watercast.monitoring.settings import AlertSettings

# These follow from the rule in `cleaning.faults.stuck`.
_CONTEXT_DAYS = 70  # hold the earlier days that it compares with
_FEWEST_REPEATS = 4  # that it ever rejects
_VERDICT_SLOTS = 6  # beyond a day, within which it gives its verdict on a reading


def gaps(panel: Panel, calendar: Calendar, lags: Ints, settings: AlertSettings) -> Iterator[Gap]:
    """The gaps of the whole history that last some hours, and when each is due to raise an alert.

    That is once it is twice as long as the series' own habit, such as not reading at weekends. A gap at the
    end may only be readings that have not been uploaded yet. So it must also be some hours longer than the
    series' usual lag, which `lags` gives in steps.
    """
    if not np.isnan(panel.values).any():
        return
    has_begun = np.logical_or.accumulate(np.isfinite(panel.values), axis=1)
    missing = np.isnan(panel.values) & has_begun
    if panel.excluded is not None:
        missing &= ~panel.excluded

    step_seconds = panel.grid.step.seconds
    fault_steps = math.ceil(settings.fault_hours * 3600 / step_seconds)
    fewest_steps = 2 if step_seconds <= DAY else 1  # a missing week or month is worth an alert by itself
    # Until a week has shown the series' habits, no gap is a fault. Coarser data need not wait a year.
    unknown_habit = np.inf if calendar.daily else 0.0
    usual_gap = fillna(usual_longest_run(run_lengths(missing), calendar.season), unknown_habit)
    needed = np.maximum(settings.habit_multiple * usual_gap, max(fault_steps, fewest_steps))

    shortest = max(fault_steps // 2, 1)  # a meter that is last to fall silent in an outage is out this long
    for series, start, end in runs_since(missing, 0):
        if end - start >= shortest:
            overdue = lags[series] + fault_steps if end == panel.length else 0
            yield Gap(series, start, end, int(min(start + max(needed[series, start], overdue) - 1, NEVER)))


def repeated_days(panel: Panel, calendar: Calendar, since: int, settings: AlertSettings) -> Iterator[Alert]:
    """A whole day of varying readings that equal the day before's: an export that only renews its dates.

    As for a gap, it must last twice as long as the series' own habit, since a timed pump repeats itself.
    """
    day, readings = calendar.day, panel.kept
    if day < settings.fewest_values:
        return
    repeats = readings == shift(readings, day)
    long_runs = [
        (series, start, end) for series, start, end in runs_since(repeats, since) if end - start >= day
    ]
    if not long_runs:
        return
    usual_run = fillna(usual_longest_run(run_lengths(repeats), calendar.season), np.inf)
    for series, start, end in long_runs:
        raised = start + max(day, settings.habit_multiple * usual_run[series, start]) - 1
        varies = len(np.unique(readings[series, start : start + day])) >= settings.fewest_values
        if raised < end and varies:
            yield _stuck(panel, series, start, int(raised), end)


def stuck_meters(panel: Panel, calendar: Calendar, since: int, settings: AlertSettings) -> Iterator[Alert]:
    """Runs of one value that cleaning rejects, each raised at the first reading with which it would."""
    readings, end_slot = panel.kept, calendar.origin_slot(panel.length)
    held = ffill(readings)  # a gap does not free a meter
    by_slot = resize(calendar.to_slots(readings), end_slot)
    for series, runs in groupby(runs_since(held == shift(held, 1), since), key=itemgetter(0)):
        long_runs = [
            (start, end)
            for _, start, end in runs
            if np.isfinite(readings[series, start:end]).sum() >= _FEWEST_REPEATS
        ]
        if not long_runs:
            continue
        verdicts = _StuckVerdicts(by_slot[series], calendar, settings.fault_hours)
        first_slot = int(calendar.slots[long_runs[0][0]])
        rejected = calendar.positions(first_slot + np.flatnonzero(verdicts.between(first_slot, end_slot)))
        for start, end in long_runs:
            index = int(np.searchsorted(rejected, start))
            if index == len(rejected) or rejected[index] >= end:
                continue
            slot = int(calendar.slots[rejected[index]])
            if verdicts.is_rain(slot):
                continue
            raised = verdicts.first_known(slot)
            yield _stuck(panel, series, start, raised, max(end, raised + 1))


class _StuckVerdicts:
    """What cleaning would have said of one series' repeated readings, at any past time.

    It spares zeros that are ordinary for the series, a ceiling or a floor, and rain. It judges those by the
    readings up to each slot alone, so one `Cleaner` of the whole record serves every past time.
    """

    def __init__(self, values: Floats, calendar: Calendar, hours: float) -> None:
        """`values` is (slots,). A value must repeat for `hours` to be rejected."""
        self._cleaner = Cleaner(values[None], calendar, stuck_hours=hours)
        self._calendar, self._length = calendar, len(values)

    def between(self, start: int, end: int) -> Bools:
        """Whether each slot from `start` to before `end` is stuck, given only the readings before `end`."""
        first_day = max(start // self._calendar.day - _CONTEXT_DAYS, 0)
        first_slot = first_day * self._calendar.day
        peers = Peers.of(self._calendar, first_day, end - first_slot)
        return self._cleaner.stuck(peers, first_slot, end)[0, start - first_slot :]

    def is_rain(self, slot: int) -> bool:
        """Whether the series looks like rain, which stays at zero for weeks and is never taken as stuck."""
        return bool(self._cleaner.rain[0, slot])

    def first_known(self, slot: int) -> int:
        """The position of the reading with which a stuck `slot` was first known to be stuck."""
        last_end = min(slot + self._calendar.day + _VERDICT_SLOTS, self._length)
        ends = range(slot + 1, last_end + 1)
        index = bisect_left(ends, True, hi=len(ends) - 1, key=lambda end: self.between(slot, end)[0])
        return int(self._calendar.positions(np.array(ends[index]))) - 1


def _stuck(panel: Panel, series: int, start: int, raised: int, end: int) -> Alert:
    """The alert of a stuck meter, which is open if it lasts to the end of the data."""
    return Alert(series, STUCK, start, raised, end if end < panel.length else None)
