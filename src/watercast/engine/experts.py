"""Fitting the experts at a refit, and running them at an origin.

An *expert* is a named model of the pool. Each asks for one *view* of the history: the whole series, or the
series with the weather's effect taken out (see `transforms.views`). This module gives each expert its view,
puts back what was taken out, and records why an expert has no forecast for a series.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Bools, Floats, last_true
from watercast.engine.failures import ModelFailure, OnError, attempt
from watercast.features.rain import rises_after_rain
from watercast.forecasters import Expert, Needs, Predictor
from watercast.forecasters.annual.long_range import growth_std
from watercast.forecasters.annual.steering import prior_multipliers
from watercast.forecasters.base import Fitted, Quantiles, View
from watercast.transforms.level_shifts import shift_margin
from watercast.transforms.settings import DEFAULT_TRANSFORMS, TransformSettings
from watercast.transforms.views import WeatherAdjuster
from watercast.uncertainty.distribution import offsets_from
from watercast.uncertainty.window import has_runoff

Recall = Callable[[str, Callable[[], Any]], Any]
"""Given the name of a part of a fit and a way to compute it, returns that part, perhaps from a cache."""

FitOutcome = Predictor | ModelFailure | str
"""What fitting an expert gave: a predictor, an error, or the reason why the data does not suit it."""

NOT_NEEDED = "not needed"  # in place of a reason; see `engine.unused`
_DAYS_TO_GIVE_WAY = 365  # of readings, which show the water balance every season; before that, all models run
_LARGEST_FORECAST = 1e100  # anything larger counts as not finite, since errors are squared later


@dataclass(frozen=True)
class Fit:
    """What one refit learned."""

    adjuster: WeatherAdjuster  # makes the views
    predictors: list[FitOutcome]  # one for each expert


@dataclass(frozen=True)
class ExpertForecasts(Fitted):
    """Each expert's forecast from one origin, and what was known there about the state of each series."""

    forecasts: Floats  # (experts, series, horizon); NaN where an expert is left out
    left_out: dict[tuple[int, int], str]  # why, by expert and series
    failures: tuple[ModelFailure, ...]  # the errors that experts raised, in their fit or at this origin
    silent: Floats  # (series,): slots since the last real reading; infinite if there is none
    prior_multipliers: Floats  # (experts, series): how the series' structure scales each starting weight
    growth_std: Floats | None  # (series, horizon): the relative error that growth suggests, years ahead
    runoff: Floats  # (series, horizon): the runoff that is added to the forecasts of dry-weather flow
    storminess: Floats  # (series, horizon): the size of errors to expect, against 1 in dry weather
    shift_margin: Floats  # (2, series, horizon): what a young level shift adds to the low and high bounds
    shifts: Floats  # (2, series): the size of the latest level shift, or 0, and the slots since it began
    quantile_offsets: dict[int, Floats]  # (PROBABILITIES, series, horizon) less the median, by expert

    @property
    def has_runoff(self) -> Bools:
        """(series,): which series have a fitted runoff."""
        return has_runoff(self.storminess)


@dataclass(frozen=True)
class _Answer:
    """One expert's forecast from one origin."""

    median: Floats  # (series, horizon); NaN for a series that it leaves out
    left_out: dict[int, str]  # why, by series
    quantile_offsets: Floats | None
    failure: ModelFailure | None


def fit_experts(
    experts: Sequence[Expert],
    get_history: Callable[[], History],
    recall: Recall = lambda _, compute: compute(),
    on_error: OnError = "skip",
    transforms: TransformSettings = DEFAULT_TRANSFORMS,
) -> Fit:
    """Fit the weather adjustment, and then each expert on the view that it needs.

    `get_history` gives the history up to the refit. Cleaning it takes time, so it is called at most once,
    and not at all if `recall` supplies every part from an earlier run.
    """
    history = cache(get_history)
    view_names = sorted({expert.model.needs.view for expert in experts})
    adjuster = recall(" ".join(view_names), lambda: WeatherAdjuster.fit(history(), view_names, transforms))
    views = cache(lambda: adjuster.views(history(), level=False))

    def fit(expert: Expert) -> FitOutcome:
        needs = expert.model.needs
        if not _is_needed(expert, history()):
            return NOT_NEEDED
        if reason := _why_unsuited(needs, history()):
            return reason
        return attempt(
            expert.name,
            lambda: expert.model.fit(views()[needs.view] if needs.learns else history()),
            on_error,
        )

    return Fit(adjuster, [recall(expert.name, partial(fit, expert)) for expert in experts])


def predict_experts(
    experts: Sequence[Expert], fit: Fit, history: History, steered: bool = False, on_error: OnError = "skip"
) -> ExpertForecasts:
    """Every expert's forecast from the end of `history`, which may be later than that of the fit.

    A series that has been silent for longer than the calendar's memory gets no forecast from any expert.
    With `steered`, the structure of each series scales the experts' starting weights.
    """
    silent = _slots_since_last_reading(history)
    is_active = silent <= history.calendar.memory
    adjust_level = any(expert.model.needs.view != "whole" for expert in experts)
    views = fit.adjuster.views(history, level=adjust_level)
    constants = _constant_values(history)
    answers = [
        _ask(expert, predictor, views, is_active, constants, on_error)
        for expert, predictor in zip(experts, fit.predictors, strict=True)
    ]

    names = [expert.name for expert in experts]
    return ExpertForecasts(
        forecasts=np.stack([answer.median for answer in answers]),
        left_out={
            (index, series): reason
            for index, answer in enumerate(answers)
            for series, reason in answer.left_out.items()
        },
        failures=tuple(answer.failure for answer in answers if answer.failure),
        silent=silent,
        prior_multipliers=prior_multipliers(names, history)
        if steered
        else np.ones((len(names), len(silent))),
        growth_std=growth_std(views["whole"]),
        runoff=_runoff(views["dry"]),
        storminess=_storminess(views["dry"]),
        shift_margin=shift_margin(views["dry"]),
        shifts=_latest_shifts(views["dry"]),
        quantile_offsets={
            index: answer.quantile_offsets
            for index, answer in enumerate(answers)
            if answer.quantile_offsets is not None
        },
    )


def _is_needed(expert: Expert, history: History) -> bool:
    """Whether a preset's expert is called for. Others give way only to a year of days in every series."""
    if expert.needed == "always":
        return True
    rises = history.shared(rises_after_rain)
    if expert.needed == "where rain drives":
        return bool(rises.any())
    is_daily = history.calendar.daily and history.calendar.day == 1
    return not (is_daily and rises.all() and history.readings.min() >= _DAYS_TO_GIVE_WAY)


def _why_unsuited(needs: Needs, history: History) -> str | None:
    """Why a model with these needs cannot be fitted for any series of `history`; None if it can."""
    calendar = history.calendar
    if unmet := needs.unmet(calendar.step, history.drivers):
        return unmet
    if needs.seasonal and calendar.season == 1:
        return f"a step of {calendar.step} has no season"
    if needs.learns and history.readings.max() < needs.least(calendar):
        return f"{_too_few_readings(needs, history)} at its last refit"
    return None


def _ask(
    expert: Expert,
    predictor: FitOutcome,
    views: Mapping[View, History],
    is_active: Bools,
    constants: Floats,
    on_error: OnError,
) -> _Answer:
    """Run one expert, and keep its forecast for each active series that has enough readings for it."""
    needs, history = expert.model.needs, views["whole"]
    median, offsets = np.full((len(is_active), history.horizon), np.nan), None
    if isinstance(predictor, str) and predictor == NOT_NEEDED:
        return _Answer(median, {}, None, None)
    failure = predictor if isinstance(predictor, ModelFailure) else None
    if callable(predictor) and is_active.any():
        outcome = attempt(expert.name, partial(_predict_whole_series, predictor, views[needs.view]), on_error)
        if isinstance(outcome, ModelFailure):
            failure = outcome
        else:
            median[:], offsets = outcome

    if not needs.drivers:  # a constant series is forecast exactly, without the model's rounding errors
        np.copyto(median, constants, where=np.isfinite(constants) & np.isfinite(median))
    has_enough = history.readings >= needs.least(history.calendar)
    is_usable = is_active & has_enough & (np.abs(median) < _LARGEST_FORECAST).all(axis=1)
    median[~is_usable] = np.nan

    def why_left_out(series: int) -> str:
        if isinstance(predictor, str):
            return predictor
        if callable(predictor) and not has_enough[series]:
            return _too_few_readings(needs, history)
        return failure.reason if failure else needs.otherwise

    left_out = {series: why_left_out(series) for series in np.flatnonzero(is_active & ~is_usable).tolist()}
    return _Answer(median, left_out, offsets, failure)


def _predict_whole_series(predictor: Predictor, view: History) -> tuple[Floats, Floats | None]:
    """The median forecast, with what the view took out put back; and the offsets of its quantiles, if any.

    After a recent level shift the view is moved to the new level. Trust in that level falls with the lead,
    so the forecast moves towards one made from the history as it came.
    """
    answer, offsets = predictor(view), None
    if isinstance(answer, Quantiles):
        offsets = offsets_from(answer.probabilities, answer.values).astype(np.float32)
    forecast = _median(answer)
    shift = view.level_adjustment
    if shift and shift.trust.min() < 1:
        without_shift = _median(predictor(shift.unadjusted))
        forecast = shift.trust * forecast + (1 - shift.trust) * without_shift
    if view.yearly:
        forecast = view.yearly.restore(forecast)
        offsets = None if offsets is None else (offsets * view.yearly.factors).astype(np.float32)
    if view.response:
        forecast = forecast + view.response.flow[:, view.origin :]
    if view.response and offsets is not None:
        # The model's spread is that of recent weeks' weather, which the coming weather may not be like.
        recent = view.response.storminess[:, : view.origin][:, -view.calendar.memory :]
        stormier = _storminess(view) / np.median(recent, axis=1, keepdims=True)
        offsets = (offsets * stormier).astype(np.float32)
    return forecast, offsets


def _median(answer: Floats | Quantiles) -> Floats:
    return answer.median if isinstance(answer, Quantiles) else answer


def _slots_since_last_reading(history: History) -> Floats:
    """(series,): 0 if the slot before the origin holds a real reading; infinite if no slot does."""
    last_reading = last_true(history.observed)[:, -1]
    return np.where(last_reading >= 0, history.origin - 1 - last_reading, np.inf)


def _constant_values(history: History) -> Floats:
    """(series, 1): the one value of each series that has never varied, and NaN for the others."""
    lowest = np.fmin.reduce(history.values, axis=1, keepdims=True)
    highest = np.fmax.reduce(history.values, axis=1, keepdims=True)
    return np.where(lowest == highest, lowest, np.nan)


def _runoff(dry: History) -> Floats:
    return (
        dry.response.flow[:, dry.origin :].copy()
        if dry.response
        else np.zeros((len(dry.values), dry.horizon))
    )


def _storminess(dry: History) -> Floats:
    if dry.response:
        return dry.response.storminess[:, dry.origin :]
    return np.ones((len(dry.values), dry.horizon))


def _latest_shifts(dry: History) -> Floats:
    if dry.level_adjustment:
        return np.array([dry.level_adjustment.sizes, dry.level_adjustment.ages])
    return np.zeros((2, len(dry.values)))


def _too_few_readings(needs: Needs, history: History) -> str:
    return f"fewer than {needs.least(history.calendar)} readings"
