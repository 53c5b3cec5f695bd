"""From files and frames to a `Panel`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from watercast.arrays import Floats
from watercast.errors import InputError
from watercast.grid import DAY
from watercast.io.covariates import join_covariates, load_covariates
from watercast.io.exclusions import read_exclusions
from watercast.io.grids.extent import reach
from watercast.io.grids.placing import Placement, place
from watercast.io.grids.spacing import typical_gap
from watercast.io.grids.totalisers import only_rises
from watercast.io.log import Finding, Log, quoted
from watercast.io.raw import Raw, load_raw
from watercast.io.records import Records
from watercast.io.roles import Roles, mark_population, mark_rain
from watercast.io.selection import Series, choose_variables, keep_only, lanes_for, list_series
from watercast.options.reading import ReadOptions
from watercast.panel import Covariate, Panel


@dataclass(frozen=True)
class Reading:
    """The data, and what was skipped, merged or assumed on the way."""

    panel: Panel
    findings: tuple[Finding, ...]  # every row and cell that was not taken as it stands
    remarks: tuple[str, ...]  # assumptions that concern no one row
    notes: tuple[str, ...]  # the findings that matter and the remarks, a sentence each
    sources: tuple[str, ...]
    time_columns: tuple[str, ...]
    id_columns: tuple[str, ...]
    series: tuple[Series, ...]  # the id and the column behind each of the panel's


def read(data: Any, options: ReadOptions) -> Reading:
    """Read a path or a frame, or a list of them that continue one another."""
    with within_memory():
        log = Log()
        raw = load_raw(data, options, log)
        everything = list_series(raw.records, choose_variables(raw, options)[0])
        files = load_covariates(options, everything, raw.id_names, raw.zone, raw.clock, log)
        reading = assemble(raw, files, options, log)
    pa.default_memory_pool().release_unused()  # Arrow would hold on to a large file's worth
    return reading


@contextmanager
def within_memory() -> Iterator[None]:
    """Report a lack of memory as a fault of the input."""
    try:
        yield
    except MemoryError as error:
        raise InputError("The data does not fit in the free memory.\nExport a part of it.") from error


def assemble(
    raw: Raw, files: list[Records], options: ReadOptions, log: Log, by_name: bool = False
) -> Reading:
    """Put the data and the covariate `files` on one grid. For `by_name`, see `join_covariates`."""
    records, zone = raw.records, raw.zone
    targets, drivers = choose_variables(raw, options)
    everything = list_series(records, targets)
    series = keep_only(everything, options.only)
    roles = Roles.of(options, targets, [*drivers, *(v.name for some in files for v in some.variables)])

    apart = _at_another_step(records, targets, drivers)
    records, files = [some for some in records if some not in apart], [*apart, *files]
    placement = place(records, series, len(drivers), zone, options, log)
    values, units = _targets(placement, series, roles, options, log)
    placement, values = placement.trimmed(values)
    grid, length = placement.grid, placement.length
    covariates = join_covariates(
        _drivers(placement, drivers, series, roles, log), files, series, grid, length, roles, log, by_name
    )
    covariates = mark_population(mark_rain(covariates, grid), options.population)
    excluded = read_exclusions(options, everything, series, grid, length, log)

    named_units = tuple(units[one.variable] or raw.units.get(one.id) or options.unit or "" for one in series)
    return Reading(
        Panel(tuple(one.name for one in series), values, grid, named_units, covariates, excluded),
        tuple(log.findings),
        log.assumptions(),
        log.notes(),
        raw.sources,
        raw.time_names,
        raw.id_names,
        tuple(series),
    )


def _at_another_step(records: list[Records], targets: list[str], drivers: list[str]) -> list[Records]:
    """Covariate tags logged more or less often than the targets, to be aligned as another file would be."""
    others = [some for some in records if all(variable.name not in targets for variable in some.variables)]
    if not others or not drivers:
        return []
    gap = typical_gap([some for some in records if some not in others])
    return [some for some in others if not 0.8 * gap <= typical_gap([some]) <= 1.2 * gap]


def _targets(
    placement: Placement, series: list[Series], roles: Roles, options: ReadOptions, log: Log
) -> tuple[Floats, dict[str, str]]:
    """The values of the series, and the unit of each of their variables."""
    values = np.empty((len(series), placement.length))
    members: dict[str, list[int]] = {}
    for i, one in enumerate(series):
        members.setdefault(one.variable, []).append(i)
    units = {}
    for part in placement.placed:
        for variable in part.records.variables:
            if own := members.get(variable.name):
                lanes, rows = lanes_for(part.records.ids, [series[i] for i in own])
                if options.cumulative:
                    placed, units[variable.name] = (
                        placement.volumes(part, variable, lanes, log),
                        variable.unit,
                    )
                else:
                    how = roles.how(variable, target=True) if placement.resampled else "mean"
                    placed, units[variable.name] = placement.values(
                        part, variable, lanes, placement.length, how, log
                    )
                values[own] = placed if (rows == np.arange(len(rows))).all() else placed[rows]
    if not options.cumulative and placement.grid.step.seconds <= DAY:
        rising = [one.name for one, row in zip(series, values, strict=True) if only_rises(row)]
        log.remarks += (
            [f"{quoted(rising)} only ever rises; add --cumulative for a totaliser."] if rising else []
        )
    return values, units


def _drivers(
    placement: Placement, names: list[str], series: list[Series], roles: Roles, log: Log
) -> list[Covariate]:
    """The covariates among the data's own columns, which may run on after the targets stop."""
    found = {}
    for part in placement.placed:
        lanes, rows = lanes_for(part.records.ids, series)
        for variable in part.records.variables:
            if variable.name in names and lanes.max() >= 0:
                length = reach(part.positions[~np.isnan(variable.values)], placement.length)
                how = roles.how(variable, target=False) if placement.resampled else "mean"
                values, unit = placement.values(part, variable, lanes, length, how, log)
                found[variable.name] = roles.covariate(variable.name, values, unit, rows)
    return [found[name] for name in names if name in found]
