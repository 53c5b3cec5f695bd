"""One series as the report sees it, and quick access to its rows of a long table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from watercast.core.panel import Panel
from watercast.core.units import volume_per_second
from watercast.core.words import number

Times = NDArray[np.datetime64]
Columns = dict[str, NDArray[Any]]

_PAGE_POINTS = 200_000  # what one kind of chart may hold over all the series: about a megabyte


@dataclass(frozen=True)
class ReportSeries:
    """A series' name, unit and row of the panel, and its share of the points that a page can hold."""

    name: str
    unit: str
    row: int
    points: int
    place: str = ""  # as in `Panel`

    @classmethod
    def each(cls, panel: Panel) -> list["ReportSeries"]:
        """The panel's series, in its order."""
        points = min(max(_PAGE_POINTS // len(panel.ids), 600), 20_000)
        return [cls(name, panel.units[row], row, points, panel.place) for row, name in enumerate(panel.ids)]

    @property
    def title(self) -> str:
        """The name, after that of the place if there is one."""
        return f"{self.place}: {self.name}" if self.place else self.name

    def amount(self, value: float) -> str:
        """A value with the unit."""
        return amount(value, self.unit)

    def axis(self, quantity: str = "") -> str:
        """An axis title with the unit; by default, for the series' own values."""
        quantity = quantity or ("Flow" if volume_per_second(self.unit) else "Value")
        gap = "\n" if len(quantity + self.unit) > 28 else " "  # more would not fit beside a chart
        return f"{quantity}{gap}({self.unit})" if self.unit else quantity


def amount(value: float, unit: str) -> str:
    """A number with its unit, if it has one."""
    return f"{number(value)} {unit}".strip() if np.isfinite(value) else number(value)


def heading(quantity: str, unit: str) -> str:
    """A table's heading with its unit, if it has one."""
    return f"{quantity} ({unit})" if unit else quantity


def wall_clock(times: pd.Series | pd.DatetimeIndex) -> Times:
    """Times as the local clock showed them. Plotly has no time zones."""
    return pd.DatetimeIndex(times).tz_localize(None).as_unit("s").to_numpy()


class Rows:
    """A long table by series, as arrays: slicing a frame a thousand times is slow. Times are local."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._rows = table.groupby("unique_id", sort=False).indices
        self._columns = {
            name: wall_clock(column) if column.dtype.kind == "M" else column.to_numpy()
            for name, column in table.drop(columns="unique_id").items()
        }

    def __contains__(self, series: ReportSeries) -> bool:
        return series.name in self._rows

    def __getitem__(self, series: ReportSeries) -> Columns:
        rows = self._rows.get(series.name, np.arange(0))
        return {name: column[rows] for name, column in self._columns.items()}

    def only(self, series: ReportSeries) -> dict[str, Any]:
        """The row of a table that has one for each series."""
        return {name: column[0] for name, column in self[series].items()}
