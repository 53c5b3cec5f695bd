"""From files and frames to a `Panel`."""

import re
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from watercast.errors import InputError, suggestion
from watercast.grid import DAY, Grid, Span
from watercast.options.reading import ReadOptions
from watercast.panel import Covariate, Panel


@dataclass(frozen=True)
class Reading:
    """The data, and what was skipped, merged or assumed on the way."""

    panel: Panel
    notes: tuple[str, ...]


def read(data: Any, options: ReadOptions) -> Reading:
    """Read a path or a frame, or a list of them that continue one another."""
    parts = data if isinstance(data, list | tuple) else [data]
    table = pd.concat([_columns(part, options, options.time) for part in parts]).groupby(level=0).mean()
    variables = list(table.columns.unique(0))
    targets = list(options.target) or (["y"] if "y" in variables else variables)
    for name in targets:
        if name not in variables:
            raise InputError(f'--target: there is no column "{name}". {suggestion(name, variables)}')
    series = table[targets]
    keys = [k for k in series.columns if not options.only or (k[1] or k[0]) in options.only]
    seen = series[keys].dropna(how="all").index
    seconds = int(seen.tz_localize(None).to_series().diff().mode()[0].total_seconds())
    step = Span(seconds, "second") if seconds < DAY else Span(seconds // DAY, "day")
    grid = Grid(seen[0], Span(round(seconds / DAY / 30.4), "month") if seconds >= 28 * DAY else step)
    length = grid.position(seen[-1]) + 1
    others = [table.drop(columns=targets, level=0)]
    others += [_columns(file, options, ()).groupby(level=0).mean() for file in options.covariates]
    covariates = []
    for other in others:
        times = grid.times(np.arange(max(length, grid.position(other.index[-1]) + 1)))
        for name in other.columns.unique(0):
            block = other[name].reindex(times).to_frame() if other[name].ndim == 1 else other[name]
            block = block.reindex(times, columns=[k[1] for k in keys] if block.shape[1] > 1 else None)
            ahead = bool({name, "all"} & set(options.known_ahead))
            covariates.append(Covariate(name, block.to_numpy().T.copy(), ahead, name in options.rain))
    values = series[keys].reindex(grid.times(np.arange(length))).to_numpy().T.copy()
    units = tuple((re.findall(r"\((.*)\)$", k[0]) or [options.unit or ""])[0] for k in keys)
    return Reading(Panel(tuple(k[1] or k[0] for k in keys), values, grid, units, tuple(covariates)), ())


def _columns(source: Any, options: ReadOptions, time: tuple[str, ...]) -> pd.DataFrame:
    if isinstance(source, str | PathLike):
        excel = str(source).endswith(".xlsx")
        frame = pd.read_excel(source, engine="calamine") if excel else pd.read_csv(source)
    else:
        frame = pd.DataFrame(source) if isinstance(source, pd.DataFrame | pd.Series) else source.to_pandas()
        frame = frame.reset_index(drop=not isinstance(frame.index, pd.DatetimeIndex)).rename(columns=str)
    stamps = frame.pop(time[0] if time else "ds" if "ds" in frame else frame.columns[0])
    first = str(stamps.iloc[0])
    times = pd.DatetimeIndex(pd.to_datetime(stamps, dayfirst="/" in first, utc="+" in first)).as_unit("s")
    key = options.id[0] if options.id else "unique_id"
    ids = frame.pop(key).astype(str).to_numpy() if key in frame else np.full(len(frame), "")
    if options.tz and times.tz:
        times = times.tz_convert(options.tz)
    elif options.tz:
        once = ~pd.MultiIndex.from_arrays([times, ids]).duplicated()
        times = times.tz_localize(options.tz, ambiguous=once, nonexistent="NaT")
    return frame.select_dtypes("number").astype(float).groupby([times, ids]).mean().unstack()
