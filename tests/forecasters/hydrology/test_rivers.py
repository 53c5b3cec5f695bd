"""The default pipeline on rivers and sewers."""

import numpy as np
import pandas as pd
import pytest
from rivers import HORIZON, OPTIONS, before_horizon, discharge, river
from sewers import RAIN, sewer
from synthetic import pattern

import watercast

WATER_BALANCE = {"gr4j", "gr4j-network"}


def under_storms(data, depths, rain="rain", steps=slice(1, 2), **options):
    """The forecast, (depths, leads), under a storm of each depth in some `steps` of the horizon."""
    horizon = options["horizon"]
    in_storm = np.zeros(horizon)
    in_storm[steps] = 1
    scenarios = pd.concat(
        pd.DataFrame(
            {"time": data["time"].iloc[-horizon:], "scenario": f"storm {depth}", rain: depth * in_storm}
        )
        for depth in depths
    )
    table = watercast.forecast(data, scenarios=scenarios, **options).tables["scenario_forecast"]
    return table["forecast"].to_numpy().reshape(len(depths), horizon)


def backtested(data, days=364, **options):
    start = data["time"].iloc[-days]
    return watercast.backtest(data, start=start, step="7d", **(OPTIONS | options))


def error_over_persistence(result, data):
    table = result.table.dropna(subset="y")
    last = data.set_index("time")["flow"].reindex(table["cutoff"]).to_numpy()
    return (table["forecast"] - table["y"]).abs().mean() / (last - table["y"]).abs().mean()


def test_when_storms_grow_then_no_flow_falls_and_the_peak_passes_the_record():
    data = river(years=2.1)
    record, wettest = data["flow"].max(), data["rain"].max()
    depths = [0, 1, 5, 20, wettest, 2 * wettest, 4 * wettest]

    found = under_storms(before_horizon(data), depths, **OPTIONS)

    peaks = found.max(axis=1)
    stormy = data.assign(rain=np.r_[data["rain"][:-HORIZON], 0, 2 * wettest, np.zeros(HORIZON - 2)])
    assert np.diff(found, axis=0).min() >= 0
    assert peaks[-2] > record and peaks[-1] > 1.7 * peaks[-2]
    assert peaks[-2] == pytest.approx(discharge(stormy)[-HORIZON:].max(), rel=0.35)


@pytest.mark.slow
def test_when_a_sewers_storm_grows_then_no_hour_falls_and_the_peak_passes_the_record():
    data, depths = sewer().data, [0, 0.1, 0.5, 2, 5, 10, 20]

    found = under_storms(data, depths, RAIN, slice(6, 13), target="inflow", known_ahead="all", horizon=48)

    peaks, record = found.max(axis=1), data.iloc[:, 1].max()
    assert np.diff(found, axis=0).min() >= -1e-6
    assert peaks[-2] > 1.3 * record and peaks[-1] > 1.5 * peaks[-2]


@pytest.mark.slow
@pytest.mark.parametrize(
    "catchment", [{}, {"delay": 3}, {"mean_temperature": 1}], ids=["flashy", "slow to rise", "snowy"]
)
def test_when_rain_drives_a_river_then_the_water_balance_leads_and_the_bounds_hold(catchment):
    data = river(years=6, **catchment)

    result = backtested(data)

    table = result.table
    assert error_over_persistence(result, data) < 0.25
    assert 0.72 < table["y"].between(table["forecast-lo-80"], table["forecast-hi-80"]).mean() < 0.92
    assert result.weights.query("model in @WATER_BALANCE")["weight"].sum() > 0.9 * HORIZON
    assert "kz-boosting" not in table and result.left_out.empty


@pytest.mark.slow
def test_when_a_river_runs_dry_then_it_is_forecast_dry_and_its_floods_are_not():
    data = river(years=6, mean_temperature=20, loss=0.5)

    table = backtested(data).table

    is_dry, in_flood = table["y"] == 0, table["y"] > table["y"].quantile(0.9)
    assert is_dry.mean() > 0.5
    assert (table["forecast"][is_dry] == 0).mean() > 0.9
    assert table["forecast"][in_flood].min() > 0
    assert table["forecast-mean"].sum() == pytest.approx(table["y"].sum(), rel=0.2)


@pytest.mark.slow
def test_when_there_is_no_temperature_then_the_season_gives_the_evaporation():
    data = river(years=6).drop(columns="temperature")
    assert error_over_persistence(backtested(data), data) < 0.3


@pytest.mark.slow
def test_when_a_level_is_read_above_a_datum_then_it_is_forecast_as_well_as_a_flow():
    data = river(years=6)
    data["flow"] = 212 + 0.3 * data["flow"] ** 0.6
    assert error_over_persistence(backtested(data), data) < 0.3


def test_when_units_change_then_the_forecast_is_the_same():
    data = before_horizon(river(years=1.3, mean_temperature=6))
    imperial = data.assign(
        flow=35.3 * data["flow"], rain=data["rain"] / 25.4, temperature=data["temperature"] * 1.8 + 32
    )

    metric, other = (watercast.forecast(each, models="gr4j", **OPTIONS).table for each in (data, imperial))

    np.testing.assert_allclose(other["forecast"] / 35.3, metric["forecast"], rtol=0.02)


def test_when_the_gauge_fell_silent_before_a_storm_then_the_storm_is_in_the_forecast():
    data = river(years=1.3)
    data.loc[len(data) - HORIZON - 2, "rain"] = 45
    truth = discharge(data)[-HORIZON:]
    data.loc[len(data) - HORIZON - 3 :, "flow"] = np.nan

    table = watercast.forecast(data, models="gr4j", **OPTIONS | {"horizon": HORIZON + 3}).table

    np.testing.assert_allclose(table["forecast"][3:], truth, rtol=0.3)


def test_when_demand_ignores_the_rain_then_the_result_never_mentions_the_water_balance():
    random, times = np.random.default_rng(0), pd.date_range("2022-01-03", periods=7 * 168, freq="h")
    rain = random.exponential(2, len(times)) * (random.random(len(times)) < 0.05)
    flow = np.r_[(pattern(times, 50.0) * random.normal(1, 0.02, len(times)))[:-24], np.full(24, np.nan)]
    data = pd.DataFrame({"time": times, "flow": flow, "rain": rain})

    result = watercast.forecast(data, **OPTIONS | {"horizon": 24})

    assert not WATER_BALANCE & {*result.weights["model"], *result.left_out["model"]}


def test_when_a_model_of_dry_weather_flow_gives_quantiles_then_a_storm_still_widens_them():
    data = sewer(weeks=8).data
    storm = pd.DataFrame(
        {"time": data["time"].iloc[-48:], "scenario": "storm", RAIN: 4.0 * (np.arange(48) // 6 == 4)}
    )

    result = watercast.forecast(
        data, target="inflow", known_ahead="all", horizon=48, models="similar-days", scenarios=storm
    )

    table = result.tables["scenario_forecast"]
    widths = (table["forecast-hi-80"] - table["forecast-lo-80"]).to_numpy()
    assert widths[table["forecast"].argmax()] > 5 * widths[:24].mean()
