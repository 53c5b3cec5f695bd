"""From a watchlist to its alerts, its night flows, and the smallest bursts that it can show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from watercast.core.arrays import Floats, Ints
from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.monitoring.alert import NEVER, STUCK, Alert, Closure
from watercast.monitoring.detectable import WITHIN_HOURS
from watercast.monitoring.flow_alerts import search_flows
from watercast.monitoring.meters import gaps, repeated_days, stuck_meters
from watercast.monitoring.outages import silent_alerts
from watercast.monitoring.settings import DEFAULT_SETTINGS, AlertSettings
from watercast.monitoring.severity import grade
from watercast.monitoring.watchlist import Watchlist


@dataclass(frozen=True, eq=False)
class Survey:
    """What the readings show. Arrays have the watchlist's rows, and NaN in those that are no districts."""

    watchlist: Watchlist
    alerts: list[Alert]  # in the order they were raised
    day_starts: Ints  # the position of each local midnight; the first may be before the data
    night_flow: Floats  # (rows, days): the lowest hour of each night
    weekly_night_flow: Floats  # (rows, days): its median over the last seven dry nights
    usual_flow: Floats  # (rows,): of the last four weeks
    smallest_bursts: Floats  # (rows, WITHIN_HOURS)


def survey(
    watchlist: Watchlist,
    days_off: DaysOff,
    since: int = 0,
    closed: Sequence[Closure] = (),
    lags: Ints | None = None,
    settings: AlertSettings = DEFAULT_SETTINGS,
) -> Survey:
    """Search the readings for the alerts that are open at position `since`, or raised from it on.

    An alert depends only on the data up to its `raised`, and is open until its end has been seen, which
    is some readings after that end. `lags`, (meters,), are the steps by which each meter's readings usually
    come later than the latest of any.
    """
    panel, row_count = watchlist.panel, len(watchlist.panel.ids)
    last_position = max([panel.length, *(closure.at for closure in closed)])
    steps_a_day = DAY // panel.grid.step.seconds
    calendar = Calendar.of(panel.grid, last_position + steps_a_day + 1, days_off)
    since = min(max(since, 0), panel.length)

    day_count = calendar.origin_slot(panel.length) // calendar.day + 1 if calendar.daily else 0
    nightly, weekly = np.full((2, row_count, day_count), np.nan)
    usual_flow, smallest = np.full(row_count, np.nan), np.full((row_count, len(WITHIN_HOURS)), np.nan)
    changes: list[Alert] = []
    stoppages: list[Alert] = []
    if calendar.daily:  # in coarser data, a change would be found too late to act on
        for rows in watchlist.neighbourhoods():
            found = search_flows(watchlist, rows, calendar, since, closed, settings)
            changes += found.alerts
            stoppages += found.stoppages
            nightly[rows], weekly[rows] = found.nights.lowest, found.nights.weekly
            usual_flow[rows], smallest[rows] = found.nights.days.usual_flow[:, -1], found.smallest_bursts

    faults = _meter_faults(watchlist.meters, calendar, since, lags, settings)
    runs = [*stoppages, *(fault for fault in faults if not _is_stoppage(fault, stoppages))]
    runs = [_with_closures(alert, closed) for alert in runs]
    runs = [_graded(alert, panel) for alert in runs if alert.end is None or alert.end >= since]
    alerts = sorted(changes + runs, key=lambda alert: (alert.raised, alert.series, alert.kind))

    day_starts = calendar.positions(np.arange(day_count) * calendar.day)
    day_starts[:1] -= calendar.slots[0]
    return Survey(watchlist, alerts, day_starts, nightly, weekly, usual_flow, smallest)


def find_alerts(
    panel: Panel,
    days_off: DaysOff,
    since: int = 0,
    closed: Sequence[Closure] = (),
    settings: AlertSettings = DEFAULT_SETTINGS,
) -> list[Alert]:
    """The alerts of `survey` for a panel without groups, at the default sensitivity."""
    return survey(Watchlist.of(panel), days_off, since, closed, settings=settings).alerts


def _meter_faults(
    meters: Panel, calendar: Calendar, since: int, lags: Ints | None, settings: AlertSettings
) -> Iterator[Alert]:
    """The meters are taken a few at a time, which bounds the memory. An outage may span them all."""
    lags = np.zeros(len(meters.ids), int) if lags is None else lags
    all_gaps, first_row = [], 0
    for part in meters.groups():
        own_gaps = gaps(part, calendar, lags[first_row : first_row + len(part.ids)], settings)
        all_gaps += [replace(gap, series=first_row + gap.series) for gap in own_gaps]
        if calendar.daily:
            stuck = [
                *stuck_meters(part, calendar, since, settings),
                *repeated_days(part, calendar, since, settings),
            ]
            yield from (replace(alert, series=first_row + alert.series) for alert in stuck)
        first_row += len(part.ids)
    yield from silent_alerts(all_gaps, meters, settings)


def _is_stoppage(fault: Alert, stoppages: Sequence[Alert]) -> bool:
    """Whether a meter is only stuck at nothing, which has an alert already."""
    return fault.kind == STUCK and any(
        each.series == fault.series and each.raised <= fault.raised and fault.start < (each.end or np.inf)
        for each in stoppages
    )


def _with_closures(alert: Alert, closed: Sequence[Closure]) -> Alert:
    """The alert, ended where the user closed it if that came before its own end."""
    ends = [
        closure.at
        for closure in closed
        if (closure.series, closure.kind) == (alert.series, alert.kind)
        and closure.ends(alert.start, alert.raised)
    ]
    return replace(alert, end=min([*ends, alert.end or NEVER])) if ends else alert


def _graded(alert: Alert, panel: Panel) -> Alert:
    """A fault or a stoppage with its severity. Neither is in any doubt."""
    return replace(alert, severity=grade(alert, panel, certainty=np.inf))
