"""What the verbs do differently for many series."""

import base64
import csv
import io
import json
import zlib

import numpy as np
import pandas as pd
import pytest
from synthetic import demand, panel

import watercast
from watercast.io import csv_text
from watercast.report import page
from watercast.report.packing import pack
from watercast.workflows.tables import long_table


def fleet(series):
    frame = pd.concat({f"s{n}": demand(3, 1, seed=n).set_index("time")["a"] for n in range(series)}, axis=1)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.01).copy().reset_index()


@pytest.mark.parametrize("verb", ["clean", "diagnose"])
@pytest.mark.parametrize("series", [20, pytest.param(120, marks=pytest.mark.slow)])
def test_when_workers_share_a_fleet_then_the_table_is_that_of_one(verb, series):
    one, two = (getattr(watercast, verb)(fleet(series), jobs=jobs).table for jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_when_several_groups_are_cleaned_then_the_summary_counts_each_flag():
    weather = demand(4, 1).rename(columns={"a": "heat"}).drop(index=[50, 51])
    result = watercast.clean(fleet(20), covariates=weather, jobs=1)
    rows = pd.concat([result.table, result.covariates], ignore_index=True)
    expected = pd.crosstab(rows["unique_id"], rows["flag"].astype(str).replace("", "good"))
    summary = result.summary.set_index("unique_id")
    assert list(summary.index) == [*(f"s{n}" for n in range(20)), "heat"]
    assert (summary.loc[expected.index, expected.columns] == expected).all(axis=None)
    assert summary.loc["heat", "missing"] == 2


def test_when_a_long_table_is_edited_then_the_panel_is_not():
    data = panel([[1, 2], [3, 4]])
    table = long_table(data.ids, data.grid, np.arange(2), {"y": data.values})
    table.loc[0, "y"] = 9
    assert table["y"].tolist() == [9, 2, 3, 4]
    assert table["unique_id"].tolist() == ["s0", "s0", "s1", "s1"]
    assert data.values[0, 0] == 1


@pytest.mark.parametrize("count", [127, 128, 129, 32_768, 32_769])
def test_when_a_column_has_many_distinct_texts_then_each_is_written(count):
    names = [f"n{index}" for index in range(count)]
    text = csv_text(pd.DataFrame({"name": [*names, None], "y": 1.5}))
    assert [row["name"] for row in csv.DictReader(io.StringIO(text))] == [*names, ""]


def test_when_only_a_late_row_has_a_time_of_day_then_it_is_kept():
    times = pd.date_range("2024-01-01", periods=300).append(pd.DatetimeIndex(["2025-01-01 06:00"]))
    assert csv_text(pd.DataFrame({"ds": times})).endswith("2025-01-01T06:00:00\n")


@pytest.mark.parametrize("count", [0, 1, 2, 200])
def test_when_times_are_packed_then_their_runs_add_up_to_them(count):
    seconds = np.random.default_rng(count).choice([3600, 3600, 7200, 0], count).cumsum() + 1_700_000_000
    times = seconds.astype("M8[s]")
    runs = json.loads(zlib.decompress(base64.b64decode(pack(times))))
    assert np.repeat(runs["seconds"], runs["repeats"]).cumsum().tolist() == seconds.tolist()
    assert times.astype(np.int64).tolist() == seconds.tolist()


def test_when_the_charts_outgrow_the_page_then_the_rest_are_only_listed(monkeypatch):
    monkeypatch.setattr(page, "MOST_PACKED", 1)
    text = watercast.clean(fleet(3), jobs=1).to_html()
    assert text.count('class="packed"') == 1
    assert "Only the first 1 have charts" in text
    assert "for printing" not in text.split("<script")[0].split("</style>")[1]
    assert all(f">s{n}<" in text for n in range(3))
