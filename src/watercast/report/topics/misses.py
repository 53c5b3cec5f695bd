"""Where a backtest's forecasts missed: over time, by lead, by size, and outside their intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from watercast.core.arrays import fillna
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.core.words import percent
from watercast.engine.settings import PipelineSettings
from watercast.report.blocks import Cell, Chart, Section, Table
from watercast.report.figures import errors
from watercast.report.figures.forecasts import replay
from watercast.report.figures.leads import Leads, group_means
from watercast.report.figures.rain import RainAbove
from watercast.report.figures.thinning import thinned
from watercast.report.figures.weights import palette
from watercast.report.phrases import naive_phrase
from watercast.report.series import Columns, ReportSeries, Rows
from watercast.report.topic import Topic
from watercast.uncertainty import LEVELS

_CONDITIONS = {"lead": "Steps ahead", "forecast": "Size of the forecast", "weather": "Weather"}
_MOST_LEADS = 36
_LEGIBLE = 672  # times across one chart: four weeks of hours


class Misses(Topic):
    """`table` is backtest.csv, and `calibration` is calibration.csv."""

    def __init__(
        self,
        panel: Panel,
        settings: PipelineSettings,
        table: pd.DataFrame,
        calibration: pd.DataFrame,
        rain: RainAbove,
    ) -> None:
        self.rain = rain
        self.grid, self.levels, self.calibration = panel.grid, settings.levels, Rows(calibration)
        self.naive = naive_phrase(panel, settings.days_off)
        maes = {expert.name: (table[expert.name] - table["y"]).abs().mean() for expert in settings.experts}
        priorities = {
            name: -float(fillna(mae, np.inf)) for name, mae in maes.items()
        }  # the best get a colour
        self.colours = palette(priorities | {"naive": 0})
        lead = table.groupby(["unique_id", "cutoff"], sort=False).cumcount() + 1
        lead = lead.clip(
            upper=settings.horizon.slots
        )  # or the extra hour of one autumn week would stand alone
        # The local clock repeats an hour in autumn, so rows are ordered by the instant.
        instants = {"instant": table["ds"].astype("int64"), "cutoff": table["cutoff"].astype("int64")}
        self.rows = Rows(table.assign(lead=lead, **instants))

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        rows = self.rows[series]
        if np.isfinite(rows["y"]).any():
            yield Section(
                "Where the forecasts missed", [*self._charts(series, rows), *self._conditions(series)]
            )

    def _conditions(self, series: ReportSeries) -> Iterator[Table]:
        if series not in self.calibration:
            return
        found = self.calibration[series]
        rows: list[dict[str, str | Cell]] = [
            {
                "Condition": f"{_CONDITIONS[by]}: {found['group'][index]}",
                "Readings": Cell.of(found["n"][index], "{:,}".format),
                **{
                    f"In {level}% interval": Cell.of(found[f"coverage_{level}"][index], percent)
                    for level in LEVELS
                },
            }
            for index, by in enumerate(found["by"])
        ]
        caption = "An interval should hold its share in each condition, and not only on average."
        if "weather" in found["by"]:
            caption += " Wet is within a day of rain."
        yield Table("Coverage by condition", rows, caption)

    def _charts(self, series: ReportSeries, rows: Columns) -> Iterator[Chart]:
        yield self._replay(series, rows)

        # Over several days, finer groups would show the time of day and not the lead.
        days = int(rows["lead"].max()) * self.grid.step.seconds // DAY
        leads = Leads(rows["lead"], self.grid.step, days if 4 <= days <= _MOST_LEADS else _MOST_LEADS)
        figure = errors.by_lead(series, leads, rows, self.colours)
        yield Chart(
            "error-by-lead", "Error by lead time", figure, f"naive is {self.naive}. {leads.caveat}", half=True
        )

        yield self._by_origin(series, rows)

        if np.isfinite(rows["forecast-lo-80"] + rows["y"]).any():
            caption = f"The dashed lines are what each interval promises. {leads.caveat}"
            yield Chart("coverage", "Interval coverage", errors.coverage(leads, rows), caption, half=True)

        drawn, pairs = (
            errors.sample(rows["y"], rows["forecast"], series.points // 6),
            np.isfinite(rows["y"]).sum(),
        )
        caption = "Above the line, the forecast was too low."
        if len(drawn) < pairs:
            caption += f" A sample of {len(drawn):,} of the {pairs:,} pairs is drawn, with the extremes."
        figure = errors.agreement(series, rows["y"][drawn], rows["forecast"][drawn])
        yield Chart("observed-predicted", "Observed against predicted", figure, caption, half=True)

    def _replay(self, series: ReportSeries, rows: Columns) -> Chart:
        order = np.lexsort((rows["lead"], rows["instant"]))
        each_time = order[np.unique(rows["instant"][order], return_index=True)[1]]
        last = each_time[-max(min(_LEGIBLE, series.points // 2), int(rows["lead"].max())) :]
        drawn = {
            name: rows[name][last] for name in rows if name in ("ds", "y") or name.startswith("forecast")
        }
        caption = "Each forecast used only what was known at its origin."
        if len(each_time) < len(order):
            caption += " Where horizons overlap, the latest forecast is drawn."
        if len(last) < len(each_time):
            caption += (
                f" These are the last {len(last):,} of {len(each_time):,} times; backtest.csv has them all."
            )
        caption += f" {thinned(len(last), series.points)}"
        figure = replay(series, drawn, drawn["ds"][rows["lead"][last] == 1], self.grid, self.levels)
        return self.rain.added_to(
            Chart("backtest", "Past forecasts and the readings", figure, caption), series
        )

    def _by_origin(self, series: ReportSeries, rows: Columns) -> Chart:
        _, starts, origin = np.unique(rows["cutoff"], return_index=True, return_inverse=True)
        past_errors = {
            name: group_means(origin, np.abs(rows[column] - rows["y"]))
            for name, column in (("mae", "forecast"), ("naive_mae", "naive"))
        }
        figure = errors.by_origin(series, {"ds": rows["ds"][starts], **past_errors}, self.grid)
        caption = f"The mean over each forecast's horizon. {thinned(len(starts), series.points)}"
        return Chart("track", "Error by origin", figure, caption, half=True)
