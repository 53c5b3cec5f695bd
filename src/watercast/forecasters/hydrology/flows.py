"""A series as the water balance sees it: in multiples of its mean, and without the week's own pattern."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, Ints, centred_mean, fillna, mean, median, resize, safe_divide
from watercast.core.calendar import Calendar
from watercast.forecasters.base import Fitted

LOW_FLOW = 0.05  # of the mean. It is added before a logarithm or a root is taken, as a flow may be zero.
_PATTERN_WEEKS = (26, 104)  # that give the weekly pattern, in sub-daily and in daily data
_REAL_PATTERN = 0.6  # the least correlation between the patterns of the odd and the even days or weeks


def log_flow(flow: Floats) -> Floats:
    """The logarithm in which errors are alike in droughts and in floods."""
    return np.log(np.maximum(flow, 0) + LOW_FLOW)


@dataclass(frozen=True, eq=False)
class FlowScale(Fitted):
    """relative flow = (reading - pattern - zero) / unit."""

    zero: float
    unit: float
    pattern: Floats  # (slots of a week,): sewage's own rise and fall; nothing, in a river

    @classmethod
    def of(cls, history: History, series: int) -> Self:
        """The scale of one series, which must vary.

        A flow is measured from zero. A level above some datum, or a sewer that is never near empty, is
        measured from as far below its lowest reading as that lies below its mean.
        """
        readings = np.where(history.observed[series], history.values[series], np.nan)
        pattern = _weekly_pattern(readings, history.calendar)
        lowest, usual = np.nanmin(readings), mean(readings)
        zero = float(2 * lowest - usual)
        zero = max(zero, 0.0) if lowest >= 0 else zero
        return cls(zero, float(usual - zero), pattern)

    def relative(self, readings: Floats, slots: Ints) -> Floats:
        """The relative flows for the `readings` at `slots`."""
        return np.maximum(readings - self.pattern[slots % len(self.pattern)] - self.zero, 0) / self.unit

    def readings(self, logarithms: Floats, slots: Ints) -> Floats:
        """The readings at `slots` whose relative flows have these `logarithms`, as from `log_flow`."""
        relative = np.maximum(np.exp(logarithms) - LOW_FLOW, 0)
        return self.zero + self.unit * relative + self.pattern[slots % len(self.pattern)]


def _weekly_pattern(readings: Floats, calendar: Calendar) -> Floats:
    """The pattern of the day, plus what the day of the week adds to it. A flow that stops has none.

    Each is measured against a moving mean of its own length, which takes out most of a storm.
    """
    day, week = calendar.day, calendar.season
    if (readings == 0).any():
        return np.zeros(week)
    weeks = -(-len(readings) // week)
    recent = resize(readings, weeks * week)[-_PATTERN_WEEKS[day == 1] * week :]
    day_means = centred_mean(recent, day)
    by_time_of_day = np.tile(_repeating(recent - day_means, day), 7)
    by_weekday_and_time = _repeating(recent - day_means - np.resize(by_time_of_day, len(recent)), week)
    return by_time_of_day + by_weekday_and_time + _repeating(day_means - centred_mean(recent, week), week)


def _repeating(departures: Floats, period: int) -> Floats:
    """(period,): the median at each phase, about its mean; zero unless the odd and even cycles agree."""
    cycles = departures.reshape(-1, period)

    def pattern_of(some_cycles: Floats) -> Floats:
        medians = median(some_cycles.T)
        return fillna(medians - mean(medians), 0.0)

    odd, even = pattern_of(cycles[::2]), pattern_of(cycles[1::2])
    correlation = safe_divide(odd @ even, np.linalg.norm(odd) * np.linalg.norm(even), 0.0)
    return pattern_of(cycles) if correlation > _REAL_PATTERN else np.zeros(period)
