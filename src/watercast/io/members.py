"""The members of an ensemble in a file of covariates: a `member` column, or columns such as `rain_member01`.

A `member` column is first read as one more id, and then turned into such columns. The columns of one
variable end as one `EnsembleVariable`, which passes for an ordinary variable that holds the members' mean.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from watercast.core.arrays import Floats, fillna, mean
from watercast.core.errors import InputError, mention
from watercast.io import vocabulary
from watercast.io.log import Log, counted, quoted
from watercast.io.names import folded, matches, without_unit
from watercast.io.records import Records
from watercast.io.tables.ids import keys_of
from watercast.io.tables.numbers import Variable
from watercast.io.tables.table import Column, SourceTable

_MEMBER = vocabulary.Words(
    "(?:(?:ens(?:emble)?[ _.]?)?member|ensemble|reali[sz]ation)(?:[ _]?(?:id|no|number))?"
)
_RECORDED = vocabulary.Words("|obs|observed|observations?|recorded|measured|history|actual")
# Open-Meteo writes "rain (mm)" for the control run and "rain_member01 (mm)" for the others. Asked for several
# weather models, it adds each one's name to both, as in "rain_member01_icon_seamless (mm)".
_MEMBER_HEADER = re.compile(
    r"(?P<variable>.*?)(?:^|[ _.-])member[ _]?(?P<number>\d+)(?P<model>_\w+)?(?P<unit>\s*[^\w\s].*)?",
    re.IGNORECASE,
)
_NO_MEMBER = "member 0"  # in the cleaned column, for a row of recorded weather


@dataclass(frozen=True, eq=False)
class EnsembleVariable(Variable):
    """A variable whose values are the mean of its members, wherever it has those."""

    members: Floats = field(kw_only=True)  # (members, rows); NaN in a row that has only one value


class _Header(NamedTuple):
    """What the header of a member's column says."""

    variable: str  # the header without the member
    control: str  # the header of the control run of its weather model
    order: tuple[str, int]  # the weather model and the number


def variable_of(header: str) -> str:
    """The header without any member in it."""
    return parsed.variable if (parsed := _parsed(header)) else header


def with_member_ids(table: SourceTable, id_names: Sequence[str]) -> tuple[SourceTable, str | None]:
    """The table with its `member` column as ids from "member 1" on, and that column's name, if it has one.

    The data's own `id_names` come first, since a cooperative's customers are members too.
    """
    named = (c for c in table.columns if _MEMBER.spell(c.name) and not matches(c.name, id_names))
    if (column := next(named, None)) is None:
        return table, None
    keys = keys_of(table, [column])
    labels = [_padded(label) for label in keys.ids]
    members = sorted({label for label in labels if not _RECORDED.spell(label)})
    ids = [f"member {members.index(label) + 1}" if label in members else _NO_MEMBER for label in labels]
    cleaned = Column(column.name, pa.array(ids).take(keys.codes))
    return replace(table, columns=tuple(cleaned if c is column else c for c in table.columns)), column.name


def with_member_columns(records: Records) -> Records:
    """Records whose last id came from `with_member_ids`, with a column for each member of each variable.

    The variable's own column keeps the recorded weather. Where there is any, the members are dropped.
    """
    series_ids, _, member_ids = zip(*(name.rpartition(" / ") for name in records.ids), strict=True)
    series_keys, ids = pd.factorize(np.array(series_ids, object))
    numbers = np.array([int(member.split()[-1]) for member in member_ids])[records.keys]
    keys = series_keys[records.keys]
    _, firsts, rows = np.unique([keys, records.instants], axis=1, return_index=True, return_inverse=True)

    variables = []
    for variable in records.variables:
        table = np.full((numbers.max() + 1, len(firsts)), np.nan)
        table[numbers, rows] = variable.values
        table[1:, np.isfinite(table[0])] = np.nan
        bare = without_unit(variable.name)
        headers = [f"{bare}_member{number}{variable.name[len(bare) :]}" for number in range(1, len(table))]
        variables += [
            Variable(*pair, variable.unit) for pair in zip([variable.name, *headers], table, strict=True)
        ]
    return replace(records.take(firsts), keys=keys[firsts], ids=tuple(ids), variables=tuple(variables))


def with_ensembles(records: Records, log: Log) -> Records:
    """The records with the columns of each variable's members, and of its control run, as one variable."""
    headers = {variable: parsed for variable in records.variables if (parsed := _parsed(variable.name))}
    controls = {folded(header.control): header for header in headers.values()}
    spellings = {folded(header.variable): header.variable for header in headers.values()}
    by_variable: dict[str, list[tuple[tuple[str, int], Variable]]] = {}
    for variable in records.variables:
        if header := headers.get(variable):
            name, order = spellings[folded(header.variable)], header.order
        elif header := controls.get(folded(variable.name)):
            name, order = spellings[folded(header.variable)], (header.order[0], -1)
        else:
            name, order = variable.name, ("", -1)
        by_variable.setdefault(name, []).append((order, variable))

    variables = []
    for name, columns in by_variable.items():
        in_order = [variable for _, variable in sorted(columns, key=lambda column: column[0])]
        is_plain = len(in_order) == 1 and in_order[0] not in headers
        variables.append(in_order[0] if is_plain else _ensemble(name, in_order, records.sources[0], log))
    return records.having(variables)


def ensembles_in(records: Records) -> list[Records]:
    """The records with only their ensembles, if they have any."""
    ensembles = [variable for variable in records.variables if isinstance(variable, EnsembleVariable)]
    return [records.having(ensembles)] if ensembles else []


def refuse_members_in_data(covariates: Sequence[str], source: str) -> None:
    """The members of an ensemble among the data's own columns would each pass for a covariate."""
    if members := [name for name in covariates if _parsed(name)]:
        raise InputError(
            f"{quoted(members)} are members of an ensemble, which the data's own file cannot hold.",
            f"Move them to a file of their own, and give that to {mention('covariates')}.",
            source=source,
        )


def _ensemble(name: str, columns: Sequence[Variable], source: str, log: Log) -> Variable:
    """One variable from its columns. One that is blank wherever the others overlap is only its history."""
    if not without_unit(name).strip() or name.strip()[0] in "([":
        raise InputError(
            f"the columns {quoted(column.name for column in columns)} do not say of what they are members.",
            'Put the covariate\'s name before each, as in "rain_member01".',
            source=source,
        )
    units = list({folded(column.unit): column.unit for column in reversed(columns) if column.unit}.values())
    if len(units) > 1:
        raise InputError(
            f'the members of "{name}" have several units ({quoted(units)}).', "Give them one.", source=source
        )
    unit, values = "".join(units), np.array([column.values for column in columns])
    means, is_ensemble = mean(values, axis=0), np.isfinite(values).sum(axis=0) > 1
    if not is_ensemble.any():
        return Variable(name, means, unit)
    members = values[np.isfinite(values[:, is_ensemble]).any(axis=1)]
    if blanks := int(np.isnan(members[:, is_ensemble]).sum()):
        log.remarks.append(
            f'{source}: the members of "{name}" lack {counted(blanks, "value")}. The others\' mean stands in.'
        )
    return EnsembleVariable(name, means, unit, members=np.where(is_ensemble, fillna(members, means), np.nan))


def _parsed(header: str) -> _Header | None:
    if not (match := _MEMBER_HEADER.fullmatch(header)):
        return None
    variable, number, model, unit = match.groups("")
    return _Header(variable + unit, variable + model + unit, (model, int(number)))


def _padded(label: str) -> str:
    """A label in a form that sorts by its numbers, and is the same for "1" and "01"."""
    return re.sub(r"\d+", lambda digits: f"{int(digits[0]):09}", folded(label))
