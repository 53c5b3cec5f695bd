"""What repeats every year is forecast on its day, and one year's accidents are not."""

import numpy as np
import pandas as pd
import pytest
from synthetic import HOUR, panel, pattern, record

import watercast
from watercast.core.grid import Span
from watercast.engine.experts import fit_experts, predict_experts
from watercast.forecasters import choose_pool
from watercast.transforms.settings import YearlySettings
from watercast.transforms.yearly import YearlyPattern

DAY, START = Span(1, "day"), "2019-01-01"


def times_until(end, freq="D"):
    return pd.date_range(START, end, freq=freq, inclusive="left")


def noisy(values, seed=0):
    return values * np.random.default_rng(seed).lognormal(0, 0.04, len(values))


def forecast_of(values, horizon, step=DAY):
    """`profile`'s forecast of the last `horizon` values. It knows nothing of the year by itself."""
    history = record(panel(values, start=START, step=step)).history(len(values) - horizon, horizon)
    pool = choose_pool(step.cadence, None, ["profile"])
    return predict_experts(pool, fit_experts(pool, lambda: history, on_error="raise"), history).forecasts[
        0, 0
    ]


def largest_factor(values):
    history = record(panel(values, start=START, step=DAY)).history(len(values), 7)
    fitted = YearlyPattern.fit(history, YearlySettings())
    return np.exp(np.abs(fitted.logarithms).max()) if fitted else None


@pytest.mark.parametrize("end", ["2022-06-15", "2022-09-15", "2021-06-15"])
def test_when_a_resort_opens_and_closes_on_the_same_dates_then_both_are_forecast_to_the_day(end):
    times = times_until(end)
    growth = 1.1 ** (np.arange(len(times)) / 365)
    expected = np.where(times.month.isin([6, 7, 8]), 500, 100) * growth
    np.testing.assert_allclose(forecast_of(noisy(expected), 21), expected[-21:], rtol=0.15)


def test_when_school_holidays_keep_to_weeks_then_only_their_working_days_lose_the_morning_peak():
    times = times_until("2022-07-18", "h")
    at_school = (times.day_of_week < 5) & ~times.isocalendar().week.between(28, 34).to_numpy(bool)
    expected = pattern(times) + 15 * (at_school & (times.hour >= 8) & (times.hour < 16))
    errors = forecast_of(noisy(expected), 168, HOUR) / expected[-168:] - 1
    assert np.abs(errors[:120]).mean() < 0.05 and np.abs(errors[120:]).mean() < 0.05


@pytest.mark.parametrize("seed", range(4))
def test_when_each_year_has_only_its_own_accidents_then_the_factors_stay_near_one(seed):
    random = np.random.default_rng(seed)
    values = noisy(np.full(3 * 365, 100.0), seed)
    for start in random.integers(len(values), size=3):
        values[start : start + random.integers(5, 40)] *= 1.5
    assert largest_factor(values) < 1.05


def test_when_a_series_has_one_year_or_is_often_negative_then_it_has_no_pattern():
    swing = 10 * np.sin(np.arange(4 * 365) * 2 * np.pi / 365)
    assert largest_factor(noisy(swing + 30)) > 1.3
    assert largest_factor(noisy(swing + 30)[:500]) is None
    assert largest_factor(swing) is None


@pytest.mark.slow
@pytest.mark.parametrize(("freq", "horizon", "least_covered"), [("D", 30, 26), ("D", 7, 5), ("h", 168, 143)])
def test_when_the_default_pool_forecasts_an_opening_then_its_bounds_cover_the_season(
    freq, horizon, least_covered
):
    times = times_until("2022-07-01", freq)
    values = noisy(pattern(times) * np.where(times.month.isin([6, 7, 8]), 4, 1))
    origin = times.get_loc(pd.Timestamp("2022-05-29"))
    past = pd.DataFrame({"time": times, "use": values})[:origin]
    table = watercast.forecast(past, horizon=horizon, jobs=1).table
    outcomes = values[origin : origin + horizon]
    assert np.abs(table["forecast"] / outcomes - 1).mean() < 0.08
    assert (
        (table["forecast-lo-95"] < outcomes) & (outcomes < table["forecast-hi-95"])
    ).sum() >= least_covered
