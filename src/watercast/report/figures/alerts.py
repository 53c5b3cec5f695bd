"""Alerts, shaded over the readings that raised them; and the night flow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watercast.core.arrays import Floats, mean, median, resize
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.monitoring import Alert
from watercast.monitoring.alert import LEAK
from watercast.monitoring.wording import noun
from watercast.report.blocks import Figure
from watercast.report.figures.theme import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PINK,
    RED,
    SKY,
    SLATE,
    Trace,
    axis,
    dates,
    figure,
    line,
)
from watercast.report.figures.thinning import outline
from watercast.report.series import Columns, ReportSeries, Times, wall_clock

_COLOURS = {"burst": RED, "rise": SKY, "drop": BLUE, "leak": ORANGE, "stuck": PINK, "silent": GREY}
_BY_DAY = 42  # days of sub-daily readings, beyond which they are drawn by day
_USUAL_WEEKS = 3
_CLOSE_UP_POINTS = 1_200  # seven weeks of hours; a page may hold thousands of close-ups
_WEEK = np.timedelta64(7, "D")


@dataclass(frozen=True, eq=False)
class AlertFigures:
    """The figures of one watchlist's panel."""

    panel: Panel

    def close_up(self, series: ReportSeries, alert: Alert) -> Figure:
        """One alert and the time around it, beside the usual week before it."""
        panel, week = self.panel, 7 * DAY // self.panel.grid.step.seconds
        room = max(4 * week if alert.kind == LEAK else week // 2, 21)
        start = min(alert.start, panel.length)
        first, end = max(start - room, 0), min((alert.end or panel.length) + room, panel.length)
        points = min(series.points, _CLOSE_UP_POINTS)
        traces = self._readings(series, first, end, points)
        if week >= 7 and not self._by_day(end - first):
            usual = self._usual(series, start, self._clock[first:end])
            kept = outline(usual, points)
            name = f"Usual in the {_USUAL_WEEKS} weeks before"
            traces.insert(0, line(name, self._clock[first:end][kept], usual[kept], GREEN, 1))
        return self._shaded(series, traces, [alert])

    def ahead(self, series: ReportSeries, forecast: Columns, pump_limits: Sequence[float]) -> Figure:
        """The last days' readings, the forecast with its 80% interval, and any limits on the flow."""
        length, times = self.panel.length, forecast["ds"]
        traces = self._readings(series, max(length - len(times), 0), length, series.points)
        traces += [
            line("Forecast", times, forecast["forecast"], BLUE),
            line("High end of the 80% interval", times, forecast["forecast-hi-80"], SKY, 1),
            *(line("Limit", times[[0, -1]], np.full(2, limit), RED, dash="dash") for limit in pump_limits),
        ]
        return figure(traces, dates(self.panel.grid), axis(series.axis()))

    def history(self, series: ReportSeries, alerts: Sequence[Alert]) -> Figure:
        """All the readings, and all the alerts."""
        return self._shaded(series, self._readings(series, 0, self.panel.length, series.points), alerts)

    @cached_property
    def _clock(self) -> Times:
        """The local time of each position, and of two more: an alert may last until after the readings."""
        return wall_clock(self.panel.grid.times(np.arange(self.panel.length + 2)))

    @cached_property
    def _rising_clock(self) -> Times:
        """The same in order, to be searched: it stands still through the hour that is repeated in autumn."""
        return np.maximum.accumulate(self._clock[: self.panel.length])

    def _usual(self, series: ReportSeries, start: int, times: Times) -> Floats:
        """At each of the local `times`, the median of that time of the week in the weeks before `start`."""
        began = self._clock[start]
        in_last_week = began - _WEEK + (times - began) % _WEEK
        wanted = in_last_week[:, None] - _WEEK * np.arange(_USUAL_WEEKS)
        positions = np.minimum(np.searchsorted(self._rising_clock, wanted), self.panel.length - 1)
        is_kept = self._clock[positions] == wanted
        if self.panel.excluded is not None:
            is_kept &= ~self.panel.excluded[series.row, positions]
        return median(np.where(is_kept, self.panel.values[series.row, positions], np.nan))

    def _by_day(self, length: int) -> bool:
        """Whether so many readings are drawn by day."""
        seconds = self.panel.grid.step.seconds
        return seconds < DAY and length * seconds > _BY_DAY * DAY

    def _readings(self, series: ReportSeries, first: int, end: int, points: int) -> list[Trace]:
        values, times = self.panel.values[series.row, first:end], self._clock[first:end]
        lines: list[tuple[str, Floats, str]] = [("Readings", values, INK)]
        if self._by_day(end - first):
            day = DAY // self.panel.grid.step.seconds
            days = resize(values, -(-len(values) // day) * day).reshape(-1, day)
            days = np.where(np.isfinite(days).mean(axis=1, keepdims=True) > 0.8, days, np.nan)
            lines = [("Daily mean", mean(days), INK), ("Daily minimum", np.fmin.reduce(days, axis=1), SLATE)]
            times = times[::day]
        return [
            line(name, times[kept], flow[kept], colour, 1.2 if colour == INK else 0.8)
            for name, flow, colour in lines
            for kept in [outline(flow, points)]
        ]

    def _shaded(self, series: ReportSeries, traces: list[Trace], alerts: Sequence[Alert]) -> Figure:
        """The shades are traces on an axis of their own, so that they have a legend and fill the height."""
        shades, length = [], self.panel.length
        for kind in (kind for kind in _COLOURS if any(alert.kind == kind for alert in alerts)):
            spans = np.array([(a.start, a.end or max(length, a.start + 1)) for a in alerts if a.kind == kind])
            x = self._clock[np.clip(spans[:, [0, 0, 1, 1, 1]].ravel(), 0, length + 1)]
            y = np.tile([0, 1, 1, 0, np.nan], len(spans))
            look = {
                "mode": "lines",
                "fill": "toself",
                "fillcolor": _COLOURS[kind],
                "opacity": 0.15 if kind == "drop" else 0.35,
                "yaxis": "y2",
                "hoverinfo": "skip",
            }
            shades.append(line(noun(kind).capitalize(), x, y, _COLOURS[kind], 1) | look)
        behind = {"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True}
        return figure([*traces, *shades], dates(self.panel.grid), axis(series.axis()), yaxis2=behind)


def night_flow(series: ReportSeries, days: Times, nightly: Floats, weekly: Floats, best: Floats) -> Figure:
    """Each night's lowest hour, its median over a week, and the best such week of the year before."""
    traces = [
        line("Each night", days, nightly, GREY, 0.8),
        line("Over a week", days, weekly, INK, 1.5),
        line("Best of the past year", days, best, GREEN, 1.5),
    ]
    return figure(
        traces, axis("Date", type="date", hoverformat="%a %d %b %Y"), axis(series.axis("Night flow"))
    )
