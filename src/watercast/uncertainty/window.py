"""The past forecasts and outcomes from which a forecast's distribution is learned."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints, fillna, mean, median

_SHIFT_SIZE = 3  # times a series' usual error: a smaller bias is ordinary


@dataclass(frozen=True, eq=False)
class CalibrationWindow:
    """Forecasts from evenly spaced origins, and last from the one to issue at, which may come sooner.

    Arrays are (origins, series, leads).
    """

    forecasts: Floats
    outcomes: Floats  # NaN unless it was a real reading, known at the last origin
    spacing: int  # slots from one origin to the next
    disagreement: Floats  # the experts' weighted mean distance from the forecast
    storminess: Floats | float = 1.0  # the size of error that the runoff suggests, against 1 in dry weather
    growth_std: Floats | None = None  # the relative error that growth suggests, for years ahead

    @cached_property
    def errors(self) -> Floats:
        """Outcome less forecast."""
        return self.outcomes - self.forecasts

    @property
    def delay(self) -> Ints:
        """For each lead, the number of origins after which its outcome is known."""
        return outcome_delay(self.outcomes.shape[-1], self.spacing)

    def without_lasting_shifts(self, season: int) -> Self:
        """The window without the outcomes of forecasts that a lasting change of level overtook.

        A rezoning makes a few huge errors, and says nothing of the errors to expect now that the level is
        known. An origin is dropped if its mean error is over three times the usual error, and every later
        horizon stayed at least half as far from what it forecast, for a `season` of slots or more.
        """
        level_forecast = mean(np.where(np.isnan(self.outcomes), np.nan, self.forecasts))  # (origins, series)
        level_read = mean(self.outcomes)
        bias, usual_error = level_read - level_forecast, median(mean(np.abs(self.errors)).T)

        # A horizon that is not over yet holds only a part of the day, so its level would mislead.
        whole = np.isfinite(self.outcomes).mean(axis=-1) > 0.5
        gap = max(int(self.delay[-1]), -(-season // self.spacing))
        later = np.full(level_read.shape, np.nan)
        later[:-gap] = np.where(whole, level_read, np.nan)[gap:]
        lowest, highest = (pick.accumulate(later[::-1])[::-1] for pick in (np.fmin, np.fmax))
        stayed = np.where(bias > 0, lowest - level_forecast, level_forecast - highest)

        overtaken = (np.abs(bias) > _SHIFT_SIZE * usual_error) & (fillna(stayed, 0.0) > np.abs(bias) / 2)
        if not overtaken.any():
            return self
        return replace(self, outcomes=np.where(overtaken[..., None], np.nan, self.outcomes))


def has_runoff(storminess: Floats) -> Bools:
    """Which forecasts, (..., leads), rest on a fitted runoff. Without one, the storminess is 1 throughout."""
    return storminess.max(axis=-1) > 1


def outcome_delay(horizon: int, spacing: int) -> Ints:
    """For each lead, the number of origins, `spacing` slots apart, after which its outcome is known."""
    return np.arange(horizon) // spacing + 1


def independent_share(day: int, horizon: int) -> float:
    """What one error counts for as a sample. Those of a day move together, and count as about two."""
    return 1 / max(min(day, horizon) / 2, 1)
