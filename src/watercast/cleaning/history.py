"""What is known at an origin. Models get a `History` and nothing else, so they cannot see the future."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints, pad
from watercast.core.calendar import Calendar

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Driver:
    """A cleaned covariate, (1 or series, slots), to the origin or, if known ahead, to the horizon."""

    values: Floats
    observed: Bools
    known_ahead: bool
    rain: bool  # judged from the values before the origin
    population: bool
    temperature: bool = False  # by its header or unit

    def of(self, series: int) -> Floats:
        """(slots,): the values that go with one series."""
        return self.values[series if len(self.values) > 1 else 0]


@dataclass(frozen=True, eq=False)
class WeatherResponse:
    """The response to the weather that was taken out of a history: (series, slots), to the horizon."""

    flow: Floats  # the runoff or outdoor use
    storminess: Floats  # the size of errors to expect, against 1 in dry weather
    known_ahead: bool  # whether models may read it past the origin
    runoff: bool  # whether any series rises after rain


@dataclass(frozen=True, eq=False)
class LevelAdjustment:
    """How the readings before a level shift were moved to the level after it."""

    unadjusted: "History"
    trust: Floats  # (series, horizon): from 1 where the shift should still hold, to 0
    sizes: Floats  # (series,): of the latest shift; 0 if there is none
    ages: Ints  # (series,): slots since it began


@dataclass(frozen=True, eq=False)
class YearlyAdjustment:
    """How a forecast of a history without its yearly pattern gets that pattern back."""

    factors: Floats  # (series, horizon)
    offset: Floats  # (series, 1): the factors multiply the series plus this

    def restore(self, forecast: Floats) -> Floats:
        """`forecast`, (..., series, horizon), with the pattern."""
        return (forecast + self.offset) * self.factors - self.offset


@dataclass(frozen=True, eq=False)
class History:
    """Cleaned series on the wall clock, up to an origin. The arrays are read-only."""

    values: Floats  # (series, slots); NaN before a series starts and deep in a very long gap
    observed: Bools  # like `values`: true for a real reading, false for a filled one
    drivers: tuple[Driver, ...]
    calendar: Calendar
    horizon: int  # slots to forecast
    response: WeatherResponse | None = None  # if it was taken out of `values`
    level_adjustment: LevelAdjustment | None = None  # if `values` were moved to their latest level
    yearly: YearlyAdjustment | None = None  # if the yearly pattern was taken out of `values`
    _memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        for array in (self.values, self.observed, *(driver.values for driver in self.drivers)):
            array.setflags(write=False)

    @property
    def origin(self) -> int:
        """The first slot to forecast."""
        return self.values.shape[1]

    @cached_property
    def readings(self) -> Any:
        """The number of real readings of each series."""
        return self.observed.sum(axis=1)

    @cached_property
    def first_slot(self) -> int:
        """The first slot at which any series has a value."""
        return int(np.isfinite(self.values).any(axis=0).argmax())

    def with_future(self, future: Mapping[int, Floats]) -> "History":
        """The history with other values after the origin, by the position of a driver that is known ahead."""
        drivers = list(self.drivers)
        for index, values in future.items():
            driver = drivers[index]
            drivers[index] = replace(
                driver,
                values=np.hstack([driver.values[:, : self.origin], values]),
                observed=pad(driver.observed[:, : self.origin], 0, values.shape[1], True),
            )
        return replace(self, drivers=tuple(drivers))

    def shared(self, compute: Callable[..., T], *settings: Hashable) -> T:
        """`compute(self, *settings)`, worked out once however many models ask for it."""
        key = (compute, *settings)
        if key not in self._memo:
            self._memo[key] = compute(self, *settings)
        return self._memo[key]
