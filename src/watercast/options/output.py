"""Options of what is written."""

from dataclasses import dataclass

from watercast.options.declare import option

REPORT = "report.html"


@dataclass(frozen=True)
class OutputOptions:
    """The output"""

    no_report: bool = option(f"write the tables only, without {REPORT}", kind="flag")
