"""The one walk-forward engine. A forecast is a walk with a single origin."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np

from watercast.arrays import Floats, Ints, latest, resize
from watercast.calendar import Calendar
from watercast.cleaning import Flag, History, Record
from watercast.evaluation.cache import Cache
from watercast.evaluation.combination import Trail, combine, quantiles
from watercast.evaluation.experts import Advice, consult, fit_experts
from watercast.evaluation.horizon import clock_slack
from watercast.evaluation.issue import Issue, Track
from watercast.evaluation.method import Method
from watercast.evaluation.schedule import Schedule
from watercast.evaluation.workers import Map, over_groups
from watercast.panel import Panel
from watercast.progress import Tick


def walk_forward(
    panel: Panel, method: Method, origins: Sequence[int], cache: Cache | None = None
) -> list[Issue]:
    """What would have been issued at each of `origins`, which are rising positions on the grid."""
    reach = max(origins[-1] + 2 * method.horizon.slots + 2 * clock_slack(panel.grid), panel.length) + 1
    work = partial(_walk, method, Calendar.of(panel.grid, reach, method.days_off), origins)
    parts = over_groups(work, panel.groups(), method.jobs, method.scheduler)
    return [Issue.joined(issues) for issues in zip(*parts, strict=True)]


def _walk(
    method: Method, calendar: Calendar, origins: Sequence[int], group: Panel, each: Map, tick: Tick
) -> list[Issue]:
    return _Walk(group, method, calendar).run(origins, each, tick)


class _Walk:
    """The walk of one group of series. Positions are on the grid; origins here are wall-clock slots."""

    def __init__(self, panel: Panel, method: Method, calendar: Calendar) -> None:
        self.panel, self.method, self.calendar = panel, method, calendar
        self.record = Record(panel, calendar)
        self.slack = clock_slack(panel.grid)
        read = np.isfinite(self.record.series.raw).sum(axis=0) > 0
        self.schedule = Schedule(
            calendar, int(read.argmax()) if read.any() else len(read), method.horizon.slots
        )
        self.signed = latest(self.record.series.raw < 0) >= 0
        self.advice: dict[int, Advice] = {}

    def run(self, positions: Sequence[int], each: Map, tick: Tick) -> list[Issue]:
        origins = sorted({origin for position in positions for origin in self._trail(position)})
        origins.sort(key=self.schedule.refit)
        spells = [list(spell) for _, spell in groupby(origins, self.schedule.refit)]
        for advice in each(self._advise, spells):
            self.advice |= advice
            tick(0.9 / len(spells))
        issues = []
        for issue in each(lambda position: self._issue(position, position == positions[-1]), positions):
            issues.append(issue)
            tick(0.1 / len(positions))
        return issues

    def _trail(self, position: int) -> range:
        return self.schedule.trail(self.calendar.origin_slot(position))

    def _history(self, origin: int) -> History:
        window = self.method.window.slots if self.method.window else None
        return self.record.history(max(origin, 1), self.method.horizon.slots, slack=self.slack, window=window)

    def _advise(self, origins: list[int]) -> dict[int, Advice]:
        """Fit once, then forecast from each of the origins that share that fit."""
        experts = self.method.experts
        fitted = fit_experts(experts, self._history(self.schedule.refit(origins[0])))
        advice = {
            origin: consult(experts, fitted, self._history(origin), self.method.steered) for origin in origins
        }
        for origin, each in advice.items():
            np.maximum(each.forecasts, self._floor(origin), out=each.forecasts)
        return advice

    def _floor(self, origin: int) -> Floats:
        """Zero for a series that has never been negative; (series, 1)."""
        return np.where(self.signed[:, origin - 1, None], -np.inf, 0.0)

    def _issue(self, position: int, keep_track: bool) -> Issue:
        """Replay the trail of past origins to learn weights and intervals, and issue at its end."""
        trail, method, calendar = self._trail(position), self.method, self.calendar
        origin = trail[-1]
        experts = np.stack([self.advice[past].forecasts for past in trail])
        leads = np.arange(experts.shape[-1])
        cleaned = self.record.series.until(origin)
        real = resize(np.where(cleaned.flags == Flag.OK, cleaned.values, np.nan), origin + len(leads))
        outcomes = real[:, np.array(trail)[:, None] + leads].swapaxes(0, 1)
        past = Trail(experts, np.stack([self.advice[each].tilts for each in trail]), outcomes, trail.step)
        forecasts, weights = combine(past, method, calendar)
        bounds = forecasts[-1] + quantiles(past, forecasts, calendar)

        lead = self._leads(position, origin, len(leads))
        return Issue(
            position,
            forecasts[-1][:, lead],
            np.maximum(bounds, self._floor(origin))[..., lead],
            experts[-1][..., lead],
            weights[-1][..., lead],
            self.advice[origin].left_out,
            self.advice[origin].silent,
            (Track.of(calendar.positions(np.array(trail)), outcomes, forecasts, experts, weights),)
            if keep_track
            else (),
        )

    def _leads(self, position: int, origin: int, most: int) -> Ints:
        """The lead, in slots, of each real instant in the horizon."""
        slots = self.calendar.slots[position : self.method.horizon.after(position)]
        return np.minimum(slots - origin, most - 1)
