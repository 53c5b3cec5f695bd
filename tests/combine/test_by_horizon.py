import numpy as np

from watercast.combine.by_horizon import horizon_weights

LEADS = np.arange(20)


def weights_of(experts, outcomes):
    return horizon_weights(experts, outcomes, np.ones((2, 1, 1)), LEADS + 1, spacing=1, season=1)


def test_when_one_expert_is_better_near_and_one_far_then_each_gets_the_weight_there():
    errors = np.array([0.1 * (LEADS + 1) ** 2, np.full(20, 2.0)])
    weights = weights_of(np.broadcast_to(errors[:, None], (30, 2, 1, 20)), np.zeros((30, 1, 20)))
    np.testing.assert_allclose(weights[0], 0.5)
    assert weights[-1, 0, 0, 0] > 0.6
    assert weights[-1, 1, 0, -1] > 0.95


def test_when_outcomes_are_not_yet_known_then_they_change_no_weight():
    random = np.random.default_rng(0)
    experts, outcomes = random.normal(size=(12, 2, 3, 20)), random.normal(size=(12, 3, 20))
    is_later = (np.arange(12)[:, None] + LEADS >= 8)[:, None]
    changed = weights_of(experts, np.where(is_later, 99.0, outcomes))
    np.testing.assert_allclose(changed[:9], weights_of(experts, outcomes)[:9])
