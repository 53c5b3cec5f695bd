"""Bursts, drops and slow leaks, looking back no further than the answer needs."""

from collections.abc import Iterator, Sequence

import numpy as np

from watercast.arrays import Bools
from watercast.calendar import Calendar
from watercast.monitoring.alert import Alert, Closure, step_volume
from watercast.monitoring.days import Days, hourly
from watercast.monitoring.episodes import GRACE_DAYS, RETURN_DAYS, Log
from watercast.monitoring.excuses import storms
from watercast.monitoring.levels import Levels
from watercast.monitoring.nights import SPAN, Leak, Nights
from watercast.monitoring.steps import Step, find_steps
from watercast.monitoring.weeks import DROP_DAYS, NEVER, Weeks
from watercast.panel import Panel

_ECHO_DAYS = 7 + GRACE_DAYS  # how long after its limit an episode can bear on a new step


def shifts(panel: Panel, calendar: Calendar, since: int, closed: Sequence[Closure]) -> Iterator[Alert]:
    """The alerts of one group that are open at position `since`, or raised from it on."""
    calendar = hourly(calendar)
    days = Days.of(panel, calendar)
    wet = storms(panel, days)
    weeks, nights, now = Weeks(days), Nights(days, wet), calendar.origin_slot(since)
    levels, events = _events(weeks, wet, nights.leaks(), now // calendar.day)

    def position(slot: int) -> int:
        return int(calendar.positions(np.array(slot)))

    for row, own in enumerate(events):
        marks = {(kind, calendar.origin_slot(at)): at for series, kind, at in closed if series == row}
        log = Log(levels, weeks, nights, list(marks))
        for event in own:
            log.add_step(event) if isinstance(event, Step) else log.add_leak(event)
        _, volume = step_volume(panel.units[row], panel.grid.step)
        for episode, slot, size in log.measured():
            if min(episode.cleared, episode.accepted) >= now:
                start, raised = position(episode.step.start), position(episode.step.raised + 1) - 1
                end = None if slot == NEVER else position(slot)
                if slot == episode.accepted != NEVER:
                    end = marks[episode.kind, slot]
                steps = (panel.length if end is None else end) - start
                yield Alert(row, episode.kind, start, raised, end, size, size * steps * volume)


def _events(
    weeks: Weeks, wet: Bools, leaks: list[Leak], today: int
) -> tuple[Levels, list[list[Step | Leak]]]:
    """Each series' steps and leaks, in order, since a day on which nothing earlier bore on what followed."""
    rows, day = range(len(wet)), weeks.days.calendar.day
    first = min(weeks.oldest(row, today, DROP_DAYS) for row in rows) - RETURN_DAYS
    while True:
        levels, steps = find_steps(weeks.days, wet, max(first, 0))
        found: list[Step | Leak] = [*steps, *leaks]
        own = [[event for event in found if event.series == row] for row in rows]
        quiet = [_quiet_day(weeks, events, today) for events in own]
        needed = min(weeks.oldest(row, max(quiet[row] - _ECHO_DAYS, 0), RETURN_DAYS) for row in rows)
        if needed >= first or first <= 0:
            break
        first = needed - (today - needed) // 2  # with room, so that this is seldom done again

    def raised(event: Step | Leak) -> int:
        return event.raised if isinstance(event, Step) else (event.raised + 1) * day - 1

    return levels, [
        sorted((e for e in own[row] if raised(e) >= quiet[row] * day), key=raised) for row in rows
    ]


def _quiet_day(weeks: Weeks, events: list[Step | Leak], today: int) -> int:
    """The last day, up to `today`, across which none of the events reaches."""
    day, spans = weeks.days.calendar.day, []
    for event in events:
        if isinstance(event, Leak):
            spans.append((event.raised - SPAN, NEVER if event.cleared is None else event.cleared))
        else:
            first, last = event.start // day, weeks.limit(event) // day
            spans.append((first, last if event.sign > 0 or last >= today else min(last, first + RETURN_DAYS)))
    quiet = today
    for first, last in sorted(spans, key=lambda span: -span[1]):
        if last + _ECHO_DAYS >= quiet:
            quiet = min(quiet, first)
    return max(quiet, 0)
