"""Why a plan says what it does: its starting point, its growth, its two paths and its models."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from watercast.core.panel import Panel
from watercast.core.words import number, percent
from watercast.forecasters.registry import family
from watercast.planning.baseline import slots_in_year
from watercast.planning.heads import Heads, shown_per_head
from watercast.report.blocks import Block, Bullets, Cell, Chart, Section, Table
from watercast.report.figures import plans as figures
from watercast.report.phrases import counted, moment
from watercast.report.plan_rows import (
    by_scenario,
    highest_of_each_year,
    milestones,
    range_text,
    rate_text,
    years_of,
)
from watercast.report.series import Columns, ReportSeries, Rows, wall_clock
from watercast.report.topic import Topic

_NOTABLE_GAP = 0.5  # percentage points a year between past and planned growth, beyond which it is explained
_LEAST_WEIGHT = 0.005  # a model that never has this much is not listed
_ASSUMES = {
    "naive": "No change",
    "drift": "Recent growth fades by a tenth each year",
    "trend": "Recent growth fades, from a smoothed level",
    "long-trend": "Growth lasts as far as the record shows it to",
    "growth": "Volume follows the drivers; other growth fades",
    "elasticity": "Volume follows the drivers; other growth lasts",
    "per-head": "Population times a lasting trend per head",
    "unit-load": "Population times today's use per head",
    "straight-line": "The same rise each year",
    "constant-growth": "The same percentage each year",
}


class Reasoning(Topic):
    """`table`, `reasoning` and `weights` are a plan's."""

    def __init__(
        self,
        panel: Panel,
        table: pd.DataFrame,
        reasoning: pd.DataFrame,
        weights: pd.DataFrame,
        heads: Heads | None,
    ) -> None:
        self.panel, self.heads, self.times = panel, heads, wall_clock(panel.times)
        self.rows, self.reasoning, self.weights = Rows(table), Rows(reasoning), Rows(weights)

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        if series not in self.reasoning:
            return {}
        row = self.reasoning.only(series)
        return {"Past growth a year": Cell.of(row["past_growth_percent"], rate_text)}

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if series not in self.reasoning:
            return
        plans, first = by_scenario(self.rows[series]), self.reasoning.only(series)
        blocks: list[Block] = [Bullets(list(self._sentences(series, first, len(plans))))]
        blocks.append(_growth_table(self.reasoning[series]))
        if self.heads and np.isfinite(self.rows[series]["per_head"]).any():
            blocks += self._two_paths(series, plans, self.heads)
        blocks.append(_weight_table(self.weights[series], bool(first["stated"])))
        yield Section("The reasoning", blocks)

    def _sentences(self, series: ReportSeries, row: dict[str, Any], scenarios: int) -> Iterator[str]:
        grid, past, planned = self.panel.grid, row["past_growth_percent"], row["growth_percent"]
        last, when = series.amount(row["last_reading"]), moment(row["last_time"], grid.step)
        start = f"The last reading is {last}, in {when}."
        if slots_in_year(grid) > 1:
            start = f"The mean of the year to {when} is {last}."
        yield f"{start} The record has {counted(row['readings'], 'reading')}."
        if row["stated"]:
            yield f"Stated by the planner: {row['stated']}"
        elif scenarios == 1 and abs(planned - past) > _NOTABLE_GAP:
            yield (
                f"The plan assumes {rate_text(planned)} a year, where the record shows {rate_text(past)}. It "
                "follows recent years and any drivers more than early years, and a trend lasts in full only "
                "if the record is long and steady. The traditional methods below carry the past on unchanged."
            )

    def _two_paths(self, series: ReportSeries, plans: dict[str, Columns], heads: Heads) -> list[Block]:
        factor, unit = shown_per_head(series.unit, heads.covariate)
        population = (self.times, heads.past_population[series.row])
        per_head = (self.times, heads.past_per_head[series.row])
        rows: list[dict[str, str | Cell]] = []
        for name, plan in plans.items():
            by_year = highest_of_each_year(plan)
            for year in milestones(list(by_year))[1:] if len(plans) == 1 < len(by_year) else [max(by_year)]:
                at = {heading: column[by_year[year]] for heading, column in plan.items()}
                people = at["population-lo-80"], at["population-hi-80"]
                use = factor * at["per_head-lo-80"], factor * at["per_head-hi-80"]
                rows.append(
                    {
                        "Year": f"{year}, {name}" if len(plans) > 1 else str(year),
                        "Population": Cell.of(at["population"], number),
                        "Its 80% range": Cell(
                            "given" if people[0] == people[1] else range_text(*people), people[0]
                        ),
                        f"Use ({unit})": Cell.of(factor * at["per_head"], number),
                        f"80% range ({unit})": Cell(range_text(*use), use[0]),
                    }
                )
        grid = self.panel.grid
        people_figure = figures.path(population, plans, "population", 1, "Population", grid)
        use_figure = figures.path(per_head, plans, "per_head", factor, unit, grid)
        return [
            Chart("population", "Population", people_figure, half=True),
            Chart("per-head", "Use per head", use_figure, half=True),
            Table(
                "The two paths", rows, "Population times use per head is the forecast, before any new load."
            ),
        ]


def _growth_table(reasoning: Columns) -> Table:
    headings = {"growth": "Volume", "population": "Population", "per_head": "Use per head"}
    shown = {name: title for name, title in headings.items() if f"{name}_percent" in reasoning}
    past = {title: Cell.of(reasoning[f"past_{name}_percent"][0], rate_text) for name, title in shown.items()}
    rows: list[dict[str, str | Cell]] = [{"Period": "The record", **past}]
    for row, scenario in enumerate(reasoning["scenario"]):
        low, high = (reasoning[f"growth_percent-{side}-80"][row] for side in ("lo", "hi"))
        volume, *parts = (
            (title, Cell.of(reasoning[f"{name}_percent"][row], rate_text)) for name, title in shown.items()
        )
        bounds = Cell(f"{rate_text(low)} to {rate_text(high)}" if np.isfinite(high) else "n/a", high)
        rows.append(dict([("Period", f"The plan, {scenario}"), volume, ("80% range", bounds), *parts]))
    caption = (
        "The record's is a line through the logarithms. The plan's leads from the last reading to its end."
    )
    return Table("Growth a year", rows, caption)


def _weight_table(weights: Columns, is_stated: bool) -> Table:
    years = years_of(weights["ds"])
    shown_years = dict.fromkeys(np.quantile(years, [0, 0.5, 1], method="lower").tolist())
    rows: list[dict[str, str | Cell]] = []
    for model in sorted(
        set(weights["model"]), key=lambda name: (-weights["weight"][weights["model"] == name][-1], name)
    ):
        own = weights["model"] == model
        if weights["weight"][own].max() >= _LEAST_WEIGHT:
            means = {str(year): weights["weight"][own & (years == year)].mean() for year in shown_years}
            cells = {year: Cell.of(weight, percent) for year, weight in means.items()}
            rows.append({"Model": model, "Assumes": _ASSUMES.get(family(model), ""), **cells})
    caption = (
        "A model's weight follows its past errors at about that many years ahead, here and in other regions."
    )
    if is_stated:
        caption += (
            " Any stated growth or use per head replaces their forecast, and keeps its range in proportion."
        )
    return Table("The models' weights", rows, caption)
