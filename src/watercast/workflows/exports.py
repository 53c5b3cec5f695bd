"""What a forecast adds for other tools: totals, peaks, chances, storms and hydraulic models' inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats
from watercast.core.grid import DAY, Grid
from watercast.core.panel import Panel
from watercast.core.words import number, percent
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings
from watercast.exports.breaches import Breach, breaches
from watercast.exports.paths import sample_paths
from watercast.exports.request import Request, daily_unit
from watercast.exports.totals import Totals
from watercast.uncertainty import Distribution, bound_names, forecast_columns
from watercast.workflows.epanet import epanet_files
from watercast.workflows.hydrology import hydrological_series, rain_tables
from watercast.workflows.notes import listed
from watercast.workflows.swmm import swmm_files
from watercast.workflows.tables import issued, long_table

# The files that only some options or some data call for.
OPTIONAL_FILES = (
    *("groups.csv", "paths.csv", "limits.csv", "split.csv", "storms.csv"),
    *("patterns.csv", "patterns.inp", "forecast.inp", "inflows.inp", "swmm.inp"),
)


@dataclass(frozen=True, eq=False)
class Exports:
    """Tables by name, other files by file name, and notes."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    likeliest: pd.DataFrame | None = None  # for each limit, the row of limits.csv with the highest chance
    hydrological: tuple[str, ...] = ()  # the series that follow rain, or behave like rivers
    breaches: tuple[Breach, ...] = ()  # for each limit, what an alert needs to know

    @classmethod
    def of(
        cls, panel: Panel, settings: PipelineSettings, origin_forecast: OriginForecast, request: Request
    ) -> Self:
        """Daily totals where a day has several steps, storms where rain counts, and what was asked for."""
        grid, series, levels = panel.grid, len(panel.ids), settings.all_levels
        hydrological = hydrological_series(panel, [origin_forecast])
        by_day = grid.step.seconds < DAY and DAY % grid.step.seconds == 0
        tables = {"paths": _path_table(panel, origin_forecast, request.paths)} if request.paths else {}
        if request.storms:
            tables |= rain_tables(panel, settings, origin_forecast, hydrological)
        if not (
            by_day or request.groups or request.pumps or request.permits or request.epanet or request.swmm
        ):
            return cls(tables, hydrological=hydrological)
        totals = Totals.of(panel, origin_forecast, request)
        if by_day:
            tables |= _daily_tables(grid, totals, request, levels)
        texts: dict[str, str] = {}
        notes, likeliest = list(_group_notes(panel, origin_forecast, request)), None
        if request.groups:
            columns = _total_columns(totals.steps[series:], levels)
            columns["unit"] = np.repeat(request.units[series:], origin_forecast.median.shape[1])
            tables["groups"] = issued(
                long_table(request.names[series:], grid, origin_forecast.positions, columns)
            )
        if request.pumps or request.permits:
            tables["limits"] = _limit_table(grid, origin_forecast, totals, request, by_day)
            likeliest = _likeliest(tables["limits"], "day" if by_day else "step")
            notes += _limit_notes(likeliest)
        if request.epanet:
            files = epanet_files(grid, origin_forecast.origin, totals.steps.mean, request, request.epanet)
            tables["patterns"], texts = files.table, files.texts
            notes += files.notes
        if request.swmm:
            swmm_texts, swmm_notes = swmm_files(
                grid, origin_forecast.origin, totals.steps, request, request.swmm
            )
            texts, notes = texts | swmm_texts, notes + swmm_notes
        outlook = tuple(breaches(totals, request, origin_forecast.origin))
        return cls(tables, texts, tuple(notes), likeliest, hydrological, outlook)


def _path_table(panel: Panel, origin_forecast: OriginForecast, count: int) -> pd.DataFrame:
    """`unique_id, ds, path, y`, with paths numbered from 1. A series without a spread has none."""
    paths = np.concatenate([part for _, part in sample_paths(panel.grid, origin_forecast, count)], axis=1)
    numbers = pd.Index(np.arange(1, count + 1).repeat(len(origin_forecast.positions)))
    columns = {"path": numbers, "y": paths.swapaxes(0, 1)}
    table = long_table(panel.ids, panel.grid, np.tile(origin_forecast.positions, count), columns)
    return table.dropna(subset="y", ignore_index=True)


def _total_columns(total: Distribution, levels: Sequence[float]) -> dict[str, Floats]:
    """The columns of a sum over series or steps. Medians do not add up, so its `forecast` is the mean.

    The bounds are widened to hold that, which is needed only where an outcome is very lopsided.
    """
    columns = forecast_columns(total, levels) | {"forecast": total.mean}
    for low, high in map(bound_names, levels):
        columns[low], columns[high] = (
            np.minimum(columns[low], total.mean),
            np.maximum(columns[high], total.mean),
        )
    return columns


def _daily_tables(
    grid: Grid, totals: Totals, request: Request, levels: Sequence[float]
) -> dict[str, pd.DataFrame]:
    starts = np.array([day.start for day in totals.days])

    def table(columns: dict[str, Floats], **labels: Sequence[str]) -> pd.DataFrame:
        by_row = {name: np.repeat(each, len(starts)) for name, each in labels.items()}
        extent = {"hours": totals.hours, "complete": totals.complete}
        return long_table(request.names, grid, starts, {**columns, **by_row, **extent})

    volumes = [daily_unit(unit) for unit in request.units]
    units = [volume or unit for volume, unit in zip(volumes, request.units, strict=True)]
    measures = ["total" if volume else "mean" for volume in volumes]
    peaks = table(forecast_columns(totals.peaks, levels), unit=request.units)
    return {
        "daily_totals": issued(table(_total_columns(totals.totals, levels), unit=units, measure=measures)),
        "daily_peaks": issued(peaks.assign(peak_time=grid.times(totals.peak_positions.ravel()))),
    }


def _limit_table(
    grid: Grid, origin_forecast: OriginForecast, totals: Totals, request: Request, by_day: bool
) -> pd.DataFrame:
    """`unique_id, ds, kind, limit, unit, chance, complete`."""
    days, volumes = np.array([day.start for day in totals.days]), list(map(daily_unit, request.units))
    kinds = [
        ("step", request.pumps, request.units, origin_forecast.positions, totals.chance_by_step),
        ("day", request.pumps if by_day else (), request.units, days, totals.chance_by_day),
        ("total", request.permits, volumes, days, totals.chance_of_total),
    ]
    parts = []
    for kind, limits, units, positions, chance in kinds:
        if limits:
            columns = {
                "kind": np.repeat(kind, len(limits) * len(positions)),
                "limit": np.repeat([limit.amount for limit in limits], len(positions)),
                "unit": np.repeat([units[limit.row] for limit in limits], len(positions)),
                "chance": np.array([chance(limit) for limit in limits]),
                "complete": np.ones((len(limits), len(positions)), bool)
                if kind == "step"
                else totals.complete[[limit.row for limit in limits]],
            }
            parts.append(long_table([request.names[limit.row] for limit in limits], grid, positions, columns))
    return pd.concat(parts, ignore_index=True)


def _likeliest(table: pd.DataFrame, pump_kind: str) -> pd.DataFrame:
    rows = table[table["kind"].isin([pump_kind, "total"])]
    worst = rows.sort_values("chance", ascending=False, kind="stable")
    return worst.drop_duplicates(["unique_id", "kind", "limit"], ignore_index=True)


def _limit_notes(likeliest: pd.DataFrame) -> Iterator[str]:
    """The first few, which also show the unit in which each limit was taken."""
    for row in likeliest.head(5).itertuples():
        amount = f"{number(row.limit)} {row.unit}".strip() + " in a day" * (row.kind == "total")
        if np.isnan(row.chance):
            yield (
                f'No chance is given that "{row.unique_id}" exceeds {amount}: it has no intervals'
                f"{', or no whole day' * (row.kind == 'total')}."
            )
        elif row.chance < 0.01:
            yield f'The chance that "{row.unique_id}" exceeds {amount} stays under 1%.'
        else:
            odds = "over 99%" if row.chance > 0.99 else percent(row.chance)
            yield f'"{row.unique_id}" is likeliest to exceed {amount} on {row.ds:%Y-%m-%d}: {odds}.'


def _group_notes(panel: Panel, origin_forecast: OriginForecast, request: Request) -> Iterator[str]:
    for row, group in enumerate(request.groups, len(panel.ids)):
        if group.left_out is not None:
            total = panel.ids[group.left_out]
            yield f'"{request.names[row]}" leaves out "{total}", which is the sum of the other series.'
        if lacking := [
            panel.ids[member] for member in group.rows if not origin_forecast.has_forecast[member]
        ]:
            yield f'No total for "{request.names[row]}": there is no forecast for {listed(lacking)}.'
        elif set(map(abs, group.factors)) != {1}:
            yield f'"{request.names[row]}" adds series in different units, so it is in {request.units[row]}.'
