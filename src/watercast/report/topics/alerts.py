"""Alerts: what is open now, and what there has been."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from watercast.monitoring import Alert
from watercast.panel import Panel
from watercast.report.series import Series
from watercast.report.topic import Concern, Severity, Topic


@dataclass(frozen=True, eq=False)
class AlertLog(Topic):
    """`alerts` are in the order they were raised."""

    panel: Panel
    alerts: Sequence[Alert]

    def concerns(self, series: Series) -> Iterator[Concern]:
        for alert in self.alerts:
            if alert.series == series.row and alert.end is None:
                yield Concern(Severity.FAILURE, f"an open {alert.kind} alert")
