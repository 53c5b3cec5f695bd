import numpy as np
import pandas as pd
import polars as pl
import pytest
from refusals import refused
from synthetic import WEEK, demand, pattern

import watercast

BOUNDS = ["forecast-lo-95", "forecast-lo-80", "forecast", "forecast-hi-80", "forecast-hi-95"]


def quick(data, **options):
    return watercast.forecast(data, **{"models": "naive,profile", **options})


@pytest.mark.parametrize(
    ("start", "horizon", "rows"),
    [
        ("2023-01-25", "7d", 167),
        ("2023-01-25", 168, 168),
        ("2022-08-31", "7d", 169),
        ("2022-08-31", "168h", 168),
    ],
)
def test_when_the_horizon_crosses_a_clock_change_then_demand_follows_the_local_clock(start, horizon, rows):
    frame = demand(8, 1, start=start, tz="Europe/Rome", noise=0.001)
    table = quick(frame, horizon=horizon).table
    assert (
        table["ds"].tolist() == pd.date_range(frame["time"].iloc[-1], periods=rows + 1, freq="h")[1:].tolist()
    )
    np.testing.assert_allclose(table["forecast"], pattern(pd.DatetimeIndex(table["ds"])), rtol=0.02)


def test_when_local_times_have_no_zone_then_the_doubled_hour_is_averaged_and_none_is_added():
    frame = demand(4, 1, start="2022-10-10", tz="Europe/Rome", noise=0.001)
    result = quick(frame.assign(time=frame["time"].dt.tz_localize(None)))
    assert result.table["ds"].tolist() == pd.date_range("2022-11-07", periods=WEEK, freq="h").tolist()
    np.testing.assert_allclose(
        result.table["forecast"], pattern(pd.DatetimeIndex(result.table["ds"])), rtol=0.02
    )
    assert any("--tz" in note for note in result.notes)


def test_when_the_same_data_comes_in_any_plain_form_then_the_forecast_is_the_same(tmp_path):
    frame = demand(2).round({"a": 4, "b": 4})
    frame.to_csv(tmp_path / "wide.csv", index=False)
    frame.to_excel(tmp_path / "wide.xlsx", index=False)
    long = frame.rename(columns={"time": "ds"}).melt("ds", var_name="unique_id", value_name="y")
    expected = quick(frame).table
    for data in (tmp_path / "wide.csv", str(tmp_path / "wide.xlsx"), long, pl.from_pandas(frame)):
        table = quick(data).table
        table = table.to_pandas() if isinstance(table, pl.DataFrame) else table
        pd.testing.assert_frame_equal(table, expected, check_dtype=False)


@pytest.fixture(scope="module")
def awkward():
    frame = demand(16, 1)
    good, row = frame["a"], frame.index
    frame = frame.assign(
        constant=5.1,
        zero=0.0,
        empty=np.nan,
        sparse=good.where(row % 500 == 0),
        late=good.where(row >= len(row) - 80),
        newborn=good.where(row == row[-1]),
        ended=good.where(row < 4 * WEEK),
        low=np.maximum(good - 14, 0),
        signed=good - 20,
    )
    return watercast.forecast(frame, target=list(frame)[1:])


def test_when_series_are_awkward_then_each_gets_a_sensible_forecast(awkward):
    by_series = dict(list(awkward.table.groupby("unique_id")))
    truth = pattern(pd.DatetimeIndex(by_series["a"]["ds"]))
    assert np.abs(by_series["a"]["forecast"] / truth - 1).mean() < 0.02
    assert (by_series["constant"][BOUNDS] == 5.1).all(axis=None)
    assert (by_series["zero"][BOUNDS] == 0).all(axis=None)
    for name in ("sparse", "late", "newborn"):
        assert by_series[name]["forecast"].between(8, 32).all()


def test_when_a_series_cannot_be_forecast_then_the_reason_is_stated(awkward):
    assert {"empty", "ended"}.isdisjoint(awkward.table["unique_id"])
    text = "\n".join(awkward.notes)
    assert 'No forecast for "empty": it has no usable reading' in text
    assert 'No forecast for "ended": its last reading, on 2023-01-29 23:00, is too old' in text
    assert 'No intervals for "late", "newborn"' in text
    assert "failed" not in text
    assert set(awkward.left_out.query("unique_id == 'late'")["model"]) == {
        "ar",
        "linear",
        "network",
        "similar-days",
    }


def test_when_a_series_was_never_negative_then_no_bound_is_and_bounds_never_cross(awkward):
    table = awkward.table.dropna()
    assert (np.diff(table[BOUNDS], axis=1) >= 0).all()
    lowest = table.groupby("unique_id")["forecast-lo-95"].min()
    assert lowest["low"] == 0
    assert lowest.index[lowest < 0].tolist() == ["signed"]


def test_when_weights_are_listed_then_they_sum_to_one_at_every_lead(awkward):
    totals = awkward.weights.groupby(["unique_id", "lead"])["weight"].sum()
    assert len(totals) == len(awkward.table)
    np.testing.assert_allclose(totals, 1)


def test_when_the_unit_is_a_flow_then_the_summary_has_the_volume_and_the_peak():
    frame = demand(3, 1, noise=0)
    (row,) = quick(frame, unit="L/s", horizon="1d").summary.itertuples()
    assert row.volume == pytest.approx(frame["a"][:24].sum() * 3.6, rel=0.01)
    assert (row.volume_unit, row.peak_time.hour in (7, 8)) == ("m³", True)


def weather(hours_ahead):
    times = pd.date_range("2023-01-02", periods=5 * WEEK + hours_ahead, freq="h")
    return pd.DataFrame({"time": times, "heat": np.random.default_rng(0).normal(15, 1, len(times))})


def test_when_an_undeclared_covariate_covers_the_horizon_then_forecast_asks_what_to_do():
    with refused(r'"heat".*--known-ahead.*--past-only'):
        quick(demand(5), covariates=weather(WEEK))
    told = quick(demand(5), covariates=weather(WEEK), past_only=True, models="linear")
    same = quick(demand(5), covariates=weather(0), models="linear")
    pd.testing.assert_frame_equal(told.table, same.table)


@pytest.mark.parametrize(("ahead", "ends"), [(48, "2023-02-08"), (0, "2023-02-06"), (-400, "2023-01-20")])
def test_when_a_known_covariate_stops_short_then_the_forecast_goes_on_and_says_so(ahead, ends):
    result = quick(demand(5, 1), covariates=weather(ahead), known_ahead="all", models="linear")
    np.testing.assert_allclose(
        result.table["forecast"], pattern(pd.DatetimeIndex(result.table["ds"])), rtol=0.1
    )
    assert any(f"no values from {ends}" in note for note in result.notes)


def test_when_a_period_is_excluded_then_its_values_do_not_matter():
    frame = demand(5, 1)
    flushed = frame.assign(
        a=frame["a"].mask(frame["time"].between("2023-02-01", "2023-02-03"), frame["a"] + 30)
    )
    exclude = pd.DataFrame({"start": ["2023-02-01 00:00"], "end": ["2023-02-03 01:00"]})
    one, other = (quick(data, exclude=exclude, models="profile,linear").table for data in (frame, flushed))
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": "0"}, "not a duration"),
        ({"horizon": "-3d"}, "not a duration"),
        ({"horizon": "10min"}, "less than the data's step"),
        ({"horizon": "99999999y"}, "the limit is"),
        ({"horizn": "7d"}, 'Did you mean "horizon"'),
        ({"models": "lineer"}, 'Did you mean "linear"'),
        ({"models": None, "preset": "quick"}, '"fast", "default"'),
        ({"preset": "fast"}, "Give one of them"),
        ({"jobs": 0}, "1 or more"),
        ({"origin": "03/01/2023"}, "year first"),
        ({"origin": "2030-01-01"}, "outside the data"),
        ({"origin": "0001-01-01"}, "outside the data"),
        ({"origin": "2023-01-05T00:00+01:00"}, "no zone"),
        ({"models": "boosting"}, "Nothing could be forecast.*fewer than 336 readings"),
    ],
)
def test_when_an_option_is_wrong_then_the_error_names_the_remedy(options, message):
    with refused(message):
        quick(demand(1), **options)


def test_when_readings_are_six_hourly_by_the_clock_then_the_forecast_stays_on_those_hours():
    frame = demand(4, 1, start="2022-10-01", freq="6h")
    assert quick(frame, tz="Europe/Rome", horizon="2d").table["ds"].dt.hour.tolist() == [0, 6, 12, 18] * 2


def test_when_a_meter_has_been_stuck_up_to_the_origin_then_a_note_says_since_when():
    frame = demand(6, 1)
    frame.loc[5 * WEEK - 1 :, "a"] = 17.0
    assert any("stuck, faulty or excluded since about 2023-02-06" in note for note in quick(frame).notes)
