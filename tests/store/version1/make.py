"""Makes city.db, the version 1 store of test_format.py. It stands for users' stores: never remake it."""

import os
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

import watercast

TIMES = pd.date_range("2023-09-04", "2023-11-04", freq="h", tz="Europe/Rome", inclusive="left")
FIRST = 24 * 54  # Saturday 28 October, the day before the clocks go back
ENDS = [FIRST, FIRST + 24, FIRST + 49, FIRST + 73]  # of the readings at each run


def readings() -> pd.DataFrame:
    """Two districts, by plain arithmetic. After the store begins, one steps up and one falls silent."""
    count = np.arange(len(TIMES))
    flow = 20 + np.abs(TIMES.hour.to_numpy() - 12) / 2 + count * count % 17 / 32
    north, south = flow + 16 * (count >= FIRST + 3), np.where(count < ENDS[2], 2 * flow, np.nan)
    return pd.DataFrame({"time": TIMES, "North (L/s)": north, "Süd (L/s)": south})


def weather(start: int, end: int, heat: float) -> pd.DataFrame:
    return pd.DataFrame({"time": TIMES[start:end], "heat (°C)": heat + TIMES.hour[start:end] / 8})


def main() -> None:
    os.chdir(Path(__file__).parent)
    store, data = "city.db", readings()
    flushing = pd.DataFrame({"start": ["2023-10-03"], "end": ["2023-10-03"]})
    options = {
        "holidays": "IT",
        "horizon": "1d",
        "models": "naive,profile",
        "known_ahead": "all",
        "group": "City=all",
    }
    first = data[:FIRST].copy()
    first.iloc[-1, 1] += 0.5  # corrected by the next run
    forecast = weather(FIRST, FIRST + 24, 11)
    watercast.init(store, first, covariates=[weather(0, FIRST, 10), forecast], exclude=flushing, **options)
    for run, (start, end) in enumerate(pairwise(ENDS), 2):
        files = [weather(start, end, 10), weather(end, end + 24, 10 + run)]
        watercast.update(store, data[start - 1 : end], covariates=files)
        if run == 3:
            watercast.close(store, series="North")
    watercast.prune(store, older_than="2d", cache=True)


if __name__ == "__main__":
    main()
