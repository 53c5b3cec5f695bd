"""The time of each row, from one column or from several."""

import datetime as dt
import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from watercast.arrays import Floats, Ints
from watercast.errors import InputError
from watercast.grid import DAY
from watercast.io import limits
from watercast.io.names import folded
from watercast.io.tables.table import Column, Table, distinct, mask, try_cast
from watercast.io.times.dates import NO_TIME, DateOrder, read_dates
from watercast.io.times.spellings import STAMP, Clock, read_clock, read_offset

_SPREADSHEET_EPOCH = dt.datetime(1899, 12, 30)
_NUMERIC = r"^(?:\d{5}(?:[.,]\d+)?|\d{9,14})$"
_ZONE_IN_HEADER = re.compile(r"(?<![a-z])(?:utc|gmt)(?: ?[-+−]\d[\d:]*)?(?![a-z/])")
_RANGE = [np.datetime64(str(year), "s").astype(np.int64) for year in (limits.YEARS.start, limits.YEARS.stop)]


@dataclass(frozen=True, eq=False)
class Stamps:
    """Times as written."""

    wall: Ints  # seconds since 1970 on the clock; NO_TIME where a row has none
    offsets: Floats | None = None  # seconds east of UTC; NaN where a row states none
    zone: dt.tzinfo | None = None  # only frames name one

    def take(self, rows: Ints) -> Self:
        """The stamps at these positions."""
        return replace(
            self, wall=self.wall[rows], offsets=None if self.offsets is None else self.offsets[rows]
        )


def read_stamps(table: Table, column: Column, order: DateOrder) -> Stamps:
    """The stamps in a column of dates, with or without times of day."""
    if column.cells.type == pa.timestamp("s"):
        stamps = Stamps(_seconds(column.cells))
    elif pa.types.is_timestamp(column.cells.type):
        stamps = _stored(pd.DatetimeIndex(column.cells.to_pandas()))
    else:
        stamps = _iso(column) or _written(table, column, order)
    wall = stamps.wall
    if len(far := np.flatnonzero((wall != NO_TIME) & ((wall < _RANGE[0]) | (wall >= _RANGE[1])))):
        raise InputError(
            f"{table.place(column)}, row {table.rows[far[0]]}: {column.texts(far[:1])[0]} is not between the "
            f"years {limits.YEARS[0]} and {limits.YEARS[-1]}.\nCorrect the date or delete the row."
        )
    return stamps


def with_clock(stamps: Stamps, clock: Column) -> Stamps:
    """Dates with the times of day in another column: text, hours, hhmm, or fractions of a day."""
    codes, cells = distinct(clock.text)
    texts = [folded(cell) for cell in cells.to_pylist()]
    numbers = pd.to_numeric(pd.Series(texts).str.replace(",", "."), errors="coerce").to_numpy(float)
    seen = numbers[np.isfinite(numbers)]
    if (
        len(seen)
        and (seen % 1 != 0).any()
        and (seen.max() <= 1 or not all(re.fullmatch(r"\d+\.\d\d", t) for t in texts))
    ):
        seconds = numbers * (DAY if seen.max() <= 1 else 3600)
        parts = np.stack([np.where((seconds >= 0) & (seconds <= DAY), seconds, np.nan), seconds * np.nan])
    else:
        digits = 4 if len(seen) and seen.max() >= 100 else 0
        # A spreadsheet may put its day zero before a time, and an interval is known by its start.
        texts = [re.sub(r"^1(?:899|900)-\S+ |(?<=:\d\d) ?[-–] ?\d\d?:\d\d$", "", text) for text in texts]
        parts = _clocks([read_clock(text.zfill(digits)) if text else None for text in texts])
    seconds, offsets = parts[:, codes]
    return _combined(np.where(stamps.wall == NO_TIME, NO_TIME, stamps.wall // DAY), seconds, offsets)


def with_zone(stamps: Stamps, table: Table, zone: Column) -> Stamps:
    """Stamps with the offsets in a column of zone codes, such as EST and EDT."""
    codes, cells = distinct(zone.text)
    offsets = np.array([read_offset(folded(cell)) for cell in cells.to_pylist()], float)[codes]
    if len(unknown := np.flatnonzero(np.isnan(offsets) & zone.filled & (stamps.wall != NO_TIME))):
        raise InputError(
            f'{table.place(zone)}, row {table.rows[unknown[0]]}: "{zone.texts(unknown[:1])[0]}" is not a '
            "known zone code.\nWrite offsets such as +01:00, or delete the column and give --tz."
        )
    return stamps if np.isnan(offsets).all() else replace(stamps, offsets=offsets)


def with_header_zone(stamps: Stamps, label: str) -> Stamps:
    """Times of day under a header such as "Time (UTC)" or "Date Time, GMT-05:00", with that offset."""
    match = _ZONE_IN_HEADER.search(folded(label))
    offset = read_offset(match[0]) if match else None
    if offset is None or stamps.offsets is not None or not (stamps.wall[stamps.wall != NO_TIME] % DAY).any():
        return stamps
    return replace(stamps, offsets=np.full(len(stamps.wall), float(offset)))


def _iso(column: Column) -> Stamps | None:
    """The stamps, if all are ISO 8601 as Arrow reads it."""
    cells = column.cells
    if cells.type != pa.string() or column.stored is not None:
        return None
    utc = try_cast(cells, pa.timestamp("s", "UTC"))  # succeeds only where each states its offset
    if (
        naive := try_cast(pc.utf8_slice_codeunits(cells, 0, 19) if utc else cells, pa.timestamp("s"))
    ) is None:
        return None
    wall = _seconds(naive)
    return Stamps(wall, (wall - _seconds(utc)).astype(float) if utc and utc.null_count < len(utc) else None)


def _seconds(times: pa.Array) -> Ints:
    return times.cast(pa.int64()).fill_null(NO_TIME).to_numpy()


def _stored(times: pd.DatetimeIndex) -> Stamps:
    wall = times.tz_localize(None).round("s").as_unit("s").asi8
    if times.tz is None:
        return Stamps(wall)
    return Stamps(wall, (wall - times.tz_convert(None).round("s").as_unit("s").asi8).astype(float), times.tz)


def _written(table: Table, column: Column, order: DateOrder) -> Stamps:
    """Stamps in any spelling. Each distinct date and time of day is read once."""
    codes, text = distinct(column.text)
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFKC")
    text = pc.utf8_lower(text)
    if (numeric := mask(pc.match_substring_regex(text, _NUMERIC))).any():
        text = pc.replace_with_mask(
            text, numeric, pa.array(map(_from_number, text.filter(numeric).to_pylist()))
        )
    parts = pc.extract_regex(text, STAMP)
    date, clock, compact = parts.flatten()
    date_codes, dates = distinct(pc.coalesce(date, text))
    clock_codes, clocks = distinct(pc.binary_join_element_wise(clock, compact, "").fill_null(""))

    def cite(i: int) -> str:
        row = np.flatnonzero(date_codes[codes] == i)[:1]
        return f"row {table.rows[row[0]]}: {column.texts(row)[0]}"

    label = f"{column.name} {column.unit}"
    days = read_dates([folded(date) for date in dates.to_pylist()], order, label, table.place(column), cite)
    seconds, offsets = _clocks([read_clock(folded(clock) or "0") for clock in clocks.to_pylist()])[
        :, clock_codes
    ]
    return _combined(days[date_codes], seconds, offsets).take(codes)


def _from_number(text: str) -> str:
    """A spreadsheet's day number, yyyymmddhh[mm[ss]], or Unix seconds or milliseconds, as ISO 8601."""
    number = float(text.replace(",", "."))
    if number < 100_000:
        return str(_SPREADSHEET_EPOCH + dt.timedelta(seconds=round(number * DAY)))
    if re.fullmatch(r"(?:19|20)\d\d(?:\d\d){3,5}", text):
        return f"{text[:8]}t{text[8:]}"
    if len(text) not in (9, 10, 12, 13):
        return text
    return f"{dt.datetime(1970, 1, 1) + dt.timedelta(seconds=number / (1000 if len(text) > 10 else 1))}z"


def _clocks(clocks: list[Clock | None]) -> Floats:
    """Seconds and offsets, (2, clocks), NaN where unknown."""
    return np.array([clock or (None, None) for clock in clocks], float).reshape(-1, 2).T


def _combined(days: Ints, seconds: Floats, offsets: Floats) -> Stamps:
    known = (days != NO_TIME) & ~np.isnan(seconds)
    wall = np.where(known, days * DAY + np.rint(np.where(known, seconds, 0)).astype(np.int64), NO_TIME)
    return Stamps(wall, None if np.isnan(offsets[known]).all() else offsets)
