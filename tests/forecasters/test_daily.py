"""The daily models against statsmodels, and on series whose future is known."""

import numpy as np
import pandas as pd
import pytest
from synthetic import panel, record

import watercast
from watercast.core.grid import Span
from watercast.forecasters import MODELS

DAYS = 1200


def forecast(name, values, *drivers, horizon=5):
    history = record(panel(values, *drivers, step=Span(1, "day"))).history(len(values), horizon)
    return MODELS[name].fit(history)(history)[0]


def wandering(memory, length=DAYS):
    return pd.Series(np.random.default_rng(0).normal(size=length)).ewm(alpha=1 - memory).mean().to_numpy()


def test_when_autoreg_forecasts_then_it_equals_statsmodels():
    from statsmodels.tsa.ar_model import AutoReg

    values = 20 + wandering(0.8)
    np.testing.assert_allclose(forecast("autoreg", values), AutoReg(values, 14).fit().forecast(5))


def test_when_smoothing_forecasts_then_it_is_close_to_statsmodels():
    from statsmodels.tsa.holtwinters import SimpleExpSmoothing

    values = 20 + 10 * wandering(0.97) + np.random.default_rng(1).normal(0, 0.5, DAYS)
    np.testing.assert_allclose(
        forecast("smoothing", values),
        SimpleExpSmoothing(values, initialization_method="estimated").fit().forecast(5),
        atol=0.03,
    )


@pytest.mark.parametrize("name", ["harmonic", "kz-linear", "kz-sum"])
def test_when_the_horizon_is_months_then_the_forecast_follows_the_year(name):
    year = 15 + 10 * np.sin(2 * np.pi * np.arange(1950) / 365.25)
    made = forecast(name, year[:1800] + wandering(0.5, 1800), horizon=150)
    assert np.abs(made - year[1800:]).mean() < 1.5  # holding the last value is off by 10


@pytest.mark.parametrize(
    "name",
    ["kz-linear", "kz-sum", "pls", "svr", "harmonic", pytest.param("lstm-drivers", marks=pytest.mark.slow)],
)
def test_when_a_driver_is_known_ahead_then_the_forecast_follows_it(name):
    driver = np.random.default_rng(2).normal(size=605)
    values = 30 + 2 * driver + 0.2 * wandering(0.5, 605)
    assert np.abs(forecast(name, values[:600], (driver, True)) - values[600:]).mean() < 0.5


@pytest.mark.slow
def test_when_a_river_recedes_after_storms_then_the_default_pool_beats_persistence():
    random = np.random.default_rng(0)
    storms = (random.random(500) < 0.06) * random.exponential(300, 500)
    flow = 5 + np.convolve(storms, np.arange(40) * 0.7 ** np.arange(40))[:500]
    frame = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=500), "flow": flow})
    result = watercast.backtest(frame, horizon="1d", start="2021-03-01", preset="fast", jobs=1)
    errors = result.summary.set_index("model")["mae"]
    assert errors["forecast"] < 0.8 * errors["persistence"]
    assert (result.table["forecast-lo-95"] >= 0).all()


@pytest.mark.parametrize("name", ["kz-linear", "kz-boosting", "kz-sum"])
def test_when_a_driver_is_far_beyond_its_past_then_a_skewed_series_stays_near_its_range(name):
    driver = np.random.default_rng(0).normal(size=405)
    flow = np.exp(driver[:400])
    driver[400:] = 11

    made = forecast(name, flow, (driver, True))

    assert flow.mean() < made.max() < 3 * flow.max()


def test_when_a_short_series_has_a_steady_trend_then_the_forecast_leaves_its_range():
    line = 100.0 + np.arange(210)
    made = forecast("kz-linear", line[:150] + wandering(0.2, 150), horizon=60)
    assert made[-1] == pytest.approx(line[-1], rel=0.05)
