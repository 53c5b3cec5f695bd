"""The groups, limits and exports that were asked for, checked against the data before any work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from watercast.analysis.groups import Group, resolve_groups
from watercast.core.errors import InputError, mention, suggestion
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.core.units import conversion, volume_of, volume_per_second
from watercast.exports.epanet.network import FLOW_UNITS, Network
from watercast.exports.epanet.patterns import Target
from watercast.exports.inp.names import LONGEST_ID, check_id, own_ids
from watercast.exports.inp.placing import GIVE_UNIT, check_flows, nodes_by_row
from watercast.exports.swmm.target import SwmmTarget
from watercast.io.log import printable
from watercast.io.names import find
from watercast.io.sources.files import is_file
from watercast.options.assignments import NamedAmount
from watercast.options.exports import ExportOptions


@dataclass(frozen=True)
class Limit:
    """An amount in the unit of a series' values or, for a permit, of its daily totals."""

    row: int
    amount: float


@dataclass(frozen=True)
class Request:
    """Rows count the panel's series, and then the groups."""

    names: tuple[str, ...]
    units: tuple[str, ...]
    groups: tuple[Group, ...]
    pumps: tuple[Limit, ...]
    permits: tuple[Limit, ...]
    epanet: Target | None
    swmm: SwmmTarget | None
    paths: int  # the sample paths to write
    storms: bool = True  # whether a series that follows rain gets its split and its storms

    @classmethod
    def of(cls, panel: Panel, options: ExportOptions, origin: int) -> Self:
        """Read the options, for a forecast from the position `origin`."""
        groups = resolve_groups(options.group, panel, origin)
        names = [*panel.ids, *(group.name for group in groups)]
        units = [*panel.units, *(panel.units[group.rows[0]] for group in groups)]
        if options.permit_limit and DAY % panel.grid.step.seconds:
            raise InputError(
                f"steps of {panel.grid.step} do not add up to days.",
                f"Use {mention('pump_limit')} for a limit on each step.",
                option="permit_limit",
            )
        volumes = [daily_unit(unit) for unit in units]
        pumps = tuple(_limits(options.pump_limit, "pump_limit", names, units, len(panel.ids)))
        permits = tuple(_limits(options.permit_limit, "permit_limit", names, volumes, len(panel.ids)))
        for limit in permits:
            if not volumes[limit.row]:
                raise InputError(
                    f'"{names[limit.row]}" has no unit of flow or volume, so it has no daily total.',
                    GIVE_UNIT,
                    option="permit_limit",
                )
        epanet = _epanet_target(options, names, units, panel)
        swmm = SwmmTarget.of(options, names, units)
        return cls(tuple(names), tuple(units), groups, pumps, permits, epanet, swmm, options.paths or 0)


def daily_unit(unit: str) -> str:
    """The unit of a day's total; empty for values that do not add up."""
    found = volume_per_second(unit) or volume_of(unit)
    return found[0] if found else ""


def _limits(
    given: Sequence[NamedAmount], option: str, names: Sequence[str], units: Sequence[str], series: int
) -> Iterator[Limit]:
    """Each limit in the unit of its row. One without a name is for each of the first `series` rows."""
    for limit in given:
        rows = [find(limit.name, names, mention(option), "series or group")] if limit.name else range(series)
        for row in rows:
            if (factor := conversion(limit.unit or units[row], units[row])) is None:
                raise InputError(
                    f'"{limit.unit}" does not convert to the unit that "{names[row]}" needs here '
                    f"({units[row] or 'none is known'}).",
                    "Give the number alone, in that unit.",
                    option=option,
                )
            yield Limit(row, limit.amount * factor)


def _epanet_target(
    options: ExportOptions, names: Sequence[str], units: Sequence[str], panel: Panel
) -> Target | None:
    if options.epanet is None and options.network is None:
        if options.junction:
            raise InputError(
                f"{mention('junction')} is for EPANET.",
                f"Add {mention('epanet')} with the network's .inp file or its flow units.",
            )
        return None
    if options.epanet is not None and options.epanet.upper() not in FLOW_UNITS:
        raise InputError(
            f'"{options.epanet}" is not one of EPANET\'s flow units.',
            f"{suggestion(options.epanet.upper(), FLOW_UNITS)}\n"
            f"For a network's file, use {mention('network', placeholder='FILE')}.",
            option="epanet",
        )
    if panel.grid.step.seconds > DAY:
        raise InputError(f"EPANET needs a step of a day or less, not {panel.grid.step}.", "Use finer data.")
    if options.network is not None and not is_file(options.network):
        raise InputError("it takes no frame.", "Give the path of an EPANET input file.", option="network")
    network = None if options.network is None else Network.read(options.network)

    def junction_id(name: str) -> str:
        check_id(name, "EPANET", "junction", LONGEST_ID)
        return network.junction(name) if network else name

    junctions = nodes_by_row(options.junction, "junction", names, junction_id)
    target = Target(options.epanet and options.epanet.upper(), junctions, network)
    check_flows(names, units, junctions, "base demand for EPANET")
    if network:
        _check_network(network, junctions, names)
    return target


def _check_network(network: Network, junctions: dict[int, tuple[str, ...]], names: Sequence[str]) -> None:
    """Some junction must draw the forecast, and none may keep a share that an earlier run gave it."""
    named = {junction for ids in junctions.values() for junction in ids}
    if not named:
        example = f"{names[0]}={printable(next(iter(network.junctions)))}"
        raise InputError(
            f"say which junctions draw each forecast, as in {mention('junction', example, quoted=True)}.",
            f"For the patterns alone, use {mention('epanet', network.units)}.",
            source=network.file.source,
        )
    for line in network.demands_on(set(own_ids(names))):
        if line.id not in named:
            raise line.error(
                f'"{line.id}" draws a share of an earlier forecast, which would now be counted twice. '
                f"Name it in {mention('junction')} too, or give the network as it was before that forecast."
            )
