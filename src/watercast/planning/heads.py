"""A volume as two paths: the population, and the use per head. Each has its own uncertainty."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, last_true, pad, resize, safe_divide
from watercast.core.panel import Covariate, Panel
from watercast.core.units import conversion
from watercast.engine.combination import CombinationSettings
from watercast.engine.settings import PipelineSettings
from watercast.engine.walk import walk_forward
from watercast.forecasters import choose_pool
from watercast.forecasters.annual.per_head import per_head_and_population
from watercast.planning.histories import from_histories
from watercast.uncertainty import Distribution

LEVEL = 80  # per cent, of the ranges in a plan's reasoning
_SCALED = re.compile(r"\d|thousand|mil|tausend|천|만", re.IGNORECASE)  # in the unit of a population


class Ranged(NamedTuple):
    """A path and its bounds at LEVEL, each (series, horizon)."""

    median: Floats
    low: Floats
    high: Floats


def population_of(panel: Panel) -> Covariate | None:
    """The covariate that counts the heads, if there is one."""
    return next((covariate for covariate in panel.covariates if covariate.population), None)


def shown_per_head(unit: str, population: Covariate) -> tuple[float, str]:
    """A factor and a unit in which to show a use per head: litres a day, if the data's units allow."""
    if _SCALED.search(population.unit):
        return 1.0, f"{unit} per unit of population".strip()
    factor = conversion(unit, "L/d")
    return (factor, "L/d per head") if factor else (1.0, f"{unit} per head".strip())


@dataclass(frozen=True, eq=False)
class Heads:
    """The past population and use per head of a panel, and their paths under any of its scenarios."""

    panel: Panel
    settings: PipelineSettings
    covariate: Covariate

    @cached_property
    def past_population(self) -> Floats:
        """(series, positions)."""
        return np.broadcast_to(resize(self.covariate.values, self.panel.length), self.panel.values.shape)

    @cached_property
    def past_per_head(self) -> Floats:
        """(series, positions). Where the population is missing, it is filled in as the models fill it."""
        (recent,) = from_histories(self.panel, self.settings, [self.panel.length], _past_per_head)
        return pad(recent, self.panel.length, 0)[:, -self.panel.length :]

    def population(self, scenario: Panel) -> Ranged:
        """The population that the models use. It has no range while it is given, and is projected after."""
        (median,) = from_histories(scenario, self.settings, [scenario.length], _future_population)
        leads_beyond = self._leads_beyond_given(scenario)
        if (leads_beyond < 0).all():
            return Ranged(median, median, median)
        ratios = np.take_along_axis(self._population_ratios, leads_beyond.clip(0)[None], axis=-1)
        return Ranged(median, *(median * np.where(leads_beyond < 0, 1, ratios)))

    def per_head(self, volume: Distribution, population: Ranged) -> Ranged:
        """The volume over the population. Where that is given, all of the volume's range is per head."""
        median = safe_divide(volume.median, population.median)
        bounds = safe_divide(np.array(volume.interval(LEVEL)), population.median)
        is_given = population.low == population.high
        if not is_given.all():
            bounds = np.where(is_given, bounds, median * self._per_head_ratios)
        return Ranged(median, *bounds)

    def _leads_beyond_given(self, scenario: Panel) -> Floats:
        """(series, horizon): 0 at the first time after the last population that is given; before, less."""
        covariate, horizon = population_of(scenario) or self.covariate, self.settings.horizon.slots
        leads_given = last_true(np.isfinite(covariate.values))[:, -1:] + 1 - scenario.length
        leads = np.arange(horizon) - leads_given.clip(0) * covariate.known_ahead
        return np.broadcast_to(leads, (len(scenario.ids), horizon))

    @cached_property
    def _population_ratios(self) -> Floats:
        return self._bounds_over_median(self.past_population)

    @cached_property
    def _per_head_ratios(self) -> Floats:
        return self._bounds_over_median(self.past_per_head)

    def _bounds_over_median(self, values: Floats) -> Floats:
        """(2, series, horizon), from forecasting `values` as series of their own, by their long trend."""
        panel = Panel(self.panel.ids, values.copy(), self.panel.grid, ("",) * len(values))
        settings = replace(
            self.settings,
            pool=choose_pool("annual", None, ["long-trend"]),
            combination=CombinationSettings(by_horizon=True),
        )
        distribution = walk_forward(panel, settings, [panel.length])[0].distribution
        return safe_divide(np.array(distribution.interval(LEVEL)), distribution.median)


def _past_per_head(history: History) -> Floats:
    per_head, _ = per_head_and_population(history)
    return per_head


def _future_population(history: History) -> Floats:
    _, population = per_head_and_population(history)
    return population
