"""Replaying the origins before a forecast, to learn how to weight the experts and how wrong they tend to be.

Origins here are wall-clock slots. An array over origins has that axis first, ending with the forecast's own.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from watercast.cleaning import Cleaned, Flag, Record
from watercast.core.arrays import Bools, Floats, Ints, fillna, median, resize
from watercast.core.calendar import Calendar
from watercast.engine.combination import Combination, combine
from watercast.engine.experts import ExpertForecasts
from watercast.engine.runner import Query
from watercast.engine.schedule import Schedule
from watercast.engine.settings import PipelineSettings
from watercast.uncertainty import CalibrationWindow

_LEAST_VINTAGE_WEEKS = 4  # of kept weather forecasts, before the distribution learns from them


@dataclass(frozen=True)
class Window:
    """The origins that are replayed for one forecast."""

    origins: list[int]  # rising, and ending with the forecast's own
    spacing: int  # slots between the past origins
    with_vintage: list[int]  # the past origins that are also replayed under their own weather forecast
    horizon: int
    draws_rain: bool  # whether rain that is not known ahead is drawn from the season; see `draws_rain`

    @classmethod
    def of(cls, origin: int, schedule: Schedule, record: Record, draws_rain: bool) -> Self:
        """The window that ends at `origin`. Kept weather forecasts count only once they span four weeks."""
        origins, spacing = schedule.window(origin), schedule.spacing(origin)
        with_vintage = [past for past in origins[:-1] if record.expected(past)]
        are_enough = len(with_vintage) * spacing >= _LEAST_VINTAGE_WEEKS * record.calendar.season
        return cls(origins, spacing, with_vintage if are_enough else [], schedule.horizon, draws_rain)

    @property
    def queries(self) -> list[Query]:
        """All that the experts must be asked."""
        return [*map(self.query, self.origins), *(self.query(past, True) for past in self.with_vintage)]

    @property
    def issued(self) -> Query:
        """The query at the forecast's own origin."""
        return self.query(self.origins[-1])

    def query(self, origin: int, use_vintage: bool = False) -> Query:
        """The query at one of the origins. If rain is drawn, it gets what fell before the window's end."""
        rain_until = min(origin + self.horizon, self.origins[-1]) if self.draws_rain else 0
        return Query(origin, use_vintage, rain_until)

    def targets(self, lead_count: int) -> Ints:
        """The slot that each lead of each origin forecasts, (origins, leads)."""
        return np.array(self.origins)[:, None] + np.arange(lead_count)


@dataclass(frozen=True)
class Replay:
    """A window's forecasts and their outcomes, as known at its last origin and no later."""

    window: Window
    answers: Mapping[Query, ExpertForecasts]  # to at least the window's queries
    cleaned: Cleaned  # the series, as they were cleaned at the last origin
    readings: Floats  # (series, slots): the real readings among those; NaN for a gap or a fault
    experts: Floats  # (origins, experts, series, leads); the first expert is the naive forecast
    outcomes: Floats  # (origins, series, leads); NaN unless a real reading is known
    combined: Combination  # at each origin, with weights learned only from the outcomes known by then

    @classmethod
    def of(
        cls,
        window: Window,
        answers: Mapping[Query, ExpertForecasts],
        record: Record,
        settings: PipelineSettings,
    ) -> Self:
        """Gather the experts' forecasts and the outcomes, and combine the forecasts."""
        by_origin = [answers[window.query(origin)] for origin in window.origins]
        experts = np.stack([answer.forecasts for answer in by_origin])
        multipliers = np.stack([answer.prior_multipliers for answer in by_origin])

        cleaned = record.cleaned(window.origins[-1])
        readings = np.where(cleaned.flags == Flag.OK, cleaned.values, np.nan)
        targets = window.targets(experts.shape[-1])
        outcomes = resize(readings, int(targets.max()) + 1)[:, targets].swapaxes(0, 1)

        combined = _combined(window, experts, multipliers, outcomes, record.calendar, settings)
        return cls(window, answers, cleaned, readings, experts, outcomes, combined)

    @property
    def origin(self) -> int:
        """The forecast's own origin."""
        return self.window.origins[-1]

    @property
    def latest(self) -> ExpertForecasts:
        """The experts' answer there."""
        return self.answers[self.window.issued]

    def combining(self, answer: ExpertForecasts) -> Floats:
        """(series, leads): another `answer` at the forecast's own origin, combined with the same weights."""
        change = fillna(answer.forecasts - self.experts[-1], 0.0)
        return self.combined.forecasts[-1] + (self.combined.weights[-1] * change).sum(axis=0)

    def ending_with(self, answer: ExpertForecasts) -> "Replay":
        """The replay with another `answer` at the forecast's own origin, such as that to other weather."""
        experts, forecasts = self.experts.copy(), self.combined.forecasts.copy()
        experts[-1], forecasts[-1] = answer.forecasts, self.combining(answer)
        return replace(
            self,
            answers={**self.answers, self.window.issued: answer},
            experts=experts,
            combined=replace(self.combined, forecasts=forecasts),
        )

    def usual_silence(self) -> Floats:
        """(series,): the median number of slots between a series' last reading and an origin."""
        silences = np.array([answer.silent for answer in self._by_origin()])
        return fillna(median(np.where(np.isfinite(silences), silences, np.nan).T), 0.0)

    def calibration_window(self, uses_vintages: Bools) -> CalibrationWindow:
        """The combined forecasts as they would really have been issued, beside their outcomes.

        Recorded weather flatters past forecasts, so wherever the weather forecast of the time was kept, the
        experts' answers to that replace them, for the series that `uses_vintages` marks. Before the pool
        could run, the naive forecast stands in.
        """
        origins, forecasts = self.window.origins, self.combined.forecasts.copy()
        storminess = np.stack([answer.storminess for answer in self._by_origin()])
        for past in self.window.with_vintage:
            row, under_vintage = origins.index(past), self.answers[self.window.query(past, True)]
            change = fillna(under_vintage.forecasts - self.experts[row], 0.0)
            forecasts[row, uses_vintages] += (self.combined.weights[row] * change).sum(axis=0)[uses_vintages]
            storminess[row, uses_vintages] = under_vintage.storminess[uses_vintages]
        naive, disagreement = self.experts[:, 0], self.combined.disagreement(self.experts)
        stds = [answer.growth_std for answer in self._by_origin() if answer.growth_std is not None]
        return CalibrationWindow(
            fillna(forecasts, naive),
            self.outcomes,
            self.window.spacing,
            disagreement,
            storminess,
            growth_std=np.stack(stds) if stds else None,
        )

    def _by_origin(self) -> list[ExpertForecasts]:
        return [self.answers[self.window.query(origin)] for origin in self.window.origins]


def _combined(
    window: Window,
    experts: Floats,
    prior_multipliers: Floats,
    outcomes: Floats,
    calendar: Calendar,
    settings: PipelineSettings,
) -> Combination:
    """The pool's combination. The yardsticks always run, but outside the pool they get zero weight."""
    in_pool = np.flatnonzero([e in settings.pool and not e.fixed_weight for e in settings.experts])
    if (ever_forecast := np.isfinite(experts[..., 0]).sum(axis=(0, 2))[in_pool] > 0).any():
        in_pool = in_pool[ever_forecast]  # the others would only cost time
    is_skipped = np.isin(window.targets(experts.shape[-1]), calendar.slots[list(settings.skipped)])
    teaching = np.where(is_skipped[:, None], np.nan, outcomes)
    of_pool = combine(
        experts[:, in_pool],
        teaching,
        window.spacing,
        np.array([settings.experts[index].prior for index in in_pool]),
        prior_multipliers[:, in_pool, :, None],
        calendar,
        settings.combination,
    )
    weights = np.zeros(experts.shape)
    weights[:, in_pool] = of_pool.weights
    combined = Combination(of_pool.forecasts, weights)
    if settings.is_cautious_next_year:
        combined = combined.cautious_next_year(experts, teaching)

    # A pretrained model errs like the statistical ones, so it takes nothing from the models of a catchment.
    giving_way = np.array([expert.needed != "where rain drives" for expert in settings.experts])
    for index, fixed_weight in settings.fixed_weights.items():
        combined = combined.with_fixed(index, fixed_weight, experts[-1], outcomes, giving_way)
    return combined
