"""How far back to search, so that an update finds exactly what a replay of the whole history would.

Whether a level shift deserves an alert depends on the episodes before it, and those on earlier ones. The
chain breaks at a *quiet day*: one on which no earlier event has any influence left, whatever episodes.py
made of it. So an update needs only each series' events since its last quiet day.
"""

from watercast.monitoring.adjusted import AdjustedFlows
from watercast.monitoring.alert import DOWN, NEVER, UP
from watercast.monitoring.confounders import Rain
from watercast.monitoring.daily import DailyFlows
from watercast.monitoring.leaks import Leak
from watercast.monitoring.level_shifts import LevelShift, Search
from watercast.monitoring.recovery import return_to_baseline
from watercast.monitoring.settings import AlertSettings
from watercast.monitoring.weekly import WeeklyLevels

FlowEvent = LevelShift | Leak
_SPARE_DAYS = 84  # added to the first search, so that a second is seldom needed. It changes no result


def recent_events(
    weeks: WeeklyLevels, rain: Rain, leaks: list[Leak], today: int
) -> tuple[Search, list[list[FlowEvent]]]:
    """The tests that were run, and each series' events since its last quiet day up to `today`.

    The events are in the order they were raised. The search starts before any shift that could be open
    today. It is repeated from further back until it also holds all that could disturb the quiet days.
    """
    days, settings, all_series = weeks.days, weeks.days.settings, range(len(rain.wet))
    earliest_open = min(weeks.earliest_open_start(row, today, settings.settled_days) for row in all_series)
    first_day = earliest_open - _SPARE_DAYS
    while True:
        search = Search.run(days, rain, max(first_day, 0))
        events: list[list[FlowEvent]] = [[] for _ in all_series]
        found: list[FlowEvent] = [*search.level_shifts(), *leaks]
        for event in found:
            events[event.series].append(event)
        if today == 0:  # a replay needs every event
            return search, [_raised_from(0, own, days) for own in events]
        quiet_days = [_last_quiet_day(search.flows, weeks, own, today) for own in events]
        needed_day = min(
            weeks.earliest_open_start(
                row, max(quiet - _echo_days(settings), 0), settings.drop_memory_days + 1
            )
            for row, quiet in enumerate(quiet_days)
        )
        if needed_day >= first_day or first_day <= 0:
            break
        twice_as_far = today - 2 * (today - first_day)
        first_day = min(needed_day, twice_as_far)
    return search, [_raised_from(quiet, own, days) for quiet, own in zip(quiet_days, events, strict=True)]


def _echo_days(settings: AlertSettings) -> int:
    """For how many days after its end an episode can bear on a new shift."""
    return max(settings.lull_days, settings.dip_days, settings.relapse_days, settings.grace_days) + 1


def _raised_from(first_day: int, events: list[FlowEvent], days: DailyFlows) -> list[FlowEvent]:
    """The events raised on `first_day` or later, in that order."""

    def raised(event: FlowEvent) -> tuple[int, int]:
        if isinstance(event, Leak):
            return days.last_slot(event.rise.raised_day), NEVER  # after any shift of the same slot
        return event.raised, event.raised_position

    return sorted((event for event in events if raised(event)[0] >= first_day * days.slots_a_day), key=raised)


def _last_quiet_day(flows: AdjustedFlows, weeks: WeeklyLevels, events: list[FlowEvent], today: int) -> int:
    """The last day, up to `today`, that lies within none of one series' events or their echoes."""
    settings = weeks.days.settings
    rises = [event for event in events if isinstance(event, LevelShift) and event.sign == UP]
    spans = [
        _leak_span(event) if isinstance(event, Leak) else _shift_span(event, rises, flows, weeks, today)
        for event in events
    ]
    quiet_day = today
    for first_day, last_day in sorted(spans, key=lambda span: span[1], reverse=True):
        if last_day + _echo_days(settings) >= quiet_day:
            quiet_day = min(quiet_day, first_day)
    return max(quiet_day, 0)


def _leak_span(leak: Leak) -> tuple[int, int]:
    """The first day on which a shift could explain `leak`, and the last day on which it is open."""
    return leak.rise.baseline_day, NEVER if leak.cleared_day is None else leak.cleared_day


def _shift_span(
    shift: LevelShift, rises: list[LevelShift], flows: AdjustedFlows, weeks: WeeklyLevels, today: int
) -> tuple[int, int]:
    """The first day of `shift`, and the last day on which its episode could matter."""
    settings, slots_a_day = weeks.days.settings, weeks.days.slots_a_day
    deadline = weeks.deadline(shift)
    recovery = return_to_baseline(flows, shift, shift.before, shift.start, deadline)
    first_day, last_day = shift.start // slots_a_day, min(recovery.cleared, deadline) // slots_a_day
    if shift.sign == DOWN:
        if last_day < today:  # it need not be listed, and an old drop bears on nothing
            last_day = min(last_day, first_day + settings.drop_memory_days + 1)
        return first_day, last_day
    last_relapse = (last_day + settings.relapse_days + settings.grace_days) * slots_a_day
    if any(shift.raised < rise.raised <= last_relapse for rise in rises):
        last_day = deadline // slots_a_day  # a relapse inherits this deadline
    return first_day, last_day
