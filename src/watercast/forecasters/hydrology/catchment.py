"""A catchment's water balance: snow, then GR4J's soil, unit hydrographs and routing store.

                          evaporation
                               |
    precipitation -> snow -> soil -> unit hydrographs -> routing store -> flow
                       |                                                   |
                       +-------------------> paved ground -----------------+

Arrays are (steps, runs), as in `stores`.
"""

from dataclasses import dataclass, fields, replace

import numpy as np

from watercast.core.arrays import Floats, Ints
from watercast.forecasters.base import Fitted
from watercast.forecasters.hydrology.weather import Weather

_BANDS = np.linspace(-1, 1, 5)  # of snow, with equal areas: the warmth of each, in units of `band_spread`
_DAILY_PERCOLATION_SCALE = 9 / 4  # GR4J's
_STARTING_FILL = 0.5  # of the soil and the routing store, before the warm-up


@dataclass(frozen=True, eq=False)
class Catchment(Fitted):
    """The parameters, each (runs,) or (1,). They mean the same at any time step."""

    soil_capacity: Floats  # X1, mm
    exchange: Floats  # X2 over X3: a day's gain from groundwater, as a share of the routing store's capacity
    routing_capacity: Floats  # X3, mm, at daily steps
    time_base: Floats  # X4, in days, less the half step that it has at least
    paved_share: Floats  # the water that runs off without passing the soil, for each unit that does pass it
    paved_days: Floats  # that it takes to do so
    evaporation: Floats  # mm a day, that wet soil gives off at `mean_temperature`, on average over the year
    evaporation_per_degree: Floats  # its relative rise with each degree above that
    evaporation_cosine: Floats  # its relative swing with the cosine of the time of year
    evaporation_sine: Floats
    mean_temperature: Floats  # °C
    freezing_point: Floats  # °C at the thermometer, when it freezes in the middle of the catchment
    band_spread: Floats  # degrees between the middle band of snow and the outer ones
    melt_factor: Floats  # mm a day for each degree above freezing
    flow_per_depth: Floats  # the flow that 1 mm a day gives: the area, in effect
    flow_power: Floats  # of that depth, in a flood: under 1 for a sewer that surcharges, or a river's level
    steady_flow: Floats  # added to it, as sewage is; or lost, as in a river that runs dry

    def for_runs(self, count: int) -> "Catchment":
        """The parameters with one entry for each of `count` runs."""
        return Catchment(*(np.full(count, getattr(self, each.name), float) for each in fields(self)))

    def routing_capacity_at(self, steps_a_day: int) -> Floats:
        """X3 at another step. A store that drains as the fifth power of its level keeps its pace in real time
        if its capacity grows with the fourth root of the steps in a day (Ficchì, Perrin and Andréassian
        2016).
        """
        return self.routing_capacity * steps_a_day**0.25

    def time_base_at(self, steps_a_day: int) -> Floats:
        """X4, in steps."""
        return 0.5 + self.time_base * steps_a_day


@dataclass(frozen=True)
class Storage:
    """The water that a catchment holds at one time, in each run."""

    snow: Floats  # (bands, runs), mm
    soil: Floats  # (runs,): the share of its capacity
    in_transit: Floats  # (steps, runs): the latest effective rain, which the unit hydrographs still deliver
    routing: Floats  # (runs,): the share of its capacity
    paved: Floats  # (runs,): the last outflow from paved ground

    @classmethod
    def starting(cls, runs: int) -> "Storage":
        """No snow, and stores that are half full."""
        half_full = np.full(runs, _STARTING_FILL)
        return cls(np.zeros((len(_BANDS), runs)), half_full, np.zeros((0, runs)), half_full, np.zeros(runs))


@dataclass(frozen=True)
class Simulation:
    """The fluxes in each step, and the stores after it."""

    water: Floats  # mm of rain and melt that reach the ground
    effective: Floats  # mm of those that will reach the outlet
    flow: Floats  # in the unit of `Catchment.flow_per_depth`; below zero by what a dry river still lacks
    snow: list[Floats]  # in each band
    soil: Floats
    routing: Floats
    paved: Floats
    transit_steps: int  # for which effective rain stays in the unit hydrographs

    def last(self, count: int) -> "Simulation":
        """The last `count` steps."""
        kept = slice(len(self.flow) - count, None)
        fluxes, snow = (
            (self.water[kept], self.effective[kept], self.flow[kept]),
            [band[kept] for band in self.snow],
        )
        return Simulation(
            *fluxes, snow, self.soil[kept], self.routing[kept], self.paved[kept], self.transit_steps
        )

    def storage_before(self, steps: Ints) -> Storage:
        """From a single run, the storage at the start of each of `steps`, as one run each."""
        last = steps - 1
        in_transit = np.maximum(steps + np.arange(-self.transit_steps, 0)[:, None], 0)
        snow = np.array([band[last, 0] for band in self.snow])
        return Storage(
            snow,
            self.soil[last, 0],
            self.effective[in_transit, 0],
            self.routing[last, 0],
            self.paved[last, 0],
        )


def simulate(catchment: Catchment, weather: Weather, start: Storage) -> Simulation:
    """Run the water balance over the `weather`, once for each run of the storage at the `start`."""
    from watercast.forecasters.hydrology import stores

    runs, day = len(start.soil), weather.steps_a_day
    catchment = catchment.for_runs(runs)
    water, snow = _through_snow(catchment, weather, start.snow)

    percolation_scale = _DAILY_PERCOLATION_SCALE * day**0.25  # see `routing_capacity_at`
    effective, soil = stores.production_store(
        water,
        _potential_evaporation(catchment, weather),
        catchment.soil_capacity,
        start.soil,
        percolation_scale,
    )

    time_base, earlier = catchment.time_base_at(day), len(start.in_transit)
    inflow, direct = stores.unit_hydrographs(np.vstack([start.in_transit, effective]), time_base)
    capacity = catchment.routing_capacity_at(day)
    exchange = catchment.exchange * catchment.routing_capacity / day
    depth, routing = stores.routing_store(
        inflow[earlier:], direct[earlier:], capacity, exchange, start.routing
    )

    paved = stores.paved_store(water, catchment.paved_days * day, start.paved)

    daily_depth, power = day * (depth + catchment.paved_share * paved), catchment.flow_power
    flow = catchment.steady_flow + catchment.flow_per_depth * np.expm1(power * np.log1p(daily_depth)) / power
    return Simulation(water, effective, flow, snow, soil, routing, paved, int(np.ceil(2 * time_base.max())))


def with_outflow_times(storage: Storage, factor: Floats) -> Storage:
    """The storage whose routing store gives `factor` times its present outflow.

    A store that is left with the fill r has just given r ((1 - r^4)^(-1/4) - 1) of its capacity.
    """
    fills = np.linspace(0, 0.995, 400)
    outflows = fills * ((1 - fills**4) ** -0.25 - 1)
    wanted = factor * np.interp(storage.routing, fills, outflows)
    return replace(storage, routing=np.interp(wanted, outflows, fills))


def _through_snow(catchment: Catchment, weather: Weather, packs: Floats) -> tuple[Floats, list[Floats]]:
    """The water that reaches the ground, as a mean over the bands, and the snow in each of them."""
    from watercast.forecasters.hydrology.stores import snow_store

    warmth = weather.temperature - catchment.freezing_point
    precipitation = np.full(warmth.shape, weather.precipitation)
    melt_factor = catchment.melt_factor / weather.steps_a_day
    water, snow = np.zeros(warmth.shape), []
    for band, pack in zip(_BANDS, packs, strict=True):
        from_band, in_band = snow_store(
            precipitation, warmth + band * catchment.band_spread, melt_factor, pack
        )
        water += from_band
        snow.append(in_band)
    return water / len(_BANDS), snow


def _potential_evaporation(catchment: Catchment, weather: Weather) -> Floats:
    """In mm a step. It follows the temperature and the time of year, which stands for the sun's height."""
    relative = (
        1
        + catchment.evaporation_per_degree * (weather.temperature - catchment.mean_temperature)
        + catchment.evaporation_cosine * np.cos(weather.time_of_year)
        + catchment.evaporation_sine * np.sin(weather.time_of_year)
    )
    return np.maximum(relative, 0) * (catchment.evaporation / weather.steps_a_day)
