"""What every family of features returns."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Column:
    """One feature, broadcastable to (series, rows)."""

    values: Any
    additive: bool = True  # suits a linear model: near zero when nothing is unusual, and of order one
    splitting: bool = True  # suits a tree
