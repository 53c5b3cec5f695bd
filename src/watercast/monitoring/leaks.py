"""Slow leaks: a minimum night flow that has risen over weeks, or has crept up over months.

Each test compares the latest nights with earlier ones, the *baseline*. Less what the neighbours share, the
rise must be large against both the usual flow and the nightly noise. It must also be most of the rise in the
daily mean: a leak runs all night, whereas more people or more watering show by day. And half a margin must
be left against the median of the eight weeks up to the baseline, or that may only have been a lull.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watercast.analysis.shift_measures import MEDIAN_DIFFERENCE, age_of_shift
from watercast.core.arrays import Bools, Floats, Ints, moving_sum, safe_divide, shift, windows
from watercast.monitoring.confounders import shared_rise
from watercast.monitoring.daily import YEAR_DAYS, usual_before
from watercast.monitoring.night_flow import NightFlows, mostly_known_median
from watercast.monitoring.weekly import WEEK_DAYS

_FORTNIGHT = 2 * WEEK_DAYS


@dataclass(frozen=True)
class NightRise:
    """A passed test. Times are days."""

    raised_day: int
    baseline_day: int  # the middle of the earlier nights
    baseline: float  # their flow
    size: float
    margin: float  # the least rise that would have counted


@dataclass(frozen=True)
class Leak:
    """A rise that is news. Times are days, and None if they are still to come."""

    series: int
    rise: NightRise
    start_day: int
    end_day: int | None
    cleared_day: int | None  # on which the end was known


@dataclass(frozen=True, eq=False)
class LeakSearch:
    """Arrays are (series, days). A day is tested once it is over."""

    nights: NightFlows
    is_supply: Bools  # a sewer's night flow follows the groundwater, and is no leak

    def leaks(self, series: int, accepted_days: Sequence[int]) -> Iterator[Leak]:
        """One series' leaks, in order. On `accepted_days` the user accepted its level as normal.

        A rise is news only if its baseline is later than the last accepted day, and than the last leak has
        ended or had four weeks to settle. So a leak that keeps growing raises another alert, for its growth.
        """
        settling_days, first_baseline = self.nights.days.settings.leak_settling_days, 0
        for day in np.flatnonzero(self._quick_passes[series] | self._has_crept[series]).tolist():
            first_baseline = max([first_baseline, *(each for each in accepted_days if each <= day)])
            if rises := list(self._rises(series, day, first_baseline)):
                leak = self._dated(series, max(rises, key=lambda rise: rise.size))
                yield leak
                first_baseline = min(day + settling_days, leak.cleared_day or day + settling_days)

    def _rises(self, series: int, day: int, first_baseline: int) -> Iterator[NightRise]:
        """The rise that each test shows on `day`, over its lowest baseline from `first_baseline` on."""
        settings, at = self.nights.days.settings, (series, day)
        middle = day - settings.leak_span_days + settings.leak_baseline_days // 2
        if self._quick_passes[at] and middle >= first_baseline:
            baseline, margin = float(self._quick_baseline[at]), float(self._quick_margin[at])
            yield NightRise(day, middle, baseline, float(self.nights.weekly[at]) - baseline, margin)
        if self._has_crept[at]:
            weeks = np.flatnonzero(self._creep_passes[series, np.searchsorted(self._test_days, day)])
            middles = day - YEAR_DAYS + WEEK_DAYS * weeks - settings.month_days // 2
            if len(middles := middles[middles >= first_baseline]):
                baselines = self._monthly[series, middles + settings.month_days // 2]
                middle, baseline = int(middles[baselines.argmin()]), float(baselines.min())
                size, margin = float(self._monthly[at]) - baseline, float(self._creep_margin[at])
                yield NightRise(day, middle, baseline, size, margin)

    @cached_property
    def _quick_passes(self) -> Bools:
        """Whether the last week has been above three to six weeks before, for three nights."""
        nights, settings = self.nights, self.nights.days.settings
        rise = nights.weekly - self._quick_baseline
        day_rise = mostly_known_median(self._daily_mean, WEEK_DAYS) - self._weeks_before(self._daily_mean)
        is_high = _is_leak(
            rise, day_rise, nights.days.usual_flow, self._quick_margin, settings.leak_night_share
        )
        before_lull = shift(self._two_months, settings.leak_span_days - settings.leak_baseline_days)
        ends_lull = nights.weekly - before_lull < self._quick_margin / 2
        is_high &= np.isfinite(nights.dry) & ~ends_lull
        return is_high & (moving_sum(is_high, settings.leak_nights) >= settings.leak_nights) & self._testable

    @cached_property
    def _creep_passes(self) -> Bools:
        """(series, test days, earlier weeks): whether the last month is above a month of the last year.

        It must also be above the same month a year ago, if that is known, or it may only be the season.
        """
        days, test_days = self.nights.days, self._test_days

        def rise_over_each_week(latest: Floats, earlier: Floats) -> Floats:
            return latest[:, test_days, None] - windows(earlier, YEAR_DAYS)[:, test_days, ::WEEK_DAYS]

        monthly_mean = mostly_known_median(self._daily_mean, days.settings.month_days)
        rise = rise_over_each_week(self._monthly, self._monthly)
        day_rise = rise_over_each_week(monthly_mean, monthly_mean)
        usual_flow, margin = days.usual_flow[:, test_days, None], self._creep_margin[:, test_days, None]
        is_seasonal = rise[..., :1] < margin / 2
        ends_lull = rise_over_each_week(self._monthly, self._two_months) < margin / 2
        is_leak = _is_leak(rise, day_rise, usual_flow, margin, days.settings.leak_night_share)
        is_still_up = self.nights.weekly[:, test_days, None] > self._monthly[:, test_days, None] - margin / 2
        return is_leak & ~is_seasonal & ~ends_lull & is_still_up & self._testable[:, test_days, None]

    @cached_property
    def _test_days(self) -> Ints:
        """The Sundays. A creep is too slow to need a test on every day."""
        days = self.nights.days
        return np.flatnonzero(days.calendar.weekday[: days.complete_days] == WEEK_DAYS - 1)

    @cached_property
    def _has_crept(self) -> Bools:
        has_crept = np.zeros_like(self._testable)
        has_crept[:, self._test_days] = self._creep_passes.any(axis=-1)
        return has_crept

    @cached_property
    def _testable(self) -> Bools:
        return self.is_supply & (np.arange(self.is_supply.shape[1]) < self.nights.days.complete_days)

    @cached_property
    def _daily_mean(self) -> Floats:
        return np.where(np.isnan(self.nights.dry), np.nan, self.nights.days.mean)

    @cached_property
    def _monthly(self) -> Floats:
        return mostly_known_median(self.nights.dry, self.nights.days.settings.month_days)

    @cached_property
    def _two_months(self) -> Floats:
        return mostly_known_median(self.nights.dry, 2 * self.nights.days.settings.lull_days)

    @cached_property
    def _quick_baseline(self) -> Floats:
        return self._weeks_before(self.nights.dry)

    @cached_property
    def _quick_margin(self) -> Floats:
        days, settings = self.nights.days, self.nights.days.settings
        weekly_changes = np.abs(self.nights.dry - shift(self.nights.dry, WEEK_DAYS))
        noise = usual_before(weekly_changes, settings.night_noise_days) / MEDIAN_DIFFERENCE
        least_change = days.least_change(settings.leak_share) * days.usual_flow
        return np.maximum(least_change, settings.leak_deviations * noise)

    @cached_property
    def _creep_margin(self) -> Floats:
        days = self.nights.days
        return np.maximum(days.least_change(days.settings.creep_share) * days.usual_flow, self._quick_margin)

    def _weeks_before(self, daily: Floats) -> Floats:
        """The median of three to six weeks before each day."""
        span, count = self.nights.days.settings.leak_span_days, self.nights.days.settings.leak_baseline_days
        return shift(mostly_known_median(daily, count), span - count)

    def _dated(self, series: int, rise: NightRise) -> Leak:
        """A leak starts where the nights begin to show a fifth of its rise, and ends once most has gone."""
        days, settings, nights = self.nights.days, self.nights.days.settings, self.nights.dry[series]
        progress = (nights[max(rise.baseline_day, 0) : rise.raised_day + 1] - rise.baseline) / rise.size
        start_day = rise.raised_day + 1 - age_of_shift(progress, settings.leak_onset_share)

        fortnights = mostly_known_median(nights[rise.raised_day : days.complete_days], _FORTNIGHT)
        back = np.flatnonzero(fortnights < rise.baseline + settings.leak_left_share * rise.size)
        if not len(back):
            return Leak(series, rise, start_day, None, None)
        cleared_day = rise.raised_day + int(back[0])
        end_day = max(cleared_day - WEEK_DAYS, rise.raised_day + 1)  # a fortnight's median turns that late
        return Leak(series, rise, start_day, end_day, cleared_day)


def _is_leak(rise: Floats, day_rise: Floats, usual_flow: Floats, margin: Floats, night_share: float) -> Bools:
    """Whether a `rise` of the night flow is large, the series' own, and most of the daily mean's rise."""
    shares = safe_divide(rise, usual_flow)
    shared = shared_rise(shares.reshape(len(rise), -1)).reshape(rise.shape[1:])
    return (rise - shared * usual_flow > margin) & (rise > night_share * day_rise)
