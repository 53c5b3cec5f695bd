"""Models that carry a trend on, for annual and monthly data."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, fillna, mean, median, safe_divide
from watercast.features.trajectories import Trajectories, drift, projected, trajectories_of
from watercast.forecasters.base import SLOW_STEPS, FitFree, Fitted, Needs

# The shares of an error that the level takes up. The last one holds the last value.
_RATES = np.array([0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0])[:, None]
_JUDGED_YEARS = 15  # of errors, that weigh the rates
_MOST_NEIGHBOURS = 5  # the other series together count as at most this many


@dataclass(frozen=True)
class Drift(FitFree, Fitted):
    """The last value, continued by a damped drift that borrows from the other series."""

    needs: ClassVar[Needs] = Needs(seasons=2, readings=3, learns=False, cadences=SLOW_STEPS)

    def __call__(self, history: History) -> Floats:
        trajectories = history.shared(trajectories_of)
        return trajectories.restore(_continued(trajectories, history.horizon))


@dataclass(frozen=True)
class Trend(FitFree, Fitted):
    """Exponential smoothing around a damped drift, at the rates that suit the series and its neighbours."""

    needs: ClassVar[Needs] = Drift.needs

    def __call__(self, history: History) -> Floats:
        return smoothed_forecast(history.shared(trajectories_of), history.horizon)


def smoothed_forecast(trajectories: Trajectories, horizon: int) -> Floats:
    """(series, horizon), in the series' unit: the drift, from the smoothed level and not the last value."""
    values = trajectories.values
    growth = drift(values, trajectories.season)[:, 0]
    levels = np.full((len(_RATES), len(values)), np.nan)
    errors = np.empty((values.shape[1], *levels.shape))
    for slot, value in enumerate(values.T):
        errors[slot] = value - levels - growth
        levels = fillna(levels + growth + _RATES * errors[slot], value)

    weights = _rate_weights(errors, trajectories.season)
    level = (weights * levels).sum(axis=0) / weights.sum(axis=0)
    return trajectories.restore(_continued(trajectories, horizon) + (level - values[:, -1])[:, None])


def _rate_weights(errors: Floats, season: int) -> Floats:
    """(rates, series), from the errors a step ahead, (slots, rates, series): a prior times a likelihood.

    Under Laplace errors, minus the log likelihood is the number of errors times the logarithm of their mean
    size. Each series' own is added to that of the median series. The prior favours the faster rates.
    """
    recent = np.abs(errors[-_JUDGED_YEARS * season :])
    mean_error, count = mean(recent, axis=0), np.isfinite(recent[:, 0]).sum(axis=0)
    loss = fillna(np.log(safe_divide(mean_error, mean_error[-1]) + 1e-9), 0.0) * count
    neighbours = min(errors.shape[-1] - 1, _MOST_NEIGHBOURS)
    loss += median(loss)[:, None] * neighbours
    prior = _RATES ** (2 / season)
    return np.exp(loss.min(axis=0) - loss) * prior


def _continued(trajectories: Trajectories, horizon: int) -> Floats:
    length = trajectories.values.shape[1] + horizon
    return projected(trajectories.values, length, trajectories.calendar)[:, -horizon:]
