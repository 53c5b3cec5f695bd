"""The tables of rivers and sewers: the split into dry-weather flow and response to rain, and the storms."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from watercast.analysis.rainfall import Rainfall
from watercast.analysis.recessions import has_recessions
from watercast.core.arrays import Floats
from watercast.core.panel import Panel
from watercast.core.units import conversion, volume_of, volume_per_second
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings
from watercast.exports.days import step_seconds
from watercast.exports.split import Split, split_flows
from watercast.exports.storms import Storm, find_storms
from watercast.workflows.tables import long_table

_TIMES = ("ds", "rain_end", "response_end", "peak_time")
_STORM_COLUMNS = (
    *("unique_id", "ds", "rain_end", "hours", "rain", "rain_unit", "volume", "volume_unit"),
    *("peak", "peak_response", "unit", "peak_time", "response_end", "status", "read_share"),
)


def hydrological_series(panel: Panel, forecasts: Sequence[OriginForecast]) -> tuple[str, ...]:
    """The series that follow rain at the last origin, or whose own readings behave like a river's."""
    chosen = forecasts[-1].state.runoff | has_recessions(panel)
    return tuple(panel.ids[row] for row in np.flatnonzero(chosen))


def rain_tables(
    panel: Panel, settings: PipelineSettings, forecast: OriginForecast, hydrological: Collection[str]
) -> dict[str, pd.DataFrame]:
    """`split` and `storms`, of the past and the horizon; none if no `hydrological` series follows rain."""
    origin, end = forecast.origin, forecast.origin + len(forecast.positions)
    rainfall = Rainfall.of(panel, end, origin) if hydrological else None
    if rainfall is None or not (splits := split_flows(panel, settings, forecast, hydrological)):
        return {}
    seconds = step_seconds(panel.grid, 0, end)
    rows = [row for split in splits for row in _storm_rows(panel, split, rainfall, origin, seconds)]
    storms = pd.DataFrame(rows, columns=_STORM_COLUMNS)
    times = {name: panel.grid.times(storms[name].to_numpy(int)) for name in _TIMES}
    return {"split": _split_table(panel, splits, rainfall, origin), "storms": storms.assign(**times)}


def _split_table(panel: Panel, splits: Sequence[Split], rainfall: Rainfall, origin: int) -> pd.DataFrame:
    positions, rows = np.arange(len(splits[0].flow)), [split.row for split in splits]
    is_read = np.array([split.is_read for split in splits])
    columns = {
        "flow": [split.flow for split in splits],
        "dry_weather": [split.dry_weather for split in splits],
        "rain_response": [split.rain_response for split in splits],
        "unit": np.repeat([panel.units[row] for row in rows], len(positions)),
        "rain": rainfall.depths[rows],
        "rain_unit": np.full(is_read.shape, rainfall.unit),
        "source": np.select([positions >= origin, is_read], ["forecast", "reading"], "estimate"),
    }
    table = long_table([panel.ids[row] for row in rows], panel.grid, positions, columns)
    return table.dropna(subset="dry_weather", ignore_index=True)


def _storm_rows(
    panel: Panel, split: Split, rainfall: Rainfall, origin: int, seconds: Floats
) -> Iterator[dict[str, Any]]:
    """A row for each storm whose flow is known. Times are still positions."""
    unit, rain, response = panel.units[split.row], rainfall.depths[split.row], split.median_response
    volume_unit, volume_of_one = _step_volumes(unit, seconds)
    for storm in find_storms(rain, rainfall.unit, split.modelled_response, origin, panel.grid.step.seconds):
        raining, responding = slice(storm.start, storm.rain_end), slice(storm.start, storm.response_end)
        is_read = split.is_read[storm.start : min(storm.response_end, origin)]
        if np.isnan(response[responding]).all() or (storm.response_end <= origin and not is_read.any()):
            continue
        added = split.added_response(storm.start, storm.response_end)
        peak_at = storm.start + int(np.nanargmax(split.median[responding]))
        yield {
            "unique_id": panel.ids[split.row],
            "ds": storm.start,
            "rain_end": storm.rain_end,
            "hours": seconds[raining].sum() / 3600,
            "rain": np.nansum(rain[raining]),
            "rain_unit": rainfall.unit,
            "volume": np.nansum(added * volume_of_one[responding]) if volume_unit else np.nan,
            "volume_unit": volume_unit,
            "peak": split.median[peak_at],
            "peak_response": np.nanmax(response[responding]),
            "unit": unit,
            "peak_time": peak_at,
            "response_end": storm.response_end,
            "status": _status(storm, origin),
            "read_share": is_read.sum() / len(added),
        }


def _status(storm: Storm, origin: int) -> str:
    if storm.start >= origin:
        return "forecast"
    return "past" if storm.response_end <= origin else "under way"


def _step_volumes(unit: str, seconds: Floats) -> tuple[str, Floats]:
    """A unit of volume, and how much of it a value of 1 brings in each step; no unit if it brings none.

    A flow per area of catchment, such as mm/d, brings a depth.
    """
    if flow := volume_per_second(unit):
        return flow[0], flow[1] * seconds
    if volume := volume_of(unit):
        return volume[0], np.full_like(seconds, volume[1])
    depth = "in" if unit.lower().startswith("in") else "mm"
    if unit.lower().startswith(depth) and (per_second := conversion(unit, f"{depth}/s")):
        return depth, per_second * seconds
    return "", np.full_like(seconds, np.nan)
