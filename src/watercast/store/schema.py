"""The tables of a store, and how arrays are held in them. docs/store.md describes each column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

APPLICATION = int.from_bytes(b"wcst")  # SQLite's application_id
VERSION = 2  # SQLite's user_version
INTEGER, KEY, DOUBLE, SINGLE = "<i8", "<u2", "<f8", "<f4"

# What the store knows. Checksums cover these tables, and `undo` restores them. Each has a primary key.
# Blobs come last, after their own checksum, so that the other columns can be read without them.
RECORDS = {
    "settings": "name TEXT PRIMARY KEY, value TEXT NOT NULL",
    "files": """
        file INTEGER PRIMARY KEY, option TEXT NOT NULL, name TEXT NOT NULL, checksum INTEGER NOT NULL,
        content BLOB NOT NULL, UNIQUE (option, name)""",
    "ids": "source TEXT, key INTEGER, name TEXT NOT NULL, unit TEXT NOT NULL, PRIMARY KEY (source, key)",
    "variables": """
        variable INTEGER PRIMARY KEY, source TEXT NOT NULL, name TEXT NOT NULL, unit TEXT NOT NULL,
        observed INTEGER, member INTEGER NOT NULL DEFAULT 0""",
    "renames": "kind TEXT, old TEXT, new TEXT NOT NULL, PRIMARY KEY (kind, old)",
    "readings": """
        variable INTEGER, block INTEGER, checksum INTEGER NOT NULL, times BLOB NOT NULL, keys BLOB NOT NULL,
        numbers BLOB NOT NULL, PRIMARY KEY (variable, block)""",
    "corrections": """
        correction INTEGER PRIMARY KEY, run INTEGER NOT NULL, variable INTEGER NOT NULL, key INTEGER NOT NULL,
        time INTEGER NOT NULL, earlier REAL NOT NULL, later REAL NOT NULL""",
    "deliveries": """
        variable INTEGER, digest TEXT, count INTEGER NOT NULL, middle INTEGER NOT NULL,
        PRIMARY KEY (variable, digest)""",
    "loggers": "series TEXT PRIMARY KEY, read_to INTEGER NOT NULL, lags TEXT NOT NULL",
    "runs": """
        run INTEGER PRIMARY KEY, made TEXT NOT NULL, version TEXT NOT NULL, command TEXT NOT NULL,
        origin INTEGER NOT NULL, data_end INTEGER NOT NULL, added INTEGER NOT NULL,
        corrected INTEGER NOT NULL, series TEXT NOT NULL""",
    "forecasts": """
        run INTEGER PRIMARY KEY, layers TEXT NOT NULL, checksum INTEGER NOT NULL, times BLOB NOT NULL,
        numbers BLOB NOT NULL""",
    "weights": """
        run INTEGER PRIMARY KEY, models TEXT NOT NULL, checksum INTEGER NOT NULL, numbers BLOB NOT NULL""",
    "vintages": """
        vintage INTEGER PRIMARY KEY, run INTEGER NOT NULL, covariate TEXT NOT NULL,
        member INTEGER NOT NULL DEFAULT 0, lanes INTEGER NOT NULL, checksum INTEGER NOT NULL,
        numbers BLOB NOT NULL""",
    # AUTOINCREMENT, so that the id of an alert that was undone is never given to another.
    "alerts": """
        alert INTEGER PRIMARY KEY AUTOINCREMENT, series TEXT NOT NULL, kind TEXT NOT NULL,
        start INTEGER NOT NULL, raised INTEGER NOT NULL, ended INTEGER, size REAL, volume REAL,
        state TEXT NOT NULL, run INTEGER NOT NULL, severity TEXT, meters TEXT""",
    "alert_history": """
        event INTEGER PRIMARY KEY, alert INTEGER NOT NULL, made TEXT NOT NULL, action TEXT NOT NULL,
        who TEXT, note TEXT, cause TEXT""",
    "notifications": "alert INTEGER, channel TEXT, sent TEXT, PRIMARY KEY (alert, channel)",
}
# What the store needs to look after the records.
UPKEEP = {
    "undo": """
        entry INTEGER PRIMARY KEY, run INTEGER NOT NULL, command TEXT NOT NULL, checksum INTEGER NOT NULL,
        content BLOB NOT NULL""",
    "checksums": "name TEXT PRIMARY KEY, checksum INTEGER NOT NULL",
}
# What can be worked out again from the records, and so is dropped if it is damaged.
PUBLISHED = ("recent_readings", "latest_forecast")  # see `store.published`
DISPOSABLE = ("cache", *PUBLISHED)


def _latest(column: str) -> str:
    """SQL for the latest value of a column among an alert's acknowledgements."""
    return (
        f"(SELECT {column} FROM alert_history WHERE alert = alerts.alert AND action = 'acknowledged' "
        f"AND {column} NOT NULL ORDER BY event DESC LIMIT 1)"
    )


SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {VERSION};
{"".join(f"CREATE TABLE {name} ({columns});" for name, columns in (RECORDS | UPKEEP).items())}
CREATE TABLE cache (key TEXT PRIMARY KEY, used INTEGER NOT NULL, value BLOB NOT NULL);
CREATE INDEX history_by_alert ON alert_history (alert);
CREATE VIEW alert_list AS SELECT
    alert AS id, series AS unique_id, kind, datetime(start, 'unixepoch') AS start,
    datetime(ended, 'unixepoch') AS "end", size, volume, datetime(raised, 'unixepoch') AS raised, severity,
    state, meters, {_latest("made")} AS acknowledged, {_latest("who")} AS acknowledged_by,
    {_latest("cause")} AS cause, {_latest("note")} AS note
FROM alerts;
"""


def packed(values: NDArray[Any], kind: str) -> bytes:
    """An array's numbers, with the last axis varying fastest."""
    return values.astype(kind).tobytes()


def unpacked(blob: bytes, kind: str, *shape: int) -> NDArray[Any]:
    """A read-only array from `packed`."""
    try:
        return np.frombuffer(blob, kind).reshape(shape or -1)
    except ValueError as error:
        raise DamageError(f"an array has the wrong size: {error}") from None


class DamageError(Exception):
    """The tables hold what no version of watercast writes."""
