"""Features from the weather: each at the origin and, if it is known ahead, at the target."""

from collections.abc import Iterator

import numpy as np

from watercast.cleaning import Driver, History, WeatherResponse
from watercast.core.arrays import Floats, Means, ffill, fillna, linear_reservoir, mean, resize, safe_divide
from watercast.features.baseline import BaseForecast
from watercast.features.table import Feature, ForecastRows

RESERVOIR_HOURS = (3, 24, 72, 240)  # how long past rain counts, from a shower to wet ground


def driver_features(history: History, rows: BaseForecast, variability: Floats) -> Iterator[Feature]:
    """The features of each covariate, whose names begin with its position, as in `driver0_`.

    Trees get each as it is. Linear models get it times `variability`, (series, rows), since the weather acts
    at the times of day when the series varies.
    """
    day = history.calendar.day
    skipped = max(rows.baseline.start + int(rows.origins.min()) - 365 * day, 0)  # slots that no row reads
    offset = rows.baseline.start - skipped
    moved = ForecastRows(offset + rows.origins, offset + rows.targets)
    for index, driver in enumerate(history.drivers):
        values = resize(driver.values[:, skipped:], int(moved.targets.max()) + 1)
        features_of = _rain_features if driver.rain else _temperature_like_features
        for feature in features_of(driver, values, moved, day):
            name, column = f"driver{index}_{feature.name}", feature.values.astype(np.float32)
            if feature.splitting:
                yield Feature(name, column, additive=False)
            if feature.additive:
                yield Feature(f"{name}_x_variability", column * variability, splitting=False)


def response_features(
    history: History, response: WeatherResponse, rows: BaseForecast, scale: Floats
) -> Iterator[Feature]:
    """The fitted response to the weather, so that a model can correct it where it is too large or small."""
    day, start = history.calendar.day, rows.baseline.start
    means, origins = Means(response.flow), start + rows.origins
    last_week = means.before(origins, 7 * day)
    for span in sorted({1, day}):
        yield Feature(f"response_last_{span}_slots", (means.before(origins, span) - last_week) / scale)
    if response.known_ahead:
        usual = mean(rows.earlier_days(response.flow[:, start : start + rows.baseline.length], 7))
        yield Feature("response_above_usual", (response.flow[:, start + rows.targets] - usual) / scale)


def _rain_features(driver: Driver, values: Floats, rows: ForecastRows, day: int) -> Iterator[Feature]:
    """Rain held in reservoirs that drain at different rates: the root of its ratio to last year's mean."""
    rain = np.maximum(fillna(values, 0.0), 0)
    means = Means(rain)
    usual = means.before(rows.origins, 365 * day)

    def relative(depth: Floats) -> Floats:
        return np.sqrt(safe_divide(depth, usual, 0.0))

    yield Feature("rain_last_week", relative(means.before(rows.origins, 7 * day)))
    for hours in RESERVOIR_HOURS:
        stored = linear_reservoir(rain, hours * day / 24)
        at_origin, at_target = relative(stored[:, rows.origins - 1]), relative(stored[:, rows.targets])
        yield Feature(f"rain_{hours}h_at_origin", at_origin, splitting=24 <= hours <= 72)
        if driver.known_ahead:
            yield Feature(f"rain_{hours}h_at_target", at_target)
            if hours >= 72:
                yield Feature(f"rain_{hours}h_change", at_target - at_origin, additive=False)


def _temperature_like_features(
    driver: Driver, values: Floats, rows: ForecastRows, day: int
) -> Iterator[Feature]:
    """Any covariate but rain, as a change from its last week in standard deviations of its last year."""
    values, origins, targets = ffill(values), rows.origins, rows.targets
    means = Means(values)
    last_year, last_week = means.before(origins, 365 * day), means.before(origins, 7 * day)
    std = np.sqrt(np.maximum(Means(values**2).before(origins, 365 * day) - last_year**2, 0))
    std[std < 1e-6 * np.abs(last_year)] = 0  # a constant, but for rounding
    yield Feature("last_day", safe_divide(means.before(origins, day) - last_week, std, 0.0))
    if not driver.known_ahead:
        return

    changes = {f"target_{days}_days": means.before(targets + 1, days * day) - last_week for days in (1, 3)}
    if day > 1:
        last_same_time = origins - 1 - (origins - 1 - targets) % day
        same_times = np.maximum(last_same_time - day * np.arange(7)[:, None], 0)
        changes["target_time"] = values[:, targets] - mean(values[:, same_times], axis=1)
    summer = np.maximum(safe_divide(last_week - last_year, std, 0.0), 0)  # when heat matters more
    for name, change in changes.items():
        standard = safe_divide(change, std, 0.0)
        yield Feature(name, standard)
        yield Feature(f"{name}_x_summer", standard * summer, splitting=False)
    yield Feature("target_day_mean", means.before(targets + 1, day), additive=False)
