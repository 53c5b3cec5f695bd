"""The options for SWMM, checked against the data and the model before any forecasting."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from watercast.core.errors import InputError, mention, suggestion
from watercast.exports.inp.names import check_id, own_ids
from watercast.exports.inp.placing import check_flows, nodes_by_row
from watercast.exports.swmm.model import FLOW_UNITS, SwmmModel
from watercast.io.log import printable
from watercast.io.sources.files import is_file
from watercast.options.exports import ExportOptions

_LONGEST_ID = 255  # SWMM limits only the line, to 1,024 characters
_BOUND = re.compile(r"(lo|hi)-([1-9]\d?(?:\.\d)?)")  # as in the columns of forecast.csv


@dataclass(frozen=True)
class SwmmTarget:
    """Where the forecast is to go, and which of its values."""

    units: str
    nodes: Mapping[int, tuple[str, ...]]  # by row of the forecast
    model: SwmmModel | None  # if the user gave its file
    replaces_upstream: bool  # whether a forecast stands for the model's inflows upstream of its nodes too
    probability: float | None  # of the quantile that is exported; None for the mean

    @classmethod
    def of(cls, options: ExportOptions, names: Sequence[str], units: Sequence[str]) -> Self | None:
        """None if nothing is asked for SWMM. `names` and `units` are those of the series and the groups."""
        if options.swmm is None and options.swmm_model is None:
            for option in ("node", "upstream", "swmm_flow"):
                if getattr(options, option):
                    remedy = f"Add {mention('swmm')} with the model's .inp file or its flow units."
                    raise InputError(f"{mention(option)} is for SWMM.", remedy)
            return None
        if options.swmm_model is not None and not is_file(options.swmm_model):
            raise InputError("it takes no frame.", "Give the path of a SWMM input file.", option="swmm_model")
        upstream = options.upstream and options.upstream.lower()
        if upstream not in (None, "keep", "replace"):
            raise InputError(f'"{upstream}" is neither keep nor replace.', "Write one.", option="upstream")
        model = None if options.swmm_model is None else SwmmModel.read(options.swmm_model)

        def node_id(name: str) -> str:
            check_id(name, "SWMM", "node", _LONGEST_ID)
            return model.node(name) if model else name

        nodes = nodes_by_row(options.node, "node", names, node_id)
        check_flows(names, units, nodes, "inflow for SWMM")
        if model:
            _check_placed(model, nodes, names)
            _check_upstream(model, nodes, names, upstream)
        flow_units = model.units if model else _stated_units(str(options.swmm))
        return cls(flow_units, nodes, model, upstream == "replace", _probability(options.swmm_flow))


def _stated_units(given: str) -> str:
    if given.upper() not in FLOW_UNITS:
        raise InputError(
            f'"{given}" is not one of SWMM\'s flow units.',
            f"{suggestion(given.upper(), FLOW_UNITS)}\n"
            f"For a model's file, use {mention('swmm_model', placeholder='FILE')}.",
            option="swmm",
        )
    return given.upper()


def _probability(given: str | None) -> float | None:
    """From "mean", "median" or a bound such as "hi-95", each of which may have its column's prefix."""
    choice = (given or "mean").lower().removeprefix("forecast-")
    if choice == "mean":
        return None
    if choice in ("median", "forecast"):
        return 0.5
    if not (bound := _BOUND.fullmatch(choice)):
        remedy = "Write mean, median, or a bound such as hi-95 or lo-80."
        raise InputError(f'"{given}" is no value of a forecast.', remedy, option="swmm_flow")
    tail = (100 - float(bound[2])) / 200
    return tail if bound[1] == "lo" else 1 - tail


def _check_placed(model: SwmmModel, nodes: Mapping[int, tuple[str, ...]], names: Sequence[str]) -> None:
    """Some node must take the forecast, and none may keep a share that an earlier run gave it."""
    named = {node for ids in nodes.values() for node in ids}
    if not named:
        example = f"{names[0]}={printable(next(iter(model.nodes.values())))}"
        raise InputError(
            f"say which nodes take each forecast, as in {mention('node', example, quoted=True)}.",
            f"For the time series alone, use {mention('swmm', model.units)}.",
            source=model.file.source,
        )
    renewed = {series_id.upper() for row, series_id in enumerate(own_ids(names)) if row in nodes}
    for node in model.sources.keys() - named:
        for source in model.sources[node]:
            if source.section == "INFLOWS" and source.line.word(2).upper() in renewed:
                raise source.line.error(
                    f'"{node}" takes a share of an earlier forecast, which would now be counted twice. '
                    f"Name it in {mention('node')} too, or give the model as it was before that forecast."
                )


def _check_upstream(
    model: SwmmModel, nodes: Mapping[int, tuple[str, ...]], names: Sequence[str], upstream: str | None
) -> None:
    """Where water already reaches a forecast's nodes, only the user knows whether the meter reads it too."""
    if upstream == "keep":
        return
    row_at = {node: row for row, ids in nodes.items() for node in ids}
    for row, ids in nodes.items():
        above = model.upstream_of(ids)
        if nested := sorted(above & row_at.keys()):
            raise InputError(
                f'"{names[row_at[nested[0]]]}" enters upstream of "{names[row]}", and may be a part of it.',
                f"If they are separate flows, add {mention('upstream', 'keep')}. Otherwise name only one "
                f"of them in {mention('node')}.",
                source=model.file.source,
            )
        if not upstream and (fed := sorted(above & model.sources.keys())):
            raise InputError(
                f'"{printable(fed[0])}" has an inflow of its own, and drains to where "{names[row]}" enters. '
                "That water could be counted twice.",
                f"If the forecast is all the flow at that place, add {mention('upstream', 'replace')}. "
                f"If it joins the flow from upstream, add {mention('upstream', 'keep')}.",
                source=model.file.source,
            )
