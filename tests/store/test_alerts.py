"""An alert is new once, stays open until it ends or is closed, and is never lost to a failed run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from stores import QUICK, day, flows

import watercast
from watercast import InputError
from watercast.cli import main

CALM = flows(63)
START = 24 * 56 + 3


def burst(start=START, end=None):
    data = CALM.copy()
    data.loc[start:end, "a"] += 12
    return data


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    """Eight weeks, with a burst that ended long before."""
    path = tmp_path_factory.mktemp("alerts") / "city.db"
    result = watercast.init(
        path, burst(1000, 1020)[: 24 * 56], unit="L/s", fail_on_alert=True, **QUICK | {"horizon": "2d"}
    )
    assert (result.exit_status, len(result.alerts)) == (0, 0)
    return path


@pytest.fixture
def store(begun, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copy(begun, "city.db")


def states(store):
    return watercast.status(store).alerts[["unique_id", "kind", "state"]].to_numpy().tolist()


def test_when_a_burst_runs_for_days_then_it_is_new_once_and_listed_until_it_ends(store):
    data = burst(end=24 * 58 + 2)
    day(data, 56).to_csv("today.csv", index=False)
    line = ["update", store, "today.csv", "--out", "out", "--no-report"]
    assert main(line) == 3
    first = pd.read_csv("out/alerts.csv")
    assert main(line) == 0
    assert pd.read_csv("out/alerts.csv").equals(first)
    assert first[["unique_id", "kind"]].to_numpy().tolist() == [["a", "burst"]]
    assert first["size"][0] == pytest.approx(12, rel=0.2)

    running, ended, after = (
        watercast.update(store, day(data, *days)) for days in ((57, 1), (58, 4), (62, 1))
    )
    assert [each.exit_status for each in (running, ended, after)] == [0, 0, 0]
    assert running.alerts["end"].isna().tolist() == [True]
    assert running.alerts["volume"][0] > first["volume"][0]
    assert (ended.alerts["end"].notna().tolist(), len(after.alerts)) == ([True], 0)
    watercast.update(
        store, data[24 * 58 + 4 :][:1].eval("b = b + 0.01")
    )  # looks again from just after its end
    assert states(store) == [["a", "burst", "ended"]]


@pytest.mark.slow
def test_when_the_output_cannot_be_written_then_the_next_run_still_reports_the_alert(store, tmp_path):
    (tmp_path / "out/alerts.csv").mkdir(parents=True)
    with pytest.raises(InputError, match="is a folder"):
        watercast.update(store, day(burst(), 56), out="out", no_report=True)
    assert watercast.update(store, day(burst(), 56)).exit_status == 3


@pytest.mark.slow
def test_when_an_alert_is_closed_then_the_new_level_raises_no_other(store):
    watercast.update(store, day(burst(), 56))
    with pytest.raises(InputError, match='Choose from "a: burst, id 1"'):
        watercast.close(store, series="b")
    assert main(["close", store, "--series", "a", "--kind", "burst"]) == 0
    result = watercast.update(store, day(burst(), 57, 2))
    assert (result.exit_status, result.alerts["end"].tolist()) == (0, [CALM["time"][24 * 57]])
    assert states(store) == [["a", "burst", "closed"]]


@pytest.mark.slow
def test_when_corrected_rows_show_no_burst_then_its_alert_is_withdrawn(store):
    watercast.update(store, day(burst(), 56))
    result = watercast.update(store, day(CALM, 56))
    assert result.alerts.empty
    assert "withdrawn" in result.notes[0]
    assert states(store) == [["a", "burst", "withdrawn"]]


@pytest.mark.slow
def test_when_a_correction_moves_a_bursts_start_then_it_is_the_same_alert(store):
    watercast.update(store, day(burst(START + 4), 56))
    result = watercast.update(store, day(burst(), 56))
    assert (result.exit_status, states(store)) == (0, [["a", "burst", "open"]])


@pytest.mark.slow
def test_when_late_rows_reveal_yesterdays_burst_then_it_is_new_but_one_from_before_init_is_not(store):
    watercast.update(store, day(CALM, 56, 3))
    assert watercast.update(store, burst(900, 920)[890:930]).exit_status == 0
    result = watercast.update(store, day(burst(end=START + 14), 56))
    assert (result.exit_status, len(result.new_alerts)) == (3, 1)


def test_when_one_alert_is_new_among_old_ones_then_it_is_set_apart(store, tmp_path, capsys):
    data = burst()
    data.loc[START + 96 :, "b"] += 20
    watercast.update(store, day(data, 56, 4))
    day(data, 60).to_csv(tmp_path / "day.csv", index=False)
    assert main(["update", str(store), str(tmp_path / "day.csv"), "--out", str(tmp_path)]) == 3
    every, new = (pd.read_csv(tmp_path / f"{name}.csv")["unique_id"] for name in ("alerts", "new_alerts"))
    assert (list(every), list(new)) == (["b", "a"], ["b"])  # the larger first
    assert capsys.readouterr().out.count("(new)") == 1
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.index("new burst since") == page.index("burst since") - len("new ")


def test_when_passing_an_alert_on_fails_then_it_stays_new_even_after_it_has_ended(store):
    def send_mail(result):
        raise ConnectionError

    data = burst(end=START + 14)
    with pytest.raises(ConnectionError):
        watercast.update(store, day(data, 56, 2), announce=send_mail)
    assert watercast.status(store).issued == 2
    later = [watercast.update(store, day(data, number)) for number in (58, 59)]
    assert [(each.exit_status, len(each.alerts)) for each in later] == [(3, 1), (0, 0)]


KILLED = """
import os, sys, watercast.cli.views as views
views.show = lambda *_: os._exit(9)
sys.exit(__import__("watercast.cli").cli.main())
"""


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(("failure", "status"), [("full disk", 2), ("closed pipe", 3), ("kill", 9)])
def test_when_the_result_is_not_printed_then_the_next_run_reports_the_alert(store, failure, status):
    day(burst(), 56).to_csv("today.csv", index=False)
    reader, writer = os.pipe()
    os.close(reader)
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [
                sys.executable,
                *(["-c", KILLED] if failure == "kill" else ["-m", "watercast"]),
                "update",
                store,
                "today.csv",
            ],
            stdout=writer if failure == "closed pipe" else full,
            stderr=subprocess.PIPE,
        )
    os.close(writer)
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)
    assert [main(["update", store, "today.csv"]) for _ in range(2)] == [3, 0]
