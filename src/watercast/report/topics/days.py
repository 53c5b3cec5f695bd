"""Daily totals and peaks, and the groups of series."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from watercast.core.panel import Panel
from watercast.core.words import number
from watercast.report.blocks import Block, Cell, Chart, Section, Table
from watercast.report.figures.forecasts import replay
from watercast.report.series import Columns, ReportSeries, Rows, heading
from watercast.report.topic import Topic
from watercast.uncertainty import MEAN

_TABLES = ("daily_totals", "daily_peaks", "groups")
_MOST_DAYS = 14
_MOST_GROUPS = 12
_GROUP_POINTS = 2_000  # in each line of a group's chart


class DayByDay(Topic):
    """`forecast` is a forecast's main table, and `tables` are those derived from it, by name."""

    def __init__(
        self,
        panel: Panel,
        levels: Sequence[float],
        forecast: pd.DataFrame,
        tables: Mapping[str, pd.DataFrame],
    ) -> None:
        self.panel, self.levels, self.forecast = panel, levels, Rows(forecast)
        self.rows = {name: Rows(tables[name]) for name in _TABLES if name in tables}
        self.group_units = (
            tables["groups"].groupby("unique_id", sort=False)["unit"].first() if "groups" in tables else {}
        )

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if blocks := list(self._days(series, self.forecast[series])):
            yield Section("Day by day", blocks)

    def across(self, ranked: list[ReportSeries]) -> Iterator[Section]:
        for name, unit in islice(self.group_units.items(), _MOST_GROUPS):
            group = ReportSeries(name, unit, row=-1, points=_GROUP_POINTS)
            rows = {key: column for key, column in self.rows["groups"][group].items() if key != "unit"}
            no_readings, no_origins = {"y": np.full(len(rows["ds"]), np.nan)}, rows["ds"][:0]
            figure = replay(group, rows | no_readings, no_origins, self.panel.grid, self.levels)
            caption = "The bands allow for how far the members' errors move together."
            chart = Chart(f"group {name}", f"The forecast of {name}", figure, caption)
            yield Section(f"Group: {name}", [chart, *self._days(group, rows)])

    def _days(self, series: ReportSeries, forecast: Columns) -> Iterator[Block]:
        if series not in self.rows.get("daily_totals", ()):
            return
        totals, peaks = self.rows["daily_totals"][series], self.rows["daily_peaks"][series]
        measure = str(totals["measure"][0])
        rows: list[dict[str, str | Cell]] = [
            {
                "Day": f"{day:%a %d %b}{_day_length(totals['hours'][index], totals['complete'][index])}",
                **_cells(totals, index, measure.capitalize(), MEAN),
                **_cells(peaks, index, "Peak", "forecast"),
                "Peak near": _peak_time(peaks["peak_time"][index], forecast),
            }
            for index, day in enumerate(totals["ds"][:_MOST_DAYS].tolist())
        ]
        caption = (
            f"Each {measure} is an expected value, from the mean at every step. "
            "A day's peak is likely to be above the forecast's highest point, as some step will run high. "
            "A day that has begun includes its readings, unless one is missing."
        )
        if len(totals["ds"]) > _MOST_DAYS:
            caption += f" The first {_MOST_DAYS} days; the CSV files have them all."
        yield Table("", rows, caption)


def _day_length(hours: float, complete: bool) -> str:
    """A remark for a day that is not 24 whole hours, such as " (part: 7 hours)"."""
    if complete and hours == 24:
        return ""
    duration = "1 hour" if hours == 1 else f"{hours:.3g} hours"
    return f" ({duration})" if complete else f" (part: {duration})"


def _peak_time(time: np.datetime64, forecast: Columns) -> Cell:
    """The time of a day's peak, unless it comes from a forecast that is the same all day."""
    same_day = forecast["ds"].astype("M8[D]") == time.astype("M8[D]")
    medians = forecast["forecast"][same_day]
    if time in forecast["ds"] and len(medians) > 1 and np.ptp(medians) == 0:
        return Cell("any time", np.nan)
    clock = pd.Timestamp(time)
    return Cell(f"{clock:%H:%M}", clock.hour * 60 + clock.minute)


def _cells(rows: Columns, index: int, name: str, column: str) -> dict[str, str | Cell]:
    """One day's value from `column`, and its 80% interval, under headings that begin with `name`."""
    low, high, unit = rows["forecast-lo-80"][index], rows["forecast-hi-80"][index], rows["unit"][index]
    between = number(low) if number(low) == number(high) else f"{number(low)} to {number(high)}"
    return {
        heading(name, unit): Cell.of(rows[column][index], number),
        f"{name}, 80% interval": Cell(between, high - low),
    }
