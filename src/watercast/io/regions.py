"""The columns of a planner's small table that say which region a row is for."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from watercast.errors import InputError
from watercast.io import vocabulary
from watercast.io.log import quoted
from watercast.io.names import folded, matches, tidy
from watercast.io.reading import Reading
from watercast.io.tables.table import Column, Table


def with_regions(table: Table, data: Reading) -> tuple[Table, list[Column]]:
    """The table with its region columns filled down, as merged cells are meant, and those columns.

    They are found by their cells or else by their headers. Without any, the table is for all regions.
    """
    known = {folded(name) for one in data.series for name in (one.id, one.name) if name}
    same_headers = [c for c in table.columns if matches(c.name, data.id_columns)]
    choices = [same_headers, *([column] for column in table.columns)]
    chosen = max(choices, key=lambda columns: len(known & set(map(folded, region_names(columns)))))
    if not chosen and len(data.series) > 1:
        chosen = [column for column in table.columns if vocabulary.ID.spell(column.name)][:1]
    filled = {column: column.filled_down() for column in chosen}
    return replace(table, columns=tuple(filled.get(c, c) for c in table.columns)), list(filled.values())


def region_names(columns: Sequence[Column]) -> list[str]:
    """Each row's region, named as the reader names a series."""
    rows = zip(*(column.text.to_pylist() for column in columns), strict=True)
    return [" / ".join(filter(None, map(tidy, cells))) for cells in rows]


def check_regions(names: Sequence[str], data: Reading, source: str) -> list[str]:
    """A note on the regions that the data lacks. A likely misspelling, or no match at all, is an error."""
    known = {folded(name): name for one in data.series for name in (one.id, one.name) if name}
    given = {folded(name): name for name in names if name}
    strangers = [name for key, name in given.items() if key not in known]
    if strangers and len(strangers) == len(given):
        raise InputError(
            f"{source}: none of its regions ({quoted(strangers)}) is in the data "
            f"({quoted(data.panel.ids)}).\nSpell them alike."
        )
    for name in strangers:
        for close in get_close_matches(folded(name), known, n=1, cutoff=0.8):
            if sorted(close) == sorted(folded(name)) or (close not in given and not close[-1].isdigit()):
                raise InputError(f'{source}: there is no region "{name}".\nDid you mean "{known[close]}"?')
    return [f"{source}: {quoted(strangers)} is not in the data, and was not used."] if strangers else []
