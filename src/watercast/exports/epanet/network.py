"""What a user's network says about its units, demands and times, checked before any forecasting."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from watercast.core.errors import InputError, mention, suggestion
from watercast.core.grid import DAY
from watercast.exports.epanet.syntax import seconds_at
from watercast.exports.inp.file import InputFile, Line
from watercast.exports.inp.names import find_id
from watercast.io.sources.files import FileOrPath

FLOW_UNITS = ("LPS", "LPM", "MLD", "CMS", "CMH", "CMD", "CFS", "GPM", "MGD", "IMGD", "AFD")
# What EPANET assumes where a file is silent.
_DEFAULT_UNITS = "GPM"
_DEFAULT_PATTERN_STEP = 3600  # seconds


@dataclass(frozen=True)
class Timer:
    """A control or a rule's condition that counts time from the start of the simulation."""

    line: Line
    at: int  # the position of the time among the line's words
    seconds: int


@dataclass(frozen=True)
class Network:
    """A network's file, with the settings that decide what a demand means. Times are in seconds."""

    file: InputFile
    units: str
    demand_multiplier: float  # EPANET scales every demand by it
    duration: int
    pattern_step: int
    pattern_start: int  # how far into its patterns the simulation starts
    clock_start: int  # the time of day at which it starts
    timed_controls: tuple[Timer, ...]
    timed_conditions: tuple[Timer, ...]

    @classmethod
    def read(cls, source: FileOrPath) -> Self:
        """Read an EPANET input file."""
        file = InputFile.read(source)
        if file.lines("CONDUITS"):
            remedy = f"Give it to {mention('swmm')}."
            raise InputError("it has [CONDUITS], so it is a model for SWMM.", remedy, source=file.source)
        if not file.lines("JUNCTIONS"):
            raise InputError(
                f"{file.source} has no [JUNCTIONS] that EPANET could read.",
                "Give the .inp file that EPANET writes with File > Export > Network.",
                source=file.source,
            )
        controls = [line for line in file.lines("CONTROLS") if line.has("AT", "TIME", at=3)]
        conditions = [line for line in file.lines("RULES") if line.has("SYST", "TIME", at=1)]
        return cls(
            file,
            _flow_units(file),
            _demand_multiplier(file),
            duration=_time(file, "DURA"),
            pattern_step=_time(file, "PATT", "TIME") or _DEFAULT_PATTERN_STEP,
            pattern_start=_time(file, "PATT", "STAR"),
            clock_start=_time(file, "STAR"),
            timed_controls=tuple(Timer(line, 5, seconds_at(line, 5)) for line in controls),
            timed_conditions=tuple(Timer(line, 4, seconds_at(line, 4)) for line in conditions),
        )

    @cached_property
    def junctions(self) -> dict[str, Line]:
        """The line of each junction, by ID."""
        return {line.id: line for line in self.file.lines("JUNCTIONS")}

    @cached_property
    def patterns(self) -> dict[str, list[Line]]:
        """The lines of each pattern, by ID."""
        found = defaultdict(list)
        for line in self.file.lines("PATTERNS"):
            found[line.id].append(line)
        return dict(found)

    def time_until(self, time_of_day: int) -> int:
        """The seconds from the start of the simulation until its clock first shows this time."""
        return (time_of_day - self.clock_start) % DAY

    def junction(self, name: str) -> str:
        """The ID of the junction that a user calls `name`. Letter case counts only where it must."""
        return find_id(name, self.junctions, f"[JUNCTIONS] of {self.file.source}", "junction")

    def demands_on(self, pattern_ids: set[str]) -> list[Line]:
        """The lines that give a junction a demand on one of these patterns."""
        pattern_positions = {"JUNCTIONS": 3, "DEMANDS": 2}
        return [
            line
            for section, at in pattern_positions.items()
            for line in self.file.lines(section)
            if len(line.words) > at and line.words[at] in pattern_ids
        ]


def _flow_units(file: InputFile) -> str:
    if not (lines := file.settings("OPTIONS", "UNIT")):
        return _DEFAULT_UNITS
    stated = lines[-1].words[1].upper()
    units = "LPS" if stated == "SI" else stated
    if units not in FLOW_UNITS:
        raise lines[-1].error(
            f'"{stated}" is not one of EPANET\'s flow units. {suggestion(units, FLOW_UNITS)}'
        )
    return units


def _demand_multiplier(file: InputFile) -> float:
    """From [OPTIONS] or, as EPANET up to 2.2 also allows, from a line MULTIPLY in [DEMANDS]."""
    stated = {line.index: line.positive_number(2) for line in file.settings("OPTIONS", "DEMA", "MULT")}
    older = [line for line in file.settings("DEMANDS", "MULT") if "MULTIPLY".startswith(line.id.upper())]
    stated |= {line.index: line.positive_number(1) for line in older}
    return stated[max(stated)] if stated else 1.0


def _time(file: InputFile, *keywords: str) -> int:
    """A setting of [TIMES], or 0 if there is none. Its value follows the words of its name."""
    if not (lines := file.settings("TIMES", *keywords)):
        return 0
    line = lines[-1]
    return seconds_at(line, next((at for at, word in enumerate(line.words) if not word.isalpha()), 0))
