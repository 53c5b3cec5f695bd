"""The alerts of a store. Each is new until a run has reported it, however often it is found."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from watercast.core.panel import Panel
from watercast.io.grids.spacing import containing, seconds_at
from watercast.monitoring import Alert
from watercast.monitoring.severity import grade
from watercast.store.alert_history import RAISED, acknowledgements, add_event
from watercast.store.database import Database
from watercast.store.runs import Run, clock_time

OPEN, ENDED, CLOSED, WITHDRAWN = "open", "ended", "closed", "withdrawn"
_OUTPUT = "output"  # the channel of an update's own files, terminal output and return value


@dataclass(frozen=True)
class Entry:
    """A stored alert on the panel's grid."""

    alert: Alert  # its id is 0 until it is stored
    state: str
    run: int  # the last run that found it changed


def load_alerts(db: Database, panel: Panel) -> list[Entry]:
    """The alerts of the series and groups in a watchlist's panel, in the order they were raised."""
    row_of = {name: row for row, name in enumerate(panel.ids)}
    query = (
        "SELECT start, raised, coalesce(ended, start), "
        "series, alert, kind, size, volume, severity, meters, state, run FROM alerts ORDER BY raised, alert"
    )
    rows = [row for row in db.execute(query) if row[3] in row_of]
    instants = np.array([row[:3] for row in rows], np.int64).ravel()
    times, seen = containing(panel.grid, instants).reshape(-1, 3).tolist(), acknowledgements(db)

    entries = []
    for (start, raised, end), row in zip(times, rows, strict=True):
        name, number, kind, size, volume, severity, names, state, run = row[3:]
        alert = Alert(
            series=row_of[name],
            kind=kind,
            start=start,
            raised=raised,
            end=None if state == OPEN else end,
            size=math.nan if size is None else size,
            volume=math.nan if volume is None else volume,
            severity=severity,
            meters=tuple(sorted({row_of[each] for each in json.loads(names or "[]") if each in row_of})),
            id=number,
            acknowledgement=seen.get(number),
        )
        # Format 1 had no severities.
        entries.append(Entry(alert if severity else replace(alert, severity=grade(alert, panel)), state, run))
    return entries


def save_alert(db: Database, panel: Panel, entry: Entry, earlier: Entry | None = None) -> int:
    """Write an alert over its `earlier` self, and give its id. A new state or severity joins its history."""
    alert = entry.alert
    start, raised, end = seconds_at(
        panel.grid, np.array([alert.start, alert.raised, alert.end or 0])
    ).tolist()
    times = (start, raised, None if alert.end is None else end)
    figures = (float(alert.size), float(alert.volume))  # SQLite stores NaN as NULL
    meters = json.dumps([panel.ids[row] for row in alert.meters]) if alert.meters else None
    columns = "series, kind, start, raised, ended, size, volume, state, run, severity, meters"
    cells = (
        panel.ids[alert.series],
        alert.kind,
        *times,
        *figures,
        entry.state,
        entry.run,
        alert.severity,
        meters,
    )
    places = ", ".join("?" * len(cells))
    if earlier is None:
        number = db.execute(f"INSERT INTO alerts ({columns}) VALUES ({places})", cells).lastrowid or 0
        add_event(db, number, RAISED)
        return number

    number = earlier.alert.id
    db.execute(f"UPDATE alerts SET ({columns}) = ({places}) WHERE alert = ?", (*cells, number))
    if alert.severity != earlier.alert.severity:
        add_event(db, number, f"graded {alert.severity}")
    if entry.state != earlier.state:
        add_event(db, number, RAISED if earlier.state == WITHDRAWN else entry.state)
    return number


def finish_alert(db: Database, panel: Panel, entry: Entry, state: str, run: int) -> None:
    """Put an alert in a state other than open. If it has no end, it ends with the readings."""
    alert = replace(entry.alert, end=entry.alert.end or max(panel.length, entry.alert.start))
    save_alert(db, panel, Entry(alert, state, run), entry)


def close_alerts(db: Database, panel: Panel, entries: Sequence[Entry], last: Run) -> None:
    """End open alerts with the readings, whose level then counts as normal. The next update lists them."""
    for entry in entries:
        finish_alert(db, panel, entry, CLOSED, last.number + 1)


def save_severities(db: Database, entries: Sequence[Entry]) -> None:
    """Keep the severities that `load_alerts` gave to the alerts of a store that had none."""
    rows = [(entry.alert.severity, entry.alert.id) for entry in entries]
    db.executemany("UPDATE alerts SET severity = ? WHERE alert = ? AND severity IS NULL", rows)


def mark_new(db: Database, number: int) -> None:
    """Record that the alert with this id is to be reported."""
    db.execute("INSERT INTO notifications VALUES (?, ?, NULL)", (number, _OUTPUT))


def unreported(db: Database) -> set[int]:
    """The ids of the new alerts: those that no run has reported, and that are not closed or withdrawn."""
    query = (
        "SELECT alert FROM notifications JOIN alerts USING (alert) "
        "WHERE channel = ? AND sent IS NULL AND state IN (?, ?)"
    )
    return {number for (number,) in db.execute(query, (_OUTPUT, OPEN, ENDED))}


def mark_reported(db: Database, numbers: Iterable[int]) -> None:
    """Record that the alerts with these ids have reached the user."""
    rows = [(clock_time(), number, _OUTPUT) for number in numbers]
    db.executemany("UPDATE notifications SET sent = ? WHERE alert = ? AND channel = ? AND sent IS NULL", rows)
