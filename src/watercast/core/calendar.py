"""The wall-clock view of a grid, in which every day has the same slots, and the kinds of those days."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from watercast.core.arrays import Bools, Floats, Ints, ceil_divide, safe_divide
from watercast.core.days_off import SATURDAY, SUNDAY, WEDNESDAY, DayFlags, DaysOff
from watercast.core.grid import DAY, YEAR, Grid, Span

_CYCLES_AFTER = 21  # that a calendar reaches past its last position, for features that look ahead
_MEMORY_DAYS = 56  # of silence, after which a series is no longer forecast
_MONDAY = np.datetime64("1970-01-05")  # schedules count from here
WORKING, FIRST_OFF, LAST_OFF = range(3)  # kinds of day; in most countries the last two are Saturday, Sunday


@dataclass(frozen=True, eq=False)
class Calendar:
    """Slots of the local clock, in cycles: days, or years for weekly and monthly data.

    Slot 0 begins the cycle in which the data begins. The hour skipped in spring is a slot without an
    instant, and the hour repeated in autumn is a slot with two. Data with no cycle has cycles of one slot.
    """

    step: Span
    period: int  # slots in a cycle
    daily: bool  # whether cycles are days
    epoch: int  # slots from a fixed date to slot 0, which ties schedules to the calendar and not to the file
    slots: Ints  # the slot of each position of the grid
    dates: pd.DatetimeIndex  # of each cycle, if cycles are days; else a placeholder for each
    days_off: DaysOff

    @classmethod
    def of(cls, grid: Grid, length: int, days_off: DaysOff) -> "Calendar":
        """The calendar of the first `length` positions of `grid`, and of the three weeks after them."""
        step = grid.step
        daily = DAY % step.seconds == 0
        if daily:
            period = DAY // step.seconds
            wall = grid.times(np.arange(length)).tz_localize(None).to_numpy()
            numbers = (wall - _MONDAY) // np.timedelta64(step.seconds, "s")
        else:
            period = 12 // step.count if step.unit == "month" and 12 % step.count == 0 else 1
            period = 52 if step.seconds == 7 * DAY else period
            since = (grid.start.tz_localize(None).to_datetime64() - _MONDAY) / np.timedelta64(1, "s")
            numbers = round(since / step.seconds) + np.arange(length)
        first = int(numbers.min()) // period
        cycles = np.arange(first, int(numbers.max()) // period + 1 + _CYCLES_AFTER)
        dates = pd.DatetimeIndex(_MONDAY + (cycles * daily).astype("m8[D]"))
        return cls(step, period, daily, first * period, numbers - first * period, dates, days_off)

    @property
    def day(self) -> int:
        """Slots in a day; 1 for coarser data, where every length stated in days is that many steps."""
        return self.period if self.daily else 1

    @property
    def season(self) -> int:
        """Slots after which the series should repeat itself: a week, a year, or 1."""
        return 7 * self.period if self.daily else self.period

    @property
    def years_apart(self) -> int:
        """Years from one slot to the next if that is several, as in a census; otherwise 1."""
        return max(round(self.step.seconds / YEAR), 1)

    def hours(self, count: float) -> int:
        """Slots in `count` hours, at least one."""
        return max(round(count * self.day / 24), 1)

    @property
    def memory(self) -> int:
        """Slots for which an observation still says something about a silent series."""
        return max(_MEMORY_DAYS * DAY // self.step.seconds, 3)

    @cached_property
    def weekday(self) -> Ints:
        """The weekday of each cycle, from 0 for Monday."""
        return self.dates.day_of_week.to_numpy().astype(int)

    @cached_property
    def holiday(self) -> Bools:
        """Whether each cycle is a holiday."""
        return self._of_cycles(self._weeks.holiday) & self.daily

    @cached_property
    def weekend(self) -> Bools:
        """Whether each cycle falls on the weekend of its region and date, even if it is worked."""
        return self._of_cycles(self._weeks.weekend) & self.daily

    @cached_property
    def usual_role(self) -> Ints:
        """The part that each cycle plays in a week without holidays, as a day of a Monday-to-Sunday week.

        The week is turned so that the weekend's last day is Sunday. Where the weekend is Friday and Saturday,
        Thursday plays Friday and Sunday plays Monday. So days stay comparable when a weekend moves.
        """
        weekend = self._weeks.weekend.reshape(-1, 7)
        days_after_weekend = weekend[:, ::-1].argmax(axis=1, keepdims=True)
        roles = (np.arange(7) + days_after_weekend) % 7
        # In the week of a move, the old and the new weekend can join into three days off.
        roles[weekend & np.roll(weekend, -1, axis=1)] = SATURDAY
        return self._of_cycles(roles.ravel()) * self.daily

    @cached_property
    def acts_as(self) -> Ints:
        """The day that each cycle resembles: its `usual_role`, Sunday on a holiday, Wednesday if made up."""
        return np.select([self.holiday, self._make_up], [SUNDAY, WEDNESDAY], self.usual_role)

    @cached_property
    def kind(self) -> Ints:
        """The kind of each cycle: WORKING, FIRST_OFF or LAST_OFF."""
        off = self.holiday | (self.weekend & ~self._make_up)
        return np.select([~off, self.acts_as == SUNDAY], [WORKING, LAST_OFF], FIRST_OFF)

    @cached_property
    def _make_up(self) -> Bools:
        return self._of_cycles(self._weeks.make_up) & self.daily

    @cached_property
    def _weeks(self) -> DayFlags:
        """The flags of the whole weeks, from Monday to Sunday, that hold the cycles."""
        monday = self.dates[0] - pd.Timedelta(days=self.weekday[0])
        sunday = self.dates[-1] + pd.Timedelta(days=SUNDAY - self.weekday[-1])
        return self.days_off.flags(pd.date_range(monday, sunday, unit="s"))

    def _of_cycles(self, by_day: NDArray[Any]) -> NDArray[Any]:
        """Each cycle's entry in an array that runs over the days of `_weeks`."""
        return by_day[self.weekday[0] + (self.dates - self.dates[0]).days.to_numpy()]

    @cached_property
    def _first_open(self) -> Ints:
        """For each position, the lowest slot of that or any later position."""
        return np.minimum.accumulate(self.slots[::-1])[::-1]

    def origin_slot(self, position: int) -> int:
        """The first slot that is not wholly before `position`; in a repeated hour, that hour's start."""
        return int(self._first_open[position])

    def positions(self, slots: Ints) -> Ints:
        """The first position in or after each of `slots`."""
        return np.searchsorted(self._first_open, slots)

    def to_slots(self, values: Floats, start: int = 0) -> Floats:
        """Values by position from `start`, (rows, time), as values by slot: the mean of those known."""
        values = values[:, : len(self.slots) - start]
        slots = self.slots[start : start + values.shape[1]]
        known = np.isfinite(values)
        totals = [np.bincount(slots, row) for row in np.where(known, values, 0)]
        return safe_divide(np.array(totals), np.array([np.bincount(slots, row) for row in known]))


def similar_cycles(labels: Ints, count: int) -> Ints:
    """For each cycle, itself and the `count - 1` before it with the same label, latest first; -1 if none."""
    order = np.argsort(labels, kind="stable")
    ranks = np.argsort(order)[:, None] - np.arange(count)
    cycles = order[np.maximum(ranks, 0)]
    return np.where((ranks >= 0) & (labels[cycles] == labels[:, None]), cycles, -1)


def across_cycles(values: Floats, table: Ints, period: int) -> Floats:
    """For each slot, the same slot of each cycle in that cycle's row of `table`: (rows, time, columns).

    `values` begins with a cycle. A cycle that is -1, or lies beyond the values, gives NaN.
    """
    rows, length = values.shape
    cycles = ceil_divide(length, period)
    padded = np.full((rows, (cycles + 1) * period), np.nan, values.dtype)
    padded[:, :length] = values
    chosen = np.where(table[:cycles] < cycles, table[:cycles], -1)
    index = (chosen[:, None, :] * period + np.arange(period)[:, None]).reshape(-1, table.shape[1])
    return padded.take(index[:length], axis=1)
