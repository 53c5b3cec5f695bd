"""An alert in words, for a headline, a page or a message."""

import math
from collections.abc import Sequence

from watercast.core.panel import Panel
from watercast.core.words import number
from watercast.monitoring.alert import LIMIT_KINDS, Alert, step_volume

_NOUNS = {
    "burst": "burst",
    "rise": "high flow",
    "drop": "drop",
    "leak": "slow leak",
    "stuck": "stuck meter",
    "silent": "silent meter",
    "pump-limit": "pump limit breach",
    "permit-limit": "permit breach",
}


def noun(kind: str) -> str:
    """What an alert of this kind is called, such as "slow leak"."""
    return _NOUNS[kind]


def what(alert: Alert) -> str:
    """What this alert is, such as "slow leak" or "outage of 12 meters"."""
    if alert.meters:
        return f"outage of {len(alert.meters):,} meters"
    return f"likely {noun(alert.kind)}" if alert.kind in LIMIT_KINDS else noun(alert.kind)


def size_text(alert: Alert, panel: Panel) -> str:
    """Its size with the unit; empty if it has none."""
    return _amount(alert.size, panel.units[alert.series])


def volume_text(alert: Alert, panel: Panel) -> str:
    """Its volume with the unit; empty if it has none."""
    return _amount(alert.volume, step_volume(panel.units[alert.series], panel.grid.step)[0])


def worst_open(alerts: Sequence[Alert], panel: Panel) -> str:
    """A sentence, after a space, on the first of `alerts` if that is open. They are `worst_first`."""
    if not alerts or alerts[0].end is not None:
        return ""
    worst = alerts[0]
    size = size_text(worst, panel) or volume_text(worst, panel)
    place = "" if worst.meters else f" in {panel.ids[worst.series]}"
    return f" Worst: {what(worst)}{f' of {size}' if size else ''}{place} ({worst.severity}, id {worst.id})."


def _amount(value: float, unit: str) -> str:
    return f"{number(value)} {unit}".strip() if math.isfinite(value) else ""
