"""New files into a store."""

from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np

from watercast.core.errors import InputError, Location, mention
from watercast.core.grid import DAY, Span
from watercast.io.covariates import is_sub_daily, load_covariates
from watercast.io.dialect import SourceDialect
from watercast.io.grids.spacing import IrregularError, seconds_at
from watercast.io.log import Log, quoted
from watercast.io.members import ensembles_in
from watercast.io.raw import Raw, load_raw
from watercast.io.reading import Reading, within_memory
from watercast.io.selection import list_series
from watercast.io.tables.shapes import ValueBlock
from watercast.io.tables.table import SourceTable
from watercast.io.times.dates import DateOrder
from watercast.io.times.zones import parse_zone
from watercast.options.reading import ReadOptions
from watercast.store import checks, vetting
from watercast.store.archive import Archive
from watercast.store.clocks import SiteClock
from watercast.store.columns import COVARIATES, DATA, StoredColumn, save_column
from watercast.store.database import Database
from watercast.store.deliveries import Delivery, merged
from watercast.store.matching import Matcher
from watercast.store.old_means import announce_kept_means
from watercast.store.overlaps import holds_amounts, not_superseded
from watercast.store.punctuality import usual_advance
from watercast.store.settings import recall, remember
from watercast.store.stamps import second_pass
from watercast.store.vetting.arrival import FEWEST_READINGS


@dataclass(frozen=True)
class Changes:
    """What new files did to the readings of the series."""

    added: int = 0
    corrected: int = 0
    first: int | None = None  # the earliest instant that changed


def take_in(
    db: Database, store: str, run: int, data: Any, options: ReadOptions, force: bool
) -> tuple[Reading, Changes]:
    """Store `data`, if not None, and the covariate files. Gives the panel of all that is then stored.

    Unless `force` is set, a delivery that looks wrong is refused. `store` is the path, for messages.
    """
    with within_memory():
        intake = _Intake(db, run, options, force)
        if data is not None:
            intake.add_data(data)
        intake.add_covariates()
        reading = intake.finish()
        if intake.sent and not (intake.fresh or force):
            intake.vet(reading, store)
        return reading, intake.changes


class _Intake:
    def __init__(self, db: Database, run: int, options: ReadOptions, force: bool) -> None:
        self.db, self.run, self.force = db, run, force
        self.archive = Archive(db, replace(options, trust_units=True) if force else options)
        self.log, self.changes = Log(), Changes()
        self.dialect = SourceDialect(recall(db, "habits", {}))
        self.grid = recall(db, "grid")
        self.fresh = self.grid is None
        self.options = options
        self.readers: SourceDialect | SiteClock = self.dialect
        if not self.fresh:
            self._keep_own_zone()
        self.clock = parse_zone(self.options.file_tz, mention("file_tz"))
        self.place = mention("covariates")
        self.matcher = Matcher(self.archive, self.log)
        self.drivers: dict[int, list[Delivery]] = {}  # by column, in the order given
        self.stored = list(self.archive.columns)  # as they were before this run
        self.sent: dict[int, StoredColumn] = {}  # the data's new rows, by column
        self.headers: dict[str, list[str]] = {}  # of the data's numeric columns, by file

    def add_data(self, data: Any) -> None:
        archive, options = self.archive, self.options
        raw = load_raw(data, options, self.log, self._read_table)
        self.place = raw.sources[0]
        if self.fresh:
            self._adopt(raw)
        else:
            checks.check_shape(raw, archive)
            if not self.force:
                checks.check_not_covariates(raw, archive)
        stored = self.stored
        single = not self.fresh and len(archive.targets()) == 1
        new = self.matcher.match(DATA, raw.records, raw.names, dict(raw.units))
        if raw.zone and not raw.offsets and not self.fresh:
            pairs = [(column, stored[n] if n < len(stored) else None) for n, column in new.items()]
            if pairs and (moved := second_pass(pairs, self.clock or raw.zone)):
                new = dict(zip(new, moved, strict=True))
                self.log.remarks.append(
                    f"{self.place} starts in the hour that the clocks repeat, read as its second pass."
                )
        targets = archive.targets(self.place)
        if single and len(targets) > 1 and archive.headers["id"] and not options.target:
            raise InputError(
                f"the new column {quoted(targets[1:])} would rename every series.",
                f"Correct the header, or add {mention('target', targets[0], quoted=True)} "
                f"{mention('keep', True)}.",
                at=self.place,
            )
        wanted = set(targets)
        series = {number: column for number, column in new.items() if column.name in wanted}
        if not (self.fresh or self.force):
            known = [column for column in stored if column.source == DATA and column.name in wanted]
            checks.check_distance(raw, list(series.values()), known, Span(*self.grid["step"]))
            for number, column in series.items():
                if number < len(stored) and not options.resample:
                    checks.check_step(raw, column, stored[number])
        self.sent = new
        for number, column in new.items():
            if number in series:
                self._write(number, column, is_series=True)
            else:
                self.drivers[number] = [(column, self.place)]

    def add_covariates(self) -> None:
        archive = self.archive
        targets = archive.targets()
        if self.options.covariates:
            raw = archive.raw()
            series = list_series(raw.records, targets)
            where = (raw.id_names, archive.zone, self.clock, is_sub_daily(raw.records, self.options))
            for records in load_covariates(self.options, series, *where, self.log, self.readers.covariates):
                names = [variable.name for variable in records.variables]
                archive.ensembles += ensembles_in(records)
                for number, column in self.matcher.match(COVARIATES, [records], names, {}).items():
                    self.drivers.setdefault(number, []).append((column, records.sources[0]))
        numbers, trusted = archive.by_name(DATA), self.force or self.fresh
        ends = [archive.columns[numbers[name][0]].valued[-1:] for name in targets]
        latest = int(np.concatenate(ends).max(initial=np.iinfo(np.int64).min))
        for number, deliveries in self.drivers.items():
            if self.fresh:
                checks.check_namesakes(deliveries)
            stored = archive.columns[number]
            amounts = holds_amounts(stored.under(deliveries[0][0]), self.options)
            new = merged(self.db, number, stored, deliveries, latest, trusted, amounts, self.log)
            self._write(number, new, is_series=False, kept=not_superseded(stored, new, amounts))

    def finish(self) -> Reading:
        self.log.remarks += announce_kept_means(self.db)
        try:
            reading = self.archive.reading(self.log)
        except IrregularError as error:
            if self.fresh:
                raise
            raise error.with_remedy(
                f"Correct it: the store's step is {Span(*self.grid['step'])}. "
                f"For another, make a new store from all the files with {mention('resample')}."
            ) from None
        grid = reading.panel.grid
        if self.fresh:
            start = int(seconds_at(grid, np.zeros(1, int))[0])
            remember(self.db, "grid", {"start": start, "step": [grid.step.count, grid.step.unit]})
        else:
            checks.check_grid(grid, Span(*self.grid["step"]), self.grid["start"], self.place)
        remember(self.db, "habits", self.dialect.seen)
        return reading

    def vet(self, reading: Reading, store: str) -> None:
        """Refuse a delivery that is not this site's next export."""
        archive, panel = self.archive, reading.panel
        ids, stored = archive.ids[DATA].names, [column for column in self.stored if column.source == DATA]
        arrival = vetting.Arrival.of(self.place, reading, ids, stored, self.sent.values())
        vetting.check_not_renamed(arrival, store)
        for file, headers in self.headers.items():
            numbers = {self.matcher.numbers[header] for header in headers if header in self.matcher.numbers}
            vetting.check_known_series(file, [self.sent[number] for number in sorted(numbers)], stored, ids)
        vetting.check_not_padded(arrival, usual_advance(self.db, panel.grid.step))

        uncorrected = archive.uncorrected(self.stored) if self.changes.corrected >= FEWEST_READINGS else panel
        vetting.check_same_site(arrival, uncorrected.values)

    def _read_table(
        self, table: SourceTable, options: ReadOptions, order: DateOrder, log: Log
    ) -> list[ValueBlock]:
        """Read one table of the data as the earlier ones were read, and note which columns it has."""
        blocks = self.readers.data(table, options, order, log)
        for block in blocks:
            self.headers.setdefault(block.source, []).extend(variable.name for variable in block.variables)
        return blocks

    def _keep_own_zone(self) -> None:
        """Read new files in the store's zone or, if it has none, on its clock."""
        options, zone = self.options, self.archive.zone
        named = parse_zone(options.tz, mention("tz"))
        if zone and named and str(named) != str(zone):
            raise InputError(
                f"the store's times stay local to {zone}.\n",
                f"Drop it, or give the zone of this file with {mention('file_tz')}.",
                option="tz",
            )
        self.options = replace(options, tz=str(zone) if zone else None)
        if zone is None:
            file_zone = parse_zone(options.file_tz, mention("file_tz"))
            sub_daily = Span(*self.grid["step"]).seconds < DAY
            self.readers = SiteClock(self.dialect, named, file_zone, sub_daily)
            if named:  # the readers have then applied it
                self.options = replace(self.options, file_tz=None)

    def _adopt(self, raw: Raw) -> None:
        """Take the zone and the headers of the first files as the store's."""
        name = None if raw.zone is None else str(raw.zone)
        at = Location(place=f"The data's zone, which a store needs by name (add {mention('tz')})")
        self.archive.zone = parse_zone(name, at)
        self.archive.headers = {"time": list(raw.time_names), "id": list(raw.id_names)}
        remember(self.db, "zone", name)
        remember(self.db, "headers", self.archive.headers)
        if name and not (self.options.tz or self.options.file_tz) and name.startswith(("UTC+", "UTC-")):
            self.log.remarks.append(
                f"The store keeps {name} all year. If your clocks change, start it with --tz."
            )

    def _write(
        self, number: int, new: StoredColumn, is_series: bool, kept: StoredColumn | None = None
    ) -> None:
        """Lay `new` over a stored column, or over what is `kept` of it, and record the corrections."""
        old = self.archive.columns[number]
        whole = self.archive.columns[number] = replace((kept or old).under(new), observed=new.observed)
        save_column(self.db, number, whole, old if len(old.codes) else None)
        earlier = old.at(new.codes)
        added, corrected = np.isnan(earlier) & ~np.isnan(new.values), old.differs(new)
        if not is_series:  # a forecast that gives way is no correction, and stays among the vintages
            corrected &= old.observed is not None and new.instants <= old.observed
        cells = (each[corrected].tolist() for each in (new.keys, new.instants, earlier, new.values))
        self.db.executemany(
            "INSERT INTO corrections (run, variable, key, time, earlier, later) VALUES (?, ?, ?, ?, ?, ?)",
            zip(repeat(self.run), repeat(number), *cells),
        )
        if is_series:
            so_far = self.changes
            firsts = [*new.instants[added | corrected][:1].tolist(), so_far.first]
            self.changes = Changes(
                so_far.added + int(added.sum()),
                so_far.corrected + int(corrected.sum()),
                min((first for first in firsts if first is not None), default=None),
            )
