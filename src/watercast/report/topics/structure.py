"""What each series is like."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from watercast.core.panel import Panel
from watercast.core.words import number, percent
from watercast.report.blocks import Block, Cell, Chart, Fact, Facts, Section, Text
from watercast.report.figures import regions
from watercast.report.figures.thinning import outline, thinned
from watercast.report.phrases import counted, moment
from watercast.report.plan_rows import rate_text
from watercast.report.series import ReportSeries, Rows, wall_clock
from watercast.report.topic import Concern, Severity, Topic

_MOST = 40  # series in one chart
_INDICATORS = {
    "autocorrelation": "Lag-1 autocorrelation",
    "change_rate": "Volatility (mean size of a step)",
    "cv": "Coefficient of variation",
}
_WHY = {
    "rf": "its random forest, as the autocorrelation is strong",
    "vr-sa": "its vote of three tree models, as the autocorrelation is weak",
}


def _shown(name: str, value: float) -> str:
    return (
        "n/a"
        if np.isnan(value)
        else f"{value:.2f}"
        if name == "autocorrelation"
        else f"{number(100 * value)}%"
    )


class Structure(Topic):
    """`table` is structure.csv."""

    def __init__(self, panel: Panel, table: pd.DataFrame) -> None:
        self.panel, self.table, self.rows, self.times = panel, table, Rows(table), wall_clock(panel.times)

    def answer(self) -> Iterator[Block]:
        table = self.table
        rising, falling = ((table["trend"] == way).sum() for way in ("rising", "falling"))
        yield Text(
            f"Of {len(table):,} series, {rising:,} rise and {falling:,} fall clearly. "
            f"{(table['seasons'] != '').sum():,} repeat with a season, and "
            f"{(table['level_shifts'] > 0).sum():,} have shifted level.",
            "lead",
        )

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        row = self.rows.only(series)
        cells: dict[str, str | Cell] = {
            title: Cell(_shown(name, row[name]), row[name]) for name, title in _INDICATORS.items()
        }
        trend = rate_text(row["trend_percent"]) + (" (unclear)" if row["trend"] == "none" else "")
        paper = {"The paper's rule": row["paper_model"]} if row["paper_model"] else {}
        return {
            "Trend a year": Cell(trend.replace("n/a (unclear)", "n/a"), row["trend_percent"]),
            **cells,
            "Seasons": row["seasons"] or "none",
            "Models": row["recommended"],
            **paper,
        }

    def concerns(self, series: ReportSeries) -> Iterator[Concern]:
        row = self.rows.only(series)
        if row["readings"] < 3:
            yield Concern(Severity.FAILURE, "Fewer than three values")
        if row["level_shifts"]:
            yield Concern(Severity.NOTICE, counted(row["level_shifts"], "level shift"))

    def across(self, ranked: list[ReportSeries]) -> Iterator[Section]:
        shown = self.table.head(_MOST)
        caption = "Bars are 95% ranges."
        if len(self.table) > _MOST:
            caption += f" These are the first {_MOST} series."
        charts = []
        for name, title in _INDICATORS.items():
            factor, unit = (1, "") if name == "autocorrelation" else (100, " (%)")
            figure = regions.indicator(shown, name, title + unit, factor)
            charts.append(Chart(name.replace("_", "-"), title, figure, caption, half=True))
        yield Section("Structure across the series", charts)

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        row, values = self.rows.only(series), self.panel.values[series.row]
        facts = [
            Fact(
                title,
                _shown(name, row[name]),
                "95% range: {} to {}".format(*(_shown(name, row[name + end]) for end in ("_lo", "_hi"))),
            )
            for name, title in _INDICATORS.items()
        ]
        trend = [f"{row['trend_percent' + end]:+.2f}%".replace("+nan%", "n/a") for end in ("", "_lo", "_hi")]
        facts.insert(0, Fact("Trend a year", trend[0], f"95% range: {trend[1]} to {trend[2]}"))
        for name in ("daily", "weekly", "annual", "other"):
            if np.isfinite(strength := row[f"{name}_strength"]):
                facts.append(
                    Fact(f"{name.capitalize()} season", percent(strength), "of the swing around the trend")
                )
        recommendation = f" Recommended: {row['recommended']}." if row["recommended"] else ""
        if row["paper_model"]:
            recommendation += (
                f" The sewage paper's rule picks {row['paper_model']}, {_WHY[row['paper_model']]}."
            )
        blocks: list[Block] = [Text(row["reason"] + recommendation, "lead"), Facts(facts)]
        if np.isfinite(values).any():
            kept = outline(values, series.points)
            marks = [row["shift_time"]] if row["level_shifts"] else []
            caption = "".join(
                f"The dotted line is the largest level shift: {series.amount(row['shift_size'])}, "
                f"{moment(time, self.panel.grid.step)}. "
                for time in marks
            )
            figure = regions.history(series, self.times[kept], values[kept], marks, self.panel.grid)
            blocks.append(
                Chart("readings", "The readings", figure, caption + thinned(len(values), series.points))
            )
        yield Section("Structure", blocks)
