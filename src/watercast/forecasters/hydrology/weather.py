"""The weather that drives a catchment, in the units of the water balance.

Neither the catchment's area nor the gauge's unit is needed. GR4J gives the same flow, in proportion, if all
its depths are multiplied by one number. So rain is scaled to a mean of 3 mm a day, about that over land, and
the calibration finds the evaporation and the flow that go with it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Bools, Floats, Ints, ffill, fillna, mean, resize
from watercast.core.units import converted
from watercast.features.rain import UNKNOWN_RAIN, has_rain_on_record, relative_rain, usual_rain
from watercast.forecasters.base import Fitted
from watercast.forecasters.scaling import Scaling

MEAN_RAIN = 3.0  # mm a day
_MILD = 15.0  # °C, which stands in for a temperature that is not given: no snow falls
_HIGHEST_AIR = {"°C": 55, "°F": 135}  # no air has been warmer; higher readings are on another scale
_COLDEST_KELVINS = 180


@dataclass(frozen=True)
class Weather:
    """Arrays of (steps, runs), or (steps, 1) if all runs share them."""

    precipitation: Floats  # mm a step
    temperature: Floats  # °C
    time_of_year: Floats  # an angle, in radians
    steps_a_day: int

    def __getitem__(self, steps: slice) -> "Weather":
        return Weather(
            self.precipitation[steps], self.temperature[steps], self.time_of_year[steps], self.steps_a_day
        )

    def at(self, steps: Ints) -> "Weather":
        """From the weather of one run, that at `steps`, (steps, runs)."""
        return Weather(
            self.precipitation[steps, 0],
            self.temperature[steps, 0],
            self.time_of_year[steps, 0],
            self.steps_a_day,
        )


@dataclass(frozen=True, eq=False)
class WeatherStation(Fitted):
    """How the covariates give one series' weather, as was fixed at a fit."""

    series: int
    usual_rain: Floats  # (covariates, series)
    thermometers: dict[int, str]  # the scale of each covariate that gives the temperature
    scalings: dict[int, Scaling]  # of the covariates that are neither rain nor temperature
    first_slot: int  # with rain on record
    rain_is_known_ahead: bool
    temperature_is_known_ahead: bool

    @classmethod
    def of(cls, history: History, series: int) -> Self:
        """All the rain gauges count alike, as do all temperatures, such as a day's lowest and highest.

        If only some temperatures are known ahead, the others are left out, lest the mean jump at the origin.
        """
        usual = history.shared(usual_rain)
        gauges = [driver for driver, rate in zip(history.drivers, usual, strict=True) if rate[series]]
        temperatures = {
            index: past
            for index, driver in enumerate(history.drivers)
            if driver.temperature and np.isfinite(past := driver.of(series)[: history.origin]).any()
        }
        known_ahead = [index for index in temperatures if history.drivers[index].known_ahead]
        thermometers = {index: _scale_of(temperatures[index]) for index in known_ahead or temperatures}
        scalings = {
            index: Scaling.of(driver.of(series)[: history.origin])
            for index, driver in enumerate(history.drivers)
            if not driver.rain and index not in temperatures
        }
        first_slot = int(has_rain_on_record(history, series).argmax())
        rain_is_known_ahead = any(gauge.known_ahead for gauge in gauges)
        return cls(series, usual, thermometers, scalings, first_slot, rain_is_known_ahead, bool(known_ahead))

    def usable(self, history: History) -> Bools:
        """(slots,): where both the flow and the rain are on record."""
        return history.observed[self.series] & has_rain_on_record(history, self.series)

    def weather(self, history: History, start: int) -> Weather:
        """The weather from slot `start` to the end of the horizon, as one run."""
        day, end = history.calendar.day, history.origin + history.horizon
        rain = relative_rain(history, self.usual_rain, slice(self.series, self.series + 1), start)[0]
        temperature = np.full(end - start, _MILD)
        if self.thermometers:
            in_celsius = [
                converted(resize(history.drivers[index].of(self.series)[start:], end - start), scale, "°C")
                for index, scale in self.thermometers.items()
            ]
            known = mean(np.array(in_celsius), axis=0)
            temperature = fillna(ffill(known), fillna(mean(known[: history.origin - start]), _MILD))
        time_of_year = 2 * np.pi * (history.calendar.epoch + np.arange(start, end)) / (365.25 * day)
        return Weather(rain[:, None] * MEAN_RAIN / day, temperature[:, None], time_of_year[:, None], day)

    def expected(self, weather: Weather, steps: Ints, is_past: Bools) -> Weather:
        """The weather at `steps`, (steps, runs), as it is known while only some of them are past.

        Rain that is not known ahead is a drizzle, and such a temperature stays at that of the last day.
        """
        recorded, day = weather.at(steps), weather.steps_a_day
        precipitation, temperature = recorded.precipitation, recorded.temperature
        if not self.rain_is_known_ahead:
            precipitation = np.where(is_past, precipitation, UNKNOWN_RAIN * MEAN_RAIN / day)
        if not self.temperature_is_known_ahead:
            last_past = steps[0] + is_past.sum(axis=0) - 1
            same_time_of_last_day = np.maximum(last_past - (last_past - steps) % day, 0)
            temperature = np.where(is_past, temperature, weather.temperature[same_time_of_last_day, 0])
        return Weather(precipitation, temperature, recorded.time_of_year, day)


def _scale_of(temperatures: Floats) -> str:
    """The scale on which these could be temperatures of the air, since a header seldom says."""
    lowest, highest = np.nanquantile(temperatures, [0.01, 0.99])
    if lowest > _COLDEST_KELVINS:
        return "K"
    return next((scale for scale, limit in _HIGHEST_AIR.items() if highest <= limit), "0.1 °C")
