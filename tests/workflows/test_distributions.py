"""Levels, means, paths and chances, as users get them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import WEEK, demand, regions, showers

import watercast
from watercast.forecasters import Quantiles

QUICK = {"models": "naive,profile", "jobs": 1}


def sewer(weeks=30, seed=0):
    data = demand(weeks + 1, 1, seed=seed)
    rain = showers(len(data), seed)
    runoff = 25 * pd.Series(rain).ewm(alpha=0.15, adjust=False).mean()
    return data.assign(a=data["a"] + runoff)[: weeks * WEEK], data[["time"]].assign(rain=rain)


def test_when_levels_are_given_then_every_table_has_those_and_the_mean_after_them():
    wanted = [
        "forecast",
        "forecast-lo-50",
        "forecast-hi-50",
        "forecast-lo-99.5",
        "forecast-hi-99.5",
        "forecast-mean",
    ]
    data, options = demand(8, 2), {"level": [99.5, 50], **QUICK}
    result, backtest = (
        watercast.forecast(data, group="Both=all", **options),
        watercast.backtest(data, **options),
    )
    tables = [*(result.tables[name] for name in ("forecast", "groups", "daily_totals", "daily_peaks"))]
    tables += [
        backtest.table,
        watercast.aggregate(backtest.table.drop(columns="forecast"), level="50,99.5").table,
    ]
    tables += [watercast.plan(regions(), target="sewage", level="50,99.5", jobs=1).table]
    for table in tables:
        assert [name for name in table if name.startswith("forecast")] == wanted
    assert backtest.scores["coverage_50"].mean() == pytest.approx(0.5, abs=0.12)
    assert "<html" in result.to_html() and "<html" in backtest.to_html()


@pytest.mark.parametrize("level", ["0.8", "100", "wide", "nan"])
def test_when_a_level_is_no_percentage_then_it_is_refused(level):
    with pytest.raises(watercast.InputError, match="level"):
        watercast.forecast(demand(2, 1), level=level)


def test_when_paths_are_drawn_then_they_agree_with_the_bounds_the_means_and_the_totals():
    data = demand(16, 2)
    result = watercast.forecast(data, horizon="2d", unit="L/s", paths=1000, group="Both=all", **QUICK)
    paths, table = result.tables["paths"], result.table
    assert list(paths) == ["unique_id", "ds", "path", "y"] and len(paths) == 1000 * len(table)
    by_step = paths.groupby(["unique_id", "ds"])["y"]
    np.testing.assert_allclose(by_step.mean(), table["forecast-mean"], rtol=0.005)
    np.testing.assert_allclose(by_step.quantile(0.9), table["forecast-hi-80"], rtol=0.015)
    first_day = paths[paths["ds"] < paths["ds"].min() + pd.Timedelta(days=1)]
    volumes = 3.6 * first_day.groupby("path")["y"].sum()
    both = result.tables["daily_totals"].query("unique_id == 'Both'").iloc[0]
    assert both["forecast"] == pytest.approx(3.6 * table["forecast-mean"][np.r_[:24, 48:72]].sum())
    assert both["forecast-hi-80"] - both["forecast-lo-80"] == pytest.approx(
        np.ptp(volumes.quantile([0.1, 0.9])), rel=0.2
    )


def test_when_two_series_are_one_then_their_paths_move_together_even_in_different_groups():
    data = demand(10, 17)
    data["q"] = 2 * data["a"]
    paths = watercast.forecast(data, horizon="1d", paths=200, models="naive", jobs=1).tables["paths"]
    at_noon = paths[paths["ds"].dt.hour == 12].pivot(index="path", columns="unique_id", values="y").corr()
    assert at_noon["a"]["q"] > 0.97 and abs(at_noon["a"]["b"]) < 0.5


@pytest.mark.parametrize("duty", [0.1, 0.3])
def test_when_a_pump_is_mostly_off_then_its_volume_is_that_of_the_past_and_its_bounds_are_on_and_off(duty):
    data = demand(20, 1)
    data["a"] = 18.0 * (np.random.default_rng(0).random(len(data)) < duty)
    result = watercast.forecast(data, horizon="3d", unit="L/s", epanet="LPS", **QUICK)
    daily_volume = 3.6 * 24 * data["a"].mean()
    assert result.tables["daily_totals"]["forecast"].to_numpy() == pytest.approx(daily_volume, rel=0.15)
    assert result.summary["volume"][0] == pytest.approx(3 * daily_volume, rel=0.15)
    assert result.tables["patterns"]["base_demand"][0] == pytest.approx(data["a"].mean(), rel=0.15)
    assert result.table[
        ["forecast", "forecast-lo-95", "forecast-hi-95"]
    ].drop_duplicates().values.tolist() == [[0, 0, 18]]


@pytest.mark.parametrize("wet_days", [0.25, 0.65])
def test_when_rain_is_forecast_then_a_months_means_add_up_to_a_usual_month(wet_days):
    random = np.random.default_rng(0)
    rain = (random.random(1500) < wet_days) * random.gamma(0.7, 8, 1500)
    data = pd.DataFrame({"date": pd.date_range("2018-01-01", periods=1500), "rain (mm)": rain})
    table = watercast.forecast(data, horizon="30d", preset="fast", jobs=1).table
    assert table["forecast-mean"].sum() == pytest.approx(30 * rain.mean(), rel=0.25)
    assert (table["forecast-lo-95"] == 0).mean() > 0.9


def test_when_the_flow_tripled_a_month_ago_then_the_bounds_are_near_the_new_level():
    data = demand(16, 1)
    data.iloc[-4 * WEEK - 50 :, 1] *= 3
    table = watercast.forecast(data, **QUICK).table
    assert (table["forecast-hi-95"] / table["forecast"]).mean() < 1.5


def test_when_an_inlet_has_a_ceiling_then_no_storm_is_forecast_beyond_it():
    data, rain = sewer()
    data["a"] = data["a"].clip(upper=50)
    rain.iloc[-WEEK:, 1] = 8.0
    result = watercast.forecast(
        data, covariates=rain, known_ahead="all", horizon="2d", pump_limit=51, **QUICK
    )
    assert 45 < result.table["forecast"].max() <= result.table["forecast-hi-95"].max() == 50
    assert result.tables["limits"]["chance"].max() < 0.001


@pytest.mark.parametrize("seed", range(2))
def test_when_the_rain_forecast_is_missing_then_a_storm_has_about_its_usual_chance(seed):
    data, rain = sewer(seed=seed)
    usual = (data.groupby(data["time"].dt.date)["a"].max() > 50).mean()
    options = {"known_ahead": "all", "horizon": "3d", "pump_limit": 50, **QUICK}
    missing, dry = (
        watercast.forecast(data, covariates=weather, **options)
        .tables["limits"]
        .query("kind == 'day'")["chance"]
        for weather in (rain[: len(data)], rain.assign(rain=rain["rain"] * (rain.index < len(data))))
    )
    assert usual / 2 < missing.iloc[-1] < 2 * usual
    assert dry.iloc[-1] < usual / 2  # a dry forecast may fail


@pytest.mark.parametrize(("days", "share"), [(1, 1.0), (60, 0.7)])
def test_when_a_model_gives_quantiles_then_they_share_the_spread_with_its_past_errors(days, share):
    def wide(history):
        median = np.full((1, history.horizon), 20.0)
        return Quantiles([0.1, 0.5, 0.9], np.array([median - 6, median, median + 6]))

    data = demand(9, 1)[: 24 * days].assign(a=20 + stats.norm.rvs(0, 0.01, 24 * days, random_state=0))
    table = watercast.forecast(data, models=[wide], horizon="1d", jobs=1).table
    assert (table["forecast-hi-80"] - 20).to_numpy() == pytest.approx(6 * share, abs=0.05)


def test_when_a_sewer_is_backtested_then_its_coverage_is_given_for_each_condition():
    data, rain = sewer()
    result = watercast.backtest(data, covariates=rain, known_ahead="all", **QUICK)
    groups = result.calibration.groupby("by")
    assert groups["n"].sum().to_dict() == dict.fromkeys(("lead", "forecast", "weather"), len(result.table))
    assert result.calibration["coverage_80"].between(0.65, 0.95).all()
    scores = result.scores.iloc[0]
    assert 0.55 * scores["mae"] < scores["crps"] < 0.85 * scores["mae"]
