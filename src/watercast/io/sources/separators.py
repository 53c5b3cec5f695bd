"""Which character separates the cells of a text file."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from watercast.io.tables.header import kind

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_SEPARATORS = "\t;|, "  # on a tie, the one that is least likely to occur within a cell


def lines(text: str) -> Iterator[str]:
    """The lines of `text` with their ends, without a copy of the whole."""
    return (match[0] for match in _LINE.finditer(text))


def find_separator(text: str) -> str:
    """The separator that cuts the first lines into the most numbers and dates.

    Counting separators is not enough: "1.1.2024;1,5;2,5" has as many commas as semicolons.
    """
    wanted = (line[:400].strip("\r\n") for line in islice(lines(text), 5000) if not line.startswith("#"))
    sample = list(islice(filter(str.strip, wanted), 200))[::-1]
    sample = sample[:: len(sample) // 40 + 1]
    return max(_SEPARATORS, key=lambda separator: sum(_share(line, separator) for line in sample))


def _share(line: str, separator: str) -> float:
    row = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip() for cell in row]
    kinds = [kind(cell) for cell in cells]
    words = [cell for cell, what in zip(cells, kinds, strict=True) if what == "text"]
    if len(cells) < 2 or (separator == " " and kind(line.strip()) != "text"):
        return 0.0
    pieces = [piece for word in words if len(split := re.split("[\t;|,]", word)) > 1 for piece in split]
    if separator == " " and (pieces or len(words) == len(cells)):
        return 0.0
    uncut = any(kind(piece.strip(' "')) in ("number", "year", "date") for piece in pieces)
    return (1.01 - len(words) / len(cells)) / (10 if uncut else 1)
