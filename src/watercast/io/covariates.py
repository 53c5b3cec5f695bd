"""Loading the files of covariates."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from watercast.core.errors import InputError, mention
from watercast.core.grid import DAY, Span
from watercast.io import vocabulary
from watercast.io.grids.spacing import typical_gap
from watercast.io.log import Log, quoted
from watercast.io.members import variable_of, with_ensembles, with_member_columns, with_member_ids
from watercast.io.names import folded, matches
from watercast.io.records import Records, merge, zone_error
from watercast.io.selection import Series
from watercast.io.side_files import reading_side_file
from watercast.io.sources import load
from watercast.io.tables.numerals import is_number
from watercast.io.tables.shapes import Reader, ValueBlock, read_blocks
from watercast.io.tables.table import SourceTable
from watercast.io.times.dates import DateOrder
from watercast.options.reading import ReadOptions

_NEARLY_A_DAY = 20 * 3600  # seconds; a daily reading is not always taken at the same hour


def _side_options(
    table: SourceTable, options: ReadOptions, id_names: Sequence[str], known: set[str]
) -> ReadOptions:
    """The options for a covariate table. Its ids are under the data's headers, or recognisably its series."""
    time, ids = (
        tuple(stated) if all(matches(name, table.names) for name in stated) else ()
        for stated in (options.time, id_names)
    )
    labels = [c for c in table.columns if vocabulary.ID.spell(c.name) or not any(map(is_number, c.sample))]
    alike = [column.name for column in labels if known & set(map(folded, column.sample))]
    return replace(options, time=time, id=ids or tuple(alike[:1]), target=())


def _read_table(
    table: SourceTable, options: ReadOptions, member: str | None, order: DateOrder, log: Log, reader: Reader
) -> list[ValueBlock]:
    """The blocks of a covariate table that hold numbers. Its `member` column, if any, is their last id."""
    for column in table.columns:
        if (
            vocabulary.SCENARIO.spell(column.name)
            and column.name not in options.id
            and len(set(column.sample)) > 1
        ):
            raise InputError(
                f"it names several scenarios ({quoted(column.sample)}), and a covariate has only one future.",
                f"Give the file to {mention('scenarios')} or, if they are equally likely, call the column "
                '"member".',
                at=table.place(column),
            )
    if member:
        stations = [c.name for c in table.columns if vocabulary.ID.spell(c.name) and len(set(c.sample)) > 1]
        options = replace(options, id=(*(options.id or stations), member))
    return [block for block in reader(table, options, order, log) if block.variables]


def is_sub_daily(records: Sequence[Records], options: ReadOptions) -> bool:
    """Whether the data's step is shorter than a day, so that a shift of some hours would matter."""
    if options.resample:
        return Span.parse(options.resample, mention("resample")).seconds < DAY
    return typical_gap(records) < _NEARLY_A_DAY


@reading_side_file()
def load_covariates(
    options: ReadOptions,
    series: Sequence[Series],
    id_names: Sequence[str],
    zone: dt.tzinfo | None,
    clock: dt.tzinfo | None,
    sub_daily: bool,
    log: Log,
    reader: Reader = read_blocks,
) -> list[Records]:
    """The records in the covariate files. Ids that name none of the series become part of the names.

    Beside data without a zone, a file in a local zone is taken to be on the data's clock. One in UTC seldom
    is, which matters if the data is `sub_daily`.
    """
    known = {folded(name) for one in series for name in (one.id, one.name) if name}
    targets = {folded(one.variable) for one in series}
    order = DateOrder.of(options, binding=False)
    found = []
    for file in options.covariates:
        plain: list[ValueBlock] = []
        by_member: list[ValueBlock] = []
        for whole in load(file, replace(options, sheet=("all",)), log, "the covariate frame"):
            table, member = with_member_ids(whole, id_names)
            own_options = _side_options(table, options, id_names, known)
            (by_member if member else plain).extend(
                _read_table(table, own_options, member, order, log, reader)
            )
        blocks = [*plain, *by_member]
        if zone is None and sub_daily and (in_utc := [block for block in blocks if block.stamps.states_utc]):
            raise zone_error(in_utc[0].source)
        merged = merge(plain, zone, clock, log) if plain else []
        merged += map(with_member_columns, merge(by_member, zone, clock, log)) if by_member else []
        for records in (_without_targets(some, targets, log) for some in merged):
            if records.ids == ("",) or known & set(map(folded, records.ids)):
                found.append(records)
            elif any(matches(name, id_names) for block in blocks for name in block.id_names):
                raise InputError(
                    f"none of its ids ({quoted(records.ids)}) is a series of the data "
                    f"({quoted(one.id for one in series)}).",
                    "Spell them alike.",
                    source=records.sources[0],
                )
            else:
                log.remarks.append(
                    f"{records.sources[0]}: its ids name no series, so each is a covariate of all."
                )
                found += [_shared(records, key) for key in np.unique(records.keys)]
    return [with_ensembles(records, log) for records in found]


def _without_targets(records: Records, targets: set[str], log: Log) -> Records:
    own = [variable for variable in records.variables if folded(variable_of(variable.name)) in targets]
    if own:
        names = quoted(variable_of(variable.name) for variable in own)
        log.remarks.append(f"{records.sources[0]}: {names} is being forecast, so it is no covariate.")
    return records.having([variable for variable in records.variables if variable not in own])


def _shared(records: Records, key: int) -> Records:
    some = records.take(records.keys == key)
    variables = tuple(replace(v, name=f"{records.ids[key]} / {v.name}") for v in some.variables)
    return replace(some, ids=("",), keys=some.keys * 0, variables=variables)
