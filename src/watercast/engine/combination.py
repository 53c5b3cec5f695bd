"""From the pool's forecasts at a run of origins to one forecast at each, with the weights behind it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from watercast.combine.boa import BOA, aggregate
from watercast.combine.by_horizon import horizon_weights
from watercast.combine.fixed import limited_weight
from watercast.combine.next_year import share_of_move
from watercast.combine.performance import PerformanceSettings, performance_weights
from watercast.combine.selection import choose
from watercast.combine.stepwise import select
from watercast.core.arrays import Bools, Floats, fillna, mean, safe_divide
from watercast.core.calendar import Calendar
from watercast.core.errors import InputError
from watercast.options.combining import WeightOptions
from watercast.uncertainty.window import outcome_delay

# The penalties among which plain BOA chooses, spanning those of Berrisch and Ziel (2023). The first serves
# until there are outcomes, and in the selection of a subset.
_PLAIN_PENALTIES = (2.0**11, 2.0**15, 2.0**7, 2.0**3, 0.0)


@dataclass(frozen=True)
class CombinationSettings:
    """How the pool is combined. The numbers were chosen on the Battle's origins before 2022-07-25."""

    choose: str | None = None  # "best" or "consistent" to use one model; None to blend
    select: bool = False  # blend a subset, chosen stepwise for each series
    by_performance: bool = True  # multiply BOA's weights by those from errors pooled over leads and series
    by_horizon: bool = False  # for years ahead: weigh by the errors at about each lead, and not by BOA
    smoothing_hours: tuple[float, ...] = (48, 3)  # of the weights across leads; each series takes the better
    forget: float = 0.02  # the share of BOA's regret that is forgotten at each origin
    penalties: tuple[float, ...] = ()  # if given, these smooth the weights, and not `smoothing_hours`
    fixed_share: float = 0.0  # of BOA's weight, that is spread evenly
    gain: float = 1.0  # scales BOA's learning rate
    performance: PerformanceSettings = field(default_factory=PerformanceSettings)

    @classmethod
    def of(cls, options: WeightOptions, default: str = "performance") -> Self:
        """Check and read the options. Plain BOA, as in profoc, forgets nothing unless it is told to."""
        method = (options.combine or default).lower()
        if method not in ("performance", "boa"):
            problem = f'"{options.combine}" is no way to combine.'
            raise InputError(problem, "Write performance or boa.", option="combine")
        usual = cls(by_performance=False, forget=0, penalties=_PLAIN_PENALTIES) if method == "boa" else cls()
        return cls(
            by_performance=usual.by_performance,
            forget=usual.forget if options.boa_forget is None else options.boa_forget,
            penalties=options.boa_smoothing or usual.penalties,
            fixed_share=options.boa_fixed_share or usual.fixed_share,
            gain=options.boa_gain or usual.gain,
        )

    def for_years_ahead(self) -> Self:
        """These settings with the weights `by_horizon`, unless BOA was asked for or tuned."""
        is_usual = replace(self, choose=None, select=False) == CombinationSettings()
        return replace(self, by_horizon=is_usual)

    @property
    def is_plain_boa(self) -> bool:
        """Whether BOA alone sets the weights."""
        return not (self.by_performance or self.choose)

    def boa(self, calendar: Calendar) -> BOA:
        """The settings of BOA itself. Smoothing over a width in slots takes a penalty of its square."""
        widths = [calendar.hours(hours) if hours else 0 for hours in self.smoothing_hours]  # 0 for none
        penalties = self.penalties or [float(width**2) for width in widths]
        distinct = tuple(dict.fromkeys(penalties))
        return BOA(smoothing=distinct, forget=self.forget, fixed_share=self.fixed_share, gain=self.gain)


@dataclass(frozen=True)
class Combination:
    """At each origin, from the outcomes that were known by then."""

    forecasts: Floats  # (origins, series, leads)
    weights: Floats  # (origins, experts, series, leads)
    learned: "Combination | None" = None  # as it was before any expert was added at a fixed weight

    @classmethod
    def of(cls, experts: Floats, weights: Floats) -> "Combination":
        """The mean of `experts` under `weights`, kept within their range, which rounding can overstep."""
        forecasts = safe_divide((weights * fillna(experts, 0.0)).sum(axis=1), weights.sum(axis=1))
        return cls(np.clip(forecasts, np.fmin.reduce(experts, 1), np.fmax.reduce(experts, 1)), weights)

    def disagreement(self, experts: Floats) -> Floats:
        """The experts' weighted mean distance from the forecast, like `forecasts`.

        Experts of fixed weight are left out, so that the last origin compares with those before it.
        """
        if self.learned:
            return self.learned.disagreement(experts)
        return (self.weights * fillna(np.abs(experts - self.forecasts[:, None]), 0.0)).sum(axis=1)

    def cautious_next_year(self, experts: Floats, outcomes: Floats) -> "Combination":
        """The combination drawn towards the first expert, which is last year's value, at the first lead."""
        last_values = experts[:, 0, :, 0]
        share = share_of_move(self.forecasts[..., 0], last_values, outcomes[..., 0])
        share = np.where(np.isnan(last_values), 1, share)
        weights = self.weights.copy()
        weights[..., 0] *= share[:, None]
        weights[:, 0, :, 0] += 1 - share
        return Combination.of(experts, weights)

    def with_fixed(
        self, expert: int, weight: float, latest: Floats, outcomes: Floats, giving_way: Bools
    ) -> "Combination":
        """The combination with one more expert at the last origin, where `latest` has every forecast.

        It takes `weight` as a share of the weights of the experts that are `giving_way`, (experts,).
        """
        forecasts, weights = self.forecasts.copy(), self.weights.copy()
        usual_error = mean(np.abs(outcomes - forecasts), axis=(0, 2))[:, None]
        available = weights[-1, giving_way].sum(axis=0)
        taken = limited_weight(weight * available, latest[expert], forecasts[-1], usual_error)
        weights[-1, giving_way] *= 1 - safe_divide(taken, available, 0.0)
        weights[-1, expert] = taken
        blended = (weights[-1] * fillna(latest, 0.0)).sum(axis=0)
        forecasts[-1] = np.where(taken > 0, blended, forecasts[-1])
        return Combination(forecasts, weights, self.learned or self)


def combine(
    experts: Floats,
    outcomes: Floats,
    spacing: int,
    priors: Floats,
    prior_multipliers: Floats | float,
    calendar: Calendar,
    settings: CombinationSettings,
) -> Combination:
    """Combine `experts`, (origins, experts, series, leads), whose origins are `spacing` slots apart.

    `outcomes` is (origins, series, leads), with NaN wherever it must teach nothing. Each expert starts from
    its entry in `priors`, times `prior_multipliers`, which broadcasts against `experts`.
    """
    delay = outcome_delay(outcomes.shape[-1], spacing)
    if settings.choose:
        weights = choose(experts, outcomes, priors, delay, for_all=settings.choose == "consistent") * 1.0
        return Combination.of(experts, weights)

    boa = settings.boa(calendar)
    if settings.select:
        subset = select(experts, outcomes, delay, calendar.day, BOA(smoothing=boa.smoothing[:1]))
        experts = np.where(subset, experts, np.nan)
    multipliers = np.broadcast_to(prior_multipliers, experts.shape)
    if settings.by_horizon:
        starting = priors[:, None, None] * multipliers
        weights = horizon_weights(experts, outcomes, starting, delay, spacing, calendar.season)
        return Combination.of(experts, weights)
    if settings.by_performance:
        multipliers = multipliers * performance_weights(
            experts, outcomes, priors, delay, calendar.day, settings.performance
        )
    learned = aggregate(experts[..., None, :], outcomes, priors, boa, delay, multipliers)

    lowest, highest = np.fmin.reduce(experts, axis=1), np.fmax.reduce(experts, axis=1)
    forecasts = np.clip(learned.forecasts[..., 0, :], lowest, highest)  # rounding can overstep them
    weights = learned.weights[..., 0, :]
    if settings.by_performance:  # a river that most of the weight calls dry is dry, and does not trickle
        forecasts = np.where((weights * (experts == 0)).sum(axis=1) > 0.5, 0.0, forecasts)
    return Combination(forecasts, weights)
