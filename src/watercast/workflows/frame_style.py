"""Giving tables back in the style of the user's frame, so that the two can be merged.

Inside watercast a table is a pandas frame, an id is text, and a time is the start of its step, in seconds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd

from watercast.core.grid import Grid, localize
from watercast.core.panel import Panel
from watercast.io.names import tidy
from watercast.io.tables.table import cell_text

_ID = "unique_id"


@dataclass(frozen=True, eq=False)
class FrameStyle:
    """How the user's frame writes its ids and times, and which library it is from."""

    ids: pd.Series | None  # the user's own ids, indexed by their text
    times: "_TimeStyle | None"
    polars_types: dict[str, Any] | None  # for Polars, the types of "id" and "time"; None for pandas

    @classmethod
    def of(cls, parts: Sequence[Any], panel: Panel) -> Self | None:
        """The style of the first of the data's `parts`, with the ids of them all. None if any is a file."""
        if not parts or not all(
            _is_polars(part) or isinstance(part, pd.DataFrame | pd.Series) for part in parts
        ):
            return None
        frames = [_as_pandas(part) for part in parts]
        id_name, ids = _find_ids(frames, panel.ids)
        time_name, times = _find_times(frames[0], panel.grid)
        if not _is_polars(parts[0]):
            return cls(ids, times, None)
        schema = parts[0].collect_schema()
        return cls(ids, times, {"id": schema.get(id_name), "time": schema.get(time_name)})

    def apply(self, table: pd.DataFrame) -> Any:
        """`table` in this style. Ids stay text in a table that also has others, such as a group's name."""
        changed = {}
        time_columns = [name for name, dtype in table.dtypes.items() if dtype.kind == "M"]
        if self.times is not None:
            changed = {name: self.times.apply(pd.DatetimeIndex(table[name])) for name in time_columns}
        if self.ids is not None and _ID in table:
            rows = self.ids.index.get_indexer(table[_ID])
            if (rows >= 0).all():
                changed[_ID] = self.ids.array.take(rows)
        styled = table.assign(**changed)
        if self.polars_types is None:
            return styled

        import polars  # the user has it, as their frame is from it

        types = {name: self.polars_types["id" if name == _ID else "time"] for name in changed}
        return polars.from_pandas(styled).cast(
            {name: each for name, each in types.items() if each is not None}
        )


@dataclass(frozen=True)
class _TimeStyle:
    """The type of the user's times, and where in its step each lies."""

    dtype: Any  # datetime64 with its unit and zone, a period, or a type of dates
    months: int = 0  # after the start of the step: 11 for the end of a year
    at_month_end: bool = False
    clock_offset: pd.Timedelta | None = None  # on top of those: 14 days for the 15th, 9 hours for 09:00

    @classmethod
    def of(cls, times: pd.DatetimeIndex, dtype: Any, grid: Grid) -> Self:
        """The times' place in their step counts only if all share it, which resampled ones do not."""
        if grid.step.unit == "second":
            return cls(dtype)
        wall = (times if times.tz is None else times.tz_convert(grid.zone)).tz_localize(None)
        days, first_day = wall.normalize(), grid.start.tz_localize(None).normalize()
        if grid.step.unit == "day":
            months, at_month_end = np.zeros(1, int), False
            offsets = (wall - grid.start.tz_localize(None)) % pd.Timedelta(days=grid.step.count)
        else:
            months = (12 * (wall.year - first_day.year) + wall.month - first_day.month) % grid.step.count
            at_month_end = bool(wall.is_month_end.all())
            offsets = wall - (days if at_month_end else days - pd.to_timedelta(wall.day - 1, "D"))
        if len(set(months)) > 1 or offsets.nunique() > 1:
            return cls(dtype)
        return cls(dtype, int(months[0]), at_month_end, offsets[0])

    def apply(self, starts: pd.DatetimeIndex) -> Any:
        """The starts of steps, as the user writes those steps."""
        wall = starts.tz_localize(None)
        if isinstance(self.dtype, pd.PeriodDtype):
            return wall.to_period(self.dtype.freq)
        times = starts
        if self.months or self.at_month_end or self.clock_offset:
            wall += pd.DateOffset(months=self.months)
            wall += pd.offsets.MonthEnd(0) if self.at_month_end else pd.Timedelta(0)
            times = localize(wall + self.clock_offset, starts.tz)
        if not pd.api.types.is_datetime64_any_dtype(self.dtype) or isinstance(self.dtype, pd.ArrowDtype):
            return pd.array(times.date, dtype=self.dtype)
        # Times without a zone keep the one that `tz` gave them. Without it, an hour each autumn is ambiguous.
        if (zone := getattr(self.dtype, "tz", None)) is not None and times.tz is not None:
            times = times.tz_convert(zone)
        return times.as_unit(pd.DatetimeIndex([], dtype=self.dtype).unit)


def _is_polars(data: Any) -> bool:
    return type(data).__module__.partition(".")[0] == "polars" and hasattr(data, "collect_schema")


def _as_pandas(data: Any) -> pd.DataFrame:
    """The frame as pandas; of a Polars frame, only the columns that can hold ids or times."""
    if not _is_polars(data):
        return data.to_frame() if isinstance(data, pd.Series) else data
    names = [name for name, dtype in data.collect_schema().items() if not dtype.is_float()]
    return data.lazy().select(names).collect().to_pandas()


def _columns(frame: pd.DataFrame) -> Iterator[tuple[Any, pd.Series]]:
    """The columns and the levels of the index that can hold ids or times, with their names."""
    if not isinstance(frame.index, pd.RangeIndex):
        for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
            if level.name is not None or level.dtype.kind not in "iu":  # otherwise it counts rows
                yield level.name, pd.Series(level)
    yield from ((name, cells) for name, cells in frame.items() if cells.dtype.kind != "f")


def _find_ids(frames: Sequence[pd.DataFrame], ids: Sequence[str]) -> tuple[Any, pd.Series | None]:
    """The first column whose values hold all the `ids`, and those values. A wide frame's are its labels."""
    others = [dict(_columns(frame)) for frame in frames[1:]]
    candidates = [
        (name, pd.concat([cells, *(other[name] for other in others if name in other)]))
        for name, cells in _columns(frames[0])
        if cells.dtype.kind != "M"
    ]
    wanted = set(ids)
    labels = pd.Series([label for label in frames[0].columns if tidy(cell_text(label)) in wanted])
    for name, cells in [(None, labels), *candidates]:
        values = cells.dropna().drop_duplicates()
        by_text = values.set_axis([tidy(cell_text(value)) for value in values])
        if wanted <= set(by_text.index):
            return name, by_text[~by_text.index.duplicated()]
    return None, None


def _find_times(frame: pd.DataFrame, grid: Grid) -> tuple[Any, _TimeStyle | None]:
    """The first column of times, dates or periods, if it can hold the grid's times, and its style."""
    for name, cells in _columns(frame):
        if isinstance(cells.dtype, pd.PeriodDtype):
            return name, _TimeStyle(cells.dtype)
        known = cells.dropna()
        holds_dates = len(known) > 0 and type(known.iloc[0]) is date
        if cells.dtype.kind == "M" or (holds_dates and all(type(day) is date for day in known.unique())):
            times = pd.DatetimeIndex(known.unique())
            wall = times.tz_localize(None)  # in some zones, a clock change skips midnight
            if grid.step.unit == "second" and (wall == wall.normalize()).all():
                return None, None  # the time of day is in another column
            return name, _TimeStyle.of(times, cells.dtype if holds_dates else times.dtype, grid)
    return None, None
