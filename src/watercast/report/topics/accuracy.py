"""A backtest's scores, and how far they can be relied on."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from watercast.core.arrays import median, safe_divide
from watercast.core.panel import Panel
from watercast.core.words import percent
from watercast.engine.settings import PipelineSettings
from watercast.metrics.significance import CONFIDENCE, Comparison
from watercast.metrics.wording import score_text
from watercast.report.blocks import Block, Cell, Chart, Fact, Facts, Section, Table, Text
from watercast.report.figures import errors
from watercast.report.phrases import counted, naive_phrase, saved_heading, saving, than
from watercast.report.series import ReportSeries, Rows, amount
from watercast.report.topic import Concern, Severity, Topic
from watercast.report.topics.skill import Losses, conclusion, interval, tests_table, verdict
from watercast.uncertainty import LEVELS

_SCORES = {"mae": "MAE", "rmse": "RMSE", "mape": "MAPE (%)", "r2": "R²", "mase": "MASE", "crps": "CRPS"}
_OF_FLOWS = {"mae": "MAE", "rmse": "RMSE", "nse": "NSE", "kge": "KGE", "bias": "Volume bias", "crps": "CRPS"}
_IN_UNITS = ("mae", "rmse", "crps")
_MEANINGS = {
    "mae": "MAE is the mean absolute error, and RMSE weighs large errors more.",
    "mase": "MASE is the MAE over that of the naive forecast in the earlier history.",
    "nse": "NSE and KGE are the Nash-Sutcliffe and Kling-Gupta efficiencies; 1 is perfect.",
    "bias": "A positive bias is too much water.",
    "crps": "CRPS is the error of the whole distribution, which only the combined forecast has; that of a "
    "single model would equal its MAE.",
}
_NARROW = 0.65  # the coverage of an 80% interval below which it misleads
_MOST_DRAWN = 30  # series in one chart


class Accuracy(Topic):
    """The tables are a `Backtest`'s. Its `hydrological` series get hydrologists' scores."""

    def __init__(
        self,
        panel: Panel,
        settings: PipelineSettings,
        table: pd.DataFrame,
        scores: pd.DataFrame,
        summary: pd.DataFrame,
        hydrological: Collection[str],
    ) -> None:
        self.panel, self.span, self.summary = panel, settings.horizon.span, summary
        self.hydrological = hydrological
        self.naive = naive_phrase(panel, settings.days_off)
        self.models = [expert.name for expert in settings.experts]
        self.losses = Losses(table, panel.ids, self.models)
        self.scores = Rows(scores)
        self.scored = scores[(scores["model"] == "forecast") & (scores["n"] > 0)]
        self.own = Rows(self.scored)
        self.same_unit = len(set(panel.units)) == 1
        self.skills = {
            s: self.losses.against("naive", s.row) for s in ReportSeries.each(panel) if s in self.own
        }

    def answer(self) -> Iterator[Block]:
        if not self.skills:
            yield Text("No forecast has a reading to be scored against.", "lead")
            return
        means = self.scored.mean(numeric_only=True)
        if self.same_unit:
            error, scope = amount(means["mae"], self.panel.units[0]), "on average over the series"
        else:
            levels = self.losses.level[[series.row for series in self.skills]]
            error = percent(float(median(safe_divide(self.scored["mae"].to_numpy(), levels))))
            scope = "of its level for the median series"
        yield from self._in_words(error, scope, self.losses.pooled("naive", self.same_unit), means)

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        if series not in self.skills:
            return {}
        row, skill = self.own.only(series), self.skills[series]
        return {
            "MAE": Cell.of(row["mae"], series.amount),
            saved_heading(self.naive): Cell.of(skill.skill, percent),
            "Verdict": verdict(skill),
            **{f"In {level}% interval": Cell.of(row[f"coverage_{level}"], percent) for level in LEVELS},
        }

    def concerns(self, series: ReportSeries) -> Iterator[Concern]:
        if series not in self.skills:
            yield Concern(Severity.FAILURE, "nothing to score")
            return
        skill, covered = self.skills[series], self.own.only(series)["coverage_80"]
        if skill.skill <= -0.005:
            yield Concern(
                Severity.DOUBT if skill.significant else Severity.NOTICE, than(skill.skill, self.naive)
            )
        if covered < _NARROW:
            yield Concern(Severity.DOUBT, f"the 80% interval held {percent(covered)}")

    def across(self, ranked: list[ReportSeries]) -> Iterator[Section]:
        if not self.skills:
            return
        pooled = {model: self.losses.pooled(model, self.same_unit) for model in self.models}
        remark = (
            ""
            if self.same_unit
            else "Each series' errors are divided by its mean level, as the units differ."
        )
        blocks: list[Block] = [tests_table(pooled, self.naive, remark)]
        skills = [
            (s.name, self.skills[s]) for s in ranked if s in self.skills and np.isfinite(self.skills[s].skill)
        ]
        if skills:
            caption = f"Lines are {percent(CONFIDENCE)} confidence intervals, where one can be stated."
            if len(skills) > _MOST_DRAWN:
                caption += f" These are the overview's first {_MOST_DRAWN} of {len(skills):,} series."
            blocks.append(
                Chart(
                    "skill", "Skill by series", errors.skill(dict(skills[:_MOST_DRAWN]), self.naive), caption
                )
            )
        unit = self.panel.units[0] if self.same_unit else None
        shown = _OF_FLOWS if len(self.hydrological) == len(self.panel.ids) else _SCORES
        remark = "Means over the series that each model was scored on. "
        blocks.append(_score_table(self.summary, shown, unit, remark))
        yield Section("All series together", blocks)

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if series not in self.skills:
            yield Section(
                "Accuracy", [Text("No forecast of this series has a reading to be scored against.", "lead")]
            )
            return
        row = self.own.only(series)
        comparisons = {model: self.losses.against(model, series.row) for model in self.models}
        shown = _OF_FLOWS if series.name in self.hydrological else _SCORES
        blocks = [
            *self._in_words(series.amount(row["mae"]), "on average", self.skills[series], row),
            tests_table(comparisons, self.naive),
            _score_table(self.scores[series], shown, series.unit),
        ]
        yield Section("Accuracy", blocks)

    def _in_words(
        self, error: str, scope: str, skill: Comparison, scores: Mapping[str, Any]
    ) -> Iterator[Block]:
        text = (
            f"Forecasts up to {self.span} ahead were off by {error} {scope}. {conclusion(skill, self.naive)}"
        )
        bounded = np.isfinite(skill.low)
        detail = f"{percent(CONFIDENCE)} interval: {interval(skill)}" if bounded else verdict(skill)
        facts = [
            Fact("Mean absolute error", error, f"over {counted(skill.origins, 'origin')}"),
            Fact(f"Against {self.naive}", saving(skill.skill), detail),
        ]
        if np.isfinite(scores["coverage_80"]):
            text += f" The 80% interval held {percent(scores['coverage_80'])} of the readings."
            facts += [
                Fact(f"Inside the {level}% interval", percent(scores[f"coverage_{level}"]), "of the readings")
                for level in LEVELS
            ]
        yield Text(text, "lead")
        yield Facts(facts)


def _score_table(
    scores: Mapping[str, Any], shown: Mapping[str, str], unit: str | None, remark: str = ""
) -> Table:
    """`shown` gives the heading of each score. Without one unit (None), those in a unit are left out."""
    headings = {
        name: f"{heading} ({unit})" if unit and name in _IN_UNITS else heading
        for name, heading in shown.items()
        if unit is not None or name not in _IN_UNITS
    }
    rows: list[dict[str, str | Cell]] = [
        {
            "Model": "Forecast, combined" if model == "forecast" else model,
            **{heading: score_cell(name, scores[name][index]) for name, heading in headings.items()},
        }
        for index, model in enumerate(scores["model"])
        if np.isfinite(scores["mae"][index])
    ]
    legend = " ".join(meaning for name, meaning in _MEANINGS.items() if name in headings)
    return Table("Scores by model", rows, f"{remark}{legend} n/a is undefined; scores.csv says why.")


def score_cell(name: str, value: float) -> Cell:
    """A score as a table shows it."""
    return Cell(score_text(name, value), value)
