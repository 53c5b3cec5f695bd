"""`rename`: continue a series under another name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from watercast.core.errors import InputError
from watercast.core.units import conversion
from watercast.engine.settings import days_off_of
from watercast.exports.request import Request
from watercast.io.names import find, matches, tidy, unit_in, without_unit
from watercast.options.verbs import RenameArguments, StoreOptions
from watercast.store.columns import COVARIATES, DATA
from watercast.store.contents import Contents
from watercast.store.database import Database, opened
from watercast.store.joining import rename_column, rename_id, rename_series
from watercast.store.published import publish
from watercast.store.punctuality import usual_lags
from watercast.store.references import rename_in_options
from watercast.store.renames import COLUMN, ID, record_rename, renamed
from watercast.store.runs import instant
from watercast.store.settings import in_force
from watercast.store.undo import undoable
from watercast.store.watching import Watch
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.verb import verb


@verb(RenameArguments)
def rename(arguments: RenameArguments) -> "Renaming":
    """Give the column or the id `old` the name `new`, in the readings, options, alerts and past forecasts.

    If `new` has arrived already, the two histories become one, and where both have a reading that of `new`
    counts. The series keeps its unit. Files that still say `old` go on working.

    Examples
    --------
    >>> watercast.rename("city.db", "a", "North")
    """
    store, old, new = arguments.store, str(arguments.old), str(arguments.new)
    call = Call("rename", arguments)
    with opened(store, write=True) as db, undoable(db, call.command):
        before = Contents.load(db)
        change = _Change.of(before, str(store), old, new)
        _apply(db, before, change)
        after = Contents.load(db)
        with in_force(db, StoreOptions()) as options:  # refuses a name that a group has, for example
            Request.of(after.panel, options, after.panel.length)
        if change.absorbed:
            _search_again(db, before, after, change)
        publish(db, after.panel)
    return Renaming(call, after.panel, (), change.old, change.new, change.absorbed is not None)


@dataclass(frozen=True)
class _Change:
    kind: str  # COLUMN or ID
    old: str  # as stored
    new: str
    absorbed: str | None  # the stored column or id that has arrived under the new name

    @classmethod
    def of(cls, contents: Contents, store: str, old: str, new: str) -> "_Change":
        """Find what the user's two names mean."""
        ids = [name for name in contents.archive.ids[DATA].names if name]
        columns = list(contents.archive.by_name(DATA))
        at = find(old, [*ids, *columns], store, "column or id" if ids else "series")
        kind, names = (ID, ids) if at < len(ids) else (COLUMN, columns)
        stored, new = [*ids, *columns][at], tidy(new)
        others = [name for name in names if name != stored]
        arrived = matches(new, others) or (
            kind == COLUMN and unit_in(new) and matches(without_unit(new), others)
        )
        absorbed = others[arrived[0]] if arrived else None
        if kind == COLUMN:
            new = _with_true_unit(
                absorbed or new, stored, contents, typed_bare=not (absorbed or unit_in(old))
            )
        else:
            new = absorbed or new
        if not new or new == stored:
            raise InputError(
                f'"{stored}" would keep its name.',
                "Give the name that the export has now. "
                "Another unit needs no renaming: an update converts it.",
                source=store,
            )
        return cls(kind, stored, new, absorbed)


def _with_true_unit(header: str, stored: str, contents: Contents, typed_bare: bool) -> str:
    """The new name of the column `stored`, whose readings keep their unit.

    That unit replaces another in `header`. It is also added if the user left it out of both names.
    """
    archive = contents.archive
    unit = archive.columns[archive.by_name(DATA)[stored][0]].unit or archive.options.unit or ""
    if stated := unit_in(header):
        needs_unit = bool(unit) and conversion(stated, unit) not in (None, 1)
    else:
        needs_unit = typed_bare and bool(header and unit_in(stored))
    return f"{without_unit(header)} ({unit})" if needs_unit else header


def _apply(db: Database, contents: Contents, change: _Change) -> None:
    archive, kind, old, new = contents.archive, change.kind, change.old, change.new
    if kind == COLUMN:
        rename_column(db, archive, old, new, change.absorbed)
    else:
        rename_id(db, archive, DATA, old, new)
    if kind == ID or not archive.headers["id"]:  # a covariate's ids name the series that it belongs to
        rename_id(db, archive, COVARIATES, old, new)
    record_rename(db, kind, old, new)

    names = {one.name: renamed(one, kind, old, new).name for one in contents.series}
    names = {name: after for name, after in names.items() if name != after}
    units = dict(zip(contents.panel.ids, contents.panel.units, strict=True))
    kept_units = {after: units[name] for name, after in names.items()}
    factors = {}
    for one in contents.series:
        if change.absorbed == (one.id if kind == ID else one.variable):
            names[one.name] = after = renamed(one, kind, change.absorbed, new).name
            factors[one.name] = conversion(units[one.name], kept_units.get(after, "")) or 1.0
    rename_series(db, names, factors)
    parts = {name: new for name in (old, change.absorbed) if name}
    rename_in_options(db, contents, parts | names)


def _search_again(db: Database, before: Contents, after: Contents, change: _Change) -> None:
    """Look for alerts in the joined history, in which the old name is no longer silent."""
    rows = [i for i, one in enumerate(before.series) if change.absorbed in (one.id, one.variable)]
    first = int(np.isfinite(before.panel.values[rows]).any(axis=0).argmax())
    watch = Watch.of(db, after.watchlist, instant(before.panel.grid, first) if rows else None)
    found = watch.search(days_off_of(after.options), usual_lags(db, after.panel))
    watch.record(db, after.last.number + 1, found.alerts)


@dataclass(frozen=True, eq=False, repr=False)
class Renaming(Result):
    """The name that was changed."""

    old: str
    new: str
    joined: bool  # whether readings had arrived under the new name

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"renamed": self.summary}

    @result_property
    def headline(self) -> str:
        joined = " The two histories are joined." if self.joined else ""
        return f'"{self.old}" is now "{self.new}".{joined} The store holds {len(self.panel.ids):,} series.'

    @result_property
    def summary(self) -> pd.DataFrame:
        return pd.DataFrame({"old": [self.old], "new": [self.new]})
