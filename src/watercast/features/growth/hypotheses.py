"""The ways in which a series may grow, and what each makes of a record of yearly growth.

Under every hypothesis, a year's growth is the sum of four Gaussian parts:

- a *trend*, of unknown size, that lasts for ever or fades by a fixed share each year;
- *swings* of growth that die away over a few years or a decade;
- *steps* of the level, which stay but say nothing of later growth;
- *noise* in the readings, which is gone a year later.

So each is a Gaussian process, and both its likelihood and its forecast are a few matrix products. The
matrices depend on no data. Years are ordered newest first: the Cholesky factor for a short record is then
the top left corner of that for a long one, and one set of matrices serves records of any length.

The numbers were chosen on the panels that docs/annual.md names.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from watercast.core.arrays import Floats, Ints, ceil_divide, fillna, pad

YEARS = 30  # of growth that are judged
_TREND_STD = 0.025  # of the trend's growth in a year, before any is seen
_AGEING_YEARS = 40  # growth this long ago counts as e times as noisy, so recent years say more
_YEARS_AHEAD_STEP = 10  # horizons are rounded up to a multiple of it, so that they share their matrices


class _Trend(NamedTuple):
    std: float  # of its growth in the last year
    kept: float  # the share of a year's growth that carries into the next
    prior: float


class _Texture(NamedTuple):
    """The shares of the variance that is not the trend's. Steps have the rest."""

    noise: float
    swings: float
    swing_kept: float  # the share of a swing that carries into the next year
    prior: float


_TRENDS = (
    _Trend(0, 1, prior=0.15),
    _Trend(_TREND_STD, 1, prior=0.45),
    _Trend(_TREND_STD, 0.97, prior=0.27),
    _Trend(_TREND_STD, 0.9, prior=0.13),
)
_TEXTURES = (
    _Texture(noise=0, swings=0, swing_kept=0, prior=1),
    _Texture(noise=0.5, swings=0, swing_kept=0, prior=0.5),
    _Texture(noise=0.95, swings=0, swing_kept=0, prior=0.3),
    _Texture(noise=0.72, swings=0.1, swing_kept=0.9, prior=0.3),
    _Texture(noise=0, swings=0.2, swing_kept=0.9, prior=0.5),
    _Texture(noise=0, swings=0.6, swing_kept=0.9, prior=0.5),
    _Texture(noise=0, swings=1, swing_kept=0.9, prior=0.3),
    _Texture(noise=0, swings=1, swing_kept=0.5, prior=0.5),
)
# The standard deviation of a year's growth about the trend: from a census's to a self-reported volume's.
_VOLATILITIES = np.geomspace(0.001, 0.25, 8)
_HYPOTHESES = list(product(_VOLATILITIES, _TEXTURES, _TRENDS))

PRIOR = np.array([texture.prior * trend.prior for _, texture, trend in _HYPOTHESES])
PRIOR /= PRIOR.sum()


class Change(NamedTuple):
    """The sum of the growth until each year ahead. Both arrays are (series, years ahead)."""

    mean: Floats
    variance: Floats


@dataclass(frozen=True)
class Evidence:
    """What each hypothesis makes of each series' record."""

    surprises: Floats  # (hypotheses, years, series): independent and standard normal, if it is true
    years_known: Ints  # (series,)
    log_likelihood: Floats  # (hypotheses, series)

    def change(self, weights: Floats, years_ahead: int) -> Change:
        """The change to expect under a mixture of the hypotheses, with `weights` (hypotheses, series)."""
        gains, variances = _future(ceil_divide(years_ahead, _YEARS_AHEAD_STEP) * _YEARS_AHEAD_STEP)
        means = self.surprises.mT @ gains[:, : self.surprises.shape[1], :years_ahead]
        shares = (weights / weights.sum(axis=0)).astype(np.float32).T[:, None]
        mean = (shares @ means.swapaxes(0, 1))[:, 0]
        squares = np.square(np.subtract(means, mean, out=means), out=means)  # in place, as it is large
        squares += variances[..., :years_ahead].take(self.years_known, axis=1)
        return Change(mean, (shares @ squares.swapaxes(0, 1))[:, 0])


def judge(growth: Floats) -> Evidence:
    """`growth` is (series, up to YEARS), newest first, with NaN only after a series' oldest value."""
    whitening, log_determinants = _past()
    years, is_known = growth.shape[1], np.isfinite(growth)
    surprises = whitening[:, :years, :years].astype(np.float32) @ fillna(growth, 0.0).T.astype(np.float32)
    surprises *= is_known.T
    years_known, squares = is_known.sum(axis=1), np.einsum("hys,hys->hs", surprises, surprises)
    return Evidence(surprises, years_known, -squares / 2 - log_determinants[:, years_known])


@cache
def _past() -> tuple[Floats, Floats]:
    """For each hypothesis, the matrix that turns past growth into surprises, and its log determinants.

    The first is the inverse of the Cholesky factor. The second is the factor's, for 0 to YEARS years known.
    """
    factor = np.linalg.cholesky(_covariances(0))
    return np.linalg.inv(factor), pad(np.log(factor.diagonal(0, 1, 2)), 1, 0, 0).cumsum(axis=1)


@lru_cache(maxsize=16)
def _future(years_ahead: int) -> tuple[Floats, Floats]:
    """For each hypothesis, what each surprise adds to the change by each year, and the change's variance.

    They are (hypotheses, YEARS, years ahead) and, for 0 to YEARS years known, one row longer.
    """
    covariances, (whitening, _) = _covariances(years_ahead), _past()
    gains = (whitening @ covariances[:, :YEARS, YEARS:]).cumsum(axis=2)
    before_any = covariances[:, YEARS:, YEARS:].cumsum(axis=1).cumsum(axis=2).diagonal(0, 1, 2)
    explained = pad(gains.mT**2, 1, 0, 0).cumsum(axis=2).mT
    return gains.astype(np.float32), (before_any[:, None] - explained).astype(np.float32)


def _covariances(years_ahead: int) -> Floats:
    """Of growth under each hypothesis: in the past years, newest first, and then in those ahead."""
    years = np.r_[-np.arange(YEARS), 1 : years_ahead + 1]
    return np.array([_covariance(years, *hypothesis) for hypothesis in _HYPOTHESES])


def _covariance(years: Ints, volatility: float, texture: _Texture, trend: _Trend) -> Floats:
    """Between the growth of each two `years`, where 0 is the last one known."""
    lag = np.abs(years[:, None] - years)
    noise = texture.noise * ((lag == 0) - (lag == 1) / 2)  # a high reading is a rise and then a fall
    swings = texture.swings * texture.swing_kept**lag
    steps = (1 - texture.noise - texture.swings) * (lag == 0)
    std = volatility * np.exp(np.maximum(-years, 0) / _AGEING_YEARS)
    trend_std = trend.std * float(trend.kept) ** years
    return np.outer(std, std) * (noise + swings + steps) + np.outer(trend_std, trend_std)
