"""A backtest of a river or a sewer, as hydrologists judge it: by lead, by size of flow, and in a flood."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from watercast.core.panel import Panel
from watercast.core.words import number
from watercast.metrics.wording import score_text
from watercast.report.blocks import Block, Cell, Chart, Fact, Facts, Section, Table
from watercast.report.figures.flows import efficiency_by_lead, flood_hydrograph, flow_duration, share_above
from watercast.report.figures.leads import Leads
from watercast.report.figures.rain import RainAbove
from watercast.report.phrases import at, fine_percent
from watercast.report.series import Columns, ReportSeries, Rows, heading, wall_clock
from watercast.report.topic import Topic
from watercast.report.topics.accuracy import score_cell
from watercast.report.topics.flows import dry_remark

_FACTS = {
    "nse": ("NSE", "Nash-Sutcliffe; 1 is perfect"),
    "kge": ("KGE", "Kling-Gupta; 1 is perfect"),
    "log_nse": ("NSE of logarithms", "which weighs low flows"),
    "bias": ("Volume bias", "positive is too much water"),
}
_BY_FLOW = {
    "bias": "Volume bias",
    "persistence_skill": "Gain on persistence",
    "coverage_80": "In 80% interval",
}
_PERSISTENCE = "The gain is the share of the absolute error of repeating the last reading that is saved."
_MOST_FORECASTS = 7  # drawn over one flood
_LEAST_MARGIN = 7  # steps of readings that are drawn on each side of a flood


class FlowSkill(Topic):
    """The tables are a `Backtest`'s. Nothing is said of a series that is not among the `hydrological`."""

    def __init__(
        self,
        panel: Panel,
        hydrological: Collection[str],
        rain: RainAbove,
        table: pd.DataFrame,
        lead_scores: pd.DataFrame,
        flow_scores: pd.DataFrame,
    ) -> None:
        self.panel, self.rain = panel, rain
        table = table[table["unique_id"].isin(hydrological)]
        self.rows = Rows(table.assign(cutoff=table["cutoff"].astype("int64")))  # a local time may repeat
        self.by_lead = Rows(lead_scores)
        self.by_flow = Rows(flow_scores[flow_scores["unique_id"].isin(hydrological) & (flow_scores["n"] > 0)])

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        if series not in self.by_flow:
            return {}
        overall = self.by_flow.only(series)
        return {"NSE": score_cell("nse", overall["nse"]), "KGE": score_cell("kge", overall["kge"])}

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if series not in self.by_flow:
            return
        overall, rows = self.by_flow.only(series), self.rows[series]
        facts = [
            Fact(label, score_text(name, overall[name]), detail) for name, (label, detail) in _FACTS.items()
        ]
        blocks = [
            Facts(facts),
            self._flood(series, rows),
            self._by_lead(series),
            *self._duration(series, rows),
            self._by_flow(series),
        ]
        yield Section("High and low flows", blocks)

    def _flood(self, series: ReportSeries, rows: Columns) -> Block:
        """The highest reading that was forecast, with the forecasts whose horizons held it."""
        grid, peak_time = self.panel.grid, rows["ds"][np.nanargmax(rows["y"])]
        cutoffs = np.unique(rows["cutoff"][rows["ds"] == peak_time])
        chosen = cutoffs[np.unique(np.linspace(0, len(cutoffs) - 1, _MOST_FORECASTS).round().astype(int))]
        forecasts = [
            {name: each[rows["cutoff"] == cutoff] for name, each in rows.items()} for cutoff in chosen
        ]

        times, margin = wall_clock(self.panel.times), max(len(forecasts[0]["ds"]) // 2, _LEAST_MARGIN)
        (covered,) = np.nonzero((times >= forecasts[0]["ds"][0]) & (times <= forecasts[-1]["ds"][-1]))
        shown = slice(max(covered[0] - margin, 0), covered[-1] + margin + 1)
        read = {"ds": times[shown], "y": self.panel.values[series.row, shown]}
        caption = (
            f"The highest reading that was scored is {series.amount(np.nanmax(rows['y']))}, "
            f"{at(peak_time, grid.step)}. Each forecast of it starts at a dotted line."
        )
        chart = Chart(
            "hydrograph", "The highest flow", flood_hydrograph(series, read, forecasts, grid), caption
        )
        return self.rain.added_to(chart, series)

    def _by_lead(self, series: ReportSeries) -> Block:
        scores = self.by_lead[series]
        leads = Leads(scores["lead"], self.panel.grid.step, len(scores["lead"]))
        caption = f"{_PERSISTENCE} lead_scores.csv has the figures."
        return Chart(
            "skill-by-lead", "Skill by lead time", efficiency_by_lead(scores, leads), caption, half=True
        )

    def _duration(self, series: ReportSeries, rows: Columns) -> Iterator[Block]:
        is_read = np.isfinite(rows["y"])
        readings, medians = rows["y"][is_read], rows["forecast"][is_read]
        if not (readings > 0).any():
            return
        caption = f"Over the same times, at all leads.{dry_remark(readings)}"
        if (readings <= 0).any() or (medians <= 0).any():
            caption += f" The forecast was zero {fine_percent(1 - share_above(medians, 0))} of the time."
        figure = flow_duration(series, {"Readings": readings, "Forecasts": medians})
        yield Chart("flow-duration", "How often each flow is passed", figure, caption, half=True)

    def _by_flow(self, series: ReportSeries) -> Block:
        scores = self.by_flow[series]
        rows: list[dict[str, str | Cell]] = [
            {
                "Flows": flows.capitalize() + _limits(scores["above"][index], scores["up_to"][index], series),
                "Readings": Cell.of(scores["n"][index], "{:,}".format),
                heading("MAE", series.unit): Cell.of(scores["mae"][index], number),
                **{title: score_cell(name, scores[name][index]) for name, title in _BY_FLOW.items()},
            }
            for index, flows in enumerate(scores["flows"])
        ]
        caption = (
            "High flows are the highest 10% of the whole record, and low flows the lowest 30%. They are told "
            "by the reading, so even a sound forecast is too low in high flows, and too high in low ones."
        )
        return Table("Scores by size of flow", rows, caption)


def _limits(above: float, up_to: float, series: ReportSeries) -> str:
    """Such as ": above 12.5 m3/s"; nothing for a band without limits."""
    if np.isnan(above):
        return "" if np.isnan(up_to) else f": up to {series.amount(up_to)}"
    if np.isnan(up_to):
        return f": above {series.amount(above)}"
    return f": {number(above)} to {series.amount(up_to)}"
