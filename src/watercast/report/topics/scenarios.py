"""A forecast under what-if scenarios."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from watercast.core.panel import Panel
from watercast.report.blocks import Cell, Chart, Section, Table
from watercast.report.figures.scenarios import what_if
from watercast.report.phrases import fine_percent, moment
from watercast.report.series import ReportSeries, Rows
from watercast.report.topic import Topic

_MOST_COLUMNS = 4  # scenarios in the overview, where more would crowd out the rest


class Scenarios(Topic):
    """`table` is forecast.csv, and `tables` holds those of the scenarios, if there are any."""

    def __init__(self, panel: Panel, table: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> None:
        self.grid = panel.grid
        self.rows = {name.removeprefix("scenario_"): Rows(each) for name, each in tables.items()}
        self.forecast = Rows(table) if tables else None

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        if not self.rows:
            return {}
        summary = self.rows["summary"][series]
        peaks = list(zip(summary["scenario"], summary["peak"], strict=True))[:_MOST_COLUMNS]
        return {f"Peak, {scenario}": Cell.of(peak, series.amount) for scenario, peak in peaks}

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if self.forecast is None or series not in self.rows["forecast"]:
            return
        rows = self.rows["forecast"][series]
        by_scenario = {
            scenario: {name: column[rows["scenario"] == scenario] for name, column in rows.items()}
            for scenario in dict.fromkeys(rows["scenario"])
        }
        figure = what_if(series, self.forecast[series], by_scenario, self.grid)
        caption = "Bands are 80% intervals, if the scenario's weather comes true."
        yield Section("What if", [Chart("scenarios", "Each scenario", figure, caption), self._table(series)])

    def _table(self, series: ReportSeries) -> Table:
        lines = []
        for row in pd.DataFrame(self.rows["summary"][series]).to_dict("records"):
            low, high = (series.amount(row[f"peak-{side}-80"]) for side in ("lo", "hi"))
            line: dict[str, str | Cell] = {
                "Scenario": row["scenario"],
                "Mean": Cell.of(row["mean"], series.amount),
                "Peak": Cell.of(row["peak"], series.amount),
                "Its 80% interval": f"{low} to {high}",
                "When": moment(row["peak_time"], self.grid.step),
            }
            if "limits" in self.rows and series in self.rows["limits"]:
                limits = self.rows["limits"][series]
                highest = np.fmax.reduce(limits["chance"][limits["scenario"] == row["scenario"]])
                line["Highest chance of passing a limit"] = Cell.of(highest, fine_percent)
            lines.append(line)
        return Table("", lines)
