"""`clean`: the series with faults flagged and gaps filled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from watercast.arrays import Bools, Floats, resize
from watercast.calendar import Calendar
from watercast.cleaning import Cleaner, Flag, Record
from watercast.days_off import DaysOff
from watercast.io import read
from watercast.options.pipeline import CalendarOptions
from watercast.options.reading import ReadOptions
from watercast.options.settle import settle
from watercast.panel import Panel
from watercast.progress import progress
from watercast.workflows.result import Call, Folder, Result, check_folder
from watercast.workflows.tables import long_table

FLAGS = ["" if flag == Flag.OK else flag.name.lower() for flag in Flag]


def clean(data: Any, *, out: Folder | None = None, **options: Any) -> "Cleaning":
    """Flag outliers, stuck meters and totaliser glitches in `data`, and fill them and its gaps.

    It takes the reading and calendar options of `forecast`. Nothing is overwritten: the table keeps the
    raw value beside the cleaned one.
    """
    settings = settle(options, ReadOptions, CalendarOptions)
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


def clean_tables(
    panel: Panel, days_off: DaysOff, end: int | None = None
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The cleaned series and covariates, as they were known at position `end`."""
    end = end or panel.length
    calendar = Calendar.of(panel.grid, max(end, panel.length), days_off)

    def table(
        ids: Sequence[str], raw: Floats, cleaner: Cleaner, excluded: Bools | None = None
    ) -> pd.DataFrame:
        raw, slots = resize(raw, end), calendar.slots[:end]
        cleaned = cleaner.until(int(slots.max()) + 1)
        flags = np.where(np.isnan(raw), Flag.MISSING, cleaned.flags[:, slots])
        if excluded is not None:
            flags = np.where(excluded[:, :end], Flag.EXCLUDED, flags)
        columns = {"y": np.where(flags == Flag.OK, raw, cleaned.values[:, slots]), "raw": raw, "flag": flags}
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
