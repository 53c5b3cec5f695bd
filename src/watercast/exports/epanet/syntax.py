"""How EPANET writes times and patterns."""

from collections.abc import Sequence

from watercast.core.grid import DAY
from watercast.exports.inp.file import Line
from watercast.options.kinds import as_number

_MULTIPLIERS_PER_LINE = 6  # which keeps a line under the 255 characters of EPANET 2.0
_HOUR = 3600
_TIME_UNITS = {"SEC": 1, "MIN": 60, "HOU": _HOUR, "DAY": DAY}  # in seconds


def seconds_at(line: Line, at: int) -> int:
    """The time that begins at a position: 1.5 (hours), 1:30, 1:30:00, 90 MINUTES or 1:30 PM."""
    parts = line.words[at].split(":") if at < len(line.words) else [""]
    hours = sum(as_number(part) / 60**place for place, part in enumerate(parts))
    if not hours >= 0:
        raise line.error("the time cannot be read. Write it like 1.5, 1:30, 90 MINUTES or 1:30 PM.")
    if line.has("AM", at=at + 1) or line.has("PM", at=at + 1):
        hours = hours % 12 + 12 * line.has("PM", at=at + 1)
    unit = next((size for name, size in _TIME_UNITS.items() if line.has(name, at=at + 1)), _HOUR)
    return round(hours * unit)


def pattern_lines(pattern_id: str, multipliers: Sequence[str]) -> list[str]:
    """The lines of [PATTERNS] for one pattern."""
    starts = range(0, len(multipliers), _MULTIPLIERS_PER_LINE)
    return [" ".join([pattern_id, *multipliers[start : start + _MULTIPLIERS_PER_LINE]]) for start in starts]


def hours_text(seconds: int) -> str:
    """A duration as H:MM:SS."""
    return f"{seconds // _HOUR}:{seconds // 60 % 60:02}:{seconds % 60:02}"
