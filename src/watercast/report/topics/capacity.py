"""A plan: how much, under each scenario, and when capacity runs out."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from watercast.core.panel import Panel
from watercast.core.words import chance_text, number, percent
from watercast.report.blocks import Block, Bullets, Cell, Chart, Section, Table, Text
from watercast.report.figures import plans as figures
from watercast.report.plan_rows import (
    by_scenario,
    highest_of_each_year,
    milestones,
    range_text,
    with_unit,
    year_cell,
    years_of,
)
from watercast.report.series import Columns, ReportSeries, Rows, wall_clock
from watercast.report.topic import Concern, Severity, Topic

_MOST_ROWS = 12  # of the table by year, over all the scenarios


class Capacity(Topic):
    """`table` is plan.csv, and `exceedance` exceedance.csv."""

    def __init__(self, panel: Panel, table: pd.DataFrame, exceedance: pd.DataFrame, peak: float) -> None:
        self.panel, self.peak, self.rows, self.times = panel, peak, Rows(table), wall_clock(panel.times)
        self.exceedance = exceedance.astype(dict.fromkeys(("likely", "earliest", "latest"), float))
        self.outcomes: dict[str, list[dict[str, Any]]] = {name: [] for name in panel.ids}
        for row in self.exceedance.to_dict("records"):
            self.outcomes[row["unique_id"]].append(row)
        self.last = table["ds"].max().year

    def answer(self) -> Iterator[Block]:
        limited = self.exceedance.dropna(subset="capacity")
        if limited.empty:
            yield Text(f"Forecasts to {self.last}. Give a capacity to see when it runs out.", "lead")
            return
        over, count = limited.dropna(subset="likely"), limited["unique_id"].nunique()
        first = over.sort_values("likely", kind="stable").head(1).itertuples()
        exceeding = over["unique_id"].nunique()
        scenarios = " in some scenario" if limited["scenario"].nunique() > 1 else ""
        yield Text(
            f"{exceeding:,} of {count:,} series with a capacity {'is' if exceeding == 1 else 'are'} likely "
            f"to exceed it by {self.last}{scenarios}."
            + "".join(f" The first is {row.unique_id}, in {row.likely:.0f}." for row in first),
            "lead",
        )

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        cells: dict[str, str | Cell] = {}
        outcomes = self.outcomes[series.name]
        for row in outcomes:
            cells[f"{self.last}, {row['scenario']}"] = Cell(series.amount(row["forecast"]), row["forecast"])
            if len(outcomes) == 1:
                cells["80% range"] = _range_cell(row)
        for row in outcomes:
            if np.isfinite(row["capacity"]):
                cells[f"Over capacity, {row['scenario']}"] = year_cell(row["likely"], self.last)
                if len(outcomes) == 1:
                    cells[f"Chance by {self.last}"] = Cell.of(row["chance"], chance_text)
        return cells

    def concerns(self, series: ReportSeries) -> Iterator[Concern]:
        outcomes = self.outcomes[series.name]
        if not outcomes:
            yield Concern(Severity.FAILURE, "No forecast")
        elif years := [row["likely"] for row in outcomes if np.isfinite(row["likely"])]:
            yield Concern(Severity.DOUBT, f"Over capacity from {min(years):.0f}")
        elif any(np.isfinite(row["earliest"]) for row in outcomes):
            yield Concern(Severity.NOTICE, "Might exceed capacity")

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        plans, grid = by_scenario(self.rows[series]), self.panel.grid
        if not plans:
            return
        caption = "Bands are 80% ranges, if any drivers that were given come true."
        if self.peak != 1:
            caption += f" Readings and forecasts are multiplied by the peak factor of {self.peak:g}."
        figure = figures.capacity(series, (self.times, self.panel.values[series.row]), plans, self.peak, grid)
        sentences = [self._sentence(series, row) for row in self.outcomes[series.name]]
        if len(plans) > 1:
            answer: Block = Bullets([f"{name}: {text}" for name, text in zip(plans, sentences, strict=True)])
        else:
            answer = Text(sentences[0], "lead")
        blocks = [answer, Chart("capacity", "Forecast and capacity", figure, caption)]
        if np.isfinite(self.rows[series]["chance"]).any():
            title = "Chance that the capacity has been exceeded"
            blocks.append(
                Chart("chance", title, figures.chances(plans, grid), "At least once, by each year.")
            )
        yield Section("The plan", [*blocks, _by_year(series, plans, self.peak)])

    def _sentence(self, series: ReportSeries, row: dict[str, Any]) -> str:
        low, high = row["forecast-lo-80"], row["forecast-hi-80"]
        bounds = f" (80% range: {number(low)} to {series.amount(high)})" if np.isfinite(high) else ""
        start = f"{series.amount(row['forecast'])} at the end of the plan, in {self.last}{bounds}."
        if np.isnan(row["capacity"]):
            return start
        chance = f" The chance that it is exceeded by {self.last} is {chance_text(row['chance'])}."
        chance *= bool(np.isfinite(row["chance"]))
        if np.isnan(row["likely"]):
            risk = (
                f", though its range passes it from {row['earliest']:.0f}"
                if np.isfinite(row["earliest"])
                else ""
            )
            used = f"Capacity is then {percent(row['use'])} used, and the forecast stays within it"
            return f"{start} {used}{risk}.{chance}"
        earliest, latest = (year_cell(row[name], self.last).text for name in ("earliest", "latest"))
        years = f" (80% range: {earliest} to {latest})" if np.isfinite(row["earliest"]) else ""
        return f"{start} Capacity is likely to be exceeded in {row['likely']:.0f}{years}.{chance}"


def _range_cell(row: dict[str, Any]) -> Cell:
    return Cell(range_text(row["forecast-lo-80"], row["forecast-hi-80"]), row["forecast-hi-80"])


def _by_year(series: ReportSeries, plans: dict[str, Columns], peak: float) -> Table:
    """The highest forecast of each year, against the capacity. A long table has only its milestones."""
    lines: list[dict[str, str | Cell]] = []
    is_short = True
    for name, rows in plans.items():
        by_year, years = highest_of_each_year(rows), years_of(rows["ds"])
        is_short = len(by_year) * len(plans) <= _MOST_ROWS
        first_over = years[rows["use"] > 1][:1].tolist()
        for year in by_year if is_short else sorted({*milestones(list(by_year)), *first_over}):
            row = {heading: column[by_year[year]] for heading, column in rows.items()}
            line: dict[str, str | Cell] = {
                "Year": f"{year}, {name}" if len(plans) > 1 else str(year),
                with_unit("Forecast", series.unit): Cell.of(row["forecast"], number),
                with_unit("80% range", series.unit): _range_cell(row),
            }
            if np.isfinite(row["use"]):
                if peak != 1:
                    line[with_unit("Peak", series.unit)] = Cell.of(peak * row["forecast"], number)
                line[with_unit("Capacity", series.unit)] = Cell.of(row["capacity"], number)
                line["Use"] = Cell.of(row["use"], percent)
                line["Chance exceeded by then"] = Cell.of(rows["chance"][years == year][-1], chance_text)
            lines.append(line)
    captions = {
        f"Use is the forecast times the peak factor of {peak:g}, over the capacity.": "Use" in lines[-1],
        "Each is the year's highest.": len(years) > len(by_year),
        "plan.csv has every year.": not is_short,
    }
    return Table("By year", lines, " ".join(text for text, applies in captions.items() if applies))
