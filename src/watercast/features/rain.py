"""Rain in multiples of its mean rate, and whether a series rises after it.

Dividing by the mean makes any unit and any number of gauges comparable.
"""

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Bools, Floats, fillna, linear_reservoir, mean, resize, safe_divide, shift
from watercast.core.calendar import Calendar

UNKNOWN_RAIN = 0.5  # of the mean rate; less than 1, since most weeks are drier than the mean
# Of the test in `_rises_after_rain`. On four or more years, it passes each of 28 rivers and sewers, and none
# of eleven sets of demand. On two months it passes a fifth of any series by chance, so models check their
# fit.
_LEAST_EVIDENCE = 1.2
_LEAST_EVIDENCE_X_CORRELATION = {"quick": 0.33, "slow": 0.8}
_SLOW_RESERVOIR_DAYS = (4, 2)  # through which rain reaches the gauge of a large river, in turn
_SLOW_RISE_DAYS = 3
_TESTED_YEARS = 12


def usual_rain(history: History) -> Floats:
    """(covariates, series): the mean before the origin of each covariate that is rain; 0 for the others."""
    usual = np.zeros((len(history.drivers), len(history.values)))
    for index, driver in enumerate(history.drivers):
        if driver.rain:
            usual[index] = fillna(mean(driver.values[:, : history.origin]), 0.0)
    return usual


def relative_rain(history: History, usual: Floats, series: slice = slice(None), start: int = 0) -> Floats:
    """(1 or series, slots from `start` to the horizon): the gauges' mean, each over its `usual` rate."""
    length, gauges = history.origin + history.horizon - start, []
    for driver, rate in zip(history.drivers, usual, strict=True):
        if rate.any():
            rows = series if len(driver.values) > 1 else slice(1)
            depth = resize(np.maximum(driver.values[rows, start:], 0), length)
            gauges.append(safe_divide(depth, rate[rows, None]))
    if not gauges:
        return np.zeros((1, length))
    return fillna(mean(np.array(np.broadcast_arrays(*gauges)), axis=0), UNKNOWN_RAIN)


def has_rain_on_record(history: History, series: int) -> Bools:
    """(slots,): where any of a series' gauges has a value."""
    gauges = [driver.of(series)[: history.origin] for driver in history.drivers if driver.rain]
    return np.isfinite(gauges).sum(axis=0) > 0


def rises_after_rain(history: History) -> Bools:
    """(series,): whether each series rises after rain, as a river or a sewer does, and demand does not."""
    calendar, usual = history.calendar, usual_rain(history)
    if not (calendar.daily and usual.any()):
        return np.zeros(len(history.values), bool)
    tested = slice(max(history.origin - _TESTED_YEARS * 365 * calendar.day, 0), history.origin)
    flows = np.where(history.observed, history.values, np.nan)[:, tested]
    rains = np.broadcast_to(relative_rain(history, usual)[:, tested], flows.shape)
    rises = [_rises_after_rain(flow, rain, calendar) for flow, rain in zip(flows, rains, strict=True)]
    return np.array(rises) & usual.any(axis=0)


def _rises_after_rain(flow: Floats, rain: Floats, calendar: Calendar) -> bool:
    """Whether the flow follows the rain within hours, as in a sewer, or within days, as in a large river."""
    # A coarse step splits the response between the rain's own step and the next ones.
    recent_rain = linear_reservoir(rain, max(calendar.day / 3, 2))
    if _rise_together(flow, recent_rain, max(calendar.hours(8), 3), calendar, "quick"):
        return True
    delayed_rain = rain
    for days in _SLOW_RESERVOIR_DAYS:
        delayed_rain = linear_reservoir(delayed_rain, days * calendar.day)
    roots = np.sqrt(flow - np.fmin.reduce(flow)), np.sqrt(delayed_rain)  # lest one flood decide
    return _rise_together(*roots, _SLOW_RISE_DAYS * calendar.day, calendar, "slow")


def _rise_together(flow: Floats, rain: Floats, span: int, calendar: Calendar, pace: str) -> bool:
    """Whether the two rise together over `span` slots, on several days. A shift in a wet week is not enough.

    Their changes, less those a week before, are multiplied and summed by day. The evidence is the total of
    those sums over their norm, so it is at most the root of the number of days that agree.
    """
    both = np.array([flow, rain])
    weekly_changes = both - shift(both, calendar.season)
    changes = weekly_changes - shift(weekly_changes, span)
    in_flow, in_rain = np.where(np.isfinite(changes).all(axis=0), changes, 0)

    by_day = np.bincount(np.arange(len(flow)) // calendar.day, in_flow * in_rain)
    evidence = safe_divide(by_day.sum(), np.linalg.norm(by_day), 0.0)
    correlation = safe_divide(by_day.sum(), np.linalg.norm(in_flow) * np.linalg.norm(in_rain), 0.0)
    return bool(evidence > _LEAST_EVIDENCE and evidence * correlation > _LEAST_EVIDENCE_X_CORRELATION[pace])
