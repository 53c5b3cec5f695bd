"""How a series' structure scales the starting weights of the annual and monthly pools."""

from collections.abc import Sequence

import numpy as np

from watercast.analysis.indicators import STRONG, autocorrelation
from watercast.cleaning import History
from watercast.core.arrays import Floats, fillna
from watercast.features.trajectories import trajectories_of
from watercast.forecasters.annual.growth import growth_regression
from watercast.forecasters.annual.long_trend import long_trend
from watercast.forecasters.annual.per_head import per_head_trend

# Positive for the models that carry the latest movement on; negative for those that average it away.
_LOG_FACTORS = {"unit-load": 0.3, "naive": 0.3, "trend": -0.7}
_YEARS = 10  # that the autocorrelation is taken over
_LASTING_TRENDS = ("long-trend", "elasticity", "per-head")

# *Clarity* is the size of a projected change, in standard deviations of its error.
_EVEN_CLARITY = 0.4  # at which a lasting trend keeps its prior weight
_CLARITY_SCALE = 0.5  # for each so much more, that weight grows e-fold
_FULL_CLARITY = 2.2  # beyond which it grows no more
_READINGS_TO_CLARITY = 6  # a few readings can line up by chance, so each unit of clarity needs so many
_FADED_YEARS = 10  # by which the other models' growth is mostly spent; beyond, a lasting trend gains pro rata
_NEXT_YEAR_CAUTION = 50  # readings: with so many, `naive` counts twice a year ahead; with fewer, more


def prior_multipliers(names: Sequence[str], history: History) -> Floats:
    """A factor for each model's weight in each series, (models, series), from the history alone."""
    return _by_autocorrelation(names, history) * np.array([_by_horizon(name, history) for name in names])


def _by_horizon(name: str, history: History) -> Floats:
    """(series,): a lasting trend counts for more, the clearer it is and the further the horizon reaches.

    Next year, by contrast, last year's value is hard to beat, and the others must show that they can.
    """
    years = history.horizon * history.calendar.years_apart / history.calendar.season
    if name == "naive" and history.calendar.step.cadence == "annual":
        return 1 + _NEXT_YEAR_CAUTION / np.maximum(history.readings, 1) / years**2
    if name not in _LASTING_TRENDS:
        return np.ones(len(history.values))
    if name == "elasticity" and not history.shared(growth_regression).drivers.any():
        return np.zeros(len(history.values))  # with constant drivers it would only repeat `long-trend`
    clarity = history.shared(long_trend).clarity
    if name != "long-trend" and any(driver.population for driver in history.drivers):
        clarity = np.maximum(clarity, history.shared(per_head_trend).clarity)
    clarity = np.minimum(clarity, history.readings / _READINGS_TO_CLARITY)
    reach = max(years / _FADED_YEARS, 1)
    return reach * np.exp((np.minimum(clarity, _FULL_CLARITY) - _EVEN_CLARITY) / _CLARITY_SCALE)


def _by_autocorrelation(names: Sequence[str], history: History) -> Floats:
    """(models, series): the models that follow the latest movement count for more where it carries on.

    The factor's logarithm is the model's entry in `_LOG_FACTORS` times a score of the autocorrelation. That
    score runs from -1 at an autocorrelation of 0 or less, through 0 at `STRONG`, to 1 at 1.
    """
    recent = history.shared(trajectories_of).values[:, -_YEARS * history.calendar.season :]
    correlation = autocorrelation(recent)
    score = np.clip(fillna(correlation - STRONG, 0.0) / (1 - STRONG), -1, 1)
    return np.exp(np.array([_LOG_FACTORS.get(name, 0.0) for name in names])[:, None] * score)
