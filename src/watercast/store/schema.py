"""The tables of a store, and how arrays are held in them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

APPLICATION = int.from_bytes(b"wcst")  # SQLite's application_id
VERSION = 1  # SQLite's user_version
INTEGER, KEY, DOUBLE, SINGLE = "<i8", "<u2", "<f8", "<f4"

SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {VERSION};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (option TEXT, name TEXT, content BLOB NOT NULL, PRIMARY KEY (option, name));
CREATE TABLE ids (
    source TEXT, key INTEGER, name TEXT NOT NULL, unit TEXT NOT NULL, PRIMARY KEY (source, key)
);
CREATE TABLE variables (
    variable INTEGER PRIMARY KEY, source TEXT NOT NULL, name TEXT NOT NULL, unit TEXT NOT NULL,
    observed INTEGER
);
CREATE TABLE readings (
    variable INTEGER, block INTEGER, times BLOB NOT NULL, keys BLOB NOT NULL, numbers BLOB NOT NULL,
    PRIMARY KEY (variable, block)
);
CREATE TABLE corrections (
    run INTEGER NOT NULL, variable INTEGER NOT NULL, key INTEGER NOT NULL, time INTEGER NOT NULL,
    earlier REAL NOT NULL, later REAL NOT NULL
);
CREATE TABLE deliveries (
    variable INTEGER, digest BLOB, count INTEGER NOT NULL, middle INTEGER NOT NULL,
    PRIMARY KEY (variable, digest)
) WITHOUT ROWID;
CREATE TABLE runs (
    run INTEGER PRIMARY KEY, made TEXT NOT NULL, version TEXT NOT NULL, command TEXT NOT NULL,
    origin INTEGER NOT NULL, data_end INTEGER NOT NULL, added INTEGER NOT NULL, corrected INTEGER NOT NULL,
    series TEXT NOT NULL
);
CREATE TABLE forecasts (run INTEGER PRIMARY KEY, times BLOB NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE weights (run INTEGER PRIMARY KEY, models TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE vintages (
    run INTEGER, covariate TEXT, lanes INTEGER NOT NULL, numbers BLOB NOT NULL, PRIMARY KEY (run, covariate)
);
CREATE TABLE alerts (
    alert INTEGER PRIMARY KEY, series TEXT NOT NULL, kind TEXT NOT NULL, start INTEGER NOT NULL,
    raised INTEGER NOT NULL, ended INTEGER, size REAL, volume REAL, state TEXT NOT NULL, run INTEGER NOT NULL
);
CREATE TABLE cache (key TEXT PRIMARY KEY, used INTEGER NOT NULL, value BLOB NOT NULL);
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
