"""The usual values of each time of year."""

import numpy as np

from watercast.core.arrays import Floats, ffill, fillna, interpolate, median, pad


def usual_year(values: Floats, season: int) -> Floats:
    """(series, season): the median of each time of year, beginning with the one that follows `values`."""
    whole_years = pad(values, -values.shape[1] % season, 0).reshape(len(values), -1, season)
    return median(whole_years.swapaxes(1, 2))


def usual_values(values: Floats, season: int) -> Floats:
    """Like `values`, (series, slots), with the median of its time of year in each slot."""
    return usual_year(values, season)[:, np.arange(-values.shape[1], 0) % season]


def without_gaps(values: Floats, season: int) -> Floats:
    """`values` with the usual ones in each gap, joined to both its ends; NaN before a series begins."""
    usual = usual_values(values, season)
    return ffill(fillna(values, usual + ffill(interpolate(values - usual))))
