"""What an alert says."""

from dataclasses import dataclass

KINDS = BURST, DROP, LEAK, STUCK, SILENT = ("burst", "drop", "leak", "stuck", "silent")
Closure = tuple[int, str, int]  # series, kind, and the position from which its level counts as normal


@dataclass(frozen=True)
class Alert:
    """Times are positions on the panel's grid. `series`, `kind`, `start` and `raised` never change."""

    series: int
    kind: str
    start: int  # the first abnormal reading, as estimated when the alert was raised
    raised: int  # the reading that raised it
    end: int | None  # the first position after it; None while it is open
    size: float  # the mean departure, in the series' unit; NaN for a meter fault
    volume: float  # in the unit of `volume_per_second`; NaN for a meter fault or an unknown unit
