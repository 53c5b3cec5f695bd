"""The forecasts that were issued, and the weights behind them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from watercast.arrays import Floats, Ints
from watercast.store.database import Database
from watercast.store.schema import DOUBLE, INTEGER, SINGLE, packed, unpacked

LAYERS = ("forecast", "forecast-lo-80", "forecast-hi-80", "forecast-lo-95", "forecast-hi-95")


@dataclass(frozen=True, eq=False)
class Issued:
    """One run's forecast."""

    run: int
    series: tuple[str, ...]
    times: Ints  # instants; the first is the origin
    values: Floats  # (LAYERS, series, times); NaN for a series that got none

    @classmethod
    def of(cls, run: int, series: tuple[str, ...], times: Ints, table: pd.DataFrame) -> Self:
        """From the rows of forecast.csv."""
        values = np.full((len(LAYERS), len(series), len(times)), np.nan)
        values[:, *_cells(series, times, table)] = table[list(LAYERS)].to_numpy().T
        return cls(run, series, times, values)

    def repeats(self, other: "Issued | None") -> bool:
        """Whether it says just what `other` does."""
        return (
            other is not None
            and self.series == other.series
            and np.array_equal(self.times, other.times)
            and np.array_equal(self.values, other.values, equal_nan=True)
        )


def save_forecast(db: Database, issued: Issued, weights: pd.DataFrame) -> None:
    """Keep a forecast and the rows of its weights.csv."""
    row = (issued.run, packed(issued.times, INTEGER), packed(issued.values, DOUBLE))
    db.execute("INSERT INTO forecasts VALUES (?, ?, ?)", row)
    model, models = pd.factorize(weights["model"])
    values = np.full((len(models), *issued.values.shape[1:]), np.nan)
    values[model, *_cells(issued.series, issued.times, weights)] = weights["weight"]
    db.execute(
        "INSERT INTO weights VALUES (?, ?, ?)", (issued.run, json.dumps(list(models)), packed(values, SINGLE))
    )


def origins(db: Database, start: int, end: int) -> pd.DataFrame:
    """`run, origin, data_end` of the forecasts with origins from the instant `start` up to `end`."""
    query = "SELECT run, origin, data_end FROM runs CROSS JOIN forecasts USING (run)"
    rows = db.execute(f"{query} WHERE origin >= ? AND origin < ? ORDER BY run", (start, end)).fetchall()
    return pd.DataFrame(rows, columns=["run", "origin", "data_end"], dtype=np.int64)


def load_forecasts(db: Database, runs: Iterable[int]) -> Iterator[Issued]:
    """The forecasts of these runs."""
    for run in map(int, runs):
        query = "SELECT series, times, numbers FROM forecasts JOIN runs USING (run) WHERE run = ?"
        names, times, numbers = db.execute(query, (run,)).fetchone()
        series = tuple(json.loads(names))
        instants = unpacked(times, INTEGER)
        yield Issued(
            run, series, instants, unpacked(numbers, DOUBLE, len(LAYERS), len(series), len(instants))
        )


def latest_forecast(db: Database) -> Issued | None:
    """The forecast that was issued last."""
    (run,) = db.execute("SELECT max(run) FROM forecasts").fetchone()
    return None if run is None else next(load_forecasts(db, [run]))


def load_weights(db: Database, issued: Issued) -> dict[str, Floats]:
    """Each model's weights in a forecast, (series, times); none if they were pruned."""
    row = db.execute("SELECT models, numbers FROM weights WHERE run = ?", (issued.run,)).fetchone()
    if row is None:
        return {}
    models = json.loads(row[0])
    return dict(zip(models, unpacked(row[1], SINGLE, len(models), *issued.values.shape[1:]), strict=True))


def drop_weights(db: Database, before: int) -> int:
    """Delete the weights of the forecasts whose origin is before an instant, and count them."""
    query = "DELETE FROM weights WHERE run IN (SELECT run FROM runs WHERE origin < ?)"
    return db.execute(query, (before,)).rowcount


def _cells(series: tuple[str, ...], times: Ints, table: pd.DataFrame) -> tuple[Ints, Ints]:
    instants = pd.DatetimeIndex(table["ds"]).as_unit("s").asi8
    return pd.Index(series).get_indexer(table["unique_id"]), np.searchsorted(times, instants)
