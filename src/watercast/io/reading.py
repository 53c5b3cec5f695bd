"""From files and frames to a `Panel`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from watercast.core.errors import InputError
from watercast.core.panel import Panel
from watercast.io.covariates import is_sub_daily, load_covariates
from watercast.io.ensembles import check_ensembles
from watercast.io.exclusions import read_exclusions
from watercast.io.grids.placing import place
from watercast.io.grids.spacing import typical_gap
from watercast.io.idle_options import idle_on_files, idle_on_panel
from watercast.io.joining import file_pieces, join_pieces, own_pieces
from watercast.io.log import Finding, Log
from watercast.io.members import refuse_members_in_data
from watercast.io.raw import Raw, load_raw
from watercast.io.records import Records
from watercast.io.roles import Roles, mark_population, mark_rain
from watercast.io.selection import Series, choose_variables, keep_only, list_series
from watercast.io.tables.shapes import Reader, read_blocks
from watercast.io.targets import place_targets
from watercast.options.reading import ReadOptions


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
    unselected: tuple[Series, ...] = ()  # those that --only left out

    def with_place_as_id(self) -> "Reading":
        """The reading in which a lone series also answers to the name of its place. It keeps its own name."""
        if len(self.series) > 1 or not self.panel.place:
            return self
        return replace(self, series=(replace(self.series[0], id=self.panel.place),))


def read(data: Any, options: ReadOptions) -> Reading:
    """Read a path or a frame, or a list of them that continue one another."""
    with within_memory():
        log = Log()
        raw = load_raw(data, options, log)
        log.remarks += idle_on_files(raw, options)
        reading = assemble(raw, covariates_beside(raw, options, log), options, log)
    pa.default_memory_pool().release_unused()  # Arrow would hold on to a large file's worth
    return reading


def covariates_beside(
    raw: Raw, options: ReadOptions, log: Log, reader: Reader = read_blocks
) -> list[Records]:
    """The records in the covariate files of `options`, on the clock and under the ids of `raw`."""
    everything = list_series(raw.records, choose_variables(raw, options)[0])
    sub_daily = bool(options.covariates) and is_sub_daily(raw.records, options)
    return load_covariates(options, everything, raw.id_names, raw.zone, raw.clock, sub_daily, log, reader)


@contextmanager
def within_memory() -> Iterator[None]:
    """Report a lack of memory as a fault of the input."""
    try:
        yield
    except MemoryError as error:
        raise InputError("The data does not fit in the free memory.\n", "Export a part of it.") from error


def assemble(
    raw: Raw, files: list[Records], options: ReadOptions, log: Log, by_name: bool = False
) -> Reading:
    """Put the data and the covariate `files` on one grid. For `by_name`, see `join_pieces`."""
    records, zone = raw.records, raw.zone
    targets, drivers = choose_variables(raw, options)
    refuse_members_in_data(drivers, raw.sources[0])
    everything = list_series(records, targets)
    series = keep_only(everything, options.only)
    columns = {variable.name: variable for some in records for variable in some.variables}
    tables = [[columns[name] for name in drivers if name in columns], *(some.variables for some in files)]
    roles = Roles.of(options, everything, tables)

    apart = _at_another_step(records, targets, drivers)
    placement = place(
        [some for some in records if some not in apart], series, len(drivers), zone, options, log
    )
    found = place_targets(placement, series, raw.units, roles, options, log)
    placement, values = placement.trimmed(found.values)
    grid, length = placement.grid, placement.length

    pieces = own_pieces(placement, drivers, series, roles, log)
    for some in (*apart, *files):
        stamps_end = options.stamps == "end" and some in apart
        pieces += file_pieces(some, stamps_end, placement, series, roles, log)
    covariates = join_pieces(pieces, placement, roles, log, by_name, options.trust_units)
    check_ensembles(covariates, length)
    covariates = mark_population(mark_rain(covariates, grid), options.population)
    excluded = read_exclusions(options, everything, series, grid, length, log)

    names = tuple(one.name for one in series)
    kept = set(names)
    panel = Panel(names, values, grid, found.units, covariates, excluded, found.registers, raw.place)
    log.remarks += idle_on_panel(panel, options, placement.resampled, aligned=bool(apart or files))
    return Reading(
        panel,
        tuple(log.findings),
        log.assumptions(),
        log.notes(),
        raw.sources,
        raw.time_names,
        raw.id_names,
        tuple(series),
        tuple(one for one in everything if one.name not in kept),
    )


def _at_another_step(records: list[Records], targets: list[str], drivers: list[str]) -> list[Records]:
    """Covariate tags logged more or less often than the targets, to be aligned as another file would be."""
    others = [some for some in records if all(variable.name not in targets for variable in some.variables)]
    if not others or not drivers:
        return []
    gap = typical_gap([some for some in records if some not in others])
    return [some for some in others if not 0.8 * gap <= typical_gap([some]) <= 1.2 * gap]
