"""The stored readings, and the same panel from them that the files together would give."""

import copy
import datetime as dt
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from watercast.core.arrays import Bools, Ints
from watercast.core.errors import mention
from watercast.core.panel import Panel
from watercast.io.exclusions import read_exclusions
from watercast.io.log import Log, counted
from watercast.io.names import folded
from watercast.io.raw import Raw
from watercast.io.reading import Reading, assemble
from watercast.io.records import Records
from watercast.io.selection import choose_variables, list_series
from watercast.io.tables.numbers import Variable
from watercast.io.times.zones import parse_zone
from watercast.options.reading import ReadOptions
from watercast.store.columns import COVARIATES, DATA, StoredColumn, coded, load_columns
from watercast.store.database import Database
from watercast.store.naming import Ids
from watercast.store.renames import Renames
from watercast.store.settings import recall

STORE = "the store"  # as the source of a row


class Archive:
    """Every reading in a store. They are kept off the grid, so that resampling spans the updates."""

    def __init__(self, db: Database, options: ReadOptions) -> None:
        self.options = options
        self.columns = load_columns(db)
        self.renames = Renames.load(db)
        former_series = self.renames.columns | self.renames.ids  # a covariate's ids may be either
        self.ids = {DATA: Ids(db, DATA, self.renames.ids), COVARIATES: Ids(db, COVARIATES, former_series)}
        self.headers: dict[str, list[str]] = recall(db, "headers", {"time": [], "id": []})
        self.zone: dt.tzinfo | None = parse_zone(recall(db, "zone"), mention("tz"))
        self.delivered: dict[int, list[tuple[Records, Ints]]] = {}  # by column: new rows, and their ids' keys
        self.ensembles: list[Records] = []  # of this run's files. The columns keep only the members' mean

    def numbers(self, source: str) -> list[int]:
        """The columns from `source`."""
        return [number for number, column in enumerate(self.columns) if column.source == source]

    def by_name(self, source: str) -> dict[str, list[int]]:
        """The same, by name: a covariate has a column for each step."""
        found: dict[str, list[int]] = {}
        for number in self.numbers(source):
            found.setdefault(self.columns[number].name, []).append(number)
        return found

    def targets(self, place: str = STORE) -> list[str]:
        """The names of the columns that are forecast. An error starts with `place`."""
        return choose_variables(self._raw([], (place,)), self.options)[0]

    def raw(self) -> Raw:
        """The data, as if from one file."""
        records = self._records(self.numbers(DATA), merge_all=True)
        return self._raw(records, records[0].sources)

    def reading(self, log: Log) -> Reading:
        """The panel. `log` gains what concerns the new rows."""
        numbers = self.numbers(COVARIATES)
        names = [folded(self.columns[number].name) for number in numbers]
        # Where a covariate comes at two steps the first counts, and observations end before forecasts do.
        ends = {number: self.columns[number].valued.max(initial=0) for number in numbers}
        order = sorted(zip(map(names.index, names), ends.values(), numbers, strict=True))
        files = [_without_unused_ids(some) for some in self._records([n for *_, n in order], merge_all=False)]
        files += self.ensembles
        raw = self.raw()
        if self.options.exclude and (self.renames.columns or self.renames.ids):
            reading = assemble(raw, files, replace(self.options, exclude=()), log, by_name=True)
            reading = replace(
                reading, panel=replace(reading.panel, excluded=self._excluded(raw, reading, log))
            )
        else:
            reading = assemble(raw, files, self.options, log, by_name=True)
        log.findings[:] = [finding for finding in log.findings if finding.source != STORE]
        return replace(reading, findings=tuple(log.findings), notes=log.notes())

    def uncorrected(self, stored: Sequence[StoredColumn]) -> Panel:
        """The panel with the values that the `stored` columns had, wherever newer ones have replaced them."""
        earlier = copy.copy(self)
        earlier.columns = [now.under(was) for now, was in zip(self.columns, stored, strict=False)]
        earlier.columns += self.columns[len(stored) :]
        return earlier.reading(Log()).panel

    def _excluded(self, raw: Raw, reading: Reading, log: Log) -> Bools | None:
        """The exclusions, whose files may call a series by a former name."""
        everything, panel = list_series(raw.records, self.targets()), reading.panel
        pairs = self.renames.former(everything)
        former = [was for _, was in pairs]
        count = len(reading.series)
        masks = read_exclusions(
            self.options, [*everything, *former], [*reading.series, *former], panel.grid, panel.length, Log()
        )
        if masks is None:
            return None
        for (present, _), mask in zip(pairs, masks[count:], strict=True):
            if present in reading.series:
                masks[reading.series.index(present)] |= mask
        log.remarks.append(f"--exclude covers {counted(int(masks[:count].sum()), 'value')}.")
        return masks[:count]

    def _raw(self, records: list[Records], sources: tuple[str, ...]) -> Raw:
        names, headers = tuple(self.by_name(DATA)), (tuple(self.headers["time"]), tuple(self.headers["id"]))
        return Raw(records, names, self.ids[DATA].units, self.zone, None, sources, *headers)

    def _records(self, numbers: Sequence[int], merge_all: bool) -> list[Records]:
        """Columns with the same rows share records; only neighbours do, where their order matters."""
        groups: list[list[int]] = []
        for number in numbers:
            codes = self.columns[number].codes
            open_to = groups if merge_all else groups[-1:]
            if group := next((g for g in open_to if np.array_equal(self.columns[g[0]].codes, codes)), None):
                group.append(number)
            else:
                groups.append([number])
        return [self._shared(group) for group in groups]

    def _shared(self, numbers: Sequence[int]) -> Records:
        columns = [self.columns[number] for number in numbers]
        first = columns[0]
        deliveries = {id(new): (new, keys) for n in numbers for new, keys in self.delivered.get(n, ())}
        sources = (*dict.fromkeys(s for new, _ in deliveries.values() for s in new.sources), STORE)
        rows, files = np.zeros(len(first.codes), np.int64), np.full(len(first.codes), len(sources) - 1)
        for new, keys in deliveries.values():
            at, known = first.find(coded(new.instants, keys[new.keys]))
            rows[at[known]] = new.rows[known]
            files[at[known]] = np.array([sources.index(s) for s in new.sources])[new.files[known]]
        order = np.argsort(first.keys.astype(np.uint16), kind="stable")
        variables = tuple(Variable(c.name, c.values[order], c.unit) for c in columns)
        ids = self.ids[first.source].names
        return Records(
            first.instants[order], first.keys[order], ids, variables, rows[order], files[order], sources
        )


def _without_unused_ids(records: Records) -> Records:
    """One covariate file may have ids and another none, which then serves every series."""
    used, keys = np.unique(records.keys, return_inverse=True)
    return replace(records, keys=keys, ids=tuple(records.ids[key] for key in used))
