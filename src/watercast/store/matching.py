"""The columns of a new file, paired with those in the store."""

from collections.abc import Sequence
from dataclasses import replace

from watercast.io.log import Log, quoted
from watercast.io.records import Records
from watercast.io.tables.header import is_unnamed
from watercast.store.archive import Archive
from watercast.store.columns import DATA, Column
from watercast.store.naming import same_unit, stored_name
from watercast.store.stamps import onto_stored


class Matcher:
    """Adds a column to the archive, still empty, for each that is new."""

    def __init__(self, archive: Archive, log: Log) -> None:
        self.archive, self.log = archive, log
        self.first = not archive.columns  # the files of `init` are taken as `forecast` takes them
        self.steps: dict[int, int] = {}  # of the columns added

    def match(
        self, source: str, records: Sequence[Records], names: Sequence[str], units: dict[str, str]
    ) -> dict[int, Column]:
        """The readings of the variables called `names`, by the number of their column."""
        archive, options = self.archive, self.archive.options
        keys, stored = archive.ids[source].keys(records[0], units), archive.by_name(source)
        targets = set(archive.targets()) if source == DATA and not self.first else set()
        holders = {variable.name: (variable, some) for some in records for variable in some.variables}
        found: dict[int, Column] = {}
        skipped = []
        for variable, some in map(holders.__getitem__, names):
            name = stored_name(variable.name, stored, holders, some.sources if source == DATA else ())
            if found.keys() & stored.get(name, ()):  # another header of this file has taken it
                name = variable.name
            column, namesakes = (
                replace(Column.of(source, variable, some, keys), name=name),
                stored.get(name, []),
            )
            if not (namesakes or self.first) and (is_unnamed(name) or not len(column.valued)):
                skipped.append(name)
                continue
            for known in namesakes:
                unit = archive.columns[known].unit or (name in targets and options.unit) or ""
                same_unit(name, unit, column.unit, some.sources[0])
            number = next((n for n in namesakes if source == DATA or self._keeps_step(n, column)), None)
            if number is None:
                number = len(archive.columns)
                archive.columns.append(column.emptied())
                self.steps[number] = column.step
            elif number not in self.steps and not (options.resample and source == DATA):
                column = onto_stored(column, archive.columns[number])
            found[number] = column
            archive.delivered.setdefault(number, []).append((some, keys))
        if skipped:
            self.log.remarks.append(
                f"{records[0].sources[0]}: skipped as new, and without a name or a value: {quoted(skipped)}."
            )
        return found

    def _keeps_step(self, number: int, new: Column) -> bool:
        """A covariate has a column for each step, as a forecast is often coarser than the observations."""
        usual = self.steps.get(number) or self.archive.columns[number].step
        return not (new.step and usual) or 0.8 < new.step / usual < 1.25
