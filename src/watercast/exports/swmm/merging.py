"""A user's SWMM model with the forecast in it, and without the inflows that the forecast stands for."""

from collections.abc import Collection, Iterator
from pathlib import Path, PureWindowsPath

from watercast.exports.inp.edits import Edits
from watercast.exports.inp.file import Line
from watercast.exports.swmm.inflows import Inflows
from watercast.exports.swmm.model import SwmmModel

SPARE_OUTFALL = "wc-replaced"  # has no links, so what drains to it stays out of the network


def merged(model: SwmmModel, inflows: Inflows, replaced: Collection[str]) -> str:
    """The text of `model`, in which the `replaced` nodes take in `inflows` and nothing else."""
    file, edits = model.file, Edits(model.file)
    _remove_sources(edits, model, replaced)
    renewed = {series.upper() for series in inflows.flows}
    edits.replace([line for line in file.lines("TIMESERIES") if line.id.upper() in renewed])
    edits.add("INFLOWS", inflows.inflow_lines())
    edits.add("TIMESERIES", inflows.series_lines())

    dates = inflows.option_lines()
    edits.replace([line for new in dates for line in file.settings("OPTIONS", new.split()[0])])
    edits.add("OPTIONS", dates)
    for line, at in relative_paths(model):
        if path := beside_model(model, line.word(at)):
            edits.reword(line, [*line.words[:at], f'"{path}"', *line.words[at + 1 :]])
    # SWMM routes flow only during events, and saved runoff belongs to the model's own dates and outlets.
    for line in (*file.lines("EVENTS"), *_saved_hydrology(model)):
        edits.switch_off(line)
    return edits.text()


def relative_paths(model: SwmmModel) -> Iterator[tuple[Line, int]]:
    """Each line that reads a file by a path from the model's folder, and the position of that path."""
    keywords = {"RAINGAGES": ("FILE", 4, 5), "TIMESERIES": ("FILE", 1, 2), "TEMPERATURE": ("FILE", 0, 1)}
    unused = _saved_hydrology(model)
    for section, (keyword, keyword_at, path_at) in (keywords | {"FILES": ("USE", 0, 2)}).items():
        for line in model.file.lines(section):
            path = line.word(path_at)
            if (
                line.has(keyword, at=keyword_at)
                and path
                and not PureWindowsPath(path).anchor
                and line not in unused
            ):
                yield line, path_at


def beside_model(model: SwmmModel, relative: str) -> Path | None:
    """The whole path of a file that the model reads, if it is there."""
    path = Path(model.file.source).expanduser().parent / PureWindowsPath(relative).as_posix()
    return path.resolve() if path.is_file() else None


def _saved_hydrology(model: SwmmModel) -> list[Line]:
    return [line for kind in ("RUNOFF", "RDII") for line in model.file.settings("FILES", "USE", kind)]


def _remove_sources(edits: Edits, model: SwmmModel, nodes: Collection[str]) -> None:
    """Inflows become comments. A subcatchment must drain somewhere, so its water goes to a spare outfall."""
    sources = [source for node in nodes for source in model.sources.get(node, ())]
    for source in sources:
        words = source.line.words
        if source.at == 0:
            edits.switch_off(source.line)
        else:
            edits.reword(source.line, [*words[: source.at], SPARE_OUTFALL, *words[source.at + 1 :]])
    if any(source.at for source in sources) and SPARE_OUTFALL.upper() not in model.nodes:
        edits.add("OUTFALLS", [f"{SPARE_OUTFALL} 0 FREE"])
