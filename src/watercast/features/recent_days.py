"""The last eight weeks as a table of days by times of day, and the inputs that `similar-days` reads from it.

A *day* here is 24 hours counted from the origin, so the table's last cell is the last slot before the origin.
Every input is free of the series' unit and level, so that one network serves any series.

The shipped weights were trained on exactly these inputs. After any change, run `training/similar_days.py`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from watercast.core.arrays import Floats, Ints, fillna, mean, median

PAST_DAYS = 56
_RECENT_DAYS = 14  # that give the centre, and the recent half of each statistic
_SPELLED_OUT_DAYS = 8  # whose residuals are inputs one by one
_COMPARED_LAGS = (1, 2, 3, 7, 14)  # days: a drift, a timer's cycle or a weekly habit shows in these
_LAST_HOURS = (0, 1, 2, 4, 8, 16)  # before the origin, over which residuals are averaged; 0 is one slot
_LONGEST_LEAD = 14  # days; later ones are treated alike
_OUTLIER = 4  # scales, at which a departure is cut off in a mean
_LEAST_SCALE = 1e-3  # of the mean flow
_ROUNDING = 1e-3  # scales: a smaller departure is a rounding error
_KINDS, _WEEKDAYS = 3, 7


class DayInputs(NamedTuple):
    """The network's inputs. Each has the axes (series, times of day), then its own, then the columns."""

    times: Floats  # what is known of each time of day
    past: Floats  # (past days): what makes a past day worth following
    candidates: Floats  # (past days): the departures that the network averages
    targets: Floats  # (target days): what is known of each slot to forecast
    corrections: Floats  # (target days): further departures, which the network adds in part
    relations: Floats  # (target days, relations, past days): how each past day stands to each target day
    excluded: Floats  # (past days), without columns: 1 where there is no reading


@dataclass(frozen=True, eq=False)
class RecentDays:
    """Readings as departures from the usual day. Arrays are (series, times of day, days), oldest first."""

    centre: Floats  # (series, times of day, 1): the median of the recent days
    scale: Floats  # (series, 1, 1): the mean size of a departure from it
    departures: Floats  # in scales; 0 where there is no reading
    known: Floats  # 1 where there is one

    @classmethod
    def of(cls, readings: Floats) -> "RecentDays":
        """From the readings of `PAST_DAYS`, with NaN in the gaps."""
        centre = median(readings[..., -_RECENT_DAYS:])
        if np.isnan(centre).any():
            centre = fillna(centre, median(readings))
            centre = fillna(centre, mean(centre)[:, None])
        departures = readings - centre[..., None]
        distances = np.abs(departures).reshape(len(readings), -1)
        rough = mean(distances)[:, None]
        scale = mean(np.minimum(distances, _OUTLIER * rough))
        scale = np.maximum(scale, _LEAST_SCALE * mean(np.abs(centre)))[:, None, None]
        scale = np.where(scale > 0, scale, 1)
        known = np.isfinite(departures)
        scaled = np.where(known, departures / scale, 0)
        return cls(centre[..., None], scale, scaled.astype(np.float32), known.astype(np.float32))

    def restore(self, departures: Floats) -> Floats:
        """`departures`, (series, times of day, days, any), in the series' unit.

        A series that repeats its day exactly, such as a constant, keeps that day with no spread.
        """
        varies = np.abs(self.departures).max(axis=(1, 2), keepdims=True) > _ROUNDING
        return self.centre[..., None] + (varies * self.scale)[..., None] * departures

    def inputs(self, kind: Ints, acts_as: Ints, target_days: Ints) -> DayInputs:
        """The inputs for `target_days`, which count from 0 at the origin.

        `kind` and `acts_as` are the calendar's labels of each cell, for the past days and then the future.
        """
        departures, known, slots = self.departures, self.known, self.known.shape[1]
        targets = PAST_DAYS + target_days
        kinds = (kind[..., None] == np.arange(_KINDS)).astype(np.float32)
        weekdays = (acts_as[..., None] == np.arange(_WEEKDAYS)).astype(np.float32)

        # A departure is the week's level, plus the effects of its kind of day and its weekday, plus the rest.
        week_level = _week_level(departures, known)
        within_week = (departures - week_level).clip(-_OUTLIER, _OUTLIER)
        kind_effect = _effects(within_week, known, kinds)
        weekday_effect = _effects(within_week - kind_effect[..., :PAST_DAYS], known, weekdays)
        residuals = (departures - kind_effect[..., :PAST_DAYS]) * known
        day_level = _average(residuals, known, axis=1)
        near, wide = (_around(residuals, known, reach) for reach in (1, max(slots // 12, 1)))
        centre = ((self.centre - self.centre.mean(axis=1, keepdims=True)) / self.scale).astype(np.float32)
        curvature = _around(centre, np.ones_like(centre), 1) - centre

        size = np.maximum(mean(np.abs(self.centre), axis=1)[..., None], self.scale)
        relative_shape = (self.centre / size).clip(-1, 4)
        small = np.arcsinh(residuals)
        times = _columns(
            relative_shape,
            np.arcsinh(centre) / 2,
            np.arcsinh(curvature),
            np.abs(np.arcsinh(curvature)),
            np.log(self.scale / size) / 3,
            np.log(slots) / 3,
            _nearness(slots),
            small[..., -_SPELLED_OUT_DAYS:],
            known[..., -2:],
            known.mean(axis=-1, keepdims=True),
            _average(np.abs(kind_effect[..., :PAST_DAYS]), known),
            _average(np.abs(weekday_effect[..., :PAST_DAYS]), known),
            np.arcsinh(day_level[..., -_SPELLED_OUT_DAYS:]),
            np.arcsinh(week_level[..., 3::7]),
            _last_hours(small, known),
            _roughness(small, known),
            _roughness(np.arcsinh(day_level), known.max(axis=1, keepdims=True)),
            _spread(np.abs(small - np.roll(small, 1, axis=1)), known * np.roll(known, 1, axis=1)),
            _spread(np.abs(small), known),
        )

        age = np.arange(PAST_DAYS, 0, -1, dtype=np.float32)
        past = _stacked(
            small,
            np.abs(small),
            np.arcsinh(wide),
            np.arcsinh(day_level),
            np.abs(np.arcsinh(residuals - day_level)),
            _distance_from_latest(small, known),
            _average(np.abs(small), known, axis=1),
            np.log(age) / 2 - 1,
            age / 28 - 1,
            1 / age,
            axis=-2,
        )
        candidates = _stacked(departures, residuals, near, wide, day_level, axis=-2)

        lead = np.minimum(target_days, _LONGEST_LEAD).astype(np.float32)
        last_same_weekday = PAST_DAYS - 7 + target_days % 7
        last_in_two_day_cycle = PAST_DAYS - 2 + target_days % 2
        alternation = _average(small[..., -8:] * np.tile(np.array([1, -1], np.float32), 4), known[..., -8:])
        latest = _last_hours(residuals - week_level, known)
        corrections = _stacked(
            kind_effect[..., targets],
            weekday_effect[..., targets],
            curvature,
            latest[..., :1],
            latest[..., 3:4],
        )
        target_columns = _stacked(
            kind_effect[..., targets],
            weekday_effect[..., targets],
            small[..., last_same_weekday],
            small[..., last_same_weekday - 7],
            small[..., last_in_two_day_cycle],
            alternation * (1 - 2 * (target_days % 2)),
            np.roll(weekday_effect[..., targets], 1, axis=1),
            np.roll(weekday_effect[..., targets], -1, axis=1),
            np.log1p(lead) / 2,
            lead == 0,
            (lead == 0) * _nearness(slots)[:, 1:2],
            *np.moveaxis(kinds[:, :, targets, 1:], -1, 0),
            acts_as[..., targets] != acts_as[..., targets - 7],  # a holiday, now or a week before
        )
        lag = targets[:, None] - np.arange(PAST_DAYS)
        relations = _stacked(
            kinds[:, :, targets] @ kinds[:, :, :PAST_DAYS].mT,
            weekdays[:, :, targets] @ weekdays[:, :, :PAST_DAYS].mT,
            (kind[..., targets, None] > 0) == (kind[..., None, :PAST_DAYS] > 0),
            lag % 2 == 0,
            lag % 3 == 0,
            lag % 7 == 0,
            axis=-2,
        )
        return DayInputs(times, past, candidates, target_columns, corrections, relations, 1 - known)


def _average(values: Floats, weights: Floats, axis: int = -1) -> Floats:
    """The weighted mean, keeping its axis; 0 where there is no weight."""
    return (values * weights).sum(axis, keepdims=True) / (weights.sum(axis, keepdims=True) + 1e-6)


def _week_level(departures: Floats, known: Floats) -> Floats:
    """(series, 1, days): the mean over the seven days round each, or the nearest seven at the ends."""
    days = np.arange(PAST_DAYS)
    in_week = (np.abs(days[:, None] - days.clip(3, PAST_DAYS - 4)) <= 3).astype(np.float32)
    return (departures.sum(axis=1) @ in_week / (known.sum(axis=1) @ in_week + 1e-6))[:, None]


def _effects(values: Floats, known: Floats, labels: Floats) -> Floats:
    """For each past and future day, the mean of `values` on the past days with its one-hot label.

    A day counts by half after four weeks, and the mean of a few days is shrunk towards zero.
    """
    weights = known * np.exp2(np.arange(-PAST_DAYS, 0, dtype=np.float32) / 28)
    totals = np.stack([weights * values, weights], axis=-2) @ labels[:, :, :PAST_DAYS]
    by_label = totals[..., 0, :] / (totals[..., 1, :] + 0.5)
    return (labels @ by_label[..., None])[..., 0]


def _around(values: Floats, known: Floats, reach: int) -> Floats:
    """The mean over `reach` slots on either side of each time, round the clock."""
    slots = values.shape[1]
    apart = np.abs(np.arange(slots)[:, None] - np.arange(slots))
    is_near = (np.minimum(apart, slots - apart) <= reach).astype(np.float32)
    return is_near @ values / (is_near @ known + 1e-6)


def _nearness(slots: int) -> Floats:
    """(times of day, 4): how soon each time comes after the origin, at three speeds, and how late."""
    hours = np.arange(slots) * 24 / slots
    return np.column_stack([np.exp(-hours / 0.7), np.exp(-hours / 3), hours / 24, np.exp((hours - 24) / 2)])


def _last_hours(values: Floats, known: Floats) -> Floats:
    """(series, 1, columns): the means over each of `_LAST_HOURS`, and whether the last slot was read."""
    spans = [max(hours * values.shape[1] // 24, 1) for hours in _LAST_HOURS]
    means = [_average(values[:, -span:, -1:], known[:, -span:, -1:], axis=1) for span in spans]
    return np.concatenate([*means, known[:, -1:, -1:]], axis=-1)


def _spread(distances: Floats, known: Floats) -> Floats:
    """Two columns: the logarithm of the mean distance over all the days, and over the recent ones."""
    recent = slice(-_RECENT_DAYS, None)
    means = [_average(distances, known), _average(distances[..., recent], known[..., recent])]
    return np.log(np.concatenate(means, axis=-1) + 0.1)


def _roughness(values: Floats, known: Floats) -> Floats:
    """The `_spread` of the differences between days, at each of `_COMPARED_LAGS`: a variogram."""
    by_lag = [
        _spread(np.abs(values[..., lag:] - values[..., :-lag]), known[..., lag:] * known[..., :-lag])
        for lag in _COMPARED_LAGS
    ]
    return np.concatenate([by_lag[0], *(3 * (later - by_lag[0]) for later in by_lag[1:])], axis=-1)


def _distance_from_latest(values: Floats, known: Floats) -> Floats:
    """(series, 1, days): how far each day as a whole is from the mean of the last three."""
    latest = _average(values[..., -3:], known[..., -3:])
    return _average(np.abs(values - latest), known, axis=1)


def _columns(*blocks: Floats) -> Floats:
    """Blocks that broadcast to (series, times of day, their own columns), side by side."""
    blocks = tuple(np.atleast_1d(block) for block in blocks)
    rows = np.broadcast_shapes(*(block.shape[:-1] for block in blocks))
    wide = [np.broadcast_to(block, (*rows, block.shape[-1])) for block in blocks]
    return np.concatenate(wide, axis=-1, dtype=np.float32)


def _stacked(*columns: Floats, axis: int = -1) -> Floats:
    """Arrays that broadcast together, along a new axis."""
    return np.stack(np.broadcast_arrays(*columns), axis=axis, dtype=np.float32)
