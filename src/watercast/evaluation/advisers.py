"""The experts' forecasts for one group of series at any origins, with each fit made once."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TypeVar

import numpy as np

from watercast.arrays import Floats, latest
from watercast.cleaning import Future, History, Record
from watercast.evaluation.cache import Cache
from watercast.evaluation.digests import digest
from watercast.evaluation.experts import Advice, Fit, consult, fit_experts
from watercast.evaluation.horizon import clock_slack
from watercast.evaluation.method import Method

T = TypeVar("T")
Occasion = tuple[int, bool]
"""An origin, and whether to use the covariates as they were then expected and not as they turned out."""


class Advisers:
    """Origins are wall-clock slots."""

    def __init__(self, record: Record, method: Method, kept: Cache | None) -> None:
        self.record, self.method = record, method
        self._kept = None if any(expert.own for expert in method.pool) else kept
        self._slack = clock_slack(method.horizon.grid)
        self._signed = latest(record.series.raw < 0) >= 0

    def advise(self, refit: int, occasions: Sequence[Occasion]) -> dict[Occasion, Advice]:
        """Forecasts on the occasions that share the fit at `refit`, which is made only if one is needed."""
        fit = cache(partial(self._fit, refit))

        def ask(origin: int, expected: bool) -> Advice:
            history = self._history(origin, "expected" if expected else "recorded")
            advice = consult(self.method.experts, fit(), history, self.method.steered)
            np.maximum(advice.forecasts, self.floor(origin), out=advice.forecasts)
            return advice

        def fetch(origin: int, expected: bool) -> Advice:
            if self._kept is None:
                return ask(origin, expected)
            futures = self.record.expected(origin).values() if expected else ()
            key = digest(self.record, self.method, origin, self.method.horizon.slots, refit, *futures)
            return self._kept.fetch(key, partial(ask, origin, expected), lambda advice: not advice.failed)

        return {occasion: fetch(*occasion) for occasion in occasions}

    def floor(self, origin: int) -> Floats:
        """Zero for a series that has never been negative; (series, 1)."""
        return np.where(self._signed[:, origin - 1, None], -np.inf, 0.0)

    def _fit(self, refit: int) -> Fit:
        history, kept = self._history(refit, "unknown"), self._kept
        if kept is None:
            return fit_experts(self.method.experts, history)
        key = digest(self.record, self.method, refit, 0)

        def recall(part: str, compute: Callable[[], T]) -> T:
            return kept.fetch(f"{key} {part}", compute, lambda fitted: not isinstance(fitted, str))

        return fit_experts(self.method.experts, history, recall)

    def _history(self, origin: int, future: Future) -> History:
        window = self.method.window.slots if self.method.window else None
        return self.record.history(
            max(origin, 1), self.method.horizon.slots, slack=self._slack, window=window, future=future
        )
