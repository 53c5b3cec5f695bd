"""Options in which a planner states an assumption, such as "North=500 m3/d from 2030"."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from watercast.options.declare import Option, items_of
from watercast.options.kinds import plain_text

_STATEMENT = re.compile(
    r"""(?P<amount>[-+]?(?:\d+\.?\d*|\.\d+)) \s*
        (?P<unit>%|(?!(?:by|from|in)\s)[^\W\d].*?)?
        (?:\s*\b(?P<word>by|from|in)\s+(?P<year>[12]\d{3}))?""",
    re.VERBOSE | re.IGNORECASE,
)
_PER = r"\s*(?:\ba\s|\bper\s|/)\s*"
# Other ways to write the same thing, and what replaces each, in this order.
_SPELLINGS = {
    "[\N{MINUS SIGN}\N{EN DASH}]": "-",
    r"(?<=\d),(?=\d\d?(?!\d))": ".",  # a decimal comma; before three digits it could mark thousands
    r"(?<=\d)\s(?=\d{3}(?!\d))": "",  # a space between thousands
    r"\s*per\s?cent\b": "%",
    rf"%(?:{_PER}(?:year|yr|y|annum|a)\b|\s*(?:p\.?a\b\.?|annually|yearly))": "%",
    r"(?<![a-z])l(?:pcd|cd|pd|/h/d)\b": "L/d",  # litres per capita (or head) and day
    r"(?<![a-z])gp?cd\b": "gal/d",
    rf"{_PER}(?:head|person|capita|inhabitant|cap|hd|p|c)\b": "",
    r"\b(?:starting|beginning)(?: in| from)?\b": "from",
}
_FASTEST_RATE = 25  # per cent a year. More is taken for the whole change, or a slip

Form = Literal["rate", "target", "load"]
"""A percentage a year; a percentage or an amount by a year; or an amount from a year."""


@dataclass(frozen=True)
class Statement:
    """One assumption."""

    region: str  # empty for every region
    amount: float
    unit: str  # "%", another unit, or empty for the data's own
    year: int  # 0 for a yearly rate
    form: Form

    def __str__(self) -> str:
        text = plain_text(self.amount) + ("%" if self.unit == "%" else f" {self.unit}".rstrip())
        text += {"rate": "", "target": f" by {self.year}", "load": f" from {self.year}"}[self.form]
        return f"{self.region}={text}" if self.region else text


class Statements(Option[str | Mapping[Any, str | Iterable[str]] | Iterable[str], tuple[Statement, ...]]):
    """Texts such as "2%" or "North=2%", or `{"North": "2%"}`, each in one of `forms`."""

    default, repeatable = (), True

    def __init__(self, meaning: str, placeholder: str, forms: tuple[Form, ...], remedy: str) -> None:
        super().__init__(meaning, placeholder)
        self.forms, self.remedy = forms, remedy

    def convert(self, value: Any) -> tuple[Statement, ...]:
        return tuple(each for item in items_of(value) for each in self._statements_in(item))

    def as_texts(self, value: tuple[Statement, ...]) -> list[str]:
        return list(map(str, value))

    def as_json(self, value: tuple[Statement, ...]) -> list[str]:
        return self.as_texts(value)

    def _statements_in(self, item: Any) -> Iterator[Statement]:
        if isinstance(item, Mapping):
            for region, texts in item.items():
                yield from (self._read(str(region), str(text)) for text in items_of(texts))
        else:
            region, _, text = str(item).rpartition("=")
            yield self._read(region, text)

    def _read(self, region: str, text: str) -> Statement:
        if found := _STATEMENT.fullmatch(_respelled(text)):
            amount, unit, year = float(found["amount"]), found["unit"] or "", int(found["year"] or 0)
            says_from = (found["word"] or "").lower() == "from"
            fits = {
                "rate": unit == "%" and not year and abs(amount) <= _FASTEST_RATE,
                "target": bool(year) and not says_from and amount > (-100 if unit == "%" else 0),
                "load": bool(year) and unit != "%",
            }
            for form in self.forms:
                if fits[form]:
                    return Statement(region.strip(), amount, unit, year, form)
        raise self.error(f'"{text}" is not an assumption that will do.', self.remedy)


def _respelled(text: str) -> str:
    for spelling, usual in _SPELLINGS.items():
        text = re.sub(spelling, usual, text, flags=re.IGNORECASE)
    return text.strip()
