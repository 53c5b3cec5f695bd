"""A direct linear model, fitted for the median."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from watercast.arrays import Floats, Ints, either
from watercast.cleaning import History
from watercast.features.design import Design, next_design, past_examples
from watercast.forecasters.base import Needs, Predictor

_HALF_LIFE = 30  # seasons, of an example's weight
_PENALTY = 300  # in examples of typical size


@dataclass(frozen=True)
class Linear:
    """Ridge regression for the median on recent departures, weather and holidays, by series and lead."""

    needs: ClassVar[Needs] = Needs(seasons=2, readings=60)

    def fit(self, history: History) -> Predictor:
        """Fit each block of leads: first across the series, then for each, shrunk towards the common fit."""
        examples = history.shared(past_examples)
        design = examples.design
        edges = np.unique([0, *(history.calendar.hours(hours) for hours in (2, 8, 24))])
        known = np.isfinite(examples.outcome)
        weight = (known * 0.5 ** (examples.age / _HALF_LIFE)).astype(np.float32)
        inputs, outcome = _inputs(design), either(examples.outcome, 0.0)
        blocks = np.searchsorted(edges, design.leads, side="right") - 1
        coefficients = [
            _median_ridge(inputs[..., rows], outcome[:, rows], weight[:, rows])
            for rows in (np.flatnonzero(blocks == block) for block in range(len(edges)))
        ]
        return partial(_predict, edges, np.stack(coefficients, axis=-1))


def _inputs(design: Design) -> Floats:
    inputs = either(design.additive, 0.0)
    return np.concatenate([inputs, np.ones_like(inputs[:, :1])], axis=1)


def _median_ridge(inputs: Floats, outcome: Floats, weight: Floats) -> Floats:
    """Coefficients (series, columns) by least squares, reweighted towards least absolute error."""
    penalty, errors = _PENALTY * np.eye(inputs.shape[1]), outcome
    for _ in range(3):
        weighted = inputs * (weight / np.maximum(np.abs(errors), 0.3))[:, None]
        gram = (weighted @ inputs.mT).astype(float)
        moment = (weighted @ outcome[..., None]).astype(float)
        common = np.linalg.solve(gram.sum(axis=0) + penalty, moment.sum(axis=0))
        own = np.linalg.solve(gram + penalty, moment + _PENALTY * common).astype(np.float32)
        errors = outcome - (own.mT @ inputs)[:, 0]
    return own[..., 0]


def _predict(edges: Ints, coefficients: Floats, history: History) -> Floats:
    design = history.shared(next_design)
    blocks = np.searchsorted(edges, design.leads, side="right") - 1
    return design.base + design.scale * (_inputs(design) * coefficients[..., blocks]).sum(axis=1)
