"""mlforecast with LightGBM on the Battle. Run it in an environment with mlforecast, lightgbm and holidays.

Usage: run_mlforecast.py {backtest,forecast,bare} INFLOW.csv WEATHER.csv OUT.csv
"""

import os
import sys

import holidays
import pandas as pd
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import RollingMean
from mlforecast.target_transforms import LocalStandardScaler
from mlforecast.utils import PredictionIntervals

ZONE = "Europe/Rome"
ORIGINS = pd.date_range("2022-07-25", "2023-03-20", freq="7D", tz=ZONE)


def read(path: str) -> pd.DataFrame:
    table = pd.read_csv(path, index_col=0)
    local = pd.to_datetime(table.index, format="%d/%m/%Y %H:%M").tz_localize(ZONE, ambiguous="infer")
    return table.set_axis(local.tz_convert("UTC").rename("ds"))


def main(job: str, inflow: str, weather: str, out: str) -> None:
    flow = read(inflow)
    known = read(weather).iloc[:, :2].set_axis(["rain", "temperature"], axis=1).ffill()
    local = known.index.tz_convert(ZONE)
    days = pd.Index(local.date).isin(list(holidays.country_holidays("IT", years=range(2021, 2024))))
    known = known.assign(hour=local.hour, weekday=local.day_of_week)
    known["holiday"] = days | ((local.month == 11) & (local.day == 3))
    # mlforecast takes no gaps: last week's value, else the last one.
    filled = (
        flow.fillna(flow.shift(168)).ffill().reset_index().melt("ds", var_name="unique_id", value_name="y")
    )
    table = filled.dropna().merge(known.reset_index(), on="ds").sort_values(["unique_id", "ds"])

    trees = LGBMRegressor(
        objective="l1",
        n_estimators=300,
        num_leaves=63,
        learning_rate=0.05,
        n_jobs=os.cpu_count(),
        verbosity=-1,
    )
    model = MLForecast(
        {"forecast": trees},
        freq="h",
        lags=[1, 2, 3, 24, 48, 168, 336, 504],
        lag_transforms={1: [RollingMean(24), RollingMean(168)]},
        target_transforms=[LocalStandardScaler()],
        num_threads=os.cpu_count(),
    )
    intervals = PredictionIntervals(n_windows=15, h=168) if job == "forecast" else None
    forecasts = []
    for index, origin in enumerate(ORIGINS if job == "backtest" else ORIGINS[-1:]):
        past, future = (
            table[table["ds"] < origin],
            table[table["ds"].between(origin, origin + pd.Timedelta(hours=167))].drop(columns="y"),
        )
        refit = index % 8 == 0
        if refit:
            model.fit(past, static_features=[], prediction_intervals=intervals)
        made = model.predict(
            168, X_df=future, new_df=None if refit else past, level=[80, 95] if intervals else None
        )
        forecasts.append(made.assign(cutoff=origin - pd.Timedelta(hours=1)))
    pd.concat(forecasts).to_csv(out, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
