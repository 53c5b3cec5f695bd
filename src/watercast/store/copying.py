"""A fresh copy of a store in the present format: to upgrade an old one, or to shed a damaged cache."""

import json
from sqlite3 import Connection, DatabaseError, IntegrityError

from watercast.store.checksums import checksum, seal_tables
from watercast.store.old_means import keep_means
from watercast.store.schema import DISPOSABLE, PUBLISHED, RECORDS, SCHEMA, VERSION, DamageError

_VERSION_1_LAYERS = ["forecast", "forecast-lo-80", "forecast-hi-80", "forecast-lo-95", "forecast-hi-95"]
# For each table of the present format, its rows as a query on version 1. The other tables start empty,
# so every alert counts as reported, and no update can be undone.
_FROM_VERSION_1 = {
    "settings": "SELECT * FROM settings",
    "files": "SELECT rowid, option, name, checksum(content), content FROM files",
    "ids": "SELECT * FROM ids",
    "variables": "SELECT *, 0 FROM variables",
    "readings": "SELECT variable, block, checksum(times, keys, numbers), times, keys, numbers FROM readings",
    "corrections": "SELECT rowid, * FROM corrections",
    "deliveries": "SELECT variable, lower(hex(digest)), count, middle FROM deliveries",
    # A logger that is behind now shows its lag as soon as its readings come.
    "loggers": """
        SELECT series, max(start), '[]' FROM alerts WHERE kind = 'silent' AND state = 'open'
        GROUP BY series""",
    "runs": "SELECT * FROM runs",
    "forecasts": f"""
        SELECT run, '{json.dumps(_VERSION_1_LAYERS)}', checksum(times, numbers), times, numbers
        FROM forecasts""",
    "weights": "SELECT run, models, checksum(numbers), numbers FROM weights",
    "vintages": "SELECT rowid, run, covariate, 0, lanes, checksum(numbers), numbers FROM vintages",
    "alerts": "SELECT *, NULL, NULL FROM alerts",
}


def has_damaged_cache(db: Connection) -> bool:
    """Whether the pages of a disposable table, or the list of free pages, are damaged.

    SQLite cannot drop such a table, nor safely write to such a file.
    """
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_schema")}
    tables = ["sqlite_schema", "cache", *(name for name in PUBLISHED if name in present)]
    try:  # the check of sqlite_schema covers the free pages
        return any(db.execute(f"PRAGMA integrity_check({name})").fetchall() != [("ok",)] for name in tables)
    except DatabaseError:
        return True


def copy_store(source: Connection, version: int, target: Connection) -> None:
    """Fill the empty `target` with all that `source` holds, except its disposable tables."""
    (page_size,) = source.execute("PRAGMA page_size").fetchone()
    target.executescript(f"PRAGMA page_size = {page_size}; {SCHEMA} BEGIN;")
    if version == VERSION:
        # sqlite_sequence goes first: otherwise the alerts would start a row of their own in it.
        queries = {table: f"SELECT * FROM {table}" for table in ("sqlite_sequence", *RECORDS, "undo")}
    else:
        source.create_function("checksum", -1, checksum)
        queries = _FROM_VERSION_1
    for table, query in queries.items():
        _copy_rows(source, query, target, table)
    if version == 1:
        keep_means(target)
    _copy_additions(source, target)
    seal_tables(target)
    target.execute("COMMIT")


def _copy_additions(source: Connection, target: Connection) -> None:
    """Keep the tables, views and indexes that the user has added, as for a dashboard."""
    ours = {name for (name,) in target.execute("SELECT name FROM sqlite_schema")} | set(DISPOSABLE)
    query = "SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid"
    for kind, name, table, definition in source.execute(query).fetchall():
        if name not in ours and table not in DISPOSABLE:
            target.execute(definition)
            if kind == "table":
                quoted = '"' + name.replace('"', '""') + '"'
                _copy_rows(source, f"SELECT * FROM {quoted}", target, quoted)


def _copy_rows(source: Connection, query: str, target: Connection, table: str) -> None:
    rows = source.execute(query)
    try:
        target.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)
    except IntegrityError as error:
        raise DamageError(str(error)) from error
