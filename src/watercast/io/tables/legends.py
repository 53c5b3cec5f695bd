"""What the lines above a table say about it, as in the downloads of NASA POWER and the USGS."""

import re
from collections.abc import Sequence

from watercast.io.names import unit_in

_SENTINEL = re.compile(
    r"\b(?:missing|no.?data|fill.?value).*?[\s:=]([-+]?9{2,}(?:\.\d+)?)\W*$", re.IGNORECASE
)


def sentinels(preamble: Sequence[str]) -> list[float]:
    """The numbers declared to stand for missing values, as in "Value for missing data: -999"."""
    return [float(match[1]) for line in preamble if (match := _SENTINEL.search(line[:300]))]


def unit(preamble: Sequence[str], name: str) -> str:
    """The unit in the line that describes a column.

    POWER writes "T2M  Temperature at 2 Meters (C)". For the column 123_00060_00003, the USGS writes
    "#  123  00060  00003  Discharge, cubic feet per second (Mean)".
    """
    for line in preamble:
        words = line.lstrip("# ").split()
        if name in ("".join(words[:1]), "_".join(words[: name.count("_") + 1])):
            if line.startswith("#") and "," in line:
                return re.sub(r"\s*\(\w+\)$", "", line.rpartition(",")[2]).strip()
            return unit_in(line)
    return ""
