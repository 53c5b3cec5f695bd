"""`inspect`: what was understood of the data, before any cleaning."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from watercast.io import Reading, read
from watercast.options import settle
from watercast.options.reading import ReadOptions


@dataclass(frozen=True)
class Inspection:
    """The data as read."""

    reading: Reading

    @property
    def table(self) -> pd.DataFrame:
        """`unique_id, ds, y`: every series at every time."""
        panel = self.reading.panel
        series, time = np.indices(panel.values.shape).reshape(2, -1)
        ids = pd.Index(panel.ids)[series]
        return pd.DataFrame({"unique_id": ids, "ds": panel.times[time], "y": panel.values.ravel()})


def inspect(data: Any, **options: Any) -> Inspection:
    """Read `data` and report what was understood."""
    (reading,) = settle(options, ReadOptions)
    return Inspection(read(data, reading))
