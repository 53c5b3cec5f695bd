"""The adjusted flow: readings without their daily and weekly pattern, in which a burst is a plain jump."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from watercast.core.arrays import Floats, Ints, fillna, median
from watercast.core.calendar import across_cycles
from watercast.monitoring.daily import DailyFlows


@dataclass(frozen=True, eq=False)
class AdjustedFlows:
    """The adjusted flow from `first_day` on. It keeps the series' unit and its general level.

    Arrays are (series, slots) and begin at `first_slot`. Each value uses only its own slot and earlier
    ones. They are in single precision, since a thousand series may be searched for years.
    """

    days: DailyFlows
    first_day: int
    pattern: Floats  # what was taken off, which is known at the start of each day
    values: Floats

    @classmethod
    def of(cls, days: DailyFlows, first_day: int) -> Self:
        """Each reading less the usual shape of its day and less its weekday's effect.

        The usual shape is the mean of two medians: over earlier days of the same kind, which are recent,
        and over earlier days of the same weekday, which know its habits. Each of those days is taken about
        its own mean. About its week's mean, a level shift would echo through the shape for weeks.
        """
        calendar, settings = days.calendar, days.settings
        oldest_day = max(first_day - settings.oldest_similar_days, 0)
        readings = days.values[:, oldest_day * calendar.day :].astype(np.float32)
        shapes = readings - days.by_slot(days.mean[:, oldest_day:].astype(np.float32))
        wanted = slice((first_day - oldest_day) * calendar.day, None)

        def median_shape(labels: Ints, count: int) -> Floats:
            similar = np.maximum(days.similar_days(labels, count)[oldest_day:] - oldest_day, -1)
            return median(across_cycles(shapes, similar, calendar.day)[:, wanted])

        kind_shape = median_shape(calendar.kind, settings.similar_days)
        weekday_shape = median_shape(calendar.acts_as, settings.shape_weekdays)
        pattern = fillna((kind_shape + weekday_shape) / 2, kind_shape)
        pattern += days.by_slot(days.weekday_effect[:, first_day:].astype(np.float32))
        return cls(days, first_day, pattern, readings[:, wanted] - pattern)

    @property
    def first_slot(self) -> int:
        """The slot of the whole history at which the arrays begin."""
        return self.first_day * self.days.slots_a_day

    def between(self, series: int, start: int, end: int) -> Floats:
        """One series' values from `start` to before `end`, which are slots of the whole history."""
        return self.values[series, start - self.first_slot : end - self.first_slot]

    def at(self, series: int, positions: slice) -> Floats:
        """One series' single readings, each less the pattern of its slot; NaN where its slot is left out."""
        columns = self.days.calendar.slots[: self.days.readings.shape[1]][positions] - self.first_slot
        is_left_out = np.isnan(self.values[series, columns]) & (self.first_slot + columns < self.days.end)
        adjusted = self.days.readings[series, positions] - self.pattern[series, columns]
        return np.where(is_left_out, np.nan, adjusted)

    @cached_property
    def usual_flow(self) -> Floats:
        """`DailyFlows.usual_flow` at each slot."""
        return self.days.by_slot(self.days.usual_flow[:, self.first_day :].astype(np.float32))

    @cached_property
    def daily_median(self) -> Floats:
        """(series, days): the median of each day that is over and was mostly read."""
        unknown = np.isnan(self.days.mean[:, self.first_day :])
        return np.where(unknown, np.nan, median(self.days.by_day(self.values)))
