"""A small neural network across series.

It is written in NumPy because scikit-learn's has no loss for the median, and the default pool must not
depend on PyTorch. Its errors differ from those of the trees, which is what the combination gains from.

A layer is one array of (inputs + 1, outputs), whose last row is the bias.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats
from watercast.features.design import next_design, past_examples
from watercast.forecasters.base import Fitted, Needs
from watercast.forecasters.neural.adamw import AdamW
from watercast.forecasters.regression.encoding import Encoder
from watercast.forecasters.tuning import PerceptronSettings

_MASK_OFFSETS = 61  # drawing a dropout mask would cost as much as an update, so batches slide over one


@dataclass(frozen=True)
class Perceptron:
    """A two-layer perceptron for all the series, with Huber loss, on the boosting model's features."""

    needs: ClassVar[Needs] = Needs(seasons=8, readings=300, view="dry")
    hidden: tuple[int, ...] = (64, 32)  # units in each layer
    steps: int = 700  # updates of the weights, at most
    members: int = 1  # trained from different starts, and averaged
    tuning: PerceptronSettings = field(default_factory=PerceptronSettings)

    def fit(self, history: History) -> "FittedPerceptron":
        """Standardise the features and train."""
        examples = history.shared(past_examples)
        known = np.isfinite(examples.outcome)
        encoder = Encoder.of(examples.design, history.calendar.day)
        inputs, outcome = encoder.standard(examples.design)[known], examples.outcome[known]
        updates = min(self.steps, self.tuning.most_epochs * len(inputs) // self.tuning.batch)
        members = [self._train(inputs, outcome, updates, seed) for seed in range(self.members)]
        return FittedPerceptron(encoder, members)

    def _train(self, inputs: Floats, outcome: Floats, updates: int, seed: int) -> list[Floats]:
        """Descend the Huber loss on random batches, each with some inputs dropped."""
        tuning, random = self.tuning, np.random.default_rng(seed)
        layers: list[Floats] = [
            (random.normal(size=(entering + 1, leaving)) / np.sqrt(entering)).astype(np.float32)
            for entering, leaving in pairwise([inputs.shape[1], *self.hidden, 1])
        ]
        layers[-1] *= 0.1 if updates else 0  # start near the base forecast or, without training, at it
        optimiser = AdamW(layers, updates, tuning.learning_rate, tuning.weight_decay, tuning.warm_up)
        kept = random.random((tuning.batch + _MASK_OFFSETS, inputs.shape[1])) > tuning.dropout
        masks = (kept / (1 - tuning.dropout)).astype(np.float32)

        for update in range(1, updates + 1):
            batch = random.integers(len(inputs), size=tuning.batch)
            mask = masks[update % _MASK_OFFSETS :][: tuning.batch]
            optimiser.update(gradients(layers, inputs[batch] * mask, outcome[batch], tuning.huber_threshold))
        return layers


@dataclass(frozen=True)
class FittedPerceptron(Fitted):
    """The scaling of the features, and the layers of each member."""

    encoder: Encoder
    members: list[list[Floats]]

    def __call__(self, history: History) -> Floats:
        design = history.shared(next_design)
        inputs = self.encoder.standard(design)
        departures = [forward(layers, inputs)[-1][..., 0] for layers in self.members]
        return design.forecast(np.mean(departures, axis=0))


def forward(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """The inputs, (..., columns), and then each layer's outputs. All but the last are rectified."""
    outputs = [inputs]
    for layer in layers:
        output = outputs[-1] @ layer[:-1] + layer[-1]
        outputs.append(output if layer is layers[-1] else np.maximum(output, 0))
    return outputs


def gradients(layers: list[Floats], inputs: Floats, outcome: Floats, threshold: float) -> list[Floats]:
    """The gradient for each layer of the mean Huber loss with this `threshold`, by backpropagation."""
    *layer_inputs, output = forward(layers, inputs)
    slope = np.clip(output - outcome[:, None], -threshold, threshold) / len(outcome)
    found = []
    for layer, entering in zip(layers[::-1], layer_inputs[::-1], strict=True):
        found.append(np.vstack([entering.T @ slope, slope.sum(axis=0)]))
        if entering is not inputs:
            slope = (slope @ layer[:-1].T) * (entering > 0)
    return found[::-1]
