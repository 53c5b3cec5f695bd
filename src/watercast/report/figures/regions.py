"""Figures that set series side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats
from watercast.core.grid import Grid
from watercast.report.blocks import Figure
from watercast.report.figures.forecasts import upright_marks
from watercast.report.figures.theme import (
    BLUE,
    GREY,
    INK,
    SKY,
    axis,
    dates,
    dots,
    figure,
    label,
    line,
    model_colours,
)
from watercast.report.series import ReportSeries, Times


def indicator(table: pd.DataFrame, name: str, title: str, factor: float) -> Figure:
    """One indicator of each series, with its range."""
    value, low, high = (factor * table[f"{name}{end}"].to_numpy(float) for end in ("", "_lo", "_hi"))
    rows, names = np.arange(len(table)), [label(text) for text in table["unique_id"]]
    trace = dots(title, value, rows, color=BLUE, size=8) | {
        "text": names,
        "hovertemplate": "%{text}: %{x:.3~g}<extra></extra>",
    }
    trace["error_x"] = {
        "array": high - value,
        "arrayminus": value - low,
        "color": SKY,
        "thickness": 2,
        "width": 0,
    }
    short = [label(text if len(text) <= 22 else f"{text[:21]}…") for text in table["unique_id"]]
    series = {"tickvals": rows, "ticktext": short, "range": [len(rows) - 0.5, -0.5]}
    along = axis(
        title,
        showgrid=True,
        **({"range": [-1.05, 1.05]} if name == "autocorrelation" else {"rangemode": "tozero"}),
    )
    if name != "autocorrelation" and np.fmin.reduce(value) > 0 and np.nanmax(value) > 8 * np.nanmedian(value):
        along |= {"type": "log", "dtick": 1}  # or one wild series would squeeze the rest together
    return figure([trace], along, series, height=90 + 22 * len(rows), hovermode="closest", showlegend=False)


def structure_against_error(persistence: Floats, errors: pd.DataFrame) -> Figure:
    """Each series' error, by model, against its autocorrelation."""
    names = [label(name) for name in errors.index]
    hover = {"text": names, "hovertemplate": "%{text}: %{y:.3~g}%"}
    traces = [
        dots(model, persistence, errors[model].to_numpy(), color=colour, size=7, opacity=0.8) | hover
        for model, colour in model_colours(list(errors.columns)).items()
    ]
    y = axis("Error (% of observed)", rangemode="tozero")
    return figure(traces, axis("Lag-1 autocorrelation"), y, height=360, hovermode="closest")


def observed_against_estimated(series: ReportSeries, estimates: dict[str, tuple[Floats, Floats]]) -> Figure:
    """Each model's estimates, given as (observed, estimated), around the 1:1 line."""
    ends = np.nanpercentile(np.concatenate([np.r_[pair] for pair in estimates.values()]), [0, 100])
    colours = model_colours([model for model in estimates if model != "forecast"]) | {"forecast": BLUE}
    traces = [line("1:1", ends, ends, GREY, 1, "dash") | {"mode": "lines", "hoverinfo": "skip"}]
    traces += [
        dots(model, *pair, color=colours[model], size=7, opacity=0.85) for model, pair in estimates.items()
    ]
    return figure(
        traces, axis(series.axis("Observed")), axis(series.axis("Estimated")), height=380, hovermode="closest"
    )


def history(series: ReportSeries, times: Times, values: Floats, marks: Sequence[Any], grid: Grid) -> Figure:
    """The readings, with a dotted line at each of `marks`."""
    shapes = upright_marks(np.array(marks, "M8[s]"))
    return figure(
        [line("Readings", times, values, INK, 1)],
        dates(grid),
        axis(series.axis()),
        showlegend=False,
        shapes=shapes,
    )
