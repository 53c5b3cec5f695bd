"""What is usual for the time of year."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, fillna
from watercast.forecasters.base import FitFree, Fitted, Needs
from watercast.forecasters.monthly.breaks import without_jumps
from watercast.forecasters.monthly.seasons import usual_year
from watercast.forecasters.settings import between


@dataclass(frozen=True)
class Climatology(FitFree, Fitted):
    """The median of the same month, week or quarter in past years."""

    needs: ClassVar[Needs] = Needs(seasons=1, learns=False, seasonal=True, cadences=("monthly",))
    years: int = between(1, 1000, default=30)  # the length of a climate normal

    def __call__(self, history: History) -> Floats:
        """Years before a break count at the level after it. A time of year with no reading takes the fill."""
        season = history.calendar.season
        recent = slice(-self.years * season, None)
        values, observed = without_jumps(history.values[:, recent], season), history.observed[:, recent]
        of_readings = usual_year(np.where(observed, values, np.nan), season)
        usual = fillna(of_readings, usual_year(values, season))
        return usual[:, np.arange(history.horizon) % season]
