"""After `undo`, the store is as if the update had never run."""

import shutil

import pandas as pd
import pytest
from stores import QUICK, day, dump, flows, select

import watercast
from watercast import InputError
from watercast.cli import main
from watercast.store import undo

DATA = flows(26, 3)
BURST = DATA.assign(a=DATA["a"] + 30 * (DATA.index > 24 * 21 + 2))


def heat(value, first, days):
    return day(DATA, first, days)[["time"]].assign(heat=float(value))


def records(path):
    return {name: rows for name, rows in dump(path).items() if name not in ("cache", "sqlite_sequence")}


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    path = tmp_path_factory.mktemp("undo") / "city.db"
    watercast.init(
        path, DATA[: 24 * 21].drop(columns="c"), covariates=heat(1, 0, 23), known_ahead="all", **QUICK
    )
    return path


@pytest.fixture
def store(begun, tmp_path):
    return shutil.copy(begun, tmp_path)


def test_when_an_update_that_changed_everything_is_undone_then_what_follows_is_unaffected(
    begun, store, tmp_path
):
    late = day(BURST, 19, 4).eval("b = b + 1").assign(time=lambda rows: rows["time"] + pd.Timedelta(days=1))
    flushing = pd.DataFrame({"start": ["2023-01-04"], "end": ["2023-01-05"]})
    options = {"covariates": heat(2, 21, 4), "exclude": flushing, "horizon": 5, "keep": True, "force": True}
    wrong = watercast.update(store, late, **options, jobs=1)
    assert wrong.changes.corrected and len(wrong.new_alerts) and len(wrong.panel.ids) == 3
    assert main(["undo", store]) == 0
    assert records(store) == records(begun)
    right, expected = (
        watercast.update(path, day(DATA, 21), covariates=heat(2, 21, 4), jobs=1)
        for path in (store, shutil.copy(begun, tmp_path / "plain.db"))
    )
    assert records(store) == records(tmp_path / "plain.db")
    pd.testing.assert_frame_equal(right.table, expected.table, check_exact=True)


def test_when_an_alert_is_undone_and_comes_again_then_it_is_new_and_has_another_id(store):
    first = watercast.update(store, day(BURST, 21), jobs=1)
    watercast.undo(store)
    again = watercast.update(store, day(BURST, 21), jobs=1)
    assert [each.new_alerts["id"].tolist() for each in (first, again)] == [[1], [2]]


def test_when_a_close_and_a_rename_followed_the_update_then_they_go_with_it_and_are_named(store):
    watercast.rename(store, "b", "south")  # before the update, so it stays
    watercast.update(store, day(BURST, 21), jobs=1)
    before = records(store)
    watercast.update(store, day(BURST, 22), jobs=1)
    watercast.close(store, series="a")
    watercast.rename(store, "a", "north")
    assert select(store, "SELECT action FROM alert_history") == [("raised",), ("closed",)]
    watercast.prune(store, older_than="10y")
    notes = watercast.undo(store).notes
    assert "watercast close" in notes[0] and notes[1].endswith("a north")
    assert records(store) == before
    assert watercast.undo(store).panel.ids == ("a", "south")


@pytest.mark.slow
@pytest.mark.parametrize(("limit", "value", "reach"), [("MOST_UPDATES", 2, 2), ("_MOST_BYTES", 1, 1)])
def test_when_updates_are_undone_in_turn_then_they_go_back_only_as_far_as_is_kept(
    store, monkeypatch, limit, value, reach
):
    monkeypatch.setattr(undo, limit, value)
    for number in (21, 22, 23, 23):  # the repeat is no update
        watercast.update(store, day(DATA, number), jobs=1)
    assert [watercast.undo(store).panel.length for _ in range(reach)] == [24 * 23, 24 * 22][:reach]
    with pytest.raises(InputError, match="no update to take back"):
        watercast.undo(store)
