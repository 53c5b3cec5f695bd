"""Covariates from the data's own columns and from other files, each continued through its namesakes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import numpy as np

from watercast.core.arrays import Floats, Ints, fillna, resize
from watercast.core.errors import InputError, mention
from watercast.core.panel import Covariate, Ensemble
from watercast.io import limits
from watercast.io.continuity import Piece, check_continuity
from watercast.io.ensembles import ensemble_on_grid, joined_ensemble
from watercast.io.grids.aligning import Aligner
from watercast.io.grids.extent import reach
from watercast.io.grids.placing import Placement
from watercast.io.log import Log, quoted
from watercast.io.members import EnsembleVariable
from watercast.io.names import folded
from watercast.io.quantities import as_depth, in_unit
from watercast.io.records import Records
from watercast.io.roles import Roles
from watercast.io.selection import Series, series_rows_for
from watercast.io.tables.numbers import Variable


def own_pieces(
    placement: Placement, names: Sequence[str], series: Sequence[Series], roles: Roles, log: Log
) -> list[Piece]:
    """The covariates among the data's own columns, which may run on after the targets stop."""
    found = {}
    for part in placement.placed:
        series_rows, rows = series_rows_for(part.records.ids, series)
        aligner = Aligner(part.records, series_rows, placement.grid, placement.length, part.ends)
        for variable in part.records.variables:
            name = variable.name
            if name not in names or series_rows.max() < 0:
                continue
            if aligner.has_coarser_rows(variable) and roles.how(name) != "mean":
                values, unit = aligner.align(variable, roles.how(name), roles.is_known_ahead(name), log)
            else:
                length = reach(part.positions[~np.isnan(variable.values)], placement.length)
                how = roles.how(name) if placement.resampled else "mean"
                values, unit = placement.values(part, variable, series_rows, length, how, log)
            found[name] = Piece(part.records, variable, by_series(name, values, rows), unit)
    return [found[name] for name in names if name in found]


def file_pieces(
    records: Records, stamps_end: bool, placement: Placement, series: Sequence[Series], roles: Roles, log: Log
) -> Iterator[Piece]:
    """The covariates in records that have times of their own."""
    source, grid = records.sources[0], placement.grid
    series_rows, rows = series_rows_for(records.ids, series)
    if absent := [one.name for one, row in zip(series, rows, strict=True) if row < 0]:
        log.remarks.append(f"{source} has no rows for {quoted(absent)}.")
    if series_rows.max() < 0:
        return
    aligner, reaches = Aligner(records, series_rows, grid, placement.length, stamps_end), False

    def align_member(variable: Variable, member: Floats) -> Floats:
        name = variable.name
        values, _ = aligner.align(
            replace(variable, values=member), roles.how(name), roles.is_known_ahead(name), log
        )
        return by_series(name, values, rows)

    for variable in records.variables:
        name = variable.name
        variable = replace(variable, unit=variable.unit or roles.first_unit(name))
        values, unit = aligner.align(variable, roles.how(name), roles.is_known_ahead(name), log)
        reaches |= bool(np.isfinite(values).any() or np.isnan(variable.values).all())
        ensemble = None
        if isinstance(variable, EnsembleVariable):
            ensemble = ensemble_on_grid(
                variable, records, partial(align_member, variable), grid, placement.length
            )
        yield Piece(records, variable, by_series(name, values, rows), unit, ensemble)
    if records.variables and not reaches:
        raise InputError(
            "none of its values falls in or soon after the period of the data, which starts on "
            f"{grid.start:%Y-%m-%d}.",
            "Check its dates.",
            source=source,
        )


def join_pieces(
    pieces: Sequence[Piece], placement: Placement, roles: Roles, log: Log, by_name: bool, trust_units: bool
) -> tuple[Covariate, ...]:
    """One covariate of each name, in the unit of its first piece. Later pieces fill its gaps and its future.

    A piece that mostly disagrees with the earlier ones is another covariate, unless all are joined `by_name`.
    """
    found: dict[str, tuple[Covariate, list[Piece]]] = {}
    seconds = placement.grid.step.seconds
    for piece in pieces:
        header, source = piece.variable.name, piece.records.sources[0]
        name = roles.covariate_of[header]
        alone = Covariate(header, piece.values, roles.is_known_ahead(name), name in roles.rain, piece.unit)
        if name not in found:
            found[name] = alone, [piece]
            continue
        covariate, parts = found[name]
        converted = _in_unit_of(covariate, piece, roles.how(name) == "rain", seconds)
        joined = None if converted is None else _continued(covariate.values, converted.values, by_name)
        if converted is None or joined is None:
            other = f"{PurePath(source).stem} / {header}"
            log.remarks.append(f'{source}: "{header}" differs from its namesake, and is called "{other}".')
            found[f"{other} {len(found)}"] = replace(alone, name=other), [piece]
            continue
        if folded(header) != folded(name):
            manner = (
                f"converted to {covariate.unit}" if covariate.unit and piece.unit else "taken as in its unit"
            )
            log.remarks.append(f'{source}: "{header}" continues "{name}", {manner}.')
        found[name] = replace(covariate, values=joined), [*parts, converted]

    size = sum(covariate.values.size for covariate, _ in found.values())
    limits.check(mention("covariates"), size, limits.VALUES, "values on the grid", "Give fewer covariates.")
    for covariate, parts in () if trust_units else found.values():
        rain = roles.how(parts[0].variable.name) == "rain"
        for piece in parts:
            check_continuity(covariate, piece, rain, placement.grid, placement.length)
    return tuple(_with_ensemble(covariate, parts, log) for covariate, parts in found.values())


def _in_unit_of(covariate: Covariate, piece: Piece, is_rain: bool, seconds: int) -> Piece | None:
    """The piece with its values in the unit of `covariate`; None if the two measure different things."""

    def converted(values: Floats) -> Floats | None:
        new = Variable(piece.variable.name, values, piece.unit)
        if is_rain and not covariate.unit:  # without a unit, rain is a depth
            new = as_depth(new, seconds)
        return in_unit(new.values, new.unit, covariate.unit, seconds)

    if (values := converted(piece.values)) is None:
        return None
    if piece.ensemble and (members := converted(piece.ensemble.values)) is not None:
        piece = replace(piece, ensemble=Ensemble(piece.ensemble.start, members))
    return replace(piece, values=values)


def _with_ensemble(covariate: Covariate, pieces: Sequence[Piece], log: Log) -> Covariate:
    """The covariate with the members of its pieces, wherever no other piece takes precedence."""
    with_members = {piece: piece.ensemble for piece in pieces if piece.ensemble}
    ensemble = joined_ensemble(list(with_members.values()), covariate.values)
    if with_members and ensemble is None:
        source = next(iter(with_members)).records.sources[0]
        log.remarks.append(
            f'{source}: the ensemble of "{covariate.name}" was not used, as other values for the same times '
            "come first."
        )
    return replace(covariate, ensemble=ensemble)


def by_series(name: str, values: Floats, rows: Ints) -> Floats:
    """A row for each series, `values[rows[i]]` or nothing where that is -1; one row if they are all alike."""
    if (rows >= 0).all() and all(np.array_equal(row, values[0], equal_nan=True) for row in values[1:]):
        return values[:1].copy()
    limits.check(f'"{name}"', len(rows) * values.shape[1], limits.VALUES, "values on the grid")
    return np.where(rows[:, None] >= 0, values[rows], np.nan)


def _continued(first: Floats, second: Floats, by_name: bool) -> Floats | None:
    """`first` with its gaps and its future from `second`; None if they are two different things."""
    length = max(first.shape[1], second.shape[1])
    old, new = np.broadcast_arrays(resize(first, length), resize(second, length))
    differing = (~np.isnan(old) & ~np.isnan(new) & (old != new)).sum()
    longer = max((~np.isnan(old)).sum(), (~np.isnan(new)).sum())
    return fillna(old, new) if by_name or differing <= longer / 2 else None
