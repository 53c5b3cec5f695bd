"""The promises of the engine, through the public functions."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from synthetic import WEEK, demand, showers

import watercast
from watercast.forecasters import MODELS, Needs

ISSUED = [
    "unique_id",
    "ds",
    "forecast",
    "forecast-lo-80",
    "forecast-hi-80",
    "forecast-lo-95",
    "forecast-hi-95",
]
ZONE = "Europe/Rome"


def same(left, right):
    left, right = (table[ISSUED].reset_index(drop=True) for table in (left, right))
    assert len(left)
    pd.testing.assert_frame_equal(left, right, check_exact=True)


@pytest.fixture(scope="module")
def flawed():
    """Eleven weeks across the autumn clock change, with gaps and spikes, and the weather."""
    frame = demand(11, start="2022-09-05", tz=ZONE)
    random = np.random.default_rng(0)
    frame.loc[random.random(len(frame)) < 0.05, "a"] = np.nan
    frame.loc[random.random(len(frame)) < 0.005, "b"] = 300
    heat = 15 + random.normal(0, 0.3, len(frame)).cumsum()
    return frame, pd.DataFrame({"time": frame["time"], "rain": showers(len(frame)), "heat": heat})


@pytest.mark.parametrize(
    ("origin", "horizon", "preset"),
    [
        ("2022-11-07T00:00+01:00", "7d", "default"),
        ("2022-10-27T13:00+02:00", "7d", "fast"),
        ("2022-10-30T02:00+01:00", "24", "fast"),
        ("2022-10-24T00:00+02:00", "168", "fast"),
        ("2022-11-01T05:00+01:00", "10d", "fast"),
    ],
)
def test_when_the_origin_is_the_same_then_forecast_and_backtest_agree(flawed, origin, horizon, preset):
    frame, weather = flawed
    time = pd.Timestamp(origin)
    options = {"horizon": horizon, "preset": preset, "tz": ZONE, "holidays": "IT", "known_ahead": "rain"}
    past = watercast.backtest(
        frame, covariates=weather, origins=[time - pd.Timedelta(days=2), time], **options
    )
    rows = past.table[past.table["cutoff"] == time - pd.Timedelta(hours=1)]

    then = weather[weather["time"] <= rows["ds"].max()]
    then = then.assign(heat=then["heat"].where(then["time"] < time))
    same(watercast.forecast(frame[frame["time"] < time], covariates=then, **options).table, rows)


def test_when_everything_after_the_origin_is_overwritten_then_the_pipeline_issues_the_same(flawed):
    frame, weather = flawed
    origin = pd.Timestamp("2022-11-02 09:00", tz=ZONE)
    options = {"origins": [origin], "horizon": "3d", "tz": ZONE, "known_ahead": "rain"}
    changed, other = frame.copy(), weather.copy()
    changed.loc[frame["time"] >= origin, ["a", "b"]] = -5.0
    other.loc[frame["time"] >= origin, "heat"] = 0.0
    other.loc[frame["time"] >= origin + pd.Timedelta(days=3), "rain"] = -1.0
    same(
        *(
            watercast.backtest(y, covariates=x, **options).table
            for y, x in ((frame, weather), (changed, other))
        )
    )


@pytest.mark.parametrize(("freq", "length"), [("D", 500), ("W-WED", 200), ("MS", 100), ("YS", 15)])
@pytest.mark.slow
def test_when_steps_are_coarse_then_forecast_and_backtest_agree_too(freq, length):
    times = pd.date_range("1990-01-01", periods=length, freq=freq)
    frame = pd.DataFrame({"time": times, "a": 50 + np.random.default_rng(0).normal(size=length).cumsum()})
    options = {"horizon": 3, "preset": "fast"}
    same(
        watercast.forecast(frame[:-3], **options).table,
        watercast.backtest(frame, origins=times[-3], **options).table,
    )


@pytest.mark.parametrize(
    ("series", "preset"), [(2, "default"), pytest.param(70, "fast", marks=pytest.mark.slow)]
)
def test_when_the_number_of_workers_changes_then_the_forecast_does_not(series, preset):
    frame = demand(3, series).set_axis(["time", *map(str, range(series))], axis=1)
    same(*(watercast.forecast(frame, horizon="2d", preset=preset, jobs=jobs).table for jobs in (1, 2)))


def test_when_the_window_rolls_then_older_data_does_not_matter():
    frame = demand(40, 1)
    changed = frame.assign(a=frame["a"] * np.where(frame.index < 2 * WEEK, 3, 1))

    def gap(**options):
        one, other = (
            watercast.forecast(f, models="ar", **options).table["forecast"] for f in (frame, changed)
        )
        return np.abs(one - other).max()

    assert gap(window="6w") < 1e-9 < 1e-3 < gap()


def test_when_the_window_is_short_then_refits_come_as_often_as_with_a_short_history():
    def refits(**options):
        seen = set()

        class Spy:
            def fit(self, history):
                return lambda later: seen.add(history.origin) or np.zeros((1, later.horizon))

        watercast.forecast(demand(60, 1), models=Spy(), jobs=1, **options)
        return set(np.diff(sorted(seen)) // WEEK)

    assert (refits(), refits(window="7w")) == ({12}, {2})


def test_when_a_model_breaks_then_it_is_named_and_the_others_forecast(monkeypatch):
    @dataclass(frozen=True)
    class Broken:
        needs: ClassVar[Needs] = Needs()

        def fit(self, history):
            raise ArithmeticError("no convergence")

    monkeypatch.setitem(MODELS, "broken", Broken())
    result = watercast.forecast(demand(2), models=["broken", "profile"])

    assert 'Left broken out of "a", "b": it failed with ArithmeticError: no convergence.' in result.notes
    assert result.weights.groupby("model")["weight"].mean().to_dict() == {"broken": 0, "profile": 1}


def test_when_noise_is_stationary_then_intervals_cover_as_stated_and_the_pool_beats_naive():
    scores = watercast.backtest(demand(30, 4), preset="fast").summary.set_index("model")
    # The bounds of `similar-days` allow for changes of habit, which this series never has.
    assert 0.76 < scores.loc["forecast", "coverage_80"] < 0.87
    assert 0.925 < scores.loc["forecast", "coverage_95"] < 0.985
    assert scores.loc["forecast", "mae"] < 0.8 * scores.loc["naive", "mae"]


def test_when_a_week_is_skipped_then_its_outcomes_teach_no_weights():
    data = demand(9, 1)
    other = data.assign(a=data["a"].mask(data["time"] >= "2023-02-27", data["a"] * 1.03))

    def weights(frame, **options):
        return watercast.forecast(frame, models="naive,profile", horizon="2d", **options).weights["weight"]

    assert not np.allclose(weights(data), weights(other))
    np.testing.assert_allclose(weights(data, skip_week="2023-02-27"), weights(other, skip_week="2023-02-27"))


def test_when_models_are_selected_then_the_weak_get_no_weight_and_the_routes_agree():
    data = demand(14, 1, noise=0.03)
    options = {"models": "naive,persistence,profile,ar", "horizon": "2d", "select": True}

    ahead = watercast.forecast(data[: 13 * 168], **options)
    past = watercast.backtest(data, origins=["2023-03-27", "2023-04-03"], **options).table

    assert (ahead.weights.query("model == 'persistence' and lead > 24")["weight"] == 0).all()
    assert ahead.weights.groupby("lead")["weight"].sum().to_numpy() == pytest.approx(1)
    np.testing.assert_array_equal(past["forecast"][-48:], ahead.table["forecast"])


@pytest.mark.parametrize("step", [8, -8])
def test_when_a_step_is_young_then_the_intervals_cover_both_levels_and_a_note_says_so(step):
    data = demand(9, 1)
    past, old = data[:-WEEK].copy(), data["a"].to_numpy()[-WEEK:]
    past.loc[len(past) - 48 :, "a"] += step

    result = watercast.forecast(past, models="profile,ar")
    low, high = (result.table[f"forecast-{side}-95"].to_numpy() for side in ("lo", "hi"))

    assert np.abs(result.table["forecast"] - old - step)[:24].mean() < 1
    assert all(((low <= y) & (y <= high))[24:].mean() > 0.85 for y in (old, old + step))
    assert f"stepped {'up' if step > 0 else 'down'} at about 2023-02-25" in " ".join(result.notes)
