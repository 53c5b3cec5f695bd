"""The pattern that repeats every year: a resort's season, school holidays, a shutdown at Christmas.

Models read the last few weeks, where nothing announces such a change. So the series is divided by a factor
for each day of the year before they see it, and their forecast is multiplied by it.

The factor must be as sharp as an opening day, and yet hold none of the past years' accidents. So each year is
split into *bands*, from day-to-day changes to the slow swing of the seasons. At each date, a band is kept as
far as the years agree on it there. This is a Wiener filter on an undecimated Haar wavelet transform.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from watercast.cleaning import History, YearlyAdjustment
from watercast.core.arrays import (
    Bools,
    Floats,
    Ints,
    ceil_divide,
    fillna,
    mean,
    median,
    moving_mean,
    safe_divide,
)
from watercast.core.calendar import WORKING, Calendar
from watercast.forecasters.base import Fitted
from watercast.transforms.settings import YearlySettings

_YEAR = 365.25  # days
_DATES, _WEEK_DATES = 365, 364  # places in a year that is counted by dates, or by weeks and weekdays
_FEBRUARY_29 = 59  # its place in a leap year
_MOST_MISSING = 0.1  # of a year, for it to count; the slow bands of a part of one are wrong
_BAND_REACHES = (1, 3, 7, 15, 31, 63)  # days on either side, of the moving means between the bands
_MOST_PARTS = 12  # of a day, that have factors of their own
_MOST_NEGATIVE = 0.02  # the share of clearly negative values in a series that is still an amount


@dataclass(frozen=True, eq=False)
class YearlyPattern(Fitted):
    """The logarithm of each series' factor through the year."""

    logarithms: Floats  # (series, working days and days off, places in the year, parts of the day)
    counting: Ints  # (series,): 0 if the pattern keeps to dates; 1 if to weeks, as school terms do
    offset: Floats  # (series, 1): added before dividing, so that a site with no flow can open

    @classmethod
    def fit(cls, history: History, settings: YearlySettings) -> "YearlyPattern | None":
        """From the last whole days; None without two years of them, or if no series is an amount."""
        calendar, day = history.calendar, history.calendar.day
        end = history.origin // day
        days = np.arange(max(end - int(settings.years * _YEAR), history.first_slot // day), end)
        if len(days) < (2 - _MOST_MISSING) * _YEAR:  # one year cannot show what repeats
            return None
        parts = max(count for count in range(1, _MOST_PARTS + 1) if day % count == 0)
        values = history.values[:, days[0] * day : end * day]
        values = values.reshape(len(values), len(days), parts, -1).mean(axis=-1)

        # Only an amount has a factor: a temperature or a net flow, which is often negative, has none.
        offset = settings.offset * fillna(mean(np.abs(values), axis=(1, 2)), 0.0)[:, None, None]
        is_amount = (offset > 0) & ((values < -offset).mean(axis=(1, 2), keepdims=True) < _MOST_NEGATIVE)
        if not is_amount.any():
            return None
        logarithms = np.log(np.where(is_amount, np.maximum(values, 0) + offset, np.nan))
        unusual = _less_usual_week(logarithms, calendar.acts_as[days])

        is_off = calendar.kind[days] != WORKING
        (by_dates, misfit_by_dates), (by_weeks, misfit_by_weeks) = (
            _pattern(unusual, _Years.of(places[days], size), is_off, settings.caution)
            for places, size in zip(_places(calendar), (_DATES, _WEEK_DATES), strict=True)
        )
        keeps_to_weeks = misfit_by_weeks < misfit_by_dates
        chosen = by_dates.astype(np.float32)
        chosen[keeps_to_weeks, :, :_WEEK_DATES] = by_weeks[keeps_to_weeks]
        return cls(chosen, keeps_to_weeks.astype(int), offset[..., 0] * is_amount[..., 0])

    def removed(self, history: History) -> History:
        """The history divided by its factors. They are scaled so that the last week keeps its level."""
        calendar, day, origin = history.calendar, history.calendar.day, history.origin
        days, today = ceil_divide(origin + history.horizon, day), ceil_divide(origin, day)
        places = _places(calendar)[self.counting, :days]
        is_off = (calendar.kind[:days] != WORKING).astype(int)
        by_part = self.logarithms[np.arange(len(places))[:, None], is_off, places]
        by_part -= by_part[:, max(today - 7, 0) : today].mean(axis=(1, 2), keepdims=True)
        factors = np.exp(by_part).reshape(len(places), -1).repeat(day // by_part.shape[-1], axis=1)
        return replace(
            history,
            values=(history.values + self.offset) / factors[:, :origin] - self.offset,
            yearly=YearlyAdjustment(factors[:, origin : origin + history.horizon], self.offset),
        )


@dataclass(frozen=True, eq=False)
class _Years:
    """Where each learned day goes in a table of years by places in the year."""

    years_ago: Ints  # (days,)
    places: Ints  # (days,)
    size: int  # places in a year

    @classmethod
    def of(cls, places: Ints, size: int) -> "_Years":
        """Years that end at the last day's place, so that each has every place."""
        places_back = (places[-1] - places[::-1]) % size
        begins_year = np.diff(places_back, prepend=0) < -size // 2
        return cls(begins_year.cumsum()[::-1], places, size)

    def table(self, values: Floats) -> Floats:
        """(..., days) as (..., years, places), with the latest year first."""
        table = np.full((*values.shape[:-1], self.years_ago.max() + 1, self.size), np.nan, np.float32)
        table[..., self.years_ago, self.places] = values
        return table


def _places(calendar: Calendar) -> Ints:
    """(2, days): each day's place in the year by its date, and by its week and weekday.

    29 February counts as the 28th. Weeks begin on Mondays, and the first is the one nearest to New Year.
    """
    day_of_year = calendar.dates.day_of_year.to_numpy() - 1
    by_date = day_of_year - (calendar.dates.is_leap_year & (day_of_year >= _FEBRUARY_29))
    week = (day_of_year - calendar.weekday + 3) // 7 % 52
    return np.array([by_date, 7 * week + calendar.weekday])


def _less_usual_week(logarithms: Floats, weekdays: Ints) -> Floats:
    """(series, days, parts) less each weekday's usual departure from the week around it."""
    above_week = logarithms - moving_mean(mean(logarithms), 3, 3)[..., None]
    unusual = logarithms.copy()
    for weekday in np.unique(weekdays):
        same = weekdays == weekday
        unusual[:, same] -= mean(above_week[:, same], axis=1)[:, None]
    return unusual


def _pattern(unusual: Floats, years: _Years, is_off: Bools, caution: float) -> tuple[Floats, Floats]:
    """The pattern of `unusual`, (series, days, parts), and the mean square of the weekly changes it leaves.

    It has three layers: the level of every day, what working days and days off each add to that, and the
    shape of each of those. School holidays lower only working days, and move their morning peak.
    """
    is_partial = np.isnan(years.table(mean(unusual))).mean(axis=-1) > _MOST_MISSING
    unusual = np.where(is_partial[:, years.years_ago, None], np.nan, unusual)
    level = mean(unusual)
    shape = (unusual - level[..., None]).mT
    year = int(_YEAR)
    growth_a_day = fillna(median(level[:, year:] - level[:, :-year]), 0.0)[:, None] / year
    level = level - growth_a_day * np.arange(level.shape[1])

    every_day = _agreed(years.table(level), caution)
    rest = level - every_day[:, years.places]
    misfit = fillna(mean((rest[:, 7:] - rest[:, :-7]) ** 2), 0.0)

    layers = np.concatenate([(rest - moving_mean(rest, 14, 14))[:, None], shape], axis=1)
    by_kind = []
    for is_of_kind in (~is_off, is_off):
        agreed = _agreed(years.table(np.where(is_of_kind, layers, np.nan)), caution)
        by_kind.append(every_day[:, None] + agreed[:, :1] + agreed[:, 1:])
    return np.stack(by_kind, axis=1).mT, misfit


def _agreed(by_year: Floats, caution: float) -> Floats:
    """(..., places): what the years of `by_year`, (..., years, places), have in common, about a mean of 0.

    In each band it is the median of the years, less the share of that which their disagreement could explain.
    """
    smoothed = [by_year, *(_round_year(by_year, reach) for reach in _BAND_REACHES), mean(by_year)[..., None]]
    pattern = np.zeros_like(by_year[..., 0, :])
    for (finer, coarser), reach in zip(pairwise(smoothed), (1, *_BAND_REACHES), strict=True):
        band = finer - coarser
        count = np.isfinite(band).sum(axis=-2)
        typical = np.where(count > 1, median(band.mT), np.nan)
        variance = safe_divide(mean((band - typical[..., None, :]) ** 2, axis=-2), count - 1)
        # A few years can agree by chance, so the variance nearby is averaged with that of the whole year.
        noise = (_round_year(variance, reach) + mean(variance)[..., None]) / 2
        signal_share = 1 - caution * safe_divide(noise, _round_year(typical**2, reach))
        pattern += fillna(typical * np.maximum(signal_share, 0), 0.0)
    return pattern


def _round_year(values: Floats, reach: int) -> Floats:
    """The mean over `reach` places on either side, where the year's end meets its start."""
    wrapped = np.concatenate([values[..., -reach:], values, values[..., :reach]], axis=-1)
    return moving_mean(wrapped, reach, reach)[..., reach:-reach]
