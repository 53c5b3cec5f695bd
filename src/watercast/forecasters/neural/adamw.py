"""AdamW (Loshchilov and Hutter 2019), for the networks that are trained in NumPy."""

import numpy as np

from watercast.core.arrays import Floats

_MEAN_RATE, _SQUARE_RATE = 0.1, 0.01  # of the moving averages of the gradient: 1 - beta


class AdamW:
    """Changes `layers` in place, at a rate that rises over `warm_up` updates and then falls to zero."""

    def __init__(
        self, layers: list[Floats], updates: int, learning_rate: float, weight_decay: float, warm_up: int = 50
    ) -> None:
        self._layers, self._updates, self._warm_up = layers, updates, warm_up
        self._learning_rate, self._weight_decay = learning_rate, weight_decay
        self._moments = [np.zeros((2, *layer.shape), layer.dtype) for layer in layers]
        self._done = 0

    def update(self, gradients: list[Floats]) -> None:
        """Take one step against the `gradients`, of which there is one for each layer."""
        self._done += 1
        rate = self._learning_rate * min(self._done / self._warm_up, 1) * (1 - self._done / self._updates)
        for layer, slope, (mean_slope, mean_square) in zip(
            self._layers, gradients, self._moments, strict=True
        ):
            mean_slope += _MEAN_RATE * (slope - mean_slope)
            mean_square += _SQUARE_RATE * (slope**2 - mean_square)
            unbiased_square = mean_square / (1 - (1 - _SQUARE_RATE) ** self._done)
            layer -= rate * (mean_slope / (np.sqrt(unbiased_square) + 1e-8) + self._weight_decay * layer)
