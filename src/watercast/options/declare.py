"""How a field of a dataclass becomes an option."""

from collections.abc import Iterable, Mapping
from dataclasses import Field, fields
from typing import Any, ClassVar, Generic, TypeVar

from watercast.core.errors import InputError

Accepted = TypeVar("Accepted")
Held = TypeVar("Held")


class Option(Generic[Accepted, Held]):
    """A field that is `field_name` in Python and TOML, and `--field-name` on the command line.

    Type checkers take the type of the dataclass's keyword from `__set__`, and that of its attribute from
    `__get__`. So users may give one name or several, say, while the code always finds a tuple. The
    dataclass must not be frozen: mypy would then give inherited attributes the keyword's type.

    An option that was not given, or was given as None, is absent from the object's `__dict__` and reads as
    its `default`. That is how a stated False is told from silence.

    Parameters
    ----------
    meaning : str
        The text of `--help` and of the verb's docstring.
    placeholder : str
        What stands for the value in `--help`.
    """

    default: ClassVar[Any] = None
    repeatable: ClassVar[bool] = False  # whether the command line takes it several times
    is_setting: ClassVar[bool] = True  # whether a TOML file may give it

    def __init__(self, meaning: str, placeholder: str = "") -> None:
        self.meaning, self.placeholder = meaning, placeholder

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, options: object, owner: type | None = None) -> Held:
        if options is None:  # the dataclass asks for its keyword's default, which is "not given"
            return None  # type: ignore[return-value]
        return vars(options).get(self.name, self.default)

    def __set__(self, options: object, value: Accepted | None) -> None:
        if value is not None:
            vars(options)[self.name] = self.convert(value)

    def convert(self, value: Any) -> Held:
        """The value to hold, from what was given in Python or TOML, typed as text, or held before."""
        raise NotImplementedError

    def as_texts(self, value: Held) -> list[str]:
        """What to type after the flag, once for each time that it is repeated."""
        return [str(value)]

    def as_json(self, value: Held) -> Any:
        """What a store keeps. `convert` reads it back."""
        return list(value) if isinstance(value, tuple) else value

    def error(self, problem: str, remedy: str) -> InputError:
        """An error in this option's value."""
        return InputError(problem, remedy, option=self.name)

    def only_item(self, value: Any) -> Any:
        """`value`, or the one item of a list."""
        items = items_of(value)
        if len(items) != 1:
            raise self.error(f"it takes one value, not {len(items)}.", "Give one.")
        return items[0]


def items_of(value: Any) -> list[Any]:
    """The items of a collection; anything else, a text or a mapping too, is one item."""
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    return list(value) if is_collection else [value]


def own_options(group: type) -> list[Option[Any, Any]]:
    """The options that a class declares itself, without those that it inherits."""
    return [member for member in vars(group).values() if isinstance(member, Option)]


def groups_in(group: type) -> list[type]:
    """The classes that declare a class's options: its bases as they are listed, then the class itself."""
    inherited = [each for base in group.__bases__ for each in groups_in(base)]
    return [each for each in dict.fromkeys([*inherited, group]) if own_options(each)]


def options_of(group: type) -> dict[str, Option[Any, Any]]:
    """All the options of a class, by name."""
    return {option.name: option for each in groups_in(group) for option in own_options(each)}


def stated(options: object) -> dict[str, Any]:
    """The values of the options that were given, by name."""
    return {name: vars(options)[name] for name in options_of(type(options)) if name in vars(options)}


def positional_fields(arguments: type) -> list[Field[Any]]:
    """The fields of a verb's arguments that are no options, such as `data`."""
    return [field for field in fields(arguments) if not field.kw_only]
