"""Leaving out of a result the members of a preset that its data never called for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings


def without_unused_experts(
    settings: PipelineSettings, forecasts: Sequence[OriginForecast]
) -> tuple[PipelineSettings, list[OriginForecast]]:
    """The settings and forecasts without the experts that were not needed at any origin.

    Whether rain drives a series is judged at each refit, so the pool cannot be narrowed before the walk. An
    expert that was not needed gave no forecast, had no weight and has no reason to be left out.
    """
    left_out = {expert for forecast in forecasts for expert, _ in forecast.left_out}
    forecast_any = np.any([np.isfinite(each.experts).any(axis=(1, 2)) for each in forecasts], axis=0)
    kept = [
        index
        for index, expert in enumerate(settings.experts)
        if expert.needed == "always" or forecast_any[index] or index in left_out
    ]
    names = {settings.experts[index].name for index in kept}
    pool = tuple(expert for expert in settings.pool if expert.name in names)
    return replace(settings, pool=pool), [_of_experts(forecast, kept) for forecast in forecasts]


def _of_experts(forecast: OriginForecast, kept: list[int]) -> OriginForecast:
    return replace(
        forecast,
        experts=forecast.experts[kept],
        weights=forecast.weights[kept],
        left_out={(kept.index(expert), series): why for (expert, series), why in forecast.left_out.items()},
        recent_scores=tuple(replace(each, weights=each.weights[:, kept]) for each in forecast.recent_scores),
    )
