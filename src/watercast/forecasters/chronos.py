"""Chronos-2 (Ansari et al. 2025), a pretrained transformer that forecasts without fitting."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np

from watercast.arrays import Floats, resize
from watercast.cleaning import History
from watercast.forecasters.base import Needs, Predictor

HUB_NAME = "amazon/chronos-2"


@dataclass(frozen=True)
class Chronos:
    """Chronos-2, pretrained, on all the series at once with their covariates and the days off."""

    needs: ClassVar[Needs] = Needs(seasons=1, readings=20, learns=False, extra="neural:chronos")
    context: int = 2048
    source: str = HUB_NAME

    def fit(self, history: History) -> Predictor:
        """There is nothing to learn."""
        return partial(_predict, load(self.source), self.context)


@cache
def load(source: str) -> Any:
    """The pipeline, from a folder or by name from the model hub."""
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained(source, device_map="cpu")


def _predict(pipeline: Any, context: int, history: History) -> Floats:
    calendar, end = history.calendar, history.origin + history.horizon
    start = max(history.origin - context, 0)
    known = {"off": calendar.kind.repeat(calendar.period)[start:end].astype(float)}
    for index, driver in enumerate(history.drivers):
        known[str(index)] = resize(driver.values[0], end)[start:]
    task = {
        "target": history.values[:, start:].copy(),
        "past_covariates": {name: values[: -history.horizon] for name, values in known.items()},
        "future_covariates": {name: values[-history.horizon :] for name, values in known.items()},
    }
    (quantiles,) = pipeline.predict([task], history.horizon)
    return np.asarray(quantiles[:, pipeline.quantiles.index(0.5)], float)
