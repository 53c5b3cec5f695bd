"""A covariate from another file on the data's grid, without look-ahead."""

from dataclasses import dataclass

import numpy as np

from watercast.arrays import Floats, Ints
from watercast.grid import DAY, Grid
from watercast.io import limits
from watercast.io.grids.binning import How, as_depth, cells_of, gather
from watercast.io.grids.extent import reach
from watercast.io.grids.spacing import containing, own_spacing, seconds_at, typical_gap
from watercast.io.log import Log
from watercast.io.records import Records
from watercast.io.tables.numbers import Variable


@dataclass(frozen=True, eq=False)
class Intervals:
    """The period that each row of a covariate file describes."""

    records: Records
    starts: Ints
    ends: Ints
    gap: int

    @classmethod
    def of(cls, records: Records, grid: Grid) -> "Intervals":
        """Each row lasts one of the file's own steps."""
        gap = typical_gap([records])
        if not gap or not (spacing := own_spacing([records], grid.zone)):
            return cls(records, records.instants, records.instants + max(gap, 1), gap)
        at = spacing.positions(records.instants)
        starts, ends = seconds_at(spacing.grid, at), seconds_at(spacing.grid, at + 1)
        step = spacing.grid.step
        # Every fifth year, in a scenario for annual data, is a figure for that year and not for five.
        if step.unit == "month" and step.count > 12:
            return cls(records, starts, starts + 365 * DAY, 365 * DAY)
        return cls(records, starts, ends, step.seconds)

    def align(
        self, variable: Variable, lanes: Ints, grid: Grid, length: int, how: How, known_ahead: bool, log: Log
    ) -> tuple[Floats, str]:
        """The variable as (lanes, at least `length`), and its unit."""
        seen = ~np.isnan(variable.values) & (lanes[self.records.keys] >= 0)
        coarser = self.gap > 1.2 * grid.step.seconds
        anchors = self.ends - 1 if coarser else self.starts
        if not coarser and self.gap >= max(DAY, 0.8 * grid.step.seconds):
            # Days from midnight beside days from 09:00: each goes where it mostly lies, or is first known.
            anchors = (self.starts + self.ends) // 2 if known_ahead else self.ends - 1
        last = containing(grid, anchors[seen])
        shape = int(lanes.max()) + 1, reach(last, length)
        limits.check(self.records.sources[0], shape[0] * shape[1], limits.VALUES, "values on the grid")
        total = how != "mean" and (coarser or self.gap < 0.8 * grid.step.seconds)
        variable = as_depth(variable, self.gap) if total and how == "rain" else variable
        rows = lanes[self.records.keys]
        if not coarser:
            if total:
                log.treat(variable.name, f"summed over intervals of {grid.step}")
            cells = cells_of(lanes, self.records.keys, containing(grid, anchors), shape)
            return gather(variable.values, cells, shape, total), variable.unit
        if not known_ahead:
            log.treat(
                variable.name,
                "coarser than the data, so each value counts from the end of its period, when it is known; "
                "--known-ahead applies it to the period itself",
            )
        # A day's mean or total is not known until the day is over.
        starts, ends = self.starts, self.ends
        edges = seconds_at(grid, np.arange(shape[1] + 1))
        values = np.full(shape, np.nan)
        for lane in np.unique(rows[seen]):
            own = np.flatnonzero(rows == lane)
            begins = starts[own] if known_ahead else ends[own]
            at = np.searchsorted(begins, edges[:-1], "right") - 1
            lasts = (ends - starts)[own][at]
            # Delayed, a value has to span the next period, which may be an hour or three days longer.
            current = (at >= 0) & (edges[:-1] - begins[at] < (lasts if known_ahead else 1.11 * lasts))
            share = np.diff(edges) / lasts if total else 1
            values[lane] = np.where(current, variable.values[own][at] * share, np.nan)
        return values, variable.unit
