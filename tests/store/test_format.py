"""A store that an earlier release wrote still opens, and the manual's account of the format is true."""

import json
import os
import re
import runpy
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np
import pytest
from refusals import refused
from stores import QUICK, dump, flows, select

import watercast
from watercast.store import database
from watercast.workflows.update import Update

FOLDER = Path(__file__).with_name("version1")
MANUAL = Path(__file__).parents[2] / "docs" / "store.md"
MADE = runpy.run_path(str(FOLDER / "make.py"))
DATA, ENDS = MADE["readings"](), MADE["ENDS"]


@pytest.fixture
def store(tmp_path):
    return shutil.copy(FOLDER / "city.db", tmp_path)


def test_when_the_version_1_store_is_opened_then_all_of_it_is_there(store):
    result = watercast.export(store)
    panel, tables = result.panel, result.tables
    assert (panel.ids, panel.units) == (("North (L/s)", "Süd (L/s)"), ("L/s", "L/s"))
    assert panel.times.tolist() == DATA["time"][: ENDS[-1]].tolist()
    np.testing.assert_array_equal(panel.values.T, DATA.iloc[: ENDS[-1], 1:])
    assert panel.excluded.sum() == 48
    assert "--holidays IT --horizon 1d --models naive,profile --group City=all" in result.notes[1]
    assert tables["runs"]["origin"].tolist() == DATA["time"][ENDS].tolist()
    assert tables["issued"].groupby("run").size().tolist() == [48, 50, 48, 48]
    assert tables["issued"].filter(like="forecast").notna().all(axis=None)
    weights = tables["issued-weights"]
    assert set(weights["run"]) == {3, 4}
    np.testing.assert_allclose(weights["naive"] + weights["profile"], 1, rtol=1e-6)
    assert tables["vintages"].groupby("run")["value"].min().tolist() == [11, 12, 13, 14]
    assert tables["corrections"].eval("earlier - later").tolist() == [0.5]
    assert tables["alerts"][["id", "kind", "state", "severity"]].to_numpy().tolist() == [
        [2, "silent", "open", "medium"],
        [1, "burst", "closed", "high"],
    ]


def test_when_the_version_1_store_is_updated_then_it_forecasts_and_keeps_its_past(store):
    query = "SELECT run, times, numbers FROM forecasts"
    before, end = select(store, query), ENDS[-1] + 24
    result = watercast.update(
        store, DATA[ENDS[-1] : end], covariates=MADE["weather"](end, end + 24, 15), jobs=1
    )
    assert (result.origin, len(result.table), len(result.new_alerts)) == (end, 48, 0)
    assert len(result.panel.covariates[0].vintages) == 5
    assert select(store, query)[:-1] == before
    assert select(store, "PRAGMA user_version") == [(2,)]
    watercast.acknowledge(store, id=2, by="Ada")
    listed = select(store, "SELECT id, state, severity, acknowledged_by FROM alert_list")
    assert listed == [(1, "closed", "high", None), (2, "open", "medium", "Ada")]


def test_when_a_version_1_store_is_read_or_refuses_a_file_then_no_byte_changes(store):
    before = Path(store).read_bytes()
    with refused("--force"):
        watercast.update(store, DATA[-24:].set_axis(["time", "x", "y"], axis=1))
    Path(store).chmod(0o444)
    assert watercast.status(store).issued == len(watercast.export(store).tables["runs"]) == 4
    assert Path(store).read_bytes() == before
    assert [path.name for path in Path(store).parent.iterdir()] == ["city.db"]


def test_when_a_version_1_store_is_upgraded_then_its_rows_and_the_users_own_tables_stay(store):
    with closing(sqlite3.connect(store)) as db:
        db.executescript("CREATE TABLE mine AS SELECT 7 AS x; CREATE VIEW seen AS SELECT kind FROM alerts")
    names = [name for (name,) in select(store, "SELECT name FROM sqlite_schema WHERE sql IS NOT NULL")]
    columns = {name: [row[1] for row in select(store, f"PRAGMA table_info({name})")] for name in names}
    columns["deliveries"].remove("digest")  # it is text now

    def rows():
        return {name: select(store, f"SELECT {', '.join(own)} FROM {name}") for name, own in columns.items()}

    before = rows()
    watercast.prune(store, older_than="10y")
    assert select(store, "PRAGMA user_version") == [(2,)]
    assert {name: sorted(some) for name, some in rows().items()} == {n: sorted(r) for n, r in before.items()}
    assert len(select(store, "SELECT * FROM latest_forecast")) == 48
    with pytest.raises(watercast.InputError, match="no update to take back"):
        watercast.undo(store)
    resent = watercast.update(store, covariates=MADE["weather"](ENDS[1], ENDS[1] + 24, 12), jobs=1)
    assert any("older forecast" in note for note in resent.notes)
    assert resent.new_alerts.empty


@pytest.mark.slow
def test_when_two_updates_upgrade_a_store_at_once_then_both_are_stored(store):
    days = [DATA[start : start + 12] for start in (ENDS[-1], ENDS[-1] + 12)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda rows: watercast.update(store, rows, jobs=1), days))
    assert len(dump(store)["runs"]) == 6
    assert [path.name for path in Path(store).parent.iterdir()] == ["city.db"]


def test_when_the_upgrade_cannot_be_written_then_the_store_is_still_version_1(store, monkeypatch):
    connect, before = database._connect, Path(store).read_bytes()

    def on_a_full_disk(uri):
        db = connect(uri)
        db.execute(f"PRAGMA max_page_count = {1 if uri else 10**6}")
        return db

    monkeypatch.setattr(database, "_connect", on_a_full_disk)
    with pytest.raises(watercast.InputError, match="the store is unchanged"):
        watercast.update(store, DATA[ENDS[-1] : ENDS[-1] + 24], jobs=1)
    assert Path(store).read_bytes() == before


def test_when_a_store_is_made_then_its_tables_are_those_of_the_manual(tmp_path):
    path = tmp_path / "new.db"
    watercast.init(path, flows(3), **QUICK)
    names = select(path, "SELECT name FROM sqlite_schema WHERE type != 'index' AND name NOT LIKE 'sqlite%'")
    listed = dict(re.findall(r"^\| `(\w+)` \| `([\w, -]+)` \|", MANUAL.read_text("utf-8"), re.MULTILINE))
    assert listed == {
        n: ", ".join(row[1] for row in select(path, f"PRAGMA table_info({n})")) for (n,) in names
    }


def test_when_an_update_is_running_then_any_client_reads_the_rows_of_the_one_before(tmp_path, monkeypatch):
    path, data = tmp_path / "new.db", flows(4, tz="Europe/Rome")
    first, seen = watercast.init(path, data[:72], **QUICK), {}

    def read_before_the_commit(result, folder):
        seen["forecast"] = select(path, "SELECT unique_id, ds, forecast FROM latest_forecast")
        seen["readings"] = select(path, "SELECT y FROM recent_readings WHERE unique_id = 'b' ORDER BY ds")
        seen["alerts"] = select(path, "SELECT * FROM alert_list")
        return result

    connect = database._connect  # so small a cache would make SQLite write early, and lock readers out
    monkeypatch.setattr(
        database, "_connect", lambda u: (db := connect(u), db.execute("PRAGMA cache_size = 1"))[0]
    )
    monkeypatch.setattr(Update, "save", read_before_the_commit)
    watercast.update(path, data[72:], jobs=1)
    in_utc = first.table["ds"].dt.tz_convert("UTC").dt.strftime("%Y-%m-%d %H:%M:%S")
    assert seen["forecast"] == list(
        zip(first.table["unique_id"], in_utc, first.table["forecast"], strict=True)
    )
    assert ([y for (y,) in seen["readings"]], seen["alerts"]) == (data["b"][:72].tolist(), [])
    assert select(path, "SELECT count(*) FROM recent_readings") == [(2 * 96,)]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\water share\city.db"), "file:////server/water%20share/city.db"),
        (PureWindowsPath(r"C:\water\city.db"), "file:///C:/water/city.db"),
        (PurePosixPath("/srv/what? #1%.db"), "file:///srv/what%3F%20%231%25.db"),
    ],
)
def test_when_a_path_becomes_a_uri_then_it_names_no_host(path, uri):
    assert database.file_uri(path) == uri


@pytest.mark.skipif(os.name != "posix", reason="there, two slashes are also the root")
def test_when_a_path_starts_with_two_slashes_as_a_unc_path_does_then_sqlite_opens_it(store):
    assert watercast.status(f"/{store}").issued == 4


def test_when_the_manuals_program_reads_the_store_then_it_finds_the_readings(store, monkeypatch):
    monkeypatch.chdir(Path(store).parent)
    program = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[-1]
    exec(program, found := {})
    np.testing.assert_array_equal(found["values"], DATA.iloc[: ENDS[-1], 1])
    assert found["times"][0] == np.datetime64("2023-09-03T22:00")
    assert json.loads(dict(dump(store)["settings"])["zone"]) == "Europe/Rome"
