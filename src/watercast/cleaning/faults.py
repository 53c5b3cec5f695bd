"""Meter faults: stuck readings, totaliser glitches and outliers. Arrays are (series, time)."""

import numpy as np

from watercast.arrays import Bools, Floats, Ints, either, latest, mean, median, pad, shift, windows
from watercast.calendar import Calendar, across_cycles
from watercast.cleaning.pattern import Pattern, Peers

_FAR, _OFF = 8.0, 4.0  # standard deviations: the peak of an outlier, and the rest of its run
_GROSS = 30.0  # times the usual daily maximum, which no storm or burst reaches and leaves at once


def stuck(values: Floats, peers: Peers, hours: float) -> Bools:
    """Repeats of one value for `hours` or more, at times when the series usually moves."""
    calendar = peers.calendar
    before = shift(values, 1)
    repeat = values == before
    needed = max(calendar.hours(hours), 5) - 1
    start = latest(~repeat)
    length = np.arange(values.shape[1]) - start
    if length.max() < needed or not calendar.daily:  # months without a delivery are facts, not faults
        return np.zeros_like(repeat)
    repeats = np.where(np.isnan(values - before), np.nan, repeat)
    usual = mean(across_cycles(repeats, peers.earlier, calendar.period))
    surprise = np.where(repeat, -np.log(np.maximum(either(usual, 1.0), 0.05)), 0).cumsum(axis=1)
    surprise -= np.take_along_axis(surprise, start, axis=1)
    # e^-14 is about one in a million. A verdict reaches back to the start of its run, a day at most.
    proven = (surprise >= 14) & (length >= needed)
    return repeat & _leads_to(proven, repeat, calendar.day + 5)


def totaliser(values: Floats, pattern: Pattern, calendar: Calendar) -> Bools:
    """Volume booked at the wrong time: a stall and its catch-up, or a jump and its reversal."""
    excess = values - pattern.expected
    far = (np.abs(excess) > _FAR * pattern.noise) & _unlike_peers(values, excess, pattern)
    stalled = ~(np.abs(values) > 0.05 * pattern.expected) & (pattern.expected > 0)  # missing counts too
    owed = np.where(stalled, pattern.expected, 0).cumsum(axis=1)
    owed = shift(owed - np.take_along_axis(owed, np.maximum(latest(~stalled), 0), axis=1), 1, 0)
    lingers = shift(excess, -1) > 0.3 * excess  # as a storm does that came during a gap
    catch_up = far & (excess > 0) & (np.abs(excess - owed) < 0.3 * owed) & ~lingers
    reversal = far & shift(far, 1, False) & (np.abs(excess + shift(excess, 1)) < 0.3 * np.abs(excess))
    stall = _leads_to(shift(catch_up, -1, False), stalled, calendar.day)
    return (catch_up | stall | reversal | shift(reversal, -1, False)) & np.isfinite(values)


def outliers(values: Floats, pattern: Pattern, wet: Bools, calendar: Calendar) -> Bools:
    """Brief excursions that start and end abruptly, and that neither similar days nor rain explain.

    A storm recedes slowly and a level shift does not come back, so neither is brief.
    """
    departure = values - pattern.expected
    around = median(windows(departure, 7, 7))
    if values.shape[1] > 15:  # a window cut short by the end would take a new level for the old one
        around[:, -7:] = either(np.broadcast_to(around[:, -8:-7], (len(values), 7)), around[:, -7:])
    excess = departure - around
    off = np.abs(excess) > _OFF * pattern.noise
    width, peak, edge, unfinished = _runs(off, np.abs(excess))
    size, rise = pattern.size[off], excess[off]

    brief = (width <= min(calendar.hours(3), 6)) & (peak > _FAR * pattern.noise[off]) & ~(edge > 0.3 * peak)
    unexplained = _unlike_peers(values, excess, pattern)[off] & ~(wet[off] & (rise > 0))
    # In the latest readings, and within a day or more, a real event is just as brief: ask for much more.
    doubtful = unfinished | (calendar.day < 8)
    extreme = (rise > 3 * size) | (values[off] < 0.5 * (values[off] - rise))
    # A merger or a new plant is as likely as a slip in a year's figure, or in the latest month's.
    judged = (calendar.step.cadence != "annual") & ~(unfinished & (calendar.step.cadence == "monthly"))
    found = np.zeros_like(off)
    found[off] = brief & unexplained & (extreme | ~doubtful) & judged
    return found


def gross(values: Floats, pattern: Pattern, calendar: Calendar) -> Bools:
    """Up to a day of readings far beyond anything usual, reached and left in one step."""
    far = (np.abs(values) > _GROSS * pattern.size) & (pattern.size > 0)
    width, peak, edge, _ = _runs(far, np.abs(values))
    found = np.zeros_like(far)
    found[far] = (width <= max(calendar.day, 2)) & ~(edge > 0.02 * peak + 2 * pattern.size[far])
    return found


def _runs(mask: Bools, heights: Floats) -> tuple[Ints, Floats, Floats, Bools]:
    """For each true cell, its run's width, peak and higher neighbour, and whether the run is still open."""
    running, flat = pad(mask, 1, 1, False).ravel(), pad(heights, 1, 1).ravel()  # padding parts the series
    starts, ends = np.flatnonzero(running[1:] != running[:-1]).reshape(-1, 2).T + 1
    width = ends - starts
    run = np.repeat(np.arange(len(width)), width)
    peak = np.maximum.reduceat(flat[running], width.cumsum() - width)
    unfinished = ends % (mask.shape[1] + 2) == mask.shape[1] + 1
    return width[run], peak[run], np.fmax(flat[starts - 1], flat[ends])[run], unfinished[run]


def impossible_rain(values: Floats) -> Bools:
    """Negative depths, and depths 20 times the record of a gauge that has seen plenty of rain."""
    record = shift(np.fmax.accumulate(values, axis=1), 1)
    return (values < 0) | ((values > 20 * record) & ((values > 0).cumsum(axis=1) > 100))


def _unlike_peers(values: Floats, excess: Floats, pattern: Pattern) -> Bools:
    """No similar day went even half as far at about this time, so it is no recurring peak or dip."""
    halfway = values - excess / 2
    return np.where(excess > 0, halfway > pattern.high, halfway < pattern.low)


def _leads_to(goal: Bools, path: Bools, most: int) -> Bools:
    """The slots of `path` from which an unbroken stretch of it reaches `goal` within `most` slots."""
    reached, broken = latest(goal[:, ::-1]), latest(~path[:, ::-1])
    return ((reached > broken) & (np.arange(goal.shape[1]) - reached <= most))[:, ::-1]
