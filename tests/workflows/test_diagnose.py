import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import WEEK, demand

import watercast

# Lee, Kim, Shin, Kim and Shin (2026), Appl. Sci. 16, 4842: volumes from Table 2, indicators from Table 6.
VOLUMES = {
    "A": [4.206, 4.227, 3.948, 4.180, 4.203, 4.238, 4.280],
    "B": [5.012, 5.233, 5.169, 5.378, 5.419, 5.462, 5.553],
    "C": [0.761, 0.755, 0.771, 0.824, 0.815, 0.872, 0.883],
    "D": [0.202, 0.221, 0.233, 0.234, 0.245, 0.241, 0.252],
}
TABLE_6 = [[-0.041, 0.026, 0.026], [0.776, 0.021, 0.035], [0.833, 0.032, 0.064], [0.870, 0.043, 0.072]]


def diagnose(rows, freq="YS", start="1980-01-01"):
    rows = np.atleast_2d(rows)
    frame = pd.DataFrame(rows.T, pd.date_range(start, periods=rows.shape[1], freq=freq)).add_prefix("s")
    return watercast.diagnose(frame, target=list(frame)).table


@pytest.fixture(scope="module")
def paper():
    return watercast.diagnose(pd.DataFrame({"year": range(2017, 2024), **VOLUMES}))


def test_when_given_the_papers_volumes_then_its_table_6_comes_out(paper):
    assert list(paper.table.columns[:4]) == ["unique_id", "autocorrelation", "change_rate", "cv"]
    np.testing.assert_allclose(paper.table.iloc[:, 1:4], TABLE_6, atol=0.005)


def test_when_there_are_seven_values_then_the_range_is_at_least_fishers_and_the_doubt_is_said(paper):
    for row in paper.table.itertuples():
        values = VOLUMES[row.unique_id]
        fisher = stats.pearsonr(values[1:], values[:-1]).confidence_interval()
        assert row.autocorrelation_lo <= fisher.low + 1e-4
        assert row.autocorrelation_hi >= fisher.high - 1e-4
        assert "only a hint" in row.reason
    assert "uncertain" in paper.notes[-1]


def test_when_regions_grow_then_the_trend_is_found_and_the_advice_differs_from_a_flat_one(paper):
    table = paper.table.set_index("unique_id")
    assert table["trend"].tolist() == ["none", "rising", "rising", "rising"]
    slope = stats.linregress(range(7), VOLUMES["B"]).slope
    assert table.loc["B", "trend_percent"] == pytest.approx(100 * slope / np.mean(VOLUMES["B"]))
    assert [models.startswith("long-trend") for models in table["recommended"]][:2] == [False, True]
    assert table["paper_model"].tolist() == ["vr-sa", "rf", "rf", "rf"]
    page = paper.to_html()
    assert all(words in page for words in ("Volatility", "Trend a year", "+2.8%", "rule picks vr-sa"))
    assert "cannot carry on" in table.loc["D", "reason"]


def test_when_data_is_hourly_with_gaps_then_indicators_are_pandas_and_both_seasons_show():
    frame = demand(8, 1)
    frame.loc[100:130, "a"] = np.nan
    (row,) = watercast.diagnose(frame).table.itertuples()
    y = frame["a"]
    expected = [y.autocorr(), (y.diff().abs() / y.shift()).mean(), y.std() / y.mean()]
    assert [row.autocorrelation, row.change_rate, row.cv] == pytest.approx(expected)
    assert (row.seasons, row.trend, row.level_shifts) == ("daily, weekly", "none", 0)


def test_when_a_burst_raises_the_level_then_its_day_and_size_are_found_and_it_is_no_trend():
    frame = demand(12, 1)
    frame.loc[7 * WEEK + 48 :, "a"] += 4
    (row,) = watercast.diagnose(frame).table.itertuples()
    assert (row.level_shifts, row.shift_time, row.trend) == (1, pd.Timestamp("2023-02-22"), "none")
    assert row.shift_size == pytest.approx(4, rel=0.15)


def test_when_the_tide_drives_a_series_then_its_period_is_found():
    hours = np.arange(2000)
    table = diagnose(
        5 + np.sin(2 * np.pi * hours / 12.42) + np.random.default_rng(0).normal(0, 0.3, 2000), "h"
    )
    assert table["seasons"][0] == "every 12.4 hours"
    assert table["other_strength"][0] == pytest.approx(0.5 / (0.5 + 0.09), abs=0.05)


@pytest.mark.parametrize(("freq", "per_year"), [("MS", 12), ("W", 52.18), ("D", 365.25)])
def test_when_there_is_an_annual_season_then_its_strength_is_its_share_of_the_variance(freq, per_year):
    time = np.arange(int(20 * per_year))
    values = (
        20
        + np.sqrt(2) * np.sin(2 * np.pi * time / per_year)
        + np.random.default_rng(0).normal(size=len(time))
    )
    table = diagnose(values, freq)
    assert table["seasons"][0] == "annual"
    assert table["annual_strength"][0] == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(("freq", "length"), [("YS", 7), ("YS", 30), ("MS", 120), ("D", 400)])
def test_when_there_is_only_noise_then_structure_is_rarely_claimed(freq, length):
    table = diagnose(np.random.default_rng(0).normal(100, 3, (100, length)), freq)
    assert (table["trend"] != "none").mean() <= 0.1
    assert (table["seasons"] != "").mean() <= 0.03
    assert (table["level_shifts"] > 0).mean() <= 0.05
    assert table["cv_lo"].le(0.03).mul(table["cv_hi"].ge(0.03)).mean() >= 0.85


def test_when_a_series_is_constant_empty_or_tiny_then_it_says_so_and_the_rest_go_on():
    nan = np.nan
    table = diagnose([[3.0] * 6, [nan] * 6, [nan] * 4 + [1, 2], [0.0] * 6, [1, 2, 3, 5, 6, 7.5]])
    assert table["autocorrelation"].isna().tolist() == [True] * 4 + [False]
    assert ["does not vary" in reason for reason in table["reason"]] == [True, False, False, True, False]
    assert ["fewer than three" in reason for reason in table["reason"]] == [False, True, True, False, False]


def test_when_growth_is_smooth_but_not_straight_then_it_is_still_a_trend():
    growth = 1 + np.sin(np.arange(40) / 5)
    assert diagnose(100 + growth.cumsum())["trend"][0] == "rising"


def test_when_a_river_floods_and_recedes_then_those_are_no_level_shifts():
    random = np.random.default_rng(0)
    storms = random.exponential(500, 6000) * (random.random(6000) < 0.03)
    assert diagnose(10 + pd.Series(storms).ewm(alpha=0.08).mean().to_numpy(), "D")["level_shifts"][0] <= 1
