"""Readings gathered into the intervals of a grid."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from watercast.arrays import Bools, Floats, Ints, ratio
from watercast.grid import DAY
from watercast.io import vocabulary
from watercast.io.names import folded
from watercast.io.tables.numbers import Variable
from watercast.rain import rain_like

How = Literal["mean", "sum", "rain"]  # how readings combine; unlike a sum, rain tolerates a missing one
_DEPTH = re.compile(r"(mm|cm|in|inch|inches|l/m2)(?: ?(?:/|per) ?(h|hr|hour|d|day))?")


def cells_of(lanes: Ints, keys: Ints, positions: Ints, shape: tuple[int, int]) -> Ints:
    """Each reading's index in a flattened array of (lanes, intervals); -1 outside it, as for lane -1."""
    cells = (lanes * shape[1])[keys]
    outside = (cells < 0) | (positions < 0) | (positions >= shape[1])
    cells += positions
    cells[outside] = -1
    return cells


def gather(values: Floats, cells: Ints, shape: tuple[int, int], total: bool) -> Floats:
    """The mean or `total` of the readings in each cell; NaN where there is none."""
    size = shape[0] * shape[1]
    if len(cells) == size and cells[0] == 0 and (cells[1:] > cells[:-1]).all():
        return values.reshape(shape)
    inside = ~np.isnan(values) & (cells >= 0)
    count = np.bincount(cells[inside], minlength=size)
    result = ratio(np.bincount(cells[inside], values[inside], size), count > 0 if total else count)
    result[np.isinf(result)] = np.nan
    return result.reshape(shape)


def shortfall(count: Floats, expected: Floats, how: How) -> tuple[Bools, Bools]:
    """The intervals that have only some of their readings, and those among them that get no value."""
    some = count > 0
    partial = some & (count < expected)
    if how == "sum":
        return partial, partial
    # A short first or last interval holds just one part of the cycle, such as the night of a day.
    rank, total = some.cumsum(axis=1), some.sum(axis=1, keepdims=True)
    return partial, partial & ((rank == 1) | (rank == total)) & (total > 2) & (count < expected / 2)


def labelled_rain(name: str, unit: str) -> bool:
    """Whether a header leaves no doubt: it names rain, and gives a depth."""
    return bool(vocabulary.RAIN.within(name) and _DEPTH.fullmatch(folded(unit)))


def is_rain(variable: Variable, target: bool) -> bool:
    """Whether a column is rain though the user did not say so.

    A pump or an overflow is mostly zero too, so values alone decide only for a covariate with no other unit.
    """
    if labelled_rain(variable.name, variable.unit):
        return True
    named = vocabulary.RAIN.within(variable.name)
    if (variable.unit and not _DEPTH.fullmatch(folded(variable.unit))) or (target and not named):
        return False
    switch = np.isin(variable.values[~np.isnan(variable.values)], (0, 1)).all()
    return (named or not switch) and bool(rain_like(variable.values)[-1])


def as_depth(variable: Variable, gap: int) -> Variable:
    """Rain in mm/h or mm/day as the depth in each `gap` seconds, which can be summed."""
    match = _DEPTH.fullmatch(folded(variable.unit))
    if not match or not match[2] or not gap:
        return variable
    return replace(
        variable, values=variable.values * gap / (3600 if match[2][0] == "h" else DAY), unit=match[1]
    )
