"""The verbs, with their arguments drawn from `options.verbs`."""

import re
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Collection, Sequence
from dataclasses import MISSING
from typing import Any, NoReturn

from watercast import __version__
from watercast.cli.streams import harmless
from watercast.options.command import flag, opposite_flag
from watercast.options.declare import Option, groups_in, own_options, positional_fields
from watercast.options.kinds import Callback, CommaList, Switch, split_at_commas
from watercast.options.output import REPORT
from watercast.options.verbs import POSITIONAL_MEANINGS, VERBS, Verb

_OPPOSITES = (
    "A flag that a TOML file or a store has on is switched off by its opposite: --no-select, --cleaning."
)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(harmless(message))  # it may quote an argument


def parse(arguments: Sequence[str] | None) -> dict[str, Any]:
    """The verb, and the arguments of its function."""
    arguments = _with_negative_percentages_joined(sys.argv[1:] if arguments is None else arguments)
    parser = build_parser(arguments)
    found, rest = parser.parse_known_args(arguments)
    options = vars(found)
    # argparse has settled for no DATA by the time that it follows an option.
    if rest and found.verb == "update" and not any(word.startswith("-") for word in rest):
        options["data"] = [*options.get("data", ()), *rest]
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return options


def _with_negative_percentages_joined(words: Sequence[str]) -> list[str]:
    """`--per-head -1%` as `--per-head=-1%`, since argparse would take the value for a flag."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.fullmatch(r"-[\d.,]+%.*", word):
            word = f"{joined.pop()}={word}"
        joined.append(word)
    return joined


def build_parser(words: Collection[str]) -> ArgumentParser:
    """A parser whose result holds only the options that were given.

    To start quickly, it has the arguments of only the verbs that are among `words`.
    """
    parser = _Parser(
        prog="watercast",
        description="Forecast water demand, sewer inflow and river flow from the files you already have.",
        epilog="Start with `watercast demo`. `watercast VERB --help` lists a verb's options.",
    )
    parser.add_argument("--version", action="version", version=f"watercast {__version__}")
    subparsers = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for name, verb in VERBS.items():
        subparser = subparsers.add_parser(
            name, help=verb.purpose, description=verb.purpose, argument_default=SUPPRESS, allow_abbrev=False
        )
        if name in words:
            _add_arguments(subparser, verb)

    subparsers.choices["demo"].set_defaults(out="watercast-demo")
    subparsers.choices["close"].usage = "%(prog)s STORE (--id N | --series ID) [options]"
    subparsers.choices["acknowledge"].usage = "%(prog)s STORE --id N [options]"
    subparsers.choices["update"].epilog = _OPPOSITES
    printed = subparsers.choices["inspect"].add_mutually_exclusive_group()
    for name, table, meaning in (
        ("--csv", "table", "print unique_id,ds,y as read, before cleaning"),
        ("--skipped", "skipped", "print, as CSV, every row and cell that was skipped or merged"),
    ):
        printed.add_argument(name, dest="as_csv", action="store_const", const=table, help=meaning)
    return parser


def _add_arguments(parser: ArgumentParser, verb: Verb) -> None:
    """The positional arguments, then a section for each group of options."""
    usage = ["%(prog)s"]
    for field in positional_fields(verb.arguments):
        placeholder, meaning = field.name.upper(), POSITIONAL_MEANINGS[field.name]
        if field.name == "data":
            is_required = field.default is MISSING
            meaning = "a file, or several that continue one another"
            parser.add_argument("data", metavar=placeholder, nargs="+" if is_required else "*", help=meaning)
            usage.append("DATA [DATA ...]" if is_required else "[DATA ...]")
        else:
            parser.add_argument(field.name, metavar=placeholder, help=meaning)
            usage.append(placeholder)

    groups = groups_in(verb.arguments)
    for group in groups:
        typeable = [option for option in own_options(group) if not isinstance(option, Callback)]
        section = parser.add_argument_group(group.__doc__)  # argparse does not show an empty one
        for option in typeable:
            meaning = f"the folder for {verb.writes} and {REPORT}" if option.name == "out" else option.meaning
            _add_option(section, option, meaning.replace("%", "%%"))
    parser.usage = " ".join(usage + ["[--out DIR]"] * bool(verb.writes) + ["[options]"] * bool(groups))


def _add_option(section: Any, option: Option[Any, Any], meaning: str) -> None:
    name, placeholder = flag(option.name), option.placeholder
    if isinstance(option, Switch):
        section.add_argument(name, action="store_true", help=meaning)
        section.add_argument(
            opposite_flag(option.name), dest=option.name, action="store_false", help=SUPPRESS
        )
    elif isinstance(option, CommaList):
        section.add_argument(name, action="extend", type=split_at_commas, metavar=placeholder, help=meaning)
    elif option.repeatable:
        section.add_argument(name, action="append", metavar=placeholder, help=f"{meaning} (repeatable)")
    else:
        section.add_argument(name, metavar=placeholder, help=meaning)
