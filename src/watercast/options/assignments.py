"""Options that give a value to a name: a dictionary in Python and TOML, NAME=VALUE on the command line."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from watercast.options.declare import Option, items_of
from watercast.options.kinds import (
    Label,
    as_number,
    in_quotes,
    joined_with_commas,
    plain_text,
    split_at_commas,
)

_NAME_WITH_EQUALS_SIGN = re.compile(r'\s*"((?:[^"]|"")*=(?:[^"]|"")*)"\s*=(.*)', re.DOTALL)  # it is in quotes
_AMOUNT_AND_UNIT = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)\s*([^\W\d].*|%)?")


@dataclass(frozen=True)
class NamedList:
    """A group and its series, or a series and its junctions."""

    name: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class NamedAmount:
    """A limit on a series or a group."""

    name: str  # empty for every series
    amount: float
    unit: str = ""  # empty for the series' own

    @property
    def quantity(self) -> str:
        """The amount with its unit."""
        return f"{plain_text(self.amount)} {self.unit}".strip()


class NamedLists(Option[Mapping[Any, Label | Iterable[Label]] | str | Iterable[str], tuple[NamedList, ...]]):
    """`{"North": ["a", "b"]}`, or texts such as "North=a,b". `example` is one for error messages."""

    default, repeatable = (), True

    def __init__(self, meaning: str, placeholder: str, example: str) -> None:
        super().__init__(meaning, placeholder)
        self.example = example

    def convert(self, value: Any) -> tuple[NamedList, ...]:
        found = tuple(each for item in items_of(value) for each in self._lists_in(item))
        for each in found:
            if not (each.name.strip() and each.members):
                text = each.name + "=" * bool(each.members) + joined_with_commas(each.members)
                raise self.error(f'"{text}" is not a name and a list.', f'Write it like "{self.example}".')
        return found

    def as_texts(self, value: tuple[NamedList, ...]) -> list[str]:
        names = (in_quotes(each.name) if "=" in each.name else each.name for each in value)
        return [f"{name}={joined_with_commas(each.members)}" for name, each in zip(names, value, strict=True)]

    def as_json(self, value: tuple[NamedList, ...]) -> list[dict[str, list[str]]]:
        return [{each.name: list(each.members)} for each in value]

    def _lists_in(self, item: Any) -> Iterator[NamedList]:
        if isinstance(item, NamedList):
            yield item
        elif isinstance(item, Mapping):
            for name, members in item.items():
                listed = split_at_commas(members) if isinstance(members, str) else items_of(members)
                yield NamedList(str(name), tuple(map(str, listed)))
        elif quoted := _NAME_WITH_EQUALS_SIGN.fullmatch(str(item)):
            yield NamedList(quoted[1].replace('""', '"'), tuple(split_at_commas(quoted[2])))
        else:
            name, _, members = str(item).partition("=")
            yield NamedList(name, tuple(split_at_commas(members)))


class NamedAmounts(
    Option[float | str | Mapping[Any, float | str] | Iterable[float | str], tuple[NamedAmount, ...]]
):
    """`42.5` for every series, `{"North": 42.5}`, or texts such as "North=150 m3/h"."""

    default, repeatable = (), True

    def convert(self, value: Any) -> tuple[NamedAmount, ...]:
        found = (each for item in items_of(value) for each in self._amounts_in(item))
        return tuple(dict.fromkeys(found))

    def as_texts(self, value: tuple[NamedAmount, ...]) -> list[str]:
        return [f"{each.name}={each.quantity}" if each.name else each.quantity for each in value]

    def as_json(self, value: tuple[NamedAmount, ...]) -> list[dict[str, float | str]]:
        return [{each.name: each.quantity if each.unit else each.amount} for each in value]

    def _amounts_in(self, item: Any) -> Iterator[NamedAmount]:
        if isinstance(item, NamedAmount):
            yield item
        elif isinstance(item, Mapping):
            yield from (self._amount(str(name), quantity) for name, quantity in item.items())
        elif isinstance(item, str):
            name, _, quantity = item.rpartition("=")
            yield self._amount(name, quantity)
        else:
            yield self._amount("", item)

    def _amount(self, name: str, quantity: Any) -> NamedAmount:
        if isinstance(quantity, str):
            match = _AMOUNT_AND_UNIT.fullmatch(quantity.strip())
            amount, unit = (as_number(match[1]), match[2] or "") if match else (0.0, "")
        else:
            amount, unit = as_number(quantity), ""
        if not amount > 0:
            raise self.error(
                f'"{quantity}" is not a positive amount.',
                'Write it like 42.5 or "DMA 1=42.5", with a decimal point and no thousands separator.',
            )
        return NamedAmount(name.strip(), amount, unit)
