"""The rain on each series as one depth, for tables and charts. The models weigh the gauges themselves."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.cleaning.faults import impossible_rain
from watercast.core.arrays import Floats, mean, resize
from watercast.core.panel import Covariate, Panel
from watercast.core.rain import rain_like
from watercast.io.quantities import in_unit, rain_unit


@dataclass(frozen=True, eq=False)
class Rainfall:
    """The mean of the gauges, without impossible readings."""

    depths: Floats  # (series, positions): in each step; NaN where no gauge has a value
    unit: str  # a depth, such as mm; empty if the gauges' headers give none
    gauges: tuple[str, ...]

    @classmethod
    def of(cls, panel: Panel, end: int, origin: int | None = None) -> Self | None:
        """The rain before the position `end`; None if no covariate is rain.

        With an `origin`, a gauge that is not known ahead counts only up to it.
        """
        gauges = _comparable(rain_gauges(panel))
        if not gauges:
            return None
        stated = rain_unit(gauges[0].unit)
        unit = stated.depth if stated else gauges[0].unit
        depths = []
        for gauge in gauges:
            values = np.where(impossible_rain(gauge.values), np.nan, gauge.values)
            known = resize(values if gauge.known_ahead else values[:, :origin], end)
            converted = in_unit(known, gauge.unit, unit, panel.grid.step.seconds)
            depths.append(np.broadcast_to(known if converted is None else converted, (len(panel.ids), end)))
        return cls(mean(np.array(depths), axis=0), unit, tuple(gauge.name for gauge in gauges))


def rain_gauges(panel: Panel) -> list[Covariate]:
    """The covariates that are rain, by their headers or by their values."""
    return [each for each in panel.covariates if each.rain or rain_like(each.values)[:, -1].all()]


def _comparable(gauges: list[Covariate]) -> list[Covariate]:
    """The gauges whose depths can be averaged: those that state a unit of rain, or else the likeliest one."""
    named = [gauge for gauge in gauges if gauge.rain] or gauges
    return [gauge for gauge in named if rain_unit(gauge.unit)] or named[:1]
