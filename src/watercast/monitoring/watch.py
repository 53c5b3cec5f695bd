"""From a panel to its alerts."""

from collections.abc import Sequence

import numpy as np

from watercast.arrays import median, shift
from watercast.calendar import Calendar
from watercast.days_off import DaysOff
from watercast.monitoring.alert import BURST, Alert, Closure
from watercast.panel import Panel
from watercast.units import volume_per_second


def find_alerts(
    panel: Panel, days_off: DaysOff, since: int = 0, closed: Sequence[Closure] = ()
) -> list[Alert]:
    """The alerts that are open at position `since`, or raised from it on, in the order they were raised."""
    calendar, values = Calendar.of(panel.grid, 1, days_off), panel.kept
    usual = median(np.stack([shift(values, k * calendar.season) for k in range(1, 6)], axis=-1))
    needed, alerts = calendar.hours(6), []
    for row, excess in enumerate(values - usual):
        high = np.r_[False, excess > 0.15 * usual[row], False]
        per_second = (volume_per_second(panel.units[row]) or ("", np.nan))[1]
        for start, end in np.flatnonzero(np.diff(high)).reshape(-1, 2).tolist():
            raised = start + needed - 1
            cuts = [
                at for series, kind, at in closed if (series, kind) == (row, BURST) and raised < at <= end
            ]
            if raised < end and (stop := min([end, *cuts])) >= since:
                over = excess[start:stop]
                volume = float(over.sum() * panel.grid.step.seconds * per_second)
                last = stop if cuts or stop < panel.length else None
                alerts.append(Alert(row, BURST, start, raised, last, float(over.mean()), volume))
    return sorted(alerts, key=lambda alert: (alert.raised, alert.series))
