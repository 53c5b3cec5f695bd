"""Which nodes of a hydraulic model take each forecast, and in what unit. Rows count series, then groups."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from watercast.core.arrays import Floats
from watercast.core.errors import InputError, mention
from watercast.core.units import conversion, volume_of, volume_per_second
from watercast.io.names import find
from watercast.options.assignments import NamedList

GIVE_UNIT = f"Give the unit in its header or with {mention('unit')}, such as L/s."


def nodes_by_row(
    given: Sequence[NamedList], option: str, names: Sequence[str], node_id: Callable[[str], str]
) -> dict[int, tuple[str, ...]]:
    """The IDs of the nodes that share each row's flow. `node_id` finds the one that the user means."""
    nodes: dict[int, tuple[str, ...]] = {}
    for shared in given:
        row = find(shared.name, names, mention(option), "series or group")
        nodes[row] = tuple(dict.fromkeys((*nodes.get(row, ()), *map(node_id, shared.members))))
    return nodes


def check_flows(names: Sequence[str], units: Sequence[str], placed: Collection[int], product: str) -> None:
    """Some row, and every row that is `placed` at nodes, must be a flow or a volume, to give a `product`."""
    lacking = [row for row, unit in enumerate(units) if not (volume_per_second(unit) or volume_of(unit))]
    needed = lacking if len(lacking) == len(names) else [row for row in lacking if row in placed]
    if needed:
        raise InputError(
            f'"{names[needed[0]]}" has no unit of flow or volume, so it has no {product}.', GIVE_UNIT
        )


def flow_factor(unit: str, flow_unit: str, seconds: Floats) -> Floats | None:
    """What turns the values of steps that last `seconds` into flows in `flow_unit`; None if nothing does."""
    if volume_of(unit):
        unit, per_step = f"{unit}/s", 1 / seconds
    else:
        per_step = np.ones_like(seconds)
    factor = conversion(unit, flow_unit)
    return None if factor is None else factor * per_step
