"""The errors to expect of annual and monthly forecasts, whose series have too few to stand alone."""

import numpy as np

from watercast.core.arrays import Floats, Ints, fillna, mean, safe_divide
from watercast.uncertainty.distribution import PROBABILITIES, SCORES, with_tails

_BORROWED_ORIGINS = 3  # the weight of the typical series' error size against a series' own
_HALF_LIFE_YEARS = 3  # of an error's weight
_LAPLACE_SAMPLES = 10  # the weight of a Laplace shape against that of the errors
_POWER_ORIGINS = 3  # the weight of the usual growth with the lead against the measured one
_ANNUAL_POWER, _LONG_MONTHLY_POWER, _SHORT_MONTHLY_POWER = 0.7, 0.5, 0.3  # see `_usual_power`
_LONG_HORIZON_YEARS = 2.1  # so that a horizon of 24 months still counts as short
_STEEPEST_POWER = 2  # a wrong trend gives a power of 1, and a wrong curvature 2
_TESTED_ORIGINS = 3  # with a known error at a lead, for the growth up to that lead to count as measured


def pooled_quantiles(errors: Floats, forecasts: Floats, season: int, spacing: int) -> Floats:
    """The last origin's errors at PROBABILITIES, (probabilities, series, leads), borrowing across series.

    Both arrays are (origins, series, leads). An error is modelled as the forecast's magnitude, times a
    relative size for its series, times a power of the lead, times a random factor whose distribution all
    series share. A year's shock hits all regions alike, so the sign of past errors is not used.
    """
    horizon = errors.shape[-1]
    magnitude = np.fmax(np.abs(forecasts), mean(np.abs(forecasts), axis=(0, 2))[:, None] / 2)
    relative = safe_divide(np.abs(errors), magnitude)
    usual_power = _usual_power(horizon, season)
    growth: Floats = np.arange(1, horizon + 1) ** _growth_power(relative, usual_power)

    by_origin = mean(relative / growth)  # (origins, series)
    age_in_years = np.arange(len(errors))[::-1, None] * spacing / season
    weight = np.isfinite(by_origin) * 0.5 ** (age_in_years / _HALF_LIFE_YEARS)
    weight *= safe_divide(weight.sum(axis=0), (weight**2).sum(axis=0), 0.0)  # to sum to the effective count
    weighted = weight * fillna(by_origin, 0.0)
    total, count = weighted.sum(axis=0), weight.sum(axis=0)
    typical = _typical(safe_divide(total, count))
    borrowed = _BORROWED_ORIGINS if np.count_nonzero(count) > 1 else 1e-9

    def size(total: Floats, count: Floats) -> Floats:
        """A series' mean relative error, drawn geometrically towards the typical one."""
        own, share = safe_divide(total, count, typical), count / (count + borrowed)
        return np.where(total > 0, np.abs(own) ** share * typical ** (1 - share), typical * (1 - share))

    # Each error against the size that the other origins suggest, so that the ratios carry its uncertainty.
    ratios = safe_divide(relative / growth, size(total - weighted, count - weight)[..., None])
    samples = np.sqrt(count.sum() * count.max() / season)  # between the number of origins and of all errors
    shape = symmetric_shape(ratios, np.broadcast_to(weight[..., None], ratios.shape), samples)
    if season == 1:
        growth = _beyond_tested_leads(growth, np.isfinite(relative).any(axis=1).sum(axis=0))
    return shape[:, None, None] * size(total, count)[:, None] * growth * magnitude[-1]


def _usual_power(horizon: int, season: int) -> float:
    """The power of the lead with which errors usually grow.

    Over years a wrong trend dominates; over months, noise that does not add up.
    """
    if season == 1:
        return _ANNUAL_POWER
    return _LONG_MONTHLY_POWER if horizon > _LONG_HORIZON_YEARS * season else _SHORT_MONTHLY_POWER


def _beyond_tested_leads(growth: Floats, origins_known: Ints) -> Floats:
    """`growth`, rising at least as a wrong trend's errors do beyond the leads that the past has tested."""
    leads = np.arange(1, len(growth) + 1)
    tested = max(int((origins_known >= _TESTED_ORIGINS).sum()), 1)
    return np.where(leads > tested, np.maximum(growth, growth[tested - 1] * leads / tested), growth)


def symmetric_shape(sizes: Floats, weights: Floats, samples: float) -> Floats:
    """Quantiles of errors with these absolute `sizes` and either sign, drawn towards a Laplace shape."""
    laplace, known = SCORES * (1 + 1 / max(samples, 1)), np.isfinite(sizes)
    if not known.any():
        return laplace
    coverage = np.abs(2 * PROBABILITIES - 1)
    found = np.sign(SCORES) * np.quantile(
        sizes[known], coverage, weights=weights[known], method="inverted_cdf"
    )
    return laplace + (with_tails(found) - laplace) * samples / (samples + _LAPLACE_SAMPLES)


def _typical(sizes: Floats) -> float:
    """The median of the series' error sizes; those with none at all are constants, and say nothing."""
    known = sizes[np.isfinite(sizes)]
    if not len(known):
        return np.nan
    return float(np.median(known[known > 0])) if known.any() else 0.0


def _growth_power(relative: Floats, usual: float) -> float:
    """The power of the lead with which errors grow, drawn towards `usual` while there are few origins.

    Each lead is compared with the first on the same forecasts, by mean square roots, which tame outliers.
    The power is the slope of a weighted line through the origin of the logarithms.
    """
    # Every origin counts alike, though the earliest, with their short histories, err the most.
    relative = safe_divide(relative, mean(relative[..., :1], axis=1)[:, None])
    paired = np.isfinite(relative + relative[..., :1])
    at_lead, at_first = (np.where(paired, np.sqrt(each), np.nan) for each in (relative, relative[..., :1]))
    growth = safe_divide(mean(at_lead, axis=(0, 1)), mean(at_first, axis=(0, 1))) ** 2
    log_leads, log_growth = np.log(np.arange(1, len(growth) + 1)), np.log(np.where(growth > 0, growth, 1))
    weight = paired.any(axis=1).sum(axis=0) * log_leads * (growth > 0) / len(growth)
    slope = ((weight * log_growth).sum() + _POWER_ORIGINS * usual) / (
        (weight * log_leads).sum() + _POWER_ORIGINS
    )
    return float(np.clip(slope, 0, _STEEPEST_POWER))
