"""Chronos-2 on all the series jointly, with a context of 2,048 and the weather. It needs the neural extra."""

import numpy as np
import pandas as pd
from chronos import Chronos2Pipeline
from job import FLOW, ORIGINS, WEATHER, WEEK, save

COLUMNS = {0.1: "forecast-lo-80", 0.5: "forecast", 0.9: "forecast-hi-80"}

pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
forecasts = []
for at in FLOW.index.get_indexer(ORIGINS):
    past, future = slice(max(at - 2048, 0), at), slice(at, at + WEEK)
    task = {
        "target": FLOW.to_numpy()[past].T.copy(),
        "past_covariates": {name: column.to_numpy()[past].copy() for name, column in WEATHER.items()},
        "future_covariates": {name: column.to_numpy()[future].copy() for name, column in WEATHER.items()},
    }
    (made,) = pipeline.predict([task], WEEK)
    columns = {name: np.ravel(made[:, pipeline.quantiles.index(level)]) for level, name in COLUMNS.items()}
    rows = pd.MultiIndex.from_product([FLOW.columns, FLOW.index[future]], names=["unique_id", "ds"])
    forecasts.append(pd.DataFrame(columns, rows).reset_index())
save(forecasts)
