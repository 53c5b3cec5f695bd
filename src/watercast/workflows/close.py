"""`close`: accept the level behind an alert as the new normal."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from watercast.core.errors import InputError, mention, suggestion
from watercast.core.panel import Panel
from watercast.io.names import find, matches
from watercast.monitoring import KINDS, Alert
from watercast.options.verbs import CloseArguments
from watercast.store.alerts import OPEN, Entry, close_alerts, load_alerts
from watercast.store.contents import Contents
from watercast.store.database import opened
from watercast.store.published import is_published, publish
from watercast.store.undo import undoable
from watercast.workflows.acknowledge import entries_with_ids, sign
from watercast.workflows.alert_tables import alert_table
from watercast.workflows.notes import listed, when
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.verb import verb


@verb(CloseArguments)
def close(arguments: CloseArguments) -> "Closing":
    """Close the open alerts with these `id`s, or those of `series` (one, several or "all") and of any `kind`.

    An alert ends by itself when the flow returns. Close one whose level is to stay, as with a new customer.
    With `by`, `cause` or `note`, it is acknowledged too.

    Examples
    --------
    >>> watercast.close("city.db", id=12, cause="new customer")  # doctest: +SKIP
    >>> watercast.close("city.db", series="DMA 7", kind="burst")  # doctest: +SKIP
    """
    for kind in arguments.kind:
        if kind not in KINDS:
            raise InputError(f'there are no "{kind}" alerts.', suggestion(kind, KINDS), option="kind")
    call = Call("close", arguments)
    with opened(arguments.store, write=True) as db, undoable(db, call.command):
        contents = Contents.load(db)
        panel = contents.watchlist.panel
        chosen = _choose(load_alerts(db, panel), panel, arguments)
        if arguments.by or arguments.cause or arguments.note:
            sign(db, chosen, arguments)
        close_alerts(db, panel, chosen, contents.last)
        if not is_published(db):
            publish(db, contents.panel)
        ids = {entry.alert.id for entry in chosen}
        closed = tuple(entry.alert for entry in load_alerts(db, panel) if entry.alert.id in ids)
    return Closing(call, panel, (), closed)


def _choose(entries: Sequence[Entry], panel: Panel, arguments: CloseArguments) -> list[Entry]:
    """The open alerts that fit all of the options that were given."""
    store, still = str(arguments.store), [entry for entry in entries if entry.state == OPEN]
    chosen = still if arguments.series else []
    if arguments.id:
        chosen = entries_with_ids(entries, arguments.id, store)
        for entry in chosen:
            if entry.state != OPEN:
                problem = f"alert {entry.alert.id} is not open, but {entry.state}."
                raise InputError(
                    problem, "To add a note or a cause, use `watercast acknowledge`.", source=store
                )

    named = [name for name in arguments.series if name != "all" or matches(name, panel.ids)]
    rows = {find(name, panel.ids, mention("series"), "series") for name in named}
    if named and len(named) == len(arguments.series):
        chosen = [entry for entry in chosen if rows & set(entry.alert.rows)]
    chosen = [entry for entry in chosen if entry.alert.kind in (arguments.kind or KINDS)]
    if not chosen:
        names = listed((f"{panel.ids[e.alert.series]}: {e.alert.kind}, id {e.alert.id}" for e in still), 12)
        choice = f"Choose from {names} with {mention('id')}, or {mention('series')} and {mention('kind')}."
        raise InputError(
            "no open alert is chosen.", choice if still else "It has none to close.", source=store
        )
    return chosen


@dataclass(frozen=True, eq=False, repr=False)
class Closing(Result):
    """The alerts that were closed."""

    closed: tuple[Alert, ...]

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"alerts": self.summary}

    @result_property
    def headline(self) -> str:
        start = when(self.panel.grid, self.panel.length)
        return f"Alerts closed: {len(self.closed):,}. From {start}, the present level counts as normal."

    @result_property
    def summary(self) -> pd.DataFrame:
        return alert_table(self.panel, self.closed)
