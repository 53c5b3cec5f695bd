"""The effect of the drivers that are known ahead, for the structural model."""

from typing import NamedTuple

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Bools, Floats, fillna, mean, mean_and_std, pad, safe_divide
from watercast.features.trajectories import driver_values
from watercast.forecasters.monthly.seasons import without_gaps

# The usual effect of a driver's standard deviation, in standard deviations of the series' anomaly.
_USUAL_EFFECT = 1.0
_USUAL_LATE_EFFECT = 0.2  # a slot later, as when last month's rain still feeds a river
_PASSES = 3  # of widening the priors
_LEAST_VARIANCE = 1e-18  # so that an exact fit has a likelihood
_EXPLAINED_CORRELATION = 0.7  # of a series' jumps with a driver's changes, which then explain half of them


class DriverRegression(NamedTuple):
    """Many regressions at once, along the leading axes."""

    effects: Floats  # (..., columns)
    residuals: Floats  # (..., slots)
    variance: Floats  # of the noise
    log_likelihood: Floats  # with the effects integrated out, less a constant


def head_count(history: History, slots: int) -> Floats:
    """(series, slots and horizon): the population if it is known ahead and positive throughout; otherwise 1.

    Use follows the population, though a past in which that grew smoothly cannot tell it from a trend.
    """
    length = slots + history.horizon
    for driver in history.drivers:
        if driver.population and driver.known_ahead:
            people = driver_values(history, driver)[:, -length:]
            has_use = pad(np.isfinite(history.values[:, -slots:]), 0, history.horizon, True)
            return np.where(((people > 0) | ~has_use).all(axis=1, keepdims=True) & has_use, people, 1)
    return np.ones((len(history.values), length))


def driver_columns(history: History, slots: int) -> Floats:
    """Each known driver but the population, and each again a slot late, from `slots` before the origin.

    The result is (series, columns, slots and horizon). A column is scaled so that its usual effect is 1, and
    is 0 where its driver is unknown or never varied. Where a series has no reading, it and its drivers are
    filled in by the same linear rule, so that a straight line between them holds there too.
    """
    known = [driver for driver in history.drivers if driver.known_ahead and not driver.population]
    length = slots + history.horizon
    values = np.zeros((len(history.values), len(known), length))
    for column, driver in enumerate(known):
        past, future = np.split(driver_values(history, driver)[:, -length:], [slots], axis=1)
        values[:, column] = np.hstack([filled_like_series(past, history), future])
    centre, std = mean_and_std(values[..., :slots])
    now = fillna(safe_divide(values - centre, std), 0.0)
    late = np.concatenate([now[..., :1], now[..., :-1]], axis=-1)
    return np.concatenate([_USUAL_EFFECT * now, _USUAL_LATE_EFFECT * late], axis=1)


def filled_like_series(values: Floats, history: History) -> Floats:
    """`values`, (series, slots up to the origin), filled in wherever the series has no real reading."""
    observed = history.observed[:, -values.shape[1] :]
    return without_gaps(np.where(observed, values, np.nan), history.calendar.season, mean)


def follows_a_driver(jumps: Floats, history: History) -> Bools:
    """(series, 1): whether what seemed `jumps`, (series, slots), came with a change in a known driver."""
    slots = jumps.shape[1]
    of_series = fillna(np.diff(jumps), 0.0)[:, None]
    of_drivers = np.diff(driver_columns(history, slots)[..., :slots])
    sizes = np.linalg.norm(of_series, axis=-1) * np.linalg.norm(of_drivers, axis=-1)
    correlations = safe_divide(np.abs((of_series * of_drivers).sum(axis=-1)), sizes, 0.0)
    return correlations.max(axis=1, keepdims=True, initial=0) > _EXPLAINED_CORRELATION


def bayesian_regression(columns: Floats, outcome: Floats, counted: Bools) -> DriverRegression:
    """Regress `outcome`, (..., slots), on `columns`, (..., columns, slots), in the slots that are `counted`.

    An effect's prior has the variance of the noise. An effect that proves larger than that is fitted again
    under a prior of its own size. So weak drivers are shrunk, and one that explains nearly all is not.
    """
    evident, count = columns * counted[..., None, :], np.maximum(counted.sum(axis=-1), 1)
    gram, moment = (evident @ evident.mT).astype(float), evident @ outcome[..., None]

    next_priors: Floats = np.ones(gram.shape[-1])
    for _ in range(_PASSES if columns.size else 1):
        prior_variances = next_priors
        precision = gram + np.eye(gram.shape[-1]) / prior_variances[..., None]
        effects = np.linalg.solve(precision, moment)[..., 0]
        residuals = outcome - (effects[..., None, :].astype(columns.dtype) @ columns)[..., 0, :]
        mean_square = (residuals**2 * counted).sum(axis=-1) / count + _LEAST_VARIANCE
        next_priors = np.maximum(effects**2 / mean_square[..., None], 1)

    variance = mean_square + (effects**2 / prior_variances).sum(axis=-1) / count
    cost_of_effects = np.linalg.slogdet(precision).logabsdet + np.log(prior_variances).sum(axis=-1)
    return DriverRegression(effects, residuals, variance, -(count * np.log(variance) + cost_of_effects) / 2)
