"""Array types, and operations along the last axis that treat NaN as missing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def ratio(top: Any, bottom: Any, otherwise: float = np.nan) -> Floats:
    """`top / bottom` where `bottom` is positive, else `otherwise`."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.where(bottom > 0, np.divide(top, bottom), otherwise)
