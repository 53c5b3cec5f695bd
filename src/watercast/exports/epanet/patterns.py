"""Forecasts as EPANET demand patterns, and as sections to paste into a network's input file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats, safe_divide
from watercast.exports.epanet.network import Network
from watercast.exports.epanet.syntax import hours_text, pattern_lines
from watercast.exports.inp.names import own_ids
from watercast.exports.inp.placing import flow_factor
from watercast.io.log import printable


@dataclass(frozen=True)
class Target:
    """Where the forecast is to go."""

    stated_units: str | None  # with --epanet
    junctions: Mapping[int, tuple[str, ...]]  # by row of the forecast
    network: Network | None  # if the user gave its file

    @property
    def units(self) -> str:
        """The flow units. A network's own come first, since a store may still hold others."""
        return self.network.units if self.network else str(self.stated_units)


@dataclass(frozen=True)
class Period:
    """The time that a simulation covers.

    Every step of the forecast lasts `step` seconds in it, even a day on which the clocks change.
    """

    start: pd.Timestamp
    step: int
    count: int

    @property
    def clock_start(self) -> int:
        """The local time of day at the start, in seconds."""
        return 3600 * self.start.hour + 60 * self.start.minute + self.start.second

    @property
    def duration(self) -> int:
        """Its length in seconds."""
        return self.step * self.count

    def time_lines(self, pattern_step: int) -> list[str]:
        """The lines of [TIMES]."""
        start = self.start
        clock = f"{(start.hour - 1) % 12 + 1}:{start:%M:%S} {'PM' if start.hour >= 12 else 'AM'}"
        return [
            f"DURATION {hours_text(self.duration)}",
            f"PATTERN TIMESTEP {hours_text(pattern_step)}",
            "PATTERN START 0:00:00",
            f"START CLOCKTIME {clock}",
        ]


@dataclass(frozen=True)
class DemandPattern:
    """The demand at each step is `base` times its multiplier, times the network's demand multiplier."""

    name: str
    id: str
    base: float  # in the network's units
    multipliers: Floats  # their mean size is 1
    junctions: tuple[str, ...]

    def lines(self, repeats: int = 1) -> list[str]:
        """Its lines of [PATTERNS], where a step of the forecast is `repeats` periods."""
        return pattern_lines(self.id, [f"{value:.9g}" for value in self.multipliers.repeat(repeats)])

    def demand_lines(self) -> list[str]:
        """Its lines of [DEMANDS], which give the junctions equal shares."""
        return [f"{junction} {self.base / len(self.junctions):.9g} {self.id}" for junction in self.junctions]


def patterns_of(
    target: Target, names: Sequence[str], units: Sequence[str], forecast: Floats, seconds: Floats
) -> Iterator[DemandPattern]:
    """A pattern for each row of `forecast` that is known, and is a flow or a volume."""
    demand_multiplier = target.network.demand_multiplier if target.network else 1.0
    for row, pattern_id in enumerate(own_ids(names)):
        factor = flow_factor(units[row], target.units, seconds)
        if factor is not None and np.isfinite(flow := forecast[row] * factor).all():
            mean_size = float(np.average(np.abs(flow), weights=seconds))
            base, multipliers = mean_size / demand_multiplier, safe_divide(flow, mean_size, 0.0)
            yield DemandPattern(names[row], pattern_id, base, multipliers, target.junctions.get(row, ()))


def sections(patterns: Sequence[DemandPattern], units: str, period: Period) -> str:
    """[TIMES], [PATTERNS] and [DEMANDS], for a network that we have not seen."""
    lines = [
        f"; Demand forecast from {period.start.isoformat()}. Flows are in {units}.",
        "; Put these sections just before [END] in the network's input file. Then, in the network:",
        ";  - delete any earlier rows of [DEMANDS] for the same junctions, since EPANET would add them;",
        ";  - set DEMAND MULTIPLIER to 1;",
        ";  - make the other patterns begin at the clock time below, and follow its pattern step.",
        "; Or give watercast the network with --network, and it writes a file that is ready to run.",
        "",
        "[TIMES]",
        *period.time_lines(period.step),
        "",
        "[PATTERNS]",
    ]
    for pattern in patterns:
        lines.append(f";Base demand {pattern.base:.9g} {units} for {printable(pattern.name)[:40]}")
        lines += pattern.lines()
    if demands := [line for pattern in patterns for line in pattern.demand_lines()]:
        lines += ["", "[DEMANDS]", *demands]
    return "\n".join([*lines, ""])
