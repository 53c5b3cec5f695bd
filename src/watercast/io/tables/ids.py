"""Which columns of a long table tell its series apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from watercast.core.arrays import Bools, Ints
from watercast.core.errors import InputError, Location, mention
from watercast.io import limits, vocabulary
from watercast.io.names import find, folded, tidy, unit_in
from watercast.io.tables.kinds import is_fraction, kind
from watercast.io.tables.quality import has_quality_name
from watercast.io.tables.splits import Split
from watercast.io.tables.table import Column, SourceTable, distinct
from watercast.io.times.columns import holds_dates

_MOST_CODE_COLUMNS = 8  # of whole numbers, from the left; a wide table may have thousands, all readings


@dataclass(frozen=True, eq=False)
class Keys:
    """The series that each row belongs to."""

    codes: Ints  # positions in `ids`
    ids: tuple[str, ...]


def id_columns(
    table: SourceTable, wall: Ints, stated: Sequence[str], labels: Sequence[str]
) -> tuple[list[Column], Bools | None]:
    """The id columns, and the rows to keep where stated ids have totals beside their parts.

    `labels` are columns known to label rows; without them any column may turn out to be an id.
    """
    names = stated or table.ids or [name for name in table.names if folded(name) == "unique_id"]
    chosen = [
        table.columns[find(name, table.names, Location(table.source, option="id"))]
        for name in dict.fromkeys(names)
    ]
    others = [c for c in table.without(chosen).columns if (c.name in labels if labels else _could_be_id(c))]
    further = _separating(others, chosen, wall, table, certain=bool(labels)) if others else []
    if not chosen:
        return further or [column for column in others if column.name in labels][:1], None
    if not further:
        return chosen, None
    totals = np.all([_is_total(column, chosen[-1]) for column in further], axis=0)
    codes = keys_of(table, chosen).codes
    if np.isin(codes, codes[totals]).all():
        return chosen, totals
    more = " ".join(
        mention("id", column.name, quoted=True) for column in table.columns if column in (*chosen, *further)
    )
    raise InputError(
        f'rows with the same "{chosen[-1].name}" and time differ in "{further[0].name}".',
        f"Tell them apart with {more}.",
        source=table.source,
    )


def sole_place(table: SourceTable) -> str:
    """The one name in the first column of text that is headed like an id, such as a lone town's; or "".

    Such a column tells no series apart, so it is not an id, and the series keeps its header as its name.
    """
    for column in table.columns:
        if _is_named(column) and _is_text(column) and len(names := set(_labels(column)[1]) - {""}) == 1:
            return names.pop()
    return ""


def keys_of(table: SourceTable, columns: Sequence[Column]) -> Keys:
    """The ids in these columns, joined by " / ", in order of appearance."""
    codes: Ints = np.zeros(len(table.rows), np.int64)
    ids = [""]
    for column in columns:
        own, texts = _labels(column)
        limits.check(
            table.place(column),
            len(texts),
            limits.SERIES,
            "ids",
            f"Check {mention('id')}, or split the file.",
        )
        codes, pairs = (
            pd.factorize(codes.astype(np.int64) * len(texts) + own)
            if len(ids) > 1
            else (own, range(len(texts)))
        )
        ids = [
            " / ".join(filter(None, (ids[pair // len(texts)], texts[pair % len(texts)]))) for pair in pairs
        ]
    merged, names = pd.factorize(np.array(ids, object))
    return Keys(codes if len(names) == len(ids) else merged[codes], tuple(names))


def check_spellings(table: SourceTable, keys: Keys, wall: Ints) -> None:
    """Refuse an id that is one series with a slip in it: alike but for case, and never at the same time."""
    if len({folded(name).rstrip(".") for name in keys.ids}) == len(keys.ids):
        return
    counts = np.bincount(keys.codes, minlength=len(keys.ids))
    usual: dict[str, int] = {}
    for code in np.argsort(-counts, kind="stable"):
        twin = usual.setdefault(folded(keys.ids[code]).rstrip("."), code)
        if twin != code and not np.isin(wall[keys.codes == code], wall[keys.codes == twin]).any():
            raise InputError(
                f'the id "{keys.ids[code]}" is spelled "{keys.ids[twin]}" elsewhere.',
                "Spell it one way, or give the two series names that differ more.",
                source=table.source,
                place=f"row {table.rows[np.argmax(keys.codes == code)]}",
            )


def _labels(column: Column) -> tuple[Ints, list[str]]:
    # Trimming the distinct ids is cheaper than trimming every row.
    codes, cells = distinct(
        column.cells.fill_null("")
        if column.cells.type == pa.string() and column.stored is None
        else column.text
    )
    texts = [text.strip() for text in cells.to_pylist()]
    if "" in texts[1:] and column.filled.sum() == len(texts) - 1 <= len(codes) / 2:
        return _labels(column.filled_down())  # each id is written once, at the top of its block
    if len(texts) > limits.SERIES:
        return codes, texts
    merged, names = pd.factorize(np.array([tidy(text) for text in texts], object))
    return codes if len(names) == len(texts) else merged[codes], list(names)


def _could_be_id(column: Column) -> bool:
    if pa.types.is_floating(column.cells.type) and (np.modf(column.cells[:200].to_numpy(False))[0] > 0).any():
        return vocabulary.ID.spell(column.name)
    if not column.sample or vocabulary.UNIT.spell(column.name):
        return False
    if vocabulary.FLAG.within(column.name) or has_quality_name(column):
        return vocabulary.ID.spell(column.name)
    return vocabulary.ID.spell(column.name) or not (
        any(map(is_fraction, column.sample)) or holds_dates(column)
    )


def _separating(
    columns: list[Column], chosen: list[Column], wall: Ints, table: SourceTable, certain: bool
) -> list[Column]:
    """The columns that, one after another, divide the series of the `chosen` ids further.

    If they are `certain` to be labels, it is enough that they tell apart two rows of one time.
    """
    split = Split.whole(wall)
    for column in chosen:
        split = split.by(_labels(column)[0])
    codes = [column for column in columns if not (certain or _is_text(column) or _is_named(column))]
    untried = set(codes if chosen else codes[_MOST_CODE_COLUMNS:])
    found: list[Column] = []
    for column in sorted(columns, key=lambda column: not certain and not _is_named(column)):
        if column in untried or (column in codes and not _may_be_code(column, split, table.without(found))):
            continue
        labels, texts = _labels(column)
        finer = split.by(labels)
        if finer.series_count == split.series_count:
            continue
        if certain:
            separates = finer.repeats < split.repeats
        elif column in codes:
            separates = _code_separates(split, finer)
        else:
            separates = _label_separates(column, len(texts), split, finer, is_first=not chosen and not found)
        if separates:
            found.append(column)
            split = finer
    if split.repeats > len(wall) / 4:  # numbers that leave this many repeats were readings after all
        found = [column for column in found if column not in codes]
    return [column for column in columns if column in found]


def _is_named(column: Column) -> bool:
    return vocabulary.ID.spell(column.name)


def _is_text(column: Column) -> bool:
    return any(kind(text) == "text" for text in column.sample)


def _label_separates(column: Column, label_count: int, split: Split, finer: Split, is_first: bool) -> bool:
    """Whether a column of text, or one named like an id, tells series apart."""
    rows = len(split.wall)
    if label_count > max(rows * 2 / 3, split.crowd):
        return False  # nearly every row has its own: a remark, or the number of a record
    resolved = split.repeats - finer.repeats
    if resolved >= split.slot_count / 2 or resolved >= 0.9 * split.repeats > 0.01 * rows:
        return True
    # Tags logged on change, and meters read in turn, share no time at all.
    if is_first and _is_named(column) and (_is_text(column) or folded(column.name).endswith("id")):
        return True
    if split.is_stacked(finer):
        return True
    is_time_of_day = vocabulary.SHIFT.within(column.name) or column.mostly(vocabulary.SHIFT.spell)
    return not is_time_of_day and split.takes_turns(finer) and not split.follows_the_calendar(finer)


def _may_be_code(column: Column, split: Split, table: SourceTable) -> bool:
    """Whole numbers are readings, unless there are others and the rows make no good series as they stand."""
    if (
        column.unit
        or unit_in(column.name)
        or not any(c.holds_numbers for c in table.without([column]).columns)
    ):
        return False
    moves = np.diff(split.wall)
    turns_back = bool((moves < 0).any() and (moves > 0).any())
    return split.repeats > 0 or turns_back or not split.is_regular


def _code_separates(split: Split, finer: Split) -> bool:
    """Whether whole numbers under any header tell series apart."""
    rows = len(split.wall)
    is_one_for_each = not finer.repeats and finer.series_count == split.crowd * split.series_count < rows
    if is_one_for_each and split.repeats >= rows / 3:
        return True
    if split.is_stacked(finer) and finer.is_regular:
        return True
    return not split.is_regular and split.takes_turns(finer)


def _is_total(column: Column, parent: Column) -> Bools:
    """Rows that stand for their whole parent: they repeat its name, say "total" or say nothing."""
    (codes, texts), (parent_codes, parents) = _labels(column), _labels(parent)
    says_so = np.array([not text or vocabulary.TOTAL.spell(text) for text in texts])
    return says_so[codes] | (np.array(texts, object)[codes] == np.array(parents, object)[parent_codes])
