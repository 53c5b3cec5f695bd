"""The stored options that name a series, rewritten when it is renamed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from watercast.analysis.groups import split_sign
from watercast.io.names import matches
from watercast.options.assignments import NamedAmount, NamedList
from watercast.store.columns import DATA
from watercast.store.contents import Contents
from watercast.store.database import Database
from watercast.store.settings import load_options, save_options


def rename_in_options(db: Database, contents: Contents, names: Mapping[str, str]) -> None:
    """Replace each name that means a key of `names`. `contents` is the store before the change."""
    series, columns = contents.panel.ids, list(contents.archive.by_name(DATA))
    ids = contents.archive.ids[DATA].names

    def among(*candidates: Sequence[str]) -> Callable[[str], str]:
        def follow(typed: str) -> str:  # it may lack the unit, or be in another case
            meant = (some[at] for some in candidates for at in matches(typed, some))
            return names.get(next(meant, ""), typed)

        return follow

    a_series, a_column = among(series), among(columns)

    def a_member(typed: str) -> str:
        sign, name = split_sign(typed, series)
        return ("-" if sign < 0 else "") + a_series(name)

    def in_members(group: NamedList) -> NamedList:  # two that are now one are listed once
        return replace(group, members=tuple(dict.fromkeys(map(a_member, group.members))))

    def in_name(item: NamedList | NamedAmount) -> NamedList | NamedAmount:
        return replace(item, name=item.name and a_series(item.name))

    rules: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("target", "sum", "mean", "rain", "known_ahead", "population"), a_column),
        "only": among(series, ids),
        "group": in_members,
        **dict.fromkeys(
            ("junction", "node", "pump_limit", "permit_limit", "sensitivity", "min_size"), in_name
        ),
        "watch": a_series,
    }
    options = load_options(db) or {}
    for option in rules.keys() & options.keys():
        value, rule = options[option], rules[option]
        options[option] = rule(value) if isinstance(value, str) else tuple(dict.fromkeys(map(rule, value)))
    save_options(db, options)
