"""A planner's scenarios: future values of the drivers, by region."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from watercast.core.arrays import ffill, fillna, interpolate, resize, safe_divide
from watercast.core.errors import InputError, mention, suggestion
from watercast.core.panel import Covariate, Panel
from watercast.io import vocabulary
from watercast.io.log import Log, quoted
from watercast.io.names import folded, matches
from watercast.io.reading import Reading, read
from watercast.io.regions import check_regions, with_regions
from watercast.io.selection import series_rows_for
from watercast.io.side_files import how_written, reading_side_file
from watercast.io.sources import load
from watercast.io.tables.table import SourceTable
from watercast.options.reading import ReadOptions

# Times the last known value. Further off than this in every region, or in any one, is another unit.
_LEAP, _LONE_LEAP = 3, 30


@dataclass(frozen=True)
class Scenarios:
    """The data once for each scenario, with its drivers' future filled in and known ahead."""

    panels: dict[str, Panel]
    notes: tuple[str, ...]


def read_scenarios(file: Any, data: Reading, options: ReadOptions, end: int) -> Scenarios:
    """The scenarios in `file`, up to position `end`. Drivers run straight between the years given."""
    check_has_drivers(data.panel)
    drivers = data.panel.covariates
    main = [index for index, driver in enumerate(drivers) if driver.population or len(drivers) == 1]
    panels: dict[str, Panel] = {}
    notes: list[str] = []
    for label, whole in scenario_tables(file, options):
        table, regions = with_regions(whole, data)
        ids = tuple(column.name for column in regions)
        with reading_side_file():
            given = read(table, replace(how_written(options), id=ids))
        if given.panel.times[-1].tz_localize(None) <= data.panel.times[-1].tz_localize(None):
            notes.append(f'{table.source}: "{label}" has no year after the data, and was not used.')
            continue
        notes += [*given.notes, *check_regions(_years_by_region(given), data, table.source)]
        variables = list(dict.fromkeys(one.variable for one in given.series))
        for name, columns in columns_by_scenario(
            label, variables, table.source, drivers, main, notes
        ).items():
            covariates = list(data.panel.covariates)
            for variable, index in columns.items():
                covariates[index] = _extended(covariates[index], variable, given, data, end, name, notes)
            panels[name] = replace(data.panel, covariates=tuple(covariates))
    if not panels:
        raise InputError(
            "there is nothing to plan with.\n",
            f"Give the drivers for years after {data.panel.times[-1]:%Y}.",
            option="scenarios",
        )
    return Scenarios(panels, tuple(dict.fromkeys(notes)))


def check_has_drivers(panel: Panel) -> None:
    """Refuse scenarios for data without covariates."""
    if not panel.covariates:
        raise InputError(
            f"{mention('scenarios')} gives future drivers, but the data has none.\n",
            f"Add {mention('target')} or {mention('covariates')}.",
        )


@reading_side_file()
def scenario_tables(file: Any, options: ReadOptions) -> list[tuple[str, SourceTable]]:
    """A table for each value of the scenario column. Without that column, for each sheet."""
    tables = load(file, replace(options, sheet=("all",)), Log(), "the frame of scenarios")
    parts = []
    for table in tables:
        column = next((column for column in table.columns if vocabulary.SCENARIO.within(column.name)), None)
        if column is None or sum(vocabulary.SCENARIO.within(name) for name in table.names) > 1:
            parts.append(
                (table.source.rpartition(" [")[2].removesuffix("]") if len(tables) > 1 else "", table)
            )
            continue
        labels = column.filled_down().text.to_pylist()
        keys = np.array([folded(label) for label in labels])
        for key in dict.fromkeys(filter(None, keys.tolist())):
            (rows,) = np.nonzero(keys == key)
            parts.append((labels[rows[0]], table.without([column]).take(rows)))
    return parts


def _years_by_region(given: Reading) -> dict[str, set[int]]:
    years: dict[str, set[int]] = {}
    for one, values in zip(given.series, given.panel.values, strict=True):
        years.setdefault(one.id, set()).update(given.panel.times.year[~np.isnan(values)])
    return years


def columns_by_scenario(
    label: str,
    variables: Sequence[str],
    source: str,
    covariates: Sequence[Covariate],
    main: Sequence[int],
    notes: list[str],
) -> dict[str, dict[str, int]]:
    """By scenario: the covariate that each of a table's `variables` continues.

    Columns such as low, central and high, or one without a telling name, are all of the one `main` covariate.
    """
    names = [covariate.name for covariate in covariates]
    named = {variable: found[0] for variable in variables if len(found := matches(variable, names)) == 1}
    if named:
        if unknown := [variable for variable in variables if variable not in named]:
            notes.append(f"{source}: {quoted(unknown)} is no covariate of the data, and was not used.")
        return {label or "given": named}
    if len(main) != 1 or (label and len(variables) > 1):
        raise InputError(
            f"none of its columns ({quoted(variables)}) is a covariate.",
            suggestion(variables[0], names),
            source=source,
        )
    notes.append(f'{source}: {quoted(variables)} taken as values of "{names[main[0]]}".')
    return {label or variable: {variable: main[0]} for variable in variables}


def _extended(
    covariate: Covariate,
    variable: str,
    given: Reading,
    data: Reading,
    end: int,
    scenario: str,
    notes: list[str],
) -> Covariate:
    panel, source = data.panel, given.sources[0]
    own = [row for row, one in enumerate(given.series) if one.variable == variable]
    series_rows, rows = series_rows_for([given.series[row].id for row in own], data.series)
    positions = np.array(
        [
            panel.grid.position(time.tz_localize(None).tz_localize(panel.grid.zone))
            for time in given.panel.times
        ]
    )
    future = positions >= panel.length

    past = np.broadcast_to(covariate.values[:, : panel.length], panel.values.shape)
    values = resize(past, max(end, int(positions.max()) + 1))
    stated = given.panel.values[own][series_rows >= 0][:, future]
    values[np.ix_(rows >= 0, positions[future])] = stated[rows[rows >= 0]]
    has = np.isfinite(values[:, panel.length :]).sum(axis=1) > 0
    if not has.all():
        absent = quoted(name for name, present in zip(panel.ids, has, strict=True) if not present)
        notes.append(
            f'Scenario "{scenario}" has no "{covariate.name}" for {absent}, so it is projected there.'
        )
    leap = safe_divide(np.abs(ffill(values[:, : panel.length - 1 : -1])[:, -1]), np.abs(ffill(past)[:, -1]))
    off = np.abs(np.log(fillna(leap, 1.0) + 1e-300))
    if off.max() > np.log(_LONE_LEAP) or (has.any() and off[has].min() > np.log(_LEAP)):
        raise InputError(
            f'"{variable}" of "{panel.ids[off.argmax()]}" starts at {leap[off.argmax()]:.3g} times its last '
            "value in the data.",
            "Give it in the data's unit.",
            source=source,
        )
    values[:, panel.length :] = interpolate(values)[:, panel.length :]
    return replace(covariate, values=values, known_ahead=True)
