"""The whole history by hours and days: cheap enough to work out again at every update."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from watercast.analysis.shift_measures import median_before
from watercast.core.arrays import (
    Floats,
    Ints,
    ffill,
    fillna,
    interpolate,
    last_true,
    mean,
    median,
    resize,
    safe_divide,
    shift,
)
from watercast.core.calendar import WORKING, Calendar, across_cycles, similar_cycles
from watercast.core.grid import Span
from watercast.monitoring.runs import run_lengths, usual_longest_run
from watercast.monitoring.settings import AlertSettings, Sensitivity

YEAR_DAYS = 364  # whole weeks


@dataclass(frozen=True, eq=False)
class DailyFlows:
    """Readings on the wall clock, and each day's figures, which are (series, days).

    A slot counts once it is over. A figure that reads its own day is NaN until that day is over.
    """

    calendar: Calendar
    settings: AlertSettings
    sensitivity: Sensitivity
    readings: Floats  # (series, positions)
    values: Floats  # (series, slots), padded with NaN to whole days
    readings_a_slot: int  # 1, unless the step is shorter than an hour
    end: int  # the number of slots that are over

    @classmethod
    def of(
        cls, readings: Floats, by_step: Calendar, settings: AlertSettings, sensitivity: Sensitivity
    ) -> Self:
        """`readings`, (series, positions), by the hours of `by_step`, which must reach past their end.

        Where a value repeats for longer than is usual for its series, the further repeats are left out.
        The meter may be stuck, and that must not also show as a burst or a drop.
        """
        calendar = hourly(by_step)
        end = calendar.origin_slot(readings.shape[1])
        values = on_clock(readings, calendar, end)
        is_repeat = values == shift(ffill(values), 1)
        repeats = run_lengths(is_repeat, unknown=np.isnan(values))
        maybe_stuck = repeats > usual_longest_run(repeats, calendar.season)
        values = np.where(maybe_stuck, np.nan, values)
        return cls(calendar, settings, sensitivity, readings, values, by_step.day // calendar.day, end)

    @property
    def slots_a_day(self) -> int:
        """24, unless the step is longer than an hour or does not divide one."""
        return self.calendar.day

    @property
    def complete_days(self) -> int:
        """The number of days that are over."""
        return self.end // self.slots_a_day

    def last_slot(self, day: int) -> int:
        """The slot with which `day` ends, and at which its figures become known."""
        return (day + 1) * self.slots_a_day - 1

    def by_day(self, values: NDArray[Any]) -> NDArray[Any]:
        """(series, slots) as (series, days, slots in a day)."""
        return values.reshape(len(values), -1, self.slots_a_day)

    def by_slot(self, daily: NDArray[Any]) -> NDArray[Any]:
        """(series, days) as (series, slots): each day's figure, at each of its slots."""
        return daily.repeat(self.slots_a_day, axis=1)

    def similar_days(self, labels: Ints, count: int) -> Ints:
        """For each day, the latest earlier days with its label, (days, count); -1 where there are too few."""
        earlier = similar_cycles(labels[: self.mean.shape[1]], count + 1)[:, 1:]
        ages = np.arange(len(earlier))[:, None] - earlier
        return np.where(ages <= self.settings.oldest_similar_days, earlier, -1)

    @cached_property
    def mean(self) -> Floats:
        """The mean flow of each day that was mostly read, with its gaps interpolated."""
        days = self.by_day(self.values)
        means = days.mean(axis=-1)
        share_read = np.isfinite(days).mean(axis=-1)
        has_small_gaps = (share_read < 1) & (share_read > self.settings.least_read)
        means[has_small_gaps] = mean(interpolate(days[has_small_gaps]))
        means[:, self.complete_days :] = np.nan
        return means

    @cached_property
    def weekday_effect(self) -> Floats:
        """How far the mean of such a day usually lies above the level of its week, judged on earlier days.

        A holiday counts as a Sunday. A weekday with too few earlier days takes the effect of its kind of
        day: working, or one of the days off.
        """
        calendar, count = self.calendar, self.settings.similar_days
        above_week = self.mean - self._ordinary_week()
        same_weekday = across_cycles(above_week, self.similar_days(calendar.acts_as, count), 1)
        same_kind = across_cycles(above_week, self.similar_days(calendar.kind, count), 1)
        has_own_effect = np.isfinite(same_weekday).sum(axis=-1) >= self.settings.least_weekdays
        return np.where(has_own_effect, median(same_weekday), median(same_kind))

    def _ordinary_week(self) -> Floats:
        """The median of the latest Monday, the latest Tuesday and so on, up to each day.

        Without holidays, those are the last seven days. Their median is then a working day's level, and it
        must always be: against a week that is mostly days off, a day off would seem to have no effect. So
        holidays are passed over, and the result is NaN unless most of the known days were worked.
        """
        acts_as = self.calendar.acts_as[: self.mean.shape[1]]
        latest_of_each_weekday = last_true(acts_as == np.arange(7)[:, None]).T  # (days, 7)
        week = across_cycles(self.mean, latest_of_each_weekday, 1)
        known, worked = np.isfinite(week), self.calendar.kind[latest_of_each_weekday] == WORKING
        mostly_worked = (known & worked).sum(axis=-1) > (known & ~worked).sum(axis=-1)
        return np.where(mostly_worked, median(week), np.nan)

    @cached_property
    def level(self) -> Floats:
        """Each day's mean without its weekday's effect; the plain mean while that effect is unknown."""
        return fillna(self.mean - self.weekday_effect, self.mean)

    @cached_property
    def usual_flow(self) -> Floats:
        """The size of the flow in the month before each day, against which a change is large or small."""
        return usual_before(mean(np.abs(self.by_day(self.values))), self.settings.month_days)

    def least_change(self, share: float) -> Floats:
        """The share of the usual flow below which a change is no alert, where a rule asks for `share`.

        Four times the sensitivity halves it. It is never below the user's minimum size.
        """
        wanted = self.sensitivity
        by_rule = np.maximum(share / np.sqrt(wanted.false_alerts), wanted.min_share)
        return np.maximum(by_rule[:, None], safe_divide(wanted.min_size[:, None], self.usual_flow, 0.0))


def usual_before(daily: Floats, count: int) -> Floats:
    """For each day, the median of the `count` days before it; after a long gap, the last that was known."""
    return ffill(median_before(daily, count))


def hourly(calendar: Calendar) -> Calendar:
    """The calendar with slots of up to an hour, so that one rule serves every finer step."""
    steps_an_hour = max(calendar.day // 24, 1)
    steps_a_slot = max(count for count in range(1, steps_an_hour + 1) if calendar.day % count == 0)
    return replace(
        calendar,
        step=Span(calendar.step.count * steps_a_slot, calendar.step.unit),
        period=calendar.period // steps_a_slot,
        epoch=calendar.epoch // steps_a_slot,
        slots=calendar.slots // steps_a_slot,
    )


def on_clock(values: Floats, calendar: Calendar, end: int) -> Floats:
    """(series, positions) as the slots before `end`, padded to the end of the day that holds `end`."""
    day_count = end // calendar.day + 1
    return resize(calendar.to_slots(values)[:, :end], day_count * calendar.day)
