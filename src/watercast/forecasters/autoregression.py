"""Long autoregression on the deseasonalised series."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from watercast.arrays import Bools, Floats, either, mean, pad, ratio, resize
from watercast.calendar import Calendar
from watercast.cleaning import History
from watercast.forecasters.base import Fitted, Needs, Predictor

_MOST_LAGS = 1500  # the cost grows with the square
_USUAL_SEASONS = 16


@dataclass(frozen=True)
class Autoregression:
    """Yule-Walker autoregression over 15 days, on the series less its usual week."""

    needs: ClassVar[Needs] = Needs(seasons=2, readings=10)
    days: int = 15

    def fit(self, history: History) -> Predictor:
        """Estimate each series' coefficients, from autocorrelations drawn halfway to those of the others."""
        calendar = history.calendar
        rest, _ = _deseasonalise(history, max(104 * calendar.season, 1000))
        order = min(self.days * calendar.day, int(history.readings.max()) // 8, _MOST_LAGS)
        own = autocorrelation(rest, max(order, 1))
        weight = np.where(own[:, 0] > 0, history.readings, 0)[:, None]
        common = ratio((own * weight).sum(axis=0), weight.sum(), 0.0)
        return Recursion(yule_walker(np.where(weight > 8 * order, (own + common) / 2, common)))


def autocorrelation(series: Floats, lags: int) -> Floats:
    """Autocorrelations about zero at lags 0 to `lags`, for each row; all zero for a row of zeros."""
    size = 1 << (series.shape[1] + lags).bit_length()
    covariance = np.fft.irfft(np.abs(np.fft.rfft(either(series, 0.0), size)) ** 2, size)[:, : lags + 1]
    return ratio(covariance, covariance[:, :1], 0.0)


def yule_walker(correlation: Floats) -> Floats:
    """The coefficients of lags 1, 2 ... that give these autocorrelations, by Levinson and Durbin."""
    coefficients, variance = np.zeros_like(correlation[:, 1:]), np.ones(len(correlation))
    for order in range(coefficients.shape[1]):
        so_far = coefficients[:, :order]
        unexplained = correlation[:, order + 1] - np.vecdot(so_far, correlation[:, order:0:-1])
        reflection = np.clip(unexplained / variance, -0.9999, 0.9999)
        so_far -= reflection[:, None] * so_far[:, ::-1]
        coefficients[:, order] = reflection
        variance = np.maximum(variance * (1 - reflection**2), 1e-12)
    return coefficients


def _deseasonalise(history: History, slots: int) -> tuple[Floats, Floats]:
    """At least the last `slots` less the mean of the latest seasons, and that mean over the horizon."""
    calendar, period = history.calendar, history.calendar.period
    usual_slots = _USUAL_SEASONS * calendar.season
    first = max(history.origin - max(slots, usual_slots), 0) // period
    values = history.values[:, first * period :]
    length = values.shape[1]
    cycles = -(-(length + history.horizon) // period)
    table = resize(values, cycles * period).reshape(len(values), cycles, period)
    recent = np.arange(cycles) >= (length - usual_slots) // period
    usual = _usual(table, recent, calendar, first).reshape(len(values), -1)
    return values - usual[:, :length], usual[:, length : length + history.horizon]


def _usual(table: Floats, recent: Bools, calendar: Calendar, first: int) -> Floats:
    """For each cycle of `table`, the mean of the recent ones of its kind, or of its weekday.

    The weekday's own mean is noisy, so it counts only as far as it stands out from that noise.
    """
    kinds, weekdays = (labels[first : first + table.shape[1]] for labels in (calendar.kind, calendar.acts_as))
    any_day = either(mean(table[:, recent], axis=1), mean(table[:, recent], axis=(1, 2))[:, None])
    usual = np.empty_like(table)
    for weekday in np.unique(weekdays):
        same = weekdays == weekday
        kind = either(mean(table[:, recent & (kinds == kinds[same][0])], axis=1), any_day)
        days = table[:, recent & same]
        difference = either(mean(days, axis=1) - kind, 0.0)
        shapes = days - mean(days)[..., None] if calendar.day > 1 else days
        noise = mean((shapes - mean(shapes, axis=1)[:, None]) ** 2, axis=1) / max(days.shape[1] - 1, 1)
        usual[:, same] = (kind + difference * ratio(difference**2, difference**2 + 5 * noise, 0.0))[:, None]
    return usual


@dataclass(frozen=True)
class Recursion(Fitted):
    """The coefficients of lags 1, 2 ..., (series, order)."""

    coefficients: Floats

    def __call__(self, history: History) -> Floats:
        order = self.coefficients.shape[1]
        rest, usual = _deseasonalise(history, order)
        path = pad(either(pad(rest, order, 0)[:, -order:], 0.0), 0, history.horizon)
        oldest_first = np.ascontiguousarray(self.coefficients[:, ::-1])
        for lead in range(history.horizon):
            path[:, order + lead] = np.vecdot(path[:, lead : lead + order], oldest_first)
        return usual + path[:, order:]
