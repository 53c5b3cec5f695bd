"""Forecasts as EPANET demand patterns: sections to add to a network's input file.

EPANET takes IDs of up to 31 characters without spaces or semicolons. It reads 40 items of a line and, in
version 2.0, 255 characters.
"""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.arrays import Floats, ratio
from watercast.errors import InputError, suggestion
from watercast.exports.days import step_seconds
from watercast.grid import DAY, Grid, Span
from watercast.io.log import printable
from watercast.units import conversion, volume_of

_LONGEST_ID = 31
_PREFIX = "wc_"  # a pattern with the ID of one of the network's own would be appended to it
_PER_LINE = 6
# Each of EPANET's flow units, as a multiple of one that is known here.
_FLOW_UNITS = {
    "LPS": (1.0, "L/s"),
    "LPM": (1.0, "L/min"),
    "MLD": (1.0, "ML/d"),
    "CMH": (1.0, "m3/h"),
    "CMD": (1.0, "m3/d"),
    "CFS": (1.0, "cfs"),
    "GPM": (1.0, "gpm"),
    "MGD": (1.0, "mgd"),
    "IMGD": (4.54609, "ML/d"),
    "AFD": (43_560.0, "ft3/d"),
}


@dataclass(frozen=True)
class Network:
    """What the patterns must fit."""

    units: str
    junctions: Mapping[int, tuple[str, ...]]  # by row

    @classmethod
    def of(
        cls,
        units: str,
        junctions: Mapping[int, tuple[str, ...]],
        names: Sequence[str],
        own_units: Sequence[str],
        step: Span,
    ) -> Self:
        """Check that the data can be written in the network's flow `units`."""
        if units.upper() not in _FLOW_UNITS:
            raise InputError(
                f'--epanet: "{units}" is not one of EPANET\'s flow units. {suggestion(units, _FLOW_UNITS)}'
            )
        if step.seconds > DAY:
            raise InputError(f"--epanet: patterns need a step of a day or less, not {step}. Use finer data.")
        network = cls(units.upper(), junctions)
        lacking = [row for row, unit in enumerate(own_units) if network.factor(unit, np.ones(1)) is None]
        if len(lacking) == len(names) or (lacking := [row for row in lacking if row in junctions]):
            raise InputError(
                f'--epanet: "{names[lacking[0]]}" has no unit of flow or volume, so it has no base demand. '
                "Give the unit in its header or with --unit, such as L/s."
            )
        return network

    def factor(self, unit: str, seconds: Floats) -> Floats | None:
        """What turns the value of each step into a flow in the network's units, if anything does."""
        size, known = _FLOW_UNITS[self.units]
        if volume_of(unit):
            unit, per_step = f"{unit}/s", 1 / seconds
        else:
            per_step = np.ones_like(seconds)
        factor = conversion(unit, known)
        return None if factor is None else factor / size * per_step


@dataclass(frozen=True)
class Pattern:
    """The demand at each step is `base` times its multiplier."""

    name: str
    id: str
    base: float  # the mean size of the forecast, in the network's units
    multipliers: Floats
    junctions: tuple[str, ...]


def check_junction(name: str) -> str:
    """`name`, if it can be a junction's ID."""
    if (
        len(name.encode(errors="replace")) > _LONGEST_ID
        or re.search(r'^\[|[\s;"]', name)
        or not name.isprintable()
    ):
        raise InputError(
            f'--junction: "{printable(name)}" is not an EPANET ID, which has up to {_LONGEST_ID} characters '
            "and no spaces, semicolons or quotes. Copy it from the network's [JUNCTIONS]."
        )
    return name


def pattern_ids(names: Sequence[str]) -> list[str]:
    """Legal IDs that differ in more than case, and do not depend on the order of the names."""
    plain = (unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode() for name in names)
    stems = [_PREFIX + re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_") for text in plain]
    uses = Counter(stem.lower() for stem in stems)
    return [
        stem
        if uses[stem.lower()] == 1 and len(_PREFIX) < len(stem) <= _LONGEST_ID
        else f"{stem[: _LONGEST_ID - 13]}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:12]}"
        for name, stem in zip(names, stems, strict=True)
    ]


def patterns_of(
    network: Network, names: Sequence[str], units: Sequence[str], forecast: Floats, seconds: Floats
) -> Iterator[Pattern]:
    """A pattern for each row of `forecast` that is known, and is a flow or a volume."""
    for row, name_of_pattern in enumerate(pattern_ids(names)):
        factor = network.factor(units[row], seconds)
        if factor is not None and np.isfinite(flow := forecast[row] * factor).all():
            base = float(np.average(np.abs(flow), weights=seconds))
            multipliers = ratio(flow, base, 0.0)
            yield Pattern(names[row], name_of_pattern, base, multipliers, network.junctions.get(row, ()))


def sections(patterns: Sequence[Pattern], network: Network, grid: Grid, origin: int, end: int) -> str:
    """[TIMES], [PATTERNS] and [DEMANDS]. Time is elapsed, so a clock change shifts no demand."""
    seconds = step_seconds(grid, origin, end).astype(int)
    period, start = int(np.gcd.reduce(seconds)), grid.time(origin)
    lines = [
        f"; Demand forecast from {start.isoformat()}. Flows are in {network.units}.",
        "; Put these sections just before [END] in the network's input file.",
        "",
        "[TIMES]",
        f"DURATION {_hours(int(seconds.sum()))}",
        f"PATTERN TIMESTEP {_hours(period)}",
        "PATTERN START 0:00:00",
        f"START CLOCKTIME {(start.hour - 1) % 12 + 1}:{start:%M:%S} {'PM' if start.hour >= 12 else 'AM'}",
        "",
        "[PATTERNS]",
    ]
    for pattern in patterns:
        lines.append(f";Base demand {pattern.base:.9g} {network.units} for {printable(pattern.name)[:40]}")
        texts = [f"{value:.9g}" for value in pattern.multipliers.repeat(seconds // period)]
        lines += [" ".join([pattern.id, *texts[i : i + _PER_LINE]]) for i in range(0, len(texts), _PER_LINE)]
    demands = [f"{node} {p.base / len(p.junctions):.9g} {p.id}" for p in patterns for node in p.junctions]
    return "\n".join([*lines, *(["", "[DEMANDS]", *demands] if demands else []), ""])


def _hours(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
