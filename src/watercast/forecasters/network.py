"""A small neural network across series.

It is written in NumPy because scikit-learn's has no loss for the median, and the default pool must not
depend on PyTorch. Its errors differ from those of the trees, which is what the combination gains from.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import ClassVar

import numpy as np

from watercast.arrays import Floats, either, mean, ratio
from watercast.cleaning import History
from watercast.features.design import Design, next_design, past_examples
from watercast.forecasters.base import Needs, Predictor

_BATCH, _RATE, _DECAY, _HUBER = 256, 5e-3, 0.6, 0.5
_EPOCHS = 8  # at most, since examples of one day repeat each other


@dataclass(frozen=True)
class Network:
    """A two-layer perceptron for all the series, with Huber loss, on the boosting model's features."""

    needs: ClassVar[Needs] = Needs(seasons=8, readings=300)
    hidden: tuple[int, ...] = (64, 32)
    steps: int = 2000

    def fit(self, history: History) -> Predictor:
        """Standardise the features and train."""
        examples = history.shared(past_examples)
        known = np.isfinite(examples.outcome)
        sample = examples.design.splitting[..., ::7]
        centre = mean(sample, axis=(0, 2))[:, None]
        gain = ratio(1, np.sqrt(mean((sample - centre) ** 2, axis=(0, 2))) - 1e-6, 0.0)[:, None]
        encode = partial(_inputs, centre.astype(np.float32), gain.astype(np.float32), history.calendar.day)
        steps = min(self.steps, _EPOCHS * int(known.sum()) // _BATCH)
        layers = train(encode(examples.design)[known], examples.outcome[known], self.hidden, steps)

        def predict(later: History) -> Floats:
            design = later.shared(next_design)
            return design.forecast(forward(layers, encode(design))[-1][..., 0])

        return predict


def _inputs(centre: Floats, gain: Floats, day: int, design: Design) -> Floats:
    """(series, rows, inputs): the features, which series it is, and how near the origin the lead is."""
    series, columns, rows = design.splitting.shape
    inputs = np.zeros((series, rows, columns + 3 + series), np.float32)
    inputs[..., :columns] = np.clip(either((design.splitting - centre) * gain, 0.0), -6, 6).mT
    inputs[..., columns : columns + 3] = 3 * np.exp(
        -design.leads[:, None] / (day * np.array([1 / 12, 1 / 3, 2]))
    )
    inputs[np.arange(series), :, columns + 3 + np.arange(series)] = 3
    return inputs


def forward(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """The inputs and each layer's outputs. A layer's last row is its bias; all but the last are rectified."""
    outputs = [inputs]
    for layer in layers:
        output = outputs[-1] @ layer[:-1] + layer[-1]
        outputs.append(output if layer is layers[-1] else np.maximum(output, 0))
    return outputs


def gradients(layers: list[Floats], inputs: Floats, outcome: Floats) -> list[Floats]:
    """The gradient of the mean Huber loss for each layer."""
    *fed, output = forward(layers, inputs)
    slope, found = np.clip(output - outcome[:, None], -_HUBER, _HUBER) / len(outcome), []
    for layer, entering in zip(layers[::-1], fed[::-1], strict=True):
        found.append(np.vstack([entering.T @ slope, slope.sum(axis=0)]))
        if entering is not inputs:
            slope = (slope @ layer[:-1].T) * (entering > 0)
    return found[::-1]


def train(inputs: Floats, outcome: Floats, hidden: tuple[int, ...], steps: int) -> list[Floats]:
    """AdamW (Loshchilov and Hutter 2019), with a rate that warms up and then falls to zero."""
    random = np.random.default_rng(0)
    sizes = pairwise([inputs.shape[1], *hidden, 1])
    layers: list[Floats] = [
        (random.normal(size=(a + 1, b)) / np.sqrt(a)).astype(np.float32) for a, b in sizes
    ]
    layers[-1] *= 0.1 * (steps > 0)  # so that training starts near the base forecast
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    for step in range(1, steps + 1):
        batch = random.integers(len(inputs), size=_BATCH)
        rate = _RATE * min(step / 50, 1) * (1 - step / steps)
        slopes = gradients(layers, inputs[batch], outcome[batch])
        for layer, slope, (first, second) in zip(layers, slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            layer -= rate * (first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8) + _DECAY * layer)
    return layers
