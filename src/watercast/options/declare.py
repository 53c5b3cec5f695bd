"""How a field of a settings class becomes an option."""

from dataclasses import field
from typing import Any, Literal

Kind = Literal["one", "many", "list", "flag"]


def option(text: str, metavar: str = "", kind: Kind = "one", *, path: bool = False) -> Any:
    """A field that is `--field-name` on the command line and `field_name` in Python and TOML.

    By `kind`, it holds: `one`, text or None; `many`, a tuple, from a repeatable option; `list`, the same,
    also split at commas; `flag`, a bool. Values arrive as text, except that a `path` option keeps what it
    was given (a path or a data frame) and is relative to the TOML file that names it.
    """
    default = {"one": None, "many": (), "list": (), "flag": False}[kind]
    return field(default=default, metadata={"help": text, "metavar": metavar, "kind": kind, "path": path})
