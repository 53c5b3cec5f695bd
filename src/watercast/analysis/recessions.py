"""Telling a river from its readings alone: it rises in a few steep days, and recedes over many."""

import numpy as np

from watercast.core.arrays import Bools, Floats, ceil_divide, mean, resize, shift
from watercast.core.grid import DAY
from watercast.core.panel import Panel

_LEAST_EVIDENCE = 2.5  # standard deviations by which falls outnumber rises; chance gives that under 1 in 100
# The mean change over a day, as a share of that over a week. Rivers have 0.2 to 0.55. Demand, which has
# independent noise and repeats each week, has 0.6 or more.
_MOST_DAILY_CHANGE = 0.6
_LEAST_RANGE = 1.5  # the 95th percentile of the daily means, over the 5th


def has_recessions(panel: Panel) -> Bools:
    """(series,): whether each series behaves like a river, or like a sewer that takes in storms.

    Its daily means must fall on clearly more days than they rise, change little from day to day, and range
    widely. Data coarser than a day cannot show that.
    """
    if panel.grid.step.seconds > DAY:
        return np.zeros(len(panel.ids), bool)
    steps_in_day = DAY // panel.grid.step.seconds
    days = ceil_divide(panel.length, steps_in_day)
    by_day = resize(panel.kept, days * steps_in_day).reshape(len(panel.ids), days, steps_in_day)
    return np.array([_recedes(daily_means) for daily_means in mean(by_day)])


def _recedes(daily_means: Floats) -> bool:
    over_day, over_week = (daily_means - shift(daily_means, days) for days in (1, 7))
    falls, rises = (over_day < 0).sum(), (over_day > 0).sum()
    if falls - rises <= _LEAST_EVIDENCE * np.sqrt(falls + rises):
        return False
    low, high = np.nanquantile(daily_means, [0.05, 0.95])
    is_smooth = mean(np.abs(over_day)) < _MOST_DAILY_CHANGE * mean(np.abs(over_week))
    return bool(is_smooth and low >= 0 and high >= _LEAST_RANGE * low)
