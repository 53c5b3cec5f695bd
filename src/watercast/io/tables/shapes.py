"""Tables of every shape as the same thing: rows with a time, a series and numbers."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from watercast.core.arrays import Ints
from watercast.core.errors import InputError, mention
from watercast.io import vocabulary
from watercast.io.log import Finding, Log, quoted
from watercast.io.names import matches
from watercast.io.tables import legends
from watercast.io.tables.across import PERIOD, lengthen, unfold
from watercast.io.tables.codes import CodeFinder
from watercast.io.tables.header import LayoutError, is_unnamed
from watercast.io.tables.ids import Keys, check_spellings, id_columns, keys_of, sole_place
from watercast.io.tables.numbers import NumberReader, Variable
from watercast.io.tables.quality import find_quality_columns, opc_da_schemes, without_unfit
from watercast.io.tables.table import Column, SourceTable
from watercast.io.tables.unit_columns import units_by_id
from watercast.io.tables.untimed import check_untimed
from watercast.io.times.columns import find_times, holds_dates
from watercast.io.times.dates import NO_TIME, DateOrder
from watercast.io.times.hours import with_afternoons
from watercast.io.times.stamps import Stamps
from watercast.io.times.zones import written_in
from watercast.options.reading import ReadOptions


@dataclass(frozen=True, eq=False)
class ValueBlock:
    """Rows of one source in file order, with their times as written."""

    source: str
    rows: Ints
    stamps: Stamps
    keys: Keys  # one empty id in a wide table
    variables: tuple[Variable, ...]
    time_names: tuple[str, ...]
    id_names: tuple[str, ...]
    units: dict[str, str]  # by id, from a column of units
    labels: tuple[Column, ...] = ()  # the other columns that could tell rows of one time apart
    may_repeat: bool = False  # whether the user allows many rows of one series to share a time
    place: str = ""  # what all the rows are of, if a column names it and none is an id


Reader = Callable[[SourceTable, ReadOptions, DateOrder, Log], list[ValueBlock]]


def read_blocks(table: SourceTable, options: ReadOptions, order: DateOrder, log: Log) -> list[ValueBlock]:
    """The blocks of a table: one, unless tags have their own times or a column names the variable."""
    if not len(table.rows):
        raise InputError(
            f"{table.source} has no rows of data with a time and a number.",
            "Check the export.",
            source=table.source,
        )
    labels: list[str] = []
    if table.periods:
        table, labels = lengthen(table, options.only, log)
        options = replace(options, time=(PERIOD,))
    else:
        table = unfold(table, log)
    table = replace(table, opc_da=table.opc_da | opc_da_schemes(table))
    reader = _BlockReader(table.names, labels, options, NumberReader(table, options, log), log)
    blocks = []
    for times, values in find_times(table, options.time, options.id):
        stamps = times.read(table, order, written_in(options), log)
        if not (timed := stamps.wall != NO_TIME).all():
            check_untimed(times.columns, values, timed, log)
            values, stamps = values.take(np.flatnonzero(timed)), stamps.take(np.flatnonzero(timed))
        time_names = tuple(column.name for column in times.columns)
        blocks += [
            reader.block(part, some, time_names) for part, some in _by_variable(values, stamps, options)
        ]
    if not any(block.variables for block in blocks):
        raise LayoutError(
            f"no column holds numbers (its columns: {quoted(table.names, 6)}).",
            "Check that the export has values, and that one separator is used throughout.",
            source=table.source,
        )
    has_namesakes = len(blocks) > 1 or len(set(table.names)) < len(table.names)
    return _with_distinct_names(blocks, log) if has_namesakes else blocks


@dataclass(frozen=True)
class _BlockReader:
    """Finds the ids and the variables among the columns that share a time."""

    all_names: list[str]  # of the table's columns, the times included
    labels: list[str]  # the columns that are known to label the rows
    options: ReadOptions
    numbers: NumberReader
    log: Log

    def block(self, table: SourceTable, stamps: Stamps, time_names: tuple[str, ...]) -> ValueBlock:
        """The block of a table without its time columns."""
        ids, totals = id_columns(table, stamps.wall, self.options.id, self.labels)
        keys, table = keys_of(table, ids), table.without(ids)
        if guessed := [column.name for column in ids if not self._is_evident_id(column)]:
            self.log.remarks.append(f"{table.source}: {quoted(guessed)} tells series apart, so it is an id.")
        if totals is not None:
            parts = np.unique(table.rows[~totals])
            self.log.add(Finding(table.source, "skipped as parts of a total that is read", parts))
            rows = np.flatnonzero(totals)
            table, stamps, keys = table.take(rows), stamps.take(rows), Keys(keys.codes[rows], keys.ids)
        check_spellings(table, keys, stamps.wall)
        if unwound := with_afternoons(stamps, keys.codes):
            stamps = unwound
            self.log.remarks.append(
                f"{table.source}: its clock has no AM or PM, so the order of the rows tells them apart."
            )
        variables = self._variables(table, keys, stamps, time_names)
        if ids:
            _check_no_empty_id(table, ids[0], keys, variables)
        units = units_by_id(table, keys)
        if len(variables) == 1 and not variables[0].unit:
            unit = units.get("", "") if units else _unit_above(table)
            variables = [replace(variables[0], unit=unit)]
        measured = {variable.name for variable in variables if variable.unit or len(variables) == 1}
        return ValueBlock(
            table.source,
            table.rows,
            stamps,
            keys,
            tuple(variables),
            time_names,
            tuple(column.name for column in ids),
            units,
            tuple(column for column in table.columns if column.name not in measured),
            self.options.average_repeats,
            "" if ids else sole_place(table),
        )

    def _is_evident_id(self, column: Column) -> bool:
        is_named = column.name in (*self.labels, "unique_id") or vocabulary.ID.spell(column.name)
        return bool(self.options.id) or is_named or _is_label(column)

    def _variables(
        self, table: SourceTable, keys: Keys, stamps: Stamps, time_names: tuple[str, ...]
    ) -> list[Variable]:
        """The columns that hold measurements, and any other numeric one that an option asks for."""
        options = self.options
        asked_names = [*options.target, *options.only, *options.known_ahead, *options.rain]
        asked_names += ["y"] if "ds" in time_names else []
        asked_for = {table.columns[i] for name in asked_names for i in matches(name, table.names)}
        qualities = find_quality_columns(table, options.quality)
        marks = [quality.column for quality in qualities]
        codes = CodeFinder(table, keys.codes, stamps.wall, self._left_of_the_time(time_names))
        # Where nothing has a value, the empty columns are the series, and their lack of values is the fault.
        has_values = any(column.holds_numbers for column in table.without(marks).columns)
        variables, ignored = [], []
        for column in table.columns:
            is_empty = not (column.holds_numbers or column.sample)
            if is_empty and is_unnamed(column.name):
                continue
            is_asked_for = column in asked_for
            is_passed = column.name in self.labels or holds_dates(column)
            is_passed |= not is_asked_for and ((is_empty and has_values) or column in marks)
            variable = None if is_passed else self.numbers.read(table, column)
            if variable and (is_asked_for or not codes.is_code(column, variable)):
                variables.append(without_unfit(variable, column, qualities, table, self.log))
            elif any(matches(name, [column.name]) for name in options.target):
                raise InputError(
                    f"it holds no numbers ({quoted(column.sample)}).",
                    f"Give {mention('target')} a numeric column.",
                    at=table.place(column),
                )
            else:
                ignored.append(column.name)
        if ignored:
            self.log.remarks.append(f"{table.source}: not read as values: {quoted(ignored, 8)}.")
        return variables

    def _left_of_the_time(self, time_names: tuple[str, ...]) -> set[str]:
        """Where a table that goes on after its time puts what identifies the record."""
        at = [i for i, name in enumerate(self.all_names) if name in time_names]
        return set(self.all_names[: at[0]]) if at and at[-1] < len(self.all_names) - 1 else set()


def _unit_above(table: SourceTable) -> str:
    """The unit that the lines above a table give to its one variable."""
    codes = [c.sample[0] for c in table.columns if "param" in c.name.lower() and len(set(c.sample)) == 1]
    return legends.stated_unit(table.preamble) or (
        legends.unit_of_code(table.preamble, codes[0]) if codes else ""
    )


def _check_no_empty_id(table: SourceTable, id_column: Column, keys: Keys, variables: list[Variable]) -> None:
    if "" not in keys.ids:
        return
    without_id = keys.codes == keys.ids.index("")
    if variables:
        without_id &= np.any([~np.isnan(variable.values) for variable in variables], axis=0)
    if without_id.any():
        raise InputError(
            "the id is empty.",
            "Fill it in, or delete the row.",
            at=table.place(id_column).within(f"row {table.rows[without_id.argmax()]}"),
        )


def _by_variable(
    table: SourceTable, stamps: Stamps, options: ReadOptions
) -> Iterator[tuple[SourceTable, Stamps]]:
    """The table as it is, or cut by a column such as "Indicator" if --target names one of its entries."""
    if options.target and not matches(options.target[0], table.names):
        for column in table.columns:
            if len(set(column.sample)) > 40 or not any(text[0].isalpha() for text in column.sample):
                continue
            keys = keys_of(table, [column])
            rest = table.without([column])
            values = [
                c for c in rest.columns if c.sample and not _is_label(c) and not vocabulary.ID.spell(c.name)
            ]
            if matches(options.target[0], keys.ids) and len(values) == 1:
                for code, name in enumerate(keys.ids):
                    rows = np.flatnonzero(keys.codes == code)
                    columns = tuple(replace(c, name=name) if c is values[0] else c for c in rest.columns)
                    yield replace(rest, columns=columns).take(rows), stamps.take(rows)
                return
    yield table, stamps


def _is_label(column: Column) -> bool:
    return not any(text.lstrip("-+")[:1].isdigit() for text in column.sample)


def _with_distinct_names(blocks: list[ValueBlock], log: Log) -> list[ValueBlock]:
    """Columns that share a name are different series, so the later ones are numbered."""
    seen: Counter[str] = Counter()

    def numbered(variable: Variable, source: str) -> Variable:
        seen[variable.name] += 1
        if seen[variable.name] == 1:
            return variable
        name = f"{variable.name} #{seen[variable.name]}"
        log.remarks.append(
            f'{source}: "{variable.name}" heads more than one column; a later one is called "{name}".'
        )
        return replace(variable, name=name)

    return [replace(b, variables=tuple(numbered(v, b.source) for v in b.variables)) for b in blocks]
