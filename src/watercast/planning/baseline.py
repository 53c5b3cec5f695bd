"""The latest year of readings, from which growth is counted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.core.arrays import Floats, ffill, last_true, mean, pad
from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.core.grid import YEAR, Grid


def slots_in_year(grid: Grid) -> int:
    """12 for monthly data, and 1 for annual data."""
    return Calendar.of(grid, 1, DaysOff()).season


def step_in_years(grid: Grid) -> float:
    """The length of the grid's step."""
    return grid.step.count / 12 if grid.step.unit == "month" else grid.step.seconds / YEAR


@dataclass(frozen=True)
class PlanBaseline:
    """For each time that is forecast, the latest reading at that time of year: (series, horizon)."""

    values: Floats
    years_before: Floats  # how long before that time it was read
    season: int  # slots in a year

    @classmethod
    def of(cls, readings: Floats, grid: Grid, horizon: int) -> Self:
        """From `readings`, (series, positions), which end at the origin."""
        season, leads = slots_in_year(grid), np.arange(horizon)
        by_time_of_year = pad(readings, -readings.shape[1] % season, 0).reshape(len(readings), -1, season).mT
        latest_year = last_true(np.isfinite(by_time_of_year))[..., -1]  # (series, season)
        latest_value = ffill(by_time_of_year)[..., -1]
        years_ahead, time_of_year = np.divmod(leads, season)
        seasons_before = by_time_of_year.shape[-1] - latest_year[:, time_of_year] + years_ahead
        return cls(latest_value[:, time_of_year], seasons_before * season * step_in_years(grid), season)

    @property
    def level(self) -> Floats:
        """(series,): the last reading or, if a year has several, their mean."""
        return mean(self.values[:, : self.season])

    def grown(self, rates: Floats) -> Floats:
        """The readings, compounded at each series' yearly rate, which is a share: (series,)."""
        return self.values * (1 + rates[:, None]) ** self.years_before

    def rate_to(self, path: Floats) -> Floats:
        """(series,): the yearly rate that leads to the last year of `path`; NaN unless both are positive."""
        last_year = slice(-self.season, None)
        start, end = mean(self.values[:, last_year]), mean(path[:, last_year])
        ratio = np.where((start > 0) & (end > 0), end, np.nan) / np.where(start > 0, start, np.nan)
        return ratio ** (1 / mean(self.years_before[:, last_year])) - 1
