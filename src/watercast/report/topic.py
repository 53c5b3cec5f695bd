"""What a verb has to say on one subject, across the series and on each."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from watercast.report.blocks import Block, Cell, Section
from watercast.report.series import ReportSeries


class Severity(IntEnum):
    """How far up the overview a concern puts its series."""

    NOTICE = 1
    DOUBT = 10
    FAILURE = 100
    URGENT = 1_000  # an alert of high severity
    NEWS = 10_000  # a new alert, which is what the reader was called for


@dataclass(frozen=True)
class Concern:
    """A reason, in a few words, to look at a series."""

    severity: Severity
    text: str


class Topic:
    """Each method adds to one place on the page, and adds nothing unless it is overridden."""

    def answer(self) -> Iterable[Block]:
        """The opening of a report on several series."""
        return ()

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        """The series' entries in the overview, by heading."""
        return {}

    def concerns(self, series: ReportSeries) -> Iterable[Concern]:
        """Why the series needs attention."""
        return ()

    def across(self, ranked: list[ReportSeries]) -> Iterable[Section]:
        """What follows the overview of several series, which are given in its order."""
        return ()

    def sections(self, series: ReportSeries) -> Iterable[Section]:
        """What is shown when the series is chosen."""
        return ()

    def closing(self) -> Iterable[Section]:
        """What follows the series, however many there are."""
        return ()
