"""How bad an alert is, and the order in which to work through a list."""

import math
from collections.abc import Iterable

import numpy as np

from watercast.core.arrays import mean
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.core.units import conversion
from watercast.monitoring.alert import (
    BURST,
    HIGH,
    LEAK,
    LOW,
    MEDIUM,
    METER_KINDS,
    SEVERITIES,
    Alert,
    step_volume,
)

# A change of flow gets one point for each of these marks that it reaches.
_SIZE_MARKS = (0.2, 0.5, 1.0)  # shares of the mean flow before it
_CERTAINTY_MARKS = (1.5,)  # times the least change that would have raised it
_LOSS_MARKS = (0.5, 5)  # days of that mean flow; only a burst or a leak loses water
_BY_POINTS = (LOW, LOW, MEDIUM, HIGH)  # and HIGH for more
_MONTH = 28 * DAY  # seconds over which the mean flow before an alert is taken


def grade(alert: Alert, panel: Panel, certainty: float = 1) -> str:
    """The severity of a meter fault or of a change of flow, which may grow while the alert is open.

    `certainty` is its size over the least that would have raised it. A meter fault is `low`, or `medium`
    once it has lasted a day. An outage is one grade higher.
    """
    step_seconds = panel.grid.step.seconds
    days = ((alert.end or panel.length) - alert.start) * step_seconds / DAY
    if alert.kind in METER_KINDS:
        return SEVERITIES[(days >= 1) + bool(alert.meters)]

    month_before = panel.values[alert.series, max(alert.start - _MONTH // step_seconds, 0) : alert.start]
    mean_flow = float(mean(np.abs(month_before)))
    share = abs(alert.size) / mean_flow if mean_flow > 0 else 0
    days_lost = share * days if alert.kind in (BURST, LEAK) else 0
    measures = ((share, _SIZE_MARKS), (certainty, _CERTAINTY_MARKS), (days_lost, _LOSS_MARKS))
    points = sum(value >= mark for value, marks in measures for mark in marks)
    return _BY_POINTS[min(points, len(_BY_POINTS) - 1)]


def worst_first(alerts: Iterable[Alert], panel: Panel) -> list[Alert]:
    """The open alerts, then the ended ones; each by severity, and then by their water.

    That is the rate at which an open one departs from normal, or the whole volume of an ended one. It is
    compared in cubic metres where the unit is known.
    """

    def rank(alert: Alert) -> tuple[bool, int, float, int]:
        volume_unit, volume_a_step = step_volume(panel.units[alert.series], panel.grid.step)
        cubic_metres = volume_a_step * (conversion(volume_unit, "m³") or 1) if volume_unit else 1
        steps = 1 if alert.end is None else alert.end - alert.start
        water = 0 if math.isnan(alert.size) else abs(alert.size) * steps * cubic_metres
        return alert.end is not None, -SEVERITIES.index(alert.severity), -water, -alert.raised

    return sorted(alerts, key=rank)
