"""The ways in which a series may grow, and what each makes of a record of yearly growth.

Under every hypothesis, a year's growth is the sum of four Gaussian parts:

- a *trend*, of unknown size, that lasts for ever or fades by a fixed share each year;
- *swings* of growth that die away over a few years or a decade;
- *steps* of the level, which stay but say nothing of later growth;
- *noise* in the readings, which is gone a year later.

So each is a Gaussian process, and both its likelihood and its forecast are a few matrix products. The
matrices depend on no data. Years are ordered newest first: the Cholesky factor for a short record is then
the top left corner of that for a long one, and one set of matrices serves records of any length.

A *period* is the time over which growth is measured: a year, or several between the readings of a census.

The numbers were chosen on the panels that docs/annual.md names.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from watercast.core.arrays import Floats, Ints, ceil_divide, fillna, pad

_YEARS_JUDGED = 30  # of growth
_TREND_STD = 0.025  # of the trend's growth in a year, before any is seen
_AGEING_YEARS = 40  # growth this long ago counts as e times as noisy, so recent years say more
_HORIZON_STEP = 10  # periods: horizons are rounded up to a multiple of it, so that they share their matrices
_NEGLIGIBLE_SHARE = 1e-8  # of the weight: such a hypothesis would be lost in rounding, and is skipped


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
    """The sum of the growth until each period ahead. Both arrays are (series, periods ahead)."""

    mean: Floats
    variance: Floats


@dataclass(frozen=True)
class Evidence:
    """What each hypothesis makes of each series' record."""

    residuals: Floats  # (hypotheses, periods, series): independent and standard normal, if it is true
    periods_known: Ints  # (series,)
    log_likelihood: Floats  # (hypotheses, series)
    period_years: int

    def change(self, weights: Floats, periods_ahead: int) -> Change:
        """The change to expect under a mixture of the hypotheses, with `weights` (hypotheses, series).

        Its variance is the mean of the hypotheses' own, plus the variance of their means.
        """
        shares = weights / weights.sum(axis=0)
        used = np.flatnonzero(shares.max(axis=1) > _NEGLIGIBLE_SHARE)
        shares = shares[used].astype(np.float32)
        gains, variances = _future(
            ceil_divide(periods_ahead, _HORIZON_STEP) * _HORIZON_STEP, self.period_years
        )

        # Subscripts: h for the hypothesis, a for the period ahead, and s for the series.
        means = gains[used, : self.residuals.shape[1], :periods_ahead].mT @ self.residuals[used]
        mean = np.einsum("hs,has->as", shares, means)
        means -= mean
        between = np.einsum("hs,has,has->sa", shares, means, means)
        within = np.empty_like(between)
        for count in np.unique(self.periods_known):
            has_count = self.periods_known == count
            within[has_count] = shares[:, has_count].T @ variances[used, count, :periods_ahead]
        return Change(mean.T, within + between)


def periods_judged(period_years: int) -> int:
    """How many periods of growth, each of so many years, are judged."""
    return ceil_divide(_YEARS_JUDGED, period_years)


def judge(growth: Floats, period_years: int = 1) -> Evidence:
    """`growth` is (series, up to `periods_judged`), newest first; NaN only after a series' oldest value."""
    whitening, log_determinants = _past(period_years)
    periods, is_known = growth.shape[1], np.isfinite(growth)
    residuals = whitening[:, :periods, :periods].astype(np.float32) @ fillna(growth, 0.0).T.astype(np.float32)
    residuals *= is_known.T.astype(np.float32)
    periods_known, squares = is_known.sum(axis=1), np.einsum("hps,hps->hs", residuals, residuals)
    log_likelihood = -squares / 2 - log_determinants[:, periods_known]
    return Evidence(residuals, periods_known, log_likelihood, period_years)


@cache
def _past(period_years: int) -> tuple[Floats, Floats]:
    """For each hypothesis, the matrix that turns past growth into residuals, and its log determinants.

    The first is the inverse of the Cholesky factor. The second is the factor's, for 0, 1 ... periods known.
    """
    factor = np.linalg.cholesky(_covariances(0, period_years))
    return np.linalg.inv(factor), pad(np.log(factor.diagonal(0, 1, 2)), 1, 0, 0).cumsum(axis=1)


@lru_cache(maxsize=16)
def _future(periods_ahead: int, period_years: int) -> tuple[Floats, Floats]:
    """For each hypothesis, what each residual adds to the change by each period, and the change's variance.

    They are (hypotheses, periods judged, periods ahead) and, for 0, 1 ... periods known, one row longer.
    """
    covariances, (whitening, _) = _covariances(periods_ahead, period_years), _past(period_years)
    past = periods_judged(period_years)
    gains = (whitening @ covariances[:, :past, past:]).cumsum(axis=2)
    prior_variance = covariances[:, past:, past:].cumsum(axis=1).cumsum(axis=2).diagonal(0, 1, 2)
    explained = pad(gains.mT**2, 1, 0, 0).cumsum(axis=2).mT
    return gains.astype(np.float32), (prior_variance[:, None] - explained).astype(np.float32)


def _covariances(periods_ahead: int, period_years: int = 1) -> Floats:
    """Of growth under each hypothesis: in the past periods, newest first, and then in those ahead.

    A period's growth is the sum of its years'.
    """
    past = periods_judged(period_years)
    years = np.r_[-np.arange(past * period_years), 1 : periods_ahead * period_years + 1]
    by_period = 2 * (past + periods_ahead, period_years)
    return np.array([_covariance(years, *each).reshape(by_period).sum(axis=(1, 3)) for each in _HYPOTHESES])


def _covariance(years: Ints, volatility: float, texture: _Texture, trend: _Trend) -> Floats:
    """Between the growth of each two `years`, where 0 is the last one known."""
    lag = np.abs(years[:, None] - years)
    noise = texture.noise * ((lag == 0) - (lag == 1) / 2)  # a high reading is a rise and then a fall
    swings = texture.swings * texture.swing_kept**lag
    steps = (1 - texture.noise - texture.swings) * (lag == 0)
    std = volatility * np.exp(np.maximum(-years, 0) / _AGEING_YEARS)
    trend_std = trend.std * float(trend.kept) ** years
    return np.outer(std, std) * (noise + swings + steps) + np.outer(trend_std, trend_std)
