"""Seeded district demand of any size, with the faults of real meters, written as users export it."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from watercast.io import write_files

END = "2025-01-06"  # whatever the length, so that every size is forecast on the same schedule of refits


def districts(series: int, weeks: int, step: str = "h") -> pd.DataFrame:
    """`time`, then a column for each district. A larger fleet begins with the districts of a smaller."""
    end = pd.Timestamp(END)
    times = pd.date_range(end - pd.Timedelta(weeks=weeks), end, freq=step, inclusive="left")
    hour, weekend = (times.hour + times.minute / 60).to_numpy(), times.day_of_week.to_numpy() >= 5
    summer = np.cos(2 * np.pi * (times.day_of_year.to_numpy() - 200) / 365)
    per_hour = max(len(times) // (168 * weeks), 1)

    def district(seed: int) -> np.ndarray:
        random = np.random.default_rng(seed)
        morning = np.exp(-(((hour - random.uniform(6.5, 8.5) - 2.5 * weekend) / 2) ** 2))
        evening = np.exp(-(((hour - 19.5) / 2.5) ** 2))
        drift = lfilter([0.01 / per_hour**0.5], [1, -(0.98 ** (1 / per_hour))], random.normal(size=len(hour)))
        wobble = 1 + 0.1 * summer + drift + random.normal(0, 0.03, len(hour))
        flow = random.uniform(5, 80) * (0.6 + random.uniform(0.4, 0.8) * morning + 0.5 * evening) * wobble
        flow[random.integers(len(flow), size=weeks // 8)] *= 5
        for start in random.integers(len(flow), size=weeks // 8):
            flow[start : start + per_hour * random.integers(1, 48)] = random.choice([np.nan, flow[start]])
        return flow.round(3)

    return pd.DataFrame({"time": times, **{f"DMA {seed + 1}": district(seed) for seed in range(series)}})


def as_long(wide: pd.DataFrame) -> pd.DataFrame:
    """`unique_id, ds, y`, a district after another."""
    return (
        wide.rename(columns={"time": "ds"})
        .melt("ds", var_name="unique_id", value_name="y")
        .iloc[:, [1, 0, 2]]
    )


def saved(table: pd.DataFrame, path: Path) -> Path:
    write_files(path.parent, {path.name: table})
    return path
