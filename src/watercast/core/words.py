"""Numbers as people read them."""

import math


def number(value: float) -> str:
    """At least three significant digits, with thousands separators; "n/a" for NaN."""
    if not math.isfinite(value):
        return "n/a"
    if value == 0 or not 1e-5 <= abs(value) < 1e15:
        return f"{value + 0:.3g}"
    return f"{value:,.{max(2 - math.floor(math.log10(abs(value))), 0)}f}"


def percent(share: float) -> str:
    """A share as whole per cent; "n/a" for NaN."""
    return f"{round(100 * share):,}%" if math.isfinite(share) else "n/a"


def chance_text(chance: float) -> str:
    """A chance in whole per cent, never rounded to impossible or certain; "n/a" for NaN."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else percent(chance)
