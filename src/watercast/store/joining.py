"""Giving a column or an id another name throughout a store, and joining it with one of that name."""

import json
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from watercast.core.arrays import Floats
from watercast.store.archive import Archive
from watercast.store.columns import DATA, StoredColumn, coded, save_column
from watercast.store.database import Database
from watercast.store.forecasts import load_forecasts, load_weights, save_forecast, save_weights
from watercast.store.naming import in_unit
from watercast.store.vintages import keep_series_rows

_BY_VARIABLE = ("variables", "readings", "corrections", "deliveries")  # the tables that refer to a column
_PLACE = "rename"  # for messages


def rename_column(db: Database, archive: Archive, old: str, new: str, absorbed: str | None) -> None:
    """Call the data's column `old` by the name `new`. It takes over the readings of the column `absorbed`."""
    numbers = archive.by_name(DATA)
    (number,) = numbers[old]
    column = replace(archive.columns[number], name=new)
    if absorbed is None:
        db.execute("UPDATE variables SET name = ? WHERE variable = ?", (new, number))
        return
    (other,) = numbers[absorbed]
    newer = archive.columns[other]
    unit = column.unit or archive.options.unit or ""
    values = in_unit(absorbed, newer.values, newer.unit, unit, _PLACE)
    _rewrite(db, number, column.under(replace(newer, values=values, unit=unit or newer.unit)))
    db.execute("UPDATE corrections SET variable = ? WHERE variable = ?", (number, other))
    for table in _BY_VARIABLE:
        db.execute(f"DELETE FROM {table} WHERE variable = ?", (other,))
        for later in range(other + 1, len(archive.columns)):  # the numbers of columns have no gaps
            db.execute(f"UPDATE {table} SET variable = ? WHERE variable = ?", (later - 1, later))


def rename_id(db: Database, archive: Archive, source: str, old: str, new: str) -> None:
    """Call the id `old` of a source by the name `new`. It takes over any readings under that name."""
    units = dict(archive.ids[source].units)
    names = list(units)
    if old not in names:
        return
    if new in names:
        key, other = names.index(old), names.index(new)
        new_keys = np.arange(len(names))
        new_keys[other] = key
        new_keys -= new_keys > other  # the keys of ids have no gaps
        for number in archive.numbers(source):
            column = archive.columns[number]
            values, absorbed = column.values.copy(), column.keys == other
            values[absorbed] = in_unit(new, values[absorbed], units[new], units[old], _PLACE)
            order = np.argsort(~absorbed, kind="stable")  # where both have a reading, the new name's counts
            codes = coded(column.instants, new_keys[column.keys])
            _rewrite(db, number, column.holding(codes[order], values[order]))
            db.execute(
                "UPDATE corrections SET key = iif(key = :other, :joined, key - 1) "
                "WHERE variable = :number AND key >= :other",
                {"other": other, "joined": int(new_keys[key]), "number": number},
            )
        absorbed_unit = units.pop(new)
        units[old] = units[old] or absorbed_unit
    db.execute("DELETE FROM ids WHERE source = ?", (source,))
    rows = [
        (source, key, new if name == old else name, unit) for key, (name, unit) in enumerate(units.items())
    ]
    db.executemany("INSERT INTO ids VALUES (?, ?, ?, ?)", rows)


def rename_series(db: Database, names: Mapping[str, str], factors: Mapping[str, float]) -> None:
    """Let the alerts and the past forecasts follow. `names` has the new name of each series that changes.

    A series that was absorbed has one of `factors`, which converts its values to the unit of the whole.
    """
    for old, new in names.items():
        factor = factors.get(old, 1.0)
        db.execute("UPDATE alerts SET size = size * ? WHERE series = ?", (factor, old))
        db.execute("UPDATE alerts SET series = ? WHERE series = ?", (new, old))
    for alert, text in db.execute("SELECT alert, meters FROM alerts WHERE meters NOT NULL").fetchall():
        meters = json.dumps(list(dict.fromkeys(names.get(name, name) for name in json.loads(text))))
        db.execute("UPDATE alerts SET meters = ? WHERE alert = ?", (meters, alert))
    for old in sorted(names, key=factors.__contains__):  # the absorbed series reported last
        db.execute("UPDATE OR REPLACE loggers SET series = ? WHERE series = ?", (names[old], old))
    with_forecast = {run for (run,) in db.execute("SELECT run FROM forecasts")}
    for run, text in db.execute("SELECT run, series FROM runs").fetchall():
        before = json.loads(text)
        after = [names.get(name, name) for name in before]
        if len(set(after)) < len(after):
            # The run forecast the series under both names. The one that was still being read counts.
            row_of = {new: row for row, new in enumerate(after)}
            row_of |= {after[row]: row for row, name in enumerate(before) if name in factors}
            rows = list(row_of.values())
            if run in with_forecast:
                _keep_rows(db, run, rows, np.array([factors.get(name, 1.0) for name in before]))
            keep_series_rows(db, run, rows)
        if after != before:
            db.execute(
                "UPDATE runs SET series = ? WHERE run = ?", (json.dumps(list(dict.fromkeys(after))), run)
            )


def _keep_rows(db: Database, run: int, rows: list[int], factors: Floats) -> None:
    (issued,) = load_forecasts(db, [run])
    if weights := load_weights(db, issued):
        save_weights(db, run, {model: values[rows] for model, values in weights.items()})
    save_forecast(db, replace(issued, values=(issued.values * factors[:, None])[:, rows]))


def _rewrite(db: Database, number: int, column: StoredColumn) -> None:
    db.execute("DELETE FROM readings WHERE variable = ?", (number,))
    save_column(db, number, column, None)
