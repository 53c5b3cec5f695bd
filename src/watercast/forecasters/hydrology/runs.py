"""What a calibrated catchment will do from any origins, under the weather that was known there."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, Ints, ffill
from watercast.forecasters.base import Fitted
from watercast.forecasters.hydrology.calibration import calibrate
from watercast.forecasters.hydrology.catchment import (
    Catchment,
    Simulation,
    Storage,
    simulate,
    warmed_up,
    with_outflow_times,
)
from watercast.forecasters.hydrology.flows import LOW_FLOW, FlowScale, log_flow
from watercast.forecasters.hydrology.settings import SearchSettings
from watercast.forecasters.hydrology.weather import Weather, WeatherStation


@dataclass(frozen=True, eq=False)
class WaterBalance(Fitted):
    """One series' calibrated catchment, with the scales of its weather and its flow."""

    station: WeatherStation
    scale: FlowScale
    catchment: Catchment

    @classmethod
    def fit(cls, history: History, series: int, settings: SearchSettings) -> Self | None:
        """Calibrate on the latest years of the series' record. None if rain explains too little of it."""
        station, scale = WeatherStation.of(history, series), FlowScale.of(history, series)
        most_slots = min(settings.most_days * history.calendar.day, settings.most_steps)
        usable = np.flatnonzero(station.usable(history))
        if min(len(usable), most_slots) < settings.fewest_days * history.calendar.day:
            return None
        slots = np.arange(max(usable[0], usable[-1] + 1 - most_slots), usable[-1] + 1)
        weather = station.weather(history, 0).at(slots[:, None])
        readings = np.where(station.usable(history), history.values[series], np.nan)[slots]
        catchment = calibrate(weather, scale.relative(readings, slots), settings)
        return None if catchment is None else cls(station, scale, catchment)

    def hindcast(self, history: History, start: int, storage: Storage | None = None) -> "Hindcast":
        """The simulation from slot `start` to the origin. Without the `storage` there, it warms up first."""
        weather = self.station.weather(history, start)
        past = weather[: history.origin - start]
        simulation = simulate(self.catchment, past, storage or warmed_up(self.catchment, past))
        flow = self.scale.relative(
            history.values[self.station.series, start:], np.arange(start, history.origin)
        )
        return Hindcast(self, history, start, weather, simulation, ffill(flow))


@dataclass(frozen=True, eq=False)
class Hindcast:
    """A simulation of the past beside what was read. A *step* counts from the slot `start`."""

    balance: WaterBalance
    history: History
    start: int
    weather: Weather  # to the end of the horizon
    simulation: Simulation  # to the origin
    flow: Floats  # (steps,): the relative flow, with its gaps filled

    @cached_property
    def log_flow(self) -> Floats:
        """(steps,)."""
        return log_flow(self.flow)

    @cached_property
    def log_simulated(self) -> Floats:
        """(steps,)."""
        return log_flow(self.simulation.flow[:, 0])

    def runs_ahead(self, origins: Ints, length: int, leads: Ints, steps_past: int = 0) -> "RunsAhead":
        """Run `length` steps on from each of `origins`, for the `leads`, (origins, some), of each.

        The first `steps_past` of them have already passed without a reading, so their weather is known.
        """
        catchment, ahead = self.balance.catchment, np.arange(length)[:, None]
        weather = self.balance.station.expected(self.weather, origins + ahead, ahead < steps_past)
        storage = self.simulation.storage_before(origins)

        # The updated run starts with the routing store that gives the last reading.
        read, simulated = self.flow[origins - 1], self.simulation.flow[origins - 1, 0]
        read_runoff = np.maximum(read - catchment.steady_flow, 0) + LOW_FLOW
        simulated_runoff = simulated - catchment.steady_flow + LOW_FLOW
        updated = with_outflow_times(storage, read_runoff / simulated_runoff)
        free_run, updated_run = (simulate(catchment, weather, start) for start in (storage, updated))
        runs = np.arange(len(origins)).repeat(leads.shape[1])
        return RunsAhead(self, weather, free_run, updated_run, runs, origins[runs], leads.ravel())


@dataclass(frozen=True, eq=False)
class RunsAhead:
    """Runs from some origins, and the *rows* to forecast from them: each is one lead of one run."""

    past: Hindcast
    weather: Weather  # (steps ahead, runs), as are the runs
    free_run: Simulation
    updated_run: Simulation
    runs: Ints  # (rows,)
    origins: Ints  # (rows,): steps of the hindcast
    leads: Ints  # (rows,)

    @cached_property
    def last_log_flow(self) -> Floats:
        """(rows,): that of the last reading."""
        return self.latest(self.past.log_flow)

    def readings(self, change: Floats) -> Floats:
        """The forecast in the series' unit, for a `change` in log flow of (..., rows)."""
        target_slots = self.past.start + self.origins + self.leads
        return self.past.balance.scale.readings(self.last_log_flow + change, target_slots)

    def latest(self, values: Floats, lag: int = 0) -> Floats:
        """For each row, `values`, (steps,) or (steps, 1), `lag` steps before the last known one."""
        return values.ravel()[np.maximum(self.origins - 1 - lag, 0)]

    def at_target(self, ahead: Floats) -> Floats:
        """For each row, `ahead`, (steps ahead, runs), at its lead."""
        return ahead[self.leads, self.runs]

    def totals(self, past: Floats, ahead: Floats, lags: list[int]) -> Floats:
        """(lags, rows): the sum of a flux over so many steps up to each row's target, which is included.

        The flux is `past`, (steps, 1), before the row's origin, and `ahead`, (steps ahead, runs), from it.
        """
        past_total = np.r_[0, past[:, 0].cumsum()]
        ahead_total = np.vstack([np.zeros(ahead.shape[1]), ahead.cumsum(axis=0)])
        first_leads = self.leads + 1 - np.array(lags)[:, None]  # negative before the origin
        from_origin = (
            ahead_total[self.leads + 1, self.runs] - ahead_total[np.maximum(first_leads, 0), self.runs]
        )
        first_past = np.maximum(self.origins + np.minimum(first_leads, 0), 0)
        return from_origin + past_total[self.origins] - past_total[first_past]
