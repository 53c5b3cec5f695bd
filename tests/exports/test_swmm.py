"""Forecasts as SWMM inflows. The slow tests run them in SWMM itself, and measure the water that arrives."""

from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from synthetic import demand

import watercast
from watercast.cli import main

# Top drains through Mid to Out, and Side to Spill. Mid has every kind of inflow.
MODEL = """[TITLE]
Città vecchia
[OPTIONS]
FLOW_UNITS           LPS
FLOW_ROUTING         KINWAVE
START_DATE           06/01/2004
START_TIME           06:00:00
REPORT_START_DATE    06/01/2004
END_DATE             06/02/2004
ROUTING_STEP         0:00:30
[RAINGAGES]
Gauge INTENSITY 1:00 1.0 TIMESERIES Design
[SUBCATCHMENTS]
Roofs Gauge mid 2 100 100 1 0 ; école
[SUBAREAS]
Roofs 0.01 0.1 0 0 100 OUTLET
[INFILTRATION]
Roofs 3 0.5 4 7 0
[JUNCTIONS]
Top\t12 5
Mid 11 5
Side 11 5
[OUTFALLS]
Out 10 FREE
Spill 10 FREE
[CONDUITS]
C1 top MID 20 0.01 0 0
C2 Mid Out 20 0.01 0 0
C3 Side Spill 20 0.01 0 0
[XSECTIONS]
C1 CIRCULAR 3 0 0 0
C2 CIRCULAR 3 0 0 0
C3 CIRCULAR 3 0 0 0
[INFLOWS]
Mid FLOW "" FLOW 1.0 1.0 3
[DWF]
Top FLOW 7
MID FLOW 5
Side FLOW 2
[HYDROGRAPHS]
Leaks Gauge
Leaks All Short 0.1 1 2
[RDII]
Mid Leaks 10
[TIMESERIES]
Design 0:00 10
Design 1:00 0
[EVENTS]
06/01/2004 06:00 06/01/2004 12:00
"""
DATA = demand(3)
OPTIONS = {"models": "profile", "horizon": "1d", "unit": "L/s", "no_report": True}
AT_MID = {"node": {"a": "Mid"}, "upstream": "replace"}
LITRES_A_SECOND = {
    "LPS": 1,
    "CMS": 1000,
    "MLD": 11.574074,
    "CFS": 28.316847,
    "GPM": 0.0630902,
    "MGD": 43.812636,
}


def saved(folder, text=MODEL, name="town.inp"):
    (folder / name).write_bytes(text.encode("cp1252"))
    return folder / name


def forecast(swmm, out=None, data=DATA, **options):
    return watercast.forecast(data, swmm=swmm, out=out, **OPTIONS | options)


def flows(result, name="a", column="forecast-mean"):
    return result.table.loc[result.table["unique_id"] == name, column].to_numpy()


def points(text, series="wc_a"):
    rows = [line.split() for line in text.splitlines() if line.startswith(f"{series} ")]
    times = pd.to_datetime([f"{day} {time}" for _, day, time, _ in rows], format="%m/%d/%Y %H:%M:%S")
    return pd.Series([float(row[3]) for row in rows], times)


def run(path):
    """The volume that SWMM's nodes took in from outside the network, and that its outfalls let out, in m³."""
    from pyswmm import Nodes, Simulation

    with Simulation(str(path)) as simulation:
        nodes, factor = list(Nodes(simulation)), LITRES_A_SECOND[simulation.flow_units] / 1000
        times = [simulation.start_time]
        rows = []
        for _ in simulation:
            times.append(simulation.current_time)
            rows.append([node.total_inflow if node.is_outfall() else node.lateral_inflow for node in nodes])
        seconds = np.diff(pd.DatetimeIndex(times)) / np.timedelta64(1, "s")
        return pd.DataFrame(np.array(rows) * seconds[:, None] * factor, times[:-1], [n.nodeid for n in nodes])


@pytest.mark.parametrize(
    ("choice", "column"), [(None, "forecast-mean"), ("median", "forecast"), ("HI-95", "forecast-hi-95")]
)
def test_when_inflows_are_written_alone_then_each_step_is_held_at_the_chosen_value(choice, column):
    result = forecast("mgd", node={"a": ["N1", "N2"]}, swmm_flow=choice)
    text = result.texts["inflows.inp"]
    written = points(text)
    np.testing.assert_allclose(written * LITRES_A_SECOND["MGD"], flows(result, column=column).repeat(2), 1e-6)
    assert written.index[[0, 1, 2, -1]].strftime("%d %X").tolist() == [
        *("23 00:00:00", "23 00:59:59", "23 01:00:00", "24 00:00:00")
    ]
    assert "N1 FLOW wc_a FLOW 1.0 0.5\nN2 FLOW wc_a FLOW 1.0 0.5\n" in text


def test_when_a_model_is_given_then_only_its_dates_and_the_replaced_inflows_change(tmp_path):
    original = MODEL.replace("\n", "\r\n")
    result = forecast(saved(tmp_path, original), tmp_path / "out", **AT_MID)
    written = (tmp_path / "out/swmm.inp").read_bytes().decode("cp1252").splitlines(keepends=True)
    gone = [line.split()[:2] for line in original.splitlines(keepends=True) if line not in written]
    assert [first for first, _ in gone] == [
        *("START_DATE", "START_TIME", "REPORT_START_DATE", "END_DATE"),
        *("Roofs", "Mid", "Top", "MID", "Mid", "06/01/2004"),
    ]
    assert all(line.endswith("\r\n") for line in written)
    assert any('brought to "Top", "Mid"' in note for note in result.notes)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (MODEL, {}, "say which nodes"),
        (MODEL, {"node": "a=Mid"}, '"Top" has an inflow of its own'),
        (MODEL, {"node": ["a=Mid", "b=Top"], "upstream": "replace"}, '"b" enters upstream of "a"'),
        (MODEL, {"node": "a=Sid"}, "Side"),
        (MODEL, {"node": "a=Side;[OPTIONS]"}, "not an ID in SWMM"),
        (MODEL, {"node": "a=Side", "unit": "m"}, "no unit of flow"),
        (MODEL, {"node": "a=Side", "swmm_flow": "hi-100"}, "no value of a forecast"),
        (MODEL.replace("LPS", "CMH"), {"node": "a=Side"}, "line 4"),
        (MODEL + "[INFLOWS]\nTop FLOW WC_A", {"node": "a=Side"}, "earlier forecast"),
        ("[JUNCTIONS]\nJ1 0\n[PIPES]\nP1 J1 J2", {"node": "a=J1"}, "network for EPANET"),
        ("", {"node": "a=J1"}, "no nodes"),
    ],
    ids=range(11),
)
def test_when_the_model_does_not_fit_then_it_is_refused_with_the_cause(tmp_path, text, options, message):
    with refused(message):
        forecast(saved(tmp_path, text), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_when_the_options_are_mixed_up_then_the_error_names_the_right_one(tmp_path):
    with refused("model for SWMM"):
        forecast(None, network=saved(tmp_path), junction="a=Mid")
    with refused("is for SWMM"):
        forecast(None, node="a=Mid")
    with refused("SWMM's flow units"):
        forecast("CMH")


@pytest.mark.slow
@pytest.mark.parametrize("units", LITRES_A_SECOND)
def test_when_swmm_runs_the_model_then_the_forecast_arrives_once_and_in_its_own_hours(tmp_path, units):
    result = forecast(saved(tmp_path, MODEL.replace("LPS", units)), tmp_path, **AT_MID)
    volumes = run(tmp_path / "swmm.inp")
    by_hour = volumes["Mid"].resample("h").sum()
    assert by_hour.index[0] == result.table["ds"][0]
    np.testing.assert_allclose(by_hour, 3.6 * flows(result), rtol=0.01)
    assert volumes["Out"].sum() == pytest.approx(result.summary["volume"][0], rel=0.002)
    assert volumes["Side"].sum() == pytest.approx(2 * LITRES_A_SECOND[units] * 86.4, rel=0.002)


@pytest.mark.slow
def test_when_upstream_is_kept_and_a_node_has_two_series_then_all_three_flows_arrive(tmp_path):
    data = DATA.rename(columns={"b": 'Süd; "2"'})
    nodes = {"a": ["mid", "Side"], 'Süd; "2"': ["Mid"]}
    result = forecast(saved(tmp_path), tmp_path / "one", data, node=nodes, upstream="keep")
    forecast(tmp_path / "one/swmm.inp", tmp_path / "two", data, node=nodes, upstream="keep")
    a, b = result.summary["volume"]
    for folder in ("one", "two"):
        volumes = run(tmp_path / folder / "swmm.inp").sum()
        assert volumes[["Out", "Spill"]].tolist() == pytest.approx([7 * 86.4 + a / 2 + b, a / 2], rel=0.002)


@pytest.mark.slow
@pytest.mark.parametrize(("start", "hours"), [("2023-03-05", 47), ("2023-10-08", 49)])
@pytest.mark.parametrize(("freq", "unit"), [("h", "L/s"), ("D", "L/s"), ("D", "m3")])
def test_when_the_clocks_change_then_swmm_runs_the_real_hours_and_gets_the_volume(
    tmp_path, start, hours, freq, unit
):
    data = demand(3, 1, start=start, tz="Europe/Rome", freq=freq)
    data["a"] *= 100 if unit == "m3" else 1
    result = forecast(saved(tmp_path), tmp_path, data, **AT_MID, horizon="2d", unit=unit)
    volumes = run(tmp_path / "swmm.inp")["Mid"]
    assert len(volumes.resample("h")) == hours
    expected = flows(result).sum() if unit == "m3" else result.summary["volume"][0]
    assert volumes.sum() == pytest.approx(expected, rel=0.001)
    assert any("clocks change" in note for note in result.notes)


@pytest.mark.slow
def test_when_the_sections_are_pasted_into_a_model_then_swmm_takes_them(tmp_path):
    result = forecast("LPS", group={"Both": ["a", "b"]}, node={"Both": "Side"})
    model = MODEL.replace("Side FLOW 2\n", "").partition("[EVENTS]")[0]
    volumes = run(saved(tmp_path, model + result.texts["inflows.inp"]))
    assert volumes["Spill"].sum() == pytest.approx(result.summary["volume"].sum(), rel=0.002)


@pytest.mark.slow
def test_when_the_model_reads_a_file_beside_it_then_it_still_runs_from_another_folder(tmp_path):
    saved(tmp_path, "0:00 4\n99:00 4\n", "trade flow.dat")
    extra = '[TIMESERIES]\nTrade FILE "trade flow.dat"\n[INFLOWS]\nSide FLOW Trade\n'
    with chdir(tmp_path):
        forecast(saved(tmp_path, MODEL + extra).name, "out", **AT_MID)
    assert run(tmp_path / "out/swmm.inp")["Side"].sum() == pytest.approx((2 + 4) * 86.4, rel=0.002)


@pytest.mark.slow
def test_when_a_store_keeps_the_model_then_each_update_writes_it_for_the_new_origin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA[:-24].to_csv("old.csv", index=False)
    DATA[-24:].rename(columns={"a": "plant"}).to_csv("new.csv", index=False)
    model = saved(tmp_path)
    options = "--unit L/s --models profile --horizon 1d --swmm town.inp --node a=Mid --upstream replace"
    assert main(f"init city.db old.csv {options}".split()) == 0
    model.unlink()
    assert main(["rename", "city.db", "a", "plant"]) == 0
    result = watercast.update("city.db", "new.csv", out="out", no_report=True)
    volumes = run("out/swmm.inp")["Out"]
    assert volumes.index[0] == pd.Timestamp("2023-01-23")
    assert volumes.sum() == pytest.approx(3.6 * flows(result, "plant").sum(), rel=0.002)
