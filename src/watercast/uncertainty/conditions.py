"""How the size of errors depends on the level, the storminess and the experts' disagreement."""

import numpy as np

from watercast.core.arrays import Bools, Floats, fillna, mean, safe_divide
from watercast.uncertainty.settings import CalibrationSettings
from watercast.uncertainty.window import CalibrationWindow, has_runoff, independent_share

_STEPS = 3  # of Fisher scoring; more change the exponents by under a hundredth
_LARGEST_RATIO = 8  # of an error to its expected size, so that one flood cannot set the exponents


def condition_factors(
    window: CalibrationWindow, from_zero: Bools, day: int, settings: CalibrationSettings
) -> Floats:
    """How many times its usual size each error is expected to be, like the window's errors.

    It is a product of powers of the conditions: a gamma regression with a log link. Each series' exponents
    are drawn towards the group's, and those towards a prior. The level counts only for series that are
    measured `from_zero`, (series, 1), as a temperature is not.
    """
    conditions = _log_conditions(window, from_zero, settings)  # (series, conditions, cells)
    origins, series, leads = window.errors.shape
    sizes = np.abs(window.errors).swapaxes(0, 1).reshape(series, 1, -1)
    known = np.isfinite(sizes)
    count = np.maximum(known.sum(axis=-1, keepdims=True), 1)
    conditions -= (conditions * known).sum(axis=-1, keepdims=True) / count
    inputs, sizes = conditions * known, fillna(sizes, 0.0)

    share, identity = independent_share(day, leads), np.eye(conditions.shape[1])
    gram, prior = share * inputs @ inputs.mT, np.array(settings.prior_exponents)[:, None]
    exponents = np.tile(prior, (series, 1, 1))
    for _ in range(_STEPS):
        relative = sizes * np.exp(-exponents.mT @ inputs)
        usual = relative.sum(axis=-1, keepdims=True) / count
        residuals = np.minimum(safe_divide(relative, usual, 1.0), _LARGEST_RATIO)
        moments = share * inputs @ residuals.mT + gram @ exponents
        pull = settings.group_exponent_samples
        shared = np.linalg.solve(gram.sum(axis=0) + pull * identity, moments.sum(axis=0) + pull * prior)
        pull = settings.own_exponent_samples
        exponents = np.linalg.solve(gram + pull * identity, moments + pull * shared)
        exponents = exponents.clip(0, settings.greatest_exponent)
    return np.exp(exponents.mT @ conditions).reshape(series, origins, leads).swapaxes(0, 1)


def _log_conditions(window: CalibrationWindow, from_zero: Bools, settings: CalibrationSettings) -> Floats:
    def log_relative(values: Floats, offset: float) -> Floats:
        return np.log(safe_divide(values, mean(values, axis=(0, 2))[:, None], 1.0) + offset)

    level = log_relative(np.abs(window.forecasts), settings.level_offset) * from_zero
    disagreement = log_relative(window.disagreement, settings.disagreement_offset)
    # Experts can part without limit in a state that they have never met, and their errors do not follow.
    widest_seen = np.fmax.reduce(np.where(np.isnan(window.errors), np.nan, disagreement), axis=(0, 2))
    disagreement = np.fmin(disagreement, widest_seen[:, None])
    stacked = fillna(np.stack([level, np.log(_storminess(window)), disagreement]), 0.0)
    return stacked.transpose(2, 0, 1, 3).reshape(level.shape[1], len(stacked), -1)


def _storminess(window: CalibrationWindow) -> Floats:
    """Origins from before the runoff was first fitted had storms too, so they get the mean of the others."""
    storminess = np.broadcast_to(window.storminess, window.errors.shape)
    fitted = has_runoff(storminess)[..., None]
    usual = mean(np.where(fitted, storminess, np.nan), axis=(0, 2))[:, None]
    return np.where(fitted | ~fitted[-1], storminess, usual)
