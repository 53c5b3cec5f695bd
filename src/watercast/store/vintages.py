"""Each weather forecast as it was in hand at the origin of a run.

A covariate's forecast is kept as member 0. For an ensemble that is the members' mean, and the members
themselves follow from 1. Only the latest run keeps those, for a next run that brings no new weather.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from watercast.core.arrays import Floats, pad
from watercast.core.grid import DAY
from watercast.core.panel import Covariate, Ensemble, Panel, Vintage
from watercast.io.ensembles import joined_ensemble
from watercast.io.grids.spacing import containing
from watercast.store.checksums import check_blobs, with_checksum
from watercast.store.database import Database
from watercast.store.naming import by_name
from watercast.store.runs import instant
from watercast.store.schema import DOUBLE, packed, unpacked

_REMEMBERED = 17 * 7 * DAY  # beyond the past origins that teach the intervals of hourly data
_LEAST = 400  # steps, which do the same for daily and coarser data


@dataclass(frozen=True, eq=False)
class Expected:
    """A covariate's values from an origin on."""

    run: int
    origin: int  # an instant
    covariate: str
    series: tuple[str, ...]  # the run's
    values: Floats  # (1 or series, time)


def with_weather(db: Database, panel: Panel, end: int) -> Panel:
    """The panel with the recent vintages, and with the stored ensembles that nothing newer has replaced.

    The last vintage is the one in hand now, up to position `end`. At one origin, the last received counts.
    """
    now = instant(panel.grid, panel.length)
    start = now - max(_REMEMBERED, _LEAST * panel.grid.step.seconds)
    past, members = list(load_vintages(db, start, now)), list(load_vintages(db, start, now + 1, members=True))

    def dated(covariate: Covariate) -> Covariate:
        by_origin = dict(_on_grid(past, covariate, panel))
        if np.isfinite(in_hand := covariate.values[:, panel.length : end]).any():
            by_origin[panel.length] = in_hand
        vintages = tuple(Vintage(origin, by_origin[origin]) for origin in sorted(by_origin))
        ensemble = covariate.ensemble
        if ensemble is None and (stored := _on_grid(members, covariate, panel)):
            origins, values = zip(*stored, strict=True)
            ensemble = joined_ensemble([Ensemble(origins[0], np.array(values))], covariate.values)
        return replace(covariate, vintages=vintages, ensemble=ensemble)

    return replace(panel, covariates=tuple(dated(c) if c.known_ahead else c for c in panel.covariates))


def save_vintages(db: Database, run: int, panel: Panel) -> None:
    """Keep the weather that is in hand at the end of a panel from `with_weather`."""
    db.execute("DELETE FROM vintages WHERE member > 0")
    for covariate in panel.covariates:
        forecasts = [vintage.values for vintage in covariate.vintages if vintage.origin == panel.length]
        if forecasts and (ensemble := covariate.ensemble):
            lead = ensemble.start - panel.length
            forecasts += list(pad(ensemble.values, max(lead, 0), 0)[..., max(-lead, 0) :])
        db.executemany(
            "INSERT INTO vintages (run, covariate, member, lanes, checksum, numbers) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            [
                (run, covariate.name, member, len(values), *with_checksum(packed(values, DOUBLE)))
                for member, values in enumerate(forecasts)
            ],
        )


def keep_series_rows(db: Database, run: int, rows: list[int]) -> None:
    """Where a run's vintage has a row for each series, keep only those `rows`, in that order."""
    query = "SELECT vintage, lanes, checksum, numbers FROM vintages WHERE run = ? AND lanes > 1"
    for vintage, row_count, checksum, numbers in db.execute(query, (run,)).fetchall():
        check_blobs(f"the weather forecast of run {run}", checksum, numbers)
        blobs = with_checksum(packed(unpacked(numbers, DOUBLE, row_count, -1)[rows], DOUBLE))
        update = "UPDATE vintages SET lanes = ?, checksum = ?, numbers = ? WHERE vintage = ?"
        db.execute(update, (len(rows), *blobs, vintage))


def load_vintages(db: Database, start: int, end: int, members: bool = False) -> Iterator[Expected]:
    """Those with origins from the instant `start` up to `end`, in the order received; or their `members`."""
    names = lru_cache(4)(lambda text: tuple(json.loads(text)))
    for run, origin, covariate, series, row_count, checksum, numbers in db.execute(
        "SELECT run, data_end, covariate, series, lanes, checksum, numbers "
        "FROM vintages CROSS JOIN runs USING (run) WHERE data_end >= ? AND data_end < ? AND (member > 0) = ? "
        "ORDER BY vintage",
        (start, end, members),
    ):
        check_blobs(f"the weather forecast of run {run}", checksum, numbers)
        yield Expected(run, origin, covariate, names(series), unpacked(numbers, DOUBLE, row_count, -1))


def _on_grid(stored: Sequence[Expected], covariate: Covariate, panel: Panel) -> list[tuple[int, Floats]]:
    """Those of one covariate: the position of each one's origin, and its values."""
    own = [each for each in stored if each.covariate == covariate.name]
    origins = containing(panel.grid, np.array([each.origin for each in own], np.int64)).tolist()
    return [
        (at, _by_row(each, panel.ids, len(covariate.values))) for at, each in zip(origins, own, strict=True)
    ]


def _by_row(expected: Expected, ids: tuple[str, ...], rows: int) -> Floats:
    """The values with as many rows as the covariate has now: series may have come since."""
    values = expected.values
    if len(values) == 1:
        return np.broadcast_to(values, (rows, values.shape[1]))
    return by_name(values, expected.series, ids)[:rows]
