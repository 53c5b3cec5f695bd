"""How far next year's forecast leaves last year's value."""

import numpy as np
import pytest

from watercast.combine.next_year import share_of_move

LAST = np.full((6, 20), 100.0)


@pytest.mark.parametrize(
    ("changes", "share"), [([2], 1), ([-2], 0), ([0], 0), ([2, -2], 0.5), ([np.nan], 0.5)]
)
def test_when_moves_have_been_right_or_wrong_then_all_or_none_of_the_next_is_made(changes, share):
    shares = share_of_move(LAST + 1, LAST, LAST + np.resize(changes, 20))
    assert shares[:3, 0].tolist() == pytest.approx([0.5, share, share])


def test_when_one_series_grows_steadily_among_others_that_do_not_then_it_alone_makes_its_move():
    last = np.full((10, 20), 100.0)
    shares = share_of_move(last + 1, last, last + np.r_[1, np.full(19, -1)])
    assert shares[-1].tolist() == [1, *19 * [0]]


def test_when_later_outcomes_change_then_the_share_does_not():
    outcomes = LAST + np.random.default_rng(0).normal(size=LAST.shape)
    before = share_of_move(LAST + 1, LAST, outcomes)
    outcomes[3:] = 0
    np.testing.assert_array_equal(share_of_move(LAST + 1, LAST, outcomes)[:4], before[:4])
