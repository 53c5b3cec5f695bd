"""Ways in which a day could go: past days' errors, reshaped to today's intervals.

As in the Schaake shuffle, only the ranks of the past errors are used. They carry the dependence over time
and between series, while the issue's bounds give the size at each step. Each day also serves with its
signs reversed, since a few weeks' bias does not last.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from watercast.arrays import Floats, Ints, carry, interpolate
from watercast.calendar import Calendar
from watercast.evaluation.issue import Issue
from watercast.exports.spread import Spread
from watercast.panel import Panel

_MOST_DAYS = 100  # past days behind one day's scenarios, the nearest in lead first
_LEAST_DAYS = 7
_LEAST_READ = 0.75  # of a past day, for it to be used


class Scenarios:
    """Arrays are (scenarios, series, steps). A scenario is the same past day for every series."""

    def __init__(self, panel: Panel, calendar: Calendar, issue: Issue) -> None:
        self._calendar, self._tracks = calendar, issue.tracks
        self._spread = Spread(issue.forecast, issue.bounds)
        self._floor = np.where((panel.values[:, : issue.origin] < 0).any(axis=1), -np.inf, 0.0)
        self._first_rows = np.cumsum([0, *(track.forecasts.shape[1] for track in issue.tracks)])
        self._origin = calendar.origin_slot(issue.origin)
        slots = calendar.slots[issue.origin : issue.origin + issue.forecast.shape[1]]
        self._leads = np.minimum(slots - self._origin, issue.tracks[0].forecasts.shape[-1] - 1)

    def of_each(self, steps: slice) -> Iterator[Floats]:
        """The scenarios of all the series over `steps` of the horizon, a few series at a time."""
        for index, track in enumerate(self._tracks):
            yield self._draw(index, np.arange(track.forecasts.shape[1]), track.origins, steps)

    def of_sum(self, rows: Sequence[int], factors: Sequence[float], steps: slice) -> Floats:
        """The scenarios of a weighted sum of series, as those of one series."""
        owners = np.searchsorted(self._first_rows, rows, "right") - 1
        origins = reduce(np.intersect1d, (self._tracks[index].origins for index in set(owners)))
        parts = (
            np.array(factors)[owners == index]
            @ self._draw(index, np.array(rows)[owners == index] - self._first_rows[index], origins, steps)
            for index in np.unique(owners)
        )
        return reduce(np.add, parts)[:, None]

    def _draw(self, index: int, members: Ints, origins: Ints, steps: slice) -> Floats:
        track, rows, leads = self._tracks[index], self._first_rows[index] + members, self._leads[steps]
        past, shifts = self._past_days(origins, leads, track.forecasts.shape[-1])
        if len(past) < _LEAST_DAYS:
            return np.full((1, len(rows), len(leads)), np.nan)
        when = np.searchsorted(track.origins, past)
        cells = when[:, None, None], members[:, None], shifts[:, None, None] + leads
        errors = track.outcomes[cells] - track.forecasts[cells]
        scores = _scores(_mended(errors))
        values = self._spread[rows, steps].at(np.concatenate([scores, -scores]))
        return np.maximum(values, self._floor[rows, None])

    def _past_days(self, origins: Ints, leads: Ints, horizon: int) -> tuple[Ints, Ints]:
        """Origins, and shifts of `leads` by whole days, whose outcomes are all in the past."""
        day = self._calendar.day
        shifts = day * np.arange(-(leads.min() // day), (horizon - 1 - leads.max()) // day + 1)
        shifts = shifts[np.argsort(np.abs(shifts), kind="stable")][: 2 * _MOST_DAYS]
        latest_first = origins[::-1]
        ends = self._calendar.slots[latest_first] + shifts[:, None] + leads.max()
        shift, origin = (each[:_MOST_DAYS] for each in np.nonzero(ends < self._origin))
        return latest_first[origin], shifts[shift]


def _mended(errors: Floats) -> Floats:
    """Short gaps bridged, and a series' unread days replaced by its others in turn; NaN if it has few."""
    usable = np.isfinite(errors).mean(axis=-1) >= _LEAST_READ
    count = usable.sum(axis=0)
    turn = np.cumsum(~usable, axis=0) % np.maximum(count, 1)
    donors = np.take_along_axis(np.argsort(~usable, axis=0, kind="stable"), turn, axis=0)
    errors = errors[np.where(usable, np.arange(len(errors))[:, None], donors), np.arange(len(count))]
    if (holed := np.isnan(errors).any(axis=-1)).any():
        errors[holed] = carry(carry(interpolate(errors[holed]))[:, ::-1])[:, ::-1]
    return np.where(count[:, None] >= _LEAST_DAYS, errors, np.nan)


def _scores(errors: Floats) -> Floats:
    """Laplace scores with the errors' signs, and the ranks of their sizes among the days."""
    count = len(errors)
    sizes = -np.log1p(-(np.arange(count) + 0.5) / count)
    scores = np.empty(errors.shape)
    np.put_along_axis(scores, np.argsort(np.abs(errors), axis=0, kind="stable"), sizes[:, None, None], axis=0)
    return scores * np.sign(errors)
