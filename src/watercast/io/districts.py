"""A leakage team's table of its districts: their connections, their mains, and their use at night."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from watercast.core.arrays import Floats
from watercast.core.errors import InputError, mention, suggestion
from watercast.core.units import conversion
from watercast.io import vocabulary
from watercast.io.log import Log, quoted
from watercast.io.names import matches, tidy, unit_in_text, words_in
from watercast.io.side_files import how_written, reading_side_file
from watercast.io.sources import load
from watercast.io.tables.numbers import NumberReader
from watercast.io.tables.table import Column, SourceTable
from watercast.options.reading import ReadOptions

_NIGHT_USE = vocabulary.Words("night|allowance|legitimate|lnu|lnf")
_CONNECTIONS = vocabulary.Words("conn(?:ection)?s?|prop(?:erty|erties)?|services?|households?|customers?")
_MAINS = vocabulary.Words("mains?|length|pipes?|km|miles?")
_HEADERS = (
    "Use the headers district, connections, mains (km) and night use (L/s); any of the last three may go."
)
_EMPTY = ("", "-", "n/a")


@dataclass(frozen=True, eq=False)
class DistrictFacts:
    """Arrays are (series,), with NaN where the table says nothing."""

    connections: Floats
    mains_km: Floats
    night_use: Floats  # what customers draw in the quietest hour, in the series' unit
    notes: tuple[str, ...] = ()

    @classmethod
    @reading_side_file()
    def read(cls, file: Any, names: Sequence[str], units: Sequence[str], options: ReadOptions) -> Self:
        """The facts of the series with these names and units. Other rows and columns are passed over."""
        log = Log()
        table = load(file, how_written(options), log, "the frame of districts")[0]
        name_column, row_of_series, strangers = _match_rows(table, names)
        reader, rest = NumberReader(table, options, log), table.without([name_column])

        def numbers(column: Column | None) -> tuple[Floats, str]:
            """A column's value for each series, and its unit."""
            if column is None:
                return np.full(len(names), np.nan), ""
            values, unit = _amounts(table, column, reader)
            return np.append(values, np.nan)[row_of_series], unit

        night = _column(rest, _NIGHT_USE, "night use")
        rest = rest.without([night] if night else [])
        mains = _column(rest, _MAINS, "length of mains")
        count = _column(rest.without([mains] if mains else []), _CONNECTIONS, "connections")
        if not (night or mains or count):
            raise InputError("it has none of the columns that are used.", _HEADERS, source=table.source)

        connections, _ = numbers(count)
        mains_km = _in_km(table, mains, *numbers(mains))
        night_use = _in_series_unit(table, night, *numbers(night), connections, units)
        notes = [f"{table.source} names {quoted(strangers)}, which the data lacks."] if strangers else []
        return cls(connections, mains_km, night_use, (*log.notes(), *notes))


def _match_rows(table: SourceTable, names: Sequence[str]) -> tuple[Column, list[int], list[str]]:
    """The column that names the most series, the row of each series (-1 if none), and the other names."""

    def series_by_row(column: Column) -> list[list[int]]:
        return [matches(text, names) if tidy(text) else [] for text in column.text.to_pylist()]

    candidates = [(column, series_by_row(column)) for column in table.columns]
    column, found = max(candidates, key=lambda pair: sum(map(bool, pair[1])), default=(None, []))
    if column is None or not any(found):
        first = "".join(table.columns[0].sample[:1]) if table.columns else ""
        remedy = f"Name each district as the data does. {suggestion(first, names)}"
        raise InputError("no row names a series or a group of the data.", remedy, source=table.source)

    row_of_series, texts = [-1] * len(names), column.text.to_pylist()
    for row, meant in enumerate(found):
        for series in meant:
            if row_of_series[series] >= 0:
                place = f"row {table.rows[row]}"
                problem = f'"{texts[row]}" has a row already.'
                raise InputError(problem, "Keep one row for each district.", source=table.source, place=place)
            row_of_series[series] = row
    return (
        column,
        row_of_series,
        [text for text, meant in zip(texts, found, strict=True) if text and not meant],
    )


def _column(table: SourceTable, words: vocabulary.Words, meaning: str) -> Column | None:
    found = [column for column in table.columns if words.within(" ".join(words_in(column.name)))]
    if len(found) > 1:
        problem = f"cannot tell which of {quoted(column.name for column in found)} holds the {meaning}."
        raise InputError(problem, _HEADERS, source=table.source)
    return found[0] if found else None


def _amounts(table: SourceTable, column: Column, reader: NumberReader) -> tuple[Floats, str]:
    """A column's numbers and their unit. A cell may be empty, but not negative or text."""
    variable = reader.read(table, column)
    values = np.full(len(table.rows), np.nan) if variable is None else variable.values
    for row, text, value in zip(table.rows, column.text.to_pylist(), values, strict=True):
        if not value >= 0 and tidy(text).lower() not in _EMPTY:
            raise InputError(
                f'"{text}" is not an amount.',
                "Write a number, such as 1250, or leave the cell empty.",
                at=table.place(column).within(f"row {row}"),
            )
    return values, (variable.unit if variable else "") or unit_in_text(column.name.replace("_", " "))


def _in_km(table: SourceTable, column: Column | None, lengths: Floats, unit: str) -> Floats:
    """Lengths are in kilometres unless the header says otherwise, as "mains (m)" and "mains_m" do."""
    if column is None:
        return lengths
    factor = conversion(unit, "km") if unit else conversion(words_in(column.name)[-1], "km") or 1
    if factor is None:
        raise InputError(f'"{unit}" is not a length.', "Write km, m, miles or ft.", at=table.place(column))
    return lengths * factor


def _in_series_unit(
    table: SourceTable,
    column: Column | None,
    flows: Floats,
    unit: str,
    connections: Floats,
    units: Sequence[str],
) -> Floats:
    """Night use is a district's in its own unit, or a connection's in L/h, unless the header has a unit."""
    if column is None:
        return flows
    if _CONNECTIONS.within(" ".join(words_in(column.name))):
        if (np.isfinite(flows) & np.isnan(connections)).any():
            problem = "a use for each connection needs the number of connections."
            raise InputError(problem, "Give it for each such district.", at=table.place(column))
        parts = [part for part in unit.split("/") if not _CONNECTIONS.within(part)]
        flows, unit = flows * connections, "/".join(parts) or "L/h"
    factors = np.array([conversion(unit or own, own) or np.nan for own in units])
    if (np.isfinite(flows) & np.isnan(factors)).any():
        raise InputError(
            f'"{unit}" does not convert to the unit of the data.',
            f"Give the data's unit with {mention('unit')}, or write the night use in it, without a unit.",
            at=table.place(column),
        )
    return flows * factors
