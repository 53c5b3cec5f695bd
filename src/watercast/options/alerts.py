"""Options of the alerts."""

from dataclasses import dataclass
from typing import Literal

from watercast.options.assignments import NamedAmounts
from watercast.options.kinds import File, Label, Names, Source, Switch, Word

NEW_ALERT = 3  # the exit status
SUPPLY, DRAINAGE = "supply", "drainage"


@dataclass(kw_only=True)
class WatchOptions:
    """What raises an alert"""

    sensitivity: NamedAmounts = NamedAmounts(
        "the false burst and drop alerts a month to accept in a noisy district; more finds smaller bursts "
        "(default: 1)",
        "[NAME=]RATE",
    )
    min_size: NamedAmounts = NamedAmounts(
        'the least change of flow that raises an alert, such as 2, "2 L/s" or "20%" of the usual flow',
        "[NAME=]FLOW",
    )
    watch: Names[Label] = Names(
        "look for changes of flow only in this series or group (default: in each, except the meters of a "
        "group with a minus, and a total of all)",
        "NAME",
    )
    system: Word[Literal["supply", "drainage"]] = Word(
        "whether the flows are supply districts, or sewers and rivers (default: judged from each one's past)",
        "supply|drainage",
    )


@dataclass(kw_only=True)
class AlertOptions(WatchOptions):
    """Working from the alerts"""

    districts: File[Source] = File(
        "a table of each district's connections, length of mains and night use, for the ranking", "FILE"
    )
    fail_on_alert: Switch = Switch(f"exit with status {NEW_ALERT} if there is a new alert")

    def exit_status(self, new: int) -> int:
        """The status of a run that found so many new alerts."""
        return NEW_ALERT if self.fail_on_alert and new else 0
