"""`undo`: take back the last update."""

from dataclasses import dataclass

import pandas as pd

from watercast.core.errors import InputError
from watercast.options.verbs import UndoArguments
from watercast.store.cache import turn_back_cache
from watercast.store.contents import Contents
from watercast.store.database import opened
from watercast.store.published import publish
from watercast.store.runs import Run, load_run
from watercast.store.undo import MOST_UPDATES, take_back, undoable_updates
from watercast.workflows.notes import when
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.verb import verb


@verb(UndoArguments)
def undo(arguments: UndoArguments) -> "Undoing":
    """Take back the last update that changed `store`: its readings, series, options, forecast and alerts.

    Any `close` or `rename` since then is taken back with it, and named in the notes. Acknowledgements
    stay. Call it again to go further back, by up to 30 updates.

    Examples
    --------
    >>> watercast.undo("city.db")  # doctest: +SKIP
    """
    store = arguments.store
    with opened(store, write=True) as db:
        undone = load_run(db)
        if undone is None or not undoable_updates(db):
            raise InputError(
                f"there is no update to take back. Only the last {MOST_UPDATES} can be, and neither init nor "
                "one from before the store was upgraded.",
                "Send the right values as a correction, restore a backup, or make a new store.",
                source=str(store),
            )
        _, *later_commands = take_back(db)
        contents = Contents.load(db)
        turn_back_cache(db, contents.last.data_end)
        publish(db, contents.panel)
        notes = (
            *(f"Also taken back, as it came after that update: {command}" for command in later_commands),
            f"Further updates that can be taken back: {undoable_updates(db):,}.",
            "The files that it wrote are unchanged. To renew them, run `watercast update` with --out.",
        )
    return Undoing(Call("undo", arguments), contents.panel, notes, undone)


@dataclass(frozen=True, eq=False, repr=False)
class Undoing(Result):
    """The update that was taken back."""

    undone: Run

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"undone": self.summary}

    @result_property
    def headline(self) -> str:
        end = when(self.panel.grid, self.panel.length - 1)
        return f"Took back the last update. The store now holds {len(self.panel.ids):,} series, up to {end}."

    @result_property
    def summary(self) -> pd.DataFrame:
        run = self.undone
        row = {"command": run.command, "made": run.made, "added": run.added, "corrected": run.corrected}
        return pd.DataFrame([row])
