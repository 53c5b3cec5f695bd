"""Options that say how to read the data."""

from dataclasses import dataclass
from typing import Any

from watercast.options.declare import option


@dataclass(frozen=True)
class ReadOptions:
    """Reading the data"""

    time: tuple[str, ...] = option("the time column, where it is not evident", "COL", "many")
    id: tuple[str, ...] = option("a column that names the series in a long table", "COL", "many")
    target: tuple[str, ...] = option("a column to forecast; the others become covariates", "COL", "many")
    only: tuple[str, ...] = option("keep only this series", "ID", "many")
    unit: str | None = option("the unit, where the header has none, such as L/s", "UNIT")
    tz: str | None = option("the time zone, such as Europe/Rome; never guessed", "ZONE")
    covariates: tuple[Any, ...] = option("a file of covariates, joined on time", "FILE", "many", path=True)
    known_ahead: tuple[str, ...] = option("a covariate whose future may be used, or all", "COL", "many")
    rain: tuple[str, ...] = option(
        "a column that holds rain, which is summed and not averaged", "COL", "many"
    )
