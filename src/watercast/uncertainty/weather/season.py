"""Stretches of past weather from the same time of year."""

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints

_YEAR_DAYS = 365.25
_SEASON_SHARE = 1 / 6  # of the record that counts as the same season: a month either side
_LEAST_DAYS = 180  # in a season, which is widened in a short record, since fewer hold too few storms
_GOLDEN_RATIO = 0.618034


def season_starts(is_recorded: Bools, length: int, day: int, count: int) -> Ints:
    """The first slots of `count` stretches of `length` slots, from the time of year of the origin.

    `is_recorded`, (slots before the origin,), says where the weather is on record. Each stretch has a day
    before it. There are none if the record is too short for one.
    """
    origin = len(is_recorded)
    starts = np.arange(day, origin - length + 1)
    starts = starts[is_recorded[starts - day] & is_recorded[starts + length - 1]]
    if not len(starts):
        return starts
    days_ago, half_year = (origin - starts) / day, _YEAR_DAYS / 2
    days_from_season = np.abs((days_ago + half_year) % _YEAR_DAYS - half_year)
    season_size = max(round(_SEASON_SHARE * len(starts)), _LEAST_DAYS * day)
    in_season = np.sort(starts[np.argsort(days_from_season, kind="stable")[:season_size]])
    return in_season[(evenly_scattered(count) * len(in_season)).astype(int)]


def stretches(values: Floats, starts: Ints, length: int) -> Floats:
    """`length` slots of `values`, (rows, slots), from each of `starts`: (starts, rows, length)."""
    return values[:, starts[:, None] + np.arange(length)].swapaxes(0, 1)


def evenly_scattered(count: int) -> Floats:
    """Numbers from 0 to 1 in no order, of which any run covers that range evenly."""
    return np.arange(count) * _GOLDEN_RATIO % 1
