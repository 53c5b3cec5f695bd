"""mlforecast with LightGBM, refitted every 8 weeks. It needs mlforecast, lightgbm and holidays."""

import os

import holidays
import pandas as pd
from job import DAY, KIND, ORIGINS, STEP, TASK, WEATHER, WEEK, ZONE, filled, save
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import RollingMean
from mlforecast.target_transforms import LocalStandardScaler
from mlforecast.utils import PredictionIntervals

known = WEATHER.iloc[:, :2].pipe(lambda t: t.set_axis(["rain", "temperature"][: t.shape[1]], axis=1))
local = known.index.tz_convert(ZONE)
days_off = holidays.country_holidays(TASK["holidays"], years=set(local.year)) if TASK["holidays"] else ()
known = known.assign(hour=local.hour, weekday=local.day_of_week)
known["holiday"] = pd.Index(local.date).isin(list(days_off)) | (
    local.strftime("%m-%d") == TASK["extra_holiday"]
)
table = filled().merge(known.reset_index(), on="ds").sort_values(["unique_id", "ds"])

trees = LGBMRegressor(
    objective="l1", n_estimators=300, num_leaves=63, learning_rate=0.05, n_jobs=os.cpu_count(), verbosity=-1
)
model = MLForecast(
    {"forecast": trees},
    freq=pd.tseries.frequencies.to_offset(STEP),
    lags=sorted({1, 2, 3, DAY, 2 * DAY, WEEK, 2 * WEEK, 3 * WEEK}),
    lag_transforms={1: [RollingMean(max(DAY, 3)), RollingMean(WEEK)]},
    target_transforms=[LocalStandardScaler()],
    num_threads=os.cpu_count(),
)
intervals = PredictionIntervals(n_windows=15, h=WEEK) if KIND == "forecast" else None
forecasts = []
for index, origin in enumerate(ORIGINS):
    past = table[table["ds"] < origin]
    future = table[table["ds"].between(origin, origin + (WEEK - 1) * STEP)].drop(columns="y")
    if refit := index % 8 == 0:
        model.fit(past, static_features=[], prediction_intervals=intervals)
    level = [80, 95] if intervals else None
    forecasts.append(model.predict(WEEK, X_df=future, new_df=None if refit else past, level=level))
save(forecasts)
