"""The forecast in plain words: how much, when the peak comes, and how far to trust it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from watercast.analysis.total_column import find_total_row
from watercast.core.arrays import safe_divide
from watercast.core.panel import Panel
from watercast.core.words import number, percent
from watercast.engine.settings import PipelineSettings
from watercast.report.blocks import Block, Cell, Chart, Fact, Facts, Section, Text
from watercast.report.figures.errors import by_origin
from watercast.report.figures.forecasts import mean_differs, outlook
from watercast.report.figures.rain import RainAbove
from watercast.report.phrases import at, counted, length, moment, naive_phrase, saved_heading, saving, than
from watercast.report.series import Columns, ReportSeries, Rows, amount
from watercast.report.topic import Concern, Severity, Topic
from watercast.report.topics.quality import Quality
from watercast.uncertainty import LEVELS
from watercast.uncertainty.levels import bound_names

_WORSE = -0.05  # a skill below this is worth a look
_LARGE_ERROR = 0.25  # of the mean forecast


@dataclass(frozen=True, eq=False)
class ForecastSummary(Topic):
    """The tables are a `Forecast`'s; `quality` ends at the origin."""

    panel: Panel
    settings: PipelineSettings
    quality: Quality
    table: pd.DataFrame
    summary: pd.DataFrame
    past_errors: pd.DataFrame
    rain: RainAbove

    def answer(self) -> Iterator[Block]:
        summary, step = self._summary, self.panel.grid.step
        which = f"the {len(summary):,} series" + (
            "" if len(summary) == len(self.panel.ids) else " with a forecast"
        )
        sentences, facts = [], []
        parts = summary[summary["unique_id"] != self._total_column]
        if len(parts) and parts["volume"].notna().all() and parts["volume_unit"].nunique() == 1:
            if len(parts) < len(summary):
                which = f"the {len(parts):,} series that add up to {self._total_column}"
            volume = amount(parts["volume"].sum(), parts["volume_unit"].iloc[0])
            sentences.append(f"Over {self._period}, expect {volume} in all from {which}.")
            facts.append(Fact("Expected volume", volume, f"the sum of {which}"))
        if summary["unit"].nunique() > 1:
            sentences.append("The series are in different units, so each has its own answer below.")
        elif summary["peak"].notna().any():
            top = summary.loc[summary["peak"].idxmax()]
            peak = amount(top["peak"], top["unit"])
            sentences.append(
                f"The highest peak is {peak}, for {top['unique_id']} {at(top['peak_time'], step)}."
            )
            facts.append(Fact("Highest peak", peak, f"{top['unique_id']}, {moment(top['peak_time'], step)}"))
        if summary["share"].notna().any():
            share = percent(summary["share"].median())
            sentences.append(f"For the median series, such forecasts have been off by {share} of its level.")
            facts.append(Fact("Usual error", share, "of the mean forecast, for the median series"))
        if len(skills := summary["skill"].dropna()):
            sentences.append(f"They beat {self._naive} on {(skills > 0).sum():,} of {len(skills):,} series.")
            facts.append(Fact(f"Against {self._naive}", saving(skills.median()), "for the median series"))
        elif summary["mae"].isna().all():
            sentences.append("There is too little history to say how far off such forecasts have been.")
        yield Text(" ".join(sentences), "lead")
        yield Facts(facts)

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        if series not in self._rows:
            return {}
        row = self._figures.only(series)
        peak_time = Cell("n/a", np.nan)
        if np.isfinite(row["peak"]):
            peak_time = Cell(moment(row["peak_time"], self.panel.grid.step), row["peak_time"].astype(float))
        volume = {"Volume": Cell(amount(row["volume"], row["volume_unit"]), row["volume"])}
        return {
            **(volume if self._has_volumes else {"Mean": Cell.of(row["mean"], series.amount)}),
            "Peak": Cell.of(row["peak"], series.amount),
            "Peak time": peak_time,
            "Usual error": Cell.of(row["mae"], series.amount),
            saved_heading(self._naive): Cell.of(row["skill"], percent),
        }

    def concerns(self, series: ReportSeries) -> Iterator[Concern]:
        if series not in self._rows:
            yield Concern(Severity.FAILURE, "no forecast")
            return
        row = self._figures.only(series)
        if row["skill"] < _WORSE:
            yield Concern(Severity.DOUBT, than(row["skill"], self._naive))
        elif row["naive_mae"] == 0 and row["mae"] > 0:
            yield Concern(Severity.DOUBT, f"{self._naive} had no error")
        if row["share"] > _LARGE_ERROR:
            yield Concern(Severity.DOUBT, f"usually off by {percent(row['share'])}")
        if np.isnan(self._rows[series]["forecast-lo-80"]).all():
            yield Concern(Severity.NOTICE, "no intervals")

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if series not in self._rows:
            yield Section(
                "Forecast",
                [Text("This series has no forecast. The reason is under Left out, below.", "lead")],
            )
            return
        rows, past_errors, grid = self._rows[series], self._past_errors[series], self.panel.grid
        steps, known = len(rows["ds"]), np.isfinite(past_errors["mae"])
        recent = self.quality.readings(series, max(2 * steps, 36))
        caption = f"{self._how_to_read(rows)} {recent.caveats(series.points)}"
        if steps > series.points:
            caption += " The forecast is thinned in the same way."
        figure = outlook(series, recent, rows, grid, self.settings.levels)
        blocks = [
            *self._in_words(series, self._figures.only(series), int(known.sum())),
            self.rain.added_to(
                Chart("forecast", "Recent readings and the forecast", figure, caption), series
            ),
        ]
        if known.sum() > 1:
            errors = by_origin(series, {name: column[known] for name, column in past_errors.items()}, grid)
            caption = f"Measured against the readings that cleaning kept; naive is {self._naive}."
            blocks.append(Chart("track", "How far off the same method was at past origins", errors, caption))
        yield Section("Forecast", blocks)

    def _how_to_read(self, rows: Columns) -> str:
        if np.isnan(rows["forecast-lo-80"]).all():
            return "There are no intervals: the history is too short to measure past errors."
        narrowest, widest = min(self.settings.levels), max(self.settings.levels)
        if narrowest == widest:
            text = f"The band should hold {widest:g}% of the readings."
        else:
            text = (
                f"The darkest band should hold {narrowest:g}% of the readings, and the lightest {widest:g}%."
            )
        if mean_differs(rows):
            text += " The forecast is the median. The mean differs from it, and is what adds up to a total."
        return text

    def _highest_values(self, series: ReportSeries, row: dict[str, Any]) -> tuple[str, list[Fact]]:
        """The end of the sentence on what to expect, and its fact: the peak, or else the highest bound."""
        step = self.panel.grid.step
        if np.isfinite(row["peak"]):
            peak, time = series.amount(row["peak"]), row["peak_time"]
            return f", with a peak of {peak} {at(time, step)}", [Fact("Peak", peak, moment(time, step))]
        level = max(LEVELS)
        _, upper_bound = bound_names(level)
        highest = np.fmax.reduce(self._rows[series][upper_bound])
        if not highest > row["mean"]:
            return "", []
        reach = series.amount(highest)
        return f". A reading may reach {reach}", [
            Fact("May reach", reach, f"the top of the {level:g}% interval")
        ]

    def _in_words(self, series: ReportSeries, row: dict[str, Any], origins: int) -> Iterator[Block]:
        level = series.amount(row["mean"])
        if np.isfinite(row["volume"]):
            volume = amount(row["volume"], row["volume_unit"])
            expected = f"{volume}, a mean of {level}"
            facts = [Fact("Expected volume", volume, f"a mean of {level}")]
        else:
            expected = f"a mean of {level}"
            facts = [Fact("Expected mean", level, f"over {self.settings.horizon.span}")]
        if self.settings.horizon.slots > 1:
            clause, highest_facts = self._highest_values(series, row)
            expected += clause
            facts += highest_facts
        text = f"Over {self._period}, expect {expected}. "
        if len(self._rows[series]["ds"]) < len(self._positions):
            text += "That leaves out the times at which this series is never read. "
        if origins:
            error, past = series.amount(row["mae"]), counted(origins, "past forecast")
            text += f"Such forecasts have been off by {error} on average"
            share = f"{percent(row['share'])} of the mean, " if np.isfinite(row["share"]) else ""
            facts.append(Fact("Usual error", error, f"{share}over {past}"))
            if np.isfinite(row["skill"]):
                text += f": {than(row['skill'], self._naive)}."
                detail = f"which was off by {series.amount(row['naive_mae'])}"
                facts.append(Fact(f"Against {self._naive}", saving(row["skill"]), detail))
            else:
                text += f"; {self._naive} had no error." if row["naive_mae"] == 0 else "."
            if series.name in self.rain.hydrological:
                text += " Errors are larger than that in high flows."
        else:
            text += "There is too little history to say how far off such forecasts have been."
        yield Text(text, "lead")
        yield Facts(facts)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        """With `skill`, and the error as a `share` of the level where that means something.

        `peak` is the highest median. It is NaN where that would mislead: at zero or below the mean, as when a
        pump is more likely off than on at every step, or a flood is possible but not likely.
        """
        summary = self.summary
        # Rounding leaves a trace of error on a constant series.
        summary = summary.assign(mae=summary["mae"].mask(summary["mae"] < 1e-9 * summary["mean"].abs(), 0))
        lowest = self.table.groupby("unique_id", sort=False)["forecast"].min().to_numpy()
        from_zero = (lowest >= 0) & ~summary["unit"].str.contains("°|^[CF]$")
        shown_as_mean = summary["peak"].map(number) == summary["mean"].map(number)
        is_peak = (summary["peak"] != 0) & ((summary["peak"] > summary["mean"]) | shown_as_mean)
        return summary.assign(
            peak=summary["peak"].where(is_peak),
            skill=1 - safe_divide(summary["mae"], summary["naive_mae"]),
            share=safe_divide(summary["mae"], summary["mean"].where(from_zero)),
        )

    @cached_property
    def _has_volumes(self) -> bool:
        return bool(self.summary["volume"].notna().all())

    @cached_property
    def _positions(self) -> range:
        """The whole horizon, on the panel's grid."""
        origin = len(self.quality.times)
        return range(origin, self.settings.horizon.after(origin))

    @cached_property
    def _period(self) -> str:
        grid, span = self.panel.grid, length(1, self.settings.horizon.span)
        return f"the {span} from {moment(grid.time(self._positions.start), grid.step)}"

    @cached_property
    def _naive(self) -> str:
        return naive_phrase(self.panel, self.settings.days_off)

    @cached_property
    def _rows(self) -> Rows:
        """The forecasts, with any readings that came after the origin as `y`."""
        panel, table = self.panel, self.table
        rows = pd.Index(panel.ids).get_indexer(table["unique_id"])
        positions = panel.times.get_indexer(table["ds"])
        return Rows(table.assign(y=np.where(positions >= 0, panel.values[rows, positions], np.nan)))

    @cached_property
    def _figures(self) -> Rows:
        return Rows(self._summary)

    @cached_property
    def _past_errors(self) -> Rows:
        return Rows(self.past_errors)

    @cached_property
    def _total_column(self) -> str | None:
        """The series that is the sum of the others, and must not be added to them."""
        row = find_total_row(self.panel, self.panel.grid.position(self.table["ds"].min()))
        return None if row is None else self.panel.ids[row]
