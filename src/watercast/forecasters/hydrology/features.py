"""What the corrections of the water balance know about each row of `RunsAhead`.

More rain must never give less flow. So every feature is of one of two kinds: a *rising* one never falls if
more rain comes after the origin, and a *free* one does not depend on that rain at all. A correction that
never falls with a rising feature then keeps the promise, whatever it has learned.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from watercast.core.arrays import Floats, Means, ffill, resize
from watercast.forecasters.hydrology.flows import log_flow
from watercast.forecasters.hydrology.runs import RunsAhead

_WINDOW_HOURS = (1, 2, 4, 8, 16, 24, 48, 72, 96)  # before a target: the edges of the windows of its rain
_MEMORY_DAYS = (1, 7, 30)  # over which the latest flows and errors are averaged
_BASE_FLOW_DAYS = 10  # whose lowest flow stands for the base flow


class Features(NamedTuple):
    """Columns by name, each (rows,)."""

    rising: dict[str, Floats]
    free: dict[str, Floats]

    @classmethod
    def joined(cls, families: Iterable["Features"]) -> "Features":
        """All the columns of the `families`."""
        joined = cls({}, {})
        for family in families:
            joined.rising.update(family.rising)
            joined.free.update(family.free)
        return joined

    def table(self) -> Floats:
        """(rows, columns), with the rising ones first. What is unknown is NaN."""
        return np.array([*self.rising.values(), *self.free.values()], np.float32).T


def updating_features(rows: RunsAhead) -> Features:
    """Three ways to start the simulation from the last reading, as changes in log flow; and its errors."""
    past, day = rows.past, rows.weather.steps_a_day
    last_log, simulated = rows.last_log_flow, rows.at_target(rows.free_run.flow)
    last_miss = rows.latest(past.flow) - rows.latest(past.simulation.flow)
    rising: dict[str, Floats] = {
        "change_if_in_proportion": log_flow(simulated) - rows.latest(past.log_simulated),
        "change_if_added": log_flow(simulated + last_miss) - last_log,
        "change_if_store_is_updated": log_flow(rows.at_target(rows.updated_run.flow)) - last_log,
    }

    errors = past.log_flow - past.log_simulated
    last_error, last_change = rows.latest(errors), last_log - rows.latest(past.log_flow, 1)
    free = {
        "last_error": last_error,
        "last_change_in_error": last_error - rows.latest(errors, 1),
        "previous_change_in_error": rows.latest(errors, 1) - rows.latest(errors, 2),
        "last_change": last_change,
        "last_rise": np.maximum(last_change, 0),
    }
    for span in _spans(day):
        free[f"error_above_{span}_steps"] = last_error - Means(errors).before(rows.origins, span)
    return Features(rising, free)


def weather_features(rows: RunsAhead) -> Features:
    """The rain, melt and temperature up to the target."""
    past, ahead, day = rows.past, rows.free_run, rows.weather.steps_a_day
    calendar, last_flow = past.history.calendar, np.exp(rows.last_log_flow)
    edges = sorted({calendar.hours(hours) for hours in _WINDOW_HOURS})

    def in_windows(before: Floats, after: Floats) -> dict[int, Floats]:
        """The mean rate in mm a day in each window, by its far edge."""
        totals = np.diff(rows.totals(before, after, edges), axis=0, prepend=0)
        return dict(zip(edges, np.maximum(totals, 0) * day / np.diff([0, *edges])[:, None], strict=True))

    def against_last_flow(depth: Floats) -> Floats:
        return np.log1p(np.maximum(depth, 0) * past.balance.catchment.flow_per_depth / last_flow)

    water = in_windows(past.simulation.water, ahead.water)
    effective = in_windows(past.simulation.effective, ahead.effective)
    precipitation = in_windows(past.weather.precipitation, rows.weather.precipitation)
    rising = {
        **{f"water_to_{edge}": np.sqrt(depth) for edge, depth in water.items()},
        **{f"effective_to_{edge}": against_last_flow(effective[edge]) for edge in edges[:-1]},
        **{f"water_over_flow_to_{edge}": against_last_flow(water[edge]) for edge in edges[:2]},
        **{f"precipitation_to_{edge}": np.sqrt(precipitation[edge]) for edge in edges[:2]},
        "water_since_origin": np.sqrt(rows.at_target(ahead.water.cumsum(axis=0))),
        "effective_since_origin": against_last_flow(rows.at_target(ahead.effective.cumsum(axis=0))),
        "soil_at_target": rows.at_target(ahead.soil),
        "simulated_at_target": log_flow(rows.at_target(ahead.flow)),
    }

    last_day, last_month = (
        Means(past.weather.temperature[:, 0]).before(rows.origins, n * day) for n in (1, 30)
    )
    target_day, target_days = rows.totals(past.weather.temperature, rows.weather.temperature, [day, 3 * day])
    time_of_year = rows.at_target(rows.weather.time_of_year)
    free = {
        "temperature": target_day / day,
        "temperature_above_last_day": target_day / day - last_day,
        "temperature_above_last_month": target_days / (3 * day) - last_month,
        "year_cosine": np.cos(time_of_year),
        "year_sine": np.sin(time_of_year),
    }
    return Features(rising, free)


def state_features(rows: RunsAhead) -> Features:
    """The lead, and the state of the river and of the stores at the origin."""
    past, day = rows.past, rows.weather.steps_a_day
    simulation, last_log = past.simulation, rows.last_log_flow
    last_days = range(0, _BASE_FLOW_DAYS * day, past.history.calendar.hours(6))
    free = {
        "lead": np.log1p(rows.leads),
        "last_flow": last_log,
        "previous_change": rows.latest(past.log_flow, 1) - rows.latest(past.log_flow, 2),
        "above_base_flow": last_log - np.fmin.reduce([rows.latest(past.log_flow, lag) for lag in last_days]),
        "last_simulated_change": rows.latest(past.log_simulated) - rows.latest(past.log_simulated, 1),
        "soil": rows.latest(simulation.soil),
        "routing": rows.latest(simulation.routing),
        "snow": np.log1p(np.mean([rows.latest(band) for band in simulation.snow], axis=0)),
        "last_water": np.sqrt(rows.latest(simulation.water)),
    }
    for span in _spans(day):
        free[f"flow_above_{span}_steps"] = last_log - Means(past.log_flow).before(rows.origins, span)
    for span in sorted({1, past.history.calendar.hours(6), day, 2 * day}):
        rain = Means(past.weather.precipitation[:, 0]).before(rows.origins, span)
        free[f"rain_in_{span}_steps"] = np.sqrt(np.maximum(rain, 0) * day)
    return Features({}, free)


def covariate_features(rows: RunsAhead) -> Features:
    """The covariates that are neither rain nor temperature, such as a gauge upstream or a dam's release."""
    past, station = rows.past, rows.past.balance.station
    history, free = past.history, {}
    for index, scaling in station.scalings.items():
        driver = history.drivers[index]
        values = ffill(resize(driver.of(station.series), history.origin + history.horizon))[past.start :]
        standard = scaling.apply(values)
        free[f"driver{index}"] = last = rows.latest(standard)
        free[f"driver{index}_last_change"] = last - rows.latest(standard, 1)
        free[f"driver{index}_previous_change"] = rows.latest(standard, 1) - rows.latest(standard, 2)
        if driver.known_ahead:
            free[f"driver{index}_change_to_target"] = standard[rows.origins + rows.leads] - last
    return Features({}, free)


def _spans(day: int) -> list[int]:
    """The `_MEMORY_DAYS` that are longer than a step, in steps."""
    return [days * day for days in _MEMORY_DAYS if days * day > 1]
