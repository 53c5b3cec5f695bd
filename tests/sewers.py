"""A sewer whose dry-weather flow and response to each storm are known."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from synthetic import MONDAY, pattern

FLOW, RAIN = "inflow (L/s)", "rain (mm)"
# What a user would give, with the last two days as the horizon.
OPTIONS = {"target": "inflow", "known_ahead": "all", "models": "profile", "horizon": "2d"}
HORIZON = 48
_STORM_EVERY = 6 * 24  # hours, on average; each has receded before the next


class Sewer(NamedTuple):
    data: pd.DataFrame  # time, flow and rain; the flow stops two days before the rain, in which a storm falls
    dry_weather: np.ndarray
    response: np.ndarray
    storms: pd.DataFrame  # ds, hours, rain, volume (m³) and peak


def _triangle(to_peak, length):
    """A unit hydrograph, as in the RTK method. The product's own model has reservoirs instead."""
    shape = np.interp(np.arange(length) + 0.5, [0, to_peak, length], [0, 1, 0])
    return shape / shape.sum()


def sewer(weeks=14, *, seed=0, start=MONDAY, tz=None):
    """Each storm runs off by its own factor, of 0.7 to 1.3, which no model of the rain can know."""
    random = np.random.default_rng(seed)
    times = pd.date_range(start, periods=weeks * 168, freq="h", tz=tz)
    dry_weather = pattern(times, 100.0) * random.normal(1, 0.02, len(times))
    unit_response = 60 * (np.pad(_triangle(2, 8), (0, 40)) + _triangle(8, 48))  # L/s in each hour, for 1 mm
    regular = np.arange(len(times) - 40, 48, -_STORM_EVERY)[::-1]
    starts = regular - random.integers(0, 48, len(regular)) * (regular < regular[-1])
    rain, response, storms = np.zeros(len(times)), np.zeros(len(times)), []
    for first in starts:
        depths = random.uniform(2, 5, random.integers(4, 8)).round(1)
        own = (np.convolve(depths, unit_response) * random.uniform(0.7, 1.3))[: len(times) - first]
        rain[first : first + len(depths)], response[first : first + len(own)] = depths, own
        peak = (dry_weather[first : first + len(own)] + own).max()
        storms.append((times[first], len(depths), depths.sum(), own.sum() * 3.6, peak))
    flow = np.r_[(dry_weather + response)[:-HORIZON], np.full(HORIZON, np.nan)]
    data = pd.DataFrame({"time": times, FLOW: flow, RAIN: rain})
    columns = ["ds", "hours", "rain", "volume", "peak"]
    return Sewer(data, dry_weather, response, pd.DataFrame(storms, columns=columns))
