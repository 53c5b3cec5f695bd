"""The sewage paper's loop: one VotingRegressor for each region and year, on all cores.

Usage: run_vote.py REGIONS.csv COUNT
"""

import sys

import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import (
    ExtraTreesRegressor,
    GradientBoostingRegressor,
    RandomForestRegressor,
    VotingRegressor,
)


def estimate(rows: pd.DataFrame, year: int) -> float:
    voters = [
        ("rf", RandomForestRegressor(500, max_features="sqrt", random_state=42)),
        ("et", ExtraTreesRegressor(random_state=42)),
        ("gb", GradientBoostingRegressor(learning_rate=0.03, max_depth=2, random_state=42)),
    ]
    vote = VotingRegressor(voters, weights=[0.4, 0.3, 0.3]).fit(
        rows[["population"]][:year], rows["waste"][:year]
    )
    return vote.predict(rows[["population"]][year : year + 1])[0]


if __name__ == "__main__":
    regions = [rows for _, rows in pd.read_csv(sys.argv[1]).groupby("region")][: int(sys.argv[2])]
    print(
        Parallel(n_jobs=-1)(delayed(estimate)(rows, year) for rows in regions for year in range(3, len(rows)))
    )
