"""How a field of a settings class becomes an option."""

from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["one", "many", "list", "flag"]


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


def option(text: str, metavar: str = "", kind: Kind = "one", *, path: bool = False) -> Any:
    """A field that is `--field-name` on the command line and `field_name` in Python and TOML.

    By `kind`, it holds: `one`, text or None; `many`, a tuple, from a repeatable option; `list`, the same,
    also split at commas; `flag`, a bool. Values arrive as text, except that a `path` option keeps what it
    was given (a path or a data frame) and is relative to the TOML file that names it.
    """
    default = {"one": None, "many": (), "list": (), "flag": False}[kind]
    return field(default=default, metadata={"help": text, "metavar": metavar, "kind": kind, "path": path})
