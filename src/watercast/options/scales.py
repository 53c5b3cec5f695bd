"""Options of the verbs that work by time scale."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DecomposeOptions:
    """The decomposition"""


@dataclass(frozen=True)
class ExplainOptions:
    """The comparison"""
