import json
from pathlib import Path

import numpy as np
import pytest

from watercast.combine.boa import BOA, aggregate

REFERENCE = json.loads((Path(__file__).parent / "profoc_online.json").read_text())


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["name"])
def test_when_given_profocs_inputs_then_its_weights_and_forecasts_come_out(case):
    given, expected = case["settings"], case["outputs"]
    inputs = REFERENCE["inputs"][given["input"]]
    settings = BOA(
        quantiles=tuple(inputs["tau"]),
        smoothing=tuple(given["lambda_horizon"]),
        degree=given["deg"],
        quantile_smoothing=given["lambda_quantile"],
        forget=given["forget_regret"],
        forget_score=given["forget_past_performance"],
        fixed_share=given["fixed_share"],
        gain=given["gamma"],
        gradient=given["gradient"],
        weigh_by_rate=given["method"] == "boa",
    )
    # One more origin, to see the weights after the last outcome.
    experts = np.array([*inputs["experts"], inputs["experts"][-1]]).transpose(0, 3, 2, 1)[:, :, None]
    outcomes = np.array([*inputs["y"], inputs["y"][-1]])[:, None]

    result = aggregate(experts, outcomes, np.array(given["prior"]), settings)

    weights, forecasts = result.weights[:, :, 0].transpose(0, 3, 2, 1), result.forecasts[:-1, 0].mT
    np.testing.assert_allclose(weights, expected["weights"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(forecasts, expected["predictions"], rtol=0, atol=1e-9)
    assert result.chosen[:, 0].tolist() == expected["chosen_index"]


def problem(seed, origins=30, series=2, leads=6):
    random = np.random.default_rng(seed)
    outcomes = random.normal(10, 1, (origins, series, leads))
    noise = random.normal(size=(origins, 3, series, 1, leads)) * np.array([0.1, 1, 3]).reshape(3, 1, 1, 1)
    return outcomes[:, None, :, None] + noise, outcomes


SETTINGS = BOA(smoothing=(0.0, 4.0), forget=0.05, fixed_share=0.01)
EQUAL = np.ones(3)


def test_when_one_expert_is_best_then_it_gains_most_of_the_weight():
    result = aggregate(*problem(0, origins=200), EQUAL, BOA(smoothing=(4.0,)))
    assert result.weights[-1, 0].min() > 0.7


def test_when_an_origin_has_no_outcomes_then_it_is_as_if_it_had_not_been():
    experts, outcomes = problem(1)
    outcomes[10] = np.nan
    holed = aggregate(experts, outcomes, EQUAL, SETTINGS)
    without = aggregate(np.delete(experts, 10, 0), np.delete(outcomes, 10, 0), EQUAL, SETTINGS)
    np.testing.assert_allclose(holed.weights[11:], without.weights[10:], atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_when_experts_are_absent_then_those_present_share_all_the_weight(seed):
    experts, outcomes = problem(seed)
    random = np.random.default_rng(seed)
    experts[random.random(experts.shape) < 0.4] = np.nan
    outcomes[random.random(outcomes.shape) < 0.2] = np.nan

    result = aggregate(experts, outcomes, EQUAL, SETTINGS)

    anyone = np.isfinite(experts).any(axis=1)
    assert (result.weights[np.isnan(experts)] == 0).all()
    np.testing.assert_allclose(result.weights.sum(axis=1), anyone)
    mixed = np.where(anyone, np.nansum(result.weights * experts, axis=1), np.nan)
    np.testing.assert_allclose(result.forecasts, mixed)


def test_when_horizons_overlap_then_an_outcome_counts_exactly_from_when_it_is_known():
    experts, outcomes = problem(2)
    delay = np.arange(6) // 2 + 1
    before = aggregate(experts, outcomes, EQUAL, SETTINGS, delay)
    outcomes[10, :, 5] += np.where(before.forecasts[10, :, 0, 5] >= outcomes[10, :, 5], 50, -50)
    after = aggregate(experts, outcomes, EQUAL, SETTINGS, delay)

    np.testing.assert_array_equal(after.weights[:13], before.weights[:13])
    assert np.abs(after.weights[13] - before.weights[13]).max() > 1e-4


def test_when_series_are_combined_together_then_each_gets_what_it_would_alone():
    experts, outcomes = problem(3)
    together = aggregate(experts, outcomes, EQUAL, SETTINGS)
    alone = aggregate(experts[:, :, 1:], outcomes[:, 1:], EQUAL, SETTINGS)
    np.testing.assert_allclose(together.forecasts[:, 1:], alone.forecasts, atol=1e-12)
