"""The hand methods of planning manuals, against which a reviewer will hold any forecast."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, mean, safe_divide
from watercast.core.calendar import Calendar
from watercast.features.trajectories import YEARS_USED, Trajectories, readings_of, trajectories_of
from watercast.forecasters.annual.long_trend import LongTrend
from watercast.forecasters.base import FitFree, Fitted, Needs


@dataclass(frozen=True)
class StraightLine(FitFree, Fitted):
    """The least-squares line through the readings: a traditional method."""

    needs: ClassVar[Needs] = LongTrend.needs

    def __call__(self, history: History) -> Floats:
        return _extended_line(_without_season(history), history.horizon) * _season_ahead(history)


@dataclass(frozen=True)
class ConstantGrowth(FitFree, Fitted):
    """The least-squares line through the logarithms of the positive readings: a traditional method."""

    needs: ClassVar[Needs] = Needs(
        seasons=2, readings=3, learns=False, cadences=LongTrend.needs.cadences, otherwise="it is not positive"
    )

    def __call__(self, history: History) -> Floats:
        readings = _without_season(history)
        logarithms = np.log(np.where(readings > 0, readings, np.nan))
        with np.errstate(over="ignore"):  # the engine leaves out a forecast that is not finite
            return np.exp(_extended_line(logarithms, history.horizon)) * _season_ahead(history)


def past_growth(readings: Floats, calendar: Calendar) -> Floats:
    """(series,): the least-squares slope of the logarithms, per slot; NaN for one that comes near zero."""
    trajectories = Trajectories.of(readings[:, -YEARS_USED * calendar.season :], calendar)
    return _line(np.where(trajectories.logged, trajectories.known, np.nan))[1][:, 0]


def _extended_line(values: Floats, horizon: int) -> Floats:
    """(series, horizon): the least-squares line through each series' known values, after their end."""
    intercept, slope = _line(values)
    return intercept + slope * (values.shape[1] + np.arange(horizon))


def _line(values: Floats) -> tuple[Floats, Floats]:
    """The least-squares intercept and slope, each (series, 1); NaN with fewer than two values."""
    slots = np.where(np.isfinite(values), np.arange(values.shape[1]), np.nan)
    mean_slot, mean_value = mean(slots)[:, None], mean(values)[:, None]
    slope = safe_divide(mean((slots - mean_slot) * (values - mean_value)), mean((slots - mean_slot) ** 2))
    return mean_value - slope[:, None] * mean_slot, slope[:, None]


def _season_factors(history: History, start: int, length: int) -> Floats:
    """(series, length): each slot's usual ratio to its year; 1 for a series that comes near zero."""
    trajectories = history.shared(trajectories_of)
    seasonal = trajectories.seasonal[:, (start + np.arange(length)) % trajectories.season]
    return np.exp(seasonal * trajectories.logged)


def _without_season(history: History) -> Floats:
    readings = readings_of(history)
    return readings / _season_factors(history, 0, readings.shape[1])


def _season_ahead(history: History) -> Floats:
    return _season_factors(history, readings_of(history).shape[1], history.horizon)
