"""A small network that was trained once, on made-up demand, and ships with the package."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, Ints, ceil_divide, centred_mean, mean
from watercast.features.recent_days import PAST_DAYS, RecentDays
from watercast.forecasters.base import FitFree, Fitted, Needs, Quantiles
from watercast.forecasters.neural.day_attention import PROBABILITIES, DayAttention

WEIGHTS_FILE = Path(__file__).with_name("similar_days.npz")
_MOST_TIMES = 96  # of the day that the network was trained on; finer slots are averaged in bins
_DAYS_AT_ONCE = 14  # that are forecast, to bound the memory of a long horizon


@dataclass(frozen=True)
class SimilarDays(FitFree, Fitted):
    """A small pretrained network that weighs the last eight weeks' days, for each time of day."""

    needs: ClassVar[Needs] = Needs(
        seasons=0.5, readings=7, learns=False, seasonal=True, cadences=("sub-daily", "daily"), view="neutral"
    )

    def __call__(self, history: History) -> Quantiles | Floats:
        """The quantiles; or, from bins, only the median, since a bin's mean varies less than its slots."""
        day = history.calendar.day
        times = max(count for count in range(1, _MOST_TIMES + 1) if day % count == 0)
        quantiles = _forecast(history, times)
        if times == day:
            return Quantiles(PROBABILITIES, quantiles[..., : history.horizon])
        median, bin_size = quantiles[PROBABILITIES.index(0.5)], day // times
        interpolated = centred_mean(median.repeat(bin_size, axis=-1), bin_size)
        return interpolated[:, : history.horizon]


def _forecast(history: History, times: int) -> Floats:
    """(probabilities, series, bins): whole days from the origin, with so many bins in each."""
    calendar, day = history.calendar, history.calendar.day
    days = np.arange(-PAST_DAYS, ceil_divide(history.horizon, day))
    slots = history.origin + day * days + np.arange(day)[:, None]
    slots = slots.reshape(times, day // times, len(days))
    recent = RecentDays.of(_readings(history, slots[..., :PAST_DAYS]))

    cycles = np.maximum(slots[None, :, 0], 0) // day
    kind, acts_as = calendar.kind[cycles], calendar.acts_as[cycles]
    ahead = days[PAST_DAYS:]
    blocks = np.array_split(ahead, ceil_divide(len(ahead), _DAYS_AT_ONCE))
    departures = np.concatenate([_network()(recent.inputs(kind, acts_as, block)) for block in blocks], axis=2)
    by_lead = recent.restore(departures).transpose(3, 0, 2, 1)
    return by_lead.reshape(len(PROBABILITIES), len(history.values), -1)


def _readings(history: History, slots: Ints) -> Floats:
    """(series, times of day, days): the mean reading in each bin of `slots`, (times of day, bin, days).

    The network was trained with gaps, so filled values serve only at a time of day that is never read.
    """
    inside = np.maximum(slots, 0)
    values = np.where(slots >= 0, history.values[:, inside], np.nan)
    readings = mean(np.where(history.observed[:, inside], values, np.nan), axis=2)
    never_read = np.isnan(readings).all(axis=-1, keepdims=True)
    return np.where(never_read, mean(values, axis=2), readings) if never_read.any() else readings


@cache
def _network() -> DayAttention:
    with np.load(WEIGHTS_FILE) as stored:
        return DayAttention({name: weights.astype(np.float32) for name, weights in stored.items()})
