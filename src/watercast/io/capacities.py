"""The capacity of each region, and planned changes to it."""

import re
from typing import Any

import numpy as np
import pandas as pd

from watercast.arrays import Floats
from watercast.errors import InputError
from watercast.io import vocabulary
from watercast.io.log import Log, quoted
from watercast.io.names import folded
from watercast.io.reading import Reading
from watercast.io.regions import check_regions, region_names, with_regions
from watercast.io.sources import load
from watercast.io.tables.numbers import NumberReader
from watercast.io.tables.table import Column, Table
from watercast.options.reading import ReadOptions
from watercast.units import volume_per_second

_CAPACITY = vocabulary.Words(r"\w*(?:capacity|kapazität|capacità|capacidad|capacité|용량)")
_SINCE = vocabulary.Words("year|from|since|start|date|jahr|anno|año|année|연도|년도")
_YEAR = re.compile(r"(?<!\d)(?:19|20|21)\d\d(?!\d)")
_HEADERS = "Use the headers region, capacity and, for planned changes, year."


def read_capacities(
    file: Any, data: Reading, options: ReadOptions, times: pd.DatetimeIndex
) -> tuple[Floats, list[str]]:
    """Each series' capacity at each of `times`, NaN where none is given, and notes.

    A row applies from the start of its year or, without one, always.
    """
    log = Log()
    table, regions = with_regions(load(file, ReadOptions(), log, "the frame of capacities")[0], data)
    if not len(table.rows):
        raise InputError(f"{table.source} has no rows.\n{_HEADERS}")
    names = region_names(regions) or [""] * len(table.rows)
    notes = check_regions(names, data, table.source)
    rest = table.without(regions)
    since, year = _years(rest)
    amounts = _amounts(rest.without(year), data, NumberReader(table, options, log))

    values = np.full((len(data.series), len(times)), np.nan)
    keys = np.array([[folded(one.id), folded(one.name)] for one in data.series])
    seen: dict[tuple[str, int], float] = {}
    for row in sorted(np.flatnonzero(np.isfinite(amounts)), key=since.__getitem__):
        name, amount = folded(names[row]), amounts[row]
        if amount <= 0 or seen.setdefault((name, since[row]), amount) != amount or (regions and not name):
            fault = (
                "is not positive"
                if amount <= 0
                else "has no region"
                if regions and not name
                else "is the second for its region"
            )
            raise InputError(f"{table.source}, row {table.rows[row]}: the capacity {fault}.\n{_HEADERS}")
        values[np.ix_((keys == name).any(axis=1) | (not name), times.year >= since[row])] = amount
    if lacking := [name for name, row in zip(data.panel.ids, values, strict=True) if np.isnan(row).all()]:
        notes.append(f"{table.source} has no capacity for {quoted(lacking)}.")
    return values, [*log.notes(), *notes]


def _years(table: Table) -> tuple[list[int], list[Column]]:
    """The year from which each row applies (0 for always), and the column that says so, if any."""
    others = [c for c in table.columns if not _CAPACITY.within(c.name) and "/" not in c.name]
    named = [column for column in others if _SINCE.within(column.name)]
    dated = [c for c in others if len(table.columns) > 1 and c.sample and all(map(_YEAR.match, c.sample))]
    since = [0] * len(table.rows)
    for column in (named or dated)[:1]:
        for row, text in enumerate(column.text.to_pylist()):
            if found := _YEAR.search(text):
                since[row] = int(found[0])
            elif text.strip("-"):
                raise InputError(
                    f'{table.place(column)}, row {table.rows[row]}: "{text}" is not a year.\n'
                    "Write one such as 2031, or leave it empty for today's capacity."
                )
    return since, (named or dated)[:1]


def _amounts(table: Table, data: Reading, reader: NumberReader) -> Floats:
    numeric = {column: found for column in table.columns if (found := reader.read(table, column))}
    columns = [column for column in numeric if _CAPACITY.within(column.name)] or list(numeric)
    if len(columns) != 1:
        raise InputError(f"{table.source}: cannot tell which column holds the capacity.\n{_HEADERS}")
    stated = [text for c in table.columns if vocabulary.UNIT.spell(c.name) for text in c.text.to_pylist()]
    units = [unit for unit in data.panel.units if unit]
    known = {volume_per_second(unit) or folded(unit) for unit in units}
    for unit in filter(None, (numeric[columns[0]].unit, *stated)):
        if known and (volume_per_second(unit) or folded(unit)) not in known:
            raise InputError(
                f'{table.place(columns[0])}: "{unit}" is not the data\'s unit, "{units[0]}".\nConvert it.'
            )
    return numeric[columns[0]].values
