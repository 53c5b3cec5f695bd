"""Fit the typical error of a rain forecast, and test the bounds of a flow that real forecasts drive.

The file has `place, ds, step_hours, lead_hours, forecast, observed`. Each place's first calendar year is
fitted to, and the rest is held out.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.signal import lfilter

import watercast
from watercast.uncertainty.weather.rain_error import RainError, rain_score

DRAWS = 60  # of the season's past rain, for each forecast
SEASON_DAYS = 60  # either side of a forecast's date, from which they come
BATCHES = 12  # of forecasts that share their random numbers


@dataclass(frozen=True)
class Place:
    """The rain on record, and its forecasts and outcomes by issue time and lead."""

    name: str
    day: int  # steps
    rain: pd.Series
    forecasts: pd.DataFrame
    fallen: pd.DataFrame

    @classmethod
    def of(cls, name: str, rows: pd.DataFrame) -> "Place":
        """Hourly forecasts are issued every six hours, and their leads are rounded down to those."""
        step = pd.Timedelta(hours=int(rows["step_hours"].iloc[0]))
        day = pd.Timedelta(days=1) // step
        issued = rows["ds"].dt.floor("6h") - pd.to_timedelta(rows["lead_hours"], unit="h")
        rows = rows.assign(issued=issued, lead=(rows["ds"] - issued) // step)
        wide = rows[rows["lead"] < (48 if day > 1 else 10)].pivot(index="issued", columns="lead").dropna()
        rain = rows.groupby("ds")["observed"].first().asfreq(step).fillna(0)
        return cls(name, day, rain, wide["forecast"].clip(lower=0), wide["observed"])

    @property
    def held_out(self) -> np.ndarray:
        """Which forecasts are of a later year than the first."""
        return self.forecasts.index.year > self.rain.index[0].year

    def sample(self) -> list[np.ndarray]:
        """The first year's forecasts, less their bias, outcomes and past rain, in mean rates of rain."""
        forecasts, fallen = self.forecasts[~self.held_out], self.fallen[~self.held_out]
        random, days = np.random.default_rng(0), fallen.index.day_of_year.to_numpy()
        in_season = np.abs((days - days[:, None] + 182) % 365 - 182) <= SEASON_DAYS
        past = fallen.to_numpy()[np.array([random.choice(np.flatnonzero(row), DRAWS) for row in in_season]).T]
        forecasts, fallen = forecasts.to_numpy(), fallen.to_numpy()
        return [forecasts / forecasts.mean(), fallen / fallen.mean(), past / fallen.mean()]


def by_day(rain: np.ndarray, day: int) -> np.ndarray:
    """The mean rate of each day."""
    return rain.reshape(*rain.shape[:-1], -1, day).mean(axis=-1)


def score(error: RainError, sample: list[np.ndarray], day: int) -> float:
    """The CRPS of the bursts and of the days' totals together."""
    forecasts, fallen, past = sample
    total = 0.0
    for batch in range(BATCHES):
        rows = slice(batch, None, BATCHES)
        outcomes = error.outcomes(forecasts[rows], past[:, rows], day, seed=len(forecasts) + batch)
        total += rain_score(outcomes, fallen[rows], day) / max(day / 4, 1)
        total += rain_score(by_day(outcomes, day), by_day(fallen[rows], day), 1)
    return total / BATCHES


def fit(places: list[Place]) -> None:
    """Daily numbers from every place. Hourly forecasts end too soon to show how their skill fades."""

    def search(objective, start):  # over logarithms, and the chance's log odds
        simplex = np.vstack([start, start + 0.6 * np.eye(len(start))])
        options = {"maxfev": 120, "initial_simplex": simplex}
        return minimize(objective, start, method="Nelder-Mead", options=options).x

    def daily(x: np.ndarray) -> RainError:
        return RainError(1 / (1 + np.exp(-x[0])), *np.exp(x[1:]).tolist(), timing_hours=0)

    samples = {place.name: place.sample() for place in places}
    days = [[by_day(values, place.day) for values in samples[place.name]] for place in places]
    start = np.array([2.5, 2, -1, -0.7])
    fitted = daily(search(lambda x: sum(score(daily(x), sample, 1) for sample in days), start))
    print("daily:", fitted)

    def hourly(x: np.ndarray) -> RainError:
        return RainError(1 / (1 + np.exp(-x[0])), fitted.holding_days, *np.exp(x[1:]).tolist())

    hours = [samples[place.name] for place in places if place.day > 1]
    start = np.array([2.2, -0.9, -0.4, 0.7])
    print("hourly:", hourly(search(lambda x: sum(score(hourly(x), sample, 24) for sample in hours), start)))


def simulated_flow(place: Place) -> pd.Series:
    """A sewer for hourly rain, or a river for daily: quick and slow runoff, more of it from wet ground."""

    def reservoir(inflow: np.ndarray, steps: float) -> np.ndarray:
        return lfilter([1 - np.exp(-1 / steps)], [1, -np.exp(-1 / steps)], inflow)

    rain, hours = (place.rain / place.rain.mean()).to_numpy(), place.rain.index.hour.to_numpy()
    wetness = reservoir(rain, 15 * place.day)
    runoff = rain * wetness / (1 + wetness)
    if place.day > 1:
        flow = 1 - 0.3 * np.cos(hours * np.pi / 12) + 0.3 * reservoir(runoff, 4) + 0.3 * reservoir(runoff, 72)
    else:
        flow = 0.1 + reservoir(runoff, 2) + reservoir(runoff, 30)
    return pd.Series(flow * np.random.default_rng(0).lognormal(0, 0.04, len(flow)), place.rain.index)


def test(place: Place, count: int) -> dict[str, float]:
    """Forecast from `count` held-out origins under the real rain forecast, and with that taken as exact."""
    flow, step = simulated_flow(place), place.rain.index.freq
    leads = 48 if place.day > 1 else 7
    issued = place.forecasts[place.held_out & (place.forecasts.index.hour == 0)]
    forecaster, tables = watercast.Forecaster(horizon=leads, known_ahead="all", preset="fast", jobs=1), []
    for origin, forecast in issued.iloc[np.linspace(0, len(issued) - 1, count).astype(int)].iterrows():
        future = pd.Series(forecast.to_numpy()[:leads], pd.date_range(origin, periods=leads, freq=step))
        rain = pd.concat([place.rain[: origin - step], future]).rename("rain (mm)").rename_axis("ds")
        forecaster.set_params(scenarios=rain[origin:].reset_index())
        past = flow[: origin - step].rename("flow").reset_index()
        result = forecaster.fit(past, covariates=rain.reset_index()).forecast()
        for name in ("forecast", "scenario_forecast"):
            tables.append(result.tables[name].assign(table=name, y=flow[future.index].to_numpy()))

    figures = {}
    for name, rows in pd.concat(tables).groupby("table"):
        y, bounds = rows["y"], {0.1: "forecast-lo-80", 0.5: "forecast", 0.9: "forecast-hi-80"}
        inside = y.between(rows["forecast-lo-80"], rows["forecast-hi-80"])
        losses = [np.maximum(q * (y - rows[c]), (q - 1) * (y - rows[c])).mean() for q, c in bounds.items()]
        figures["default" if name == "forecast" else "exact"] = {
            "coverage_80": inside.mean(),
            "first_day": inside[inside.index < place.day].mean(),
            "in_peaks": inside[rows["forecast"] > rows["forecast"].quantile(0.9)].mean(),
            "coverage_95": y.between(rows["forecast-lo-95"], rows["forecast-hi-95"]).mean(),
            "pinball": sum(losses) / 1.5,
            "volume": rows["forecast-mean"].sum() / y.sum(),
        }
    return figures


def main() -> None:
    """Fit or test."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("fit", "test"))
    parser.add_argument("file", type=Path)
    parser.add_argument("--origins", type=int, default=40, help="for each place (default: 40)")
    arguments = parser.parse_args()
    places = [Place.of(*group) for group in pd.read_parquet(arguments.file).groupby("place")]
    if arguments.task == "fit":
        fit(places)
        return
    for place in places:
        print(place.name, pd.DataFrame(test(place, arguments.origins)).T.round(3), sep="\n", flush=True)


if __name__ == "__main__":
    main()
