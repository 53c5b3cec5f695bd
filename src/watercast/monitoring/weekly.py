"""How long a level shift can stay open, judged on weekly levels alone.

These need no window tests, so they are known for the whole history. They bound how far an update looks back.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watercast.analysis.shift_measures import trailing_median
from watercast.core.arrays import Bools, Floats, ffill, fillna, median, shift
from watercast.monitoring.alert import DOWN, NEVER, UP
from watercast.monitoring.daily import DailyFlows, usual_before
from watercast.monitoring.level_shifts import LevelShift

WEEK_DAYS = 7
MOST_OF_WEEK = 4  # days, which decide a week's median


@dataclass(frozen=True, eq=False)
class WeeklyLevels:
    """Medians of the daily levels. Arrays are (series, days)."""

    days: DailyFlows
    is_drainage: Bools  # whether the series is a sewer or a river, as known on each day

    @cached_property
    def level(self) -> Floats:
        """The median of the week that ends with each day, where that day is over and most are known."""
        level = trailing_median(self.days.level, WEEK_DAYS, least_known=MOST_OF_WEEK)
        level[:, self.days.complete_days :] = np.nan
        return level

    @cached_property
    def week_before(self) -> Floats:
        """The latest weekly level before each day; at first, the median of the few days there are."""
        return fillna(shift(ffill(self.level), 1), usual_before(self.days.mean, WEEK_DAYS))

    @cached_property
    def month_before(self) -> Floats:
        """The median of the four weeks before each day."""
        return usual_before(self.days.level, self.days.settings.month_days)

    def is_drainage_at(self, level_shift: LevelShift) -> bool:
        """Whether a shift's series was known to be a sewer or a river when it was raised."""
        return bool(self.is_drainage[level_shift.series, level_shift.raised // self.days.slots_a_day])

    def deadline(self, level_shift: LevelShift, may_end_lull: bool = False) -> int:
        """The slot at which a shift is over, whatever single readings say; NEVER if none is known yet.

        That is the end of the first whole week, after the shift's first day, that is back near the level of
        the week before the shift. A drop is over after 26 weeks at the latest, and a shift in a sewer or a
        river after two.

        The week before a rise may have been a lull, as over Christmas, to which the flow will never return.
        With `may_end_lull`, the median of the eight weeks before counts in its place if that is higher.
        """
        settings, series = self.days.settings, level_shift.series
        start_day = level_shift.start // self.days.slots_a_day
        later_levels = self.level[series, start_day + WEEK_DAYS :]
        before = self.week_before[series, start_day]
        if may_end_lull and start_day:
            two_months = self.days.level[series, max(start_day - 2 * settings.lull_days, 0) : start_day]
            before = np.fmax(before, median(two_months))
        remaining = level_shift.sign * (later_levels - before)
        tolerance = settings.weekly_tolerance * self.days.usual_flow[series, start_day]
        back = np.flatnonzero(remaining <= tolerance)

        last_days = [start_day + WEEK_DAYS + int(back[0])] if len(back) else []
        if level_shift.sign == DOWN:
            last_days.append(start_day + settings.settled_days)
        if self.is_drainage_at(level_shift):
            last_days.append(start_day + settings.longest_rise_days)
        return self.days.last_slot(min(last_days)) if last_days else NEVER

    def earliest_open_start(self, series: int, day: int, drop_days: int) -> int:
        """The earliest day on which a shift could have begun that has not met its `deadline` by `day`.

        This tries every day as a start. A shift from that day could still be open if no weekly level since
        has come back to the level before it. Drops are looked for only in the last `drop_days`.
        """
        earliest = max(day - WEEK_DAYS, 0)  # a younger shift has had no whole week yet
        for sign, first_day in ((UP, 0), (DOWN, max(day - drop_days, 0))):
            levels = fillna(sign * self.level[series, first_day + WEEK_DAYS : day], np.inf)
            nearest_since = np.minimum.accumulate(levels[::-1])[::-1]
            starts = slice(first_day, first_day + len(levels))
            remaining = nearest_since - sign * self.week_before[series, starts]
            tolerance = self.days.settings.weekly_tolerance * self.days.usual_flow[series, starts]
            still_open = np.flatnonzero(remaining > tolerance)
            if len(still_open):
                earliest = min(earliest, first_day + int(still_open[0]))
        return earliest
