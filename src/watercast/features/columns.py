"""What every family of features returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(eq=False)
class Column:
    """One feature, broadcastable to (series, rows)."""

    values: Any
    additive: bool = True  # suits a linear model: near zero when nothing is unusual, and of order one
    splitting: bool = True  # suits a tree

    def __post_init__(self) -> None:
        self.values = np.asarray(self.values, np.float32)  # a fit holds some 150 columns at once
