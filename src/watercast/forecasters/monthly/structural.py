"""A structural model: level, trend, season, passing anomalies and drivers, estimated together.

It is a Gaussian process. How much of each part a series has is not known, so each of many candidates (see
`candidates`) forecasts it, on two scales, and they are averaged by how well each explains the past.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Bools, Floats, mean, safe_divide
from watercast.core.grid import YEAR
from watercast.forecasters.base import FitFree, Fitted, Needs, Quantiles
from watercast.forecasters.monthly.breaks import without_jumps
from watercast.forecasters.monthly.candidates import Candidates, candidates
from watercast.forecasters.monthly.drivers import (
    bayesian_regression,
    driver_columns,
    filled_like_series,
    follows_a_driver,
    head_count,
)
from watercast.forecasters.monthly.seasons import without_gaps

_MOST_YEARS, _MOST_SLOTS = 15, 260  # of history, and of the horizon; the work grows with the square
# Each scale is arcsinh(value / knee), with the knee at this many times the series' mean size. The first is
# like a logarithm, so that the parts multiply, but takes zeros too. On the second they add.
_KNEES = np.array([0.2, 1000])
_EVIDENCE_SHARE = 0.7  # of a monthly log likelihood that is believed, since no candidate is quite true
_MOST_NEIGHBOURS = 2  # the group's mean evidence counts as that of so many series
_MOST_DISSENT = 10  # the log likelihood that one series may hold against a candidate in that mean
_READINGS_FOR_SPREAD = 6  # with fewer, only the median is given
_PROBABILITIES = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
# The quantiles of the logistic distribution with a variance of 1. Real errors have heavier tails than normal.
_SCORES = np.log(np.divide(_PROBABILITIES, np.subtract(1, _PROBABILITIES))) * np.sqrt(3) / np.pi


@dataclass(frozen=True)
class Structural(FitFree, Fitted):
    """Level, trend, season, passing anomalies and known drivers, each as far as the series shows it."""

    needs: ClassVar[Needs] = Needs(
        learns=False, cadences=("monthly",), otherwise="the horizon is too long for it"
    )

    def __call__(self, history: History) -> Floats | Quantiles:
        slot_years, horizon = history.calendar.step.seconds / YEAR, history.horizon
        slots = min(round(_MOST_YEARS / slot_years), _MOST_SLOTS)
        if horizon > slots:
            return np.full((len(history.values), horizon), np.nan)
        recent, observed = history.values[:, -slots:], history.observed[:, -slots:]
        heads = head_count(history, recent.shape[1])
        values = _repaired(recent / heads[:, :-horizon], history, season=round(1 / slot_years))
        bank = candidates(slots, horizon, slot_years)

        # Series that began at the same time share their matrices.
        shape = (len(_KNEES), len(bank.log_priors), len(values))
        means, variances = np.full((2, *shape, horizon), np.nan)
        evidence, knees = np.full(shape, np.nan), np.ones((len(_KNEES), len(values), 1))
        lengths = np.isfinite(values).sum(axis=1)
        for length in np.unique(lengths[lengths > 0]):
            rows = lengths == length
            past = values[rows, -length:]
            size = np.abs(past).mean(axis=1, keepdims=True)
            knees[:, rows] = _KNEES[:, None, None] * np.where(size > 0, size, 1)
            inputs = driver_columns(history, length)[rows]
            means[:, :, rows], variances[:, :, rows], evidence[:, :, rows] = _forecasts(
                bank, past, observed[rows, -length:], inputs, knees[:, rows]
            )

        weights = _weights(evidence, bank.log_priors, slot_years)
        quantiles = heads[:, -horizon:] * _averaged(means, variances, weights, knees)
        quantiles[np.ix_(_SCORES != 0, observed.sum(axis=1) < _READINGS_FOR_SPREAD)] = np.nan
        return Quantiles(_PROBABILITIES, quantiles)


class _Forecasts(NamedTuple):
    """Each is (scales, candidates, series), and the first two have the horizon as a further axis."""

    means: Floats
    variances: Floats
    log_likelihoods: Floats


def _repaired(values: Floats, history: History, season: int) -> Floats:
    """`values` without gaps, and without jumps unless a known driver explains them, as a hosepipe ban may."""
    filled = without_gaps(values, season)
    steady = without_jumps(filled, season)
    kept = np.where(follows_a_driver(filled - steady, history), filled, steady)
    return filled_like_series(kept, history)


def _forecasts(bank: Candidates, past: Floats, observed: Bools, inputs: Floats, knees: Floats) -> _Forecasts:
    """Every candidate's forecast of `past`, (series, slots), on the scale of each of `knees`.

    `inputs`, (series, columns, slots and horizon), are the drivers. As innovations the slots are
    independent, so the drivers' effects come from an ordinary regression there.
    """
    slots, end = past.shape[1], inputs.shape[-1]
    scaled = np.arcsinh(past / knees)
    centre = scaled.mean(axis=-1, keepdims=True)
    innovations = _innovations(bank, scaled - centre).swapaxes(0, 1)  # (scales, candidates, series, slots)
    counted = observed & (np.arange(slots) > 0)  # the first slot only sets the constant

    of_inputs = _innovations(bank, inputs[..., :slots])  # (candidates, series, columns, slots)
    fit = bayesian_regression(of_inputs, innovations, counted)

    # A likelihood is of the values themselves, so it allows for how each step to the innovations stretches.
    by_scale = (np.log(np.hypot(past, knees)) * counted).sum(axis=-1)[:, None]
    by_candidate = np.log(bank.to_values.diagonal(axis1=1, axis2=2)[:, :slots]) @ counted.T

    from_past, from_future = np.split(bank.to_values[:, slots:end, :end], [slots], axis=-1)
    of_drivers = (fit.effects[..., None] * inputs[..., slots:]).sum(axis=-2)
    return _Forecasts(
        means=centre[:, None] + fit.residuals @ from_past.mT + of_drivers,
        variances=fit.variance[..., None] * (from_future**2).sum(axis=-1)[:, None],
        log_likelihoods=fit.log_likelihood - by_scale - by_candidate,
    )


def _innovations(bank: Candidates, values: Floats) -> Floats:
    """Those of `values`, (..., slots), under each candidate: (candidates, ..., slots)."""
    slots = values.shape[-1]
    rows = values.reshape(-1, slots).astype(np.float32)
    return (rows @ bank.to_innovations[:, :slots, :slots].mT).reshape(len(bank.log_priors), *values.shape)


def _weights(log_likelihoods: Floats, log_priors: Floats, slot_years: float) -> Floats:
    """Like `log_likelihoods`, (scales, candidates, series): from a series' own evidence and its group's."""
    believed = _EVIDENCE_SHARE * min(12 * slot_years, 1) ** 0.5  # weeks tell less each than months do
    own = believed * (log_likelihoods - log_likelihoods.max(axis=(0, 1)))
    neighbours = min(own.shape[-1] - 1, _MOST_NEIGHBOURS)
    of_group = mean(np.maximum(own, -_MOST_DISSENT))[..., None]
    log_weights = log_priors[:, None] + own + neighbours * of_group
    weights = np.exp(log_weights - log_weights.max(axis=(0, 1)))
    return weights / weights.sum(axis=(0, 1))


def _averaged(means: Floats, variances: Floats, weights: Floats, knees: Floats) -> Floats:
    """(probabilities, series, horizon): one distribution on each scale, and the mean of their quantiles."""
    of_scale = weights.sum(axis=1)[..., None]
    within_scale = safe_divide(weights[..., None], of_scale[:, None], 0.0)
    centre = (within_scale * means).sum(axis=1)
    std = np.sqrt((within_scale * (variances + (means - centre[:, None]) ** 2)).sum(axis=1))
    scaled = centre + _SCORES[:, None, None, None] * std
    return (of_scale * knees * np.sinh(scaled)).sum(axis=1)
