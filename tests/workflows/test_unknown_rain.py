"""Ensembles, scenarios and single rain forecasts, as users get them. The river's true response is known."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from scipy.signal import lfilter
from stores import select

import watercast
from watercast.core.panel import Vintage
from watercast.engine.settings import PipelineSettings
from watercast.engine.walk import walk_forward
from watercast.forecasters import Needs
from watercast.io import read
from watercast.options.verbs import ForecastOptions

DAYS, HORIZON = 200, 3
DATES = pd.date_range("2023-01-01", periods=DAYS + 10, name="date")
RAIN = np.random.default_rng(0).gamma(0.3, 10, len(DATES)).round(1)


def response(rain):
    return 10 + lfilter([0.5], [1, -0.5], rain)


@dataclass(frozen=True)
class Catchment:
    """The true model, which reads the rain itself."""

    needs: ClassVar[Needs] = Needs(learns=False)

    def fit(self, history):
        return lambda later: response(later.drivers[0].values)[:, later.origin :]


FLOW = pd.DataFrame(
    {"date": DATES, "flow": response(RAIN) + np.random.default_rng(1).normal(0, 0.1, len(DATES))}
)
WEATHER = pd.DataFrame({"date": DATES, "rain (mm)": RAIN})
OPTIONS = {"known_ahead": "all", "horizon": HORIZON, "models": {"catchment": Catchment()}, "jobs": 1}
STORMS = {1: [0, 0, 0], 2: [40, 0, 0], 3: [0, 40, 0], 4: [0, 0, 40]}


def futures(by_name, column="member", start=DAYS):
    days = DATES[start : start + HORIZON]
    return pd.concat(
        pd.DataFrame({"date": days, column: name, "rain (mm)": rain}) for name, rain in by_name.items()
    )


def true_flows(by_name):
    return np.array([response(np.r_[RAIN[:DAYS], rain])[DAYS:] for rain in by_name.values()])


def forecast(*weather, **options):
    return watercast.forecast(FLOW[:DAYS], covariates=[WEATHER[:DAYS], *weather], **OPTIONS | options)


def width(table):
    return (table["forecast-hi-80"] - table["forecast-lo-80"]).to_numpy()


def test_when_an_ensemble_is_given_then_each_path_follows_one_member_and_chances_count_them():
    result, flows = forecast(futures(STORMS), paths=40, pump_limit=27), true_flows(STORMS)
    paths = result.tables["paths"]["y"].to_numpy().reshape(40, 1, HORIZON)
    distances = np.abs(paths - flows).max(axis=-1)
    assert distances.min(axis=1).max() < 2
    assert np.bincount(distances.argmin(axis=1)).tolist() == [10] * 4
    np.testing.assert_allclose(result.table["forecast-mean"], flows.mean(axis=0), atol=0.1)
    np.testing.assert_allclose(result.tables["limits"]["chance"], 0.25, atol=0.03)
    assert any("an ensemble of 4 members" in note for note in result.notes)


def test_when_a_forecaster_gets_a_newer_ensemble_then_it_replaces_the_fitted_one():
    fitted = watercast.Forecaster(**OPTIONS).fit(FLOW[:DAYS], covariates=[WEATHER[:DAYS], futures(STORMS)])
    newer = futures({1: [5, 5, 5], 2: [9, 9, 30]})
    pd.testing.assert_frame_equal(fitted.predict(covariates=newer), forecast(newer).table)


def test_when_scenarios_are_given_then_each_is_forecast_as_certain_and_shown():
    rains = {"dry": [0, 0, 0], "<b>storm": [0, 80, 0]}
    only_wet_days = futures(rains, "scenario").iloc[[0, 4]]
    result = forecast(WEATHER[DAYS:], scenarios=only_wet_days, pump_limit=40)
    table = result.tables["scenario_forecast"]
    assert list(table.columns[:4]) == ["unique_id", "scenario", "ds", "forecast"]
    np.testing.assert_allclose(table["forecast"], true_flows(rains).ravel())
    assert width(table).max() < 1
    chances = result.tables["scenario_limits"].groupby("scenario", sort=False)["chance"].max()
    np.testing.assert_allclose(chances, [0, 1], atol=0.01)
    pd.testing.assert_frame_equal(result.table, forecast(WEATHER[DAYS:]).table)
    assert {"dry", "&lt;b&gt;storm"} < {trace.name for trace in result.plot(figure="scenarios").data}


def test_when_scenarios_are_columns_in_another_unit_then_they_are_of_the_rain():
    table = pd.DataFrame({"date": DATES[DAYS : DAYS + 2], "low (in)": [0.5, 0], "high (in)": [2, 1]})
    expected = true_flows({"low": [12.7, 0, 0], "high": [50.8, 25.4, 0]})
    np.testing.assert_allclose(
        forecast(scenarios=table).tables["scenario_forecast"]["forecast"], expected.ravel()
    )


@pytest.mark.parametrize(
    ("scenarios", "message"),
    [
        (futures({"old": [1, 2, 3]}, "scenario", start=5), 'scenario "old" has no .* in the horizon'),
        (futures({"wet": [9, 0, 9]}, "scenario").iloc[::2], "2 days apart"),
        (futures(STORMS), "is an ensemble"),
    ],
)
def test_when_a_scenario_cannot_be_used_then_it_is_refused(scenarios, message):
    with refused(message):
        forecast(scenarios=scenarios)


def test_when_rain_is_a_forecast_then_only_the_bounds_differ_from_those_of_recorded_rain():
    issued = forecast(WEATHER[DAYS:].assign(**{"rain (mm)": 15.0}), paths=400)
    recorded = WEATHER.assign(**{"rain (mm)": np.r_[RAIN[:DAYS], [15.0] * 10]})
    backtest = watercast.backtest(FLOW, covariates=recorded, origins=DATES[DAYS], **OPTIONS)
    replayed = watercast.forecast(FLOW, covariates=recorded, origin=DATES[DAYS], **OPTIONS)

    pd.testing.assert_frame_equal(backtest.table[replayed.table.columns], replayed.table)
    np.testing.assert_array_equal(issued.table["forecast"], backtest.table["forecast"])
    assert width(backtest.table).max() < 1 < 5 < width(issued.table).min()
    assert "on recorded weather" in backtest.headline
    assert any("typical error of a rain forecast" in note for note in issued.notes)
    quantiles = issued.tables["paths"].groupby("ds")["y"].quantile([0.1, 0.5, 0.9]).unstack()
    np.testing.assert_allclose(
        quantiles, issued.table[["forecast-lo-80", "forecast", "forecast-hi-80"]], rtol=0.03
    )


def test_when_the_rain_forecast_stops_short_then_the_rest_is_the_seasons_rain():
    table = forecast(futures({1: [0, 0, 0], 2: [0, 0, 0]}).query("date == date.min()")).table
    added = table["forecast-mean"] - true_flows({"dry": [0, 0, 0]})[0]
    np.testing.assert_allclose(added, RAIN[:DAYS].mean() * np.array([0, 0.5, 0.75]), rtol=0.25, atol=0.05)


def test_when_rain_is_only_a_past_covariate_then_it_is_drawn_and_later_rain_changes_nothing():
    options = OPTIONS | {"known_ahead": None, "horizon": 9}
    issued = forecast(**options).table
    deluge = WEATHER.assign(**{"rain (mm)": np.r_[RAIN[:DAYS], [30.0] * 10]})
    backtest = watercast.backtest(FLOW, covariates=deluge, origins=[DATES[DAYS - 3], DATES[DAYS]], **options)
    replayed = backtest.table[-9:].reset_index(drop=True)
    pd.testing.assert_frame_equal(replayed[issued.columns], issued)
    assert issued["forecast-mean"][4:].mean() == pytest.approx(10 + RAIN[:DAYS].mean(), rel=0.1)
    assert replayed["catchment"].iloc[-1] == pytest.approx(issued["forecast"].iloc[-1], abs=0.2)


@pytest.mark.parametrize(("noise", "least", "most"), [(0, 0, 0.4), (0.6, 0.6, 1.25)])
def test_when_rain_forecasts_were_kept_then_their_error_counts_once(noise, least, most):
    weather = WEATHER.assign(**{"rain (mm)": np.r_[RAIN[:DAYS], [15.0] * 10]})
    options = ForecastOptions(covariates=weather, **OPTIONS)
    panel, random = read(FLOW[:DAYS], options).panel, np.random.default_rng(2)
    kept = [
        RAIN[None, at : at + HORIZON] * random.lognormal(-(noise**2) / 2, noise, HORIZON)
        for at in range(DAYS)
    ]
    covariate = replace(panel.covariates[0], vintages=tuple(map(Vintage, range(DAYS), kept)))
    typical, refined = (
        np.subtract(
            *walk_forward(each, PipelineSettings.of(each, options), [DAYS])[0].distribution.interval(80)
        )
        for each in (panel, replace(panel, covariates=(covariate,)))
    )
    assert least < (refined / typical).mean() < most


@pytest.mark.slow
def test_when_a_store_gets_an_ensemble_then_it_counts_until_newer_weather_replaces_it(tmp_path):
    store, options = tmp_path / "river.db", OPTIONS | {"models": "profile", "paths": 8}
    watercast.init(store, FLOW[: DAYS - 1], covariates=WEATHER[: DAYS - 1], **options)
    weather, expected = [WEATHER[DAYS - 1 : DAYS], futures(STORMS)], forecast(futures(STORMS), **options)
    for result in (
        watercast.update(store, FLOW[DAYS - 1 : DAYS], covariates=weather),
        watercast.update(store),
    ):
        np.testing.assert_allclose(result.tables["paths"]["y"], expected.tables["paths"]["y"])
    assert result.repeated

    next_day = watercast.update(store, FLOW[DAYS : DAYS + 1], covariates=WEATHER[DAYS : DAYS + 1])
    assert any(f"4 members from {DATES[DAYS + 1]:%Y-%m-%d}" in note for note in next_day.notes)
    single = watercast.update(
        store, covariates=WEATHER[DAYS + 1 :], scenarios=futures(STORMS, "scenario", DAYS + 1)
    )
    assert single.panel.covariates[0].ensemble is None
    assert "scenario_forecast" in single.tables
    assert select(store, "SELECT max(member) FROM vintages") == [(0,)]
    watercast.undo(store)
    pd.testing.assert_frame_equal(watercast.update(store).table, next_day.table, check_dtype=False)
