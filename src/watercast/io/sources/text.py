"""Text files as UTF-8, and which character separates their cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from watercast.errors import InputError
from watercast.io.tables.header import kind

# Left to choose among all code pages, the detector takes Latin-1 for cp775 and the like. Lower ranks win:
# valid UTF-8 is no accident, and CP949's additions to EUC-KR make a syllable of Latin-1's "°C".
_ENCODINGS = {"utf_8": 0, "utf_16": 1, "utf_16_le": 1, "cp1252": 1, "latin_1": 1, "euc_kr": 1, "cp949": 2}
_LINE = re.compile(rb"[^\r\n]{1,2000000}(?:\r\n|\r|\n)?|\r\n|\r|\n")  # longer than `limits.COLUMNS` needs
_SEPARATORS = "\t;|, "  # on a tie, the one that is least likely to occur within a cell


def as_utf8(content: bytes, source: str, encoding: str | None) -> bytes:
    """The text of a file, without a byte-order mark or the NULs that loggers pad with."""
    if not encoding and content.isascii():  # the same in every encoding, and decoding it would be slow
        return content.replace(b"\0", b"")
    if not encoding:
        from charset_normalizer import from_bytes

        found = from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=100)  # keeps odd but valid UTF-8
        fits = [
            name for fit in found for name in fit.could_be_from_charset if name == "utf_8" or fit.chaos < 0.3
        ]
        if not fits:
            raise InputError(
                f"{source} is not text in a usual encoding, a workbook or Parquet.\n"
                "Save it as CSV in UTF-8, or name its encoding with --encoding."
            )
        encoding = min(fits, key=lambda name: _ENCODINGS.get(name, 0))
        if encoding == "utf_8":
            return content.removeprefix(b"\xef\xbb\xbf").replace(b"\0", b"")
    try:
        return content.decode(encoding).removeprefix("\ufeff").replace("\0", "").encode()
    except (LookupError, ValueError) as error:
        raise InputError(f"{source} cannot be read as {encoding} ({error}).\nCorrect --encoding.") from error


def lines(content: bytes) -> Iterator[str]:
    """The lines of `content` with their ends, without a copy of the whole."""
    return (match[0].decode(errors="replace") for match in _LINE.finditer(content))


def tabbed(content: bytes) -> bytes:
    """Text aligned with spaces, as tab-separated. A date keeps its time if one name heads both."""
    trimmed = re.sub(rb"(?m)^ +|(?<! ) +(?=\r?$)", b"", content)
    top = list(islice(lines(trimmed), 100))

    def agreement(split: str) -> int:
        return max(Counter(n for line in top if (n := len(re.findall(split, line)))).values(), default=0)

    return re.sub(max((" +", r"(?<! ) +(?!\d\d?:\d\d| )", " {2,}"), key=agreement).encode(), b"\t", trimmed)


def find_separator(content: bytes) -> str:
    """The separator that cuts the first lines into the most numbers and dates.

    Counting separators is not enough: "1.1.2024;1,5;2,5" has as many commas as semicolons.
    """
    wanted = (line[:400].strip("\r\n") for line in islice(lines(content), 5000) if not line.startswith("#"))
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
    if separator == " " and (pieces or "\t" in line or len(words) == len(cells)):
        return 0.0
    uncut = any(kind(piece.strip(' "')) in ("number", "year", "date") for piece in pieces)
    return (1.01 - len(words) / len(cells)) / (10 if uncut else 1)
