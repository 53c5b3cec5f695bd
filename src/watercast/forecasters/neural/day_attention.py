"""The network of `similar-days`: it decides which past days to follow, and how far.

1. *Context.* Each time of day becomes a vector, which then mixes with its neighbours' and the whole day's.
2. *Attention.* For each slot to forecast, several heads weigh the past days at that time of day, by their
   age, their likeness to the latest days and their place in the week. Each averages the departures there.
3. *Output.* The median is a sum of those averages, with factors that the network sets. So it can follow a
   change of any size. The other quantiles lie at learned distances from it.

The same code runs on NumPy arrays to forecast, and on PyTorch tensors to train.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from watercast.core.arrays import Floats
from watercast.features.recent_days import DayInputs

PROBABILITIES = (0.025, 0.1, 0.5, 0.9, 0.975)
HEADS = 4
BLOCKS = 3  # of the context
_EXCLUDED = -30.0  # added to the score of a day without a reading


@dataclass(frozen=True)
class Operations:
    """What NumPy and PyTorch spell differently."""

    relu: Callable[[Any], Any]
    softmax: Callable[[Any], Any]  # over the last axis
    library: Any  # the module, for `concat`, `roll`, `exp` and `asinh`


def _softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


NUMPY = Operations(lambda values: np.maximum(values, 0), _softmax, np)


@dataclass(frozen=True)
class DayAttention:
    """The network. Each layer has `weights[name]`, (inputs, outputs), and `weights[name + ".bias"]`."""

    weights: Mapping[str, Any]
    operations: Operations = NUMPY

    def __call__(self, inputs: DayInputs) -> Any:
        """The departures at `PROBABILITIES`: (series, times of day, target days, probabilities)."""
        context = self._context(inputs.times)
        query = self._layer("context", context)[:, :, None] + self._layer("target", inputs.targets)
        query = self.operations.relu(query)
        return self._quantiles(query, self._attend(query, inputs), inputs)

    def _layer(self, name: str, values: Any) -> Any:
        flat = values.reshape(-1, values.shape[-1]) @ self.weights[name] + self.weights[f"{name}.bias"]
        return flat.reshape(*values.shape[:-1], -1)

    def _context(self, times: Any) -> Any:
        """(series, times of day, width). The first block sees the slots beside, and the rest the hours."""
        relu, library = self.operations.relu, self.operations.library
        state, hour = self._layer("times", times), max(times.shape[1] // 24, 1)
        for block in range(BLOCKS):
            reach = max(block * hour, 1)
            beside = library.concat(
                [state, library.roll(state, reach, 1), library.roll(state, -reach, 1)], -1
            )
            hidden = relu(self._layer(f"near{block}", beside))
            whole_day = self._layer(f"whole{block}", hidden.mean(1))[:, None]
            state = state + self._layer(f"back{block}", hidden) + whole_day
        return state

    def _attend(self, query: Any, inputs: DayInputs) -> Any:
        """Each head's average of each candidate: (series, times of day, target days, heads * candidates)."""
        series, times, days, _ = query.shape
        by_column = self._layer("by_column", query).reshape(series, times, days * HEADS, -1)
        by_relation = self._layer("by_relation", query).reshape(series, times, days, HEADS, -1)
        scores = by_column @ inputs.past + _EXCLUDED * inputs.excluded[:, :, None]
        scores = scores + (by_relation @ inputs.relations).reshape(scores.shape)
        return (self.operations.softmax(scores) @ inputs.candidates.mT).reshape(series, times, days, -1)

    def _quantiles(self, query: Any, averages: Any, inputs: DayInputs) -> Any:
        relu, library = self.operations.relu, self.operations.library
        hidden = relu(self._layer("merge", library.concat([query, library.asinh(averages)], -1)))
        hidden = hidden + relu(self._layer("refine", hidden))
        terms = library.concat([averages, inputs.corrections], -1)
        median = (self._layer("factors", hidden) * terms).sum(-1)[..., None] + self._layer("offset", hidden)
        gaps = library.exp(self._layer("gaps", hidden).clip(-8, 5))
        low, high = median - gaps[..., :1], median + gaps[..., 1:2]
        return library.concat([low - gaps[..., 2:3], low, median, high, high + gaps[..., 3:]], -1)
