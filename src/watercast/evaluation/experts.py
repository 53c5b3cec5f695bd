"""Running the models: one fit, then a forecast from each origin until the next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watercast.arrays import Floats, latest
from watercast.cleaning import History
from watercast.forecasters import Expert, Needs, Predictor
from watercast.forecasters.steering import tilts


@dataclass(frozen=True)
class Advice:
    """Each expert's forecast from one origin."""

    forecasts: Floats  # (experts, series, horizon); NaN where an expert is left out
    left_out: dict[tuple[int, int], str]  # why, by expert and series
    silent: Floats  # (series,): slots since the last real reading; infinite if there is none
    tilts: Floats  # (experts, series): how the series' structure scales each weight


def fit_experts(experts: Sequence[Expert], history: History) -> list[Predictor | str]:
    """Each expert's predictor, or the reason why there is none."""
    fitted: list[Predictor | str] = []
    for expert in experts:
        needs = expert.model.needs
        if unmet := needs.unmet(history.calendar.step, history.drivers):
            fitted.append(unmet)
        elif needs.seasonal and history.calendar.season == 1:
            fitted.append(f"a step of {history.calendar.step} has no season")
        elif needs.learns and history.readings.max() < needs.least(history.calendar):
            fitted.append(f"{_too_few(needs, history)} at its last refit")
        else:
            try:
                fitted.append(expert.model.fit(history))
            except Exception as error:  # whatever a model does, the others still forecast
                fitted.append(_failure(error))
    return fitted


def consult(
    experts: Sequence[Expert], fitted: Sequence[Predictor | str], history: History, steered: bool = False
) -> Advice:
    """The forecasts from the history's origin."""
    last = latest(history.observed)[:, -1]
    silent = np.where(last >= 0, history.origin - 1 - last, np.inf)
    alive = silent <= history.calendar.memory
    forecasts = np.full((len(experts), len(alive), history.horizon), np.nan)
    low, high = (pick.reduce(history.values, axis=1, keepdims=True) for pick in (np.fmin, np.fmax))
    left_out = {}
    for index, (expert, predictor) in enumerate(zip(experts, fitted, strict=True)):
        reason = predictor if isinstance(predictor, str) else expert.model.needs.otherwise
        if not isinstance(predictor, str) and alive.any():
            try:
                forecasts[index] = predictor(history)
            except Exception as error:
                reason = _failure(error)
        if not expert.model.needs.drivers:  # a constant is forecast exactly, without the model's rounding
            np.copyto(forecasts[index], low, where=(low == high) & np.isfinite(forecasts[index]))
        enough = history.readings >= expert.model.needs.least(history.calendar)
        usable = alive & enough & np.isfinite(forecasts[index]).all(axis=1)
        forecasts[index, ~usable] = np.nan
        for series in np.flatnonzero(alive & ~usable):
            left_out[index, int(series)] = (
                reason
                if enough[series] or isinstance(predictor, str)
                else _too_few(expert.model.needs, history)
            )
    names = [expert.name for expert in experts]
    return Advice(
        forecasts, left_out, silent, tilts(names, history) if steered else np.ones(forecasts.shape[:2])
    )


def _too_few(needs: Needs, history: History) -> str:
    return f"fewer than {needs.least(history.calendar)} readings"


def _failure(error: Exception) -> str:
    return f"it failed with {type(error).__name__}: {error}"
