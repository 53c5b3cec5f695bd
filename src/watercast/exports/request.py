"""The groups, limits and patterns that were asked for, checked against the data before any work."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from watercast.errors import InputError
from watercast.exports.epanet import Network, check_junction
from watercast.grid import DAY
from watercast.io.names import find, folded, matches, tidy
from watercast.options.exports import ExportOptions
from watercast.panel import Panel
from watercast.units import conversion, volume_of, volume_per_second

_AMOUNT = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)\s*([^\W\d].*)?")


@dataclass(frozen=True)
class Group:
    """A sum of series, in the unit of the first."""

    rows: tuple[int, ...]
    factors: tuple[float, ...]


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
    network: Network | None

    @classmethod
    def of(cls, panel: Panel, options: ExportOptions) -> Self:
        """Read the options."""
        names, units, groups = list(panel.ids), list(panel.units), []
        for text in options.group:
            name, members = _assignment(text, "--group", '"North=DMA 1,DMA 2"')
            if folded(name) in map(folded, names):
                raise InputError(f'--group: there is already a series or a group "{name}". Rename the group.')
            groups.append(_group(f'--group "{name}"', members, panel))
            names.append(name)
            units.append(panel.units[groups[-1].rows[0]])
        if options.permit_limit and DAY % panel.grid.step.seconds:
            raise InputError(
                f"--permit-limit: steps of {panel.grid.step} do not add up to days. "
                "Use --pump-limit for a limit on each step."
            )
        volumes = [daily_unit(unit) for unit in units]
        pumps = tuple(_limits(options.pump_limit, "--pump-limit", names, units, len(panel.ids)))
        permits = tuple(_limits(options.permit_limit, "--permit-limit", names, volumes, len(panel.ids)))
        for limit in permits:
            if not volumes[limit.row]:
                raise InputError(
                    f'--permit-limit: "{names[limit.row]}" has no unit of flow or volume, so it has no daily '
                    "total. Give the unit in its header or with --unit, such as L/s."
                )
        network = _network(options, names, units, panel)
        return cls(tuple(names), tuple(units), tuple(groups), pumps, permits, network)


def daily_unit(unit: str) -> str:
    """The unit of a day's total; empty for values that do not add up."""
    found = volume_per_second(unit) or volume_of(unit)
    return found[0] if found else ""


def _assignment(text: str, option: str, example: str) -> tuple[str, list[str]]:
    """A name and its list, in which an entry with a comma is in double quotes."""
    name, _, rest = text.partition("=")
    cells = next(csv.reader([" ".join(rest.splitlines())], skipinitialspace=True), [])
    entries = [cell.strip() for cell in cells if cell.strip()]
    if not (tidy(name) and entries):
        raise InputError(f'{option}: "{text}" is not a name and a list. Write it like {example}.')
    return tidy(name), entries


def _group(place: str, members: Sequence[str], panel: Panel) -> Group:
    everything = list(map(folded, members)) == ["all"] and not matches("all", panel.ids)
    rows = range(len(panel.ids)) if everything else [find(m, panel.ids, place, "series") for m in members]
    factors: dict[int, float] = {}
    for row in rows:
        if row in factors:
            raise InputError(f'{place}: "{panel.ids[row]}" is listed twice. List it once.')
        if (factor := conversion(panel.units[row], panel.units[rows[0]])) is None:
            one, other = (f'"{panel.ids[i]}" ({panel.units[i] or "no unit"})' for i in (rows[0], row))
            raise InputError(
                f"{place}: {one} and {other} cannot be added. "
                "Leave one out, or give a missing unit with --unit."
            )
        factors[row] = factor
    return Group(tuple(factors), tuple(factors.values()))


def _limits(
    texts: Sequence[str], option: str, names: Sequence[str], units: Sequence[str], series: int
) -> Iterator[Limit]:
    for text in dict.fromkeys(texts):
        name, _, amounts = text.rpartition("=")
        found = _AMOUNT.fullmatch(amounts.strip())
        if not (found and float(found[1]) > 0):
            raise InputError(
                f'{option}: "{amounts}" is not a positive amount. Write it like 42.5 or "DMA 1=42.5", '
                "with a decimal point and no thousands separator."
            )
        for row in [find(name, names, option, "series or group")] if name.strip() else range(series):
            if (factor := conversion(found[2] or units[row], units[row])) is None:
                raise InputError(
                    f'{option}: "{found[2]}" does not convert to the unit that "{names[row]}" needs here '
                    f"({units[row] or 'none is known'}). Give the number alone, in that unit."
                )
            yield Limit(row, float(found[1]) * factor)


def _network(
    options: ExportOptions, names: Sequence[str], units: Sequence[str], panel: Panel
) -> Network | None:
    if options.epanet is None:
        if options.junction:
            raise InputError("--junction is for demand patterns. Add --epanet with the network's flow units.")
        return None
    junctions: dict[int, tuple[str, ...]] = {}
    for text in options.junction:
        name, nodes = _assignment(text, "--junction", '"DMA 1=J12,J13"')
        row = find(name, names, "--junction", "series or group")
        junctions[row] = tuple(dict.fromkeys((*junctions.get(row, ()), *map(check_junction, nodes))))
    return Network.of(options.epanet, junctions, names, units, panel.grid.step)
