"""The last eight weeks as a table of days by times of day, and the inputs that `similar-days` reads from it.

A *day* here is 24 hours counted from the origin, so the table's last cell is the last slot before the origin.
Every input is free of the series' unit and level, so that one network serves any series.

The shipped weights were trained on exactly these inputs. After any change, run `training/similar_days.py`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from watercast.core.arrays import Floats, Ints, fillna, mean, median
from watercast.core.calendar import FIRST_OFF, LAST_OFF, WORKING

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
    """The network's inputs. Each has the axes (series, times of day), and then those that are named."""

    times: Floats  # (columns): what is known of each time of day
    past: Floats  # (columns, past days): what makes a past day worth following
    candidates: Floats  # (columns, past days): the departures that the network averages
    targets: Floats  # (target days, columns): what is known of each slot to forecast
    corrections: Floats  # (target days, columns): further departures, which the network adds in part
    relations: Floats  # (target days, columns, past days): how each past day stands to each target day
    excluded: Floats  # (past days): 1 where there is no reading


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
        parts, targets = _Parts.of(self, kind, acts_as), PAST_DAYS + target_days
        curvature = _curvature(self)
        return DayInputs(
            times=_time_columns(self, parts, curvature),
            past=_past_columns(parts, self.known),
            candidates=_stacked(
                self.departures, parts.residuals, parts.near, parts.wide, parts.day_level, axis=-2
            ),
            targets=_target_columns(parts, self.known, targets, kind, acts_as),
            corrections=_corrections(parts, self.known, targets, curvature),
            relations=_relations(targets, kind, acts_as),
            excluded=1 - self.known,
        )

    @property
    def shape(self) -> Floats:
        """(series, times of day, 1): the centre less its mean, in scales."""
        return ((self.centre - self.centre.mean(axis=1, keepdims=True)) / self.scale).astype(np.float32)


class _Parts(NamedTuple):
    """What the departures are made of. Arrays broadcast to (series, times of day, days)."""

    week_level: Floats
    kind_effect: Floats  # for the future days too
    weekday_effect: Floats  # likewise; beyond the effect of the day's kind
    residuals: Floats  # the departures less the effect of their kind of day
    compressed: Floats  # those through asinh, so that no outlier swamps the network
    near: Floats  # their mean with the slots on either side
    wide: Floats  # their mean over two hours on either side
    day_level: Floats  # their mean over each day

    @classmethod
    def of(cls, days: RecentDays, kind: Ints, acts_as: Ints) -> "_Parts":
        known = days.known
        week_level = _week_level(days.departures, known)
        within_week = (days.departures - week_level).clip(-_OUTLIER, _OUTLIER)
        kind_effect = _effects(within_week, known, _one_hot(kind, _KINDS))
        beyond_kind = within_week - kind_effect[..., :PAST_DAYS]
        residuals = (days.departures - kind_effect[..., :PAST_DAYS]) * known
        return cls(
            week_level=week_level,
            kind_effect=kind_effect,
            weekday_effect=_effects(beyond_kind, known, _one_hot(acts_as, _WEEKDAYS)),
            residuals=residuals,
            compressed=np.arcsinh(residuals),
            near=_around(residuals, known, 1),
            wide=_around(residuals, known, max(known.shape[1] // 12, 1)),
            day_level=_average(residuals, known, axis=1),
        )


def _time_columns(days: RecentDays, parts: _Parts, curvature: Floats) -> Floats:
    """Logarithms and compressed values are divided so that each column is of order one."""
    known, compressed, slots = days.known, parts.compressed, days.known.shape[1]
    size = np.maximum(mean(np.abs(days.centre), axis=1)[..., None], days.scale)
    return _columns(
        # The usual day, and where this time lies in it.
        (days.centre / size).clip(-1, 4),
        np.arcsinh(days.shape) / 2,
        np.arcsinh(curvature),
        np.abs(np.arcsinh(curvature)),
        np.log(days.scale / size) / 3,
        np.log(slots) / 3,
        _nearness(slots),
        # The last days at this time, how many were read, and how much the day of the week matters.
        compressed[..., -_SPELLED_OUT_DAYS:],
        known[..., -2:],
        known.mean(axis=-1, keepdims=True),
        _average(np.abs(parts.kind_effect[..., :PAST_DAYS]), known),
        _average(np.abs(parts.weekday_effect[..., :PAST_DAYS]), known),
        # The level of the last days, of each week and of the last hours.
        np.arcsinh(parts.day_level[..., -_SPELLED_OUT_DAYS:]),
        np.arcsinh(parts.week_level[..., 3::7]),
        _last_hours(compressed, known),
        # How much changes from day to day, at this time and in the level, and from slot to slot.
        _roughness(compressed, known),
        _roughness(np.arcsinh(parts.day_level), known.max(axis=1, keepdims=True)),
        _spread(np.abs(compressed - np.roll(compressed, 1, axis=1)), known * np.roll(known, 1, axis=1)),
        _spread(np.abs(compressed), known),
    )


def _past_columns(parts: _Parts, known: Floats) -> Floats:
    """How unusual each past reading and its day were, and their age on three scales."""
    compressed, age = parts.compressed, np.arange(PAST_DAYS, 0, -1, dtype=np.float32)
    return _stacked(
        compressed,
        np.abs(compressed),
        np.arcsinh(parts.wide),
        np.arcsinh(parts.day_level),
        np.abs(np.arcsinh(parts.residuals - parts.day_level)),
        _distance_from_latest(compressed, known),
        _average(np.abs(compressed), known, axis=1),
        np.log(age) / 2 - 1,
        age / 28 - 1,
        1 / age,
        axis=-2,
    )


def _target_columns(parts: _Parts, known: Floats, targets: Ints, kind: Ints, acts_as: Ints) -> Floats:
    """What the week and a two-day cycle suggest for each slot to forecast, its lead and its kind of day."""
    compressed, ahead, weekday_effect = (
        parts.compressed,
        targets - PAST_DAYS,
        parts.weekday_effect[..., targets],
    )
    lead = np.minimum(ahead, _LONGEST_LEAD).astype(np.float32)
    last_same_weekday, last_in_two_day_cycle = PAST_DAYS - 7 + ahead % 7, PAST_DAYS - 2 + ahead % 2
    signs = np.tile(np.array([1, -1], np.float32), 4)
    alternation = _average(compressed[..., -len(signs) :] * signs, known[..., -len(signs) :])
    return _stacked(
        parts.kind_effect[..., targets],
        weekday_effect,
        compressed[..., last_same_weekday],
        compressed[..., last_same_weekday - 7],
        compressed[..., last_in_two_day_cycle],
        alternation * (1 - 2 * (ahead % 2)),
        np.roll(weekday_effect, 1, axis=1),
        np.roll(weekday_effect, -1, axis=1),
        np.log1p(lead) / 2,
        lead == 0,
        (lead == 0) * _nearness(known.shape[1])[:, 1:2],
        kind[..., targets] == FIRST_OFF,
        kind[..., targets] == LAST_OFF,
        acts_as[..., targets] != acts_as[..., targets - 7],  # a holiday, now or a week before
    )


def _corrections(parts: _Parts, known: Floats, targets: Ints, curvature: Floats) -> Floats:
    """The effects of the target's day, the smoothing of the centre, and the latest departures."""
    latest = _last_hours(parts.residuals - parts.week_level, known)
    last_slot, last_four_hours = (latest[..., [_LAST_HOURS.index(hours)]] for hours in (0, 4))
    effects = parts.kind_effect[..., targets], parts.weekday_effect[..., targets]
    return _stacked(*effects, curvature, last_slot, last_four_hours)


def _relations(targets: Ints, kind: Ints, acts_as: Ints) -> Floats:
    """Whether two days share a kind, a weekday, being a day off, or a place in a cycle of 2, 3 or 7 days."""
    lag = targets[:, None] - np.arange(PAST_DAYS)
    labels = kind, acts_as, kind != WORKING
    same_label = (label[..., targets, None] == label[..., None, :PAST_DAYS] for label in labels)
    return _stacked(*same_label, *(lag % cycle == 0 for cycle in (2, 3, 7)), axis=-2)


def _curvature(days: RecentDays) -> Floats:
    """(series, times of day, 1): what smoothing over three slots would add to the centre, which is noisy."""
    return _around(days.shape, np.ones_like(days.shape), 1) - days.shape


def _one_hot(labels: Ints, count: int) -> Floats:
    return (labels[..., None] == np.arange(count)).astype(np.float32)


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
