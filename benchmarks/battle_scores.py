"""Ranking a backtest among the 31 teams of the Battle of Water Demand Forecasting."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import watercast

ZONE = "Europe/Rome"
WEEKS = ("2022-07-25", "2022-10-31", "2023-01-16", "2023-03-06")


def standing(forecasts: pd.DataFrame, folder: Path) -> dict[str, float]:
    """The indicators, rank sum and place of the `forecast` column, against the workbooks in `folder`."""
    observed = watercast.inspect(folder / "InflowData.xlsx", tz=ZONE).table
    table = forecasts.drop(columns="y", errors="ignore")
    table["ds"] = pd.to_datetime(table["ds"], utc=True).dt.tz_convert(ZONE)
    table = table.merge(observed.astype({"unique_id": str}), on=["unique_id", "ds"])

    def weeks(column: str) -> np.ndarray:
        wide = table.drop_duplicates(["unique_id", "ds"], keep="last").pivot(index="ds", columns="unique_id")[
            column
        ]
        return np.array([wide.loc[week:, observed["unique_id"].unique()][:168] for week in WEEKS])

    sheets = pd.read_excel(folder / "BWDFCompetitorsSolutions.xlsx", None, engine="calamine").values()
    teams = [
        sheet.iloc[:, 2:].apply(pd.to_numeric, errors="coerce").to_numpy().reshape(4, 168, 10)
        for sheet in sheets
    ]
    errors = np.ma.masked_invalid(np.abs(np.array([weeks("forecast"), *teams]) - weeks("y")))
    first_day, rest = errors[:, :, :24], errors[:, :, 24:]
    indicators = np.ma.stack([first_day.mean(2), first_day.max(2), rest.mean(2)], axis=1).filled(np.inf)
    sums = rankdata(indicators, axis=0).sum(axis=(1, 2, 3))
    scores = {f"pi{index + 1}": cells.mean() for index, cells in enumerate(indicators[0])}
    return scores | {"rank_sum": sums[0], "best_team": sums[1:].min(), "place": 1 + (sums < sums[0]).sum()}
