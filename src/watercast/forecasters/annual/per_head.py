"""Population times a volume per head."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, ffill, pad, safe_divide
from watercast.features.trajectories import Trajectories, driver_values, readings_of
from watercast.forecasters.annual.long_trend import LongTrend, Projection
from watercast.forecasters.base import SLOW_STEPS, FitFree, Fitted, Needs

_NO_PEOPLE = "there is no population for it"


@dataclass(frozen=True)
class UnitLoad(FitFree, Fitted):
    """Population times the latest volume per head: the traditional method."""

    needs: ClassVar[Needs] = Needs(
        learns=False, cadences=SLOW_STEPS, drivers="population", otherwise=_NO_PEOPLE
    )

    def __call__(self, history: History) -> Floats:
        """For monthly data, each month takes the latest volume per head of that month."""
        per_head, population = history.shared(per_head_and_population)
        season = history.calendar.season
        years = pad(per_head, -per_head.shape[1] % season, 0).reshape(len(per_head), -1, season)
        latest_year = ffill(years.mT)[..., -1]
        return latest_year[:, np.arange(history.horizon) % season] * population


@dataclass(frozen=True)
class PerHead(FitFree, Fitted):
    """Population times the long trend of the volume per head."""

    needs: ClassVar[Needs] = replace(LongTrend.needs, drivers="population", otherwise=_NO_PEOPLE)

    def __call__(self, history: History) -> Floats:
        _, population = history.shared(per_head_and_population)
        return history.shared(per_head_trend).median * population


def per_head_trend(history: History) -> Projection:
    """The projection of the volume per head. The history must have a population."""
    per_head, _ = history.shared(per_head_and_population)
    return Projection.of(Trajectories.of(per_head, history.calendar), history.horizon)


def per_head_and_population(history: History) -> tuple[Floats, Floats]:
    """The past volume per head, (series, slots), and the population to come, (series, horizon)."""
    population = history.shared(
        driver_values, next(driver for driver in history.drivers if driver.population)
    )
    past, future = population[:, : -history.horizon], population[:, -history.horizon :]
    return safe_divide(readings_of(history), past), future
