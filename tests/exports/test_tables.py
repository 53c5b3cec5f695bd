import numpy as np
import pandas as pd
import pytest
from refusals import refused
from synthetic import demand, regions

import watercast
from watercast.cli import main

QUICK = {"models": "profile", "jobs": 1}
ORDER = ["forecast-lo-95", "forecast-lo-80", "forecast", "forecast-hi-80", "forecast-hi-95"]


def flows(**settings):
    return demand(7, **settings).rename(columns={"a": "a (L/s)", "b": "b, east (m3/h)"})


def rows(result, name, series):
    return result.tables[name].query("unique_id == @series").reset_index(drop=True)


@pytest.mark.parametrize(("start", "hours"), [("2023-02-06", 23), ("2023-09-11", 25)])
@pytest.mark.parametrize("freq", ["h", "30min"])
def test_when_the_clocks_change_then_days_are_local_and_add_up(start, hours, freq):
    data = flows(start=start, tz="Europe/Rome", freq=freq)
    result = watercast.forecast(data, origin=pd.Timestamp(start) + pd.Timedelta(weeks=6), **QUICK)
    steps, totals, peaks = (rows(result, n, "a (L/s)") for n in ("forecast", "daily_totals", "daily_peaks"))
    by_day = steps.groupby(steps["ds"].dt.normalize())["forecast-mean"]

    assert totals["hours"].tolist() == [24] * 6 + [hours] and totals["complete"].all()
    assert totals["ds"].tolist() == list(by_day.groups) and set(totals["unit"]) == {"m³"}
    assert totals["forecast"].to_numpy() == pytest.approx(by_day.mean() * 3.6 * totals["hours"].to_numpy())
    assert peaks["peak_time"].tolist() == steps["ds"][by_day.idxmax()].tolist()
    assert (peaks["forecast"] >= 0.999 * by_day.max().to_numpy()).all()
    assert all((np.diff(table[ORDER]) > 0).all() for table in (totals, peaks))


def test_when_the_day_has_begun_then_it_includes_its_readings_unless_one_is_missing():
    data = flows()[:-14]
    data.iloc[-3, 2] = np.nan
    morning = data["a (L/s)"][-10:]
    result = watercast.forecast(data, permit_limit="500", pump_limit={"a": morning.max() - 0.01}, **QUICK)
    whole, holed = (rows(result, "daily_totals", name) for name in data.columns[1:])

    rest = rows(result, "forecast", "a (L/s)")["forecast-mean"][:14]
    assert whole["forecast"][0] == pytest.approx(3.6 * (morning.sum() + rest.sum()))
    assert whole["hours"].tolist() == [24] * 7 + [10] and whole["complete"].tolist() == [True] * 7 + [False]
    assert (holed["hours"][0], holed["complete"][0]) == (14, False)
    assert holed["forecast"][0] == pytest.approx(
        rows(result, "forecast", data.columns[2])["forecast-mean"][:14].sum()
    )
    assert rows(result, "daily_peaks", "a (L/s)")["forecast-lo-95"][0] >= morning.max()
    chances = result.tables["limits"].groupby("kind")["chance"]
    assert chances.get_group("day").iloc[0] == 1
    assert chances.get_group("total").isna().tolist() == [*~whole["complete"], *~holed["complete"]]


def test_when_readings_follow_the_origin_then_they_change_nothing():
    data, options = flows(), {"origin": "2023-02-15T09:00", "group": "g=all", "pump_limit": "g=40", **QUICK}
    spoiled = data.copy()
    spoiled.iloc[(data["time"] >= options["origin"]).to_numpy(), 1:] *= -3
    before, after = (watercast.forecast(each, **options).tables for each in (data, spoiled))
    for name in ("daily_totals", "daily_peaks", "groups", "limits"):
        pd.testing.assert_frame_equal(before[name], after[name])


def test_when_a_group_mixes_units_then_it_is_in_the_firsts_by_any_route(tmp_path):
    flows().to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "c.toml").write_text("""group = ['<b>N=a, "b, east"']\npermit-limit = ["<b>N=2.4 ML"]""")
    result = watercast.forecast(
        flows(), group={"<b>N": ["a", "b, east"]}, permit_limit={"<b>N": 2400}, **QUICK
    )
    command = ["forecast", tmp_path / "in.csv", "--config", tmp_path / "c.toml", "--models", "profile"]
    assert main([*map(str, command), "--out", str(tmp_path / "out")]) == 0

    a, b = (rows(result, "forecast", name)["forecast-mean"] for name in flows().columns[1:])
    assert result.tables["groups"]["forecast"].to_numpy() == pytest.approx(a + b / 3.6)
    for name, column in (("groups", "forecast-hi-95"), ("limits", "chance"), ("daily_peaks", "forecast")):
        saved = pd.read_csv(tmp_path / "out" / f"{name}.csv")
        assert saved[column].to_numpy() == pytest.approx(result.tables[name][column])
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "Group: &lt;b&gt;N" in page and "2,400 m³ as a day" in page and "<b>N" not in page


def test_when_a_member_has_no_forecast_then_its_group_has_none_and_says_why():
    data = demand(12, 2)
    data.loc[100:, "b"] = np.nan
    result = watercast.forecast(data, group=["both=a,b", "one=a"], pump_limit="both=5", **QUICK)
    assert set(result.tables["groups"]["unique_id"]) == {"one"}
    assert 'No total for "both": there is no forecast for "b".' in result.notes
    assert result.tables["limits"]["chance"].isna().all() and "Group: one" in result.to_html()


@pytest.mark.parametrize(
    ("unit", "measure", "times"), [("m3", "total", 24), ("L", "total", 0.024), (None, "mean", 1)]
)
def test_when_values_are_not_flows_then_volumes_are_added_and_the_rest_averaged(unit, measure, times):
    result = watercast.forecast(demand(3, 1), unit=unit, horizon="1d", **QUICK)
    (day,) = result.tables["daily_totals"].itertuples()
    assert (day.measure, day.forecast) == (
        measure,
        pytest.approx(times * result.table["forecast-mean"].mean()),
    )


def test_when_data_is_daily_or_annual_then_it_has_groups_and_limits_but_no_daily_tables():
    daily = watercast.forecast(demand(20, 1, freq="D"), unit="m3/d", pump_limit=12, permit_limit=12, **QUICK)
    step, total = (daily.tables["limits"].query("kind == @kind")["chance"] for kind in ("step", "total"))
    assert list(daily.tables) == ["forecast", "weights", "limits"]
    assert total.to_numpy() == pytest.approx(step, abs=0.05) and step.between(0.01, 0.99).any()
    annual = watercast.forecast(regions(3), target="sewage", group="All=all", models="drift", jobs=1)
    groups, summed = annual.tables["groups"], annual.table.groupby("ds")[["forecast-mean"]].sum()
    assert groups["forecast"].to_numpy() == pytest.approx(summed["forecast-mean"])
    assert (np.diff(groups[ORDER]) > 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "North"}, "not a name and a list"),
        ({"group": "N=a,z"}, 'no series "z"'),
        ({"group": "N=a,A"}, "listed twice"),
        ({"group": "N=a,c"}, r'"c" \(no unit\) cannot be added'),
        ({"group": ["N=a", "n=c"]}, "already a series or a group"),
        ({"pump_limit": "a=1,500"}, "not a positive amount"),
        ({"pump_limit": "a=-3"}, "not a positive amount"),
        ({"pump_limit": "nan"}, "not a positive amount"),
        ({"pump_limit": "z=3"}, 'no series or group "z"'),
        ({"pump_limit": "a=3 m3"}, "does not convert"),
        ({"permit_limit": "3"}, '"b" has no unit'),
        ({"permit_limit": "a=3", "resample": "1w", "horizon": 1}, "do not add up to days"),
        ({"epanet": "litres"}, "not one of EPANET's flow units"),
        ({"epanet": "LPS", "only": "c"}, "no base demand"),
        ({"epanet": "LPS", "junction": "c=J1"}, "no base demand"),
        ({"epanet": "LPS", "junction": "a=J 1"}, "not an ID in EPANET"),
        ({"epanet": "LPS", "junction": "a=[END]"}, "not an ID in EPANET"),
        ({"junction": "a=J1"}, "Add --epanet"),
    ],
)
def test_when_a_request_is_wrong_then_it_is_refused_with_the_reason(options, message):
    with refused(message):
        watercast.forecast(demand(3, 3).rename(columns={"a": "a (L/s)"}), **options)
