"""The data's readings at their own instants, before they are put on a grid."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from watercast.core.errors import InputError, mention
from watercast.io.log import Log
from watercast.io.records import Records, load_blocks, merge
from watercast.io.tables.shapes import Reader, read_blocks
from watercast.io.times.dates import DateOrder
from watercast.io.times.zones import parse_zone, zone_of
from watercast.options.reading import ReadOptions


@dataclass(frozen=True, eq=False)
class Raw:
    """What files that continue one another hold together."""

    records: list[Records]
    names: tuple[str, ...]  # of the variables, in the order of the columns
    units: Mapping[str, str]  # by id, from a column of units
    zone: dt.tzinfo | None
    clock: dt.tzinfo | None  # the zone in which times are written, if --file-tz names one
    sources: tuple[str, ...]
    time_names: tuple[str, ...]
    id_names: tuple[str, ...]
    offsets: bool = False  # whether any time states its own
    place: str = ""  # what all the data is of, if a column names it and none is an id


def load_raw(data: Any, options: ReadOptions, log: Log, reader: Reader = read_blocks) -> Raw:
    """Read a path or a frame, or a list of them."""
    parts = list(data) if isinstance(data, list | tuple) else [data]
    if not parts:
        raise InputError("No data was given.\n", "Give a path, or a pandas or Polars frame.")
    zone, clock = parse_zone(options.tz, mention("tz")), parse_zone(options.file_tz, mention("file_tz"))
    blocks = load_blocks(parts, options, DateOrder.of(options, binding=True), log, "the frame", reader)
    zone = zone or clock or zone_of([block.stamps for block in blocks], log)
    records = merge(blocks, zone, clock, log)
    if not records:
        raise InputError("every value is missing.", "Check the export.", source=blocks[0].source)
    present = {variable.name for some in records for variable in some.variables}
    places = {block.place for block in blocks}
    return Raw(
        records,
        tuple(dict.fromkeys(v.name for block in blocks for v in block.variables if v.name in present)),
        {name: unit for block in reversed(blocks) for name, unit in block.units.items()},
        zone,
        clock,
        tuple(dict.fromkeys(block.source for block in blocks)),
        tuple(dict.fromkeys(name for block in blocks for name in block.time_names)),
        tuple(dict.fromkeys(name for block in blocks for name in block.id_names)),
        any(block.stamps.offsets is not None or block.stamps.zone is not None for block in blocks),
        places.pop() if len(places) == 1 else "",
    )
