"""Options of capacity planning."""

from dataclasses import dataclass
from typing import Any

from watercast.options.declare import option


@dataclass(frozen=True)
class PlanOptions:
    """The plan"""

    scenarios: Any = option(
        "future drivers by region, year and scenario (default: projected)", "FILE", path=True
    )
    capacity: str | None = option("one capacity for every region, in the data's unit", "NUMBER")
    capacities: Any = option("a capacity for each region, and the year it applies from", "FILE", path=True)
    peak_factor: str | None = option(
        "the peak over the mean, which capacity must meet (default: 1)", "NUMBER"
    )
