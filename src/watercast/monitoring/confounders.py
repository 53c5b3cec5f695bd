"""What else moves a series, and must not raise an alert: the weather that its neighbours share, and rain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.core.arrays import Bools, Floats, fillna, mean, moving_mean, moving_sum, safe_divide, shift
from watercast.core.panel import Covariate
from watercast.core.rain import rain_like
from watercast.monitoring.alert import UP
from watercast.monitoring.daily import YEAR_DAYS, DailyFlows, on_clock
from watercast.monitoring.settings import AlertSettings


def shared_rise(changes: Floats) -> Floats:
    """The rise that more than half of the series reach: `changes` is (series, time), the result (time,).

    It is never negative, and is 0 where fewer than two series are known.
    """
    ordered = np.sort(np.ascontiguousarray(changes.T), axis=1)  # NaN sorts last
    known = np.isfinite(changes).sum(axis=0)
    lower_median = ordered[np.arange(len(ordered)), (known - 1) // 2]
    return np.where(known > 1, np.maximum(lower_median, 0), 0)


def beyond_neighbours(
    candidates: Bools, change: Floats, margin: Floats, per_day: int, settings: AlertSettings
) -> Bools:
    """Those `candidates` that keep most of their margin once the change of the neighbours is discounted.

    Arrays are (series, time), with `per_day` times in a day. `change` and `margin` are shares of the usual
    flow, and are positive in the direction that is tested.
    """
    if len(change) == 1:
        return candidates
    times = np.flatnonzero(candidates.any(axis=0))
    change = change[:, times]
    surplus = change - settings.own_margins * margin[:, times]
    passed = np.zeros_like(candidates)
    passed[:, times] = candidates[:, times] & (surplus > settings.neighbour_factor * shared_rise(change))
    if len(change) <= settings.few_series:
        # Among so few, one neighbour's burst would pass for weather. Ask again without such neighbours.
        has_shifted = moving_sum(passed, settings.neighbour_shift_days * per_day)[:, times] > 0
        shared_by_rest = shared_rise(np.where(has_shifted, np.nan, change))
        is_own = ~has_shifted & (surplus > settings.neighbour_factor * shared_by_rest)
        passed[:, times] |= candidates[:, times] & is_own
    return passed


@dataclass(frozen=True, eq=False)
class Rain:
    """Where rain bears on the flow."""

    wet: Bools  # (series, slots): whether rain may have raised it
    responds: Bools  # (series, days): whether the series has shown that rain does

    @classmethod
    def of(cls, covariates: Sequence[Covariate], days: DailyFlows) -> Self:
        """A slot is wet when the last two days brought more than an average day's rain.

        That holds unless the series has shown that it does not respond to rain. A covariate is rain if it
        is declared so, or has looked like it so far.
        """
        settings = days.settings
        wet, responds = np.zeros(days.values.shape, bool), np.zeros(days.mean.shape, bool)
        storm_slots = settings.storm_days * days.slots_a_day
        for covariate in covariates:
            rain = on_clock(covariate.values, days.calendar, days.end)
            daily_rain = mean(days.by_day(rain))
            is_rain = shift(rain_like(daily_rain), 1, False) | covariate.rain
            if not is_rain.any():
                continue
            usual_rate = fillna(shift(moving_mean(np.maximum(daily_rain, 0), YEAR_DAYS), 1), 0.0)
            average_days_depth = days.slots_a_day * days.by_slot(usual_rate)
            recent_depth = moving_sum(np.where(rain > 0, rain, 0), storm_slots)
            has_rained = moving_sum(rain > 0, storm_slots) > 0  # a count, which rounding cannot leave above 0
            is_storm = has_rained & (recent_depth > average_days_depth)
            response = _response(days, daily_rain)
            wet |= is_storm & days.by_slot(is_rain & ~(response < settings.rain_response))
            responds |= is_rain & (response >= settings.rain_response)
        return cls(wet, responds)

    def explains(self, sign: int, days: DailyFlows) -> Bools:
        """(series, slots): where a rise may be a storm's, or a fall the recession after one."""
        if sign == UP or not self.wet.any():
            return self.wet
        return moving_sum(self.wet, days.settings.recession_days * days.slots_a_day) > 0


def _response(days: DailyFlows, daily_rain: Floats) -> Floats:
    """(series, days): the rise on the last year's wet days, over the usual flow; NaN until there are a few.

    A day's rise is the higher level of that day and the next, less the higher of the two days before.
    The response is the mean of the rises, each weighted by its day's rain.
    """
    level = days.level
    after, before = np.fmax(level, shift(level, -1)), np.fmax(shift(level, 1), shift(level, 2))
    rise = np.clip(safe_divide(after - before, days.usual_flow), -1, 1)
    weight = np.where(np.isfinite(rise) & (daily_rain > 0), daily_rain, 0)
    response = safe_divide(moving_sum(weight * fillna(rise, 0.0), YEAR_DAYS), moving_sum(weight, YEAR_DAYS))
    is_known = moving_sum(weight > 0, YEAR_DAYS) >= days.settings.least_wet_days
    return shift(np.where(is_known, response, np.nan), 2)  # a rise reads the next day, so is known after two
