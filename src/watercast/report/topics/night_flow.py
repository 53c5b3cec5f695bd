"""Night flows: which districts lose most, and how small a burst each can show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watercast.core.arrays import Floats
from watercast.core.words import percent
from watercast.monitoring.detectable import WITHIN_HOURS
from watercast.monitoring.leakage import Leakage
from watercast.report.blocks import Block, Cell, Chart, Fact, Facts, Section, Table, Text
from watercast.report.figures.alerts import night_flow
from watercast.report.series import ReportSeries, Times, amount, wall_clock
from watercast.report.topic import Topic

_MOST_ROWS = 200
_RANKING = (
    "Night flow is the lowest hour before 07:00, as the median of the last seven dry nights. Its best is the "
    "lowest such week of the past year. Part of an excess may be the season's use."
)
_SMALLEST = (
    "The smallest burst that is flagged so soon after four of five start times, judged on the last two weeks."
)


@dataclass(frozen=True, eq=False)
class NightFlow(Topic):
    """`last_days` limits the charts."""

    leakage: Leakage
    last_days: int = 0

    def across(self, ranked: list[ReportSeries]) -> Iterator[Section]:
        if rows := [self._ranking_row(row, latest) for row, latest in self._latest.items()]:
            rest = f" These are the first {_MOST_ROWS}; night_ranking.csv has all." * (len(rows) > _MOST_ROWS)
            yield Section(
                "Night flow: the largest excess first", [Table("", rows[:_MOST_ROWS], _RANKING + rest)]
            )

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        survey, row = self.leakage.survey, series.row
        if row in self._latest:
            lines = (survey.night_flow, survey.weekly_night_flow, self.leakage.best)
            figure = night_flow(series, self._days, *(each[row, -self.last_days :] for each in lines))
            cells = self._cells(row, self._latest[row])
            facts = [Fact(name, cell.text) for name, cell in cells.items() if name != "Excess"]
            yield Section(
                "Night flow", [Facts(facts), Chart("night-flow", "Night by night", figure, _RANKING)]
            )
        if np.isfinite(survey.smallest_bursts[row]).any():
            yield Section(
                "The smallest burst that shows", self._smallest(series, survey.smallest_bursts[row])
            )

    @cached_property
    def _latest(self) -> dict[int, dict[str, float]]:
        """The latest figures of each row, in the order of the ranking."""
        rows, days = self.leakage.ranking()
        figures = self.leakage.figures(rows, days)
        return {
            row: {name: float(each[at]) for name, each in figures.items()}
            for at, row in enumerate(rows.tolist())
        }

    @cached_property
    def _days(self) -> Times:
        survey = self.leakage.survey
        return wall_clock(survey.watchlist.panel.grid.times(survey.day_starts[-self.last_days :]))

    def _cells(self, row: int, latest: dict[str, float]) -> dict[str, Cell]:
        unit, volume_unit = self.leakage.survey.watchlist.panel.units[row], self.leakage.volume_units[row]
        columns = {
            "Excess a day": ("excess_per_day", volume_unit),
            "Night flow": ("weekly", unit),
            "Best": ("best", unit),
            "Excess": ("excess", unit),
            "Loss a day": ("loss_per_day", volume_unit),
            "Loss per connection": ("loss_per_connection", "L/day"),
            "Loss per km": ("loss_per_km", "m³/day"),
        }
        return {
            title: Cell(amount(latest[name], own_unit), latest[name])
            for title, (name, own_unit) in columns.items()
            if np.isfinite(latest.get(name, np.nan))
        }

    def _ranking_row(self, row: int, latest: dict[str, float]) -> dict[str, str | Cell]:
        return {"District": self.leakage.survey.watchlist.panel.ids[row], **self._cells(row, latest)}

    def _smallest(self, series: ReportSeries, sizes: Floats) -> list[Block]:
        usual_flow = self.leakage.survey.usual_flow[series.row]
        facts = [
            Fact(f"In {hours} hours", series.amount(size), f"{percent(size / usual_flow)} of the usual flow")
            for hours, size in zip(WITHIN_HOURS, sizes, strict=True)
            if np.isfinite(size)
        ]
        return [Facts(facts), Text(_SMALLEST)]
