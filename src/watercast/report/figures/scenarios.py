"""Forecasts under several scenarios, side by side."""

from collections.abc import Mapping
from itertools import cycle

from watercast.core.grid import Grid
from watercast.report.blocks import Figure
from watercast.report.figures.forecasts import band
from watercast.report.figures.theme import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    PINK,
    SKY,
    Trace,
    axis,
    dates,
    figure,
    line,
)
from watercast.report.series import Columns, ReportSeries

COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, "#332288")


def scenario_traces(
    by_scenario: Mapping[str, Columns], factor: float = 1, column: str = "forecast"
) -> list[Trace]:
    """Each scenario's `column` and its 80% band, times `factor`."""
    traces = []
    for (name, rows), colour in zip(by_scenario.items(), cycle(COLOURS)):
        low, high = (factor * rows[f"{column}-{side}-80"] for side in ("lo", "hi"))
        if (high > low).any():
            shade = "rgba({},{},{},0.13)".format(*bytes.fromhex(colour[1:]))
            shading = band(f"{name}, 80%", {"x": rows["ds"], "low": low, "high": high}, shade)
            traces += [trace | {"showlegend": False, "legendgroup": name} for trace in shading]
        traces.append(line(name, rows["ds"], factor * rows[column], colour, 2) | {"legendgroup": name})
    return traces


def what_if(
    series: ReportSeries, forecast: Columns, by_scenario: Mapping[str, Columns], grid: Grid
) -> Figure:
    """The scenarios, with the forecast itself as a dotted line."""
    issued = line("Forecast", forecast["ds"], forecast["forecast"], INK, dash="dot")
    return figure([*scenario_traces(by_scenario), issued], dates(grid), axis(series.axis()), height=380)
