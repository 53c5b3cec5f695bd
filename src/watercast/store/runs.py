"""The record of each run that changed a store."""

import datetime as dt
import json
from dataclasses import dataclass

import numpy as np

from watercast.grid import Grid
from watercast.io.grids.spacing import containing, seconds_at
from watercast.store.database import Database


@dataclass(frozen=True)
class Run:
    """Times are instants, since late rows can move the start of the grid."""

    number: int
    command: str
    origin: int
    data_end: int  # just after the readings; later than `origin` only if --origin was given
    added: int
    corrected: int
    series: tuple[str, ...]
    version: str  # of watercast
    made: str = ""  # by the computer's clock, in UTC


def load_run(db: Database, number: int | None = None) -> Run | None:
    """The run with this number; by default, the latest."""
    row = db.execute(
        "SELECT * FROM runs WHERE run = coalesce(?, (SELECT max(run) FROM runs))",
        (number,),
    ).fetchone()
    if row is None:
        return None
    run, made, version, command, origin, data_end, added, corrected, series = row
    return Run(run, command, origin, data_end, added, corrected, tuple(json.loads(series)), version, made)


def save_run(db: Database, run: Run) -> None:
    """Record a run as made now."""
    made = dt.datetime.now(dt.UTC).isoformat(timespec="seconds")
    command = run.command.encode(errors="replace").decode()  # a file's name may not be valid Unicode
    counts = (run.origin, run.data_end, run.added, run.corrected)
    db.execute(
        "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (run.number, made, run.version, command, *counts, json.dumps(run.series)),
    )


def instant(grid: Grid, position: int) -> int:
    """A position as the store holds it."""
    return int(seconds_at(grid, np.array([position]))[0])


def position(grid: Grid, time: int) -> int:
    """The position of the interval that holds a stored time."""
    return int(containing(grid, np.array([time]))[0])
