"""The chance that capacity has been exceeded by each time."""

import numpy as np

from watercast.core.arrays import Floats, fillna
from watercast.core.grid import Grid
from watercast.engine.origin_forecast import OriginForecast
from watercast.exports.paths import path_sampler
from watercast.uncertainty import Distribution

_PATHS = 1000  # enough for a chance to within about a percentage point


def chance_exceeded(grid: Grid, forecast: OriginForecast, volume: Distribution, limit: Floats) -> Floats:
    """(series, horizon): the share of sample paths that have been above `limit` at or before each time.

    The paths are those of `forecast`, with `volume` as their distribution. NaN without a limit or a range.
    """
    at_each_time = np.where(np.isnan(limit), np.nan, volume.chance_above(limit))
    if np.isnan(at_each_time).all():
        return at_each_time
    by_then = np.empty(limit.shape)
    sampler = path_sampler(grid, forecast, _PATHS)
    for group in range(len(forecast.recent_scores)):
        rows = sampler.rows(group)
        # A path is above a limit that has a chance of 10% where it lies in the top 10% of the distribution.
        is_above = sampler.probabilities(group) > 1 - at_each_time[rows]
        by_then[rows] = np.logical_or.accumulate(is_above, axis=-1).mean(axis=0)
    # No sample may put it below the exact chance of any one of those times.
    at_least = np.maximum.accumulate(fillna(at_each_time, 0.0), axis=1)
    return np.where(np.isnan(at_each_time), np.nan, np.maximum(by_then, at_least))
