"""The sample paths of an issued forecast."""

from collections.abc import Iterator

import numpy as np

from watercast.core.arrays import Floats, fillna
from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.core.grid import Grid
from watercast.engine.origin_forecast import OriginForecast
from watercast.uncertainty.paths import PastErrors, PathSampler


def path_sampler(grid: Grid, forecast: OriginForecast, count: int) -> PathSampler:
    """The sampler of `count` paths, with the correlations of the forecast's past errors."""
    calendar = Calendar.of(grid, forecast.origin + len(forecast.positions), DaysOff())
    groups = [PastErrors(scores.origins, scores.errors) for scores in forecast.recent_scores]
    leads = calendar.slots[forecast.positions] - calendar.origin_slot(forecast.origin)
    return PathSampler(groups, np.minimum(leads, groups[0].errors.shape[-1] - 1), calendar.day, count)


def sample_paths(grid: Grid, forecast: OriginForecast, count: int) -> Iterator[tuple[slice, Floats]]:
    """For each group of series, its rows and `count` paths: (paths, rows, steps), NaN without a spread.

    The same path of different groups belongs together. They come a group at a time to bound the memory.
    """
    sampler = path_sampler(grid, forecast, count)
    for group, mixture in enumerate(forecast.weather_mixtures):
        rows, probabilities = sampler.rows(group), sampler.probabilities(group)
        paths = forecast.distribution[rows].draw(probabilities)
        if mixture is not None:  # whole storms, which no correlation between steps can imitate
            paths = fillna(mixture.paths(probabilities), paths)
        yield rows, paths
