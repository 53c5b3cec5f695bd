"""Which forecasts reach years ahead, and how uncertain growth alone makes them."""

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, fillna
from watercast.core.grid import DAY, Span
from watercast.features.trajectories import Trajectories, driver_readings
from watercast.forecasters.annual.long_trend import long_trend

# Seconds: just over two years. Beyond it growth matters most, and the direct models have seen no such lead.
_LONGEST_MONTHLY_HORIZON = 750 * DAY


def is_long_range(step: Span, horizon: int) -> bool:
    """Whether growth decides a forecast of `horizon` steps: any annual one, and a long monthly one."""
    is_long = horizon * step.seconds > _LONGEST_MONTHLY_HORIZON
    return step.cadence == "annual" or (step.cadence == "monthly" and is_long)


def growth_std(history: History) -> Floats | None:
    """(series, horizon): the standard deviation of the long trend, over its size. None at short range.

    Where a population is taken as known but stops short, the doubt about the rest of it is added. Past
    errors cannot show that doubt, since the population was known at every past origin.
    """
    if not is_long_range(history.calendar.step, history.horizon):
        return None
    std = history.shared(long_trend).relative_std
    for driver in history.drivers:
        if driver.population and driver.known_ahead:
            trajectories = Trajectories.of(driver_readings(history, driver), history.calendar)
            std = np.hypot(std, fillna(trajectories.outlook(0).std[:, -history.horizon :], 0.0))
    return std
