"""Scores as the terminal and the report write them."""

import math

from watercast.core.words import number, percent

_EFFICIENCIES = ("nse", "log_nse", "kge")
_SHARES = ("skill", "persistence_skill", "coverage_80")


def score_text(name: str, value: float) -> str:
    """The value of the score in the column `name`: "0.874" for an efficiency, "+3.1%" for a bias."""
    if not math.isfinite(value):
        return "n/a"
    if name == "bias":
        return f"{value:+z,.1%}"
    if name in _EFFICIENCIES:
        return f"{value:z,.3f}"
    return percent(value) if name in _SHARES else number(value)
