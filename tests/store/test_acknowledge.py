"""Working from a store's alerts: what people record of them is never lost."""

import shutil

import pandas as pd
import pytest
from refusals import refused
from stores import QUICK, day, flows, select

import watercast
from watercast.cli import main

DATA = flows(36, 3)
DATA.loc[24 * 28 + 3 :, "a"] += 12
DATA.loc[24 * 30 + 3 :, "a"] += 25


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    """Four weeks, and a day on which a burst raises alert 1."""
    path = tmp_path_factory.mktemp("acknowledge") / "city.db"
    watercast.init(path, DATA[: 24 * 28], unit="L/s", **QUICK)
    watercast.update(path, day(DATA, 28), jobs=1)
    return path


@pytest.fixture
def store(begun, tmp_path):
    return str(shutil.copy(begun, tmp_path / "city.db"))


def listed(store):
    return select(store, "SELECT id, unique_id, state, acknowledged_by, cause, note FROM alert_list")


def actions(store):
    return [action for (action,) in select(store, "SELECT action FROM alert_history ORDER BY event")]


def test_when_an_alert_is_acknowledged_then_it_stays_open_and_keeps_the_latest_of_each_field(store, tmp_path):
    (tmp_path / "job.toml").write_text('id = "site"\nby = "Ada"')
    assert (
        main(["acknowledge", store, "--id", "1", "--cause", "main", "--config", f"{tmp_path}/job.toml"]) == 0
    )
    watercast.acknowledge(store, id=1, by="Bo", note="=Crew's <b>sent")
    result = watercast.update(store, day(DATA, 29), jobs=1)
    assert listed(store) == [(1, "a", "open", "Bo", "main", "=Crew's <b>sent")]
    assert (result.alerts["acknowledged_by"].tolist(), len(result.new_alerts)) == (["Bo"], 0)
    assert result.alerts["size"][0] == pytest.approx(12, rel=0.15)
    assert "Note: =Crew&#39;s &lt;b&gt;sent" in result.to_html()
    assert watercast.status(store).history["who"].dropna().tolist() == ["Ada", "Bo"]


def test_when_the_update_that_raised_an_acknowledged_alert_is_undone_then_nothing_said_is_lost(store):
    watercast.acknowledge(store, id=1, by="Ada", note="Seen")
    watercast.rename(store, "a", "North")
    watercast.close(store, id=1, by="Bo", cause="customer")
    watercast.undo(store)
    assert listed(store) == [(1, "a", "withdrawn", "Bo", "customer", "Seen")]
    assert watercast.update(store, day(DATA, 28), jobs=1).new_alerts.empty
    watercast.rename(store, "a", "North")
    watercast.prune(store, cache=True)
    assert listed(store) == [(1, "North", "open", "Bo", "customer", "Seen")]
    assert actions(store) == [
        "raised",
        "acknowledged",
        "acknowledged",
        "closed",
        "undone",
        "undone",
        "raised",
    ]


@pytest.mark.parametrize("closed", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_when_one_alert_is_closed_by_its_id_then_the_other_of_that_series_stays_open(store, closed):
    watercast.update(store, day(DATA, 29, 2), jobs=1)
    watercast.close(store, id=closed)
    watercast.update(store, day(DATA, 31, 5), jobs=1)
    assert {row[0]: row[2] for row in listed(store)} == {closed: "closed", 3 - closed: "open"}
    with refused("is not open, but closed"):
        watercast.close(store, id=closed)


@pytest.mark.parametrize(("ids", "words"), [(None, "open ones are 1"), ([1, 9], "id 9"), ("x", "not the id")])
def test_when_the_id_is_missing_or_unknown_then_nothing_is_recorded(store, ids, words):
    with refused(words):
        watercast.acknowledge(store, id=ids)
    assert actions(store) == ["raised"]


def test_when_a_forecast_is_likely_to_pass_a_limit_then_one_alert_is_open_until_it_no_longer_is(tmp_path):
    calm, store = flows(31), tmp_path / "city.db"
    limits = {"pump_limit": {"a": 22, "b": 90}, "permit_limit": {"City": 3500}, "group": "City=all"}
    first = watercast.init(store, calm[: 24 * 28], unit="L/s", fail_on_alert=True, **limits, **QUICK)
    rows = first.new_alerts.set_index("kind")
    assert (first.exit_status, rows["unique_id"].to_dict()) == (
        3,
        {"pump-limit": "a", "permit-limit": "City"},
    )
    assert rows["start"]["pump-limit"].hour in (7, 8)
    assert rows["volume"]["permit-limit"] == pytest.approx(
        day(calm, 21)[["a", "b"]].sum().sum() * 3.6 - 3500, rel=0.3
    )
    assert [trace.y[0] for trace in first.plot("a").data if trace.name == "Limit"] == [22]
    assert "Alerts of City" in first.to_html()

    watercast.close(store, series="City")
    second = watercast.update(store, day(calm, 28), jobs=1)
    assert (second.exit_status, second.alerts["end"].isna().sum()) == (0, 1)
    watercast.update(store, day(calm, 29), pump_limit={"a": 40}, permit_limit={"City": 9000}, jobs=1)
    assert [row[2] for row in listed(store)] == ["ended", "closed"]


@pytest.mark.slow
def test_when_groups_and_settings_are_stored_then_daily_updates_agree_with_a_replay(tmp_path):
    data, store = flows(42, 4), tmp_path / "city.db"
    data["b"] += data["a"]
    data.loc[24 * 30 + 5 : 24 * 33, "b"] += 12
    data.loc[24 * 35 : 24 * 35 + 30, ["a", "b", "c"]] = None
    data.loc[24 * 39 : 24 * 39 + 8, "d"] = 0
    facts = pd.DataFrame({"district": ["Zone"], "connections": [900]})
    options = {"unit": "L/s", "group": "Zone=b,-a", "sensitivity": {"c": 2}, "districts": facts}
    watercast.init(store, data[: 24 * 28], **options, **QUICK)
    for number in range(28, 42):
        last = watercast.update(store, day(data, number), jobs=1)
    replay = watercast.alerts(data, **options)
    assert replay.table["kind"].sort_values().tolist() == ["burst", "drop", "silent"]
    stored = watercast.status(store).alerts.drop(columns="state")
    pd.testing.assert_frame_equal(stored, replay.table, check_dtype=False, rtol=1e-4)
    for name in ("night_flow", "night_ranking", "smallest_bursts"):
        pd.testing.assert_frame_equal(last.tables[name], replay.tables[name], check_dtype=False)

    watercast.rename(store, "a", "Outlet")
    watercast.rename(store, "c", "Hill")
    assert watercast.status(store).alerts["meters"].dropna().tolist() == ["Outlet; b; Hill"]
    after = watercast.update(store, jobs=1).tables["smallest_bursts"]
    assert after["sensitivity"].tolist() == [2, 1, 1]
    pd.testing.assert_series_equal(after["usual_flow"], last.tables["smallest_bursts"]["usual_flow"])
