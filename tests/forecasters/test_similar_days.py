"""The shipped network follows habits that it was never shown, whatever the unit and the step."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from synthetic import MONDAY, WEEK, panel, pattern, record

from watercast.core.grid import Span
from watercast.forecasters import MODELS
from watercast.forecasters.base import Quantiles
from watercast.forecasters.neural.similar_days import WEIGHTS_FILE

TIMES = pd.date_range(MONDAY, periods=10 * WEEK, freq="h")
DAY, HOUR = np.divmod(np.arange(len(TIMES)), 24)
USUAL, NIGHT = pattern(TIMES), (HOUR >= 3) & (HOUR < 5)


def noisy(values, seed=0):
    return values * np.random.default_rng(seed).normal(1, 0.04, np.shape(values))


def answer(values, horizon=WEEK, minutes=60):
    """For the last `horizon` of `values`."""
    data = panel(values, step=Span(60 * minutes, "second"))
    return MODELS["similar-days"](record(data).history(data.length - horizon, horizon))


@pytest.mark.parametrize(
    "watered",
    [DAY >= 55, DAY % 2 == 0, np.isin(DAY % 7, (1, 4)), DAY < 57],
    ids=["begun eight days ago", "every other day", "twice a week", "ended last week"],
)
def test_when_a_sprinkler_keeps_a_schedule_then_the_next_days_follow_it(watered):
    expected = USUAL + 15 * NIGHT * watered
    errors = (answer(noisy(expected)).median[0] - expected[-WEEK:])[:96]
    assert np.abs(errors[NIGHT[:96]]).mean() < 2.5
    assert np.abs(errors).mean() < 0.7


def test_when_the_unit_changes_then_the_quantiles_change_by_the_same_factor():
    values = noisy(USUAL)
    np.testing.assert_allclose(answer(values * 1e-6).values * 1e6, answer(values).values, rtol=1e-3)


def test_when_noise_is_known_then_the_quantiles_are_in_order_and_cover_about_their_share():
    values = noisy(np.tile(USUAL, (4, 1)))
    quantiles = answer(values).values
    assert (np.diff(quantiles, axis=0) > 0).all()
    assert 0.72 < ((quantiles[1] < values[:, -WEEK:]) & (values[:, -WEEK:] < quantiles[3])).mean() < 0.92


@pytest.mark.parametrize("minutes", [5, 15, 30, 180, 1440])
def test_when_the_step_is_another_and_the_origin_is_any_then_the_pattern_is_forecast(minutes):
    day = 1440 // minutes
    times = pd.date_range(MONDAY, periods=38 * day + day // 3, freq=f"{minutes}min")
    expected, horizon = pattern(times), 16 * day
    given = answer(noisy(expected), horizon, minutes)
    assert isinstance(given, Quantiles) == (minutes >= 15)
    median = given.median if isinstance(given, Quantiles) else given
    assert np.abs(median[0] / expected[-horizon:] - 1).mean() < 0.03


def test_when_a_series_is_zero_or_absent_then_it_stays_so_and_its_neighbour_is_unchanged():
    values = noisy(USUAL)
    together = answer([values, 0 * values, np.nan * values]).median
    np.testing.assert_allclose(together[0], answer(values).median[0], rtol=1e-4)
    assert (together[1] == 0).all() and np.isnan(together[2]).all()


def test_when_one_hour_is_never_read_then_its_forecast_lies_near_its_neighbours():
    median = answer(np.where(HOUR == 2, np.nan, noisy(USUAL))).median[0]
    np.testing.assert_allclose(median[2::24], USUAL[-WEEK:][2::24], rtol=0.15)


@pytest.mark.slow
def test_when_training_is_repeated_then_it_gives_the_same_weights_in_the_shipped_shapes(tmp_path):
    pytest.importorskip("torch")
    script = Path(__file__).parents[2] / "training" / "similar_days.py"
    for name in ("first.npz", "second.npz"):
        subprocess.run([sys.executable, script, "--updates", "3", "--out", tmp_path / name], check=True)
    with np.load(tmp_path / "first.npz") as first, np.load(tmp_path / "second.npz") as second:
        assert all(np.array_equal(first[name], second[name]) for name in first)
        with np.load(WEIGHTS_FILE) as shipped:
            assert {name: first[name].shape for name in first} == {n: shipped[n].shape for n in shipped}
