"""A series that changes its name stays one series."""

import shlex

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from stores import QUICK, assert_same_panel, day, dump, flows, panel_of, select, stored

import watercast
from watercast import InputError
from watercast.cli import main

DATA = flows(24, 3)
END = 24 * 21


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "city.db"


def export(frame, name, long=False):
    """The rows, with the second district called `name`."""
    frame = frame.rename(columns={"b": name})
    return frame.melt("time", var_name="site", value_name="flow") if long else frame


@pytest.mark.parametrize("long", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("first_day", [19, 21], ids=["repeats", "continues"])
def test_when_a_series_goes_on_under_a_new_name_then_the_refusal_gives_a_command_that_works(
    store, first_day, long
):
    watercast.init(store, export(DATA[:END], "b", long), group="City=all", **QUICK)
    today = export(DATA[24 * first_day : END + 24], "-b 2", long)
    with pytest.raises(InputError, match='"-b 2" looks like "b" under another name') as refusal:
        watercast.update(store, today)
    command = str(refusal.value).splitlines()[1].partition(": watercast ")[2]
    assert main(shlex.split(command)) == 0
    result = watercast.update(store, today, jobs=1)
    assert_same_panel(result.panel, panel_of(export(DATA[: END + 24], "-b 2", long)))
    assert watercast.update(store, export(day(DATA, 22), "b", long), jobs=1).panel.ids == ("a", "-b 2", "c")


def test_when_a_file_has_both_names_then_it_is_refused_until_they_are_one(store):
    watercast.init(store, DATA[:END], **QUICK)
    both = day(DATA, 21).assign(new=lambda frame: frame["b"].where(frame.index > 4))
    with pytest.raises(InputError, match="watercast rename"):
        watercast.update(store, both)
    watercast.rename(store, "b", "new")
    assert_same_panel(watercast.update(store, both, jobs=1).panel, panel_of(export(DATA[: END + 24], "new")))


@pytest.mark.slow
@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("arrived", [False, True])
def test_when_a_series_is_renamed_then_the_store_is_as_if_it_had_always_had_that_name(store, arrived, long):
    data = DATA.assign(b=DATA["b"] + 30 * (DATA.index > END - 40))  # a burst that is open at init

    def own_heat(name, first, days):
        return export(day(flows(28, 3, seed=4), first, days), name, long=True).rename(
            columns={"flow": "heat"}
        )

    def run(path, first_name):
        options = {
            "group": ["City=all", f"West=a,{first_name.upper()}"],
            "pump_limit": f"{first_name}=80",
            "junction": f"{first_name}=J1",
            "exclude": pd.DataFrame({"unique_id": [first_name], "start": "2023-01-04", "end": "2023-01-05"}),
            "only": ["a", first_name, "c"] if not arrived else None,
        }
        options |= {"covariates": own_heat(first_name, 0, 22), "known_ahead": "all"} if long else {}
        watercast.init(
            path, export(data[:END], first_name, long), unit="L/s", epanet="LPS", **options, **QUICK
        )
        if first_name != "new" and not arrived:
            watercast.rename(path, first_name, "new")
        for number in (21, 22):
            if first_name != "new" and arrived and number == 22:
                assert watercast.rename(path, first_name, "new").joined
            heat = own_heat("new", number, 2) if long else None
            sent = export(day(data, number), "new", long)
            result = watercast.update(path, sent, covariates=heat, force=True, jobs=1)
        return result, watercast.export(path).tables

    (result, tables), (expected, expected_tables) = run(store, "old"), run(store.with_name("plain.db"), "new")
    assert_same_panel(result.panel, expected.panel)
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(result.tables[name], table)
    assert result.panel.excluded.sum(axis=1).tolist() == [0, 48, 0]
    assert result.alerts[["unique_id", "kind"]].to_numpy().tolist() == [["new", "burst"], ["West", "burst"]]
    for name in ("issued", "issued-weights", "vintages"):
        keys = ["run", "unique_id", "ds"]
        pd.testing.assert_frame_equal(tables[name][keys], expected_tables[name][keys])
    assert {name for (name,) in select(store, "SELECT unique_id FROM latest_forecast")} == {"a", "new", "c"}


@pytest.mark.parametrize("arrived", [False, True])
def test_when_the_new_name_has_another_unit_then_the_series_keeps_its_own(store, arrived):
    watercast.init(store, export(DATA[:72], "b (L/s)"), **QUICK)
    today = export(day(DATA, 3).eval("b = b * 3.6"), "new (m3/h)")
    if arrived:
        watercast.update(store, today, force=True, jobs=1)
    watercast.rename(store, "b", "new (m3/h)")
    panel = watercast.update(store, today, jobs=1).panel
    assert panel.ids == ("a", "new (L/s)", "c")
    np.testing.assert_allclose(panel.values[1], DATA["b"][:96])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("z", "y", 'no series "z"'),
        ("a", "a", "keep its name"),
        ("a", " ", "keep its"),
        ("a", "City", "already"),
    ],
)
def test_when_a_rename_cannot_be_done_then_nothing_changes(store, old, new, message):
    watercast.init(store, DATA[:72], group="City=all", **QUICK)
    before = dump(store)
    with refused(message):
        watercast.rename(store, old, new)
    assert dump(store) == before


def test_when_the_target_column_is_renamed_then_the_stored_option_follows(store):
    watercast.init(store, DATA[:72], target="b", **QUICK)
    watercast.rename(store, "b", "new")
    assert stored(store).ids == ("new",)
