"""Made-up data for the checks: regular series that any sensible model can forecast."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from watercast.cleaning import History, Record
from watercast.core.arrays import Floats, Ints, linear_reservoir
from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.core.grid import Cadence, Grid, Span
from watercast.core.panel import Covariate, Panel
from watercast.forecasters import Needs

HOUR, DAY, MONTH, YEAR = Span(3600, "second"), Span(1, "day"), Span(1, "month"), Span(12, "month")

_START = pd.Timestamp("1951-01-01")  # a Monday, and early enough for a long annual record
_NOISE = 0.01  # of the readings, as a share of their value
_RUNOFF = 5  # the flow that a unit of steady rain adds, for a model that needs rain
_STEP_LENGTH_HORIZON = {  # the length is that of the history, which ends in the middle of a day or a year
    "sub-daily": (HOUR, 9 * 168 + 7, 48),
    "daily": (DAY, 1450, 5),
    "monthly": (MONTH, 125, 6),
    "annual": (YEAR, 24, 3),
}


@dataclass(frozen=True, eq=False)
class Sample:
    """Series and their covariates, on both sides of an origin."""

    step: Span
    values: Floats  # (series, time)
    drivers: Floats  # (covariates, time); the first counts people if `has_population`
    known_ahead: tuple[bool, ...]  # for each covariate
    has_population: bool
    origin: int
    horizon: int

    def history(self) -> History:
        """What a model is given at the origin: cleaned and cut just as in a real run."""
        covariates = tuple(
            Covariate(f"x{index}", row[None].copy(), ahead, population=self.has_population and index == 0)
            for index, (row, ahead) in enumerate(zip(self.drivers, self.known_ahead, strict=True))
        )
        ids = tuple(f"series {index}" for index in range(len(self.values)))
        panel = Panel(ids, self.values.copy(), Grid(_START, self.step), ("",) * len(ids), covariates)
        calendar = Calendar.of(panel.grid, panel.length + 2 * self.horizon, DaysOff())
        return Record(panel, calendar).history(self.origin, self.horizon)

    def relative_error(self, forecast: Floats) -> float:
        """The mean absolute error of a forecast of the first series, as a share of the outcome."""
        outcome = self.values[0, self.origin : self.origin + self.horizon]
        return float(np.abs(forecast / outcome - 1).mean())


def regular_sample(cadence: Cadence, needs: Needs) -> Sample:
    """Two series, the second twice the first, with more history than a model with these `needs` asks for.

    The covariates are rain (or a population), a temperature, and noise. The first two are known ahead.
    """
    step, origin, horizon = _STEP_LENGTH_HORIZON[cadence]
    least = needs.least(Calendar.of(Grid(_START, step), origin, DaysOff()))
    origin = max(origin, least + horizon)
    length, random = origin + 2 * horizon, np.random.default_rng(1)
    time = np.arange(length)

    years = (Grid(_START, step).times(time) - _START).days.to_numpy() / 365.25
    people = 1e5 * 1.004**years
    if cadence == "sub-daily":
        pattern = _hourly_demand(time)
    elif cadence == "daily":
        pattern = 50 + 8 * np.sin(2 * np.pi * years)
    else:
        pattern = people / 5 * (1 + (cadence == "monthly") * 0.05 * np.sin(2 * np.pi * years))
    values = pattern * np.array([[1], [2]]) * random.normal(1, _NOISE, (2, length))

    has_population = step.unit == "month" or needs.drivers == "population"
    temperature = 10 + random.normal(0, 0.3, length).cumsum()
    first_driver = people if has_population else _showers(length, random)
    if needs.drivers == "rain":
        values += np.array([[1], [2]]) * _RUNOFF * linear_reservoir(first_driver, 2)
    drivers = np.array([first_driver, temperature, random.normal(size=length)])
    return Sample(step, values, drivers, (True, True, False), has_population, origin, horizon)


def steady_sample(step: Span, length: int, level: float) -> Sample:
    """One series that stays within a few per cent of `level`, with one smooth covariate known ahead."""
    horizon, random = 5, np.random.default_rng(0)
    driver = 1000 + lfilter([0.3], [1, -0.7], random.normal(0, 5, (1, length + horizon)))
    values = level * random.normal(1, _NOISE, (1, length))
    return Sample(step, values, driver, (True,), step.unit == "month", length, horizon)


def _hourly_demand(hours: Ints) -> Floats:
    """Morning and evening peaks. The morning's is later and lower at the weekend."""
    hour_of_day, is_weekend = hours % 24, hours // 24 % 7 >= 5
    morning = np.exp(-(((hour_of_day - np.where(is_weekend, 10, 7.5)) / 2) ** 2))
    evening = np.exp(-(((hour_of_day - 19.5) / 2.5) ** 2))
    return 12 + np.where(is_weekend, 9, 14) * morning + 10 * evening


def _showers(length: int, random: np.random.Generator) -> Floats:
    """Rain that starts in about one step of 80, and lasts for four."""
    is_wet = np.convolve(random.random(length) < 0.012, np.ones(4), "same") > 0
    return is_wet * random.exponential(2.0, length)
