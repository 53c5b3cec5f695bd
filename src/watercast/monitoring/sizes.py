"""From episodes to alerts: their times to the reading, their water, and their severity."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from watercast.analysis.shift_measures import age_of_shift
from watercast.core.arrays import Floats, fillna, mean, median
from watercast.core.panel import Panel
from watercast.monitoring.adjusted import AdjustedFlows
from watercast.monitoring.alert import DOWN, LEAK, NEVER, UP, Alert, step_volume
from watercast.monitoring.episodes import Episode
from watercast.monitoring.night_flow import NightFlows
from watercast.monitoring.severity import grade


def measured_alerts(
    episodes: Sequence[Episode], flows: AdjustedFlows, nights: NightFlows, panel: Panel, since_slot: int
) -> Iterator[Alert]:
    """The alerts of those of one series' episodes that had not ended before `since_slot`.

    An alert's size is its mean departure from its baseline. Where episodes of one direction overlap, the one
    that began later takes its water first and the other has the rest, so none is counted twice. If nothing
    is left, or nothing has been read since, the size is the one with which it was raised.
    """
    if all(min(episode.cleared, episode.closed) < since_slot for episode in episodes):
        return
    counted = {sign: np.zeros(panel.length) for sign in (UP, DOWN)}
    for episode in sorted(episodes, key=lambda episode: -episode.shift.start_position):
        shift, end = episode.shift, _end_position(episode, flows)
        during = slice(shift.start_position, min(end or panel.length, panel.length))
        flow = (
            _night_flow(episode, nights, during) if episode.kind == LEAK else flows.at(shift.series, during)
        )
        excess = shift.sign * (flow - episode.baseline) - counted[shift.sign][during]
        plausible = flows.days.settings.glitch_multiple * np.fmax(shift.size, abs(median(excess)))
        excess = np.clip(excess, -plausible, plausible)
        size = float(mean(excess))
        if size > 0:
            counted[shift.sign][during] += fillna(excess, 0.0)
        else:
            size = shift.size
        if min(episode.cleared, episode.closed) < since_slot:
            continue

        _, volume_a_step = step_volume(panel.units[shift.series], panel.grid.step)
        figures = shift.sign * size, shift.sign * size * len(excess) * volume_a_step
        alert = Alert(shift.series, episode.kind, shift.start_position, shift.raised_position, end, *figures)
        yield replace(alert, severity=grade(alert, panel, certainty=size / shift.margin))


def _end_position(episode: Episode, flows: AdjustedFlows) -> int | None:
    """The first reading after an episode. A flow that came back within an hour is followed to the reading."""
    if episode.ended_by_user:
        return episode.closed_position
    if episode.end == NEVER:
        return None
    shift, days = episode.shift, flows.days
    hour_before, end, hour_after = days.calendar.positions(episode.end + np.arange(-1, 2)).tolist()
    if episode.kind == LEAK or days.readings_a_slot == 1:
        return end
    first = max(hour_before, shift.raised_position + 1)
    left = shift.sign * (flows.at(shift.series, slice(first, hour_after)) - episode.baseline) / shift.size
    return first + len(left) - age_of_shift(1 - left, threshold=0.5) if len(left) else end


def _night_flow(episode: Episode, nights: NightFlows, during: slice) -> Floats:
    """At each position, the night flow of its day."""
    days = nights.days
    return nights.dry[episode.shift.series, days.calendar.slots[during] // days.slots_a_day]
