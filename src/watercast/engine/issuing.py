"""From a replayed window to the forecast that is issued at its last origin."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from watercast.analysis.ceilings import ceilings
from watercast.cleaning import Flag, Record
from watercast.cleaning.positions import by_position
from watercast.cleaning.unread import never_read
from watercast.core.arrays import Bools, Floats, Ints, resize
from watercast.core.panel import Panel
from watercast.engine.distributions import issued_distribution
from watercast.engine.experts import ExpertForecasts
from watercast.engine.origin_forecast import OriginForecast, RecentScores, SeriesState
from watercast.engine.replay import Replay
from watercast.engine.settings import PipelineSettings
from watercast.engine.weather_runs import WeatherRuns
from watercast.uncertainty import CalibrationWindow, Distribution
from watercast.uncertainty.latest import LatestReadings
from watercast.uncertainty.weather.mixture import WeatherMixture, anchor_futures

_RECENT_DAYS = 2  # of readings kept with a forecast, to complete the total of a day that has begun


class Issuer:
    """Issues the forecasts of one group of series."""

    def __init__(self, panel: Panel, record: Record, settings: PipelineSettings) -> None:
        self.panel, self.record, self.settings, self.calendar = panel, record, settings, record.calendar

    def issue(
        self, position: int, replay: Replay, weather: WeatherRuns | None, in_detail: bool
    ) -> OriginForecast:
        """The forecast from `position`, where `replay` ends, and over any futures of the `weather`.

        `in_detail` adds recent scores and readings.
        """
        latest, weights = replay.latest, replay.combined.weights[-1]
        floor, ceiling = self.record.floor(replay.origin), ceilings(replay.readings, self.calendar)
        in_doubt = LatestReadings.of(self.record.series, replay.cleaned)

        # Go from the wall clock to real instants, and drop the times at which a series is never read.
        leads = self._lead_of_each_instant(position, replay)
        is_read = self._is_ever_read(replay.origin, leads)
        has_forecast = is_read & np.isfinite(replay.combined.forecasts[-1][:, leads])

        # The weather's error is counted once: by its futures, or else by the kept forecasts of it.
        state = _series_state(latest, in_doubt, is_read, weather)
        is_mixed = state.mixed_weather
        calibration = replay.calibration_window(uses_vintages=~is_mixed)

        def distribution_of(answer: ExpertForecasts, window: CalibrationWindow) -> Distribution:
            # The spread about the combined forecast comes from that forecast's errors in the window.
            spread = issued_distribution(
                window, answer, weights, self.calendar, floor, ceiling, replay.usual_silence()
            )
            # The last readings may be a fault or a real event. The distribution covers both.
            spread = in_doubt.covering_both(spread, usual=answer.forecasts[0]).within(floor, ceiling)
            return spread[:, leads].where(has_forecast)

        distribution, mixture = distribution_of(latest, calibration), None
        if weather:
            flows = weather.flows.clip(floor, ceiling)
            anchors = [
                distribution_of(answer, replay.ending_with(answer).calibration_window(~is_mixed))
                for answer in map(weather.picked, anchor_futures(flows))
            ]
            keeps_median = weather.keeps_median[:, leads]
            mixture = WeatherMixture(
                distribution, flows[..., leads], anchors, is_mixed, keeps_median, floor, ceiling
            )
            distribution = mixture.distribution

        experts = weather.expert_forecasts(latest.forecasts) if weather else latest.forecasts
        forecast = OriginForecast(
            origin=position,
            distribution=distribution,
            experts=np.where(is_read, in_doubt.medians(experts)[..., leads], np.nan),
            weights=weights[..., leads],
            left_out=latest.left_out,
            state=state,
            recent_scores=(),
            weather_mixtures=(),
            recent_readings=np.zeros((len(is_read), 0)),
            used_vintages=bool(replay.window.with_vintage),
        )
        if not in_detail:
            return forecast
        return replace(
            forecast,
            recent_scores=(self._recent_scores(replay, calibration),),
            weather_mixtures=(mixture,),
            recent_readings=self._recent_readings(position),
        )

    def _lead_of_each_instant(self, position: int, replay: Replay) -> Ints:
        """In slots. Two instants share a lead when the clocks go back; going forward, they skip one."""
        slots = self.calendar.slots[position : self.settings.horizon.after(position)]
        longest_lead = replay.experts.shape[-1] - 1
        return np.minimum(slots - replay.origin, longest_lead)

    def _is_ever_read(self, origin: int, leads: Ints) -> Bools:
        """(series, leads): false at a time of the week or year at which a series is never read."""
        unread_by_slot_of_season = never_read(self._all_readings[:, :origin], self.calendar)
        return ~unread_by_slot_of_season[:, (origin + leads) % self.calendar.season]

    @cached_property
    def _all_readings(self) -> Floats:
        """The raw readings by slot, with those of excluded periods, which were read all the same."""
        if self.panel.excluded is None:
            return self.record.series.raw
        return resize(self.calendar.to_slots(self.panel.values), self.record.series.raw.shape[1])

    def _recent_scores(self, replay: Replay, calibration: CalibrationWindow) -> RecentScores:
        positions = self.calendar.positions(np.array(replay.window.origins))
        return RecentScores.of(
            positions, replay.outcomes, calibration.forecasts, replay.experts, replay.combined.weights
        )

    def _recent_readings(self, position: int) -> Floats:
        """The last days' readings by position, with the cleaned value in place of each fault."""
        cleaned = by_position(self.panel.kept, self.record.series, position)
        is_fault = ~np.isin(cleaned.flags, (Flag.OK, Flag.MISSING))
        readings = np.where(is_fault, cleaned.values, self.panel.values[:, :position])
        return readings[:, -_RECENT_DAYS * self.calendar.day :]


def _series_state(
    latest: ExpertForecasts, in_doubt: LatestReadings, is_read: Bools, weather: WeatherRuns | None
) -> SeriesState:
    shift_sizes, shift_ages = latest.shifts
    none = np.zeros(len(is_read), bool)
    return SeriesState(
        silent=latest.silent,
        shift_sizes=shift_sizes,
        shift_ages=shift_ages,
        runoff=latest.has_runoff,
        mixed_weather=weather.is_mixed if weather else none,
        rain_error=weather.has_rain_error if weather else none,
        shut_down=np.where(in_doubt.shut_down, in_doubt.ages, 0),
        unconfirmed=np.where(in_doubt.shut_down, 0, in_doubt.ages),
        unread=(~is_read).sum(axis=1) > 0,
    )
