"""Covariates from the data's own columns and from other files."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from watercast.errors import InputError
from watercast.grid import Grid
from watercast.io import limits, vocabulary
from watercast.io.grids.aligning import Intervals
from watercast.io.log import Log, quoted
from watercast.io.names import folded, matches
from watercast.io.records import Records, merge
from watercast.io.roles import Roles
from watercast.io.selection import Series, lanes_for
from watercast.io.sources import load
from watercast.io.tables.numerals import is_number
from watercast.io.tables.shapes import Reader, read_blocks
from watercast.io.tables.table import Table
from watercast.io.times.dates import DateOrder
from watercast.options.reading import ReadOptions
from watercast.panel import Covariate


def _side_options(
    table: Table, options: ReadOptions, id_names: Sequence[str], known: set[str]
) -> ReadOptions:
    """The options for a covariate table. Its ids are under the data's headers, or recognisably its series."""
    time, ids = (
        tuple(stated) if all(matches(name, table.names) for name in stated) else ()
        for stated in (options.time, id_names)
    )
    labels = [c for c in table.columns if vocabulary.ID.spell(c.name) or not any(map(is_number, c.sample))]
    alike = [column.name for column in labels if known & set(map(folded, column.sample))]
    return replace(options, time=time, id=ids or tuple(alike[:1]), target=())


def load_covariates(
    options: ReadOptions,
    series: Sequence[Series],
    id_names: Sequence[str],
    zone: dt.tzinfo | None,
    clock: dt.tzinfo | None,
    log: Log,
    reader: Reader = read_blocks,
) -> list[Records]:
    """The records in the covariate files. Ids that name none of the series become part of the names."""
    known = {folded(name) for one in series for name in (one.id, one.name) if name}
    targets = {folded(one.variable) for one in series}
    order = DateOrder.of(options, binding=False)
    found = []
    for file in options.covariates:
        blocks = [
            block
            for table in load(file, replace(options, sheet=("all",)), log, "the covariate frame")
            for block in reader(table, _side_options(table, options, id_names, known), order, log)
            if block.variables
        ]
        for records in merge(blocks, zone, clock, log):
            if own := [variable.name for variable in records.variables if folded(variable.name) in targets]:
                log.remarks.append(
                    f"{records.sources[0]}: {quoted(own)} is being forecast, so it is no covariate."
                )
                records = replace(records, variables=tuple(v for v in records.variables if v.name not in own))
            if records.ids == ("",) or known & set(map(folded, records.ids)):
                found.append(records)
            elif any(matches(name, id_names) for block in blocks for name in block.id_names):
                raise InputError(
                    f"{records.sources[0]}: none of its ids ({quoted(records.ids)}) is a series of the data "
                    f"({quoted(one.id for one in series)}).\nSpell them alike."
                )
            else:
                log.remarks.append(
                    f"{records.sources[0]}: its ids name no series, so each is a covariate of all."
                )
                found += [_shared(records, key) for key in np.unique(records.keys)]
    return found


def join_covariates(
    own: list[Covariate],
    files: Sequence[Records],
    series: Sequence[Series],
    grid: Grid,
    length: int,
    roles: Roles,
    log: Log,
    by_name: bool = False,
) -> tuple[Covariate, ...]:
    """The data's `own` covariates and those of the files.

    One that is in several continues through them, unless they mostly disagree and are not joined `by_name`.
    """
    found = {folded(covariate.name): covariate for covariate in own}
    for records in files:
        source = records.sources[0]
        lanes, rows = lanes_for(records.ids, series)
        if absent := [one.name for one, row in zip(series, rows, strict=True) if row < 0]:
            log.remarks.append(f"{source} has no rows for {quoted(absent)}.")
        if lanes.max() < 0:
            continue
        intervals = Intervals.of(records, grid)
        reaches = False
        for variable in records.variables:
            ahead = variable.name in roles.known_ahead
            values, unit = intervals.align(
                variable, lanes, grid, length, roles.how(variable, False), ahead, log
            )
            reaches |= bool(np.isfinite(values).any() or np.isnan(variable.values).all())
            new = roles.covariate(variable.name, values, unit, rows)
            key = folded(new.name)
            if key not in found:
                found[key] = new
            elif continued := _continued(found[key], new, by_name):
                found[key] = continued
            else:
                name = f"{PurePath(source).stem} / {new.name}"
                log.remarks.append(
                    f'{source}: "{new.name}" differs from its namesake, and is called "{name}".'
                )
                found[f"{key} {len(found)}"] = replace(new, name=name)
        if records.variables and not reaches:
            raise InputError(
                f"{source}: none of its values falls in or soon after the period of the data, which starts "
                f"on {grid.start:%Y-%m-%d}.\nCheck its dates."
            )
    size = sum(covariate.values.size for covariate in found.values())
    limits.check("--covariates", size, limits.VALUES, "values on the grid", "Give fewer covariates.")
    return tuple(found.values())


def _shared(records: Records, key: int) -> Records:
    some = records.take(records.keys == key)
    variables = tuple(replace(v, name=f"{records.ids[key]} / {v.name}") for v in some.variables)
    return replace(some, ids=("",), keys=some.keys * 0, variables=variables)


def _continued(first: Covariate, second: Covariate, by_name: bool) -> Covariate | None:
    """`first` with its gaps and its future from `second`; None if they are two different things."""
    length = max(first.values.shape[1], second.values.shape[1])
    old, new = np.broadcast_arrays(
        *(
            np.pad(c.values, ((0, 0), (0, length - c.values.shape[1])), constant_values=np.nan)
            for c in (first, second)
        )
    )
    differing = 0 if by_name else (~np.isnan(old) & ~np.isnan(new) & (old != new)).sum()
    if (
        differing > max((~np.isnan(old)).sum(), (~np.isnan(new)).sum()) / 2
        or len({folded(c.unit) for c in (first, second) if c.unit}) > 1
    ):
        return None
    return replace(
        first, values=np.where(np.isnan(old), new, old), known_ahead=first.known_ahead or second.known_ahead
    )
