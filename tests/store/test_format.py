"""A store that an earlier release wrote still opens, and the manual's account of the format is true."""

import json
import re
import runpy
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from stores import QUICK, dump, flows

import watercast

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
    assert tables["alerts"][["kind", "state"]].to_numpy().tolist() == [
        ["burst", "closed"],
        ["silent", "open"],
    ]


def test_when_the_version_1_store_is_updated_then_it_forecasts_and_keeps_its_past(store):
    before, end = dump(store), ENDS[-1] + 24
    result = watercast.update(
        store, DATA[ENDS[-1] : end], covariates=MADE["weather"](end, end + 24, 15), jobs=1
    )
    assert (result.origin, len(result.table), len(result.new_alerts)) == (end, 48, 0)
    assert len(result.panel.covariates[0].vintages) == 5
    assert dump(store)["forecasts"][:-1] == before["forecasts"]


def test_when_a_store_is_made_then_its_tables_are_those_of_version_1_and_of_the_manual(store, tmp_path):
    def columns(path):
        with closing(sqlite3.connect(path)) as db:
            return {name: db.execute(f"PRAGMA table_info({name})").fetchall() for name in dump(path)}

    watercast.init(tmp_path / "new.db", flows(3), **QUICK)
    assert columns(tmp_path / "new.db") == columns(store)
    listed = dict(re.findall(r"^\| `(\w+)` \| `([\w, ]+)` \|", MANUAL.read_text("utf-8"), re.MULTILINE))
    assert listed == {name: ", ".join(row[1] for row in rows) for name, rows in columns(store).items()}


def test_when_the_manuals_program_reads_the_store_then_it_finds_the_readings(store, monkeypatch):
    monkeypatch.chdir(Path(store).parent)
    program = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[-1]
    exec(program, found := {})
    np.testing.assert_array_equal(found["values"], DATA.iloc[: ENDS[-1], 1])
    assert found["times"][0] == np.datetime64("2023-09-03T22:00")
    assert json.loads(dict(dump(store)["settings"])["zone"]) == "Europe/Rome"
