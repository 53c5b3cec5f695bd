"""Rain hanging from the top of a chart of flow, as hydrologists draw it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from watercast.analysis.rainfall import Rainfall
from watercast.core.arrays import Floats, ceil_divide, resize
from watercast.core.grid import DAY, Grid
from watercast.core.panel import Panel
from watercast.report.blocks import Chart
from watercast.report.figures.theme import GREEN, SKY, VALUE, Trace, axis, label
from watercast.report.phrases import length
from watercast.report.series import ReportSeries, Times, wall_clock

_HEIGHT = 90  # pixels that the rain adds to a chart
_FLOW_DOMAIN, _RAIN_DOMAIN = [0, 0.76], [0.8, 1]  # shares of the height, from the bottom
_MOST_BARS = 700  # about one for each pixel of a printed chart
_BAR_SECONDS = (900, 3600, 3 * 3600, 6 * 3600, DAY, 7 * DAY)  # the lengths of time that a bar may add up


@dataclass(frozen=True, eq=False)
class RainAbove:
    """Adds the rain to the charts of the `hydrological` series, and leaves the others as they are."""

    grid: Grid
    hydrological: Collection[str]
    rainfall: Rainfall | None
    origin: int | None  # the position from which the rain is a forecast

    @classmethod
    def of(cls, panel: Panel, hydrological: Collection[str], end: int, origin: int | None = None) -> Self:
        """For charts that end before the position `end`."""
        rainfall = Rainfall.of(panel, end, origin) if hydrological else None
        return cls(panel.grid, hydrological, rainfall, origin)

    def added_to(self, chart: Chart, series: ReportSeries) -> Chart:
        """`chart` with a panel of rain above it, over the same times."""
        if self.rainfall is None or series.name not in self.hydrological:
            return chart
        depths, traces, layout = (
            self.rainfall.depths[series.row],
            chart.figure["data"],
            chart.figure["layout"],
        )
        times, drawn = wall_clock(self.grid.times(np.arange(len(depths)))), [trace["x"] for trace in traces]
        (shown,) = np.nonzero((times >= min(map(np.min, drawn))) & (times <= max(map(np.max, drawn))))
        if np.isnan(depths[shown]).all():
            return chart
        first, end, steps = int(shown[0]), int(shown[-1]) + 1, self._steps_in_bar(len(shown))
        origin = int(np.clip(end if self.origin is None else self.origin, first, end))
        first += (origin - first) % steps  # so that no bar mixes rain that fell with rain that is forecast
        parts = {"Rain": (slice(first, origin), SKY), "Rain forecast": (slice(origin, end), GREEN)}
        bars = [
            self._bars(name, times[span], depths[span], steps, colour)
            for name, (span, colour) in parts.items()
            if np.isfinite(depths[span]).any()
        ]
        deepest = max((float(np.nanmax(each["y"])) for each in bars), default=0) or 1
        unit = f" ({self.rainfall.unit})" if self.rainfall.unit else ""
        rain_axis = axis(
            f"Rain{unit}", domain=_RAIN_DOMAIN, range=[1.05 * deepest, 0], nticks=3, hoverformat=VALUE
        )
        layout = layout | {
            "yaxis": layout["yaxis"] | {"domain": _FLOW_DOMAIN},
            "yaxis2": rain_axis,
            "height": layout["height"] + _HEIGHT,
            "hoversubplots": "axis",
            "barmode": "overlay",
        }
        caption = f"{chart.caption.rstrip()} Bars show the rain per {length(steps, self.grid.step)}."
        return replace(chart, figure={"data": [*traces, *bars], "layout": layout}, caption=caption)

    def _steps_in_bar(self, count: int) -> int:
        """The fewest steps that make a round length of time, and few enough bars out of `count` steps."""
        step, least = self.grid.step.seconds, ceil_divide(count, _MOST_BARS)
        round_lengths = [1, *(seconds // step for seconds in _BAR_SECONDS if seconds % step == 0)]
        return next((steps for steps in round_lengths if steps >= least), least)

    def _bars(self, name: str, times: Times, depths: Floats, steps: int, colour: str) -> Trace:
        """Each bar adds up `steps` depths. Like a flow, a step's depth is centred on that step's time."""
        by_bar = resize(depths, steps * ceil_divide(len(depths), steps)).reshape(-1, steps)
        step_milliseconds = 1000 * self.grid.step.seconds
        return {
            "type": "bar",
            "name": label(name),
            "x": times[::steps],
            "y": np.where(np.isnan(by_bar).all(axis=1), np.nan, np.nansum(by_bar, axis=1)),
            "yaxis": "y2",
            "width": steps * step_milliseconds,
            "offset": -step_milliseconds / 2,
            "marker": {"color": colour, "line": {"color": colour, "width": 0.5}},
        }
