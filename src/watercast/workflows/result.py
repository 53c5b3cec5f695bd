"""What every verb returns."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd

from watercast.errors import InputError
from watercast.io import write_files
from watercast.options.settle import arguments
from watercast.panel import Panel

Folder = str | PathLike[str]


@dataclass(frozen=True)
class Call:
    """How a verb was called."""

    verb: str
    data: Any
    settings: tuple[Any, ...]

    @property
    def command(self) -> str:
        """The command line that does the same. A data frame appears as FRAME."""
        data = [str(item) if isinstance(item, str | PathLike) else "FRAME" for item in _each(self.data)]
        return shlex.join(["watercast", self.verb, *data, *arguments(*self.settings)])

    @property
    def files(self) -> list[Path]:
        """The files that were read."""
        named = [
            getattr(group, f.name) for group in self.settings for f in fields(group) if f.metadata["path"]
        ]
        return [Path(item) for item in _each([self.data, *named]) if isinstance(item, str | PathLike)]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Tables, and plain sentences on whatever was assumed, skipped or changed."""

    call: Call
    panel: Panel
    notes: tuple[str, ...]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that `save` writes, by name."""
        raise NotImplementedError

    @property
    def headline(self) -> str:
        """What was done, in a sentence."""
        raise NotImplementedError

    @property
    def summary(self) -> pd.DataFrame:
        """The main figures, in a few rows."""
        raise NotImplementedError

    def save(self, folder: Folder | None) -> Self:
        """Write the tables to `folder` as CSV, all or none. Without a folder, do nothing."""
        if folder is not None:
            write_files(
                folder, {f"{name}.csv": table for name, table in self.tables.items()}, self.call.files
            )
        return self

    def __repr__(self) -> str:
        return "\n".join([self.headline, self.summary.to_string(index=False, max_rows=30), *self.notes])


def check_folder(folder: Folder | None) -> None:
    """Refuse an output folder that is a file before the work, not after it."""
    if folder is not None:
        nearest = next(
            path for path in (Path(folder).absolute(), *Path(folder).absolute().parents) if path.exists()
        )
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file, so {folder} cannot be a folder. Give --out another path.")


def _each(items: Any) -> Iterator[Any]:
    if isinstance(items, list | tuple):
        for item in items:
            yield from _each(item)
    else:
        yield items
