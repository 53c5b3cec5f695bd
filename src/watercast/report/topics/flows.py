"""A river's or a sewer's forecast against its past: the split of its flow, its storms, its flow duration."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats, safe_divide
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.core.words import number, percent
from watercast.metrics.hydrology import flow_exceeded
from watercast.report.blocks import Block, Cell, Chart, Fact, Facts, Section, Table
from watercast.report.figures.flows import flow_duration, share_above, split_hydrograph
from watercast.report.figures.rain import RainAbove
from watercast.report.phrases import counted, fine_percent, moment
from watercast.report.series import Columns, ReportSeries, Rows, heading
from watercast.report.topic import Topic

_DAYS_DRAWN = {"sub-daily": 42, "daily": 365}  # of the past, in the hydrograph
_LATEST_STORMS, _LARGEST_STORMS = 5, 5  # past ones that are listed
_MOST_COMING_STORMS = 10
_WELL_READ = 0.9  # the share of a storm's steps that need a reading, or it is marked as partly estimated


class Flows(Topic):
    """`forecast` is a forecast's main table, and `tables` are those derived from it, by name."""

    def __init__(
        self,
        panel: Panel,
        origin: int,
        hydrological: Collection[str],
        rain: RainAbove,
        forecast: pd.DataFrame,
        tables: Mapping[str, pd.DataFrame],
    ) -> None:
        self.grid, self.hydrological, self.rain = panel.grid, hydrological, rain
        self.readings = panel.kept[:, :origin]
        self.forecast = Rows(forecast[forecast["unique_id"].isin(hydrological)])
        self.rows = {name: Rows(tables[name]) for name in ("split", "storms") if name in tables}

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if series in self.rows.get("split", ()):
            split, storms = self.rows["split"][series], self.rows["storms"][series]
            blocks = [self._facts(series, split), self._hydrograph(series, split)]
            yield Section("Dry weather and rain", [*blocks, *self._storm_table(series, storms)])
        if series in self.forecast and (self.readings[series.row] > 0).any():
            yield Section("Flow duration", list(self._duration(series)))

    def _facts(self, series: ReportSeries, split: Columns) -> Block:
        facts, is_ahead = [], split["source"] == "forecast"
        for period, rows in (("in the record", ~is_ahead), ("in the forecast", is_ahead)):
            if rows.any():
                share = float(safe_divide(split["rain_response"][rows].sum(), split["flow"][rows].sum()))
                dry_weather = series.amount(split["dry_weather"][rows].mean())
                facts.append(Fact("Dry-weather flow", dry_weather, f"the mean {period}"))
                facts.append(Fact("Response to rain", percent(share), f"of the flow {period}"))
        return Facts(facts)

    def _hydrograph(self, series: ReportSeries, split: Columns) -> Block:
        past_end = split["ds"][split["source"] != "forecast"][-1]
        shown = split["ds"] > past_end - np.timedelta64(_DAYS_DRAWN[self.grid.step.cadence], "D")
        figure = split_hydrograph(series, {name: column[shown] for name, column in split.items()}, self.grid)
        caption = "After the dotted line, the flow is the forecast's mean."
        if (split["source"][shown] == "estimate").any():
            caption += " Missing and faulty readings are estimated."
        caption += " split.csv has the whole record."
        return self.rain.added_to(Chart("hydrograph", "The flow and its two parts", figure, caption), series)

    def _storm_table(self, series: ReportSeries, storms: Columns) -> Iterator[Block]:
        (past,), (coming,) = np.nonzero(storms["status"] == "past"), np.nonzero(storms["status"] != "past")
        largest = past[np.argsort(storms["peak"][past])[-_LARGEST_STORMS:]]
        listed = np.unique([*coming[:_MOST_COMING_STORMS], *past[-_LATEST_STORMS:], *largest])[::-1]
        if not listed.size:
            return
        caption = "The volume is the response to rain, above what it was before the storm."
        if np.isnan(storms["volume"]).all():
            caption = "For volumes, give the flow's unit in its header or with --unit."
        if len(listed) < len(storms["ds"]):
            caption += (
                " These are the coming storms, the latest, and those with the highest peaks; storms.csv has "
                f"all {counted(len(storms['ds']), 'storm')}."
            )
        rows = [{name: column[index] for name, column in storms.items()} for index in listed]
        yield Table("Storms", [self._storm_cells(series, storm) for storm in rows], caption)

    def _storm_cells(self, series: ReportSeries, storm: Mapping[str, Any]) -> dict[str, str | Cell]:
        step, is_daily = self.grid.step, self.grid.step.seconds >= DAY
        is_patchy = storm["status"] == "past" and storm["read_share"] < _WELL_READ
        duration = f"{round(storm['hours'] / 24)} d" if is_daily else f"{storm['hours']:g} h"
        volume = {heading("Volume", storm["volume_unit"]): Cell.of(storm["volume"], number)}
        return {
            "Start": pd.Timestamp(storm["ds"]).strftime("%Y-%m-%d" if is_daily else "%Y-%m-%d %H:%M"),
            heading("Rain", storm["rain_unit"]): Cell.of(storm["rain"], number),
            "Duration": Cell(duration, storm["hours"]),
            **(volume if storm["volume_unit"] else {}),
            heading("Peak", series.unit): Cell.of(storm["peak"], number),
            "Peak time": Cell(moment(storm["peak_time"], step), storm["peak_time"].astype(float)),
            "Status": "partly estimated" if is_patchy else storm["status"],
        }

    def _duration(self, series: ReportSeries) -> Iterator[Block]:
        readings, medians = self.readings[series.row], self.forecast[series]["forecast"]
        q5, q50, q95 = flow_exceeded(readings, np.array([0.05, 0.5, 0.95]))
        passed = share_above(readings, medians.max())
        yield Facts(
            [
                Fact("High flow, Q5", series.amount(q5), "reached 5% of the time"),
                Fact("Median flow, Q50", series.amount(q50), "reached half of the time"),
                Fact("Low flow, Q95", series.amount(q95), "reached 95% of the time"),
                Fact(
                    "Highest in the forecast",
                    series.amount(medians.max()),
                    f"passed {fine_percent(passed)} of the time" if passed else "never passed in the record",
                ),
            ]
        )
        marks = {"Forecast: highest": medians.max(), "Forecast: lowest": medians.min()}
        figure = flow_duration(series, {"Readings": readings}, marks)
        caption = f"All {counted(int(np.isfinite(readings).sum()), 'reading')} before the forecast."
        yield Chart("flow-duration", "How often each flow is passed", figure, caption + dry_remark(readings))


def dry_remark(readings: Floats) -> str:
    """What the shading of a flow-duration curve means, if it has any."""
    dry = 1 - share_above(readings, 0)
    return f" In the shaded {fine_percent(dry)} of the time, no flow was read." if dry else ""
