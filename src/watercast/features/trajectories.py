"""Annual and monthly series as trajectories: on a scale where growth adds, with no season and no gaps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.cleaning import Driver, History
from watercast.core.arrays import (
    Bools,
    Floats,
    ceil_divide,
    centred_mean,
    ffill,
    fillna,
    interpolate,
    last_true,
    mean,
    median,
    resize,
    safe_divide,
)
from watercast.core.calendar import Calendar
from watercast.features.growth.outlook import FEWEST_TO_POOL, GrowthOutlook, outlook

DAMPING = 0.9  # the share of a year's growth that carries into the next
YEARS_USED = 40  # of history that are used
_SEASON_YEARS = 7  # that the season is averaged over, of which the last may be a part
_HALF_LIFE_YEARS = 3  # of a past growth rate's weight in the drift
_NEAR_ZERO = 0.02  # of the mean size: such a reading would be a huge change in logarithms
RARE_ZEROS = 0.25  # a smaller share of zeros are lapses in reporting, and not how a series behaves
_OUTLIER_DEVIATIONS = 6  # median absolute deviations of growth; a merger or a new plant is no trend


@dataclass(frozen=True, eq=False)
class Trajectories:
    """Each series in logarithms or, if it comes near zero, over its mean size; and less its season."""

    values: Floats  # (series, slots): NaN before the first reading, and projected after the last
    known: Floats  # like `values`, but NaN after the last reading too
    calendar: Calendar
    logged: Bools  # (series, 1)
    size: Floats  # (series, 1)
    seasonal: Floats  # (series, season), beginning with the slot of `values[:, 0]`

    @classmethod
    def of(cls, readings: Floats, calendar: Calendar) -> Self:
        """The trajectories of `readings`, (series, slots), which are NaN where there is none."""
        size = fillna(mean(np.abs(readings)), 1.0)[:, None]
        size[size == 0] = 1
        logged = (readings <= _NEAR_ZERO * size).sum(axis=1, keepdims=True) == 0
        scaled = np.where(logged, np.log(np.where(readings > 0, readings, np.nan)), readings / size)
        season = calendar.season
        seasonal, length = _seasonal(scaled, season), readings.shape[1]
        known = interpolate(scaled - seasonal[:, np.arange(length) % season])
        return cls(projected(known, length, calendar), known, calendar, logged, size, seasonal)

    @property
    def season(self) -> int:
        """Slots in a year, or 1 if they are years apart."""
        return self.calendar.season

    @property
    def varies(self) -> Bools:
        """(series, 1): false for a constant, which should take no growth from other series or drivers."""
        return mean(np.abs(np.diff(self.values)))[:, None] > 0

    def outlook(self, horizon: int) -> GrowthOutlook:
        """The trajectories and `horizon` more slots, each continued for as long as its growth should last."""
        return outlook(self.known, self.known.shape[1] + horizon, self.season, self.calendar.years_apart)

    def restore(self, values: Floats, start: int | None = None) -> Floats:
        """`values` on this scale, in the series' own unit. They begin at slot `start`, or else at the end."""
        start = self.values.shape[1] if start is None else start
        scaled = values + self.seasonal[:, (start + np.arange(values.shape[1])) % self.season]
        unlogged = np.exp(np.minimum(scaled, 600))  # the limit prevents an overflow
        return np.where(self.logged, unlogged, scaled * self.size)


def readings_of(history: History) -> Floats:
    """(series, slots): the real readings of the years that are used; NaN where there is none."""
    season = history.calendar.season
    readings = np.where(history.observed, history.values, np.nan)[:, -YEARS_USED * season :]
    return _without_unreported_years(readings) if season == 1 else readings


def _without_unreported_years(readings: Floats) -> Floats:
    """Annual `readings` without the zeros that stand for no figure, in a series that is running now.

    Those are the zeros before it began, and a rare one since. They would pass for huge swings of growth.
    """
    has_begun = np.logical_or.accumulate(readings > 0, axis=1)
    zero_share = mean(np.where(has_begun & np.isfinite(readings), readings <= 0, np.nan))
    is_running = (ffill(readings)[:, -1] > 0) & (zero_share < RARE_ZEROS)
    return np.where(is_running[:, None] & (readings == 0), np.nan, readings)


def trajectories_of(history: History) -> Trajectories:
    """The trajectories of the history's series."""
    return Trajectories.of(readings_of(history), history.calendar)


def driver_readings(history: History, driver: Driver) -> Floats:
    """(1 or series, slots): a driver's real values over `readings_of` and the horizon; else NaN."""
    start = max(history.origin - YEARS_USED * history.calendar.season, 0)
    readings = np.where(driver.observed, driver.values, np.nan)[:, start:]
    return resize(readings, history.origin - start + history.horizon)


def driver_values(history: History, driver: Driver) -> Floats:
    """(series, slots): a driver over `readings_of` and the horizon. What is not known is projected."""
    calendar, readings = history.calendar, driver_readings(history, driver)
    length = readings.shape[1]
    origin = length - history.horizon
    values = _completed(readings, calendar)

    # A projection borrows from the other regions, but one without a future must not borrow their scenario.
    no_future = np.isnan(readings[:, origin:]).all(axis=1)
    if no_future.any() and not no_future.all():
        past = resize(readings[:, :origin], length)
        values[no_future] = _completed(past, calendar)[no_future]
    return np.broadcast_to(values, (len(history.values), length))


def _completed(readings: Floats, calendar: Calendar) -> Floats:
    """`readings` with their gaps and their end filled from their trajectories."""
    trajectories = Trajectories.of(readings, calendar)
    return fillna(readings, trajectories.restore(trajectories.outlook(0).values, start=0))


def projected(values: Floats, length: int, calendar: Calendar) -> Floats:
    """Trajectories to `length` slots, each continued from its last value by its damped drift."""
    values = resize(values, length)
    last_known = last_true(np.isfinite(values))
    beyond = np.arange(length) - last_known
    if not beyond[:, -1].any():
        return values
    damping = DAMPING ** (calendar.years_apart / calendar.season)
    damped_slots = damping * (1 - damping**beyond) / (1 - damping)  # the sum of damping ** 1, 2 ... beyond
    held = np.take_along_axis(values, np.maximum(last_known, 0), axis=1)
    return held + drift(values, calendar.season) * damped_slots


def drift(values: Floats, season: int) -> Floats:
    """(series, 1): the recent growth of trajectories per slot.

    A few noisy years say little. So each series' growth is shrunk towards that of the median series, and that
    towards none, each by as much as its variance calls for.
    """
    growth = np.diff(values, axis=1, prepend=np.nan)
    centre = median(growth)[:, None]
    limit = _OUTLIER_DEVIATIONS * median(np.abs(growth - centre))[:, None]
    growth = np.clip(growth, centre - limit, centre + limit)

    common: Floats = np.zeros((1, 1))
    if len(values) >= FEWEST_TO_POOL:
        common, variance = _recent_mean(median(growth.T)[None], season)
        signal_share = np.maximum(1 - safe_divide(variance, common**2), 0)
        common = fillna(common * signal_share, 0.0)

    own, variance = _recent_mean(growth, season)
    variance /= season  # noise in one month cancels in the next, so it tells less against a trend
    # A series keeps its own growth as far as that stands two standard errors clear of the common one.
    signal = np.maximum((own - common) ** 2 - 4 * variance, 0)
    return common + fillna((own - common) * safe_divide(signal, signal + variance, 1.0), 0.0)


def _recent_mean(growth: Floats, season: int) -> tuple[Floats, Floats]:
    """The mean with recent years counting more, and the variance of that mean; each (rows, 1)."""
    known = np.isfinite(growth)
    age = known[:, ::-1].cumsum(axis=1)[:, ::-1]  # in known values from the end
    weights = known * 0.5 ** (age / (_HALF_LIFE_YEARS * season))
    weights = safe_divide(weights, weights.sum(axis=1, keepdims=True))
    growth = fillna(growth, 0.0)
    centre = (weights * growth).sum(axis=1, keepdims=True)
    inverse_count = (weights**2).sum(axis=1, keepdims=True)  # one over the effective number of values
    squares = (weights * (growth - centre) ** 2).sum(axis=1, keepdims=True)
    # One value has no variance of its own, and is taken to be as uncertain as it is large.
    variance = fillna(safe_divide(squares, 1 - inverse_count - 1e-9), centre**2)
    return centre, variance * inverse_count


def _seasonal(scaled: Floats, season: int) -> Floats:
    """(series, season): each slot's mean departure from the year around it, less the share that is noise."""
    if season == 1:
        return np.zeros((len(scaled), 1))
    departures = scaled - centred_mean(scaled, season)
    whole_years = resize(departures, ceil_divide(scaled.shape[1], season) * season)
    years = whole_years.reshape(len(scaled), -1, season)[:, -_SEASON_YEARS:]
    usual, count = mean(years, axis=1), np.isfinite(years).sum(axis=1)
    noise = mean(safe_divide(mean((years - usual[:, None]) ** 2, axis=1), count - 1))
    usual = fillna(usual - mean(usual)[:, None], 0.0)
    signal_share = np.clip(1 - safe_divide(noise, mean(usual**2)), 0, 1)
    return usual * fillna(signal_share, 0.0)[:, None]
