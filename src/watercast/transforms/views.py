"""The views of a history that models ask for with `Needs.view`."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from watercast.cleaning import Driver, History, WeatherResponse
from watercast.forecasters.base import Fitted, View
from watercast.transforms.level_shifts import levelled, shift_offsets
from watercast.transforms.settings import DEFAULT_TRANSFORMS, TransformSettings
from watercast.transforms.weather import OutdoorUse, Runoff
from watercast.transforms.yearly import YearlyPattern


@dataclass(frozen=True, eq=False)
class WeatherAdjuster(Fitted):
    """Runoff for the series that rise after rain, outdoor use for the others, and the yearly pattern."""

    runoffs: list[Runoff]
    outdoor: OutdoorUse | None
    follows_level_shifts: bool
    yearly: YearlyPattern | None = None

    @classmethod
    def fit(
        cls, history: History, views: Collection[View], settings: TransformSettings = DEFAULT_TRANSFORMS
    ) -> "WeatherAdjuster":
        """Fit nothing if all of `views` are whole, or the data is coarser than a day."""
        adjuster = cls([], None, settings.level_shifts)
        if all(view == "whole" for view in views) or not history.calendar.daily:
            return adjuster
        if settings.weather and history.drivers:
            fits = [Runoff.fit(history, series, settings.runoff) for series in range(len(history.values))]
            runoffs = [runoff for runoff in fits if runoff]
            outdoor = OutdoorUse.fit(history, settings.outdoor) if len(runoffs) < len(fits) else None
            adjuster = replace(adjuster, runoffs=runoffs, outdoor=outdoor)
        if not settings.yearly_pattern:
            return adjuster
        less_weather = adjuster._remove(history, adjuster.outdoor)
        return replace(adjuster, yearly=YearlyPattern.fit(less_weather, settings.yearly))

    def views(self, history: History, *, level: bool) -> dict[View, History]:
        """The history as each view has it: "dry" is less the runoff, and "neutral" less outdoor use too.

        Both are without the yearly pattern, except the dry view of daily data: the KZ models that read it
        have their own waves of the year, and do better with those.

        With `level`, the readings before a recent level shift are moved to the level after it. That is for
        forecasting; models are fitted on the shifts as they came.
        """
        dry = self._remove(history, None)
        neutral = self._remove(history, self.outdoor) if self.outdoor else dry
        if self.yearly:
            neutral = self.yearly.removed(neutral)
            if history.calendar.day > 1:
                dry = self.yearly.removed(dry) if self.outdoor else neutral
        if level and self.follows_level_shifts and (offsets := shift_offsets(neutral)) is not None:
            dry = levelled(dry, offsets)
            neutral = levelled(neutral, offsets) if self.outdoor else dry
        return {"whole": history, "dry": dry, "neutral": neutral}

    def _remove(self, history: History, outdoor: OutdoorUse | None) -> History:
        if not (self.runoffs or outdoor):
            return history
        shape = len(history.values), history.origin + history.horizon
        flow = outdoor.flow(history) if outdoor else np.zeros(shape)
        storminess = np.ones(shape)
        for runoff in self.runoffs:
            flow[runoff.series] = runoff.flow(history)
            storminess[runoff.series] = runoff.storminess(flow[runoff.series], history.calendar)
        known_ahead = not self.runoffs and all(driver.known_ahead for driver in history.drivers)
        response = WeatherResponse(flow, storminess, known_ahead, bool(self.runoffs))
        drivers = tuple(self._without_coming_rain(driver, history) for driver in history.drivers)
        values = history.values - flow[:, : history.origin]
        return replace(history, values=values, drivers=drivers, response=response)

    def _without_coming_rain(self, driver: Driver, history: History) -> Driver:
        """The driver as the models of dry-weather flow see it.

        Coming rain reaches a series with runoff through that runoff alone. A model that learned from it
        freely could give less flow for more rain. Beside other series, which need it, such a series sees no
        rain.
        """
        if not (driver.rain and driver.known_ahead and self.runoffs):
            return driver
        series_count, past = len(history.values), slice(history.origin)
        if len(self.runoffs) == series_count:
            return replace(
                driver, values=driver.values[:, past], observed=driver.observed[:, past], known_ahead=False
            )
        has_runoff = np.isin(np.arange(series_count), [runoff.series for runoff in self.runoffs])
        return replace(driver, values=np.where(has_runoff[:, None], 0.0, driver.values))
