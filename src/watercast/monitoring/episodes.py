"""From one series' level shifts and leaks to its episodes: which deserve an alert, and when each ends.

A repair is a level shift too, but no drop. So each shift is compared with the *known levels*: those to which
the flow could return without anything new having happened. Only a shift that goes beyond them all is an
episode. lookback.py must know of every rule here by which one event bears on a later one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from watercast.core.arrays import median
from watercast.monitoring.adjusted import AdjustedFlows
from watercast.monitoring.alert import BURST, DOWN, DROP, LEAK, NEVER, RISE, UP, Closure
from watercast.monitoring.leaks import Leak
from watercast.monitoring.level_shifts import LevelShift
from watercast.monitoring.night_flow import NightFlows
from watercast.monitoring.recovery import Recovery, return_to_baseline
from watercast.monitoring.weekly import MOST_OF_WEEK, WEEK_DAYS, WeeklyLevels


@dataclass(frozen=True)
class Episode:
    """A burst, a rise, a drop or a leak. Times are slots, and NEVER if they are still to come."""

    kind: str
    shift: LevelShift  # that began it; for a leak, one that stands for its rise
    deadline: int  # see `WeeklyLevels.deadline`
    end: int  # when the flow was back
    cleared: int  # when that was known
    closed: int  # when the user closed it, and so accepted its level as normal
    closed_position: int  # the same, to the reading
    baseline: float  # the flow that its size is measured from

    def open_at(self, slot: int) -> bool:
        """Whether it had not yet been seen to end, or been closed, before `slot`."""
        return self.cleared >= slot and self.closed > slot

    @property
    def ended_by_user(self) -> bool:
        """Whether the user closed it before it was seen to end."""
        return self.closed != NEVER and self.closed <= self.cleared


class EpisodeLog:
    """The episodes of one series. Its shifts and leaks must be added in the order they were raised."""

    def __init__(
        self,
        flows: AdjustedFlows,
        weeks: WeeklyLevels,
        nights: NightFlows,
        closures: Sequence[Closure],
    ) -> None:
        self._flows, self._weeks, self._nights, self._closures = flows, weeks, nights, closures
        self._days, self._settings = flows.days, flows.days.settings
        self._slots_a_day = flows.days.slots_a_day
        self.episodes: list[Episode] = []
        self._returns: list[Episode] = []  # the shifts that only went back to a known level

    def add_shift(self, shift: LevelShift) -> None:
        """End the episodes that `shift` undoes, and open one if it goes beyond every known level."""
        kind = DROP if shift.sign == DOWN else RISE if self._weeks.is_drainage_at(shift) else BURST
        known_levels = self._end_undone_episodes(shift)
        same_kind = [
            episode
            for episode in self.episodes
            if episode.kind == kind and self._bears_on(episode, shift, self._settings.relapse_days)
        ]
        if any(episode.open_at(shift.raised) for episode in same_kind):
            known_levels += self._levels_before_pauses(shift)
        known_levels += self._monthly_levels(shift)

        is_news = all(shift.goes_beyond(level) for level in known_levels)
        deadline = self._deadline(shift, same_kind) if is_news else self._weeks.deadline(shift)
        end, cleared = self._recovery(shift, deadline)
        episode = Episode(kind, shift, deadline, end, cleared, *self._closed_at(kind, shift), shift.before)
        (self.episodes if is_news else self._returns).append(episode)

    def add_leak(self, leak: Leak) -> None:
        """Open an episode for `leak`, unless abrupt rises since its baseline still explain half of it."""
        days, rise, slots_a_day = self._days, leak.rise, self._slots_a_day
        start, raised = leak.start_day * slots_a_day, days.last_slot(rise.raised_day)
        standing = [
            other.shift.size
            for other in (*self.episodes, *self._returns)
            if other.kind == BURST
            and other.shift.raised >= rise.baseline_day * slots_a_day
            and other.cleared >= raised - self._settings.grace_days * slots_a_day
        ]
        if sum(standing) >= rise.size / 2:
            return

        before = float(self._weeks.week_before[leak.series, leak.start_day])
        first, after_last = days.calendar.positions(np.array([start, raised + 1])).tolist()
        times = start, raised, first, after_last - 1
        shift = LevelShift(leak.series, UP, *times, before, before + rise.size, rise.margin, rise.margin)
        end = NEVER if leak.end_day is None else leak.end_day * slots_a_day
        cleared = NEVER if leak.cleared_day is None else days.last_slot(leak.cleared_day)
        closed = self._closed_at(LEAK, shift)
        self.episodes.append(Episode(LEAK, shift, cleared, end, cleared, *closed, rise.baseline))

    def _deadline(self, shift: LevelShift, same_kind: Sequence[Episode]) -> int:
        """See `WeeklyLevels.deadline`. `same_kind` are the episodes of the last week in its direction."""
        if shift.sign == DOWN:
            return self._weeks.deadline(shift)
        # Higher weeks before a rise show no lull if they were those of a burst or a leak.
        follows_long_rise = any(
            episode.kind != DROP
            and self._bears_on(episode, shift, self._settings.lull_days)
            and WEEK_DAYS * self._slots_a_day < episode.cleared - episode.shift.start
            and episode.cleared < shift.raised
            for episode in self.episodes
        )
        # After a brief repair, the week before a relapse is still at the level of the first burst. The
        # relapse would seem to be back at that level at once, so it takes the first burst's deadline.
        repaired = [each.deadline for each in same_kind if each.kind == BURST and each.cleared < shift.raised]
        return max([self._weeks.deadline(shift, may_end_lull=not follows_long_rise), *repaired])

    def _end_undone_episodes(self, shift: LevelShift) -> list[float]:
        """End the opposite episodes that `shift` takes back, and give the levels to which it would return.

        A young one gives the level before it. The season may have moved the flow since, so an open one gives
        the present level less its own size. Episodes on top of each other are taken off latest first.

        An alert that nobody closes must not hide later falls. So any fall may be a partial repair of a young
        episode, but one of some weeks explains only a fall of about its own size. One of half a year is
        still ended by such a fall, and explains none.
        """
        settings = self._settings
        known_levels, level_without = [], shift.before
        for index, episode in reversed(list(enumerate(self.episodes))):
            earlier = episode.shift
            if earlier.sign == shift.sign or not self._bears_on(episode, shift, settings.grace_days):
                continue
            if episode.kind == DROP and not self._may_end_drop(shift, earlier):
                continue
            age_days = (shift.start - earlier.start) / self._slots_a_day
            is_young = age_days <= settings.partial_repair_days
            was_open = earlier.raised < shift.start <= episode.cleared
            if is_young or not was_open:
                known_levels.append(earlier.before)
            if not was_open:
                continue
            contribution = self._contribution(episode, shift.start)
            left_to_explain = shift.sign * (shift.after - level_without)
            if not is_young and left_to_explain < (1 - settings.repair_tolerance) * abs(contribution):
                continue
            level_without -= contribution
            if age_days <= settings.settled_days:
                known_levels.append(level_without)
            last = shift.raised + settings.grace_days * self._slots_a_day
            recovery = return_to_baseline(self._flows, earlier, level_without, shift.start, last)
            cleared = max(recovery.cleared, shift.raised)  # it cannot be known before the shift is
            if cleared < episode.cleared:
                self.episodes[index] = replace(episode, end=recovery.end, cleared=cleared)
        return known_levels

    def _levels_before_pauses(self, shift: LevelShift) -> list[float]:
        """The levels that the flow left in the last days without an alert. An open episode may resume."""
        since = shift.start - self._settings.grace_days * self._slots_a_day
        pauses = (episode.shift for episode in self._returns)
        return [pause.before for pause in pauses if pause.sign != shift.sign and pause.raised >= since]

    def _monthly_levels(self, shift: LevelShift) -> list[float]:
        """The last month's level, to which the flow returns after a change too slight or slow for an alert.

        A rise after Christmas is such a return. Soon after a burst or a leak, though, the month's level may
        be that episode's own, so a rise to it is not excused.
        """
        settings = self._settings
        month = float(self._weeks.month_before[shift.series, shift.start // self._slots_a_day])
        if shift.sign == DOWN:
            return [month + settings.unseen_rise_margins * shift.margin]
        rises = (episode for episode in self.episodes if episode.kind != DROP)
        if any(self._bears_on(episode, shift, settings.dip_days) for episode in rises):
            return []
        return [month - settings.unseen_dip_margins * shift.margin]

    def _recovery(self, shift: LevelShift, deadline: int) -> Recovery:
        """When the readings went back to the level before `shift`, or else the weekly level did."""
        recovery = return_to_baseline(self._flows, shift, shift.before, shift.start, deadline)
        if recovery.cleared == NEVER and deadline < self._days.end:
            end = deadline + 1 - MOST_OF_WEEK * self._slots_a_day  # a week's median turns that late
            return Recovery(max(end, shift.raised + 1), deadline)
        return recovery

    def _contribution(self, episode: Episode, now: int) -> float:
        """What an episode adds to the flow at slot `now`; negative for a drop.

        A burst or a drop is measured on its first day, before the season could add to it. A leak may have
        grown, so it is measured on the latest nights.
        """
        shift = episode.shift
        if episode.kind == LEAK:
            latest_rise = self._nights.weekly[shift.series, now // self._slots_a_day - 1] - episode.baseline
            return float(np.fmax(latest_rise, shift.after - shift.before))
        first_day = self._flows.between(shift.series, shift.start, min(shift.raised + self._slots_a_day, now))
        return float(median(first_day)) - shift.before

    def _bears_on(self, episode: Episode, shift: LevelShift, within_days: int) -> bool:
        """Whether `episode` was open at most `within_days` before `shift`, and is not closed or forgotten."""
        is_recent = episode.cleared >= shift.start - within_days * self._slots_a_day
        age = shift.start - episode.shift.start
        is_old_drop = episode.kind == DROP and age > self._settings.drop_memory_days * self._slots_a_day
        return is_recent and episode.closed > shift.start and not is_old_drop

    def _may_end_drop(self, rise: LevelShift, drop: LevelShift) -> bool:
        """Whether a rise comes soon after a drop, or starts from its depth. In doubt, it is a burst."""
        is_soon = rise.start - drop.start <= self._settings.brief_drop_days * self._slots_a_day
        depth_before_rise = drop.before - rise.before
        return is_soon or depth_before_rise > max(drop.size, rise.size) / 2

    def _closed_at(self, kind: str, shift: LevelShift) -> tuple[int, int]:
        """The slot and the position at which the user first closed the alert of `shift`."""
        positions = [
            closure.at
            for closure in self._closures
            if closure.kind == kind and closure.ends(shift.start_position, shift.raised_position)
        ]
        return (
            (self._days.calendar.origin_slot(min(positions)), min(positions)) if positions else (NEVER, NEVER)
        )
