"""The options that a store keeps, with copies of the files that they name."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from watercast.core.errors import InputError, mention
from watercast.io import csv_text
from watercast.io.sources.files import is_file, read_file
from watercast.options.declare import options_of, positional_fields, stated
from watercast.options.kinds import File, Files, RunControl
from watercast.options.merging import build, overlay
from watercast.options.verbs import StoreOptions
from watercast.store.checksums import check_blobs, with_checksum
from watercast.store.database import Database

Given = TypeVar("Given", bound=StoreOptions)

_OPTIONS = options_of(StoreOptions)
_OF_ONE_RUN = {"covariates", "scenarios", "origin", "jobs", "scheduler", "on_error", "no_report"}
_KEEPABLE = {name for name, option in _OPTIONS.items() if not isinstance(option, RunControl)} - _OF_ONE_RUN
_FIXED = ("resample", "sum", "cumulative", "stamps")  # they decide what the stored readings mean
_COPIES = "watercast-copies-"


def recall(db: Database, name: str, otherwise: Any = None) -> Any:
    """The setting with this name."""
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else otherwise


def remember(db: Database, name: str, value: Any) -> None:
    """Keep a setting. Nothing is written if it is kept already."""
    db.execute(
        "INSERT INTO settings VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET value = excluded.value WHERE value != excluded.value",
        (name, json.dumps(value, sort_keys=True)),
    )


def load_options(db: Database) -> dict[str, Any] | None:
    """The stored options, but for files; None while the store is being made.

    Earlier versions stored every value as its text on the command line, which each option also reads.
    """
    stored = recall(db, "options")
    return None if stored is None else stated(build(StoreOptions, stored))


def save_options(db: Database, options: Mapping[str, Any]) -> None:
    """Store `options` in place of the present ones. If they mean the same, nothing is written."""
    as_json = {name: _OPTIONS[name].as_json(value) for name, value in options.items()}
    if options != load_options(db):
        remember(db, "options", as_json)


@contextmanager
def in_force(db: Database, given: Given, keep: bool = False) -> Iterator[Given]:
    """`given`, with the stored options wherever it says nothing.

    With `keep`, what it does say is stored too. Exclusions always are, as they describe the readings, and
    they add to the stored ones. The stored files are on disk until the block ends.
    """
    stored, of_call = load_options(db), stated(given)
    if stored is not None:
        _check_fixed(build(StoreOptions, stored), of_call)
    _copy_in(db, "exclude", of_call.pop("exclude", ()))
    if keep:
        _keep(db, stored or {}, {name: value for name, value in of_call.items() if name in _KEEPABLE})

    positional = {field.name: getattr(given, field.name) for field in positional_fields(type(given))}
    with tempfile.TemporaryDirectory(prefix=_COPIES) as folder:
        of_store = (stored or {}) | _copy_out(db, Path(folder))
        try:
            yield build(type(given), overlay(of_store, of_call), **positional)
        except InputError as error:
            raise error.edited(without_folder) from error


def without_folder(text: str) -> str:
    """`text` with each stored file called by its name alone, and not by the path of its passing copy."""
    return re.sub(re.escape(str(Path(tempfile.gettempdir(), _COPIES))) + r"\w+[/\\]\w+[/\\]", "", text)


def _check_fixed(stored: StoreOptions, of_call: Mapping[str, Any]) -> None:
    for name in (name for name in _FIXED if name in of_call):
        as_json = _OPTIONS[name].as_json
        if as_json(of_call[name]) != as_json(getattr(stored, name)):
            raise InputError(
                f"{mention(name)} differs from what the store was made with, and cannot change.\n",
                "Drop it, or make a new store with `watercast init`.",
            )


def _keep(db: Database, stored: Mapping[str, Any], lasting: Mapping[str, Any]) -> None:
    """Lay the `lasting` options over the stored ones, for good."""
    files = [name for name in lasting if isinstance(_OPTIONS[name], File | Files)]
    for name in files:
        _copy_in(db, name, lasting[name] if isinstance(_OPTIONS[name], Files) else [lasting[name]])
    save_options(db, overlay(stored, {name: value for name, value in lasting.items() if name not in files}))


def _copy_in(db: Database, option: str, items: Sequence[Any]) -> None:
    """A file replaces its namesake. Other exclusions stay; other files of the same option go."""
    copies: dict[str, bytes] = {}
    for item in items:
        if is_file(item):
            file = read_file(item, label="")
            content = file.content
            name = Path(file.name).name or f"file-{hashlib.sha256(content).hexdigest()[:8]}"
        elif isinstance(item, pd.DataFrame):
            content = csv_text(item if item.index.name is None else item.reset_index()).encode()
            name = f"frame-{hashlib.sha256(content).hexdigest()[:8]}.csv"
        else:
            raise InputError(
                f"a store cannot keep a {type(item).__name__}.\n",
                "Give a path or a pandas frame.",
                option=option,
            )
        if copies.setdefault(name, content) != content:
            raise InputError(
                f"a store keeps files by name, and two are {name}.\n", "Rename one.", option=option
            )
    if option != "exclude":
        db.execute(
            "DELETE FROM files WHERE option = ? AND name NOT IN (SELECT value FROM json_each(?))",
            (option, json.dumps(list(copies))),
        )
    db.executemany(
        "INSERT INTO files (option, name, checksum, content) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE "
        "SET checksum = excluded.checksum, content = excluded.content WHERE content != excluded.content",
        [(option, name, *with_checksum(content)) for name, content in copies.items()],
    )


def _copy_out(db: Database, folder: Path) -> dict[str, Any]:
    found: dict[str, Any] = {}
    rows = db.execute("SELECT option, name, checksum, content FROM files ORDER BY file").fetchall()
    for option, name, checksum, content in rows:
        check_blobs(f"its copy of {name}", checksum, content)
        if option in _OPTIONS:
            path = folder / option / Path(name).name  # whatever the store says, it stays in the folder
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
            found[option] = path if isinstance(_OPTIONS[option], File) else (*found.get(option, ()), path)
    return found
