"""The capacity of each region, and planned changes to it."""

from typing import Any

import numpy as np
import pandas as pd

from watercast.arrays import Floats
from watercast.errors import InputError
from watercast.io import vocabulary
from watercast.io.log import Log, quoted
from watercast.io.names import folded, tidy
from watercast.io.reading import Reading
from watercast.io.selection import lanes_for
from watercast.io.sources import load
from watercast.io.tables.numbers import NumberReader
from watercast.options.reading import ReadOptions

_CAPACITY = vocabulary.Words(r"\w*(?:capacity|kapazität|capacità|capacidad|capacité|용량)")
_YEAR = vocabulary.Words("year|from|since|jahr|anno|año|année|연도|년도")


def read_capacities(
    file: Any, data: Reading, options: ReadOptions, times: pd.DatetimeIndex
) -> tuple[Floats, list[str]]:
    """Each series' capacity at each of `times`, NaN where none is given, and notes.

    A row applies from the start of its year or, without one, always.
    """
    log = Log()
    table = load(file, ReadOptions(encoding=options.encoding), log, "the frame of capacities")[0]
    reader = NumberReader(table, options, log)
    numeric = {
        c: found
        for c in table.columns
        if not vocabulary.ID.spell(c.name) and (found := reader.read(table, c))
    }
    year = next(
        (c for c in numeric if _YEAR.within(c.name) and not _CAPACITY.within(c.name) and "/" not in c.name),
        None,
    )
    amounts = [c for c in numeric if _CAPACITY.within(c.name)] or [c for c in numeric if c is not year]
    if len(amounts) != 1:
        raise InputError(
            f"{table.source}: cannot tell which of {quoted(table.names, 6)} holds the capacity.\n"
            "Use the headers region, capacity and, for planned changes, year."
        )
    capacity = numeric[amounts[0]]
    units = {unit for unit in data.panel.units if unit}
    if capacity.unit and units and folded(capacity.unit) not in map(folded, units):
        raise InputError(
            f"{table.place(amounts[0])}: its unit is not the data's ({quoted(units)}).\nConvert it."
        )

    known = {folded(name) for one in data.series for name in (one.id, one.name)}
    labels = [
        [tidy(text) for text in c.text.to_pylist()] for c in table.columns if c not in (year, amounts[0])
    ]
    joined = [
        [" / ".join(cells) for cells in zip(*labels[:count], strict=True)]
        for count in range(2, len(labels) + 1)
    ]
    names = max(
        [*labels, *joined],
        key=lambda each: len(known & set(map(folded, each))),
        default=[""] * len(table.rows),
    )
    regions = list({folded(name): name for name in names}.values())
    lanes, rows = lanes_for(regions, data.series)
    lane_of = dict(zip(map(folded, regions), lanes, strict=True))
    if (rows < 0).all():
        raise InputError(
            f"{table.source}: none of its regions ({quoted(regions)}) is in the data "
            f"({quoted(data.panel.ids)}).\nSpell them alike."
        )

    since = np.nan_to_num(numeric[year].values) if year else np.zeros(len(names))
    values = np.full((len(data.series), len(times)), np.nan)
    seen: dict[tuple[int, float], float] = {}
    for row in np.argsort(since, kind="stable"):
        lane, amount = lane_of[folded(names[row])], capacity.values[row]
        if lane < 0 or np.isnan(amount):
            continue
        if amount <= 0 or seen.setdefault((lane, since[row]), amount) != amount:
            fault = "is not positive" if amount <= 0 else f'is the second for "{names[row]}"'
            raise InputError(
                f"{table.source}, row {table.rows[row]}: the capacity {fault}.\n"
                "Give one total for each region and year."
            )
        values[np.ix_(rows == lane, times.year >= since[row])] = amount
    lacking = [name for name, row in zip(data.panel.ids, values, strict=True) if np.isnan(row).all()]
    return values, [
        *log.notes(),
        *([f"{table.source} has no capacity for {quoted(lacking)}."] if lacking else []),
    ]
