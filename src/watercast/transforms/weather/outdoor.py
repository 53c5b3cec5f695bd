"""Demand that follows the weather: more in heat and less after rain, mostly when gardens are watered.

It is a linear regression on terms of the weather, with coefficients for each series and time of day. Both
sides are fitted as departures from the same time in the three weeks before, which hold no weekly pattern and
little drift.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import (
    Floats,
    ceil_divide,
    ffill,
    fillna,
    linear_reservoir,
    mean,
    mean_and_std,
    moving_mean,
    pad,
    resize,
    safe_divide,
    shift,
)
from watercast.core.calendar import Calendar
from watercast.core.ridge import reweighted_ridge, towards, towards_zero
from watercast.features.rain import relative_rain, usual_rain
from watercast.forecasters.base import Fitted
from watercast.transforms.settings import OutdoorSettings

_COMPARED_WEEKS = (1, 2, 3)


@dataclass(frozen=True, eq=False)
class WeatherTerms(Fitted):
    """How the covariates become the regression's terms, which is fixed at a fit."""

    settings: OutdoorSettings
    usual_rain: Floats  # (covariates, series)
    scalings: dict[int, Floats]  # by covariate but rain: the mean and standard deviation, (2, 1 or series, 1)
    temperature: int | None  # the covariate that stands for it

    @classmethod
    def of(cls, history: History, learned: slice, settings: OutdoorSettings) -> Self:
        """From the `learned` slots.

        The temperature is taken to be the covariate with the largest share of its variance in its two-week
        mean, since it follows the time of year.
        """
        scalings, temperature, slowest = {}, None, 0.0
        for index, driver in enumerate(history.drivers):
            if driver.rain:
                continue
            values = driver.values[:, learned]
            centre, std = mean_and_std(values, tolerance=1e-6)
            scalings[index] = np.array([centre, std])
            two_weeks = moving_mean(values, 2 * history.calendar.season - 1)
            slow_share = float(safe_divide(mean((two_weeks - centre) ** 2)[:, None], std**2, 0.0).mean())
            if slow_share > slowest:
                temperature, slowest = index, slow_share
        return cls(settings, usual_rain(history), scalings, temperature)

    def table(self, history: History) -> Floats:
        """(1 or series, terms, slots and horizon)."""
        settings, day = self.settings, history.calendar.day
        rain = relative_rain(history, self.usual_rain)
        heat, terms = np.zeros_like(rain), []
        for index in self.scalings:
            values = self._standard(history, index)
            day_mean = moving_mean(values, day - 1)
            terms += [day_mean, values - day_mean] if day > 1 else [day_mean]
            if index == self.temperature:
                heat = day_mean

        def wetness(hours: float, soaking_rain: float) -> Floats:
            return np.tanh(linear_reservoir(rain, hours * day / 24) / soaking_rain)

        watering = np.maximum(linear_reservoir(heat, settings.season_days * day) - settings.season_begins, 0)
        wet_ground = [wetness(*each) for each in settings.wetness]
        terms += [np.maximum(heat, 0), np.maximum(heat - settings.hot, 0), watering]
        terms += [wetness(*settings.shower), wet_ground[0]]
        terms += [watering * wet for wet in wet_ground]  # rain saves most when gardens are being watered
        return np.stack(np.broadcast_arrays(*terms), axis=1)

    def _standard(self, history: History, index: int) -> Floats:
        """A covariate in standard units. If it is not known ahead, it repeats its last week's mean day."""
        (centre, std), day, limit = self.scalings[index], history.calendar.day, self.settings.largest_driver
        values = safe_divide(history.drivers[index].values - centre, std)
        values = fillna(ffill(values), 0.0).clip(-limit, limit)
        last_week = pad(values, 7 * day, 0)[:, -7 * day :].reshape(len(values), 7, day)
        missing = history.origin + history.horizon - values.shape[1]
        return np.hstack([values, mean(last_week, axis=1)[:, np.arange(missing) % day]])


@dataclass(frozen=True, eq=False)
class OutdoorUse(Fitted):
    """How each series follows the weather."""

    terms: WeatherTerms
    coefficients: Floats  # (series, times of day, terms)

    @classmethod
    def fit(cls, history: History, settings: OutdoorSettings) -> "OutdoorUse | None":
        """Fit on the real readings of whole days that are not holidays; None if there are too few."""
        calendar, day = history.calendar, history.calendar.day
        days = history.origin // day
        learned = slice(max(days - settings.years * 365, 0) * day, days * day)
        usable = history.observed & ~calendar.holiday.repeat(day)[: history.origin]
        if usable[:, learned].sum(axis=1).max(initial=0) < settings.fewest_weeks * calendar.season:
            return None
        terms = WeatherTerms.of(history, learned, settings)
        inputs = fillna(_departures(terms.table(history)[..., learned], calendar), 0.0)
        outcome = _departures(np.where(usable, history.values, np.nan)[:, learned], calendar)
        return cls(terms, _fit_by_time_of_day(inputs, outcome, settings))

    def flow(self, history: History) -> Floats:
        """(series, slots and horizon): the outdoor use, in the series' unit. It can be negative."""
        terms, day = self.terms.table(history), history.calendar.day
        length = terms.shape[-1]
        whole_days = resize(terms, ceil_divide(length, day) * day, 0)
        inputs = np.ascontiguousarray(_by_time_of_day(whole_days, day))
        flow = (self.coefficients[:, :, None] @ inputs)[:, :, 0]  # (series, times of day, days)
        return flow.mT.reshape(len(flow), -1)[:, :length]


def _departures(values: Floats, calendar: Calendar) -> Floats:
    """Whole days of `values` less their mean at the same time of the weeks before, by time of day."""
    earlier = np.array([shift(values, weeks * calendar.season) for weeks in _COMPARED_WEEKS])
    return _by_time_of_day(values - mean(earlier, axis=0), calendar.day)


def _by_time_of_day(values: Floats, day: int) -> Floats:
    """(series, ..., slots of whole days) as (series, times of day, ..., days)."""
    return np.moveaxis(values.reshape(*values.shape[:-1], -1, day), -1, 1)


def _fit_by_time_of_day(inputs: Floats, outcome: Floats, settings: OutdoorSettings) -> Floats:
    """Coefficients for the median, (series, times of day, terms).

    `inputs` is (1 or series, times of day, terms, days), and `outcome` (series, times of day, days). Each
    time of day also learns from its neighbours, and is shrunk towards one fit for the whole day.
    """
    _, day, days = outcome.shape
    neighbours = _neighbour_weights(day, settings.bandwidths_in_day)
    penalty = settings.penalty * (1 + (settings.short_days / days) ** 2)
    known, size = np.isfinite(outcome), fillna(mean(np.abs(outcome), axis=(1, 2)), 0.0)[:, None, None]
    count = np.maximum(known.sum(axis=(1, 2), keepdims=True), 1)

    def solve(gram: Floats, moment: Floats) -> Floats:
        gram, moment = (np.tensordot(neighbours, sums, (1, 1)).swapaxes(0, 1) for sums in (gram, moment))
        whole_day = towards_zero(penalty / 2)(gram.mean(axis=1), moment.mean(axis=1))
        return towards(whole_day[:, None], penalty, gram, moment)

    def reweight(errors: Floats) -> Floats:
        # The more that is explained, the less noise there is to guard against, and the more the rows weigh
        # against the penalty. That stops at a fifth of the outcome's size.
        noise = np.maximum((errors * known).sum(axis=(1, 2), keepdims=True) / count, size / 5)
        return known * safe_divide(size**2, noise * np.maximum(errors, noise / 2), 0.0)

    outcome = fillna(outcome, 0.0)
    weights = reweight(np.abs(outcome))
    fit = reweighted_ridge(inputs, outcome, weights, solve=solve, reweight=reweight, passes=settings.passes)
    return fit.coefficients


def _neighbour_weights(day: int, bandwidths_in_day: float) -> Floats:
    """(times of day, times of day): a Gaussian of the distance round the clock. Each row sums to 1."""
    apart = np.abs(np.arange(day)[:, None] - np.arange(day))
    distance = np.minimum(apart, day - apart) * bandwidths_in_day / day
    weights = np.exp(-(distance**2) / 2)
    return weights / weights.sum(axis=1, keepdims=True)
