import pandas as pd
import pytest
from synthetic import demand, regions

import watercast
from watercast.cli import main

HEADER = "unique_id,kind,start,end,size,volume,id,raised,severity,meters,acknowledged_by,cause,note"


def bursting(**settings):
    frame = demand(9, 2, **settings)
    frame.loc[900:999, "a"] += 5
    frame.loc[1300:, "b"] += 10
    return frame


def test_when_a_file_has_bursts_then_the_table_gives_local_times_sizes_and_volumes(tmp_path):
    watercast.alerts(bursting(tz="Europe/Rome"), unit="m3/h", out=tmp_path)
    assert (tmp_path / "alerts.csv").read_text().splitlines()[0] == HEADER
    table = pd.read_csv(tmp_path / "alerts.csv", keep_default_na=False)
    assert table[["unique_id", "kind", "start", "end"]].to_numpy().tolist() == [
        ["b", "burst", "2023-02-25T04:00:00+01:00", ""],
        ["a", "burst", "2023-02-08T12:00:00+01:00", "2023-02-12T16:00:00+01:00"],
    ]
    assert table["id"].tolist() == [2, 1]
    assert table["size"].tolist() == pytest.approx([10, 5], rel=0.1)
    assert table["volume"].tolist() == pytest.approx([2120, 500], rel=0.1)


@pytest.mark.parametrize(("rows", "flag", "status"), [(None, True, 3), (None, False, 0), (1200, True, 0)])
def test_when_asked_to_fail_on_an_alert_then_only_an_open_one_gives_status_3(tmp_path, rows, flag, status):
    bursting()[:rows].to_csv(tmp_path / "inflow.csv", index=False)
    assert main(["alerts", str(tmp_path / "inflow.csv"), *["--fail-on-alert"] * flag]) == status


def test_when_there_is_no_alert_then_the_table_is_a_header_and_the_readings_are_drawn(tmp_path):
    result = watercast.alerts(demand(2, 1), out=tmp_path)
    assert (tmp_path / "alerts.csv").read_text() == HEADER + "\n"
    assert result.figures() == ["alerts", "night-flow"]
    assert any("ten days" in note for note in result.notes)
    assert any("--unit" in note for note in result.notes)


def test_when_data_is_annual_then_a_note_says_what_is_not_looked_for():
    frame = regions(2)
    result = watercast.alerts(frame.drop(index=11), id="region", time="year", target="sewage")
    assert result.table[["unique_id", "kind"]].to_numpy().tolist() == [["R0", "silent"]]
    assert any("only missing readings" in note for note in result.notes)
    assert result.figures("R0") == ["alert", "alerts"]


def test_when_an_alert_is_open_then_the_report_leads_with_it_and_shades_it():
    result = watercast.alerts(bursting().rename(columns={"b": "<b>East"}), unit="L/s")
    page = result.to_html()
    assert "1 alert is open; 1 has ended. The worst open one is the burst in &lt;b&gt;East" in page
    (shade,) = (trace for trace in result.plot("<b>East").data if trace.name == "Burst")
    assert (str(min(shade.x))[:16], str(max(shade.x))[:16]) == ("2023-02-25T04:00", "2023-03-06T00:00")
