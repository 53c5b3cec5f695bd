"""The night flow, its ranking, and the table of districts."""

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from synthetic import demand

import watercast

FLOWS = demand(10, 2, tz="Europe/Rome", start="2023-02-20")
FLOWS.loc[1000:, "a"] += 3


@pytest.fixture(scope="module")
def result():
    return watercast.alerts(FLOWS, unit="L/s")


def ranking(tmp_path, text):
    (tmp_path / "districts.csv").write_text(text, encoding="utf-8")
    result = watercast.alerts(FLOWS, unit="L/s", districts=tmp_path / "districts.csv")
    return result.tables["night_ranking"].set_index("unique_id")


def test_when_nights_are_listed_then_they_follow_the_local_clock_and_agree_with_pandas(result):
    nightly = FLOWS.set_index("time")["a"].between_time("00:00", "06:00").resample("D").min()
    weekly = nightly.rolling(7, min_periods=4).median()
    table = result.tables["night_flow"]
    own = table[table["unique_id"] == "a"]
    assert list(table)[:3] == ["unique_id", "ds", "night_flow"]
    assert own["ds"].tolist() == nightly.index.tolist()
    np.testing.assert_allclose(own["night_flow"], nightly)
    np.testing.assert_allclose(own["excess_per_day"], (weekly - weekly.cummin()) * 86.4, atol=1e-9)


def test_when_one_district_has_gained_then_it_leads_the_ranking(result):
    table = result.tables["night_ranking"]
    assert (table["unique_id"].tolist(), table["rank"].tolist()) == (["a", "b"], [1, 2])
    assert table["excess_per_day"][0] == pytest.approx(3 * 86.4, rel=0.2)


@pytest.mark.parametrize(
    "text",
    [
        "district,connections,mains (km),night use (L/s)\na,2000,12.5,2\nb,,,\n",
        "Zone;Properties;Mains length (m);Night use (m3/h)\nA;2000;12500;7,2\nother;1;1;1\n",
        "owner,name,mains_m,night_use_per_connection,connections\nme,a,12500,3.6,2000\n",
        "dma,connections,length (km),allowance (L/conn/h)\na,2000,12.5,3.6\n",
    ],
)
def test_when_districts_are_described_in_any_units_then_the_loss_is_by_connection_and_km(tmp_path, text):
    table = ranking(tmp_path, text)
    loss = (table["weekly"]["a"] - 2) * 86.4
    columns = ["loss_per_day", "loss_per_connection", "loss_per_km"]
    assert table.loc["a", columns].tolist() == pytest.approx([loss, loss / 2, loss / 12.5])
    assert table["loss_per_day"]["b"] == table["excess_per_day"]["b"]
    assert table.loc["b", columns[1:]].isna().all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("district,connections\nx,10\n", "no row names a series"),
        ("district,connections\na,10\nb,many\n", '"many" is not an amount'),
        ("district,connections\na,-10\n", '"-10" is not an amount'),
        ("district,connections\na,10\nA,20\n", "has a row already"),
        ("district,pressure\na,10\n", "none of the columns"),
        ("district,night use per connection\na,2\n", "number of connections"),
    ],
)
def test_when_the_table_of_districts_is_unclear_then_the_message_says_why(tmp_path, text, words):
    with refused(words):
        ranking(tmp_path, text)


def test_when_a_close_up_spans_a_clock_change_then_its_usual_line_keeps_to_the_local_clock():
    data = demand(6, 1, tz="Europe/Rome", start="2023-02-20", noise=0.002)
    data.loc[data["time"].between("2023-03-28 10:00", "2023-03-28 13:00"), "a"] += 20
    usual, readings = (pd.Series(trace.y, trace.x) for trace in watercast.alerts(data).plot().data[:2])
    assert (usual - readings).drop(readings.nlargest(4).index).abs().max() < 0.5


def test_when_a_clock_change_skips_midnight_then_that_night_is_dated_at_its_first_hour():
    nights = watercast.alerts(demand(3, 1, tz="America/Sao_Paulo", start="2018-10-22")).tables["night_flow"]
    assert nights["ds"].dt.hour.tolist() == [0] * 13 + [1] + [0] * 7
