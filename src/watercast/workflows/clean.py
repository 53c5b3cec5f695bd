"""`clean`: the series with faults flagged and gaps filled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from watercast.arrays import Bools, Floats, resize
from watercast.calendar import Calendar
from watercast.cleaning import Cleaned, Cleaner, Flag, Record
from watercast.days_off import DaysOff
from watercast.io import read
from watercast.options.output import OutputOptions
from watercast.options.pipeline import CalendarOptions
from watercast.options.reading import ReadOptions
from watercast.options.settle import settle
from watercast.panel import Panel
from watercast.progress import progress
from watercast.workflows.result import Call, Folder, Result, check_folder
from watercast.workflows.tables import long_table

if TYPE_CHECKING:
    from watercast.report.topic import Topic

FLAGS = ["" if flag == Flag.OK else flag.name.lower() for flag in Flag]


def clean(data: Any, *, out: Folder | None = None, **options: Any) -> "Cleaning":
    """Flag outliers, stuck meters and totaliser glitches in `data`, and fill them and its gaps.

    It takes the reading and calendar options of `forecast`. Nothing is overwritten: the table keeps the
    raw value beside the cleaned one.
    """
    settings = settle(options, ReadOptions, CalendarOptions, OutputOptions)
    check_folder(out)
    reading = read(data, settings[0])
    series, covariates = clean_tables(reading.panel, DaysOff.of(settings[1]))
    return Cleaning(Call("clean", data, settings), reading.panel, reading.notes, series, covariates).save(out)


@dataclass(frozen=True, eq=False, repr=False)
class Cleaning(Result):
    """`unique_id, ds, y, raw, flag` for the series and for the covariates."""

    table: pd.DataFrame  # clean.csv
    covariates: pd.DataFrame | None  # covariates.csv

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"clean": self.table} | ({} if self.covariates is None else {"covariates": self.covariates})

    @property
    def headline(self) -> str:
        changed = int((self.table["flag"] != "").sum())
        return (
            f"Cleaned {len(self.panel.ids):,} series: {changed:,} of {len(self.table):,} values are flagged."
        )

    @property
    def summary(self) -> pd.DataFrame:
        """The number of values with each flag, by series and covariate."""
        rows = pd.concat(self.tables.values(), ignore_index=True)
        counts = pd.get_dummies(rows["flag"]).groupby(rows["unique_id"], sort=False).sum()
        return counts.rename(columns={"": "good"}).reset_index()

    def _topics(self) -> "list[Topic]":
        from watercast.report import topics

        columns = (self.table["y"], self.table["flag"].cat.codes)
        cleaned = Cleaned(*(column.to_numpy().reshape(self.panel.values.shape) for column in columns))
        quality = topics.Quality(self.panel, cleaned)
        return [topics.CleaningSummary(self.panel, quality, self.covariates), quality]


def clean_series(panel: Panel, days_off: DaysOff, end: int) -> Cleaned:
    """The cleaned series by position, as they were known at position `end`."""
    calendar = Calendar.of(panel.grid, max(end, panel.length), days_off)
    parts = [_by_position(g.values, Record(g, calendar).series, end, g.excluded) for g in panel.groups()]
    return Cleaned(np.vstack([part.values for part in parts]), np.vstack([part.flags for part in parts]))


def clean_tables(panel: Panel, days_off: DaysOff) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The cleaned series, and the cleaned covariates if there are any."""
    end = panel.length
    calendar = Calendar.of(panel.grid, end, days_off)

    def table(
        ids: Sequence[str], raw: Floats, cleaner: Cleaner, excluded: Bools | None = None
    ) -> pd.DataFrame:
        cleaned = _by_position(raw, cleaner, end, excluded)
        columns = {"y": cleaned.values, "raw": resize(raw, end), "flag": cleaned.flags}
        rows = long_table(ids, panel.grid, np.arange(end), columns)
        return rows.assign(flag=pd.Categorical.from_codes(rows["flag"], FLAGS))

    series, covariates = [], {}
    groups = panel.groups()
    with progress("Cleaning", len(groups)) as tick:
        for group in groups:
            record = Record(group, calendar)
            series.append(table(group.ids, group.values, record.series, group.excluded))
            for whole, (covariate, cleaner) in zip(panel.covariates, record.covariates, strict=True):
                ids = (
                    (whole.name,)
                    if len(whole.values) == 1
                    else tuple(f"{i} / {whole.name}" for i in group.ids)
                )
                if ids not in covariates:
                    covariates[ids] = table(ids, covariate.values, cleaner)
            tick(1)
    return pd.concat(series, ignore_index=True), pd.concat(
        covariates.values(), ignore_index=True
    ) if covariates else None


def _by_position(raw: Floats, cleaner: Cleaner, end: int, excluded: Bools | None) -> Cleaned:
    """From the cleaner's wall-clock slots back to real instants. A good reading stays exactly as read."""
    raw, slots = resize(raw, end), cleaner.calendar.slots[:end]
    cleaned = cleaner.until(int(slots.max()) + 1)
    flags = np.where(np.isnan(raw), Flag.MISSING, cleaned.flags[:, slots])
    if excluded is not None:
        flags = np.where(excluded[:, :end], Flag.EXCLUDED, flags)
    return Cleaned(np.where(flags == Flag.OK, raw, cleaned.values[:, slots]), flags.astype(np.int8))
