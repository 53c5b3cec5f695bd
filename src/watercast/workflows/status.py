"""`status`: what a store holds, and how its forecasts turned out."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from watercast.core.panel import Panel
from watercast.engine.settings import days_off_of
from watercast.monitoring import worst_first
from watercast.monitoring.wording import worst_open
from watercast.options.verbs import StatusArguments
from watercast.store.alert_history import history_table
from watercast.store.alerts import OPEN, WITHDRAWN, Entry, load_alerts
from watercast.store.contents import Contents, sizes
from watercast.store.database import Database, opened
from watercast.store.undo import undoable_updates
from watercast.store.verification import Verification
from watercast.workflows.alert_tables import alert_table
from watercast.workflows.notes import when
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.verb import verb

if TYPE_CHECKING:
    from watercast.report.topic import Topic


@verb(StatusArguments)
def status(arguments: StatusArguments) -> "Status":
    """The latest reading, the alerts and the errors of the issued forecasts, by series.

    Examples
    --------
    >>> watercast.status("city.db").summary
    """
    call = Call("status", arguments)
    with opened(arguments.store) as db:
        result = Status.of(db, call, Contents.load(db))
    return result.save(arguments.out)


@dataclass(frozen=True, eq=False, repr=False)
class Status(Result):
    """The state of a store."""

    watched: Panel  # the series and the groups, whose rows the alerts have
    entries: tuple[Entry, ...]  # the worst first
    history: pd.DataFrame  # alert_history.csv
    verification: Verification
    issued: int  # all the forecasts in the store
    megabytes: pd.Series  # by part of the store

    @classmethod
    def of(cls, db: Database, call: Call, contents: Contents, **more: Any) -> Self:
        """The state of an open store. `more` are the fields of a subclass."""
        panel, last = contents.panel, contents.last
        megabytes = pd.Series(sizes(db)) / 1e6
        notes = (
            f"Last changed at {last.made} by: {last.command}",
            f"Stored options: {shlex.join(contents.arguments) or 'none'}",
            f"Megabytes: {', '.join(f'{part} {size:,.1f}' for part, size in megabytes.items())}.",
            f"Updates that `watercast undo` can take back: {undoable_updates(db):,}.",
        )
        (issued,) = db.execute("SELECT count(*) FROM forecasts").fetchone()
        verification = Verification.load(db, panel, days_off_of(contents.options))
        watched = contents.watchlist.panel
        by_id = {entry.alert.id: entry for entry in load_alerts(db, watched)}
        ranked = worst_first((entry.alert for entry in by_id.values()), watched)
        entries, history = tuple(by_id[alert.id] for alert in ranked), history_table(db)
        return cls(call, panel, notes, watched, entries, history, verification, issued, megabytes, **more)

    @result_property
    def alerts(self) -> pd.DataFrame:
        """alerts.csv: every alert so far."""
        return entry_table(self.watched, self.entries)

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"status": self.summary, "alerts": self.alerts, "alert_history": self.history}

    @result_property
    def headline(self) -> str:
        panel, still = self.panel, sum(entry.state == OPEN for entry in self.entries)
        return (
            f"The store holds {len(panel.ids):,} series from {when(panel.grid, 0)} to "
            f"{when(panel.grid, panel.length - 1)}. Forecasts issued: {self.issued:,}. "
            f"Open alerts: {still:,}.{worst_open([entry.alert for entry in self.entries], self.watched)}"
        )

    @result_property
    def summary(self) -> pd.DataFrame:
        """By series: the last reading, the open alerts, and the scores of the recent forecasts."""
        panel, read = self.panel, np.isfinite(self.panel.values)
        last = panel.grid.times(panel.length - 1 - read[:, ::-1].argmax(axis=1)).where(read.any(axis=1))
        rows = np.array([row for e in self.entries if e.state == OPEN for row in e.alert.rows], int)
        counts = np.bincount(rows, minlength=len(read))[: len(read)]
        own = {
            "unit": panel.units,
            "last_reading": last,
            "open_alerts": counts,
        }
        return pd.DataFrame({"unique_id": panel.ids, **own, **self.verification.scores})

    def _topics(self) -> "list[Topic]":
        from watercast.report.topics.alerts import AlertLog
        from watercast.report.topics.issued import IssuedForecasts

        alerts = [entry.alert for entry in self.entries if entry.state != WITHDRAWN]
        return [AlertLog(self.watched, alerts, len(self.panel.ids)), IssuedForecasts(self.verification)]


def entry_table(panel: Panel, entries: Sequence[Entry]) -> pd.DataFrame:
    """The columns of alerts.csv, and the `state`: open, ended, closed or withdrawn."""
    states = pd.Series([entry.state for entry in entries], dtype=str)
    table = alert_table(panel, [entry.alert for entry in entries])
    table.insert(list(table).index("volume") + 1, "state", states)
    return table
