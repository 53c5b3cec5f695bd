"""Finding the header among the titles, comments, units and totals at the top of a table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np

from watercast.errors import InputError
from watercast.io import limits, vocabulary
from watercast.io.log import Finding, Log
from watercast.io.names import is_unit, tidy
from watercast.io.tables.numerals import is_missing, is_number
from watercast.io.times.spellings import is_clock, is_date, period

Kind = Literal["empty", "year", "number", "date", "clock", "text"]
Row = list[str]
RDB_FORMAT = r"\d+[sndSND]"  # the row under a USGS header gives each column's width and type
_FRACTION = re.compile(r"-?[0-9]+[.,][0-9]+")  # most cells, so worth a short cut
_DATE_FORMAT = re.compile(r"(?:[dmyjt]{2,4}[-./ ]){2}[dmyjt]{2,4}.*|hh:mm.*", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, and where its body starts."""

    names: Row
    units: Row
    body: int  # the position of the first row after the header
    preamble: tuple[str, ...]
    periods: tuple[str, ...] = ()  # see `Table.periods`
    time: int = 0  # the column by which a row of data is recognised
    has_data: bool = True  # whether some row holds a date or a year, and a number


@lru_cache(4096)
def kind(cell: str) -> Kind:
    """What a trimmed cell looks like."""
    if _FRACTION.fullmatch(cell):
        return "number"
    if not cell or is_missing(cell):
        return "empty"
    if is_number(cell):
        return "year" if re.fullmatch(r"(?:1[89]|20)\d\d", cell) else "number"
    return "date" if is_date(cell) else "clock" if is_clock(cell) else "text"


def top_rows(rows: Iterable[Row]) -> list[Row]:
    """Enough of the first rows to find the header in: 200 that are not comments, or fewer wide ones."""
    top: list[Row] = []
    counted = cells = 0
    for row in rows:
        top.append([cell.strip() for cell in row])
        counted += any(top[-1]) and not top[-1][0].startswith("#")
        cells += sum(map(bool, row))
        if (
            counted >= 200
            or (counted >= 12 and cells > 5000)
            or len(top) >= 5000
            or len(top) * len(row) > 1e6
        ):
            break
    return top


def find_header(top: list[Row], source: str, log: Log) -> Header:
    """The header among the first rows of `source`."""
    width = max(map(len, top), default=0)
    limits.check(source, width, limits.COLUMNS, "columns")
    if not any(map(any, top)):
        raise InputError(f"{source} is empty.\nExport the data again.")
    rows = [row + [""] * (width - len(row)) for row in top]
    kinds = np.array([[kind(cell) for cell in row] for row in rows])
    header = _across(rows, kinds) or _down(rows, kinds, [len(row) for row in top])
    above = [i for i, line in enumerate(header.preamble) if line]
    texts = [header.preamble[i] for i in above]
    log.add(Finding(source, "above the header skipped", np.array(above, int) + 1, "", texts, routine=True))
    return header


def periods_in(row: Row) -> tuple[str, ...]:
    """The period that heads each column, if the row is labels followed by a run of periods in order."""
    starts = [period(cell) if cell else None for cell in row]
    days = [day for day in starts if day]
    if len(set(days)) < 2:
        return ()
    first = starts.index(days[0])
    ordered = all(a <= b for a, b in pairwise(days)) or all(a >= b for a, b in pairwise(days))
    strays = [cell for cell, day in zip(row[first:], starts[first:], strict=True) if cell and not day]
    if (
        not ordered
        or len(strays) > len(days)
        or any(kind(cell) in ("number", "date") for cell in (*row[:first], *strays))
    ):
        return ()
    return tuple(cell if day else "" for cell, day in zip(row, starts, strict=True))


def _across(rows: list[Row], kinds: np.ndarray) -> Header | None:
    """The header of a table whose columns are years or other periods."""
    used = (kinds != "empty").any(axis=0)
    for at, row in enumerate(rows[:-1]):
        if periods := periods_in(row):
            break
        if (kinds[at, used] == "text").all() and len(set(filter(None, row))) == used.sum():
            return None  # a full row of names comes first
    else:
        return None
    timed = np.array(periods) != ""
    below = kinds[at + 1 :]
    numbers = np.isin(below[:, timed], ("number", "year")).any(axis=1).sum()
    labels = below[:, : timed.argmax()]
    # Dates or years run down a column if these are meters numbered like years, or a row of data.
    down = [(below == "date").sum(axis=0).max(), (labels[:, :1] == "year").sum()]
    above = np.isin(kinds[:at][:, timed], ("number", "year")).all(axis=1).any()
    headed = (below[:, timed.argmax()] == "year").all() and (kinds[:at, timed.argmax()] == "text").any()
    if max(down) >= numbers / 2 or above or headed:
        return None
    names = ["" if when else tidy(cell) for cell, when in zip(rows[at], periods, strict=True)]
    second = (below[0, timed] == "text").all()
    if second:  # it names the variables, under periods that may be merged cells
        names = [tidy(cell) or name for cell, name in zip(rows[at + 1], names, strict=True)]
        merged = zip(_spread(rows[at]), names, strict=True)
        periods = tuple(cell if name and cell in periods else "" for cell, name in merged)
    return Header(names, [""] * len(names), at + 1 + second, _lines(rows[:at]), periods)


def _down(rows: list[Row], kinds: np.ndarray, lengths: list[int]) -> Header:
    """The header of a table with a row for each time."""
    numeric = np.isin(kinds, ("number", "year"))
    enough = max(numeric.sum(axis=0).max() / 2, 1)
    marks = next((m for m in (kinds == "date", kinds == "year") if m.sum(axis=0).max() >= enough), numeric)
    time = int(marks.sum(axis=0).argmax())
    records = marks[:, time]
    numbers = records * np.delete(numeric, time, axis=1).sum(axis=1)
    has_data = marks is not numeric and bool(numbers.any())
    held = [i for i, row in enumerate(rows) if any(row)]
    # A title may hold a date too, but not beside the usual count of numbers, and not three rows in a row.
    full = numbers >= max(numbers.max() / 2, 1)
    starts = (i for n, i in enumerate(held) if (full[i] and has_data) or records[held[n : n + 3]].all())
    start = next(starts, int(records.argmax()) if records.any() else len(rows))
    used = (kinds[start:][records[start:]] != "empty").any(axis=0)
    used |= used.sum() < 2
    scores = {i: _score(rows[i], kinds[i], used, time) for i in held if i < start and not records[i]}
    at = max(scores, key=lambda i: (scores[i], i), default=None)
    if at is None or scores[at] <= 0:
        first, blank = int(records.argmax()), [""] * len(rows[0])
        return Header(_named(blank), blank, first, _lines(rows[:first]), (), time, has_data)
    names = [tidy(cell) for cell in rows[at]]
    names[0] = re.sub(r"^#\s*(?=\S)", "", names[0])
    units, body = _subheadings(rows, kinds, at, start)
    values = used & ~(kinds[start:] == "date").any(axis=0)
    if body > at + 1 and not _is_units(rows[at + 1]):
        names = _joined(names, rows[at + 1], used, values, above=False)
    for i in [i for i in held if i < at and "date" not in kinds[i]][-1:]:
        names = _joined(names, rows[i], used, values, above=True)
    width = max([lengths[at], *(i + 1 for i, name in enumerate(names) if name)])
    return Header(_named(names[:width]), units[:width], body, _lines(rows[:at]), (), time, has_data)


def _subheadings(rows: list[Row], kinds: np.ndarray, header: int, start: int) -> tuple[Row, int]:
    """The units among the rows of text under the header, and the position of the first row after them."""
    units = [""] * len(rows[header])
    for i in range(header + 1, start):
        if all(re.fullmatch(RDB_FORMAT, cell) for cell in rows[i] if cell):
            continue
        if np.isin(kinds[i], ("number", "year", "date")).any() or rows[i][0].startswith(("#", "//")):
            return units, i
        if _is_units(rows[i]):
            units = [
                re.sub(r"^[(\[](.*)[)\]]$", r"\1", tidy(c)) if kind(c) == "text" else "" for c in rows[i]
            ]
    return units, start


def _score(row: Row, kinds: np.ndarray, used: np.ndarray, time: int) -> float:
    """How well a row names the columns that hold data. Meters may be named by numbers, but less often."""
    others = used & (np.arange(len(row)) != time)
    named = (
        np.isin(kinds[others], ("text", "clock")).sum()
        + 0.6 * np.isin(kinds[others], ("number", "year")).sum()
    )
    if not named or (vocabulary.TOTAL.spell(row[time]) and "text" not in kinds[others]):
        return 0
    score = named + 0.5 * bool(row[time]) + (len(row[time]) < 50 and vocabulary.TIME.within(row[time]))
    return score / 4 if _is_units(row) or row[0].startswith("# ") else score


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row if kind(cell) != "empty"]
    found = sum(bool(is_unit(c) or _DATE_FORMAT.fullmatch(c) or re.fullmatch(RDB_FORMAT, c)) for c in cells)
    return bool(cells) and (vocabulary.UNIT.spell(cells[0].rstrip(":")) or found >= len(cells) / 2)


def _joined(names: Row, other: Row, used: np.ndarray, values: np.ndarray, above: bool) -> Row:
    """Names that are empty or repeat, told apart by the neighbouring row. The upper row may be merged."""
    if sum(map(bool, other)) < 2:  # a title
        return names
    if above:
        upper, lower = _spread(other), names
    else:
        names = [last if cell else own for own, last, cell in zip(names, _spread(names), other, strict=True)]
        upper, lower = names, other
    counts = Counter(name for name, is_value in zip(names, values, strict=True) if is_value)
    unclear = [
        (values[i] and counts[name] > 1) or (used[i] and not name and other[i])
        for i, name in enumerate(names)
    ]
    joined = [" / ".join(filter(None, map(tidy, pair))) for pair in zip(upper, lower, strict=True)]
    return [both if needed else name for name, both, needed in zip(names, joined, unclear, strict=True)]


def _spread(row: Row) -> Row:
    last = ""
    return [last := cell or last for cell in row]


def _named(names: Sequence[str]) -> Row:
    return [name or unnamed(i) for i, name in enumerate(names)]


def unnamed(position: int) -> str:
    """The name of a column that has none."""
    return f"column {position + 1}"


def is_unnamed(name: str) -> bool:
    """Whether a name was made up for lack of one, here or by pandas."""
    return bool(re.fullmatch(r"column \d+|Unnamed: \d+", name))


def _lines(rows: list[Row]) -> tuple[str, ...]:
    return tuple(" ".join(filter(None, row)) for row in rows)
