"""The model interface."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

from watercast.arrays import Floats
from watercast.calendar import Calendar
from watercast.cleaning import History

Predictor = Callable[[History], Floats]
"""Forecasts from a later history of the same series: (series, horizon), NaN for a series it cannot do."""


@dataclass(frozen=True)
class Needs:
    """What a series must have before a model is used for it."""

    seasons: float = 0  # of real readings: weeks, or years for weekly and monthly data
    readings: int = 1
    learns: bool = True  # false if `fit` ignores its history
    seasonal: bool = False  # the time step must have a daily, weekly or yearly cycle

    def least(self, calendar: Calendar) -> int:
        """The fewest real readings that will do."""
        return max(round(self.seasons * calendar.season), self.readings)

    def __str__(self) -> str:
        readings = f"{self.readings} reading{'s' if self.readings > 1 else ''}"
        return f"{self.seasons:g} seasons and {readings}" if self.seasons else readings


class Model(Protocol):
    """Settings only: fitting returns a predictor and leaves the model unchanged."""

    needs: ClassVar[Needs]

    def fit(self, history: History) -> Predictor:
        """Learn from `history`. The predictor is used for every origin until the next refit."""
        ...
