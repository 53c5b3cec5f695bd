"""A plan beside the traditional methods, and how each of them did from earlier origins."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from watercast.core.words import number, percent
from watercast.report.blocks import Block, Cell, Section, Table, Text
from watercast.report.phrases import counted
from watercast.report.plan_rows import by_scenario, highest_of_each_year, with_unit, year_cell, years_of
from watercast.report.series import Columns, ReportSeries, Rows
from watercast.report.topic import Topic

_TITLES = {
    "forecast": "This plan",
    "models": "The models alone",
    "unit-load": "Unit load",
    "straight-line": "Straight line",
    "constant-growth": "Constant growth",
}


class MethodsCompared(Topic):
    """`table`, `methods` and `record` are plan.csv, methods.csv and track_record.csv."""

    def __init__(self, table: pd.DataFrame, methods: pd.DataFrame, record: pd.DataFrame, peak: float) -> None:
        self.methods = Rows(methods.assign(limit=table["capacity"].to_numpy() / peak))
        self.record, self.all_records = Rows(record), record

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if series not in self.methods:
            return
        plans = by_scenario(self.methods[series])
        blocks: list[Block] = [_outcomes(series, plans)]
        if series in self.record:
            horizon = len(set(years_of(self.methods[series]["ds"])))
            blocks += [Text(_verdict(self.record[series], horizon)), _errors(self.record[series])]
        else:
            blocks.append(Text("The record is too short to test any method on it."))
        yield Section("Beside the traditional methods", blocks)

    def across(self, ranked: list[ReportSeries]) -> Iterator[Section]:
        if self.all_records.empty:
            return
        groups = self.all_records.groupby(["years_ahead", "method"], sort=False)
        typical = (
            groups[["error_percent", "bias_percent"]]
            .median()
            .assign(
                origins=groups["origins"].sum(),
                coverage_80=groups["coverage_80"].mean(),
                series=groups.size(),
            )
        )
        common = typical[typical["series"] * 2 >= typical["series"].max()].reset_index()
        table = _errors({name: column.to_numpy() for name, column in common.items()})
        caption = "The median region's mean absolute error, in per cent of what was then read."
        yield Section("How the methods did from earlier years", [Table("", table.rows, caption)])


def _outcomes(series: ReportSeries, plans: dict[str, Columns]) -> Table:
    """Each method's forecast for the last year, and its first year over capacity."""
    rows: dict[str, dict[str, str | Cell]] = {}
    for name, plan in plans.items():
        last, at = highest_of_each_year(plan).popitem()
        suffix = f", {name}" if len(plans) > 1 else ""
        for method, title in _TITLES.items():
            values = plan[method]
            if np.isnan(values[at]) or (method == "models" and np.allclose(values, plan["forecast"])):
                continue
            row = rows.setdefault(method, {"Method": title})
            row[with_unit(f"{last}{suffix}", series.unit)] = Cell.of(values[at], number)
            if np.isfinite(plan["limit"]).any():
                over = years_of(plan["ds"])[values > plan["limit"]]
                row[f"Over capacity{suffix}"] = year_cell(over[0] if len(over) else np.nan, last)
    caption = (
        "Unit load is the population times the latest use per head. The other two are least-squares lines "
        "through the readings and through their logarithms. Any new load is added to each."
    )
    return Table("Forecasts", list(rows.values()), caption)


def _verdict(record: Columns, horizon: int) -> str:
    ours = np.flatnonzero(record["method"] == "forecast")[-1]
    years, bias = record["years_ahead"][ours], record["bias_percent"][ours]
    text = (
        f"From {counted(record['origins'][ours], 'earlier origin')}, the models' forecast for "
        f"{counted(years, 'year')} ahead was off by {record['error_percent'][ours]:.1f}% on average, and "
        f"{abs(bias):.1f}% too {'high' if bias > 0 else 'low'} on balance."
    )
    if years < horizon - 1:
        text += (
            " The record is too short to test the whole plan, so its later ranges rest on the growth model."
        )
    return text


def _errors(record: Columns) -> Table:
    """A row for each number of years ahead."""
    rows: dict[int, dict[str, str | Cell]] = {}
    for index in np.argsort(record["years_ahead"], kind="stable"):
        years, method = record["years_ahead"][index], record["method"][index]
        row = rows.setdefault(years, {"Ahead": counted(years, "year")})
        error = Cell.of(record["error_percent"][index], lambda value: f"{value:.1f}%".replace("nan%", "n/a"))
        if method == "forecast":
            row["Tests"] = Cell.of(record["origins"][index], "{:,}".format)
            row["In the 80% range"] = Cell.of(record["coverage_80"][index], percent)
        row["The models" if method == "forecast" else _TITLES[method]] = error
    caption = (
        "Mean absolute errors, in per cent of what was then read. Each forecast used only earlier readings. "
        "Any drivers that are given were taken as they turned out. Tests from nearby years are much alike."
    )
    return Table("Errors from earlier origins", list(rows.values()), caption)
