"""A store as it stands, for the verbs that bring no readings."""

import sqlite3
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from watercast.core.panel import Panel
from watercast.io.log import Log
from watercast.io.selection import Series
from watercast.monitoring import Watchlist
from watercast.options.command import option_words
from watercast.options.verbs import StoreOptions
from watercast.store.archive import Archive
from watercast.store.database import Database
from watercast.store.runs import Run, load_run
from watercast.store.schema import DamageError
from watercast.store.settings import in_force, without_folder

_PARTS = {
    "readings": "sum(length(times) + length(keys) + length(numbers)) FROM readings",
    "forecasts": "sum(length(times) + length(numbers)) FROM forecasts",
    "weather forecasts": "sum(length(numbers)) FROM vintages",
    "weights": "sum(length(numbers)) FROM weights",
    "undo": "sum(length(content)) FROM undo",
    "cache": "sum(length(value)) FROM cache",
    "whole file": "page_count * page_size FROM pragma_page_count, pragma_page_size",
}


@dataclass(frozen=True, eq=False)
class Contents:
    """The readings under the stored options."""

    archive: Archive
    panel: Panel
    series: tuple[Series, ...]  # the id and the column behind each of the panel's
    options: StoreOptions  # the files that they name are no longer on disk
    arguments: list[str]  # the stored options, as on the command line
    last: Run

    @cached_property
    def watchlist(self) -> Watchlist:
        """The series and the groups, to which the alerts belong."""
        return Watchlist.of(self.panel, self.options, self.options.group)

    @classmethod
    def load(cls, db: Database) -> Self:
        """Read an open store."""
        if (last := load_run(db)) is None:
            raise DamageError("it has no record of its runs")
        with in_force(db, StoreOptions()) as options:
            archive = Archive(db, options)
            words = [without_folder(word) for word in option_words(options)]
            reading = archive.reading(Log())
            return cls(archive, reading.panel, reading.series, options, words, last)


def sizes(db: Database) -> dict[str, int]:
    """The bytes in each part of a store, and in the whole file."""
    return {part: _size(db, part) for part in _PARTS}


def _size(db: Database, part: str) -> int:
    try:
        return db.execute(f"SELECT {_PARTS[part]}").fetchone()[0] or 0
    except sqlite3.DatabaseError:
        if part != "cache":
            raise
        return 0  # it is damaged, and the next update starts a new one
