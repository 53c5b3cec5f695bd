"""Replay a file, and list the alerts that a scheduled job would have raised."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from watercast.engine.idle_options import idle_calendar
from watercast.engine.settings import days_off_of
from watercast.io import read
from watercast.io.registers import refuse_registers
from watercast.monitoring import Alert, Watchlist, survey, worst_first
from watercast.monitoring.leakage import Leakage
from watercast.monitoring.wording import worst_open
from watercast.options.verbs import AlertsArguments
from watercast.workflows.alert_tables import (
    alert_notes,
    alert_table,
    night_flow_table,
    ranking_table,
    read_district_facts,
    smallest_burst_table,
)
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.verb import verb

if TYPE_CHECKING:
    from watercast.report.topic import Topic


@verb(AlertsArguments)
def alerts(arguments: AlertsArguments) -> "Alerts":
    """Find the bursts, drops, slow leaks and meter faults in `data`, and rank its districts by night flow.

    Each alert uses only the readings up to the time at which it is raised.

    Examples
    --------
    >>> watercast.alerts("inflow.csv", holidays="IT").table
    """
    reading = read(arguments.data, arguments)
    refuse_registers(reading.panel)
    watchlist = Watchlist.of(reading.panel, arguments, arguments.group)
    facts = read_district_facts(watchlist, arguments)

    found = survey(watchlist, days_off_of(arguments))
    numbered = (replace(alert, id=number) for number, alert in enumerate(found.alerts, 1))
    ranked, leakage = tuple(worst_first(numbered, watchlist.panel)), Leakage.of(found, facts)
    notes = (*reading.notes, *idle_calendar(reading.panel, arguments), *alert_notes(leakage))
    return Alerts(Call("alerts", arguments), watchlist.panel, notes, ranked, leakage).save(arguments.out)


@dataclass(frozen=True, eq=False, repr=False)
class Alerts(Result):
    """The alerts of a whole file, the worst first. Their ids count in the order they were raised."""

    found: tuple[Alert, ...]
    leakage: Leakage

    @result_property
    def table(self) -> pd.DataFrame:
        """alerts.csv."""
        return alert_table(self.panel, self.found)

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "alerts": self.table,
            "night_flow": night_flow_table(self.leakage),
            "night_ranking": ranking_table(self.leakage),
            "smallest_bursts": smallest_burst_table(self.leakage.survey),
        }

    @result_property
    def headline(self) -> str:
        counts = f"Alerts: {len(self.found):,}, still open: {self._open:,}"
        return f"Checked {len(self.panel.ids):,} series. {counts}.{worst_open(self.found, self.panel)}"

    @result_property
    def summary(self) -> pd.DataFrame:
        return self.table.dropna(axis="columns", how="all") if self.found else self.table

    @property
    def exit_status(self) -> int:
        """Without a store nothing has been seen before, so every open alert is new."""
        return self.call.arguments.exit_status(self._open)

    @property
    def _open(self) -> int:
        return sum(alert.end is None for alert in self.found)

    def _topics(self) -> "list[Topic]":
        from watercast.report.topics.alerts import AlertLog
        from watercast.report.topics.night_flow import NightFlow

        return [AlertLog(self.panel, self.found, len(self.panel.ids), replay=True), NightFlow(self.leakage)]
