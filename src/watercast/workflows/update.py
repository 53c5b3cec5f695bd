"""`update`: new readings into a store, then the next forecast and the alerts."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from watercast import __version__
from watercast.arrays import pad
from watercast.cleaning import Cleaned, Flag
from watercast.evaluation.cache import Cache
from watercast.evaluation.method import Method
from watercast.grid import DAY
from watercast.io.grids.spacing import seconds_at
from watercast.monitoring import Alert
from watercast.options.alerts import AlertOptions
from watercast.options.exports import spelled_out
from watercast.options.pipeline import CalendarOptions, ForecastOptions, MethodOptions
from watercast.options.reading import ReadOptions
from watercast.options.settle import settle
from watercast.options.store import UpdateOptions
from watercast.panel import Panel
from watercast.store.alerts import OPEN, WITHDRAWN, Entry, Watch, load_alerts
from watercast.store.cache import Entries, save_cache
from watercast.store.database import Database, Location, opened
from watercast.store.forecasts import Issued, latest_forecast, save_forecast
from watercast.store.intake import Changes, take_in
from watercast.store.outturn import Outturn
from watercast.store.runs import Run, instant, load_run, save_run
from watercast.store.settings import GROUPS, in_force, without_folder
from watercast.store.vintages import in_hand, save_vintages, with_vintages
from watercast.workflows.alerts import alert_notes, alert_table
from watercast.workflows.forecast import Forecast, issue_forecast
from watercast.workflows.notes import listed, when
from watercast.workflows.origins import parse_origin
from watercast.workflows.result import Call, Folder, check_folder

if TYPE_CHECKING:
    from watercast.report.topic import Topic
    from watercast.report.topics import Quality

_SHOWN = 28 * DAY  # of the readings, in the report of an update
_CONTEXT = 57 * DAY  # before those, which their cleaning rests on


def update(store: Location, data: Any = None, *, out: Folder | None = None, **options: Any) -> "Update":
    """Add `data` and any `covariates` to `store`, forecast from the latest reading, and look for alerts.

    Rows may overlap, correct or precede the stored ones. The options of `init` apply; one given here
    replaces its namesake for this run, or from now on with `keep=True`. If anything fails, including the
    saving to `out`, the store is unchanged.
    """
    data = None if isinstance(data, list | tuple) and not data else data
    given = settle(spelled_out(options), UpdateOptions, *GROUPS)
    call = Call("update", [store] if data is None else [store, data], given)
    check_folder(out)
    with opened(store, write=True) as db:
        # Saved before the commit: if either fails, the next run finds the same alerts new.
        return advance(db, call, data, call.options(UpdateOptions).keep).save(out)


def advance(db: Database, call: Call, data: Any, keep: bool) -> "Update":
    """One run on an open store. If it brings nothing new, nothing is written."""
    last = load_run(db)
    number = last.number + 1 if last else 1
    with in_force(db, call.settings, keep) as settings:
        call = replace(call, settings=(*settings, call.options(UpdateOptions)), typed=call.command)
        reading, changes = take_in(
            db, number, data, call.options(ReadOptions), call.options(UpdateOptions).force
        )
        panel, news = reading.panel, db.total_changes > 0
        method = Method.of(panel, call.options(CalendarOptions), call.options(MethodOptions))
        stated = call.options(ForecastOptions).origin
        origin = panel.length if stated is None else parse_origin(stated, "--origin", panel)

        expected, cache = in_hand(panel, method.horizon.after(panel.length, 2)), Cache(Entries(db))
        notes = [without_folder(note) for note in reading.notes]
        watch = Watch.of(db, panel, changes.first)
        with ThreadPoolExecutor(1) as beside:
            spare = method.jobs > 1 and len(panel.groups()) == 1  # with cached fits, a group uses one core
            early = beside.submit(watch.search, method.days_off) if news and spare else None
            forecast = issue_forecast(call, with_vintages(db, panel, expected), notes, method, origin, cache)
    new = watch.record(db, number, early.result() if early else watch.search(method.days_off)) if news else []

    times = seconds_at(panel.grid, np.arange(origin, method.horizon.after(origin)))
    issued, end = Issued.of(number, panel.ids, times, forecast.table), instant(panel.grid, panel.length)
    differs = not issued.repeats(latest_forecast(db))
    if news or differs:
        counts = (changes.added, changes.corrected)
        save_run(db, Run(number, call.typed or "", int(times[0]), end, *counts, panel.ids, __version__))
        save_vintages(db, number, expected)
        save_cache(db, cache, end)
    else:
        number -= 1
    if differs:
        save_forecast(db, issued, forecast.weights)

    entries = [entry for entry in load_alerts(db, panel) if entry.state == OPEN or entry.run >= number]
    forecast = replace(forecast, notes=(*_notes(panel, last, entries), *forecast.notes, *alert_notes(panel)))
    return Update(
        **{field.name: getattr(forecast, field.name) for field in fields(forecast)},
        changes=changes,
        repeated=not (news or differs),
        current=tuple(entry.alert for entry in entries if entry.state != WITHDRAWN),
        new=tuple(new),
        outturn=Outturn.load(db, panel, method.days_off),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Update(Forecast):
    """A forecast from a store, with its alerts and with how the earlier forecasts turned out."""

    changes: Changes
    repeated: bool  # whether the store was left as it was
    current: tuple[Alert, ...]  # open, or raised or ended by this run
    new: tuple[Alert, ...]  # those of them that no earlier run reported
    outturn: Outturn

    @property
    def alerts(self) -> pd.DataFrame:
        """alerts.csv."""
        return alert_table(self.panel, self.current)

    @property
    def new_alerts(self) -> pd.DataFrame:
        """new_alerts.csv: the rows of `alerts` that no earlier run reported."""
        return alert_table(self.panel, self.new)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables | {"alerts": self.alerts, "new_alerts": self.new_alerts}

    @property
    def headline(self) -> str:
        changes, still = self.changes, sum(alert.end is None for alert in self.current)
        stored = f"Readings: {changes.added:,} new" + f", {changes.corrected:,} corrected" * (
            changes.corrected > 0
        )
        alerts = f"Alerts: {len(self.new):,} new, {still:,} open." if self.current else "No alerts."
        return f"{super().headline} {'Nothing new for the store' if self.repeated else stored}. {alerts}"

    @property
    def exit_status(self) -> int:
        """For a scheduler; see --fail-on-alert."""
        return self.call.options(AlertOptions).exit_status(len(self.new))

    def _topics(self) -> "list[Topic]":
        from watercast.report.topics import Quality
        from watercast.report.topics.alerts import AlertLog
        from watercast.report.topics.issued import IssuedForecasts

        topics = super()._topics()
        at = next(i for i, topic in enumerate(topics) if isinstance(topic, Quality))
        log = AlertLog(self.panel, self.current, new=self.new)
        return [log, *topics[:at], IssuedForecasts(self.outturn), *topics[at:]]

    def _quality(self) -> "Quality":
        """Only the last weeks of a long record of hours or minutes, which is slow to clean and to draw."""
        from watercast.report.topics import Quality

        grid, origin = self.panel.grid, self.origin
        start = origin - max(_SHOWN // grid.step.seconds, 2 * (self.method.horizon.after(origin) - origin))
        cut = start - _CONTEXT // grid.step.seconds
        if self.call.verb == "init" or cut <= 0 or grid.step.seconds > 3600:
            return super()._quality()
        late = self._cleaned(_since(self.panel, cut), origin - cut)
        return Quality(self.panel, Cleaned(pad(late.values, cut, 0), pad(late.flags, cut, 0, Flag.OK)), start)


def _since(panel: Panel, start: int) -> Panel:
    return replace(
        panel,
        values=panel.values[:, start:],
        grid=replace(panel.grid, start=panel.grid.time(start)),
        covariates=tuple(replace(c, values=c.values[:, start:], vintages=()) for c in panel.covariates),
        excluded=None if panel.excluded is None else panel.excluded[:, start:],
    )


def _notes(panel: Panel, last: Run | None, entries: Sequence[Entry]) -> list[str]:
    known = set(last.series if last else panel.ids)
    fresh = [name for name in panel.ids if name not in known]
    return [f"New series: {listed(fresh)}."] * bool(fresh) + [
        f'The {e.alert.kind} alert of "{panel.ids[e.alert.series]}" from {when(panel.grid, e.alert.start)} '
        "is withdrawn: the readings no longer show it."
        for e in entries
        if e.state == WITHDRAWN
    ]
