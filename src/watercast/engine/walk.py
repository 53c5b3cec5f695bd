"""The one walk-forward engine. A forecast is a walk with a single origin, and a backtest one with many.

To issue a forecast at an origin, the engine replays a *window* of earlier origins:

1. `Schedule` names those origins, and the refit that serves each. Both depend only on the calendar.
2. `ExpertRunner` fits every expert at each refit, and has it forecast from each origin.
3. `Replay` sets those forecasts beside the outcomes known by now, and combines them origin by origin.
4. `WeatherRuns` has the experts forecast each future of the weather, if that is not known.
5. `Issuer` turns those, and the errors of the combined forecasts, into a distribution.

The origins of a backtest share most of their windows, so steps 1 and 2 are done once for all of them.

A *position* counts steps of the data's grid, and a *slot* those of the wall clock; they differ only where the
clocks change (see `Calendar`). Origins come in as positions, and all the work is done in slots.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from watercast.cleaning import Record
from watercast.core.calendar import Calendar
from watercast.core.panel import Panel
from watercast.core.progress import Tick
from watercast.engine.cache import Cache
from watercast.engine.digests import digest_of
from watercast.engine.failures import ModelFailure, log_failures
from watercast.engine.horizon import clock_slack
from watercast.engine.issuing import Issuer
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.parallel.workers import Map, over_groups
from watercast.engine.replay import Replay, Window
from watercast.engine.runner import ExpertRunner, Refit
from watercast.engine.schedule import Schedule
from watercast.engine.settings import PipelineSettings
from watercast.engine.weather_runs import WeatherRuns, draws_rain
from watercast.uncertainty.weather.outlook import uncertain_outlooks

_EXPERTS_SHARE = 0.9  # of the progress that is reported; issuing takes the rest


class _GroupResult(NamedTuple):
    """All that one group's walk did. It may have run in another process, on a copy of its cache."""

    forecasts: list[OriginForecast]  # one for each origin
    failures: list[ModelFailure]
    cache_added: dict[str, bytes]
    cache_used: set[str]


def walk_forward(
    panel: Panel, settings: PipelineSettings, origins: Sequence[int], cache: Cache | None = None
) -> list[OriginForecast]:
    """What would have been issued at each of `origins`, which are rising positions on the grid.

    Each group of series is walked by itself, perhaps in another process. Work that `cache` holds is not done
    again, and new work is added to it. The result is the same with or without it.
    """
    last_needed = origins[-1] + 2 * (settings.horizon.slots + clock_slack(panel.grid))
    calendar = Calendar.of(panel.grid, max(last_needed, panel.length) + 1, settings.days_off)
    groups = [
        (group, None if cache is None else cache.for_group(index))
        for index, group in enumerate(panel.groups())
    ]
    work = partial(_walk_group, settings, calendar, origins)
    results = over_groups(work, groups, settings.jobs, settings.scheduler)
    log_failures(failure for result in results for failure in result.failures)
    if cache is not None:
        for result in results:
            cache.absorb(result.cache_added, result.cache_used)
    by_origin = zip(*(result.forecasts for result in results), strict=True)
    return [OriginForecast.joined(parts) for parts in by_origin]


def _walk_group(
    settings: PipelineSettings,
    calendar: Calendar,
    positions: Sequence[int],
    group: tuple[Panel, Cache | None],
    map_tasks: Map,
    tick: Tick,
) -> _GroupResult:
    """The five steps for one group of series, with an origin at each of `positions`."""
    panel, cache = group
    keep_cleaning = None if cache is None else partial(_recall_by_inputs, cache)
    record = Record(panel, calendar, keep_cleaning, find_faults=settings.cleaning)

    # 1. Each origin's window, and the refit that serves each query to the experts.
    schedule = _schedule(record, settings)
    origins = {position: calendar.origin_slot(position) for position in positions}
    draws_rain_at = lru_cache(partial(draws_rain, record, settings))
    windows = {
        position: Window.of(origin, schedule, record, draws_rain_at(schedule.refit(origin)))
        for position, origin in origins.items()
    }
    refits = {
        query: Refit(schedule.refit(query.origin), window.draws_rain)
        for window in windows.values()
        for query in window.queries
    }

    # 2. The experts' answers. The fits are kept for the origins whose weather is not known.
    outlooks = {
        window.issued: uncertain_outlooks(record, window.issued.origin, window.horizon, window.draws_rain)
        for window in windows.values()
    }
    kept_refits = {refits[query] for query, uncertain in outlooks.items() if uncertain}
    runner = ExpertRunner(record, settings, cache, kept_refits, issued=outlooks.keys())
    answers = runner.predict(refits, map_tasks, lambda amount: tick(_EXPERTS_SHARE * amount))

    # 3 to 5, at each origin. Only the last keeps the detail that totals and the report need.
    issuer = Issuer(panel, record, settings)

    def issue(position: int) -> OriginForecast:
        replay = Replay.of(windows[position], answers, record, settings)
        query, weather = replay.window.issued, None
        if outlooks[query]:
            weather = WeatherRuns.of(outlooks[query], replay, runner.rerun(query, refits[query]))
        return issuer.issue(position, replay, weather, in_detail=position == positions[-1])

    forecasts = []
    for forecast in map_tasks(issue, positions):
        forecasts.append(forecast)
        tick((1 - _EXPERTS_SHARE) / len(positions))

    failures = [failure for query in sorted(answers) for failure in answers[query].failures]
    if cache is None:
        return _GroupResult(forecasts, failures, {}, set())
    return _GroupResult(forecasts, failures, cache.added, cache.used)


def _schedule(record: Record, settings: PipelineSettings) -> Schedule:
    has_reading = np.isfinite(record.series.raw).sum(axis=0) > 0
    return Schedule(
        record.calendar,
        first_reading=int(has_reading.argmax()) if has_reading.any() else len(has_reading),
        horizon=settings.horizon.slots,
        windows=2 if settings.combination.select else 1,
        longest_history=settings.window.slots if settings.window else None,
    )


def _recall_by_inputs(cache: Cache, inputs: Iterable[object], compute: Callable[[], Any]) -> Any:
    return cache.recall(digest_of(inputs), compute)
