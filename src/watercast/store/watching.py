"""Bringing a store's alerts up to date with its readings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from watercast.core.arrays import Ints
from watercast.core.days_off import DaysOff
from watercast.core.grid import DAY
from watercast.monitoring import Alert, Closure, Survey, Watchlist, survey
from watercast.monitoring.alert import HIGH, LIMIT_KINDS, SILENT
from watercast.store.alerts import (
    CLOSED,
    ENDED,
    OPEN,
    WITHDRAWN,
    Entry,
    finish_alert,
    load_alerts,
    mark_new,
    save_alert,
    save_severities,
)
from watercast.store.database import Database
from watercast.store.punctuality import read_to
from watercast.store.runs import load_run, position

_NEWS = 7 * DAY  # an alert that late rows reveal, but that ended earlier than this, calls nobody out


@dataclass(frozen=True)
class Watch:
    """One search of a store's readings. Times are positions on the panel's grid."""

    watchlist: Watchlist
    stored: list[Entry]  # the alerts that come from readings, and not from a forecast
    begun: int  # the end of the data at the first run
    seen: int  # and at the last one
    changed: int  # the first reading that is new or corrected since then

    @classmethod
    def of(cls, db: Database, watchlist: Watchlist, changed: int | None) -> Self:
        """For readings that changed from the instant `changed`."""
        panel, first, last = watchlist.panel, load_run(db, 1), load_run(db)
        begun, seen = (panel.length if r is None else position(panel.grid, r.data_end) for r in (first, last))
        stored = [entry for entry in load_alerts(db, panel) if entry.alert.kind not in LIMIT_KINDS]
        first_changed = seen if changed is None else position(panel.grid, changed)
        return cls(watchlist, stored, begun, seen, max(min(first_changed, seen, panel.length - 1), 0))

    def search(self, days_off: DaysOff, lags: Ints, export_stopped: bool = False) -> Survey:
        """Survey the readings. This needs no database, so it may run in another thread.

        `lags` are the meters' usual ones, in steps.
        """
        since = min([self.changed, *(entry.alert.raised for entry in self.stored if entry.state == OPEN)])
        found = survey(self.watchlist, days_off, since, self._closures(), lags)
        return replace(found, alerts=found.alerts + self._after_the_readings(found.alerts, export_stopped))

    def record(self, db: Database, run: int, found: Sequence[Alert]) -> None:
        """Store what was `found`. An alert that is no longer borne out is withdrawn.

        What was over before the readings changed is history. Another sensitivity, or another version of the
        rules, neither adds to it nor takes from it.
        """
        panel = self.watchlist.panel
        save_severities(db, self.stored)
        # Even one that ended before the change may be found again: an end is seen a little later.
        unmatched = [e for e in self.stored if e.state != WITHDRAWN or e.alert.acknowledgement]
        for alert in found:
            entry = Entry(alert, OPEN if alert.end is None else ENDED, run)
            if earlier := _match(alert, unmatched, self.seen):
                unmatched.remove(earlier)
                if earlier.state != CLOSED and not _same(entry, earlier):
                    save_alert(db, panel, entry, earlier)
            elif alert.end is None or (alert.end > self.begun and alert.end >= self.changed):
                number = save_alert(db, panel, entry)
                if alert.end is None or (self.seen - alert.end) * panel.grid.step.seconds <= _NEWS:
                    mark_new(db, number)
        for entry in unmatched:
            if entry.state == OPEN or (entry.state == ENDED and entry.alert.raised >= self.changed):
                finish_alert(db, panel, entry, WITHDRAWN, run)

    def _closures(self) -> list[Closure]:
        """Each closed alert, with the others of its series and kind that were left open at that time."""
        closures = []
        for closed in (entry.alert for entry in self.stored if entry.state == CLOSED):
            at = closed.end or 0
            spared = tuple(
                entry.alert
                for entry in self.stored
                if (entry.alert.series, entry.alert.kind) == (closed.series, closed.kind)
                and (entry.state in (OPEN, ENDED) or (entry.state == CLOSED and (entry.alert.end or 0) > at))
            )
            closures.append(Closure(closed.series, closed.kind, at, spared))
        return closures

    def _after_the_readings(self, found: Sequence[Alert], export_stopped: bool) -> list[Alert]:
        """The `silent` alert of an export that has stopped, which lasts until a reading comes.

        It is an outage of every meter whose own silence has not raised an alert already.
        """
        meters = self.watchlist.meters
        end, standing = meters.length, [entry for entry in self.stored if entry.state != WITHDRAWN]
        if already := [entry for entry in standing if entry.alert.start >= end]:
            return [entry.alert for entry in already if entry.state == OPEN]
        if not export_stopped:
            return []
        ends, known = read_to(meters), [*found, *(entry.alert for entry in standing)]
        silences = (alert for alert in known if alert.kind == SILENT)
        silent = {row for alert in silences for row in alert.rows if ends[row] < (alert.end or end)}
        rows = tuple(row for row in np.flatnonzero(ends).tolist() if row not in silent)
        outage = rows if len(rows) > 1 else ()
        return [Alert(rows[0], SILENT, end, end, None, severity=HIGH, meters=outage)] if rows else []


def _match(alert: Alert, entries: Sequence[Entry], seen: int) -> Entry | None:
    """The same event. Late or corrected rows may have moved its start, or changed an outage's meters.

    An open alert is known to last only up to position `seen`, so one that starts later is another.
    """
    alike = [e for e in entries if e.alert.kind == alert.kind and set(e.alert.rows) & set(alert.rows)]
    exact = [e for e in alike if e.alert.raised == alert.raised]
    overlapping = [
        e
        for e in alike
        if e.alert.start < (alert.end or math.inf)
        and (alert.start <= seen if e.alert.end is None else alert.raised < e.alert.end)
    ]
    return next(iter(exact + overlapping), None)


def _same(one: Entry, other: Entry) -> bool:
    def facts(entry: Entry) -> tuple[object, ...]:
        alert = entry.alert
        return entry.state, alert.rows, alert.start, alert.raised, alert.end, alert.severity

    figures = [[entry.alert.size, entry.alert.volume] for entry in (one, other)]
    return facts(one) == facts(other) and np.allclose(figures[0], figures[1], 1e-9, 0, equal_nan=True)
