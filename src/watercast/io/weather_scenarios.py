"""What-if scenarios for a forecast: other weather from its origin on."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from watercast.core.arrays import Floats, fillna, pad, resize
from watercast.core.errors import InputError, mention
from watercast.core.grid import DAY, Span
from watercast.core.panel import Covariate, Ensemble
from watercast.core.rain import rain_like
from watercast.core.words import number
from watercast.io.covariates import load_covariates
from watercast.io.grids.aligning import Aligner
from watercast.io.grids.spacing import typical_gap
from watercast.io.joining import by_series
from watercast.io.log import Log, counted
from watercast.io.members import EnsembleVariable
from watercast.io.quantities import How, as_depth, in_unit, is_volume
from watercast.io.reading import Reading
from watercast.io.records import Records
from watercast.io.scenarios import Scenarios, check_has_drivers, columns_by_scenario, scenario_tables
from watercast.io.selection import series_rows_for
from watercast.io.tables.numbers import Variable
from watercast.io.tables.table import SourceTable
from watercast.io.times.zones import parse_zone
from watercast.options.reading import ReadOptions


def read_weather_scenarios(
    file: Any, data: Reading, options: ReadOptions, origin: int, end: int
) -> Scenarios:
    """The scenarios in `file`, for a forecast from position `origin` to `end`.

    A scenario's rain is all the rain: the times that it leaves out are dry. Any other covariate keeps its own
    values wherever the scenario has none.
    """
    check_has_drivers(data.panel)
    covariates, log, panels = data.panel.covariates, Log(), {}
    rains = [index for index, covariate in enumerate(covariates) if _is_rain(covariate, origin)]
    main = rains if len(covariates) > 1 else [0]
    for label, table in scenario_tables(file, options):
        columns = {
            variable.name: (records, variable) for records, variable in _columns(table, data, options, log)
        }
        meanings = columns_by_scenario(label, list(columns), table.source, covariates, main, log.remarks)
        for name, covariate_of in meanings.items():
            changed = list(covariates)
            for header, index in covariate_of.items():
                stated = _on_grid(*columns[header], covariates[index], index in rains, data, log)
                future = resize(stated, end)[:, origin:]
                if np.isnan(future).all():
                    first, last = (f"{data.panel.grid.time(at):%Y-%m-%d %H:%M}" for at in (origin, end - 1))
                    raise InputError(
                        f'scenario "{name}" has no "{header}" in the horizon, {first} to {last}.',
                        f"Check its dates, or give a longer {mention('horizon')}.",
                        source=table.source,
                    )
                if index in rains and (future > 0).any():
                    log.remarks.append(_as_understood(name, covariates[index], future, data.panel.grid.step))
                changed[index] = _assuming(covariates[index], future, index in rains, origin)
            panels[name] = replace(data.panel, covariates=tuple(changed))
    if not panels:
        raise InputError("it names no scenario.", "Fill in its scenario column.", option="scenarios")
    return Scenarios(panels, tuple(dict.fromkeys(log.notes())))


def _is_rain(covariate: Covariate, origin: int) -> bool:
    return covariate.rain or bool(rain_like(covariate.values[:, :origin])[:, -1].mean() > 0.5)


def _columns(
    table: SourceTable, data: Reading, options: ReadOptions, log: Log
) -> Iterator[tuple[Records, Variable]]:
    """The numeric columns of one scenario's table, which is read as a file of covariates."""
    grid, clock = data.panel.grid, parse_zone(options.file_tz, mention("file_tz"))
    tables: list[Any] = [table]  # which the reader takes in place of a file
    own_options, sub_daily = replace(options, covariates=tables), grid.step.seconds < DAY
    for records in load_covariates(
        own_options, data.series, data.id_columns, grid.zone, clock, sub_daily, log
    ):
        for variable in records.variables:
            if isinstance(variable, EnsembleVariable):
                raise InputError(
                    f'"{variable.name}" is an ensemble, but a scenario is one future.',
                    f'Call its column of members "scenario", or give the file to {mention("covariates")}.',
                    source=table.source,
                )
            yield records, variable


def _on_grid(
    records: Records, variable: Variable, covariate: Covariate, is_rain: bool, data: Reading, log: Log
) -> Floats:
    """A scenario's column in the unit of the covariate that it continues: (1 or series, time)."""
    panel, seconds = data.panel, data.panel.grid.step.seconds
    series_rows, rows = series_rows_for(records.ids, data.series)
    if series_rows.max() < 0:  # it is of series that are not forecast
        return np.full((1, 1), np.nan)
    if is_rain and seconds <= DAY < (gap := typical_gap([records])):
        raise InputError(
            f'the rows of "{variable.name}" are {gap / DAY:.3g} days apart, so each may be the rain of '
            "one day or of several.",
            "List every day, with 0 where it is dry.",
            at=records.place(1),
        )
    how: How = "rain" if is_rain else "sum" if is_volume(covariate.name, covariate.unit) else "mean"
    variable = replace(variable, unit=variable.unit or covariate.unit)
    aligner = Aligner(records, series_rows, panel.grid, panel.length)
    aligned = Variable(variable.name, *aligner.align(variable, how, known_ahead=True, log=log))
    if is_rain and not covariate.unit:
        aligned = as_depth(aligned, seconds)
    values = in_unit(aligned.values, aligned.unit, covariate.unit, seconds)
    if values is None:
        raise InputError(
            f'"{variable.name}" is in {variable.unit}, but "{covariate.name}" is in {covariate.unit}.',
            "Give it in the data's unit.",
            source=records.sources[0],
        )
    return by_series(variable.name, values, rows)


def _as_understood(scenario: str, covariate: Covariate, rain: Floats, step: Span) -> str:
    """A scenario's wettest row in a sentence, which shows how its depths were spread over the steps."""
    wettest = fillna(rain[np.nansum(rain, axis=1).argmax()], 0.0)
    highest = f"{number(wettest.max())} {covariate.unit}".strip()
    return (
        f'Scenario "{scenario}" has rain in {counted(len(wettest[wettest > 0]), "step")} of {step}, '
        f"at most {highest} in one."
    )


def _assuming(covariate: Covariate, future: Floats, is_rain: bool, origin: int) -> Covariate:
    """The covariate with a scenario's `future`. A series that the scenario leaves out keeps its own."""
    if is_rain:
        future = np.where(np.isfinite(future).any(axis=1, keepdims=True), fillna(future, 0.0), np.nan)
    stated, own = np.broadcast_arrays(
        pad(future, origin, 0), resize(covariate.values, origin + future.shape[1])
    )
    only_member = Ensemble(origin, stated[None, :, origin:])
    return replace(covariate, values=fillna(stated, own), known_ahead=True, ensemble=only_member)
