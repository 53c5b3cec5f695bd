"""Alerts of a forecast that is likely to pass a pump's or a permit's limit."""

import math
from collections.abc import Sequence

from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.exports.breaches import LIKELY, Breach
from watercast.monitoring.alert import HIGH, LIMIT_KINDS, MEDIUM, PERMIT_LIMIT, PUMP_LIMIT, Alert
from watercast.store.alerts import CLOSED, ENDED, OPEN, Entry, finish_alert, load_alerts, mark_new, save_alert
from watercast.store.database import Database

_STILL_POSSIBLE = 0.25  # the chance below which an open alert ends; one that hovers about LIKELY raises one
_NEARLY_CERTAIN = 0.9  # the chance from which the severity is high


def record_breaches(db: Database, panel: Panel, breaches: Sequence[Breach], run: int) -> None:
    """Keep one alert open for each series and kind of limit, while the latest forecast may pass it.

    Its start is the first time ahead at which it was likely, so it may be later than the readings. One that
    the user has closed stays quiet for as long as the likely breach is within a day of it.
    """
    stored = [entry for entry in load_alerts(db, panel) if entry.alert.kind in LIMIT_KINDS]
    latest = {
        (entry.alert.series, entry.alert.kind): entry
        for entry in stored
        if entry.state in (OPEN, CLOSED, ENDED)
    }
    likeliest_last = sorted(breaches, key=lambda breach: (breach.chance, breach.excess))
    outlook = {(each.row, PERMIT_LIMIT if each.of_permit else PUMP_LIMIT): each for each in likeliest_last}

    for key in sorted(latest.keys() | outlook.keys()):
        earlier, breach = latest.get(key), outlook.get(key)
        if earlier and earlier.state == OPEN:
            if breach and breach.chance >= _STILL_POSSIBLE:
                start = earlier.alert.start if earlier.alert.start < panel.length else breach.start
                alert = _alert(breach, key[1], start, earlier.alert.raised)
                if _figures(alert) != _figures(earlier.alert):
                    save_alert(db, panel, Entry(alert, OPEN, run), earlier)
            else:
                finish_alert(db, panel, earlier, ENDED, run)
        elif breach and breach.chance >= LIKELY and not _is_accepted(breach, earlier, panel):
            alert = _alert(breach, key[1], breach.start, panel.length - 1)
            mark_new(db, save_alert(db, panel, Entry(alert, OPEN, run)))


def _alert(breach: Breach, kind: str, start: int, raised: int) -> Alert:
    size, volume = (math.nan, breach.excess) if breach.of_permit else (breach.excess, math.nan)
    severity = HIGH if breach.chance >= _NEARLY_CERTAIN else MEDIUM
    return Alert(breach.row, kind, start, raised, None, size, volume, severity)


def _figures(alert: Alert) -> tuple[int, float, str]:
    return alert.start, alert.volume if alert.kind == PERMIT_LIMIT else alert.size, alert.severity


def _is_accepted(breach: Breach, earlier: Entry | None, panel: Panel) -> bool:
    if earlier is None or earlier.state != CLOSED:
        return False
    return (breach.start - (earlier.alert.end or 0)) * panel.grid.step.seconds <= DAY
