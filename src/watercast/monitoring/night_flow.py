"""The minimum night flow, when few people draw water and most of what is left is leakage."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watercast.analysis.shift_measures import trailing_median
from watercast.core.arrays import Bools, Floats, moving_sum
from watercast.monitoring.daily import DailyFlows
from watercast.monitoring.weekly import WEEK_DAYS

FEWEST_SLOTS_A_DAY = 6  # with longer slots, none lies wholly in the quiet of the night


@dataclass(frozen=True, eq=False)
class NightFlows:
    """Arrays are (series, days), except `wet`."""

    days: DailyFlows
    wet: Bools  # (series, slots)

    @cached_property
    def lowest(self) -> Floats:
        """The lowest hour before 07:00, for nights that are over; NaN if little was read."""
        days, settings = self.days, self.days.settings
        night_slots = days.calendar.hours(settings.night_end_hour)
        nights = days.by_day(days.values)[..., :night_slots]
        is_over = np.arange(nights.shape[1]) * days.slots_a_day + night_slots <= days.end
        mostly_read = np.isfinite(nights).mean(axis=-1) > settings.least_night_read
        usable = mostly_read & is_over & (days.slots_a_day >= FEWEST_SLOTS_A_DAY)
        return np.where(usable, np.fmin.reduce(nights, axis=-1), np.nan)

    @cached_property
    def dry(self) -> Floats:
        """`lowest`, without the nights that rain may have raised."""
        after_rain = moving_sum(self.days.by_day(self.wet).sum(axis=-1), self.days.settings.drying_days) > 0
        return np.where(after_rain, np.nan, self.lowest)

    @cached_property
    def weekly(self) -> Floats:
        """The median of the last seven dry nights."""
        return mostly_known_median(self.dry, WEEK_DAYS)


def mostly_known_median(daily: Floats, count: int) -> Floats:
    """The median of the `count` days that end with each day, where most of them are known."""
    return trailing_median(daily, count, least_known=count // 2 + 1)
