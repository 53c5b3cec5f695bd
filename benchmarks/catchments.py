"""Calibrating a catchment on ten years, beside hydrogr's GR4J under SciPy's differential evolution.

It needs hydrogr. The fit is the NSE of the flow's square root, in the years after the first, which is what
the peer maximises. The peer has no snow, so the river that is timed is one where hardly any falls.
"""

import argparse
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

DAYS, WARM_UP = 3653, 365
LATITUDE = np.radians(46)  # of the French catchments, for the peer's evaporation
BOUNDS = {"X1": (10, 3000), "X2": (-10, 5), "X3": (10, 1000), "X4": (0.5, 10)}


def ten_years(rivers: Path, name: str) -> pd.DataFrame:
    return pd.read_parquet(rivers, filters=[("unique_id", "==", name)]).set_index("ds").iloc[:DAYS]


def root_nse(simulated: np.ndarray, read: np.ndarray) -> float:
    simulated, read = np.sqrt(np.maximum(simulated[WARM_UP:], 0)), np.sqrt(read[WARM_UP:])
    return 1 - np.nanmean((simulated - read) ** 2) / np.nanvar(read)


def ours(river: pd.DataFrame, **search: float) -> np.ndarray:
    from watercast.forecasters.hydrology.calibration import calibrate
    from watercast.forecasters.hydrology.catchment import simulate, warmed_up
    from watercast.forecasters.hydrology.settings import SearchSettings
    from watercast.forecasters.hydrology.weather import MEAN_RAIN, Weather

    rain, time_of_year = (
        MEAN_RAIN * river["rain"] / river["rain"].mean(),
        np.arange(DAYS) * 2 * np.pi / 365.25,
    )
    weather = Weather(
        *(np.array(each, float)[:, None] for each in (rain, river["temperature"], time_of_year)), 1
    )
    mean_flow = river["y"].mean()
    catchment = calibrate(weather, river["y"].to_numpy(float) / mean_flow, SearchSettings(**search))
    return mean_flow * simulate(catchment, weather, warmed_up(catchment, weather)).flow[:, 0]


def hydrogr(river: pd.DataFrame) -> np.ndarray:
    from hydrogr import InputDataHandler, ModelGr4j
    from scipy.optimize import differential_evolution

    forcing = pd.DataFrame({"precipitation": river["rain"], "evapotranspiration": _oudin(river)}, dtype=float)
    inputs, read = InputDataHandler(ModelGr4j, forcing.asfreq("D")).data, river["y"].to_numpy(float)

    def simulated(parameters: np.ndarray) -> np.ndarray:
        return ModelGr4j(dict(zip(BOUNDS, parameters, strict=True))).run(inputs)["flow"].to_numpy()

    best = differential_evolution(lambda x: 1 - root_nse(simulated(x), read), list(BOUNDS.values()), rng=0)
    return simulated(best.x)


def _oudin(river: pd.DataFrame) -> pd.Series:
    """Potential evaporation in mm a day (Oudin et al. 2005), with the radiation of FAO paper 56."""
    angle = 2 * np.pi * river.index.day_of_year.to_numpy() / 365
    declination = 0.409 * np.sin(angle - 1.39)
    sunset = np.arccos(-np.tan(LATITUDE) * np.tan(declination))
    height = sunset * np.sin(LATITUDE) * np.sin(declination) + np.cos(LATITUDE) * np.cos(
        declination
    ) * np.sin(sunset)
    radiation = 37.6 * (1 + 0.033 * np.cos(angle)) * height  # MJ per m² and day
    return radiation / 2.45 * (river["temperature"] + 5).clip(lower=0) / 100


# For a forecast, watercast overlooks the part of an error that lasts. "whole" counts it, as the peer does.
METHODS = {"watercast": ours, "whole": partial(ours, lasting_share=0, power=0.5), "hydrogr": hydrogr}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rivers", type=Path, help="a Parquet file with unique_id, ds, y (mm/d), rain and temperature"
    )
    parser.add_argument("--once", nargs=2, metavar=("METHOD", "RIVER"), help="only calibrate this")
    given = parser.parse_args()
    if given.once:
        METHODS[given.once[0]](ten_years(given.rivers, given.once[1]))
        return

    from processes import race

    temperatures = pd.read_parquet(given.rivers).groupby("unique_id")["temperature"].mean()
    rows = []
    for name in temperatures.index:
        river, row = ten_years(given.rivers, name), {"river": name}
        for label, method in METHODS.items():
            start = time.perf_counter()
            row[f"{label} NSE"] = root_nse(method(river), river["y"].to_numpy(float))
            row[f"{label} seconds"] = time.perf_counter() - start
        rows.append(row)
    table = pd.DataFrame(rows).set_index("river")
    print(table.round(3).to_string(), "\nMedians:", table.median().round(3).to_string(), sep="\n")

    warmest = temperatures.idxmax()
    print(f"\nWhole processes, on {warmest}:")
    print(
        race({label: [sys.executable, __file__, given.rivers, "--once", label, warmest] for label in METHODS})
    )


if __name__ == "__main__":
    main()
