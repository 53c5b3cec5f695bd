"""What an update issues and keeps."""

import shlex
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from stores import QUICK, day, dump, flows

import watercast
from watercast import InputError
from watercast.cli import main

DATA = flows(12)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "city.db"


def run(line):
    return main(shlex.split(line))


@pytest.mark.slow
def test_when_updates_cross_a_clock_change_and_a_refit_then_each_equals_forecast(store):
    data = flows(50, start="2023-09-13", tz="Europe/Rome")
    weather = flows(60, 1, start="2023-09-13", tz="Europe/Rome", seed=5).rename(columns={"a": "heat"})
    data["a"] += 0.2 * weather["heat"]
    data, weather = (f.assign(time=f["time"].dt.tz_localize(None)) for f in (data, weather))
    options = {"tz": "Europe/Rome", "holidays": "IT", "known_ahead": "all", "horizon": "2d", "jobs": 1}
    options["models"] = "profile,ar,linear"
    ends = [24 * 45, 24 * 46, 24 * 47 + 1, 24 * 48 + 1, 24 * 48 + 8]  # from Saturday 28 October
    watercast.init(store, data[: ends[0]], covariates=weather[: ends[0] + 72], **options)
    for start, end in pairwise(ends):
        data.loc[start - 5, "b"] += 1  # a correction, in rows that overlap
        result = watercast.update(store, data[start - 6 : end], covariates=weather[start : end + 72], jobs=2)
        fresh = watercast.forecast(data[:end], covariates=weather[: end + 72], **options)
        pd.testing.assert_frame_equal(result.table, fresh.table, check_exact=True)
        pd.testing.assert_frame_equal(result.weights, fresh.weights, check_exact=True)


def test_when_an_update_is_repeated_then_no_byte_changes_and_the_tables_are_the_same(store):
    DATA[:240].to_csv("history.csv", index=False)
    day(DATA, 9, 2).to_csv("today.csv", index=False)
    assert run("init city.db history.csv --models profile --horizon 1d --jobs 1") == 0
    assert run("update city.db today.csv --out one --no-report") == 0
    before = store.read_bytes()
    assert run("update city.db --out two --no-report today.csv") == 0
    assert store.read_bytes() == before
    for name in ("forecast.csv", "weights.csv", "alerts.csv"):
        assert (store.parent / "one" / name).read_bytes() == (store.parent / "two" / name).read_bytes()
    assert (store.parent / "two/alerts.csv").read_text().count("\n") == 1  # only the header
    fresh = watercast.forecast(DATA[:264], models="profile", horizon="1d", jobs=1).table
    assert pd.read_csv("two/forecast.csv")["forecast"].tolist() == pytest.approx(fresh["forecast"], rel=1e-12)


@pytest.mark.slow
def test_when_an_option_is_given_to_an_update_then_it_lasts_only_if_kept(store):
    watercast.init(store, DATA[:72], **QUICK)
    assert len(watercast.update(store, horizon=5).table) == 10
    assert len(watercast.update(store).table) == 48
    watercast.update(store, horizon=3, models="profile", keep=True)
    result = watercast.update(store, day(DATA, 3))
    assert (len(result.table), set(result.weights["model"])) == (6, {"profile"})
    assert watercast.status(store).notes[1] == "Stored options: --horizon 3 --models profile"


@pytest.mark.slow
def test_when_a_model_is_a_python_object_then_an_update_runs_it_but_no_store_keeps_it(store):
    from sklearn.linear_model import Ridge

    with pytest.raises(InputError, match="holds no Python objects"):
        watercast.init(store, DATA, models=["naive", Ridge()])
    watercast.init(store, flows(28), **QUICK)
    assert set(watercast.update(store, models={"mine": Ridge()}, jobs=1).weights["model"]) == {"mine"}


def test_when_the_file_of_exclusions_is_gone_then_its_periods_still_count_beside_new_ones(store):
    periods = store.with_name("flushing.csv")
    periods.write_text("unique_id,start,end\na,2023-01-03,2023-01-03\n")
    watercast.init(store, DATA[:72], exclude=periods, **QUICK)
    periods.unlink()
    watercast.update(
        store, exclude=pd.DataFrame({"start": ["2023-01-04 00:00"], "end": ["2023-01-04 01:00"]})
    )
    assert watercast.update(store, day(DATA, 3)).panel.excluded.sum(axis=1).tolist() == [26, 2]
    periods.write_text("unique_id,start,end\nz,2023-01-03,2023-01-03\n")
    with pytest.raises(InputError, match=r"^flushing.csv, row 2"):
        watercast.update(store, exclude=periods)


def test_when_forecasts_were_issued_then_they_come_back_and_are_scored_as_issued(store):
    results = [watercast.init(store, DATA[:216], **QUICK | {"models": "profile", "horizon": "2d"})]
    results += [watercast.update(store, day(DATA, number)) for number in (9, 10)]
    watercast.update(store, origin="2023-01-12 05:00")  # in hindsight, so it is not scored
    tables = watercast.export(store).tables
    for number, result in enumerate(results, 1):
        kept = tables["issued"][tables["issued"]["run"] == number].reset_index(drop=True)
        pd.testing.assert_frame_equal(
            kept[result.table.columns], result.table, check_exact=True, check_dtype=False
        )
    assert (tables["issued-weights"]["profile"] == 1).all()
    np.testing.assert_array_equal(tables["observations"]["y"], np.r_[DATA["a"][:264], DATA["b"][:264]])

    read = DATA[:264].melt("time", var_name="unique_id", value_name="y").rename(columns={"time": "ds"})
    read["naive"] = read.groupby("unique_id")["y"].shift(168)
    rows = pd.concat(result.table for result in results).merge(read)
    ours, naive = (
        (rows[name] - rows["y"]).abs().groupby(rows["unique_id"]).mean() for name in ("forecast", "naive")
    )
    inside = (
        rows["y"].between(rows["forecast-lo-80"], rows["forecast-hi-80"]).groupby(rows["unique_id"]).mean()
    )
    summary = tables["status"]
    assert summary["forecasts"].tolist() == [2, 2]
    np.testing.assert_allclose(summary[["mae", "skill", "coverage_80"]].T, [ours, 1 - ours / naive, inside])
    assert {"issued", "issued-by-lead", "issued-by-origin"} <= set(results[-1].figures("b"))
    period = watercast.export(store, start="2023-01-12", end="2023-01-12 02:00").tables
    assert (len(period["observations"]), set(period["issued"]["run"])) == (6, {2})


@pytest.mark.slow
def test_when_a_store_is_pruned_then_only_old_weights_and_the_cache_go(store):
    watercast.init(store, DATA[:216], **QUICK | {"models": "profile,naive", "horizon": "14d"})
    last = [watercast.update(store, day(DATA, number)) for number in (9, 10, 11)][-1]
    before, size = dump(store), store.stat().st_size
    assert watercast.prune(store, older_than="1d", cache=True).pruned == 2
    assert dump(store) == before | {"weights": before["weights"][2:], "cache": []}
    assert store.stat().st_size < size
    again = watercast.update(store)
    assert again.repeated
    pd.testing.assert_frame_equal(again.table.astype(last.table.dtypes), last.table, check_exact=True)


def test_when_the_output_would_replace_the_store_then_it_is_refused(store):
    path = store.with_name("forecast.csv")
    watercast.init(path, DATA[:72], **QUICK)
    before = path.read_bytes()
    with pytest.raises(InputError, match="overwritten"):
        watercast.update(path, day(DATA, 3), out=".", no_report=True)
    assert path.read_bytes() == before


@pytest.mark.slow
def test_when_each_verb_runs_from_the_command_line_then_it_writes_its_files_and_names_stay_text(
    store, capsys
):
    name = "<b>'; DROP TABLE runs; --"
    DATA[:216].rename(columns={"a": name}).to_csv("history.csv", index=False)
    DATA[216:].rename(columns={"a": name}).to_csv("today.csv", index=False)
    for line in (
        "init city.db history.csv --models profile",
        "update city.db today.csv",
        "status city.db",
        "export city.db",
    ):
        folder = store.with_name(line.split()[0])
        assert run(f"{line} --out {folder.name}") == 0
        assert name in capsys.readouterr().out
        page = (folder / "report.html").read_text(encoding="utf-8")
        assert "How the issued forecasts turned out" in page
        assert name not in page
    assert pd.read_csv("export/observations.csv")["unique_id"][0] == name
    assert run("prune city.db") == 0
    assert run("close city.db --series all") == 2
