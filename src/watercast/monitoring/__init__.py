"""Bursts, drops, slow leaks and meter faults, found with only the readings up to each time."""

from watercast.monitoring.alert import KINDS, Alert, Closure, step_volume
from watercast.monitoring.watch import find_alerts

__all__ = ["KINDS", "Alert", "Closure", "find_alerts", "step_volume"]
