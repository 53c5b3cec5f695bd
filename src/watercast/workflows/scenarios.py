"""A forecast under each what-if scenario, as tables."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from watercast.core.panel import Panel
from watercast.engine.cache import Cache
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings
from watercast.engine.walk import walk_forward
from watercast.exports.request import Request
from watercast.io.scenarios import Scenarios
from watercast.uncertainty import MEAN, forecast_columns
from watercast.workflows.exports import Exports
from watercast.workflows.notes import listed
from watercast.workflows.tables import issued, long_table

_EXPORTS = ("daily_totals", "daily_peaks", "groups", "limits", "paths")  # that each scenario has too
SCENARIO_FILES = tuple(f"scenario_{name}.csv" for name in ("forecast", "summary", *_EXPORTS))


@dataclass(frozen=True, eq=False)
class WhatIf:
    """A forecast's tables under scenarios, by name. Each has a `scenario` column after the `unique_id`."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, scenarios: Scenarios, settings: PipelineSettings, origin: int, request: Request, cache: Cache
    ) -> Self:
        """Forecast each scenario from `origin`. Each walk reuses the work of the last, and of `cache`."""
        parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
        for scenario, panel in scenarios.panels.items():
            cache = type(cache)(cache.in_use())
            (forecast,) = walk_forward(panel, settings, [origin], cache)
            for name, table in _tables(panel, forecast, settings, request).items():
                table.insert(1, "scenario", scenario)
                parts[f"scenario_{name}"].append(table)

        note = (
            f"Scenarios: {listed(scenarios.panels)}. Each is taken to come true, with no rain at the times "
            "that it leaves out, so its intervals hold only the models' own error."
        )
        return cls({name: _by_series(each) for name, each in parts.items()}, (*scenarios.notes, note))


def _tables(
    panel: Panel, forecast: OriginForecast, settings: PipelineSettings, request: Request
) -> dict[str, pd.DataFrame]:
    columns = forecast_columns(forecast.distribution, settings.all_levels)
    table = issued(long_table(panel.ids, panel.grid, forecast.positions, columns))
    exports = Exports.of(panel, settings, forecast, replace(request, epanet=None, swmm=None, storms=False))
    derived = {name: exports.tables[name] for name in _EXPORTS if name in exports.tables}
    return {"forecast": table, "summary": _summary(table), **derived}


def _summary(table: pd.DataFrame) -> pd.DataFrame:
    """`unique_id, mean, peak, peak_time`, and the 80% bounds at that time."""
    by_series = table.groupby("unique_id", sort=False)
    peaks = table.loc[by_series["forecast"].idxmax()].set_index("unique_id")
    figures = {"mean": by_series[MEAN].mean(), "peak": peaks["forecast"], "peak_time": peaks["ds"]}
    bounds = {f"peak-{side}-80": peaks[f"forecast-{side}-80"] for side in ("lo", "hi")}
    return pd.DataFrame(figures | bounds).reset_index()


def _by_series(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """The scenarios' tables as one, with each series' rows together."""
    table = pd.concat(parts, ignore_index=True)
    return table.iloc[pd.factorize(table["unique_id"])[0].argsort(kind="stable")].reset_index(drop=True)
