"""What has happened to each alert, and what people have said of it. What people said is never deleted."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from watercast.monitoring import Acknowledgement
from watercast.store.database import Database
from watercast.store.runs import clock_time, storable

RAISED, ACKNOWLEDGED, UNDONE = "raised", "acknowledged", "undone"
_SEEN = f"SELECT alert FROM alert_history WHERE action = '{ACKNOWLEDGED}'"


def add_event(db: Database, alert: int, action: str, who: str = "", note: str = "", cause: str = "") -> None:
    """Add to the history of the alert with this id."""
    said = (storable(text) or None for text in (who, note, cause))
    query = "INSERT INTO alert_history (alert, made, action, who, note, cause) VALUES (?, ?, ?, ?, ?, ?)"
    db.execute(query, (alert, clock_time(), action, *said))


def acknowledgements(db: Database) -> dict[int, Acknowledgement]:
    """By id, the latest acknowledgement of each alert, with the latest cause and note that any has given."""
    query = (
        "SELECT id, acknowledged, acknowledged_by, cause, note FROM alert_list WHERE acknowledged NOT NULL"
    )
    return {alert: Acknowledgement(*(text or "" for text in rest)) for alert, *rest in db.execute(query)}


def history_table(db: Database) -> pd.DataFrame:
    """alert_history.csv: `id, unique_id, kind, made, action, who, cause, note`, in order of time."""
    query = (
        "SELECT alert AS id, series AS unique_id, kind, made, action, who, cause, note "
        "FROM alert_history JOIN alerts USING (alert) ORDER BY event"
    )
    table = pd.read_sql(query, db)
    return table.astype(dict.fromkeys(table.columns[1:], "str") | {"id": "int64"})


@contextmanager
def keeping_acknowledged(db: Database, data_end: int) -> Iterator[None]:
    """Let the block take an update back, without losing an acknowledged alert or its history.

    One that the update had raised stays, as withdrawn at the instant `data_end`. If the readings come again
    and still show it, it is taken up again with its id.
    """
    alerts = db.execute(f"SELECT * FROM alerts WHERE alert IN ({_SEEN})").fetchall()
    states = dict(db.execute(f"SELECT alert, state FROM alerts WHERE alert IN ({_SEEN})"))
    events = db.execute(f"SELECT * FROM alert_history WHERE alert IN ({_SEEN})").fetchall()
    yield
    db.executemany("INSERT OR IGNORE INTO alert_history VALUES (?, ?, ?, ?, ?, ?, ?)", events)
    for row in alerts:
        number = row[0]
        restored = db.execute("SELECT state FROM alerts WHERE alert = ?", (number,)).fetchone()
        if restored is None:
            db.execute(f"INSERT INTO alerts VALUES ({', '.join('?' * len(row))})", row)
            query = "UPDATE alerts SET state = 'withdrawn', ended = coalesce(ended, ?) WHERE alert = ?"
            db.execute(query, (data_end, number))
        if restored != (states[number],):
            add_event(db, number, UNDONE)
