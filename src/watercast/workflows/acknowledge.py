"""`acknowledge`: record that someone has seen an alert."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from watercast.core.errors import InputError, mention
from watercast.monitoring import Alert
from watercast.options.store import AcknowledgeOptions
from watercast.options.verbs import AcknowledgeArguments
from watercast.store.alert_history import ACKNOWLEDGED, add_event
from watercast.store.alerts import OPEN, Entry, load_alerts
from watercast.store.contents import Contents
from watercast.store.database import Database, opened
from watercast.store.published import is_published, publish
from watercast.workflows.alert_tables import alert_table
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.verb import verb

_MOST_LISTED = 12


@verb(AcknowledgeArguments)
def acknowledge(arguments: AcknowledgeArguments) -> "Acknowledging":
    """Record who has seen the alerts with these `id`s, with any `note` and `cause`.

    An open alert stays open, and its level does not become the normal one: that is what `close` is for. Each
    call adds to the alert's history, which neither `undo` nor `prune` takes from.

    Examples
    --------
    >>> watercast.acknowledge("city.db", id=12, cause="main", note="Crew sent")  # doctest: +SKIP
    """
    with opened(arguments.store, write=True) as db:
        contents = Contents.load(db)
        panel = contents.watchlist.panel
        chosen = entries_with_ids(load_alerts(db, panel), arguments.id, str(arguments.store))
        sign(db, chosen, arguments)
        if not is_published(db):
            publish(db, contents.panel)
        seen = tuple(entry.alert for entry in load_alerts(db, panel) if entry.alert.id in arguments.id)
    return Acknowledging(Call("acknowledge", arguments), panel, (), seen)


def entries_with_ids(entries: Sequence[Entry], ids: Sequence[int], store: str) -> list[Entry]:
    """The alerts that the user has picked. It is an error to pick none, or one that is not there."""
    by_id = {entry.alert.id: entry for entry in entries}
    unknown = [number for number in ids if number not in by_id]
    if unknown or not ids:
        still = [str(entry.alert.id) for entry in reversed(entries) if entry.state == OPEN]
        choice = f" The latest open ones are {', '.join(still[:_MOST_LISTED])}." if still else ""
        raise InputError(
            f"there is no alert with the id {unknown[0]}." if unknown else "no alert is chosen.",
            f"Give {mention('id')} an id from alerts.csv or `watercast status`.{choice}",
            source=store,
        )
    return [by_id[number] for number in dict.fromkeys(ids)]


def sign(db: Database, entries: Sequence[Entry], options: AcknowledgeOptions) -> None:
    """Add an acknowledgement to the history of each alert."""
    who, note, cause = ((text or "").strip() for text in (options.by, options.note, options.cause))
    for entry in entries:
        add_event(db, entry.alert.id, ACKNOWLEDGED, who or _login_name(), note, cause)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # as in a container whose user has no name
        raise InputError("Your login has no name.", f"Say who you are with {mention('by')}.") from None


@dataclass(frozen=True, eq=False, repr=False)
class Acknowledging(Result):
    """The alerts that were acknowledged."""

    seen: tuple[Alert, ...]

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"alerts": self.summary}

    @result_property
    def headline(self) -> str:
        still = " An open alert stays open until it ends or is closed." * any(
            a.end is None for a in self.seen
        )
        return f"Alerts acknowledged: {len(self.seen):,}.{still}"

    @result_property
    def summary(self) -> pd.DataFrame:
        return alert_table(self.panel, self.seen)
