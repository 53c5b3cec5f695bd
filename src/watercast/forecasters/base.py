"""The model interface."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol, Self, get_args

from watercast.cleaning import Driver, History
from watercast.core.arrays import Floats
from watercast.core.calendar import Calendar
from watercast.core.errors import InputError, mention
from watercast.core.grid import Cadence, Span
from watercast.core.mentions import as_flag, spelled
from watercast.core.panel import Covariate
from watercast.core.rain import rain_like

NEEDS_POPULATION = f"it needs a population (name the covariate with {mention('population')})"


@dataclass(frozen=True, eq=False)
class Quantiles:
    """A model's answer as quantiles. The median is combined, and the rest help to set the spread."""

    probabilities: Sequence[float]  # rising, with 0.5 and at least one on either side of it
    values: Floats  # (probabilities, series, horizon)

    def __post_init__(self) -> None:
        given = list(self.probabilities)
        if not (0.5 in given and 0 < given[0] < 0.5 < given[-1] < 1 and given == sorted(set(given))):
            raise ValueError(f"the probabilities {given} must rise, and hold 0.5 and one on either side")
        if len(self.values) != len(given):
            raise ValueError(f"there are {len(given)} probabilities, but {len(self.values)} arrays of values")

    @property
    def median(self) -> Floats:
        """(series, horizon)."""
        return self.values[list(self.probabilities).index(0.5)]


Predictor = Callable[[History], Floats | Quantiles]
"""Forecasts from a later history of the same series: (series, horizon), NaN for a series it cannot do."""


View = Literal["whole", "dry", "neutral"]
"""What a model forecasts: the whole series; its dry-weather flow, at its latest level; or that less its
outdoor use too. The engine adds back what was taken out."""

ANY_STEP: tuple[Cadence, ...] = get_args(Cadence)
SLOW_STEPS: tuple[Cadence, ...] = ("annual", "monthly")


@dataclass(frozen=True)
class Needs:
    """What a series must have before a model is used for it."""

    seasons: float = 0  # of real readings: weeks, or years for weekly and monthly data
    readings: int = 1
    learns: bool = True  # false if `fit` ignores its history
    seasonal: bool = False  # the time step must have a daily, weekly or yearly cycle
    cadences: tuple[Cadence, ...] = ANY_STEP  # the one that it is made for comes first
    drivers: Literal["", "any", "rain", "population"] = ""
    extra: str = ""  # the extra that it needs, and a module of it, as in "neural:torch"
    view: View = "whole"
    otherwise: str = "the series does not vary"  # why it would give NaN for a series that has all this

    def __post_init__(self) -> None:
        if self.view not in get_args(View):
            raise InputError(f'Needs: there is no view "{self.view}".', "Write whole, dry or neutral.")

    def unmet(self, step: Span, covariates: Sequence[Covariate | Driver]) -> str | None:
        """Why no series with this step and these covariates will do."""
        if step.cadence not in self.cadences:
            return f"it is not made for a step of {step}"
        if self.drivers == "any" and not covariates:
            return "it needs covariates"
        if self.drivers == "rain" and not any(_may_be_rain(covariate) for covariate in covariates):
            return "it needs rain among the covariates"
        if self.drivers == "population" and not any(covariate.population for covariate in covariates):
            return spelled(NEEDS_POPULATION, as_flag)
        return None

    def least(self, calendar: Calendar) -> int:
        """The fewest real readings that will do."""
        return max(round(self.seasons * calendar.season), self.readings)

    def __str__(self) -> str:
        parts = [
            f"{self.seasons:g} season{'' if self.seasons == 1 else 's'}" if self.seasons else "",
            f"{self.readings} reading{'s' if self.readings > 1 else ''}",
            self.drivers.replace("any", "drivers"),
            self.extra.partition(":")[0],
        ]
        return ", ".join(part for part in parts if part)


def _may_be_rain(covariate: Covariate | Driver) -> bool:
    """Whether a covariate is rain, or looks like it from any origin."""
    return covariate.rain or (isinstance(covariate, Covariate) and bool(rain_like(covariate.values).any()))


class Fitted:
    """The base of whatever a store can keep of a fit, without pickle.

    A subclass is a frozen dataclass of arrays, numbers, text, other `Fitted` objects, and lists, tuples and
    dictionaries of those. Every built-in model's `fit` returns one, whose `__call__` is the predictor.
    """


class FitFree:
    """For a model that does all its work at each origin, and so is its own predictor."""

    def fit(self, history: History) -> Self:
        """There is nothing to learn ahead of the origin."""
        return self


class Model(Protocol):
    """Settings only: fitting returns a predictor and leaves the model unchanged."""

    needs: ClassVar[Needs]

    def fit(self, history: History) -> Predictor:
        """Learn from `history`. The predictor is used for every origin until the next refit."""
        ...
