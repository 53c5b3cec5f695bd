import numpy as np
import pandas as pd
import pytest

import watercast
from watercast import InputError

DATA = pd.DataFrame({"A": 1.0, "B": 2.0}, pd.date_range("2024-01-30", periods=8, freq="12h"))


@pytest.mark.parametrize(
    ("periods", "a", "b"),
    [
        ("start,end\n2024-01-30 12:00,2024-01-31 00:00\n", [1, 2], [1, 2]),
        ("start,end,reason\n2024-01-31,2024-01-31,flushing\n", [2, 3], [2, 3]),
        ("Von;Bis;Zone\n31.01.2024;01.02.2024;b\n", [], [2, 3, 4, 5]),
        (
            "unique_id,start,end\nA,2024-01-30 03:00,2024-01-30 04:00\n,2024-02-02 12:00,2025-01-01\n",
            [0, 7],
            [7],
        ),
        ("end,start\n2024-01,2023-12\n", [0, 1, 2, 3], [0, 1, 2, 3]),
        ("date,why\n2024-02-01,swap\n\n", [4, 5], [4, 5]),
        ("2024-01-30,2024-01-30\n2024-02-02,2024-02-02\n", [0, 1, 6, 7], [0, 1, 6, 7]),
        ("start,end\n2020-01-01,2020-01-05\n", [], []),
        ("start,end\n", [], []),
        (
            pd.DataFrame({"start": [pd.Timestamp("2024-01-31")], "end": [pd.Timestamp("2024-01-31")]}),
            [2, 3],
            [2, 3],
        ),
    ],
)
def test_when_periods_are_excluded_then_they_are_masked_and_the_values_kept(files, periods, a, b):
    panel = files.read(DATA, exclude=periods).panel
    assert [np.flatnonzero(row).tolist() for row in panel.excluded] == [a, b]
    assert np.isfinite(panel.values).all()


def test_when_a_period_concerns_a_series_left_out_then_it_is_no_error(files):
    assert not files.read(
        DATA, only="A", exclude="id,start,end\nB,2024-01-31,2024-01-31\n"
    ).panel.excluded.any()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A,2024-02-02,2024-02-01", "ends before"),
        ("A,2024-02-02,", "the end"),
        ("C,2024-02-01,2024-02-02", 'no series "C"'),
    ],
)
@pytest.mark.parametrize("label", ["unique_id", "id"])
def test_when_a_period_is_wrong_then_its_row_is_named(files, label, row, cause):
    message = files.refusal(DATA, exclude=f"{label},start,end\n{row}\n")
    assert "row 2" in message and cause in message


@pytest.mark.parametrize(("header", "name"), [("meter", "1"), ("where", "DMA1")])
def test_when_a_period_names_a_series_in_another_spelling_then_it_is_not_applied_to_all(header, name):
    data = pd.DataFrame({"time": pd.date_range("2024-01-01", periods=5), "DMA 1": 1.0, "DMA 2": 2.0})
    periods = pd.DataFrame({"start": ["2024-01-02"], "end": ["2024-01-03"], header: [name]})
    with pytest.raises(InputError, match=f'no series "{name}"'):
        watercast.inspect(data, exclude=periods)
