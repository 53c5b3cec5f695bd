"""The experts' forecasts for one group of series at any origins, with each fit made once.

Several origins share a *refit*: the earlier origin at which their models were fitted. The work is one task
for each refit and view, and one for the block of forecasts that each refit serves.
"""

from collections import deque
from collections.abc import Callable, Collection, Container, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, groupby
from operator import call
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np

from watercast.cleaning import Future, History, Record
from watercast.core.arrays import Floats
from watercast.core.progress import Tick
from watercast.engine.cache import Cache
from watercast.engine.digests import fit_key, forecast_key
from watercast.engine.experts import ExpertForecasts, Fit, fit_experts, predict_experts
from watercast.engine.horizon import clock_slack
from watercast.engine.parallel.workers import Map
from watercast.engine.settings import PipelineSettings

T = TypeVar("T")


class Query(NamedTuple):
    """What the experts are asked: an origin, as a wall-clock slot, and the weather to assume after it."""

    origin: int
    use_vintage: bool = False  # the weather as it was forecast at the origin, and not as it turned out
    rain_until: int = 0  # if not 0, rain that is not known ahead passes for known; see `Record.history`


class Refit(NamedTuple):
    """The slot at which the experts are fitted, and whether all rain passes for known ahead."""

    slot: int
    knows_rain: bool = False

    @property
    def rain_until(self) -> int:
        """As in a `Query`."""
        return max(self.slot, 1) if self.knows_rain else 0


@dataclass(frozen=True, eq=False)
class Rerun:
    """One origin's history with the fit that serves it, from which the experts can forecast other weather."""

    settings: PipelineSettings
    fit: Fit
    history: History
    floor: Floats

    def under(self, future: Mapping[int, Floats], asked: Container[int]) -> ExpertForecasts:
        """The answer if the drivers had this `future`. Only the experts at the positions `asked` run."""
        settings, predictors = self.settings, enumerate(self.fit.predictors)
        fit = replace(self.fit, predictors=[each if at in asked else "not asked" for at, each in predictors])
        history = self.history.with_future(future)
        answer = predict_experts(settings.experts, fit, history, settings.steered, settings.on_error)
        np.maximum(answer.forecasts, self.floor, out=answer.forecasts)
        return answer


class ExpertRunner:
    """Fits and runs the experts. With a cache, only what it does not hold is worked out.

    The fits at `kept_refits` stay in memory for `rerun`. Any other is freed once its forecasts are made.
    Experts of fixed weight are asked only the queries whose forecast is `issued`.
    """

    def __init__(
        self,
        record: Record,
        settings: PipelineSettings,
        cache: Cache | None,
        kept_refits: Collection[Refit] = (),
        issued: Container[Query] = (),
    ) -> None:
        self.record, self.settings, self._issued = record, settings, issued
        has_user_models = any(expert.own for expert in settings.pool)
        self._cache = None if cache and has_user_models and not cache.serves_user_models else cache
        # The models of the dry view share no features with the others, so the two batches fit side by side.
        is_dry = np.array([expert.model.needs.view == "dry" for expert in settings.experts])
        batches = (np.flatnonzero(~is_dry).tolist(), np.flatnonzero(is_dry).tolist())
        self._batches: list[list[int]] = [batch for batch in batches if batch]  # positions among the experts
        self._kept_fits = {refit: self._lazy_fits(refit) for refit in kept_refits}

    def predict(
        self, refits: Mapping[Query, Refit], map_tasks: Map, tick: Tick
    ) -> dict[Query, ExpertForecasts]:
        """The answer to each query, from the fit at the refit that `refits` gives for it. Ticks 1 in all."""
        answers = self._cached_answers(refits)
        tasks = self._tasks({query: refit for query, refit in refits.items() if query not in answers})
        count = len(tasks)
        # Taking each task off the queue frees a fit once its forecasts are made.
        for result in map_tasks(call, (tasks.popleft() for _ in range(count))):
            if not isinstance(result, Fit):
                answers |= result
            tick(1 / count)
        return answers

    def rerun(self, query: Query, refit: Refit) -> Rerun:
        """The experts at the origin of a `query`, whose `refit` is one of those that are kept."""
        return self._prepared(query, self._joined([get() for get in self._kept_fits[refit]]))

    def _prepared(self, query: Query, fit: Fit) -> Rerun:
        future: Future = "expected" if query.use_vintage else "recorded"
        history = history_for(self.record, self.settings, query.origin, future, query.rain_until)
        return Rerun(self.settings, fit, history, self.record.floor(history.origin))

    def _asked(self, query: Query) -> list[int]:
        is_issued = query in self._issued
        return [at for at, expert in enumerate(self.settings.experts) if is_issued or not expert.fixed_weight]

    def _cached_answers(self, refits: Mapping[Query, Refit]) -> dict[Query, ExpertForecasts]:
        if self._cache is None:
            return {}
        found = {query: self._cache.get(self._key(query, refit)) for query, refit in refits.items()}
        return {query: answer for query, answer in found.items() if answer is not None}

    def _tasks(self, refits: Mapping[Query, Refit]) -> deque[Callable[[], Any]]:
        """Each refit's fits, and the block of forecasts that they serve, in a good order for threads.

        The longest histories come first, so that the workers end together. Forecasting holds the GIL and
        fitting mostly does not, so each block is queued among the fits of the next refit.
        """
        tasks: deque[Callable[[], Any]] = deque()
        waiting_block: list[Callable[[], Any]] = []
        latest_first = sorted(refits, key=lambda query: (refits[query], query), reverse=True)
        for refit, queries in groupby(latest_first, key=refits.__getitem__):
            fits = self._kept_fits.get(refit) or self._lazy_fits(refit)
            tasks += [fits[0], *waiting_block, *fits[1:]]
            waiting_block = [partial(self._predict_block, refit, fits, list(queries))]
        tasks += waiting_block
        return tasks

    def _lazy_fits(self, refit: Refit) -> list[Callable[[], Fit]]:
        return [_once(partial(self._fit, batch, refit)) for batch in self._batches]

    def _fit(self, batch: list[int], refit: Refit) -> Fit:
        """Fit one batch of experts. They see no future weather, so a new weather forecast changes no fit."""
        experts, on_error = [self.settings.experts[index] for index in batch], self.settings.on_error
        get_history = partial(
            history_for, self.record, self.settings, refit.slot, "unknown", refit.rain_until
        )
        kept = self._cache
        if kept is None:
            return fit_experts(experts, get_history, on_error=on_error, transforms=self.settings.transforms)
        key = fit_key(self.record, self.settings, refit.slot, refit.rain_until)
        return fit_experts(
            experts,
            get_history,
            lambda part, fit: kept.recall(f"{key} {part}", fit),
            on_error,
            self.settings.transforms,
        )

    def _predict_block(
        self, refit: Refit, fits: list[Callable[[], Fit]], queries: list[Query]
    ) -> dict[Query, ExpertForecasts]:
        """Answer the queries that share a refit, waiting for its `fits` if they are still running."""
        answers = {}
        fit = self._joined([batch_fit() for batch_fit in fits])
        for query in queries:
            answer = answers[query] = self._prepared(query, fit).under({}, self._asked(query))
            if self._cache is not None and not answer.failures:  # a model that failed may work next time
                self._cache.put(self._key(query, refit), answer)
        return answers

    def _joined(self, batch_fits: list[Fit]) -> Fit:
        """The batches' fits as one, in the order of the experts.

        A batch whose views are all whole fitted no adjustment. That of any other serves them all.
        """
        predictors = chain(*(fit.predictors for fit in batch_fits))
        by_expert = dict(zip(chain(*self._batches), predictors, strict=True))
        adjusters = [fit.adjuster for fit in batch_fits]
        fullest = max(
            adjusters, key=lambda adjuster: any([adjuster.runoffs, adjuster.outdoor, adjuster.yearly])
        )
        return Fit(fullest, [by_expert[index] for index in sorted(by_expert)])

    def _key(self, query: Query, refit: Refit) -> str:
        weather = self.record.expected(query.origin).values() if query.use_vintage else ()
        key = forecast_key(self.record, self.settings, query.origin, refit.slot, weather, query.rain_until)
        return f"{key} {len(self._asked(query))}"


def history_for(
    record: Record, settings: PipelineSettings, origin: int, future: Future, rain_until: int = 0
) -> History:
    """The history at `origin`, with the horizon and the window of the `settings`."""
    return record.history(
        max(origin, 1),  # a refit is fixed to the calendar, so it may lie before the data begins
        settings.horizon.slots,
        slack=clock_slack(settings.horizon.grid),
        window=settings.window.slots if settings.window else None,
        future=future,
        rain_until=rain_until,
    )


def _once(compute: Callable[[], T]) -> Callable[[], T]:
    """`compute`, run only once. A second caller waits for the first one's result."""
    lock, remembered = Lock(), cache(compute)

    def get() -> T:
        with lock:
            return remembered()

    return get
