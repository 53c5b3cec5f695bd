"""Options of capacity planning."""

from dataclasses import dataclass

from watercast.core.errors import mention
from watercast.options.kinds import (
    Amount,
    File,
    Source,
)
from watercast.options.statements import Statements


@dataclass(kw_only=True)
class PlanOptions:
    """The plan"""

    scenarios: File[Source] = File("future drivers by region, year and scenario (default: projected)", "FILE")
    capacity: Amount = Amount(
        "one capacity for every region, in the data's unit",
        remedy=f"Write one such as 12500, or give a file to {mention('capacities')}.",
    )
    capacities: File[Source] = File("a capacity for each region, and the year it applies from", "FILE")
    peak_factor: Amount = Amount(
        "the peak over the mean, which capacity must meet (default: 1)",
        remedy="Write one of 1 or more, such as 1.3.",
        least=1,
    )
    growth: Statements = Statements(
        "assume that the volume grows by this much a year, such as 2% or North=2%",
        "[REGION=]RATE",
        ("rate",),
        remedy='Write the change in a year with a per cent sign, such as 1.5% or "North=-0.5%".',
    )
    per_head: Statements = Statements(
        'assume a yearly change in use per head, such as -1%, or a target, such as "130 L/d by 2040"',
        "[REGION=]RATE",
        ("rate", "target"),
        remedy='Write a yearly change such as -1%, or a target such as "130 L/d by 2040" or "-20% by 2040".',
    )
    new_load: Statements = Statements(
        'add a known load from a year on, such as "North=500 m3/d from 2030"',
        "[REGION=]LOAD",
        ("load",),
        remedy='Write it like "North=1500 m3/d from 2030", with no thousands separator.',
    )
