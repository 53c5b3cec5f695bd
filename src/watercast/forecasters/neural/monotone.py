"""A perceptron whose outputs never fall when one of its first inputs rises.

The weights on every path from those inputs are kept at zero or above. With rectifiers alone such a network
could only bend upwards, so half of each layer's units are mirrored, min(x, 0), and bend downwards (Runje and
Shankaranarayana 2023). A layer is one array of (inputs + 1, outputs), whose last row is the bias.
"""

from itertools import pairwise

import numpy as np

from watercast.core.arrays import Floats


def new_layers(sizes: list[int], rising_inputs: int, random: np.random.Generator) -> list[Floats]:
    """Random layers between these numbers of units, with outputs near zero."""
    layers: list[Floats] = []
    for entering, leaving in pairwise(sizes):
        weights = random.uniform(-1, 1, (entering + 1, leaving)) / np.sqrt(entering)
        if layers:  # weights of one sign add up, where others would cancel
            weights[:-1] = np.abs(weights[:-1]) / 2
        layers.append(weights.astype(np.float32))
    layers[-1] /= 2
    keep_monotone(layers, rising_inputs)
    return layers


def keep_monotone(layers: list[Floats], rising_inputs: int) -> None:
    """Set to zero each weight through which a rising input could lower an output."""
    for weights in (layers[0][:rising_inputs], *(layer[:-1] for layer in layers[1:])):
        np.maximum(weights, 0, out=weights)


def forward(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """The inputs, (rows, columns), and then each layer's outputs."""
    outputs = [inputs]
    for layer in layers:
        output = outputs[-1] @ layer[:-1] + layer[-1]
        if layer is not layers[-1]:
            is_mirrored = np.arange(layer.shape[1]) % 2 == 1
            output *= (output > 0) != is_mirrored
        outputs.append(output)
    return outputs


def gradients(layers: list[Floats], layer_inputs: list[Floats], slope: Floats) -> list[Floats]:
    """The gradient of a loss for each layer, from its `slope` at the outputs, by backpropagation.

    `layer_inputs` is what `forward` gave, without the outputs. A unit passes the slope on unless it gave
    zero.
    """
    found = []
    for layer, entering in zip(layers[::-1], layer_inputs[::-1], strict=True):
        found.append(np.vstack([entering.T @ slope, slope.sum(axis=0)]))
        if layer is not layers[0]:
            slope = (slope @ layer[:-1].T) * (entering != 0)
    return found[::-1]
