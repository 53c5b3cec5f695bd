"""What is usual for the time of year."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, ffill, fillna, median, pad
from watercast.forecasters.base import FitFree, Fitted, Needs
from watercast.forecasters.settings import between


@dataclass(frozen=True)
class Climatology(FitFree, Fitted):
    """The median of the same month, week or quarter in past years."""

    needs: ClassVar[Needs] = Needs(seasons=1, learns=False, seasonal=True, cadences=("monthly",))
    years: int = between(1, 1000, default=30)  # the length of a climate normal

    def __call__(self, history: History) -> Floats:
        """A time of year with no real reading takes the filled values, or else the latest value."""
        season = history.calendar.season
        recent = slice(-self.years * season, None)
        values, observed = history.values[:, recent], history.observed[:, recent]
        of_readings = usual_year(np.where(observed, values, np.nan), season)
        usual = fillna(fillna(of_readings, usual_year(values, season)), ffill(values)[:, -1:])
        return usual[:, np.arange(history.horizon) % season]


def usual_year(values: Floats, season: int) -> Floats:
    """(series, season): the median of each time of year, beginning with the one that follows `values`."""
    whole_years = pad(values, -values.shape[1] % season, 0).reshape(len(values), -1, season)
    return median(whole_years.swapaxes(1, 2))


def usual_values(values: Floats, season: int) -> Floats:
    """Like `values`, (series, slots), with the median of its time of year in each slot."""
    return usual_year(values, season)[:, np.arange(-values.shape[1], 0) % season]
