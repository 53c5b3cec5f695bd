"""A backtest's scores: by series and model, by lead and size of flow, and the intervals' coverage."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from watercast.analysis.rainfall import rain_gauges
from watercast.core.arrays import (
    Bools,
    Floats,
    Means,
    ceil_divide,
    ffill,
    mean,
    moving_sum,
    resize,
    safe_divide,
    shift,
)
from watercast.core.calendar import Calendar
from watercast.core.panel import Panel
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings
from watercast.metrics.hydrology import flow_exceeded, hydrological_scores, log_nash_sutcliffe
from watercast.metrics.scores import POINT, battle_indicators, covered, interval_scores, point_scores
from watercast.uncertainty import MEAN, forecast_columns

_WHY_UNDEFINED = {
    "mape": "an observation is zero",
    "r2": "the observations do not vary",
    "mase": "the history has no seasonal change to scale by",
    "pi1": "nothing was observed in the first 24 hours",
    "pi3": "nothing was observed in hours 25 to 168",
    "skill": "the naive forecast has no error",
    "nse": "the observations do not vary",
    "kge": "the observations do not vary, or their mean is not positive",
    "bias": "the observations' sum is not positive",
}
_FORECAST_BANDS = {"lowest quarter": 0.25, "middle half": 0.75, "high": 0.95, "highest 5%": 1.0}  # by rank
_LEAD_BANDS = 4
_MOST_LEAD_ROWS = 31  # of a series in lead_scores.csv: a month of days, each by itself
# The shares of the time for which the limits of high and of low flows are passed: hydrologists' Q10 and Q70.
HIGH_FLOW_SHARE, LOW_FLOW_SHARE = 0.1, 0.7


class BacktestScorer:
    """Scores the forecasts against the raw readings. Arrays are (series, origins × leads), NaN if unknown."""

    def __init__(self, panel: Panel, settings: PipelineSettings, forecasts: Sequence[OriginForecast]) -> None:
        self._panel, self._settings, self._forecasts = panel, settings, forecasts
        self._calendar = Calendar.of(panel.grid, 1, settings.days_off)
        self._horizon = max(len(each.positions) for each in forecasts)  # a clock change adds an hour to one
        self._origins = np.array([each.origin for each in forecasts])
        self._positions = (self._origins[:, None] + np.arange(self._horizon)).ravel()
        self._observed = self._at_targets(panel.values)
        by_origin = [forecast_columns(each.distribution, settings.all_levels) for each in forecasts]
        self._columns = {name: self._end_to_end([each[name] for each in by_origin]) for name in by_origin[0]}
        self._leads = np.resize(np.arange(1, self._horizon + 1), len(self._positions))
        self._naive = self._end_to_end([each.experts[0] for each in forecasts])
        last_readings = ffill(panel.kept)[:, np.minimum(self._origins, panel.length) - 1]
        self._persistence = last_readings.repeat(self._horizon, axis=1)

    def scores(self) -> pd.DataFrame:
        """scores.csv: a row for each series and model, with the reason for each score that is undefined."""
        experts = self._end_to_end([each.experts for each in self._forecasts])
        names = [expert.name for expert in self._settings.experts]
        observed = self._observed.reshape(len(self._observed), -1, self._horizon)
        crps = self._end_to_end(
            [
                each.distribution.crps(observed[:, index, : len(each.positions)])
                for index, each in enumerate(self._forecasts)
            ]
        )
        intervals = interval_scores(self._columns, self._observed, crps, self._settings.all_levels)
        median, expected = self._columns["forecast"], self._columns[MEAN]
        combined = (
            self._point_scores(median) | intervals | hydrological_scores(median, self._observed, expected)
        )
        parts = [{"model": "forecast", **combined}]
        for name, own in zip(names, experts, strict=True):
            parts.append(
                {"model": name, **self._point_scores(own), **hydrological_scores(own, self._observed, own)}
            )
        table = self._by_series(parts)
        return table.assign(undefined=[self._why_undefined(row) for row in table.to_dict("records")])

    def lead_scores(self) -> pd.DataFrame:
        """lead_scores.csv: the combined forecast's scores at each lead, or band of leads, counted from 1."""
        horizon, day = self._settings.horizon.slots, self._calendar.day
        width = ceil_divide(horizon, _MOST_LEAD_ROWS)
        if width > 1 and horizon > 2 * day:  # bands shorter than a day would show the time of day
            width = day * ceil_divide(width, day)
        leads = np.minimum(self._leads, horizon)  # the extra hour of an autumn night joins the last band
        parts = []
        for first in range(1, horizon + 1, width):
            last = min(first + width - 1, horizon)
            in_band = (first <= leads) & (leads <= last)
            parts.append({"first_lead": first, "lead": last, **self._scores_of(self._observed, in_band)})
        return self._by_series(parts)

    def flow_scores(self) -> pd.DataFrame:
        """flow_scores.csv: the combined forecast's scores where the reading was high, middling or low."""
        shares = np.array([HIGH_FLOW_SHARE, LOW_FLOW_SHARE])
        high, low = np.array([flow_exceeded(record, shares) for record in self._panel.kept]).T
        no_limit = np.full(len(high), np.nan)
        bands = {
            "all": (no_limit, no_limit),
            "high": (high, no_limit),
            "middle": (low, high),
            "low": (no_limit, low),
        }
        parts = []
        for name, (above, up_to) in bands.items():
            is_outside = (self._observed <= above[:, None]) | (self._observed > up_to[:, None])
            scores = self._scores_of(np.where(is_outside, np.nan, self._observed))
            parts.append({"flows": name, "above": above, "up_to": up_to, **scores})
        return self._by_series(parts)

    def calibration(self) -> pd.DataFrame:
        """calibration.csv: `unique_id, by, group, n` and the coverages, by lead, size and weather."""
        inside = {level: covered(self._columns, self._observed, level) for level in self._settings.all_levels}
        scored = np.isfinite(next(iter(inside.values())))
        parts = []
        for by, group, cells in self._conditions(scored):
            shares = {
                f"coverage_{level:g}": mean(np.where(cells, hits, np.nan)) for level, hits in inside.items()
            }
            counts = (cells & scored).sum(axis=1)
            parts.append({"by": by, "group": group, "n": counts, **shares})
        table = self._by_series(parts)
        return table[table["n"] > 0].reset_index(drop=True)

    def _by_series(self, parts: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
        """One table of `parts`, each of which has a row for every series. A series' rows come together."""
        table = pd.concat(pd.DataFrame({"unique_id": self._panel.ids, **part}) for part in parts)
        return table.sort_index(kind="stable").reset_index(drop=True)

    def _scores_of(self, observed: Floats, chosen: Bools | slice = slice(None)) -> dict[str, Floats]:
        """The combined forecast's scores against the `chosen` columns of `observed`."""
        observed, columns = (
            observed[:, chosen],
            {name: each[:, chosen] for name, each in self._columns.items()},
        )
        median = columns["forecast"]
        against_naive = point_scores(median, observed, self._naive[:, chosen])
        return {
            **{name: against_naive[name] for name in ("n", "mae", "rmse")},
            **hydrological_scores(median, observed, columns[MEAN]),
            "log_nse": log_nash_sutcliffe(median, observed),
            "skill": against_naive["skill"],
            "persistence_skill": point_scores(median, observed, self._persistence[:, chosen])["skill"],
            "coverage_80": mean(covered(columns, observed, 80)),
        }

    def _point_scores(self, forecast: Floats) -> dict[str, Floats]:
        panel, calendar = self._panel, self._calendar
        errors = np.abs(forecast - self._observed).reshape(len(forecast), -1, self._horizon)
        seasonal_changes = Means(np.abs(panel.values - shift(panel.values, calendar.season)))
        scale = seasonal_changes.before(self._origins, panel.length)[..., None]
        scores = point_scores(forecast, self._observed, self._naive)
        scores |= battle_indicators(errors, calendar.day if calendar.daily else 0)
        scores["mase"] = mean(safe_divide(errors, scale), axis=(1, 2))
        return {name: scores[name] for name in ("n", *POINT)}

    def _why_undefined(self, row: dict[str, float]) -> str:
        if not row["n"]:
            return "all: no forecast has an observation"
        reasons = _WHY_UNDEFINED
        if not self._calendar.daily:
            reasons = reasons | dict.fromkeys(("pi1", "pi3"), "the step is longer than a day")
        return "; ".join(f"{name}: {reason}" for name, reason in reasons.items() if np.isnan(row[name]))

    def _conditions(self, scored: Bools) -> list[tuple[str, str, Bools]]:
        """The name of each way to group the forecasts, of each group, and the cells in it."""
        leads, conditions = self._leads, []
        for band in np.array_split(np.arange(1, self._horizon + 1), min(_LEAD_BANDS, self._horizon)):
            label = f"{band[0]} to {band[-1]}" if len(band) > 1 else str(band[0])
            conditions.append(("lead", label, (band[0] <= leads) & (leads <= band[-1])))

        ranks = (
            pd.DataFrame(np.where(scored, self._columns["forecast"], np.nan).T).rank(pct=True).to_numpy().T
        )
        bands = np.searchsorted(list(_FORECAST_BANDS.values()), ranks)
        conditions += [("forecast", label, bands == index) for index, label in enumerate(_FORECAST_BANDS)]

        gauges = [gauge.values for gauge in rain_gauges(self._panel)]
        if gauges and self._calendar.daily:
            rained = [self._at_targets(moving_sum(gauge > 0, self._calendar.day - 1)) > 0 for gauge in gauges]
            wet = np.logical_or.reduce(np.broadcast_arrays(*rained))
            conditions += [("weather", "dry", ~wet), ("weather", "wet", wet)]
        return conditions

    def _at_targets(self, values: Floats) -> Floats:
        return resize(values, int(self._positions.max()) + 1)[:, self._positions]

    def _end_to_end(self, by_origin: Sequence[Floats]) -> Floats:
        return np.concatenate([resize(values, self._horizon) for values in by_origin], axis=-1)
