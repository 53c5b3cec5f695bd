"""`update`: new readings into a store, then the next forecast and the alerts."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from watercast import __version__
from watercast.cleaning import Cleaned, Flag
from watercast.core.arrays import pad
from watercast.core.errors import InputError
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.engine.cache import Cache
from watercast.engine.settings import PipelineSettings
from watercast.io.grids.spacing import seconds_at
from watercast.monitoring import Alert, Watchlist, worst_first
from watercast.monitoring.alert import SILENT
from watercast.monitoring.daily import YEAR_DAYS
from watercast.monitoring.leakage import Leakage
from watercast.monitoring.wording import worst_open
from watercast.options.verbs import UpdateArguments
from watercast.store.alerts import OPEN, WITHDRAWN, Entry, load_alerts, mark_reported, unreported
from watercast.store.cache import Entries, save_cache
from watercast.store.database import Database, StorePath, opened
from watercast.store.forecasts import Issued, latest_forecast, save_forecast, save_weights, weights_by_model
from watercast.store.intake import Changes, take_in
from watercast.store.limit_alerts import record_breaches
from watercast.store.published import is_published, publish
from watercast.store.punctuality import is_overdue, record_uploads, usual_lags
from watercast.store.runs import Run, clock_time, instant, load_run, save_run
from watercast.store.settings import in_force, without_folder
from watercast.store.undo import undoable
from watercast.store.verification import Verification
from watercast.store.vintages import save_vintages, with_weather
from watercast.store.watching import Watch
from watercast.workflows.alert_tables import (
    alert_notes,
    alert_table,
    night_flow_table,
    ranking_table,
    read_district_facts,
    smallest_burst_table,
)
from watercast.workflows.forecast import Forecast, issue_forecast
from watercast.workflows.notes import listed, when
from watercast.workflows.result import Call, result_property
from watercast.workflows.verb import verb

if TYPE_CHECKING:
    from watercast.report.topic import Topic
    from watercast.report.topics import Quality

_SHOWN_SECONDS = 28 * DAY  # of the readings, in the report of an update
_CONTEXT_SECONDS = 57 * DAY  # before those, which their cleaning rests on


@verb(UpdateArguments)
def update(arguments: UpdateArguments) -> "Update":
    """Add `data` and any `covariates` to `store`, forecast from the latest reading, and look for alerts.

    Rows may overlap, correct or precede the stored ones. The options of `init` apply; one given here
    replaces its namesake for this run, or from now on with `keep=True`. If anything fails, including the
    saving to `out`, the store is unchanged.

    An alert is new until an update has returned it. To pass alerts on without ever losing one, do so in
    `announce`, which is called with the result once it is stored: if that raises, they stay new.

    Examples
    --------
    >>> watercast.update("city.db", "inflow.csv").new_alerts
    """
    call = Call("update", arguments)
    with opened(arguments.store, write=True) as db, undoable(db, call.command):
        result = advance(db, call, arguments.keep, arguments.force).save(arguments.out)
    return hand_over(arguments.store, result, arguments.announce)


def hand_over(store: StorePath, result: "Update", announce: "Callable[[Update], object] | None") -> "Update":
    """Announce a stored result, and only then mark its new alerts as reported."""
    if announce:
        announce(result.styled_like(result.call.arguments.data))
    if result.new:
        # If the store cannot be written now, the next run reports them again, which is the safe side.
        with suppress(InputError), opened(store, write=True) as db:
            mark_reported(db, [alert.id for alert in result.new])
    return result


def advance(db: Database, call: Call, keep: bool, force: bool = False) -> "Update":
    """One run on an open store. If it brings nothing new, nothing is written."""
    last, began, writes_before = load_run(db), clock_time(), db.total_changes
    number = last.number + 1 if last else 1
    store, data = str(call.arguments.store), call.arguments.data
    data = None if isinstance(data, list | tuple) and not data else data
    with in_force(db, call.arguments, keep) as options:
        call = replace(call, arguments=options, typed=call.command)
        reading, changes = take_in(db, store, number, data, options, force)
        panel, has_new_data = reading.panel, db.total_changes > writes_before
        settings = PipelineSettings.of(panel, options)

        if changes.added:
            record_uploads(db, panel, last)
        unchanged_export = data is not None and not (changes.added or changes.corrected)
        stopped = unchanged_export and is_overdue(db, panel.grid.step, began)
        watchlist = Watchlist.of(panel, options, options.group)
        watch, facts = Watch.of(db, watchlist, changes.first), read_district_facts(watchlist, options)
        search = partial(watch.search, settings.days_off, usual_lags(db, panel), stopped)

        with_forecasts = with_weather(db, panel, settings.horizon.after(panel.length, 2))
        reading = replace(reading, panel=with_forecasts, notes=tuple(map(without_folder, reading.notes)))
        cache = Cache(Entries(db))
        with ThreadPoolExecutor(1) as background:
            # With cached fits a group uses one core, so alerts can be sought on another meanwhile.
            has_spare_core = settings.jobs > 1 and len(panel.groups()) == 1
            early_search = background.submit(search) if has_spare_core else None
            forecast = issue_forecast(call, reading, settings, cache)
    found = early_search.result() if early_search else search()
    if has_new_data or stopped:
        watch.record(db, number, found.alerts)
    if forecast.origin == panel.length:  # a forecast from the past warns of nothing
        record_breaches(db, watchlist.panel, forecast.exports.breaches, number)

    origin_instant = _save_if_new(db, number, forecast)
    changed = db.total_changes > writes_before
    if changed:
        counts, command = (changes.added, changes.corrected), call.typed or ""
        end = instant(panel.grid, panel.length)
        save_run(db, Run(number, command, origin_instant, end, *counts, panel.ids, __version__, began))
        save_vintages(db, number, forecast.panel)
        save_cache(db, cache, end)
    if changed or not is_published(db):
        publish(db, panel)

    return _with_alerts(db, forecast, Leakage.of(found, facts), changes, last, changed)


def _save_if_new(db: Database, run: int, forecast: Forecast) -> int:
    """Store the forecast and its weights, unless it repeats the latest. Returns the instant of its origin."""
    panel, origin = forecast.panel, forecast.origin
    times = seconds_at(panel.grid, np.arange(origin, forecast.settings.horizon.after(origin)))
    issued = Issued.of(run, panel.ids, times, forecast.full_table)
    if not issued.repeats(latest_forecast(db)):
        save_forecast(db, issued)
        save_weights(db, run, weights_by_model(issued, forecast.weights))
    return int(times[0])


def _with_alerts(
    db: Database, forecast: Forecast, leakage: Leakage, changes: Changes, last: Run | None, changed: bool
) -> "Update":
    """The forecast, with the alerts that are open, unreported, or of the last run that changed the store."""
    panel, watched, new_ids = forecast.panel, leakage.survey.watchlist.panel, unreported(db)
    latest_run = (last.number if last else 0) + (1 if changed else 0)
    entries = [
        entry
        for entry in load_alerts(db, watched)
        if entry.state == OPEN or entry.run >= latest_run or entry.alert.id in new_ids
    ]
    current = worst_first((entry.alert for entry in entries if entry.state != WITHDRAWN), watched)
    notes = (
        *_new_series(panel, last),
        *_withdrawals(watched, entries),
        *forecast.notes,
        *alert_notes(leakage),
    )
    forecast = replace(forecast, notes=notes)
    return Update(
        **{field.name: getattr(forecast, field.name) for field in fields(forecast)},
        changes=changes,
        repeated=not changed,
        current=tuple(current),
        new=tuple(alert for alert in current if alert.id in new_ids),
        leakage=leakage,
        verification=Verification.load(db, panel, forecast.settings.days_off),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Update(Forecast):
    """A forecast from a store, with its alerts and with how the earlier forecasts turned out."""

    changes: Changes
    repeated: bool  # whether the store was left as it was
    current: tuple[Alert, ...]  # open, or raised or ended by this run; the worst first
    new: tuple[Alert, ...]  # those of them that no earlier run reported
    leakage: Leakage
    verification: Verification

    @property
    def watched(self) -> Panel:
        """The series and the groups, whose rows the alerts have."""
        return self.leakage.survey.watchlist.panel

    @result_property
    def alerts(self) -> pd.DataFrame:
        """alerts.csv."""
        return alert_table(self.watched, self.current)

    @result_property
    def new_alerts(self) -> pd.DataFrame:
        """new_alerts.csv: the rows of `alerts` that no earlier run reported."""
        return alert_table(self.watched, self.new)

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables | {
            "alerts": self.alerts,
            "new_alerts": self.new_alerts,
            "night_flow": night_flow_table(self.leakage, YEAR_DAYS),
            "night_ranking": ranking_table(self.leakage),
            "smallest_bursts": smallest_burst_table(self.leakage.survey),
        }

    @result_property
    def headline(self) -> str:
        still_open = [alert for alert in self.current if alert.end is None]
        if any(alert.kind == SILENT and alert.start >= self.panel.length for alert in still_open):
            last_reading = when(self.panel.grid, self.panel.length - 1)
            stored = f"The export has stopped changing: it has no reading after {last_reading}"
        elif self.repeated:
            stored = "Nothing new for the store"
        else:
            stored = f"Readings: {self.changes.added:,} new"
            stored += f", {self.changes.corrected:,} corrected" if self.changes.corrected else ""
        alerts = f"Alerts: {len(self.new):,} new, {len(still_open):,} open." if self.current else "No alerts."
        return f"{super().headline} {stored}. {alerts}{worst_open(self.current, self.watched)}"

    @property
    def exit_status(self) -> int:
        """For a scheduler; see --fail-on-alert."""
        return self.call.arguments.exit_status(len(self.new))

    def _topics(self) -> "list[Topic]":
        from watercast.report.topics import Quality
        from watercast.report.topics.alerts import AlertLog
        from watercast.report.topics.issued import IssuedForecasts
        from watercast.report.topics.night_flow import NightFlow

        topics = super()._topics()
        at = next(i for i, topic in enumerate(topics) if isinstance(topic, Quality))
        new, tables = {alert.id for alert in self.new}, {"forecast": self.full_table, **self.exports.tables}
        log = AlertLog(self.watched, self.current, len(self.panel.ids), new=new, forecast=tables)
        nights = NightFlow(self.leakage, YEAR_DAYS)
        return [log, *topics[:at], nights, IssuedForecasts(self.verification), *topics[at:]]

    def _quality(self) -> "Quality":
        """Only the last weeks of a long record of hours or minutes, which is slow to clean and to draw."""
        from watercast.report.topics import Quality

        grid, origin = self.panel.grid, self.origin
        start = origin - max(
            _SHOWN_SECONDS // grid.step.seconds, 2 * (self.settings.horizon.after(origin) - origin)
        )
        cut = start - _CONTEXT_SECONDS // grid.step.seconds
        if self.call.verb == "init" or cut <= 0 or grid.step.seconds > 3600:
            return super()._quality()
        late = self._cleaned(_since(self.panel, cut), origin - cut)
        return Quality(self.panel, Cleaned(pad(late.values, cut, 0), pad(late.flags, cut, 0, Flag.OK)), start)


def _since(panel: Panel, start: int) -> Panel:
    return replace(
        panel,
        values=panel.values[:, start:],
        grid=replace(panel.grid, start=panel.grid.time(start)),
        covariates=tuple(
            replace(c, values=c.values[:, start:], vintages=(), ensemble=None) for c in panel.covariates
        ),
        excluded=None if panel.excluded is None else panel.excluded[:, start:],
    )


def _new_series(panel: Panel, last: Run | None) -> list[str]:
    known = set(last.series if last else panel.ids)
    fresh = [name for name in panel.ids if name not in known]
    return [f"New series: {listed(fresh)}."] if fresh else []


def _withdrawals(panel: Panel, entries: Sequence[Entry]) -> list[str]:
    withdrawn: dict[tuple[str, int], list[str]] = {}  # the series, by kind and start
    for alert in (entry.alert for entry in entries if entry.state == WITHDRAWN):
        withdrawn.setdefault((alert.kind, alert.start), []).append(panel.ids[alert.series])
    return [
        f"The {kind} alert of {listed(names)} from {when(panel.grid, start)} is withdrawn: the readings, "
        "under the present settings, no longer show it."
        for (kind, start), names in withdrawn.items()
    ]
