"""The data model: series and their covariates on one regular grid."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from watercast.core.arrays import Bools, Floats
from watercast.core.grid import Grid

# The most series that are cleaned and modelled together. Short series have more to borrow.
GROUP = {"sub-daily": 16, "daily": 16, "monthly": 64, "annual": 512}


@dataclass(frozen=True, eq=False)
class Vintage:
    """A covariate's future as it was expected at one time, such as one day's weather forecast."""

    origin: int  # the position of the first value; it was in hand for a forecast from there
    values: Floats  # (1 or series, time)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Equally likely forecasts of a covariate. Wherever they apply, the covariate's values are their mean.

    A what-if scenario is an ensemble of one member.
    """

    start: int  # the position of the first value
    values: Floats  # (members, 1 or series, time); NaN for all the members where they do not apply


@dataclass(frozen=True, eq=False)
class Covariate:
    """A driver of the series, such as rain or population.

    `values` is (1, time) when all series share it, else (series, time). It starts at the grid's start
    and is at least as long as the panel: longer where it reaches into the future.
    """

    name: str
    values: Floats
    known_ahead: bool = False
    rain: bool = False  # by its header or an option; otherwise rain is recognised from its values
    unit: str = ""
    population: bool = False  # the head count behind a volume per head
    vintages: tuple[Vintage, ...] = ()  # by rising origin
    ensemble: Ensemble | None = None

    def __post_init__(self) -> None:
        self.values.setflags(write=False)

    def rows(self, rows: slice | list[int]) -> "Covariate":
        """The covariate of some of the series."""

        def cut(values: Floats) -> Floats:
            return values if values.shape[-2] == 1 else values[..., rows, :]

        vintages = tuple(Vintage(vintage.origin, cut(vintage.values)) for vintage in self.vintages)
        ensemble = self.ensemble and Ensemble(self.ensemble.start, cut(self.ensemble.values))
        return replace(self, values=cut(self.values), vintages=vintages, ensemble=ensemble)


@dataclass(frozen=True, eq=False)
class Panel:
    """Raw observations, (series, time), NaN where missing, from the first to the latest of any series."""

    ids: tuple[str, ...]
    values: Floats
    grid: Grid
    units: tuple[str, ...]  # one per series; empty where unknown
    covariates: tuple[Covariate, ...] = ()
    excluded: Bools | None = None  # like `values`: periods that nothing may learn from
    totalisers: tuple[str, ...] = ()  # series that count up like a meter's register, read as they are
    place: str = ""  # what all the series are of, such as a lone town; it is no part of their ids

    def __post_init__(self) -> None:
        self.values.setflags(write=False)

    @property
    def length(self) -> int:
        """The number of times."""
        return self.values.shape[1]

    @property
    def kept(self) -> Floats:
        """`values` without the excluded periods: what may be learned from."""
        return self.values if self.excluded is None else np.where(self.excluded, np.nan, self.values)

    @cached_property
    def times(self) -> pd.DatetimeIndex:
        """The instant of each column of `values`."""
        return self.grid.times(np.arange(self.length))

    def groups(self) -> list["Panel"]:
        """Consecutive groups of nearly equal size. They bound memory, and never depend on the workers."""
        count = -(-len(self.ids) // GROUP[self.grid.step.cadence])
        edges = [len(self.ids) * index // count for index in range(count + 1)]
        return [self._rows(slice(*pair)) for pair in pairwise(edges)]

    def _rows(self, rows: slice) -> "Panel":
        covariates = tuple(c.rows(rows) for c in self.covariates)
        excluded = None if self.excluded is None else self.excluded[rows]
        return Panel(self.ids[rows], self.values[rows], self.grid, self.units[rows], covariates, excluded)
