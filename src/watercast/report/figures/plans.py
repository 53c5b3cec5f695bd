"""The figures of a plan. `plans` holds one series' rows of plan.csv, by scenario."""

from itertools import cycle

import numpy as np

from watercast.core.arrays import Floats
from watercast.core.grid import Grid
from watercast.report.blocks import Figure
from watercast.report.figures.scenarios import COLOURS, scenario_traces
from watercast.report.figures.theme import (
    INK,
    RED,
    Trace,
    axis,
    dates,
    figure,
    line,
)
from watercast.report.series import Columns, ReportSeries, Times

_FEWEST_PAST = 30  # readings that are drawn, if there are so many


def capacity(
    series: ReportSeries, past: tuple[Times, Floats], plans: dict[str, Columns], peak: float, grid: Grid
) -> Figure:
    """The readings and each scenario's forecast with its 80% band, all times `peak`, under the capacity."""
    traces, rows = _paths(past, plans, "forecast", peak), next(iter(plans.values()))
    if np.isfinite(rows["capacity"]).any():
        times, limits = np.r_[past[0][-1:], rows["ds"]], np.r_[rows["capacity"][0], rows["capacity"]]
        limit = line("Capacity", times, limits, RED, 2, "dash")
        traces.append(limit | {"mode": "lines", "line": limit["line"] | {"shape": "hv"}})
    return figure(traces, dates(grid), axis(series.axis("Peak" if peak != 1 else "")), height=310)


def path(
    past: tuple[Times, Floats], plans: dict[str, Columns], column: str, factor: float, title: str, grid: Grid
) -> Figure:
    """The past and each scenario's future of the population or the use per head, times `factor`."""
    return figure(_paths(past, plans, column, factor), dates(grid), axis(title), height=260)


def chances(plans: dict[str, Columns], grid: Grid) -> Figure:
    """The chance that the capacity has been exceeded, by each time."""
    traces = [
        line(name, rows["ds"], 100 * rows["chance"], colour, 2)
        for (name, rows), colour in zip(plans.items(), cycle(COLOURS))
    ]
    y = axis("Chance (%)", range=[-3, 103], hoverformat=".0f")
    return figure(traces, dates(grid), y, height=200, showlegend=len(plans) > 1)


def _paths(past: tuple[Times, Floats], plans: dict[str, Columns], column: str, factor: float) -> list[Trace]:
    recent = np.s_[-max(_FEWEST_PAST, *(2 * len(rows["ds"]) for rows in plans.values())) :]
    return [
        line("Readings", past[0][recent], factor * past[1][recent], INK),
        *scenario_traces(plans, factor, column),
    ]
