"""The responses to the weather, against series that were built with a known one."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from synthetic import WEEK, demand, panel, record, showers, values_of

import watercast
from watercast.engine.experts import fit_experts, predict_experts
from watercast.features.baseline import next_base_forecast
from watercast.features.years import year_features
from watercast.forecasters import MODELS, Expert, Needs
from watercast.transforms.views import WeatherAdjuster

WEEKS = 20
ORIGIN = (WEEKS - 1) * WEEK
HOURS = np.arange(WEEKS * WEEK)
DRY = values_of(demand(WEEKS, 3))
RAIN = np.where(HOURS < ORIGIN - 48, showers(len(HOURS)), 3.0 * (np.abs(HOURS - ORIGIN - 82) < 3))
SPELLS = lfilter([1], [1, -0.98], np.random.default_rng(3).normal(0, 0.8, len(HOURS)))
WARMTH = 18 + SPELLS - 4 * np.cos(HOURS * np.pi / 12)


def runoff(rain):
    """A quick reservoir and a slow one."""
    return lfilter([3], [1, -0.75], rain) + lfilter([0.3], [1, -0.97], rain)


def gardens(warmth):
    """Evening watering, after a warm day."""
    return 0.8 * np.maximum(lfilter(np.ones(24) / 24, 1, warmth) - 16, 0) * (np.abs(HOURS % 24 - 20) <= 2)


def views(values, *covariates):
    history = record(panel(values, *covariates)).history(ORIGIN, WEEK)
    return WeatherAdjuster.fit(history, ["neutral"]).views(history, level=True)


@pytest.mark.parametrize("unit", [1, 1 / 25.4, 1e-3, 1e4])
def test_when_a_sewer_follows_the_rain_then_its_response_is_recovered_in_any_unit(unit):
    found = views([DRY[0] + runoff(RAIN), DRY[1]], (RAIN * unit, True))["dry"]
    flow, truth = found.response.flow, runoff(RAIN)
    assert np.abs(flow[0] - truth).mean() < 0.15 * truth.mean()
    assert flow[0, ORIGIN:].max() == pytest.approx(truth[ORIGIN:].max(), rel=0.15)
    assert not flow[1].any()


def test_when_each_sewer_has_its_own_gauge_then_each_follows_its_own():
    rains = np.array([RAIN, showers(len(HOURS), seed=5)])
    flow = views(DRY[:2] + runoff(rains), (rains, True))["dry"].response.flow
    assert (np.abs(flow - runoff(rains)).mean(axis=1) < 0.2 * runoff(rains).mean(axis=1)).all()


@pytest.mark.parametrize("seed", range(4))
def test_when_demand_ignores_the_rain_then_no_runoff_is_found(seed):
    assert views(DRY, (showers(len(HOURS), seed), True))["dry"].response is None


def coarse(hours, flow, rain):
    data = demand(len(rain) // WEEK, 1).assign(a=flow, rain=rain)
    return data.resample(f"{hours}h", on=data.columns[0]).mean().reset_index()


@pytest.mark.parametrize("hours", [6, 12, 24])
def test_when_the_step_is_coarse_then_a_sewers_runoff_is_still_found(hours):
    rain = showers(40 * WEEK)
    late = lfilter([0.3], np.polymul([1, -0.75], [1, -0.96]), rain)  # it peaks 8 hours after the rain
    data = coarse(hours, values_of(demand(40, 1))[0] + late, rain)
    result = watercast.backtest(data, target="a", known_ahead="all", rain="rain", preset="fast", jobs=1)
    errors = result.scores.set_index("model")["mae"]
    assert any("rise after rain" in note for note in result.notes)
    assert errors[["forecast", "profile", *["kz-linear"] * (hours == 24)]].max() < 0.5 * errors["naive"]


@pytest.mark.parametrize("hours", [6, 24])
@pytest.mark.parametrize("seed", range(3))
def test_when_coarse_demand_ignores_the_rain_then_no_runoff_is_found(hours, seed):
    data = coarse(hours, DRY[seed], showers(len(HOURS), seed))
    result = watercast.backtest(data, target="a", known_ahead="all", models="profile", jobs=1)
    assert not any("rise after rain" in note for note in result.notes)


def test_when_the_gauge_lists_only_wet_hours_then_the_forecast_is_that_of_the_whole_record():
    data = demand(WEEKS, 1).assign(a=DRY[0] + runoff(RAIN))
    gauge = data[["time"]].assign(**{"Rain (mm)": RAIN})
    whole, wet = (
        watercast.forecast(data[:ORIGIN], covariates=rows, known_ahead="all", models="profile", jobs=1).table
        for rows in (gauge, gauge[RAIN > 0])
    )
    assert wet["forecast"].to_numpy() == pytest.approx(whole["forecast"].to_numpy(), rel=0.01)


def test_when_daily_demand_follows_the_heat_then_the_profile_does_too():
    data = coarse(24, DRY[0] + 5 * gardens(WARMTH), WARMTH).rename(columns={"rain": "warmth"})
    result = watercast.backtest(data, target="a", known_ahead="all", models="profile", jobs=1)
    errors = result.scores.set_index("model")["mae"]
    assert errors["profile"] < 0.6 * errors["naive"]


def test_when_a_storm_is_forecast_then_the_flow_rises_and_the_intervals_widen():
    sizes = np.random.default_rng(0).lognormal(0, 0.25, WEEKS * 7).repeat(24)  # a gauge is not the catchment
    flow = DRY[0] + runoff(RAIN * np.where(HOURS < ORIGIN, sizes, 1))
    data = demand(WEEKS, 1).assign(a=np.where(HOURS < ORIGIN, flow, np.nan), Niederschlag=RAIN)
    made = watercast.forecast(data, target="a", known_ahead="all", models="profile,ar", jobs=1).table
    width, peak = (made["forecast-hi-80"] - made["forecast-lo-80"]).to_numpy(), 84
    # So few storms cannot rule out a bend, which real sewers have, so this straight one is forecast low.
    assert 0.8 < made["forecast"][peak] / flow[ORIGIN + peak] < 1.15
    assert width[peak] > 3 * width[peak - 24]


def test_when_gardens_are_watered_in_warm_spells_then_the_neutral_view_loses_that_use():
    found = views(DRY[0] + gardens(WARMTH), (WARMTH, True), (RAIN, True))
    left = found["neutral"].values[0] - DRY[0, :ORIGIN]
    evenings = HOURS[:ORIGIN] % 24 == 20
    assert left[evenings].std() < 0.4 * gardens(WARMTH)[:ORIGIN][evenings].std()
    assert found["dry"].response is None


def test_when_the_heat_is_beyond_anything_seen_then_the_response_rises_and_stays_bounded():
    def evening(extra):
        flow = views(DRY[0] + gardens(WARMTH), (WARMTH + extra * (HOURS >= ORIGIN), True))["neutral"]
        return flow.response.flow[0, -4]

    assert evening(0) + 3 < evening(10) <= evening(60) < 4 * gardens(WARMTH).max()


@pytest.mark.parametrize("ahead", [True, False])
def test_when_the_future_is_overwritten_then_no_view_changes_the_forecast(ahead):
    origin, experts = ORIGIN - 3 * WEEK + 7, [Expert(name, MODELS[name]) for name in ("profile", "ar")]
    values = DRY + np.array([runoff(RAIN), gardens(WARMTH), 20.0 * (origin - 40 < HOURS)])
    weather = np.array([RAIN, WARMTH])

    def advise():
        history = record(panel(values, *((each, ahead) for each in weather))).history(origin, 48)
        fit = fit_experts(experts, lambda: history)
        assert fit.adjuster.runoffs and fit.adjuster.outdoor
        assert fit.adjuster.views(history, level=True)["dry"].level_adjustment
        return predict_experts(experts, fit, history)

    honest = advise()
    values[:, origin:] = weather[:, origin + 48 * ahead :] = 999
    again = advise()
    assert np.isfinite(honest.forecasts).all()
    np.testing.assert_array_equal(again.forecasts, honest.forecasts)
    np.testing.assert_array_equal(again.storminess, honest.storminess)


def test_when_an_own_model_asks_for_the_dry_view_then_the_runoff_is_put_back():
    def last_week(history):
        return history.values[:, -WEEK:][:, : history.horizon]

    last_week.needs = Needs(learns=False, view="dry")
    flow = DRY[0] + runoff(RAIN)
    data = demand(WEEKS, 1).assign(a=np.where(HOURS < ORIGIN, flow, np.nan), rain=RAIN)
    made = watercast.forecast(data, target="a", known_ahead="all", models=last_week, horizon=100, jobs=1)
    assert made.table["forecast"][84] == pytest.approx(flow[ORIGIN + 84], rel=0.15)


def test_when_an_own_model_asks_for_an_unknown_view_then_it_is_refused():
    with pytest.raises(watercast.InputError, match="whole, dry or neutral"):
        replace(Needs(), view="wet")


def test_when_last_year_had_a_shutdown_in_the_target_week_then_the_year_features_show_it():
    hours, origin = np.arange(60 * WEEK), 58 * WEEK
    shut = np.abs(hours - (origin - 52 * WEEK + 84)) <= 84
    history = record(panel([10.0 - 4 * shut, 10.0 + 0 * hours])).history(origin, WEEK)
    week, day, hour = (
        c.values[:, 84] for c in year_features(history, next_base_forecast(history), np.ones((2, 1)))
    )
    np.testing.assert_allclose([week, day, hour], [[-4, 0], [-4, 0], [0, 0]], atol=0.1)
