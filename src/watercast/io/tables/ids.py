"""Which columns of a long table tell its series apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from watercast.arrays import Bools, Ints
from watercast.errors import InputError
from watercast.io import limits, vocabulary
from watercast.io.names import find, folded, tidy
from watercast.io.tables.header import kind
from watercast.io.tables.numerals import is_number
from watercast.io.tables.table import Column, Table, distinct
from watercast.io.times.columns import holds_dates


@dataclass(frozen=True, eq=False)
class Keys:
    """The series that each row belongs to."""

    codes: Ints  # positions in `ids`
    ids: tuple[str, ...]


def id_columns(
    table: Table, wall: Ints, stated: Sequence[str], labels: Sequence[str]
) -> tuple[list[Column], Bools | None]:
    """The id columns, and the rows to keep where stated ids have totals beside their parts.

    `labels` are columns known to label rows; without them any column may turn out to be an id.
    """
    names = stated or table.ids or [name for name in table.names if folded(name) == "unique_id"]
    chosen = [
        table.columns[find(name, table.names, f"{table.source}, --id")] for name in dict.fromkeys(names)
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
    more = " ".join(f'--id "{column.name}"' for column in table.columns if column in (*chosen, *further))
    raise InputError(
        f'{table.source}: rows with the same "{chosen[-1].name}" and time differ in "{further[0].name}".\n'
        f"Tell them apart with {more}."
    )


def keys_of(table: Table, columns: Sequence[Column]) -> Keys:
    """The ids in these columns, joined by " / ", in order of appearance."""
    codes: Ints = np.zeros(len(table.rows), np.int64)
    ids = [""]
    for column in columns:
        own, texts = _labels(column)
        limits.check(table.place(column), len(texts), limits.SERIES, "ids", "Check --id, or split the file.")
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


def check_spellings(table: Table, keys: Keys, wall: Ints) -> None:
    """Refuse an id that is one series with a slip in it: alike but for case, and never at the same time."""
    if len({folded(name).rstrip(".") for name in keys.ids}) == len(keys.ids):
        return
    counts = np.bincount(keys.codes, minlength=len(keys.ids))
    usual: dict[str, int] = {}
    for code in np.argsort(-counts, kind="stable"):
        twin = usual.setdefault(folded(keys.ids[code]).rstrip("."), code)
        if twin != code and not np.isin(wall[keys.codes == code], wall[keys.codes == twin]).any():
            raise InputError(
                f"{table.source}, row {table.rows[np.argmax(keys.codes == code)]}: the id "
                f'"{keys.ids[code]}" is spelled "{keys.ids[twin]}" elsewhere.\n'
                "Spell it one way, or give the two series names that differ more."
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
    if not column.sample or vocabulary.FLAG.within(column.name) or vocabulary.UNIT.spell(column.name):
        return False
    fractions = sum(kind(text) == "number" and not text.isalnum() for text in column.sample)
    return vocabulary.ID.spell(column.name) or not (fractions or holds_dates(column))


def _separating(
    columns: list[Column], chosen: list[Column], wall: Ints, table: Table, certain: bool
) -> list[Column]:
    """The columns that, one after another, tell apart rows that share a time."""
    groups = np.arange(len(wall)) if (wall[1:] > wall[:-1]).all() else pd.factorize(wall)[0]
    for column in chosen:
        groups = _refined(groups, _labels(column)[0])
    found: list[Column] = []
    before = groups.max() + 1
    for column in sorted(columns, key=lambda column: not certain and not vocabulary.ID.spell(column.name)):
        named = vocabulary.ID.spell(column.name)
        repeats = len(wall) - before
        is_text = any(kind(text) == "text" for text in column.sample)
        first_named = named and not chosen and not found and (is_text or "id" in folded(column.name)[-2:])
        if not first_named and repeats < (1 if certain or is_text or named else len(wall) / 3):
            continue
        codes, texts = _labels(column)
        refined = _refined(groups, codes)
        gain = refined.max() + 1 - before
        crowd = np.bincount(groups).max()  # the most rows at one time
        if certain:
            separates = gain > 0
        elif is_text or named:
            many = gain >= before / 2 or (gain >= 0.9 * repeats > 0.01 * len(wall))
            # Tags logged on change, and meters read in turn, share no time at all.
            separates = (many or (first_named and len(texts) > 1)) and len(texts) <= max(
                len(wall) * 2 / 3, crowd
            )
        else:
            spare = not chosen and any(
                any(map(is_number, c.sample)) for c in table.without([column, *found]).columns
            )
            separates = spare and gain == repeats and len(texts) == crowd < len(wall)
        if separates:
            found.append(column)
            groups, before = refined, before + gain
    return [column for column in columns if column in found]


def _refined(groups: Ints, codes: Ints) -> Ints:
    return pd.factorize(groups * (int(codes.max()) + 1) + codes)[0]


def _is_total(column: Column, parent: Column) -> Bools:
    """Rows that stand for their whole parent: they repeat its name, say "total" or say nothing."""
    (codes, texts), (parent_codes, parents) = _labels(column), _labels(parent)
    says_so = np.array([not text or vocabulary.TOTAL.spell(text) for text in texts])
    return says_so[codes] | (np.array(texts, object)[codes] == np.array(parents, object)[parent_codes])
