"""Options of the verbs that work on a store."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from watercast.options.kinds import (
    Callback,
    CommaList,
    Duration,
    Label,
    Names,
    Switch,
    Time,
    Word,
    as_number,
)


@dataclass(kw_only=True)
class UpdateOptions:
    """The update (the options below it replace those of init, for this run only)"""

    keep: Switch = Switch("keep the options given here for later updates")
    force: Switch = Switch(
        "take a file that looks wrong: another site's, padded, renamed, far in time, or an older forecast"
    )


class AlertIds(CommaList[int | str]):
    """The ids of alerts."""

    is_setting = False  # in a TOML file, `id` names the data's column

    def convert_item(self, item: Any) -> int:
        if not (number := as_number(item)).is_integer():
            raise self.error(
                f'"{item}" is not the id of an alert.', "Give a number from alerts.csv, such as 12."
            )
        return int(number)


@dataclass(kw_only=True)
class AcknowledgeOptions:
    """The alerts, and what to record"""

    id: AlertIds = AlertIds("the alerts with these ids", "N")
    by: Word[str] = Word("who has seen them (default: your login name)", "NAME")
    cause: Word[str] = Word('what lay behind them, such as "main", "meter fault" or "false alert"', "TEXT")
    note: Word[str] = Word("anything else to keep with them", "TEXT")


@dataclass(kw_only=True)
class CloseOptions(AcknowledgeOptions):
    """Or choose the alerts by series"""

    series: Names[Label] = Names("close the open alerts of this series or group, or all", "ID")
    kind: CommaList[str] = CommaList("only those of this kind, such as burst", "KIND")


@dataclass(kw_only=True)
class PruneOptions:
    """The pruning"""

    older_than: Duration = Duration("drop the weights of older forecasts (default: 13w)", "LENGTH")
    cache: Switch = Switch("also drop the fitted models, which the next update rebuilds")


@dataclass(kw_only=True)
class PeriodOptions:
    """The period"""

    start: Time = Time("the first reading and origin (default: the first stored)", "TIME")
    end: Time = Time("the last reading and origin (default: the last stored)", "TIME")


@dataclass(kw_only=True)
class AnnounceOptions:
    """Passing on alerts"""

    announce: Callback[Callable[[Any], object]] = Callback(
        "called with the result once it is stored; if it raises an error, the new alerts stay new"
    )
