"""The rain that may fall, given one forecast of it.

Each day of the forecast either *holds* or fails, and it holds less often as the lead grows. A day that fails
gets the rain of a day from the season's past, so a forecast storm may not come, and a dry day may turn wet.
A day that holds gets the forecast's rain, some hours early or late, times two log-normal factors with a mean
of 1. One is for the whole day. The other is for each burst, and varies most where little rain is forecast,
since a shower is hit or miss. No number here has a unit of rain.
"""

from dataclasses import dataclass, replace

import numpy as np

from watercast.core.arrays import Floats, Ints, ceil_divide, fillna, mean, safe_divide

_BURST_HOURS = 6  # over which finer rain is added up, about the time that a front takes to pass
_SCALES = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5)  # of the typical error, among which kept forecasts choose
_PRIOR_WET_DAYS = 10  # the weight of the typical error against kept forecasts, about a month's
_SCORED_DRAWS = 64  # for each kept forecast


@dataclass(frozen=True)
class RainError:
    """How far the rain strays from its forecast."""

    first_day_holds: float  # the chance of that
    holding_days: float  # the lead at which the chance has fallen by the factor e, along a bell curve
    spread: float  # the standard deviation of a day's factor
    patchiness: float  # the same of a burst's, if it brings as much rain as the season's mean day
    timing_hours: float  # the standard deviation of the shift in time
    bias: float = 1.0  # the rain that falls over the rain that is forecast, in the long run

    def outcomes(self, forecast: Floats, past: Floats, day: int, seed: int = 0) -> Floats:
        """One outcome for each stretch of `past` rain, (draws, rows, leads), with `day` leads in a day.

        `forecast` is (rows, leads). Its rows, such as the gauges of one town, err together.
        """
        random, (draws, _, length) = np.random.default_rng(seed), past.shape
        leads = np.arange(length)
        day_of_lead, burst_of_lead = leads // day, leads // _burst_length(day)

        def factor(deviation: Floats | float, period_of_lead: Ints) -> Floats:
            scores = random.standard_normal((draws, 1, period_of_lead[-1] + 1))[..., period_of_lead]
            log_variance = np.log1p(np.square(deviation))
            return np.exp(np.sqrt(log_variance) * scores - log_variance / 2)

        mean_day = day * past.mean(axis=(0, 2))[:, None]
        smallness = safe_divide(mean_day, _burst_totals(forecast, day)[:, burst_of_lead], 0.0)
        rain = self.bias * forecast * factor(self.spread, day_of_lead)
        rain *= factor(self.patchiness * np.sqrt(smallness), burst_of_lead)

        leads_late = np.round(self.timing_hours * random.standard_normal((draws, 1, 1)) * day / 24)
        mirrored = np.pad(leads, length, "symmetric")  # so that the rain near either end is not lost
        sources = mirrored[length + leads - leads_late.clip(-length, length).astype(int)]
        rain = np.take_along_axis(rain, sources, axis=-1)

        chance = self.first_day_holds * np.exp(-((day_of_lead / self.holding_days) ** 2))
        holds = random.random((draws, 1, day_of_lead[-1] + 1))[..., day_of_lead] < chance
        return np.where(holds, rain, past)

    def scaled(self, scale: float) -> "RainError":
        """With errors about `scale` times as large. At 0 the forecast comes true."""
        return replace(
            self,
            first_day_holds=self.first_day_holds ** (scale**2),
            holding_days=self.holding_days / scale if scale else np.inf,
            spread=self.spread * scale,
            patchiness=self.patchiness * scale,
            timing_hours=self.timing_hours * scale,
        )

    def refined(self, forecasts: Floats, fallen: Floats, past: Floats, day: int) -> "RainError":
        """This error, moved towards that of some kept `forecasts` by as much as they have seen of rain.

        They and the rain that has `fallen` since are (forecasts, leads), with NaN where unknown, and `past`
        is (draws, leads). The bias is the ratio of their totals, and the scale is the one that scores best.
        """
        is_known = np.isfinite(forecasts + fallen)
        forecasts, fallen = np.where(is_known, forecasts, 0.0), np.where(is_known, fallen, np.nan)
        # A day counts once, however many of the forecasts cover it.
        first_day_totals = fillna(forecasts + fallen, 0.0)[:, :day].sum(axis=1) / 2
        wet_days = np.count_nonzero(first_day_totals > day * past.mean())
        if not wet_days:
            return self
        say = wet_days / (wet_days + _PRIOR_WET_DAYS)
        bias = 1 + say * (float(safe_divide(np.nansum(fallen), forecasts.sum(), 1.0)) - 1)
        unbiased = replace(self, bias=bias)

        # Each kept forecast is one row, set against other stretches of the past than its neighbours are.
        turns = np.arange(_SCORED_DRAWS)[:, None] + _SCORED_DRAWS * np.arange(len(forecasts))
        past_by_row = past[turns % len(past)]
        scores = [
            rain_score(unbiased.scaled(scale).outcomes(forecasts, past_by_row, day), fallen, day)
            for scale in _SCALES
        ]
        return unbiased.scaled(1 + say * (_SCALES[int(np.argmin(scores))] - 1))


# Fitted by benchmarks/rain.py to a year of KNMI's hourly forecasts at Den Bosch, and of GraphCast's daily
# ones at three catchments. See docs/rain.md.
SUB_DAILY = RainError(first_day_holds=0.85, holding_days=9.7, spread=0.34, patchiness=1.4, timing_hours=2.3)
DAILY = RainError(first_day_holds=0.88, holding_days=9.7, spread=0.5, patchiness=0.61, timing_hours=0)


def rain_score(outcomes: Floats, fallen: Floats, day: int) -> float:
    """The mean CRPS of each burst's total in `outcomes`, (draws, rows, leads), against what has `fallen`."""
    drawn, real, count = _burst_totals(outcomes, day), _burst_totals(fallen, day), len(outcomes)
    rank_weights = (2 * np.arange(count) + 1 - count) / (count * (count - 1))
    half_mean_difference = np.tensordot(rank_weights, np.sort(drawn, axis=0), 1)
    return float(mean((np.abs(drawn - real).mean(axis=0) - half_mean_difference).ravel()))


def _burst_length(day: int) -> int:
    return ceil_divide(_BURST_HOURS * day, 24)


def _burst_totals(rain: Floats, day: int) -> Floats:
    return np.add.reduceat(rain, np.arange(0, rain.shape[-1], _burst_length(day)), axis=-1)
