"""Totals over days and over groups, daily peaks, and the chances of passing limits.

Expected totals add the steps' means. Everything about their spread comes from sample paths.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints, fillna, mean, pad, safe_divide
from watercast.core.panel import Panel
from watercast.core.units import volume_of, volume_per_second
from watercast.engine.origin_forecast import OriginForecast
from watercast.exports.days import Day, local_days, step_seconds
from watercast.exports.paths import sample_paths
from watercast.exports.request import Limit, Request
from watercast.uncertainty import Distribution
from watercast.uncertainty.distribution import MEDIAN, SCORES

_PATHS = 200  # enough for a 95% bound to rest on five at each end
_NEW_SERIES_ERROR = 0.3  # of the mean flow: about the error of taking a district's day as flat


@dataclass(frozen=True)
class Totals:
    """Rows are those of the request: the series, then the groups. Columns are days, except in `steps`.

    The first day includes its readings before the origin, for each row that has them all. A reading
    that cleaning rejected counts as its cleaned value.
    """

    days: list[Day]
    steps: Distribution
    totals: Distribution  # volumes; the mean over time, for values that do not add up
    peaks: Distribution
    peak_positions: Ints  # of the highest reading or forecast
    hours: Floats  # that each total and peak covers
    complete: Bools
    peaks_ahead: Distribution  # over the forecast steps alone
    peak_read: Floats  # (rows,): the first day's highest reading; -inf if there is none

    @classmethod
    def of(cls, panel: Panel, forecast: OriginForecast, request: Request) -> Self:
        """Derive everything from one set of sample paths."""
        days = local_days(panel.grid, forecast.origin, len(forecast.positions))
        earlier = forecast.origin - days[0].start  # the first day's steps before the origin
        seconds = step_seconds(panel.grid, days[0].start, forecast.origin + len(forecast.positions))
        worth, averaged = _worth(request.units, seconds)
        day_starts = [day.steps.start for day in days]

        step_parts, sum_parts, peak_parts, first_row = [], [], [], 0
        for steps, paths in _series_then_groups(panel, forecast, request):
            rows = slice(first_row, first_row := first_row + len(steps.mean))
            step_parts.append(steps)
            sum_parts.append(_daily_sums(steps, paths, worth[rows, earlier:], day_starts))
            peak_parts.append(_daily_peaks(steps, paths, day_starts))
        steps, sums, peaks_ahead = (
            Distribution.joined(parts, -2) for parts in (step_parts, sum_parts, peak_parts)
        )

        recent = pad(forecast.recent_readings, earlier, 0)  # the data may have begun during the day
        read = recent[:, recent.shape[1] - earlier :]
        read = np.vstack(
            [read, *(np.array(group.factors) @ read[list(group.rows)] for group in request.groups)]
        )
        all_read = np.isfinite(read).all(axis=1, keepdims=True)
        is_first = np.arange(len(days)) == 0
        with_readings = all_read & is_first
        read_so_far = np.where(with_readings, (read * worth[:, :earlier]).sum(axis=1, keepdims=True), 0)
        peak_read = np.fmax.reduce(read, axis=1, initial=-np.inf)

        is_forecast = np.isfinite(steps.median)
        covered = np.add.reduceat(seconds[earlier:] * is_forecast, day_starts, axis=1)
        covered = covered + with_readings * seconds[:earlier].sum()
        unbroken = np.logical_and.reduceat(is_forecast, day_starts, axis=1)
        values = np.hstack([np.where(all_read, read, -np.inf), fillna(steps.median, -np.inf)])
        spans = [(day.start - days[0].start, earlier + day.steps.stop) for day in days]

        def whole_day(amount: Floats) -> Floats:
            return safe_divide(amount + read_so_far, np.where(averaged, covered, 1))

        return cls(
            days=days,
            steps=steps,
            totals=Distribution(whole_day(sums.quantiles), whole_day(sums.mean)),
            peaks=peaks_ahead.through(
                partial(np.maximum, np.where(with_readings, peak_read[:, None], -np.inf))
            ),
            peak_positions=days[0].start + np.stack([a + values[:, a:b].argmax(axis=1) for a, b in spans], 1),
            hours=covered / 3600,
            complete=np.array([day.ends for day in days]) & unbroken & (all_read | ~is_first),
            peaks_ahead=peaks_ahead,
            peak_read=peak_read,
        )

    def chance_by_step(self, limit: Limit) -> Floats:
        """The chance that each step is above the limit."""
        return self.steps[limit.row].chance_above(limit.amount)

    def chance_by_day(self, limit: Limit) -> Floats:
        """The chance that any step of each day is above the limit; 1 if a reading already was."""
        chances = self.chance_ahead_by_day(limit)
        if self.peak_read[limit.row] > limit.amount:
            chances[0] = 1
        return chances

    def chance_ahead_by_day(self, limit: Limit) -> Floats:
        """The chance that any of each day's forecast steps is above the limit.

        It lies between the likeliest step's chance and the sum of them all, which corrects the few paths
        where the limit is far out.
        """
        by_step, day_starts = self.chance_by_step(limit), [day.steps.start for day in self.days]
        least, most = np.fmax.reduceat(by_step, day_starts), np.add.reduceat(fillna(by_step, 0.0), day_starts)
        return np.clip(self.peaks_ahead[limit.row].chance_above(limit.amount), least, most)

    def chance_of_total(self, limit: Limit) -> Floats:
        """The chance that each day's total is above the limit; NaN for a part of a day."""
        return np.where(self.complete[limit.row], self.totals[limit.row].chance_above(limit.amount), np.nan)


def _series_then_groups(
    panel: Panel, forecast: OriginForecast, request: Request
) -> Iterator[tuple[Distribution, Floats]]:
    """A few rows at a time: their distribution at each step, and their paths, (paths, rows, steps)."""
    membership = np.zeros((len(request.groups), len(panel.ids)))
    for index, group in enumerate(request.groups):
        membership[index, list(group.rows)] = group.factors
    group_paths = np.zeros((_PATHS, len(request.groups), len(forecast.positions)))
    own = forecast.distribution
    with_newcomers = replace(forecast, distribution=_with_guessed_spread(own)) if request.groups else forecast
    for rows, paths in sample_paths(panel.grid, with_newcomers, _PATHS):
        yield own[rows], np.where(own.has_spread[rows], paths, np.nan)
        for index, factors in enumerate(membership[:, rows]):
            group_paths[:, index] += factors[factors != 0] @ paths[:, factors != 0]
    if request.groups:
        group_paths[:, (membership != 0) @ own.has_spread == 0] = np.nan  # no member has any past errors
        means = [
            np.array(group.factors) @ forecast.distribution.mean[list(group.rows)] for group in request.groups
        ]
        yield _about_mean(group_paths, np.array(means)), group_paths


def _with_guessed_spread(distribution: Distribution) -> Distribution:
    """With a wide spread for each series without past errors, so that its groups keep theirs."""
    usual_error = _NEW_SERIES_ERROR * mean(np.abs(distribution.median))[:, None]
    guessed = Distribution.around(distribution.median, SCORES[:, None, None] * usual_error)
    return distribution.where(distribution.has_spread, guessed)


def _about_mean(samples: Floats, expected: Floats) -> Distribution:
    """The distribution of `samples`, whose `expected` value is known exactly, even without them."""
    quantiles = Distribution.of_samples(samples).quantiles
    quantiles[MEDIAN] = fillna(quantiles[MEDIAN], expected)
    return Distribution(quantiles, expected)


def _daily_sums(steps: Distribution, paths: Floats, worth: Floats, day_starts: list[int]) -> Distribution:
    """Each day's sum of values times their `worth`. Steps at which a series is never read are left out."""
    is_forecast = np.isfinite(steps.mean)

    def by_day(values: Floats) -> Floats:
        sums = np.add.reduceat(np.where(is_forecast, values * worth, 0), day_starts, axis=-1)
        return np.where(np.logical_or.reduceat(is_forecast, day_starts, axis=-1), sums, np.nan)

    return _about_mean(by_day(paths), by_day(steps.mean))


def _daily_peaks(steps: Distribution, paths: Floats, day_starts: list[int]) -> Distribution:
    """Each day's highest step. Some step is likely to run high, so it is above the highest median."""
    highest_median = np.fmax.reduceat(steps.median, day_starts, axis=-1)
    highest = np.fmax.reduceat(paths, day_starts, axis=-1)
    peaks = _about_mean(highest, fillna(highest.mean(axis=0), highest_median))
    peaks.quantiles[MEDIAN:] = np.maximum(peaks.quantiles[MEDIAN:], highest_median)
    return peaks


def _worth(units: tuple[str, ...], seconds: Floats) -> tuple[Floats, Bools]:
    """What a value of 1 at each step adds to a total, and which rows have only a mean over time."""
    by_unit = {}
    for unit in set(units):
        if flow := volume_per_second(unit):
            by_unit[unit] = flow[1] * seconds
        elif volume := volume_of(unit):
            by_unit[unit] = np.full_like(seconds, volume[1])
    worth = np.array([by_unit.get(unit, seconds) for unit in units])
    return worth, np.array([[unit not in by_unit] for unit in units])
