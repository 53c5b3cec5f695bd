"""Options of what is derived from a forecast for other tools."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from watercast.options.declare import option


@dataclass(frozen=True)
class ExportOptions:
    """Totals, limits and exports"""

    group: tuple[str, ...] = option(
        'a total over several series, such as "North=DMA 1,DMA 2" or City=all', "NAME=A,B", "many"
    )
    pump_limit: tuple[str, ...] = option(
        "a limit on the flow of a series or a group (default: every series)", "[NAME=]FLOW", "many"
    )
    permit_limit: tuple[str, ...] = option("the same, on the volume in a day", "[NAME=]VOLUME", "many")
    epanet: str | None = option("write demand patterns for a network in these flow units", "LPS|GPM|...")
    junction: tuple[str, ...] = option(
        "with --epanet, the junctions that share the demand of a series or a group", "NAME=J1,J2", "many"
    )


def spelled_out(given: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments, with a dictionary such as `group={"North": ["a", "b"]}` as the option's text."""
    own = {field.name for field in fields(ExportOptions)}
    return {
        name: [f"{key}={_listed(each)}" for key, each in value.items()]
        if name in own and isinstance(value, Mapping)
        else value
        for name, value in given.items()
    }


def _listed(value: Any) -> str:
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        return str(value)
    return ",".join('"' + t.replace('"', '""') + '"' if {",", '"'} & set(t) else t for t in map(str, value))
