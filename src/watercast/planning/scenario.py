"""One scenario of a plan, from the models' forecast to the chance of exceeding capacity."""

from dataclasses import dataclass
from typing import Self

from watercast.core.arrays import Floats, Ints
from watercast.core.panel import Panel
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings
from watercast.planning.assumptions import Assumptions
from watercast.planning.chances import chance_exceeded
from watercast.planning.heads import Heads, Ranged
from watercast.planning.track_record import TRADITIONAL, traditional_forecasts
from watercast.uncertainty import Distribution


@dataclass(frozen=True)
class ScenarioPlan:
    """Arrays are (series, horizon)."""

    name: str
    positions: Ints  # of the times that are forecast
    volume: Distribution  # under the planner's assumptions
    capacity: Floats
    peak_factor: float
    chance: Floats  # that the peak has exceeded the capacity by each time
    population: Ranged | None
    per_head: Ranged | None  # without any new load
    methods: dict[str, Floats]  # the pool's median and the traditional forecasts, each with the new loads

    @classmethod
    def of(
        cls,
        name: str,
        panel: Panel,
        forecast: OriginForecast,
        settings: PipelineSettings,
        assumptions: Assumptions,
        heads: Heads | None,
        capacity: Floats,
        peak_factor: float,
    ) -> Self:
        """`panel` holds the scenario's drivers, and `forecast` is from its end."""
        population = heads.population(panel) if heads else None
        existing = assumptions.with_stated_growth(forecast.distribution, population and population.median)
        per_head = heads.per_head(existing, population) if heads and population else None
        volume = assumptions.with_new_loads(existing)
        chance = chance_exceeded(panel.grid, forecast, volume, capacity / peak_factor)

        (traditional,) = traditional_forecasts(panel, settings, [panel.length])
        medians = {"models": forecast.median, **dict(zip(TRADITIONAL, traditional, strict=True))}
        methods = {method: median + assumptions.new_load for method, median in medians.items()}
        return cls(
            name, forecast.positions, volume, capacity, peak_factor, chance, population, per_head, methods
        )
