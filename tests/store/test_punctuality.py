"""A late logger and an export that has stopped are judged by the store's own habits."""

import time

import numpy as np
import pandas as pd
import pytest
from stores import QUICK, day, flows

import watercast

DATA = flows(35)
END = 24 * 21


@pytest.fixture
def clock(monkeypatch):
    """Sets the computer's clock, in hours from now."""
    start = time.time()
    return lambda hours: monkeypatch.setattr(time, "time", lambda: start + 3600 * hours)


@pytest.fixture
def store(tmp_path, clock):
    clock(0)
    watercast.init(tmp_path / "city.db", DATA[:END], fail_on_alert=True, **QUICK)
    return tmp_path / "city.db"


def new_alerts(store, data=None, **options):
    return (
        watercast.update(store, data, jobs=1, **options).new_alerts[["unique_id", "kind"]].to_numpy().tolist()
    )


def export_at(hour, uploaded_to):
    """The last three days at an hour, when the logger of `a` has uploaded only up to another."""
    return DATA.assign(a=DATA["a"].where(DATA.index < uploaded_to))[hour - 72 : hour]


@pytest.mark.parametrize("every", [24, pytest.param(3, marks=pytest.mark.slow)])
def test_when_a_logger_uploads_at_midnight_then_only_a_missed_upload_raises_an_alert(store, every):
    missed = END + 24 * 4
    runs = range(END + 6, missed + 48, every)
    raised = [hour for hour in runs if new_alerts(store, export_at(hour, min(hour // 24 * 24, missed - 24)))]
    assert raised == [END + 6, missed + min(every, 6)]  # the first, before the habit could be known


def test_when_a_logger_was_late_once_then_that_is_no_habit(store):
    uploads = [END + 24, END + 24, END + 72, END + 72]
    raised = [bool(new_alerts(store, export_at(END + 24 * n, to))) for n, to in enumerate(uploads, 1)]
    assert raised == [False, True, False, True]


def test_when_the_same_export_comes_a_day_later_then_it_is_an_alert_until_readings_come(store, clock):
    today = day(DATA, 21)
    watercast.update(store, today, jobs=1)  # history replayed within seconds
    for hours in (0, 23):
        clock(hours)
        assert watercast.update(store, today, jobs=1).repeated
    clock(23.99)
    assert not new_alerts(store, covariates=today[["time"]].assign(heat=1.0))
    stale = watercast.update(store, today, jobs=1)
    assert (stale.exit_status, stale.new_alerts["meters"].tolist()) == (3, ["a; b"])
    assert "The export has stopped changing" in stale.headline
    assert "outage of 2 meters" in stale.to_html()

    clock(48)
    before = store.read_bytes()
    again = watercast.update(store, today, jobs=1)
    assert (again.exit_status, len(again.alerts), store.read_bytes()) == (0, 1, before)
    assert len(watercast.update(store, covariates=today[["time"]].assign(heat=2.0), jobs=1).alerts) == 1
    assert watercast.update(store, day(DATA, 22, 2), jobs=1).headline.endswith("No alerts.")


@pytest.mark.slow
def test_when_the_export_is_weekly_and_the_job_daily_then_only_a_missed_week_is_an_alert(store, clock):
    clock(168)
    watercast.update(store, day(DATA, 21, 7), jobs=1)
    for days, expected in ((1, 0), (6, 0), (7, 3)):
        clock(168 + 24 * days)
        assert watercast.update(store, day(DATA, 21, 7), jobs=1).exit_status == expected


@pytest.mark.parametrize("repeated_rows", [1, 24], ids=["the last value", "the last day"])
def test_when_new_time_stamps_carry_frozen_values_then_the_meters_are_stuck(store, repeated_rows):
    values = np.resize(DATA[["a", "b"]][END - repeated_rows : END], (24, 2))
    frozen = pd.DataFrame(values, columns=["a", "b"]).assign(time=day(DATA, 21)["time"])
    assert new_alerts(store, frozen) == [["a", "stuck"], ["b", "stuck"]]


def test_when_a_timed_pump_repeats_every_day_then_it_is_not_stuck():
    assert watercast.alerts(DATA.assign(a=np.resize(DATA["a"][:24], len(DATA)))).table.empty
