"""Frames as CSV: ISO 8601 times, numbers that read back exactly, and text that cannot run as a formula."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from watercast.io.formulas import guard

_CELLS_AT_ONCE = 1_000_000


def csv_chunks(frame: pd.DataFrame) -> Iterator[bytes]:
    """The frame without its index, as consecutive pieces of UTF-8."""
    yield (",".join(_field(name) for name in frame.columns) + "\n").encode()
    columns = [frame.iloc[:, i] for i in range(frame.shape[1])]
    dates_only = all(_whole_days(column) for column in columns if column.dtype.kind == "M")
    arrays = [_printable(column, dates_only) for column in columns]
    rows = _CELLS_AT_ONCE // max(len(arrays), 1) + 1
    for start in range(0, len(frame) if arrays else 0, rows):
        fields = [array.slice(start, rows).cast(pa.string()) for array in arrays]
        lines = pc.binary_join_element_wise(*fields, ",", null_handling="replace")
        block = pa.ListArray.from_arrays([0, len(lines)], lines)
        yield pc.binary_join(block, "\n")[0].as_buffer().to_pybytes() + b"\n"


def csv_text(frame: pd.DataFrame) -> str:
    """The frame as the text of a CSV file."""
    return b"".join(csv_chunks(frame)).decode()


def _printable(column: pd.Series, dates_only: bool) -> pa.Array:
    """An array whose cast to text gives the column's fields. Arrow prints the shortest exact decimal."""
    if column.dtype.kind == "f":
        return pa.array(column.to_numpy(np.float64, na_value=np.nan), from_pandas=True)
    codes, distinct = pd.factorize(column)
    texts = _iso(distinct, dates_only) if column.dtype.kind == "M" else [_field(cell) for cell in distinct]
    narrow = codes.astype(np.min_scalar_type(-len(texts) - 1))  # they are held until the last row is written
    return pa.DictionaryArray.from_arrays(pa.array(narrow, mask=codes < 0), pa.array(texts, pa.string()))


def _field(cell: object) -> str:
    if isinstance(cell, int | float | np.number):
        return str(cell)
    text = guard(cell.isoformat() if isinstance(cell, pd.Timestamp) else str(cell))
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;"\t\r\n]|^#', text) else text


def _whole_days(times: pd.Series) -> bool:
    # The first rows settle it for most tables, and spare a pass over millions.
    return times.dt.tz is None and all(
        (part.isna() | (part == part.dt.normalize())).all() for part in (times.iloc[:100], times)
    )


def _iso(times: pd.DatetimeIndex, dates_only: bool) -> list[str]:
    wall = times.tz_localize(None).to_numpy()
    texts = np.datetime_as_string(wall, "D" if dates_only else "s")
    if times.tz is None:
        return texts.tolist()
    _, first, codes = np.unique(wall - times.tz_convert(None).to_numpy(), True, True)
    offsets = np.array([times[i].isoformat(timespec="seconds")[19:] for i in first], str)
    return np.char.add(texts, offsets[codes]).tolist()
