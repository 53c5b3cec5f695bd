"""The fitted experts, run again at a forecast's own origin under each future of the weather."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from watercast.cleaning import Record
from watercast.core.arrays import Bools, Floats, Ints, fillna, mean, safe_divide
from watercast.engine.experts import ExpertForecasts
from watercast.engine.replay import Replay
from watercast.engine.runner import Rerun, history_for
from watercast.engine.settings import PipelineSettings
from watercast.transforms.views import WeatherAdjuster
from watercast.uncertainty.weather.futures import WeatherFuture, weather_futures, with_downpour
from watercast.uncertainty.weather.outlook import Outlook

_NEGLIGIBLE_WEIGHT = 0.03  # that the experts which are not run again may have together


def draws_rain(record: Record, settings: PipelineSettings, refit: int) -> bool:
    """Whether rain that is not known ahead is treated as rain whose forecast is missing.

    The models then learn from the rain that fell, and forecast futures from the season's past. That beats
    models that never see the rain ahead. It is done where at least half of the series have runoff, unless
    another gauge is known ahead, and so says more than the season does.
    """
    rains = [covariate for covariate in record.covariates if record.is_rain(covariate, max(refit, 1))]
    if not rains or any(covariate.known_ahead for covariate in rains):
        return False
    history = history_for(record, settings, refit, "unknown")
    return 2 * len(WeatherAdjuster.fit(history, ["dry"], settings.transforms).runoffs) >= len(history.values)


@dataclass(frozen=True, eq=False)
class WeatherRuns:
    """The experts' answers to the futures. Arrays are by lead on the wall clock."""

    answers: list[ExpertForecasts]  # one for each future
    flows: Floats  # (futures, series, leads): their combination
    medians: Floats  # (experts, series, leads): each one's own over the futures; NaN if it was not asked
    is_mixed: Bools  # (series,): whether the futures count for a series
    has_rain_error: Bools  # (series,): whether they allow for the error of a single rain forecast
    keeps_median: Bools  # (series, leads): where they only widen the forecast under the given weather

    @classmethod
    def of(cls, outlooks: Sequence[Outlook], replay: Replay, rerun: Rerun) -> Self | None:
        """Run the futures of these `outlooks`; None if they matter to no series.

        An ensemble and a missing forecast matter to all. The error of a rain forecast, and a gap in the
        record of rain, matter only to a series that rises after rain.
        """
        has_members = any(outlook.members is not None for outlook in outlooks)
        matters_to_all = has_members or any(outlook.lacks_forecast for outlook in outlooks)
        rises = _rises_after_rain(outlooks, replay, rerun)
        if not (matters_to_all or rises.any()):
            return None
        futures = weather_futures(outlooks, rerun.history, has_runoff=bool(rises.any()))
        if not futures[0]:  # the record is too short to draw from
            return None

        # Where the futures only widen the bounds of demand, the weightiest expert can speak for all.
        asked = _weighty_experts(replay)[: None if has_members or rises.any() else 1]
        by_runoff = _sees_only_runoff(outlooks, replay, rerun)
        asked = [expert for expert in asked if not by_runoff[expert]]
        distinct = {_fingerprint(future): future for future in futures}  # many may be dry throughout
        by_fingerprint = {
            key: _with_runoff(rerun.under(future, asked), by_runoff, replay.latest, rerun.floor)
            for key, future in distinct.items()
        }
        as_asked = [by_fingerprint[_fingerprint(future)] for future in futures]
        answers = [_completed(answer, replay) for answer in as_asked]
        flows = np.stack([replay.combining(answer) for answer in answers])
        return cls(
            answers=answers,
            flows=flows,
            medians=np.median([answer.forecasts for answer in as_asked], axis=0),
            is_mixed=rises | matters_to_all,
            has_rain_error=rises & any(outlook.has_single_rain_forecast for outlook in outlooks),
            keeps_median=_keeps_median(outlooks, rises, flows.shape[-1]),
        )

    def expert_forecasts(self, given: Floats) -> Floats:
        """Each expert's own median, (experts, series, leads), from that under the `given` weather."""
        return np.where(self.keeps_median, given, fillna(self.medians, given))

    def picked(self, futures: Ints) -> ExpertForecasts:
        """One answer, in which each series and lead is from its own one of `futures`, (series, leads)."""

        def pick(by_future: Sequence[Floats]) -> Floats:
            stacked = np.stack(by_future)
            return np.take_along_axis(stacked, np.broadcast_to(futures, stacked[:1].shape), axis=0)[0]

        first = self.answers[0]
        return replace(
            first,
            forecasts=pick([answer.forecasts for answer in self.answers]),
            storminess=pick([answer.storminess for answer in self.answers]),
            quantile_offsets={
                expert: pick([answer.quantile_offsets[expert] for answer in self.answers])
                for expert in first.quantile_offsets
            },
        )


def _weighty_experts(replay: Replay) -> list[int]:
    """The positions of the experts that are worth running again, the weightiest first.

    One of fixed weight costs too much for that.
    """
    greatest_weights = (replay.combined.learned or replay.combined).weights[-1].max(axis=(1, 2))
    least_first = np.argsort(greatest_weights, kind="stable")
    return least_first[greatest_weights[least_first].cumsum() > _NEGLIGIBLE_WEIGHT][::-1].tolist()


def _sees_only_runoff(outlooks: Sequence[Outlook], replay: Replay, rerun: Rerun) -> Bools:
    """(experts,): those whose own forecast, of the dry-weather flow, is the same in every future."""
    only_runoff_differs = replay.latest.has_runoff.all() and all(outlook.is_rain for outlook in outlooks)
    return (
        np.array([each.model.needs.view != "whole" for each in rerun.settings.experts]) & only_runoff_differs
    )


def _with_runoff(
    answer: ExpertForecasts, experts: Bools, given: ExpertForecasts, floor: Floats
) -> ExpertForecasts:
    """The `answer` to a future, in which these `experts` differ from the `given` one by the runoff."""
    moved = np.maximum(given.forecasts + answer.runoff - given.runoff, floor)
    return replace(answer, forecasts=np.where(experts[:, None, None], moved, answer.forecasts))


def _completed(answer: ExpertForecasts, replay: Replay) -> ExpertForecasts:
    """An answer to other weather, in which an expert that was not asked or failed moves as the rest do."""
    latest, changes = replay.latest, answer.forecasts - replay.latest.forecasts
    weights = replay.combined.weights[-1] * np.isfinite(changes)
    mean_change = safe_divide((weights * fillna(changes, 0.0)).sum(axis=0), weights.sum(axis=0), 0.0)
    return replace(
        latest,
        forecasts=latest.forecasts + fillna(changes, mean_change),
        storminess=answer.storminess,
        quantile_offsets={
            expert: answer.quantile_offsets.get(expert, given)
            for expert, given in latest.quantile_offsets.items()
        },
    )


def _rises_after_rain(outlooks: Sequence[Outlook], replay: Replay, rerun: Rerun) -> Bools:
    """(series,): those with runoff, and those whose forecast a downpour raises by over its usual error.

    The second test is for the experts that see the whole series and read the rain themselves, as a catchment
    model does.
    """
    has_runoff, experts = replay.latest.has_runoff, rerun.settings.experts
    asked = [index for index in _weighty_experts(replay) if experts[index].model.needs.view == "whole"]
    if has_runoff.all() or not asked or not (downpour := with_downpour(outlooks, rerun.history)):
        return has_runoff
    rise = mean(replay.combining(rerun.under(downpour, asked)) - replay.combined.forecasts[-1])
    usual_error = mean(np.abs(replay.outcomes - replay.combined.forecasts), axis=(0, 2))
    return has_runoff | (rise > usual_error)


def _keeps_median(outlooks: Sequence[Outlook], rises: Bools, lead_count: int) -> Bools:
    """(series, leads): true until an ensemble begins or, for a series that `rises`, the rain is missing.

    Until then the user has stated one weather, and the median is the answer to it.
    """
    moves = np.zeros((len(rises), lead_count), bool)
    for outlook in outlooks:
        horizon = outlook.is_missing.shape[1]
        if outlook.members is not None:
            moves[:, :horizon] |= np.isfinite(outlook.members[0])
        if outlook.is_rain:
            moves[:, :horizon] |= outlook.is_missing & rises[:, None]
    return ~np.maximum.accumulate(moves, axis=1)


def _fingerprint(future: WeatherFuture) -> bytes:
    return b"".join(future[index].tobytes() for index in sorted(future))
