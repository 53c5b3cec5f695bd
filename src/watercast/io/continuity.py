"""Refusing a covariate that goes on in another unit than its history, under the same header.

The places to look at are seams: where a file or a store's new delivery begins, and where the data ends and
the covariate's future begins. `unit_slips` judges the values on either side.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from watercast.core.arrays import Floats, Ints, ffill, resize
from watercast.core.errors import InputError, mention
from watercast.core.grid import DAY, Grid
from watercast.core.panel import Covariate, Ensemble
from watercast.io import unit_slips
from watercast.io.grids.spacing import containing, seconds_at, typical_gap
from watercast.io.records import Records
from watercast.io.tables.numbers import Variable
from watercast.io.unit_slips import Seam

_RECENT = 7 * DAY  # before the end of the data; a forecast pasted under the observations may start in it


@dataclass(frozen=True, eq=False)
class Piece:
    """A covariate's values from one set of records."""

    records: Records
    variable: Variable  # as written
    values: Floats  # on the grid: (1 or series, time)
    unit: str  # of `values`
    ensemble: Ensemble | None = None  # the members, if `values` are their mean


@dataclass(frozen=True, eq=False)
class _Delivery:
    """The rows of a piece that come from one file, and the positions that they span."""

    piece: Piece
    rows: Ints
    grid: Grid
    start: int
    stop: int

    def written_from(self, position: int) -> Floats:
        """The values from a position on, as they are in the file."""
        return self.piece.variable.values[self._rows_from(position)]

    def refusal(self, position: int, slip: str) -> InputError:
        """The error for a slip at a position."""
        place = self.piece.records.place(self._rows_from(position)[0])
        return InputError(
            f'"{self.piece.variable.name}" {slip}.',
            "Convert these values to the unit of the earlier ones, or give them in a file whose header "
            f"states their own unit. If they are right as they are, add {mention('trust_units', True)}.",
            at=place,
        )

    def _rows_from(self, position: int) -> Ints:
        later = self.piece.records.instants[self.rows] >= seconds_at(self.grid, np.array([position]))
        return self.rows[later] if later.any() else self.rows


def check_continuity(covariate: Covariate, piece: Piece, rain: bool, grid: Grid, length: int) -> None:
    """Refuse `piece` if it contradicts what the whole `covariate` held before it.

    Only rows that were just read are judged, never those that a store already holds.
    """
    whole, own = np.broadcast_arrays(covariate.values, resize(piece.values, covariate.values.shape[1]))
    kind: unit_slips.CovariateKind = "rain" if rain else "other"
    if not rain and unit_slips.is_temperature(covariate.name, covariate.unit):
        kind = "temperature"
    for delivery in _deliveries(piece, grid):
        if rain:
            _check_repeated_rain(whole, own, delivery)
        for positions in _seam_positions(own, delivery, length, kind):
            for row in unit_slips.rows_to_judge(whole, own[:, : delivery.stop], positions, kind):
                position = int(positions[row])
                seam = Seam(whole[row, :position], own[row, position : delivery.stop], grid.step.seconds)
                if slip := _slip(seam, covariate, kind, partial(delivery.written_from, position)):
                    raise delivery.refusal(position, slip)


def _check_repeated_rain(whole: Floats, own: Floats, delivery: _Delivery) -> None:
    old, new = (values[:, delivery.start : delivery.stop] for values in (whole, own))
    for row in np.flatnonzero((np.abs(old - new) > 0).any(axis=1)):
        if slip := unit_slips.of_repeated_rain(old[row], new[row]):
            raise delivery.refusal(delivery.start, slip)


def _seam_positions(
    own: Floats, delivery: _Delivery, length: int, kind: unit_slips.CovariateKind
) -> Iterator[Ints]:
    """Each seam within a delivery, as a position for each row of `own`."""
    start, stop = delivery.start, min(delivery.stop, own.shape[1])
    for position in sorted({start, length}):
        if max(start, 1) <= position < stop:
            yield np.full(len(own), position)
    recent = max(length - _RECENT // delivery.grid.step.seconds, start)
    if kind == "temperature" and recent + 1 < stop:
        jumps = np.abs(np.diff(ffill(own[:, recent:stop])))
        yield recent + 1 + np.nan_to_num(jumps).argmax(axis=1)


def _slip(
    seam: Seam, covariate: Covariate, kind: unit_slips.CovariateKind, written: Callable[[], Floats]
) -> str | None:
    if kind == "rain":
        return unit_slips.of_rain(seam, covariate.unit, written)
    if kind == "temperature":
        return unit_slips.of_temperature(seam, covariate.unit)
    return unit_slips.of_share(seam, covariate.name, covariate.unit) or unit_slips.of_scale(seam)


def _deliveries(piece: Piece, grid: Grid) -> Iterator[_Delivery]:
    records = piece.records
    fresh = (records.rows > 0) & ~np.isnan(piece.variable.values)
    overhang = max(typical_gap([records]) - grid.step.seconds, 0)  # of a row that is coarser than the grid
    for file in range(len(records.sources)):
        if len(rows := np.flatnonzero(fresh & (records.files == file))):
            instants = records.instants[rows]
            first, last = containing(grid, np.array([instants.min(), instants.max() + overhang])).tolist()
            yield _Delivery(piece, rows, grid, max(first, 0), max(last + 1, 0))
