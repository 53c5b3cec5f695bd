"""What an alert says."""

import math
from dataclasses import dataclass

from watercast.core.grid import Span
from watercast.core.units import volume_of, volume_per_second

FLOW_KINDS = BURST, RISE, DROP, LEAK = ("burst", "rise", "drop", "leak")
METER_KINDS = STUCK, SILENT = ("stuck", "silent")
LIMIT_KINDS = PUMP_LIMIT, PERMIT_LIMIT = ("pump-limit", "permit-limit")
KINDS = (*FLOW_KINDS, *METER_KINDS, *LIMIT_KINDS)
SEVERITIES = LOW, MEDIUM, HIGH = ("low", "medium", "high")
UP, DOWN = 1, -1  # the sign of a change in the flow
NEVER = 2**62  # stands for a time that has not come, and is later than any that has


@dataclass(frozen=True)
class Acknowledgement:
    """Who has seen an alert, and what they made of it."""

    made: str  # ISO 8601, by the computer's clock
    who: str
    cause: str
    note: str


@dataclass(frozen=True)
class Alert:
    """Times are positions on the panel's grid. `series`, `kind`, `start` and `raised` never change."""

    series: int  # a row of the watchlist; for an outage, the first of `meters`
    kind: str
    start: int  # the first abnormal reading, as estimated when the alert was raised
    raised: int  # the reading that raised it
    end: int | None  # the first position after it; None while it is open
    size: float = math.nan  # the mean departure, in the series' unit; NaN for a meter fault
    volume: float = math.nan  # in the unit of `step_volume`; NaN for a meter fault or an unknown unit
    severity: str = LOW
    meters: tuple[int, ...] = ()  # the rows that an outage has silenced; empty for any other alert
    id: int = 0  # from 1, once a store or a replay has numbered it
    acknowledgement: Acknowledgement | None = None

    @property
    def rows(self) -> tuple[int, ...]:
        """Every series that it is about."""
        return self.meters or (self.series,)


@dataclass(frozen=True)
class Closure:
    """The user's word that from position `at`, the level behind a series' alerts of one kind is normal."""

    series: int
    kind: str
    at: int
    spared: tuple[Alert, ...] = ()  # of that series and kind, which the user left open

    def ends(self, start: int, raised: int) -> bool:
        """Whether it ends the alert with these positions. A correction may have moved a spared one's."""
        is_spared = any(other.start <= raised and start <= other.raised for other in self.spared)
        return raised < self.at and not is_spared


def step_volume(unit: str, step: Span) -> tuple[str, float]:
    """A unit of volume, and how much of it a reading of 1 stands for; NaN if `unit` is no flow or volume."""
    if flow := volume_per_second(unit):
        return flow[0], flow[1] * step.seconds
    return volume_of(unit) or ("", math.nan)
