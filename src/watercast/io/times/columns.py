"""Which columns of a table say when."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from watercast.errors import InputError
from watercast.io import vocabulary
from watercast.io.log import quoted
from watercast.io.names import find, folded, stem
from watercast.io.tables.header import is_unnamed, kind
from watercast.io.tables.table import Column, Table, distinct
from watercast.io.times.dates import DateOrder
from watercast.io.times.spellings import month_number, period, split
from watercast.io.times.stamps import Stamps, read_stamps, with_clock, with_header_zone, with_zone


@dataclass(frozen=True, eq=False)
class TimeColumns:
    """Columns by the part of the time that they hold: "date", "clock", "zone", or one of `DATE_PARTS`."""

    parts: dict[str, Column] = field(default_factory=dict)

    @property
    def columns(self) -> list[Column]:
        """All of them."""
        return list(self.parts.values())

    def read(self, table: Table, order: DateOrder) -> Stamps:
        """The time of each row."""
        parts = self.parts
        date = parts.get("date") or self._assembled()
        clock = parts.get("clock") or parts.get("hour")
        if clock and "minute" in parts:
            clock = _joined(clock.name, clock.text, ":", pc.utf8_lpad(parts["minute"].text, 2, "0"))
        if clock:
            date = _unmerged(date)
        stamps = read_stamps(table, date, order)
        if clock:
            stamps = with_clock(stamps, clock)
        if "zone" in parts:
            stamps = with_zone(stamps, table, parts["zone"])
        return with_header_zone(stamps, " ".join(f"{column.name} {column.unit}" for column in self.columns))

    def _assembled(self) -> Column:
        """The date as text, from a year and the finer parts beside it."""
        year = self.parts["year"]
        text = {part: column.text for part, column in self.parts.items()} | {"year": _unmerged(year).text}
        if "month" in text and ("day" in text or "day of year" not in text):
            return _joined(
                year.name, text["year"], "-", text["month"], *(("-", text["day"]) if "day" in text else ())
            )
        if days := text.get("day of year") or text.get("day"):
            return _joined(year.name, text["year"], "-", pc.utf8_lpad(days, 3, "0"))
        for part in ("week", "quarter"):
            if part in text:
                return _joined(year.name, text["year"], part[0], pc.utf8_ltrim(text[part], "WwQq"))
        return year


def _unmerged(column: Column) -> Column:
    """A day or a year for each row, where it is written once, beside its first hour or month."""
    return column.filled_down() if column.cells.null_count and column.filled.mean() <= 0.5 else column


def holds_dates(column: Column) -> bool:
    """Whether a column is mostly dates."""
    if pa.types.is_floating(column.cells.type):
        return False
    dated = pa.types.is_timestamp(column.cells.type) or _mostly(column, lambda text: kind(text) == "date")
    return dated and not all(text.startswith("1899-12-3") for text in column.sample)


def find_times(
    table: Table, stated: Sequence[str], ignored: Sequence[str] = ()
) -> list[tuple[TimeColumns, Table]]:
    """The time columns, and the other columns, which they time. A historian's export has a pair per tag."""
    table = replace(table, columns=tuple(map(_whole_years, table.columns)))
    if stated:
        times = _stated(table, stated)
        return [(times, table.without(times.columns))]
    free = table.without([column for column in table.columns if column.name in ignored])
    dates = [column for column in free.columns if holds_dates(column)]
    if tags := _tags(table, dates):
        return [(times := _around(tag, date), tag.without(times.columns)) for date, tag in tags]
    named = [column for column in dates if column.name == "ds"]
    if dates:
        times = _around(
            table, named[0] if named else max(dates, key=_variety) if len(dates) > 1 else dates[0]
        )
    elif "year" in (parts := _parts(free.columns)):
        times = _with_companions(table, parts)
    elif numeric := _numeric_date(free):
        times = _around(table, numeric)
    else:
        raise InputError(
            f"{table.source}: no column holds dates or years (its columns: {quoted(table.names, 6)}).\n"
            "Name the time column with --time, and write its dates like 2024-01-31 13:00."
        )
    return [(times, table.without(times.columns))]


def _whole_years(column: Column) -> Column:
    """Years without the ".0" that they get from a column of floats."""
    if not (pa.types.is_string(column.cells.type) and vocabulary.DATE_PARTS["year"].spell(column.name)):
        return column
    return replace(column, cells=pc.replace_substring_regex(column.cells, r"^(\d{4})[.,]0+$", r"\1"))


def _stated(table: Table, names: Sequence[str]) -> TimeColumns:
    columns = [table.columns[find(name, table.names, f"{table.source}, --time")] for name in names]
    parts = _parts(columns)
    if len(columns) == 1 and "year" not in parts:
        if _holds_clocks(columns[0]) and (date := next(filter(holds_dates, table.columns), None)):
            return TimeColumns({"date": date, "clock": columns[0]})
        return _around(table, columns[0])
    if len(columns) == 1:
        return _with_companions(table, parts)
    if not ("year" in parts and len(parts) == len(columns)):
        columns.sort(key=lambda column: not holds_dates(column))
        by_year = _mostly(columns[0], lambda text: kind(text) == "year")
        order = ("year", "month", "day", "hour", "minute") if by_year else ("date", "clock", "minute")
        parts = dict(zip(order, columns, strict=False))
    return TimeColumns(parts | _zone(table))


def _parts(columns: Sequence[Column]) -> dict[str, Column]:
    """The columns named as parts of a date, whose cells are small whole numbers or the names of months."""
    parts: dict[str, Column] = {}
    for column in columns:
        for part, words in vocabulary.DATE_PARTS.items():
            if part not in parts and words.spell(stem(column.name)) and _mostly(column, _is_part):
                parts[part] = column
    return parts


def _is_part(text: str) -> bool:
    return bool(
        re.fullmatch(r"[qw]?\d{1,4}[년월일年月日]?", folded(text)) or month_number(folded(text).rstrip("."))
    )


def _with_companions(table: Table, parts: dict[str, Column]) -> TimeColumns:
    parts = _parts(table.columns) | parts
    if "day" not in parts and "day of year" not in parts:
        return TimeColumns({part: column for part, column in parts.items() if part not in ("hour", "minute")})
    for column in table.columns:
        if vocabulary.CLOCK.spell(stem(column.name)) and _holds_clocks(column):
            parts = {"clock": column} | parts
    return TimeColumns(parts | _zone(table))


def _holds_clocks(column: Column) -> bool:
    # A spreadsheet may put its day zero before a time.
    return _mostly(
        column, lambda text: kind(text) == "clock" or text.startswith(("1899-12-3", "1900-01-01 "))
    )


def _around(table: Table, date: Column) -> TimeColumns:
    """A column of dates, with the columns that give its times of day and its zone."""
    parts = {"date": date} | _zone(table)
    if any(re.search("[1-9]", re.split("[-+z]", split(text)[1])[0]) for text in date.sample):
        return TimeColumns(parts)
    at = table.columns.index(date)
    for i, column in sorted(enumerate(table.columns), key=lambda item: abs(item[0] - at - 0.1))[1:]:
        named = vocabulary.CLOCK.spell(stem(column.name))
        if not named and abs(i - at) > 1:
            continue
        is_clock = _holds_clocks(column)
        counted = named and _mostly(column, lambda text: text[0].isdigit())
        hours = counted and "hour" in _parts([column])
        # Beside dates that never repeat, another time is that of the day's peak or the like.
        if (
            (is_clock and named)
            or hours
            or ((is_clock or counted) and _variety(date) < 0.75 * len(date.cells))
        ):
            minute = {p: c for p, c in _parts(table.columns).items() if p == "minute" and not is_clock}
            return TimeColumns(parts | {"clock": column} | minute)
    return TimeColumns(parts)


def _zone(table: Table) -> dict[str, Column]:
    codes = [c for c in table.columns if vocabulary.ZONE.spell(c.name) and "/" not in "".join(c.sample)]
    return {"zone": codes[0]} if codes else {}


def _tags(table: Table, dates: list[Column]) -> list[tuple[Column, Table]]:
    """The table cut at each column of dates, if each is a log of its own with values beside it."""
    if len(dates) < 2 or any(column.name == "ds" for column in dates):
        return []
    at = [table.columns.index(date) for date in dates]
    for cuts in ([0, *at[1:], len(table.columns)], [0, *(i + 1 for i in at[:-1]), len(table.columns)]):
        tags = [replace(table, columns=table.columns[a:b]) for a, b in pairwise(cuts)]
        if all(any(map(_holds_values, tag.columns)) for tag in tags):
            logs = all(_variety(date) > date.filled.sum() / 2 for date in dates) or _around(
                tags[-1], dates[-1]
            ).parts.get("clock")
            return list(zip(dates, tags, strict=True)) if logs else []
    return []


def _holds_values(column: Column) -> bool:
    kinds = set(map(kind, column.sample))
    return bool(kinds & {"number", "year"}) or (kinds <= {"empty"} and not is_unnamed(column.name))


def _numeric_date(table: Table) -> Column | None:
    """A column of years, 20240131 or day numbers. They could be values, so its name or place must agree."""
    for i, column in enumerate(table.columns):
        named = vocabulary.TIME.within(column.name) or (i == 0 and is_unnamed(column.name))
        calendar = _mostly(column, lambda text: bool(period(text)), share=0.8)
        counted = _mostly(column, lambda text: bool(re.fullmatch(r"[1-7]\d{4}(?:[.,]\d+)?|\d{9,14}", text)))
        if (calendar and (named or i == 0)) or (counted and named):
            return column
    return None


def _variety(column: Column) -> int:
    return len(distinct(column.cells.fill_null(column.cells.drop_null()[0]))[1]) if column.sample else 0


def _mostly(column: Column, test: Callable[[str], bool], share: float = 0.5) -> bool:
    return bool(column.sample) and sum(map(test, column.sample)) >= share * len(column.sample)


def _joined(name: str, *pieces: pa.Array | str) -> Column:
    return Column(name, pc.binary_join_element_wise(*pieces, ""))
