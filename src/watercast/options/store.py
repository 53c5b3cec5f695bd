"""Options of the store."""

from dataclasses import dataclass


@dataclass(frozen=True)
class UpdateOptions:
    """The update"""
