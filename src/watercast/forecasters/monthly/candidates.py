"""The candidate accounts of a series, each as a covariance between its slots.

A series is the sum of five parts: a passing anomaly, such as a wet spring; a level that wanders; a trend; a
season that changes slowly; and an unknown constant. Each candidate gives the first four a size. Variances
are relative to that of the anomaly, which is estimated from the series.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from watercast.core.arrays import Floats


class _Anomaly(NamedTuple):
    lasting_share: float  # of its variance; the rest is noise, which is new in each slot
    fade_years: float  # in which the lasting part falls to 1/e


class _Season(NamedTuple):
    variance: float
    rough_share: float  # the variance of single slots, such as a holiday month, over that of the smooth curve
    changing_variance: float  # of the part that changes from year to year


_ANOMALIES = (_Anomaly(0.5, 1 / 6), _Anomaly(0.9, 1 / 6), _Anomaly(0.8, 2 / 3))
_LEVEL_VARIANCES = (0, 0.2, 3)  # of a year's random step
# The variance of a year's growth, with its log prior: low, as a drought or a recovery looks like a trend.
_TRENDS = {0: 0.0, 0.1: -1.5, 3: -1.5}
_SEASONS = (_Season(0.01, 0.1, 0), _Season(2, 0.01, 0.1), _Season(30, 0.003, 0.2), _Season(10, 0.1, 0.1))
_TREND_FADE_YEARS = 30  # so that about 3% of the growth is lost each year
_SEASON_FADE_YEARS = 3  # of its changing part
_SMOOTH_SEASON_WIDTH = 1 / (2 * np.pi)  # years, or about two months: times as close as that are alike
_CONSTANT_VARIANCE = 1e4  # so large that the data alone sets the constant


@dataclass(frozen=True, eq=False)
class Candidates:
    """The candidates' covariances, as Cholesky factors. Their top left corners serve any shorter series.

    An *innovation* is what a slot adds to all that the slots before it foretold, scaled to a variance of 1.
    """

    to_values: Floats  # (candidates, slots and horizon, the same): multiplies innovations to give values
    to_innovations: Floats  # (candidates, slots, slots): its inverse, over the past
    log_priors: Floats  # (candidates,)


@lru_cache(maxsize=2)
def candidates(slots: int, horizon: int, slot_years: float) -> Candidates:
    """Every combination of the parts' sizes, for up to `slots` of history that each last `slot_years`."""
    from scipy.linalg.lapack import dtrtri

    years = np.arange(slots + horizon) * slot_years
    apart = np.abs(years[:, None] - years)
    anomalies = [
        (1 - share) * np.eye(len(years)) + share * np.exp(-apart / fade) for share, fade in _ANOMALIES
    ]
    random_walk = np.minimum(years[:, None], years)
    summed_growth = np.exp(-apart / _TREND_FADE_YEARS).cumsum(axis=0).cumsum(axis=1) * slot_years**2
    seasons = [_season_covariance(season, apart, slot_years) for season in _SEASONS]

    to_values, to_innovations, log_priors = [], [], []
    for anomaly, level, trend, season in product(anomalies, _LEVEL_VARIANCES, _TRENDS, seasons):
        covariance = anomaly + level * random_walk + trend * summed_growth + season + _CONSTANT_VARIANCE
        factor = np.linalg.cholesky(covariance)
        inverse, _ = dtrtri(factor[:slots, :slots], lower=True)
        to_values.append(factor.astype(np.float32))
        to_innovations.append(inverse.astype(np.float32))
        log_priors.append(_TRENDS[trend])
    return Candidates(np.array(to_values), np.array(to_innovations), np.array(log_priors))


def _season_covariance(season: _Season, apart: Floats, slot_years: float) -> Floats:
    """Between slots that are so many years `apart`."""
    apart_in_year = np.sin(np.pi * apart) / np.pi  # about the years between the two times of year

    def alike_within(width: float) -> Floats:
        return np.exp(-((apart_in_year / width) ** 2) / 2)

    shape = alike_within(_SMOOTH_SEASON_WIDTH) + season.rough_share * alike_within(slot_years / 2)
    return shape * (season.variance + season.changing_variance * np.exp(-apart / _SEASON_FADE_YEARS))
