"""The highest possible flow, where the readings show one: a plant's inlet or a pump's rating."""

import numpy as np

from watercast.core.arrays import Bools, Floats, median, resize
from watercast.core.calendar import Calendar

_DAYS = 730  # of readings that are searched
_OCCASIONS = 3  # separate times that the ceiling must have been reached
# Widths, as shares of the highest reading. Each is tried, as a ceiling is read with more or less noise.
_BANDS = (0.003, 0.01, 0.02, 0.04, 0.06, 0.09)
_RECENT_DAYS = 28  # whose usual daily peak counts instead if it is higher, as after a rise in demand
_STANDARD_ERRORS = 3  # of a Poisson count, by which the top band must outnumber the two below it
_CHANCE_READINGS = 6  # and by this many more, since a handful of the highest can lie close by chance
_ABOVE_USUAL = 1.5  # times the usual daily peak: below that, a pile of readings is just normal


def ceilings(readings: Floats, calendar: Calendar) -> Floats:
    """Each series' ceiling, or infinity: (series, 1). `readings` is (series, slots), NaN where not real.

    Flows thin out towards their record, unless something caps them. So a series has a ceiling if, on three
    occasions, it reached a narrow band under its highest reading, and that band holds clearly more readings
    than the next two together. The band must lie well above the usual daily peak, as in a storm, unless the
    series is mostly off, as a pump is.
    """
    found, day = np.full((len(readings), 1), np.inf), calendar.day
    if not calendar.daily:  # a month's mean never rests on a ceiling
        return found
    readings = readings[:, -_DAYS * day :]
    by_day = resize(readings, -(-readings.shape[1] // day) * day).reshape(len(readings), -1, day)
    daily_peaks = np.fmax.reduce(by_day, axis=-1)
    highest = np.fmax.reduce(daily_peaks, axis=1)
    usual_peak = np.fmax(median(daily_peaks), median(daily_peaks[:, -_RECENT_DAYS:]))
    mostly_off = (readings == 0).sum(axis=1) > np.isfinite(readings).sum(axis=1) / 2

    for row in np.flatnonzero((highest > 0) & (mostly_off | (highest > _ABOVE_USUAL * usual_peak))):
        share_of_highest = readings[row][np.isfinite(readings[row])] / highest[row]
        if any(_piles_up(share_of_highest, band) for band in _BANDS):
            found[row] = highest[row]
    return found


def _piles_up(shares: Floats, band: float) -> bool:
    """Whether readings, as `shares` of the highest, crowd into the top `band` on enough occasions."""
    at_top: Bools = shares >= 1 - band
    just_below = (shares >= 1 - 3 * band) & ~at_top
    occasions = 1 + (np.diff(np.flatnonzero(at_top)) > 1).sum()
    most_by_chance = just_below.sum() + _STANDARD_ERRORS * np.sqrt(just_below.sum()) + _CHANCE_READINGS
    return bool(occasions >= _OCCASIONS and at_top.sum() > most_by_chance)
