import numpy as np
import pytest

from watercast.forecasters.neural import monotone
from watercast.forecasters.neural.adamw import AdamW


def test_when_a_weight_is_nudged_then_the_loss_changes_as_its_gradient_says():
    random = np.random.default_rng(0)
    layers = [layer.astype(float) for layer in monotone.new_layers([4, 6, 4, 2], 2, random)]
    inputs, slope = random.normal(size=(9, 4)), random.normal(size=(9, 2))
    *layer_inputs, before = monotone.forward(layers, inputs)

    for layer, gradient in zip(layers, monotone.gradients(layers, layer_inputs, slope), strict=True):
        for place in np.ndindex(layer.shape):
            layer[place] += 1e-7
            change = ((monotone.forward(layers, inputs)[-1] - before) * slope).sum() / 1e-7
            layer[place] -= 1e-7
            assert change == pytest.approx(gradient[place], abs=1e-5)


def test_when_the_truth_bends_both_ways_and_then_falls_then_the_network_follows_all_but_the_fall():
    random = np.random.default_rng(0)
    inputs = random.uniform(-2, 2, (256, 2))
    truth = np.tanh(3 * inputs[:, :1]) - 2 * np.maximum(inputs[:, :1] - 1.7, 0) - inputs[:, 1:]
    layers = monotone.new_layers([2, 16, 8, 1], 1, random)
    optimiser = AdamW(layers, 500, learning_rate=0.03, weight_decay=0)
    for _ in range(500):
        *layer_inputs, output = monotone.forward(layers, inputs)
        optimiser.update(monotone.gradients(layers, layer_inputs, (output - truth) / len(truth)))
        monotone.keep_monotone(layers, 1)

    along_the_first = np.column_stack([np.linspace(-50, 50, 2001), np.full(2001, 0.3)])
    assert np.abs(monotone.forward(layers, inputs)[-1] - truth).mean() < 0.1
    assert np.diff(monotone.forward(layers, along_the_first)[-1][:, 0]).min() >= -1e-9
