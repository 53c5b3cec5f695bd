"""Options of the alerts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AlertOptions:
    """The alerts"""
