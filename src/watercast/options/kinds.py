"""The kinds of option: what each accepts from users, and what it holds for the code.

The text of the command line is accepted too, but a value from Python is never made into text to be read
again. Whatever can be judged only against the data, such as a name or a time, is judged where it is used.
"""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from numbers import Integral
from os import PathLike
from typing import IO, Any, Protocol

from watercast.options.declare import Accepted, Option, items_of


class Frame(Protocol):
    """A pandas or Polars frame, or a pandas Series. It is known by a method, so that neither is imported."""

    def head(self) -> Any: ...


FilePath = str | PathLike[str]
Source = FilePath | IO[bytes] | IO[str] | Frame
Label = str | int  # the name of a column, a series or a sheet
Moment = str | date | int  # ISO text, a date or a datetime, or a year


class Switch(Option[bool, bool]):
    """On or off."""

    default = False

    def convert(self, value: Any) -> bool:
        if not isinstance(value, bool):
            raise self.error(f"it is either true or false, not {value!r}.", "Give one of those.")
        return value


class Word(Option[Accepted, str | None]):
    """One word or name. The parameter narrows what is accepted, as in `Word[Literal["start", "end"]]`."""

    def convert(self, value: Any) -> str:
        return str(self.only_item(value))


class Names(Option[Accepted | Iterable[Accepted], tuple[str, ...]]):
    """Any number of names, each taken whole."""

    default, repeatable = (), True

    def convert(self, value: Any) -> tuple[str, ...]:
        return tuple(map(str, items_of(value)))

    def as_texts(self, value: tuple[str, ...]) -> list[str]:
        return list(value)


class CommaList(Option[Accepted | Iterable[Accepted], tuple[Any, ...]]):
    """A list that may also be one text with commas, "a,b". The items of a real list are taken whole."""

    default, repeatable = (), True

    def convert(self, value: Any) -> tuple[Any, ...]:
        items = split_at_commas(value) if isinstance(value, str) else items_of(value)
        return tuple(map(self.convert_item, items))

    def convert_item(self, item: Any) -> Any:
        """One item as it is held."""
        return str(item)

    def as_texts(self, value: tuple[Any, ...]) -> list[str]:
        return [joined_with_commas(map(plain_text, value))] if value else []

    def as_json(self, value: tuple[Any, ...]) -> list[Any]:
        return [plain_text(item) if isinstance(item, date) else item for item in value]


class Levels(CommaList[float | str]):
    """Percentages."""

    def convert_item(self, item: Any) -> float:
        if math.isnan(level := as_number(item.removesuffix("%") if isinstance(item, str) else item)):
            raise self.error(f'"{item}" is not a percentage.', "Write one such as 90.")
        return level


class Times(CommaList[Moment]):
    """Dates or times."""

    def convert_item(self, item: Any) -> str | date:
        return item if isinstance(item, date) else str(item)


class Time(Option[Moment, str | date | None]):
    """A date or a time."""

    def convert(self, value: Any) -> str | date:
        value = self.only_item(value)
        return value if isinstance(value, date) else str(value)

    def as_texts(self, value: str | date | None) -> list[str]:
        return [plain_text(value)]


class Duration(Option[str | int | timedelta, str | int | timedelta | None]):
    """A length of time such as "7d", or a number of the data's steps. Whole days are calendar days."""

    def convert(self, value: Any) -> str | int | timedelta:
        value = self.only_item(value)
        if isinstance(value, timedelta):
            if value <= timedelta(0) or value.microseconds:
                raise self.error(f'"{value}" is not a duration in whole seconds.', "Give a positive one.")
            return value
        is_count = isinstance(value, Integral) and not isinstance(value, bool) and int(value) > 0
        return int(value) if is_count else str(value)

    def as_texts(self, value: str | int | timedelta | None) -> list[str]:
        return [plain_text(value)]

    def as_json(self, value: str | int | timedelta | None) -> Any:
        return plain_text(value) if isinstance(value, timedelta) else value


class Count(Option[int, int | None]):
    """A whole number, `least` or more. `noun` completes the error message: '"x" is not a row number'."""

    def __init__(self, meaning: str, noun: str, least: int = 1) -> None:
        super().__init__(meaning, "N")
        self.noun, self.least = noun, least

    def convert(self, value: Any) -> int:
        number = as_number(value)
        if not (number.is_integer() and number >= self.least):
            raise self.error(f'"{value}" is not {self.noun}.', f"Give a whole number, {self.least} or more.")
        return int(number)


class Amount(Option[float, float | None]):
    """A positive number, `least` or more. `remedy` is the advice when it is not."""

    def __init__(self, meaning: str, remedy: str, least: float = 0) -> None:
        super().__init__(meaning, "NUMBER")
        self.remedy, self.least = remedy, least

    def convert(self, value: Any) -> float:
        number = as_number(value)
        if not (number > 0 and number >= self.least):
            raise self.error(f'"{value}" is not a number that will do.', self.remedy)
        return number

    def as_texts(self, value: float | None) -> list[str]:
        return [plain_text(value)]


class FilterSize(Option[int | tuple[int, int] | str, tuple[int, ...] | None]):
    """The width of a Kolmogorov-Zurbenko filter in steps, and perhaps its number of passes."""

    def convert(self, value: Any) -> tuple[int, ...]:
        parts = value.split(",") if isinstance(value, str) else items_of(value)
        numbers = [as_number(part) for part in parts]
        largest = (1e9, 99)  # the width and the passes
        are_valid = (n.is_integer() and 1 <= n <= most for n, most in zip(numbers, largest, strict=False))
        if len(numbers) not in (1, 2) or not all(are_valid):
            raise self.error(
                f'"{value}" is not a filter.', "Write a width in steps and 1 to 99 passes, such as 15,5."
            )
        return tuple(map(int, numbers))

    def as_texts(self, value: tuple[int, ...] | None) -> list[str]:
        return [",".join(map(str, value or ()))]


class File(Option[Accepted, Any]):
    """One file or frame. A path in a TOML file is relative to that file, and a store keeps a copy."""

    def convert(self, value: Any) -> Any:
        return self.only_item(value) if isinstance(value, list | tuple) else value

    def as_texts(self, value: Any) -> list[str]:
        return [source_text(value)]


class Files(Option[Source | Iterable[Source], tuple[Any, ...]]):
    """Any number of what `File` takes."""

    default, repeatable = (), True

    def convert(self, value: Any) -> tuple[Any, ...]:
        is_source = isinstance(value, str) or hasattr(value, "head") or hasattr(value, "read")
        return (value,) if is_source or hasattr(value, "to_pandas") else tuple(items_of(value))

    def as_texts(self, value: tuple[Any, ...]) -> list[str]:
        return list(map(source_text, value))


class RunControl(Option[Accepted, Accepted | None]):
    """Something that belongs to one call, and is no setting: it is in no TOML file, store or command."""

    is_setting = False

    def convert(self, value: Any) -> Any:
        return value

    def as_texts(self, value: Any) -> list[str]:
        return []


class RunPath(RunControl[FilePath]):
    """A path that belongs to one call."""

    def convert(self, value: Any) -> FilePath:
        if not isinstance(value, str | PathLike):
            raise self.error(f"{value!r} is not a path.", "Give a text or a pathlib.Path.")
        return value


class Callback(RunControl[Accepted]):
    """A function, which only Python can give."""

    def convert(self, value: Any) -> Any:
        if not callable(value):
            raise self.error(f"{value!r} cannot be called.", "Give a function.")
        return value


@dataclass(frozen=True, eq=False)
class Named:
    """An item of `models` that only Python can give: an object, or a model under a name of the user's."""

    model: Any
    name: str = ""

    @property
    def title(self) -> str:
        """The name, or else that of the function or of the class."""
        return self.name or getattr(self.model, "__name__", type(self.model).__name__).strip("<>")

    def __str__(self) -> str:
        return f"<{self.title}>"


class ModelList(CommaList[object]):
    """Names, objects, and mappings from a name of the user's to either; alone or in a list."""

    def convert(self, value: Any) -> tuple[str | Named, ...]:
        return tuple(self._flattened(value))

    def as_json(self, value: tuple[Any, ...]) -> list[Any]:
        if any(isinstance(item, Named) for item in value):
            raise self.error(
                "a store holds no Python objects.",
                "Give init text, and pass the objects to each update without keep.",
            )
        return list(value)

    def _flattened(self, value: Any) -> Iterator[str | Named]:
        if isinstance(value, str):
            yield from split_at_commas(value)
        elif isinstance(value, Mapping):
            for name, model in value.items():
                if not (isinstance(name, str) and name.strip() and name.isprintable()):
                    raise self.error(f"{name!r} is not a name.", 'Write {"mine": model}.')
                yield Named(model, name.strip())
        elif isinstance(value, Iterable) and not hasattr(value, "fit"):  # a forest iterates over its trees
            for item in value:
                yield from self._flattened(item)
        else:
            yield value if isinstance(value, Named) else Named(value)


def as_number(value: Any) -> float:
    """A finite number or its text as a float, and anything else as NaN."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
    return number if math.isfinite(number) else math.nan


def split_at_commas(text: str) -> list[str]:
    """The entries of a list such as `a, "b, c"`, in which one with a comma is in double quotes."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def joined_with_commas(entries: Iterable[str]) -> str:
    """The text that `split_at_commas` reads as `entries`."""
    return ",".join(in_quotes(entry) if re.search('[,"]', entry) else entry for entry in entries)


def in_quotes(text: str) -> str:
    """`text` in double quotes, with its own doubled as in CSV."""
    return '"' + text.replace('"', '""') + '"'


def plain_text(value: object) -> str:
    """A value as users type it."""
    if isinstance(value, timedelta):
        return f"{int(value.total_seconds())}s" if value.seconds else f"{value.days}d"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value.isoformat() if isinstance(value, date) else str(value)


def source_text(source: object) -> str:
    """A path as it was given. A frame or an open file, which cannot be typed, is FRAME."""
    return str(source) if isinstance(source, str | PathLike) else "FRAME"
