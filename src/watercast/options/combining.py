"""Options of `combine`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CombineOptions:
    """The combination"""
