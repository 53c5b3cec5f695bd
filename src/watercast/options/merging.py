"""The one merge of options. From the weakest: defaults, a store, a TOML file, and the call itself."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from watercast.core.errors import InputError, mention, suggestion
from watercast.options.declare import Option, options_of, positional_fields
from watercast.options.kinds import File, Files
from watercast.options.verbs import VERBS

Options = TypeVar("Options")

# Each row lists ways to say one thing. A layer that says it in one way overrides the others below it.
_ALTERNATIVES: tuple[tuple[set[str], ...], ...] = (
    ({"preset"}, {"models"}),
    ({"choose"}, {"select"}),
    ({"origins"}, {"start", "end", "step"}),
    ({"capacity"}, {"capacities"}),
    ({"day_first"}, {"month_first"}, {"year_first"}),
)


def resolve_options(group: type[Options], given: Mapping[str, Any]) -> Options:
    """An object of `group`, from keyword arguments laid over the TOML file that `config` names.

    None counts as not given. The file may also hold options of other verbs, so that one file serves all.
    """
    positional, known = [field.name for field in positional_fields(group)], options_of(group)
    for name in given:
        if name not in (*positional, *known):
            raise InputError(f'There is no option "{name}" here.', suggestion(name, known) if known else "")
    options = {name: value for name, value in given.items() if name in known and value is not None}
    in_file = _read_config(Path(known["config"].convert(options["config"]))) if options.get("config") else {}
    in_file = {name: value for name, value in in_file.items() if name not in known or known[name].is_setting}
    merged = overlay(in_file, _with_model_files(options))
    return build(group, merged, **{name: given[name] for name in positional if name in given})


def overlay(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """The options of both layers. Those of `upper` replace their namesakes and their alternatives."""
    chosen = {name for name, value in upper.items() if not _is_off(value)}
    overridden: set[str] = set()
    for ways in _ALTERNATIVES:
        for way in ways:
            if way & chosen:
                overridden |= set().union(*ways) - way
    return {name: value for name, value in lower.items() if name not in overridden} | dict(upper)


def build(group: type[Options], values: Mapping[str, Any], **positional: Any) -> Options:
    """An object of `group`, from those of `values` that are its options."""
    return group(**positional, **{name: values[name] for name in options_of(group) if name in values})


def _is_off(value: Any) -> bool:
    return value is False or (isinstance(value, list | tuple) and not value)


def _with_model_files(options: dict[str, Any]) -> dict[str, Any]:
    """An .inp file given as `epanet` or `swmm` goes to the option for files, so that a store keeps a copy."""
    renamed = {
        word: file
        for word, file in (("epanet", "network"), ("swmm", "swmm_model"))
        if file not in options and str(options.get(word)).lower().endswith(".inp")
    }
    return {renamed.get(name, name): value for name, value in options.items()}


def _read_config(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        remedy = f"Check the path given to {mention('config')}."
        raise InputError(f"{error.strerror}.", remedy, source=str(path)) from None
    except ValueError as error:
        remedy = 'Write lines such as horizon = "7d".'
        raise InputError(f"{path} is not TOML: {error}.", remedy, source=str(path)) from None

    settings = _all_settings()
    values = _with_model_files({key.replace("-", "_"): value for key, value in table.items()})
    for name, value in values.items():
        if name not in settings:
            raise InputError(f'there is no option "{name}".', suggestion(name, settings), source=str(path))
        if isinstance(settings[name], File | Files):
            values[name] = [
                path.parent / str(file) for file in (value if isinstance(value, list) else [value])
            ]
    return values


def _all_settings() -> dict[str, Option[Any, Any]]:
    """The options of every verb that a TOML file may hold."""
    options = (option for verb in VERBS.values() for option in options_of(verb.arguments).values())
    return {option.name: option for option in options if option.is_setting}
