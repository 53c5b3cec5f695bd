"""The models' shares of the combined forecast."""

from collections.abc import Mapping
from typing import Any

from watercast.arrays import Floats
from watercast.report.blocks import Figure
from watercast.report.figures.theme import axis, figure, label


def shares(
    x: Any, weights: Mapping[str, Floats], colours: Mapping[str, str], x_axis: dict[str, Any]
) -> Figure:
    """Weights stacked to 100%: as bars where there are few, else as areas."""
    traces = []
    for model, weight in weights.items():
        edge = {"color": "white", "width": 0.75}
        bar = {"type": "bar", "marker": {"color": colours[model], "line": edge}}
        area = {
            "type": "scatter",
            "mode": "lines",
            "stackgroup": "all",
            "fillcolor": colours[model],
            "line": edge,
        }

        traces.append({"name": label(model), "x": x, "y": weight, **(bar if len(x) <= 20 else area)})
    y_axis = axis("Weight", range=[0, 1], tickformat=".0%", hoverformat=".1%")
    return figure(traces, x_axis, y_axis, barmode="stack", bargap=0.12)
