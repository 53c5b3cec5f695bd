"""The chance that capacity has been exceeded by each time."""

from dataclasses import replace

import numpy as np

from watercast.core.arrays import Floats, fillna
from watercast.core.grid import Grid
from watercast.engine.origin_forecast import OriginForecast
from watercast.exports.paths import sample_paths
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
    for rows, paths in sample_paths(grid, replace(forecast, distribution=volume), _PATHS):
        by_then[rows] = np.logical_or.accumulate(paths > limit[rows], axis=-1).mean(axis=0)
    # No sample may put it below the exact chance of any one of those times.
    at_least = np.maximum.accumulate(fillna(at_each_time, 0.0), axis=1)
    return np.where(np.isnan(at_each_time), np.nan, np.maximum(by_then, at_least))
