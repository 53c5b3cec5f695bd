"""When the flow went back to normal after a level shift."""

from typing import NamedTuple

import numpy as np

from watercast.core.arrays import fillna
from watercast.monitoring.adjusted import AdjustedFlows
from watercast.monitoring.alert import NEVER
from watercast.monitoring.level_shifts import LevelShift

_LEAST_VOTES, _LEAST_VOTES_WHEN_OLD = 2, 3  # so that one reading ends nothing, however long the step


class Recovery(NamedTuple):
    """Both are slots, and NEVER if the flow has not gone back."""

    end: int  # the first at which the flow was back
    cleared: int  # the one at which that was known


def return_to_baseline(
    flows: AdjustedFlows, shift: LevelShift, baseline: float, first: int, last: int
) -> Recovery:
    """When the flow went back to `baseline` after `shift`, looking from slot `first` to slot `last`.

    A reading is normal if it is within half the shift's size, and within its tolerance, of the baseline or
    beyond it. It then counts +1, and otherwise -1. The shift is cleared once the running total has risen far
    enough above its lowest point (a CUSUM test), and it ended at that point. Far enough is a third of the
    shift's age, between 4 and 36 hours: one quiet night does not end a burst that has run for a month.
    """
    calendar, settings = flows.days.calendar, flows.days.settings
    first = max(first, shift.raised + 1)
    readings = flows.between(shift.series, first, min(last + 1, flows.days.end))
    beyond_normal = shift.sign * (readings - baseline) - min(shift.size / 2, shift.tolerance)
    votes = -np.sign(fillna(beyond_normal, 0.0))
    totals = np.concatenate([[0], votes.cumsum()])  # after 0, 1, 2, ... readings

    ages = first - shift.start + np.arange(len(totals))
    fewest = max(calendar.hours(settings.least_recovery_hours), _LEAST_VOTES)
    most = max(calendar.hours(settings.most_recovery_hours), _LEAST_VOTES_WHEN_OLD)
    needed = np.minimum(np.maximum(ages / settings.recovery_age_ratio, fewest), most)
    confirmed = np.flatnonzero(totals - np.minimum.accumulate(totals) >= needed)
    if not len(confirmed):
        return Recovery(NEVER, NEVER)
    count = int(confirmed[0])
    since_lowest = int(totals[count::-1].argmin())
    return Recovery(end=first + count - since_lowest, cleared=first + count - 1)
