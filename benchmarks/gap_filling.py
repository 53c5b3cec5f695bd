"""Hide stretches of real data, and compare the cleaning's filling with two simple rules."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import watercast

FILES = {
    "Battle districts": ("battle/InflowData.xlsx", {"tz": "Europe/Rome"}, {"holidays": "IT"}, None),
    # Meters were still being installed before April 2018.
    "Danish district": (
        "demand/denmark_Training_WaterDMA_1.csv",
        {"tz": "Europe/Copenhagen"},
        {"holidays": "DK"},
        "2018-04",
    ),
    "Springfield sewer": (
        "sewer/springfield_influent_2017_2021.xlsx",
        {"only": "SWTP Total Influent Flow"},
        {},
        None,
    ),
}
HOURS = (1, 3, 12, 48, 168)


def errors(truth: pd.DataFrame, hours: int, calendar: dict[str, str]) -> dict[str, float]:
    """The mean absolute error of each filling, on the hidden values that all of them fill."""
    random = np.random.default_rng(hours)
    hidden = np.zeros(truth.shape, bool)
    spacing = max(8 * hours, 96)
    for column in hidden.T:
        for start in range(336, len(truth) - spacing, spacing):
            column[start + random.integers(spacing - hours - 1) :][:hours] = True
    holed = truth.mask(hidden)
    cleaned = watercast.clean(holed, **calendar).table.pivot(index="ds", columns="unique_id", values="y")
    fills = {
        "watercast": cleaned.reindex_like(truth),
        "interpolation": holed.interpolate(),
        "last week": holed.shift(168),
    }
    misses = pd.DataFrame({name: (fill - truth).abs().to_numpy()[hidden] for name, fill in fills.items()})
    return misses.dropna().mean().to_dict()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds battle/, demand/ and sewer/")
    folder = parser.parse_args().data
    rows = {}
    for name, (path, reading, calendar, since) in FILES.items():
        table = watercast.inspect(folder / path, **reading).table.astype({"unique_id": str})
        truth = table.pivot(index="ds", columns="unique_id", values="y").loc[since:]
        rows |= {(name, hours): errors(truth, hours, calendar) for hours in HOURS}
    print(pd.DataFrame(rows).T.rename_axis(["data", "hours hidden"]).round(2).to_string())


if __name__ == "__main__":
    main()
