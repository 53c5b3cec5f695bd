"""Taking back an update: each one keeps the rows that it changed, as they were before."""

import base64
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from watercast.store.alert_history import keeping_acknowledged
from watercast.store.checksums import check_blobs, primary_key, with_checksum
from watercast.store.database import Database
from watercast.store.runs import storable
from watercast.store.schema import RECORDS

MOST_UPDATES = 30  # that can be taken back: a month of daily ones, or over a day of hourly ones
_MOST_BYTES = 50_000_000  # kept for that; the latest update can be taken back whatever its size

StoredRow = tuple[Any, ...]
EarlierRows = dict[
    tuple[str, StoredRow], StoredRow | None
]  # by table and primary key; None if there was no such row


@contextmanager
def undoable(db: Database, command: str) -> Iterator[None]:
    """Keep what is needed to take back the changes of the block, if it makes any.

    They are filed under the latest run. So a change between two updates, such as closing an alert, is
    taken back with the update before it, on whose readings it was decided.
    """
    earlier = _watch_records(db)
    run_before = _latest_run(db)
    yield
    run = _latest_run(db)
    if earlier and (run != run_before or undoable_updates(db)):
        rows = [[table, key, row] for (table, key), row in earlier.items()]
        content = zlib.compress(json.dumps(rows, default=_blob_as_json).encode(), level=1)
        entry = (run, storable(command), *with_checksum(content))
        db.execute("INSERT INTO undo (run, command, checksum, content) VALUES (?, ?, ?, ?)", entry)
        _forget_oldest(db)


def undoable_updates(db: Database) -> int:
    """How many updates can be taken back, one after another."""
    return db.execute("SELECT count(DISTINCT run) FROM undo").fetchone()[0]


def take_back(db: Database) -> list[str]:
    """Restore the records to before the latest update. Gives its command, then those that followed it."""
    run = _latest_run(db)
    query = "SELECT command, checksum, content FROM undo WHERE run = ? ORDER BY entry"
    entries = db.execute(query, (run,)).fetchall()
    (data_end,) = db.execute("SELECT data_end FROM runs WHERE run = ?", (run,)).fetchone()
    for _, expected, content in reversed(entries):
        check_blobs("the record for undo", expected, content)
        with keeping_acknowledged(db, data_end):
            _restore(db, json.loads(zlib.decompress(content), object_hook=_blob_from_json))
    db.execute("DELETE FROM undo WHERE run = ?", (run,))
    return [command for command, *_ in entries]


def _watch_records(db: Database) -> EarlierRows:
    """A dictionary that gains each row of the records when this connection first changes it.

    Triggers do this, so no code that writes to the store can forget to.
    """
    earlier: EarlierRows = {}

    def note(table: str, key_length: int, *cells: Any) -> None:
        earlier.setdefault((table, cells[:key_length]), cells[key_length:] or None)

    db.create_function("note_earlier_row", -1, note)
    db.execute("PRAGMA recursive_triggers = ON")  # or REPLACE would not report the row that it deletes
    for table in RECORDS:
        key = primary_key(db, table)
        columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        call = f"SELECT note_earlier_row('{table}', {len(key)}, {{}});"
        old_row = call.format(", ".join(f"OLD.{name}" for name in key + columns))
        new_key = call.format(", ".join(f"NEW.{name}" for name in key))
        for event, body in (("INSERT", new_key), ("UPDATE", old_row + new_key), ("DELETE", old_row)):
            db.execute(f"CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON main.{table} BEGIN {body} END")
    return earlier


def _restore(db: Database, rows: list[list[Any]]) -> None:
    for table in RECORDS:
        own = [(key, row) for name, key, row in rows if name == table]
        same_key = " AND ".join(f"{name} = ?" for name in primary_key(db, table))
        db.executemany(f"DELETE FROM {table} WHERE {same_key}", [key for key, _ in own])
        if existed := [row for _, row in own if row is not None]:
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(existed[0]))})", existed)


def _forget_oldest(db: Database) -> None:
    query = "SELECT run, sum(length(content)) FROM undo GROUP BY run ORDER BY run DESC"
    total = 0
    for count, (run, size) in enumerate(db.execute(query).fetchall(), 1):
        total += size
        if count > MOST_UPDATES or (count > 1 and total > _MOST_BYTES):
            db.execute("DELETE FROM undo WHERE run <= ?", (run,))
            return


def _latest_run(db: Database) -> int:
    return db.execute("SELECT max(run) FROM runs").fetchone()[0]


def _blob_as_json(blob: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(blob).decode()}


def _blob_from_json(value: dict[str, str]) -> bytes:
    return base64.b64decode(value["base64"])
