"""Hydrologists' pictures: hydrographs, the flow-duration curve, and efficiency by lead."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from watercast.core.arrays import Floats
from watercast.core.grid import Grid
from watercast.metrics.hydrology import flow_exceeded
from watercast.report.blocks import Figure
from watercast.report.figures.forecasts import band, upright_marks
from watercast.report.figures.leads import Leads
from watercast.report.figures.theme import BLUE, GREEN, INK, ORANGE, Trace, axis, dates, dots, figure, line
from watercast.report.figures.thinning import outline
from watercast.report.series import Columns, ReportSeries

_CURVE_POINTS = 200
_DRY_SHADE = "rgba(230,159,0,0.15)"  # ORANGE
_LOWEST_EFFICIENCY = -1  # that is drawn; a score has no lower limit, and one bad lead would flatten the rest


def split_hydrograph(series: ReportSeries, rows: Columns, grid: Grid) -> Figure:
    """The flow over its dry-weather part. `rows` are those of split.csv."""
    origin = rows["ds"][rows["source"] == "forecast"][:1]
    kept = outline(rows["flow"], series.points)
    times, flow, dry_weather = (rows[name][kept] for name in ("ds", "flow", "dry_weather"))
    traces = [
        line("Dry-weather flow", times, dry_weather, ORANGE, 1)
        | {"mode": "lines", "fill": "tozeroy", "fillcolor": "rgba(230,159,0,0.3)"},
        line("With the response to rain", times, flow, BLUE, 1)
        | {"mode": "lines", "fill": "tonexty", "fillcolor": "rgba(0,114,178,0.3)"},
    ]
    return figure(traces, dates(grid), axis(series.axis()), height=320, shapes=upright_marks(origin))


def flood_hydrograph(series: ReportSeries, read: Columns, forecasts: Sequence[Columns], grid: Grid) -> Figure:
    """The readings `y` about a flood, with the median and the 80% interval of each forecast over them."""
    traces: list[Trace] = []
    for index, rows in enumerate(forecasts):
        edges = {"x": rows["ds"], "low": rows["forecast-lo-80"], "high": rows["forecast-hi-80"]}
        own = band("80% interval", edges, "rgba(0,114,178,0.15)") if np.isfinite(edges["low"]).any() else []
        own.append(line("Forecasts", rows["ds"], rows["forecast"], BLUE, 1.5) | {"legendgroup": "Forecasts"})
        traces += [trace | {"showlegend": False} for trace in own] if index else own
    traces.append(line("Readings", read["ds"], read["y"], INK, 1.2) | {"legendrank": 1})
    origins = np.array([rows["ds"][0] for rows in forecasts])
    y_axis = axis(series.axis(), rangemode="tozero")
    return figure(traces, dates(grid), y_axis, height=320, shapes=upright_marks(origins))


def flow_duration(
    series: ReportSeries, curves: Mapping[str, Floats], marks: Mapping[str, float] | None = None
) -> Figure:
    """The share of the time for which each flow is passed, on a logarithmic axis of flow.

    The first of `curves` holds the readings, and each of `marks` is a flow to show on their curve. Zero has
    no logarithm, so a curve ends where the flow stops, and the share of dry readings is shaded.
    """
    readings = next(iter(curves.values()))
    traces = [
        _duration_curve(name, flows, colour)
        for (name, flows), colour in zip(curves.items(), (INK, BLUE), strict=False)
    ]
    for (name, flow), symbol in zip((marks or {}).items(), ("triangle-up", "triangle-down"), strict=False):
        if flow > 0:
            share = np.array([share_above(readings, flow)])
            traces.append(dots(name, share, np.array([flow]), color=BLUE, symbol=symbol, size=11))
    shapes: list[dict[str, Any]] = []
    if (flowing := share_above(readings, 0)) < 1:
        dry = {"type": "rect", "yref": "paper", "x0": flowing, "x1": 1, "y0": 0, "y1": 1, "layer": "below"}
        shapes.append(dry | {"fillcolor": _DRY_SHADE, "line": {"width": 0}})
    x_axis = axis("Share of the time above", range=[-0.02, 1.02], tickformat=".0%", hoverformat=".1%")
    y_axis = axis(series.axis(), type="log", tickformat=",~r", **_log_ticks(readings, traces))
    return figure(traces, x_axis, y_axis, shapes=shapes)


def share_above(flows: Floats, level: float) -> float:
    """The share of the known `flows` that are above `level`."""
    return float((flows > level).sum() / np.isfinite(flows).sum())


def efficiency_by_lead(scores: Columns, leads: Leads) -> Figure:
    """NSE, KGE and the gain on persistence. `scores` are a series' rows of lead_scores.csv."""
    shown = {
        "nse": ("NSE", BLUE),
        "kge": ("KGE", ORANGE),
        "persistence_skill": ("Gain on persistence", GREEN),
    }
    traces = [line(name, leads.x, scores[column], colour, 2) for column, (name, colour) in shown.items()]
    lowest = min(float(np.fmin.reduce(scores[column], initial=0)) for column in shown)
    y_range = [max(lowest, _LOWEST_EFFICIENCY) - 0.03, 1.03]
    return figure(traces, leads.axis, axis("Score (1 is perfect)", range=y_range, hoverformat=".3f"))


def _duration_curve(name: str, flows: Floats, colour: str) -> Trace:
    """Points crowd at both ends, where the curve is steep."""
    count = int(np.isfinite(flows).sum())
    spacing = (1 - np.cos(np.linspace(0, np.pi, _CURVE_POINTS))) / 2
    ranks = np.unique(np.round(1 + spacing * (max(int((flows > 0).sum()), 1) - 1)))
    shares = ranks / (count + 1)
    passed = flow_exceeded(flows, shares)
    return line(name, shares, np.where(passed > 0, passed, np.nan), colour, 2) | {"mode": "lines"}


def _log_ticks(readings: Floats, traces: Sequence[Trace]) -> dict[str, Any]:
    """The range and the ticks of a logarithmic axis. It ends a decade below the lowest reading at most."""
    drawn = np.concatenate([trace["y"] for trace in traces])
    lowest = max(np.nanmin(drawn), readings[readings > 0].min() / 10)
    low, high = np.log10([lowest, np.nanmax(drawn)])
    margin, decades = 0.05 * (high - low) + 0.01, high - low
    # Plotly's own ticks between the powers of ten are bare digits, which read as flows.
    ticks = {"dtick": 1} if decades > 3 else {"dtick": "D2"} if decades > 1 else {}
    return {"range": [float(low - margin), float(high + margin)], **ticks}
