"""What the engine issues at one origin."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints, mean
from watercast.uncertainty import Distribution
from watercast.uncertainty.weather.mixture import WeatherMixture


@dataclass(frozen=True)
class RecentScores:
    """How the method did for one group of series, at the origins of a forecast's calibration window."""

    origins: Ints  # positions, ending with the forecast's own
    errors: Floats  # (origins, series, leads): outcome less forecast; NaN unless a real reading is known
    naive_mae: Floats  # (origins, series): the naive forecast's mean absolute error on those readings
    weights: Floats  # (origins, experts, series), averaged over the leads

    @classmethod
    def of(cls, origins: Ints, outcomes: Floats, forecasts: Floats, experts: Floats, weights: Floats) -> Self:
        """Summarise arrays whose last axis is the lead. The first expert is the naive one."""
        outcomes = np.where(np.isnan(forecasts), np.nan, outcomes)
        return cls(
            origins, outcomes - forecasts, mean(np.abs(outcomes - experts[:, 0])), weights.mean(axis=-1)
        )

    @property
    def mae(self) -> Floats:
        """The mean absolute error, (origins, series); NaN where no outcome is known."""
        return mean(np.abs(self.errors))


@dataclass(frozen=True)
class SeriesState:
    """How each series stood at an origin. Arrays are (series,)."""

    silent: Floats  # slots since the last usable reading; infinite if there is none
    shift_sizes: Floats  # of the latest lasting level shift; 0 if there is none
    shift_ages: Floats  # slots since that began
    runoff: Bools  # whether it rises after rain
    mixed_weather: Bools  # whether its distribution is over several futures of the weather
    rain_error: Bools  # whether those allow for the error of a single rain forecast
    shut_down: Ints  # slots since a shutdown began; 0 if it is running
    unconfirmed: Ints  # how many of the last slots may be either a fault or a real event
    unread: Bools  # whether the horizon has times at which it is never read

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The series of consecutive groups together."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


@dataclass(frozen=True)
class OriginForecast:
    """A forecast for every series, by real instant; NaN wherever there is none."""

    origin: int  # the position of the first time forecast
    distribution: Distribution  # (series, times)
    experts: Floats  # (experts, series, times)
    weights: Floats  # (experts, series, times)
    left_out: dict[tuple[int, int], str]  # why, by expert and series
    state: SeriesState
    # These three are kept only at the last origin of a walk.
    recent_scores: tuple[RecentScores, ...]  # one for each group of series
    weather_mixtures: tuple[WeatherMixture | None, ...]  # likewise, where its weather has several futures
    recent_readings: Floats  # (series, times): the two days before the origin, without faults
    used_vintages: bool = False  # whether the distribution learned from the weather forecasts of the time

    @property
    def median(self) -> Floats:
        """The point forecast, (series, times)."""
        return self.distribution.median

    @property
    def positions(self) -> Ints:
        """The position on the grid of each time that was forecast."""
        return self.origin + np.arange(self.median.shape[1])

    @property
    def has_forecast(self) -> Bools:
        """Which series have a forecast for any time."""
        return np.isfinite(self.median).sum(axis=1) > 0

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """One forecast from those of consecutive groups of series."""
        if len(parts) == 1:
            return parts[0]
        first_rows = np.cumsum([0, *(len(part.median) for part in parts[:-1])]).tolist()
        return cls(
            origin=parts[0].origin,
            distribution=Distribution.joined([part.distribution for part in parts], axis=-2),
            experts=np.concatenate([part.experts for part in parts], axis=1),
            weights=np.concatenate([part.weights for part in parts], axis=1),
            left_out={
                (expert, first_row + series): reason
                for part, first_row in zip(parts, first_rows, strict=True)
                for (expert, series), reason in part.left_out.items()
            },
            state=SeriesState.joined([part.state for part in parts]),
            recent_scores=tuple(scores for part in parts for scores in part.recent_scores),
            weather_mixtures=tuple(each for part in parts for each in part.weather_mixtures),
            recent_readings=np.concatenate([part.recent_readings for part in parts]),
            used_vintages=all(part.used_vintages for part in parts),
        )
