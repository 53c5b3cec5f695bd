"""The traditional methods, and how they and the plan's own method did from earlier origins."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from watercast.cleaning import History
from watercast.core.arrays import Floats, ceil_divide, mean, resize, safe_divide
from watercast.core.panel import Panel
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings
from watercast.forecasters import MODELS
from watercast.planning.baseline import slots_in_year, step_in_years
from watercast.planning.heads import LEVEL
from watercast.planning.histories import from_histories

TRADITIONAL = ("unit-load", "straight-line", "constant-growth")
_YEARS_TO_START = 4  # of readings before the first origin that is tested
_FULL_TESTS = 12  # years of origins whose whole horizon is tested; an older one says little of today
_MOST_ORIGINS = 16  # which bounds the time that a plan takes
_REPORTED_YEARS = (1, 5, 10, 20, 30, 50)  # ahead, up to the furthest that has enough tests
_FEWEST_TESTS = 3  # origins, for a mean error to be worth showing
_COLUMNS = ["unique_id", "method", "years_ahead", "origins", "error_percent", "bias_percent", "coverage_80"]


def earlier_origins(panel: Panel, horizon: int) -> list[int]:
    """Rising positions, whole years before the end of the data and spread evenly, from which to test."""
    season = slots_in_year(panel.grid)
    years_available = max(panel.length // season - _YEARS_TO_START, 0)
    years_wanted = ceil_divide(horizon, season) + _FULL_TESTS - 1
    furthest = min(years_available, years_wanted)
    years_back = np.linspace(furthest, 1, min(furthest, _MOST_ORIGINS)).round().astype(int)
    return (panel.length - season * years_back).tolist()


def traditional_forecasts(panel: Panel, settings: PipelineSettings, origins: Sequence[int]) -> Floats:
    """(origins, TRADITIONAL, series, horizon); NaN where a method cannot be used."""
    return from_histories(panel, settings, origins, _traditional)


def _traditional(history: History) -> Floats:
    forecasts = np.full((len(TRADITIONAL), len(history.values), history.horizon), np.nan)
    for row, name in zip(forecasts, TRADITIONAL, strict=True):
        model = MODELS[name]
        if not model.needs.unmet(history.calendar.step, history.drivers):
            has_enough = history.readings >= model.needs.least(history.calendar)
            row[has_enough] = np.asarray(model.fit(history)(history))[has_enough]
    return forecasts


def track_record(panel: Panel, settings: PipelineSettings, earlier: Sequence[OriginForecast]) -> pd.DataFrame:
    """track_record.csv: for each series, method and some years ahead, the errors from `earlier` origins."""
    if not earlier:
        return pd.DataFrame(columns=_COLUMNS)
    origins, horizon = [forecast.origin for forecast in earlier], settings.horizon.slots
    ours = np.array([forecast.median for forecast in earlier])
    low, high = np.array([forecast.distribution.interval(LEVEL) for forecast in earlier]).swapaxes(0, 1)
    outcomes = np.array([resize(panel.kept[:, origin:], horizon) for origin in origins])
    outcomes[np.isnan(ours)] = np.nan
    covered = np.where(np.isnan(outcomes + low), np.nan, (low <= outcomes) & (outcomes <= high))
    theirs = traditional_forecasts(panel, settings, origins).swapaxes(0, 1)
    methods = {"forecast": ours, **dict(zip(TRADITIONAL, theirs, strict=True))}

    years_ahead = np.ceil(np.round((np.arange(horizon) + 1) * step_in_years(panel.grid), 1)).astype(int)
    tests = np.isfinite(outcomes).sum(axis=0)  # (series, leads)
    furthest = np.where(tests >= _FEWEST_TESTS, years_ahead, 1).max(axis=1)
    parts = []
    for years in np.union1d(_REPORTED_YEARS, furthest):
        is_shown = furthest >= years if years in _REPORTED_YEARS else furthest == years
        leads = years_ahead == years
        for method, forecasts in methods.items():
            rows = _scores(forecasts[..., leads], outcomes[..., leads])
            coverage = mean(covered[..., leads], axis=(0, 2)) if method == "forecast" else np.nan
            rows = rows.assign(unique_id=panel.ids, method=method, years_ahead=years, coverage_80=coverage)
            parts.append(rows[is_shown & rows["error_percent"].notna()])
    return pd.concat(parts)[_COLUMNS].sort_index(kind="stable").reset_index(drop=True)


def _scores(forecasts: Floats, outcomes: Floats) -> pd.DataFrame:
    """A row for each series, from (origins, series, leads). Errors are in per cent of the mean outcome."""
    errors = forecasts - outcomes
    is_tested = np.isfinite(errors)
    size = mean(np.where(is_tested, np.abs(outcomes), np.nan), axis=(0, 2))
    return pd.DataFrame(
        {
            "origins": is_tested.any(axis=2).sum(axis=0),
            "error_percent": 100 * safe_divide(mean(np.abs(errors), axis=(0, 2)), size),
            "bias_percent": 100 * safe_divide(mean(errors, axis=(0, 2)), size),
        }
    )
