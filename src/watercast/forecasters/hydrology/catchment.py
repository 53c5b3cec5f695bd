"""A catchment's water balance: snow, then GR4J's soil, unit hydrographs and routing store.

                          evaporation
                               |
    precipitation -> snow -> soil -> unit hydrographs -> routing store -> flow
                       |                                                   |
                       +-------------------> paved ground -----------------+

Arrays are (steps, runs), as in `stores`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

import numpy as np

from watercast.core.arrays import Floats, Ints
from watercast.forecasters.base import Fitted
from watercast.forecasters.hydrology.weather import Weather

_BANDS = np.linspace(-1, 1, 5)  # of snow, with equal areas: the warmth of each, in units of `band_spread`
_DAILY_PERCOLATION_SCALE = 9 / 4  # GR4J's
_STARTING_FILL = 0.5  # of the soil and the routing store, before the warm-up
_MOST_WARM_UP_STEPS = 2000
_PIECE_STEPS = 1000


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
        values = [getattr(self, each.name) for each in fields(self)]
        return Catchment(*(value if len(value) == count else value.repeat(count) for value in values))

    def routing_capacity_at(self, steps_a_day: int) -> Floats:
        """X3 at another step.

        A store that drains as the fifth power of its level keeps its pace in real time
        if its capacity grows with the fourth root of the steps in a day (Ficchì, Perrin and Andréassian
        2016).
        """
        return self.routing_capacity * steps_a_day**0.25

    def time_base_at(self, steps_a_day: int) -> Floats:
        """X4, in steps."""
        return 0.5 + self.time_base * steps_a_day


@dataclass(frozen=True, eq=False)
class Storage(Fitted):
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
    in_transit: Floats  # `effective`, after what was in transit at the start
    transit_steps: int  # for which effective rain stays in the unit hydrographs

    def final_storage(self) -> Storage:
        """The storage after the last step."""
        snow, in_transit = np.array([band[-1] for band in self.snow]), self.in_transit[-self.transit_steps :]
        return Storage(snow, self.soil[-1], in_transit, self.routing[-1], self.paved[-1])

    def storage_before(self, steps: Ints) -> Storage:
        """From a single run, the storage at the start of each of `steps`, as one run each."""
        last = steps - 1
        earlier = len(self.in_transit) - len(self.effective)
        in_transit = np.maximum(earlier + steps + np.arange(-self.transit_steps, 0)[:, None], 0)
        snow = np.array([band[last, 0] for band in self.snow])
        return Storage(
            snow,
            self.soil[last, 0],
            self.in_transit[in_transit, 0],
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
    in_transit = np.vstack([start.in_transit, effective])
    inflow, direct = stores.unit_hydrographs(in_transit, time_base)
    capacity = catchment.routing_capacity_at(day)
    exchange = catchment.exchange * catchment.routing_capacity / day
    depth, routing = stores.routing_store(
        inflow[earlier:], direct[earlier:], capacity, exchange, start.routing
    )

    paved = stores.paved_store(water, catchment.paved_days * day, start.paved)

    daily_depth, power = day * (depth + catchment.paved_share * paved), catchment.flow_power
    flow = catchment.steady_flow + catchment.flow_per_depth / power * ((1 + daily_depth) ** power - 1)
    transit_steps = int(np.ceil(2 * time_base.max()))
    return Simulation(water, effective, flow, snow, soil, routing, paved, in_transit, transit_steps)


def in_pieces(catchment: Catchment, weather: Weather, start: Storage) -> Iterator[Simulation]:
    """The simulation, a piece at a time. With many runs that is twice as quick, as it stays in the cache."""
    for first in range(0, len(weather.precipitation), _PIECE_STEPS):
        piece = simulate(catchment, weather[first : first + _PIECE_STEPS], start)
        yield piece
        start = piece.final_storage()


def warmed_up(catchment: Catchment, weather: Weather) -> Storage:
    """A likely storage at the start of the `weather`: that after a run through its first year."""
    steps = min(365 * weather.steps_a_day, _MOST_WARM_UP_STEPS)
    *_, last = in_pieces(catchment, weather[:steps], Storage.starting(len(catchment.soil_capacity)))
    return last.final_storage()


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
    from watercast.forecasters.hydrology.stores import SLEET_DEGREES, snow_store

    warmth = weather.temperature - catchment.freezing_point
    precipitation = np.full(warmth.shape, weather.precipitation)
    if not packs.any() and (warmth.min(axis=0) - catchment.band_spread >= SLEET_DEGREES / 2).all():
        return precipitation, [np.zeros(warmth.shape)] * len(_BANDS)  # as below, but quicker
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
