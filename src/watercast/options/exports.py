"""Options of what is derived from a forecast for other tools."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ExportOptions:
    """Totals, limits and exports"""
