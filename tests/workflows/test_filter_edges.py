"""Where a filter's window is incomplete, `explain` and `decompose` must not mislead."""

import numpy as np
import pandas as pd

import watercast

DAYS = np.arange(3653)
DATES = pd.date_range("2010-01-01", periods=len(DAYS))
SLOW, SEASON = 0.5 * np.sin(2 * np.pi * DAYS / 2500), 8 * np.sin(2 * np.pi * DAYS / 365.25)


def explain(y, driver):
    return watercast.explain(pd.DataFrame({"date": DATES, "y": y, "a": driver}), target="y", compare="ridge")


def long_r2(result):
    return result.tables["scores"].query("comparison == 'long' and model == 'ridge'")["r2"].item()


def test_when_trends_agree_and_seasons_oppose_then_the_filters_start_does_not_reverse_the_trend():
    assert long_r2(explain(20 + SLOW + SEASON, 10 + SLOW - SEASON)) > 0.99


def test_when_a_driver_has_a_long_gap_then_an_exact_relation_survives_and_the_loss_is_said():
    driver = 10 + SLOW + SEASON
    result = explain(2 * driver + 5, np.where(DAYS // 300 == 7, np.nan, driver))
    assert long_r2(result) > 0.9
    assert any('dropped for lack of a driver, mostly "a"' in note for note in result.notes)


def test_when_the_last_value_is_zero_then_earlier_logarithms_do_not_change():
    frame = pd.DataFrame({"date": DATES, "y": (1 + SLOW) / 100})
    before = watercast.decompose(frame, log="y", causal=True).table
    frame.loc[DAYS[-1], "y"] = 0
    pd.testing.assert_frame_equal(watercast.decompose(frame, log="y", causal=True).table[:-1], before[:-1])
