"""From the experts' forecasts at a trail of origins to one forecast and its intervals."""

from dataclasses import dataclass

import numpy as np

from watercast.arrays import Floats, Ints, either, ratio
from watercast.calendar import Calendar
from watercast.combine.boa import BOA, aggregate
from watercast.combine.intervals import error_quantiles
from watercast.combine.pooled import pooled_quantiles
from watercast.combine.selection import choose
from watercast.evaluation.method import Method
from watercast.forecasters.base import SLOW_STEPS


@dataclass(frozen=True)
class Trail:
    """Evenly spaced origins, ending with the one to issue at."""

    experts: Floats  # (origins, experts, series, leads); the first expert is the naive one
    tilts: Floats  # (origins, experts, series)
    outcomes: Floats  # (origins, series, leads); NaN unless known at the last origin
    stride: int

    @property
    def delay(self) -> Ints:
        """The number of origins after which each lead's outcome is known."""
        return np.arange(self.outcomes.shape[-1]) // self.stride + 1


def combine(trail: Trail, method: Method, calendar: Calendar) -> tuple[Floats, Floats]:
    """The forecast at each origin, like the outcomes, and the weights behind it, like the experts."""
    pool = np.s_[:, len(method.experts) - len(method.pool) :]
    experts, prior = trail.experts[pool], np.array([expert.prior for expert in method.pool])
    weights = np.zeros_like(trail.experts)
    if method.choose:
        weights[pool] = choose(
            experts, trail.outcomes, prior, trail.delay, for_all=method.choose == "consistent"
        )
        return ratio((weights * either(trail.experts, 0.0)).sum(axis=1), weights.sum(axis=1)), weights
    # Weights are smoothed over about two days, three hours, half a day or a week, as proves best.
    penalties = dict.fromkeys(float(calendar.hours(hours) ** 2) for hours in (48, 3, 12, 200))
    settings = BOA(smoothing=tuple(penalties), forget=0.02, fixed_share=0.002, gain=2)
    learned = aggregate(
        experts[..., None, :], trail.outcomes, prior, settings, trail.delay, trail.tilts[pool]
    )
    weights[pool] = learned.weights[..., 0, :]
    ends = np.fmin.reduce(experts, axis=1), np.fmax.reduce(experts, axis=1)  # rounding can overstep them
    return np.clip(learned.forecasts[..., 0, :], *ends), weights


def quantiles(trail: Trail, forecasts: Floats, calendar: Calendar) -> Floats:
    """The bounds less the forecast at the last origin. Before the pool could run, naive errors stand in."""
    forecasts = either(forecasts, trail.experts[:, 0])
    errors = trail.outcomes - forecasts
    if calendar.step.cadence in SLOW_STEPS:
        return pooled_quantiles(errors, forecasts, calendar.season, trail.stride)
    half_life = max(14 * calendar.day / trail.stride, 2 if calendar.day > 1 else 8)
    return error_quantiles(errors, trail.delay, calendar.day, half_life)
