"""The usual values of each time of year."""

from collections.abc import Callable

import numpy as np

from watercast.core.arrays import Floats, ffill, fillna, interpolate, median, pad

Average = Callable[[Floats], Floats]
"""The mean or the median of the known values along the last axis."""


def usual_year(values: Floats, season: int, average: Average = median) -> Floats:
    """(series, season): the average of each time of year, beginning with the one that follows `values`."""
    whole_years = pad(values, -values.shape[1] % season, 0).reshape(len(values), -1, season)
    return average(whole_years.swapaxes(1, 2))


def usual_values(values: Floats, season: int, average: Average = median) -> Floats:
    """Like `values`, (series, slots), with the average of its time of year in each slot."""
    return usual_year(values, season, average)[:, np.arange(-values.shape[1], 0) % season]


def without_gaps(values: Floats, season: int, average: Average = median) -> Floats:
    """`values` with the usual ones in each gap, joined to both its ends; NaN before a series begins."""
    usual = usual_values(values, season, average)
    return ffill(fillna(values, usual + ffill(interpolate(values - usual))))
