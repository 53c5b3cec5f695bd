"""Bursts, drops and slow leaks: the stages of the method in order, for one set of neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from watercast.core.arrays import Floats
from watercast.core.calendar import Calendar
from watercast.monitoring.alert import BURST, LEAK, Alert, Closure
from watercast.monitoring.confounders import Rain
from watercast.monitoring.daily import DailyFlows
from watercast.monitoring.detectable import smallest_bursts
from watercast.monitoring.drainage import looks_like_drainage
from watercast.monitoring.episodes import EpisodeLog
from watercast.monitoring.leaks import Leak, LeakSearch
from watercast.monitoring.lookback import recent_events
from watercast.monitoring.night_flow import NightFlows
from watercast.monitoring.settings import AlertSettings
from watercast.monitoring.sizes import measured_alerts
from watercast.monitoring.stoppages import stoppages
from watercast.monitoring.watchlist import Watchlist
from watercast.monitoring.weekly import WeeklyLevels
from watercast.options.alerts import DRAINAGE


@dataclass(frozen=True, eq=False)
class FlowFindings:
    """Alerts have the watchlist's rows. Arrays have one row for each of the neighbours."""

    alerts: list[Alert]  # open at `since`, or raised from then on
    stoppages: list[Alert]  # of the whole history, without their closures and severities
    nights: NightFlows
    smallest_bursts: Floats


def search_flows(
    watchlist: Watchlist,
    rows: list[int],
    calendar: Calendar,
    since: int,
    closed: Sequence[Closure],
    settings: AlertSettings,
) -> FlowFindings:
    """Search the districts in `rows`. `since` is a position."""
    panel, sensitivity = watchlist.part(rows), watchlist.sensitivity.rows(rows)

    days = DailyFlows.of(panel.kept, calendar, settings, sensitivity)
    if stopped := list(stoppages(panel, days)):
        days = DailyFlows.of(_without(stopped, panel.kept), calendar, settings, sensitivity)
    since_slot = days.calendar.origin_slot(since)
    rain = Rain.of(panel.covariates, days)
    if watchlist.system:
        is_drainage = np.full(days.mean.shape, watchlist.system == DRAINAGE)
    else:
        is_drainage = looks_like_drainage(days, rain)

    closures = [[closure for closure in closed if closure.series == row] for row in rows]
    weeks, nights = WeeklyLevels(days, is_drainage), NightFlows(days, rain.wet)
    leak_search = LeakSearch(nights, ~is_drainage)
    leaks = [
        leak
        for series, own in enumerate(closures)
        for leak in leak_search.leaks(series, _accepted_days(own, calendar))
    ]
    search, events_by_series = recent_events(weeks, rain, leaks, since_slot // days.slots_a_day)

    alerts: list[Alert] = []
    for events, own_closures in zip(events_by_series, closures, strict=True):
        log = EpisodeLog(search.flows, weeks, nights, own_closures)
        for event in events:
            if isinstance(event, Leak):
                log.add_leak(event)
            else:
                log.add_shift(event)
        alerts += measured_alerts(log.episodes, search.flows, nights, panel, since_slot)

    def in_watchlist(found: list[Alert]) -> list[Alert]:
        return [replace(alert, series=rows[alert.series]) for alert in found]

    return FlowFindings(in_watchlist(alerts), in_watchlist(stopped), nights, smallest_bursts(search))


def _without(stopped: Sequence[Alert], readings: Floats) -> Floats:
    """The readings without those of a stoppage, once it is raised: it is no level to compare with."""
    readings = readings.copy()
    for alert in stopped:
        readings[alert.series, alert.raised : alert.end] = np.nan
    return readings


def _accepted_days(closures: Sequence[Closure], calendar: Calendar) -> list[int]:
    """The days on which the user accepted a higher flow as normal."""
    return [calendar.origin_slot(each.at) // calendar.day for each in closures if each.kind in (BURST, LEAK)]
