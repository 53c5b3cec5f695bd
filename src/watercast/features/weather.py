"""Features from the covariates: each at the origin and, if it is known ahead, at the target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from watercast.arrays import Floats, Ints, Means, carry, either, mean, ratio, resize
from watercast.cleaning import Driver, History
from watercast.features.baseline import Outlook
from watercast.features.columns import Column

_RESERVOIR_HOURS = (3, 24, 72, 240)


def weather_columns(history: History, rows: Outlook, variability: Floats) -> Iterator[Column]:
    """A linear model gets each column times `variability`: weather acts where the series is restless."""
    day = history.calendar.day
    skipped = max(rows.baseline.start + int(rows.origins.min()) - 365 * day, 0)
    origins, targets = (rows.baseline.start - skipped + slots for slots in (rows.origins, rows.targets))
    for driver in history.drivers:
        for column in (_rain if driver.rain else _level)(driver, skipped, origins, targets, day):
            if column.splitting:
                yield Column(column.values, additive=False)
            if column.additive:
                yield Column(column.values * variability, splitting=False)


def _rain(driver: Driver, skipped: int, origins: Ints, targets: Ints, day: int) -> Iterator[Column]:
    """Rain held in reservoirs that drain at different rates, relative to the mean of the last year."""
    rain = np.maximum(either(resize(driver.values[:, skipped:], int(targets.max()) + 1), 0.0), 0)
    means = Means(rain)
    usual = means.before(origins, 365 * day)

    def relative(depth: Floats) -> Floats:
        return np.sqrt(ratio(depth, usual, 0.0))

    yield Column(relative(means.before(origins, 7 * day)))
    for hours in _RESERVOIR_HOURS:
        outflow = 1 / max(hours * day / 24, 1 + hours / 24)
        stored = pd.DataFrame(rain.T).ewm(alpha=outflow, adjust=False).mean().to_numpy().T
        then, now = relative(stored[:, origins - 1]), relative(stored[:, targets])
        yield Column(then, splitting=24 <= hours <= 72)
        if driver.known_ahead:
            yield Column(now)
            if hours >= 72:
                yield Column(now - then, additive=False)


def _level(driver: Driver, skipped: int, origins: Ints, targets: Ints, day: int) -> Iterator[Column]:
    """A variable such as temperature against its last week, in standard deviations of its last year."""
    values = carry(resize(driver.values[:, skipped:], int(targets.max()) + 1))
    means = Means(values)
    year, week = means.before(origins, 365 * day), means.before(origins, 7 * day)
    spread = np.sqrt(np.maximum(Means(values**2).before(origins, 365 * day) - year**2, 0))
    spread[spread < 1e-6 * np.abs(year)] = 0  # a constant, but for rounding
    yield Column(ratio(means.before(origins, day) - week, spread, 0.0))
    if driver.known_ahead:
        high = np.maximum(ratio(week - year, spread, 0.0), 0)  # heat matters more in summer
        changes = [means.before(targets + 1, span) - week for span in (day, 3 * day)]
        if day > 1:
            same_time = origins - 1 - (origins - 1 - targets) % day - day * np.arange(7)[:, None]
            changes.append(values[:, targets] - mean(values[:, np.maximum(same_time, 0)], axis=1))
        for change in (ratio(change, spread, 0.0) for change in changes):
            yield Column(change)
            yield Column(change * high, splitting=False)
        yield Column(means.before(targets + 1, day), additive=False)
