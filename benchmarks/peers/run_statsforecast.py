"""statsforecast's MSTL on the last 12 weeks, with a daily and a weekly season."""

import os

import pandas as pd
from job import DAY, ORIGINS, STEP, WEEK, filled, save
from statsforecast import StatsForecast
from statsforecast.models import MSTL

if __name__ == "__main__":  # it starts worker processes
    table = filled()
    mstl = MSTL([DAY, WEEK] if DAY > 1 else [WEEK], alias="forecast")
    model = StatsForecast([mstl], pd.tseries.frequencies.to_offset(STEP), n_jobs=os.cpu_count())
    weeks = (table["ds"].between(origin - 12 * WEEK * STEP, origin - STEP) for origin in ORIGINS)
    save([model.forecast(df=table[rows], h=WEEK) for rows in weeks])
