import numpy as np
import pandas as pd
import pytest
from refusals import refused
from synthetic import demand, pattern

import watercast
from watercast.cli import main

BOUNDS = ["forecast-lo-95", "forecast-lo-80", "forecast", "forecast-hi-80", "forecast-hi-95"]


def validation(cutoffs=range(0, 40 * 24, 24), horizon=24, series="ab", start="2023-01-02", tz=None, seed=0):
    """Nixtla's layout. Two models err independently, and a third is far off."""
    random = np.random.default_rng(seed)
    times = pd.date_range(start, periods=max(cutoffs) + horizon + 1, freq="h", tz=tz)
    ahead = (np.array(cutoffs)[:, None] + np.arange(1, horizon + 1)).ravel()
    parts = []
    for name in series:
        y = (pattern(times) + random.normal(0, 0.2, len(times)))[ahead]
        one, two, poor = y + random.normal(0, [[1], [1], [4]], (3, len(y)))
        keys = {"unique_id": name, "ds": times[ahead], "cutoff": times[np.repeat(cutoffs, horizon)]}
        parts.append(pd.DataFrame({**keys, "y": y, "one": one, "two": two, "poor": poor + 5}))
    return pd.concat(parts, ignore_index=True)


def test_when_models_differ_then_the_blend_beats_each_and_their_mean_and_its_intervals_hold():
    result = watercast.aggregate(validation())
    table, errors = result.table, result.summary.set_index("model")["mae"]

    assert errors.idxmin() == "forecast" and errors["forecast"] < 0.6 * errors["mean"]
    assert errors.to_dict() == pytest.approx({m: (table[m] - table["y"]).abs().mean() for m in errors.index})
    weights = result.weights[["one", "two", "poor"]]
    assert (weights * table[weights.columns]).sum(axis=1).to_numpy() == pytest.approx(table["forecast"])
    assert weights["poor"].tail(24).mean() < 0.05
    late = table[table["cutoff"] > "2023-01-25"]
    assert 0.75 < late["y"].between(late["forecast-lo-80"], late["forecast-hi-80"]).mean() < 0.93


@pytest.mark.parametrize("seed", range(6))
def test_when_outcomes_after_a_cutoff_change_then_nothing_up_to_it_does(seed):
    random = np.random.default_rng(seed)
    gaps = (
        random.integers(1, 30, 16) if seed % 2 else np.full(16, 12)
    )  # horizons overlap, and some are uneven
    data = pd.concat([validation(gaps.cumsum(), 30, "ab"), validation(gaps.cumsum() + 5, 30, "c")])
    cutoff = np.sort(data["cutoff"].unique())[random.integers(12, 24)]
    spoiled = data.assign(y=data["y"].mask(data["ds"] > cutoff, -100 * data["y"]))
    before, after = (watercast.aggregate(each) for each in (data, spoiled))

    past = before.table["cutoff"] <= cutoff
    pd.testing.assert_frame_equal(before.table[BOUNDS][past], after.table[BOUNDS][past])
    pd.testing.assert_frame_equal(before.weights[past], after.weights[past])
    assert not np.allclose(before.table["forecast"], after.table["forecast"])


def test_when_a_cutoff_falls_before_its_months_stamp_then_that_month_is_still_ahead():
    ends = pd.date_range("2020-01-31", periods=24, freq="ME")
    data = pd.DataFrame({"ds": ends, "cutoff": ends - pd.Timedelta(days=10), "y": 5.0, "p": 5.0, "q": 9.0})
    table = watercast.aggregate(data).table
    assert table["ds"].tolist() == ends.tolist()
    assert table["forecast"][0] == pytest.approx(7) and table["forecast"].iloc[-1] < 5.5


def test_when_rows_lack_outcomes_or_a_model_then_they_are_still_combined():
    data = validation().assign(**{"one-lo-80": 0.0, "one-hi-99.5": 99.0, "lead": 3, "failed": np.nan})
    last = data["cutoff"] == data["cutoff"].max()
    data.loc[last, "y"] = data.loc[last, "two"] = np.nan
    result = watercast.aggregate(data.sample(frac=1, random_state=0), only="a")

    ahead = result.table.tail(24)
    assert any('no forecasts: "failed"' in note for note in result.notes)
    assert result.models == ("one", "two", "poor") and set(result.table["unique_id"]) == {"a"}
    assert ahead["y"].isna().all() and (np.diff(ahead[BOUNDS]) > 0).all()
    assert (result.weights["two"].tail(24) == 0).all() and result.figures() == ["forecast", "weights"]


def test_when_there_is_no_cutoff_then_forecasts_are_one_step_ahead():
    data = validation(range(60), 1, "a")
    plain = data.drop(columns=["unique_id", "cutoff"]).rename(columns={"ds": "time", "y": "flow (L/s)"})
    found, expected = watercast.aggregate(plain, target="flow"), watercast.aggregate(data)
    pd.testing.assert_frame_equal(found.table.iloc[:, 1:], expected.table.iloc[:, 1:])
    assert found.panel.units == ("L/s",)


def test_when_there_are_no_outcomes_then_it_is_the_plain_mean():
    result = watercast.aggregate(validation([0]).assign(y=np.nan))
    assert result.table["forecast"].to_numpy() == pytest.approx(result.table["mean"])
    assert "nothing can be scored" in result.to_html()


def test_when_a_spreadsheet_saves_local_times_over_a_clock_change_then_the_result_is_the_same(tmp_path):
    data = validation(range(0, 240, 12), start="2023-10-22", tz="Europe/Rome")
    data = data.round(dict.fromkeys(["y", "one", "two", "poor"], 4))
    saved = data.rename(columns={"cutoff": "Issued", "ds": "Time", "unique_id": "Site"})
    text = saved.to_csv(
        sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", index=False, lineterminator="\r\n"
    )
    (tmp_path / "saved.csv").write_text(f"Forecasts of October\n\n{text}", encoding="utf-8-sig", newline="")
    found = watercast.aggregate(tmp_path / "saved.csv", cutoff="issued", tz="Europe/Rome")
    pd.testing.assert_frame_equal(found.table, watercast.aggregate(data).table, check_dtype=False)


def test_when_each_file_holds_a_model_then_they_are_joined():
    data = validation(range(0, 120, 24))
    found = watercast.aggregate([data.drop(columns=["two", "poor"]), data.drop(columns="one")])
    pd.testing.assert_frame_equal(found.table, watercast.aggregate(data).table)


def test_when_given_our_own_backtest_then_every_model_in_it_is_combined(tmp_path):
    data = demand(7, start="2023-02-13", tz="Europe/Rome")
    backtest = watercast.backtest(
        data, models="profile,ar", horizon="2d", step="1d", no_report=True, out=tmp_path
    )
    assert main(["aggregate", str(tmp_path / "backtest.csv"), "--out", str(tmp_path / "out")]) == 0

    scores = pd.read_csv(tmp_path / "out" / "scores.csv").set_index(["unique_id", "model"])
    expected = backtest.scores.replace({"forecast": "given forecast"}).set_index(["unique_id", "model"])
    for name in ("mae", "nse", "kge"):
        assert scores[name][expected.index].to_numpy() == pytest.approx(expected[name])
    assert len(pd.read_csv(tmp_path / "out" / "forecast.csv")) == len(backtest.table)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda d: d.drop(columns="y"), {}, "--target"),
        (lambda d: d.drop(columns=["one", "two", "poor"]), {}, "no forecasts beside"),
        (lambda d: d.rename(columns={"cutoff": "made"}), {}, "--cutoff"),
        (
            lambda d: d.assign(cutoff=d["cutoff"].mask(d.index == 4, d["ds"])),
            {},
            "row 5: the time is not after",
        ),
        (lambda d: d.assign(cutoff=d["cutoff"].mask(d.index == 4)), {}, "row 5: the cutoff is not a time"),
        (lambda d: d.assign(cutoff=d["cutoff"] - pd.Timedelta(days=9000)), {}, "the limit is 20,000"),
        (
            lambda d: d.assign(ds=d["ds"].mask(d.index == 4, d["ds"] + pd.Timedelta("17min"))),
            {},
            "row 5.*out of step",
        ),
        (lambda d: d, {"forecasts": "on"}, 'Did you mean "one"'),
        (lambda d: d, {"resample": "1d"}, 'no option "resample"'),
    ],
)
def test_when_the_table_will_not_do_then_it_is_refused_with_the_reason(change, options, message):
    with refused(message):
        watercast.aggregate(change(validation([0, 24])), **options)
