"""What is known at an origin. Models get a `History` and nothing else, so they cannot see the future."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from watercast.arrays import Bools, Floats, moving_sum, resize
from watercast.calendar import Calendar
from watercast.cleaning.cleaner import Cleaner, Flag
from watercast.panel import Panel

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Driver:
    """A cleaned covariate, (1 or series, slots), to the origin or, if known ahead, to the horizon."""

    values: Floats
    observed: Bools
    known_ahead: bool
    rain: bool  # judged from the values before the origin
    population: bool


@dataclass(frozen=True, eq=False)
class History:
    """Cleaned series on the wall clock, up to an origin. The arrays are read-only."""

    values: Floats  # (series, slots); NaN before a series starts and deep in a very long gap
    observed: Bools  # like `values`: true for a real reading, false for a filled one
    drivers: tuple[Driver, ...]
    calendar: Calendar
    horizon: int  # slots to forecast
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

    def shared(self, compute: Callable[["History"], T]) -> T:
        """`compute(self)`, worked out once however many models ask for it."""
        if compute not in self._memo:
            self._memo[compute] = compute(self)
        return self._memo[compute]


class Record:
    """A whole panel on the wall clock, from which the history at any origin is cut."""

    def __init__(self, panel: Panel, calendar: Calendar) -> None:
        self.calendar = calendar
        kept = panel.kept
        size = int(calendar.slots.max()) + 1

        def on_clock(values: Floats) -> Floats:
            return resize(calendar.to_slots(values), size)

        # Humidity at saturation or a calm night holds still for hours, so a covariate is given a day.
        self.covariates = [
            (covariate, Cleaner(on_clock(covariate.values), calendar, rain=covariate.rain, stuck_hours=24))
            for covariate in panel.covariates
        ]
        raining = np.zeros((len(kept), size), bool)
        for _, cleaner in self.covariates:
            raining |= cleaner.rain & (cleaner.raw > 0)
        self.series = Cleaner(on_clock(kept), calendar, wet=moving_sum(raining, calendar.day) > 0)

    def history(self, origin: int, horizon: int, *, slack: int = 0, window: int | None = None) -> History:
        """The history before slot `origin`, or only its last `window` slots.

        Models forecast `slack` slots beyond `horizon`, in case a clock change calls for them.
        """
        cleaned = self.series.until(origin)
        values, observed = cleaned.values, cleaned.flags == Flag.OK
        if window is not None:
            inside = np.arange(origin) >= origin - window
            values, observed = np.where(inside, values, np.nan), observed & inside
        drivers = []
        for covariate, cleaner in self.covariates:
            known = cleaner.until(origin + horizon * covariate.known_ahead)
            # A forecast that holds one value all week is the user's word, not a stuck sensor.
            stated = (known.flags == Flag.STUCK) & (np.arange(known.flags.shape[1]) >= origin)
            values_ahead = np.where(stated, cleaner.raw[:, : stated.shape[1]], known.values)
            rain = bool(cleaner.rain[:, origin - 1].mean() > 0.5)
            drivers.append(
                Driver(
                    values_ahead,
                    stated | (known.flags == Flag.OK),
                    covariate.known_ahead,
                    rain,
                    covariate.population,
                )
            )
        return History(values, observed, tuple(drivers), self.calendar, horizon + slack)
