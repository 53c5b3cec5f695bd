"""The file and the notes that a forecast gives for SWMM."""

from collections.abc import Collection, Iterator

import numpy as np

from watercast.core.grid import Grid
from watercast.exports.days import step_seconds
from watercast.exports.inp.placing import flow_factor
from watercast.exports.request import Request
from watercast.exports.swmm.inflows import Inflows
from watercast.exports.swmm.merging import beside_model, merged, relative_paths
from watercast.exports.swmm.model import SwmmModel
from watercast.exports.swmm.target import SwmmTarget
from watercast.io.log import printable
from watercast.uncertainty import Distribution
from watercast.workflows.notes import listed


def swmm_files(
    grid: Grid, origin: int, forecast: Distribution, request: Request, target: SwmmTarget
) -> tuple[dict[str, str], list[str]]:
    """The whole model if the user gave it, else sections to paste; and notes. Rows are the request's."""
    values = forecast.mean if target.probability is None else forecast.quantile(target.probability)
    end = origin + values.shape[1]
    seconds, wanted, flows = step_seconds(grid, origin, end), target.nodes or range(len(values)), {}
    for row in wanted:
        factor = flow_factor(request.units[row], target.units, seconds)
        if factor is not None and np.isfinite(values[row]).all():
            flows[row] = values[row] * factor
    inflows = Inflows.of(grid.time(origin), seconds, request.names, flows, target.nodes)

    notes = []
    if lacking := [request.names[row] for row in wanted if row not in flows]:
        notes.append(
            f"No SWMM inflow for {listed(lacking)}: a step has no forecast, or there is no unit of flow."
        )
    if target.probability not in (None, 0.5):
        notes.append("The SWMM inflows stay at a bound at every step, which is rarer than reaching it once.")
    if len({time.utcoffset() for time in grid.times(np.arange(origin, end + 1))}) > 1:
        notes.append(
            "The clocks change within the horizon, and SWMM's does not. Its times stay on the clock of the "
            "origin, so they are off local time after the change."
        )
    if target.model is None:
        notes.append(
            "inflows.inp is right only after the changes to the model that its first lines list. "
            "For a file that is ready to run, give the model with --swmm FILE.inp."
        )
        return {"inflows.inp": inflows.sections(target.units)}, notes

    replaced = set(inflows.shares)
    if target.replaces_upstream:
        replaced |= target.model.upstream_of(replaced)
    notes += _model_notes(target.model, inflows, replaced)
    return {"swmm.inp": merged(target.model, inflows, replaced)}, notes


def _model_notes(model: SwmmModel, inflows: Inflows, replaced: Collection[str]) -> Iterator[str]:
    """What the forecast took the place of, and what it cannot settle."""
    file = model.file
    if fed := [node for node in model.sources if node in replaced]:
        sections = dict.fromkeys(f"[{source.section}]" for node in fed for source in model.sources[node])
        yield (
            f"In swmm.inp, the forecast replaces what {', '.join(sections)} brought to "
            f"{listed(map(printable, fed))}."
            + " Their pollutant loads go with it."
            * bool(file.lines("POLLUTANTS"))
        )
    renewed = {series.upper() for series in inflows.flows}
    own = [line.id for line in file.lines("TIMESERIES") if line.id.upper() not in renewed]
    own += [line.id for line in file.lines("RAINGAGES") if line.has("FILE", at=4)]
    if own:
        yield (
            f"swmm.inp runs from {inflows.edges[0]:%Y-%m-%d %H:%M}. Check the model's own time series "
            f"({listed(map(printable, dict.fromkeys(own)))}): those without dates now start then, and those "
            "with dates must cover the horizon."
        )
    paths = [line.word(at) for line, at in relative_paths(model)]
    if absent := [printable(path) for path in paths if not beside_model(model, path)]:
        yield f"The model reads {listed(absent)} from its own folder. Copy swmm.inp there to run it."
