"""The smallest burst that each series can show, found by adding steps to its last two weeks."""

import numpy as np

from watercast.core.arrays import Bools, Floats, last_true, moving_sum, safe_divide
from watercast.monitoring.alert import UP
from watercast.monitoring.jump_test import JUMP_READINGS
from watercast.monitoring.level_shifts import Search

WITHIN_HOURS = (2, 12, 48)
_FLAGGED_SHARE = 0.8  # of the start times: a size that a team can rely on, and not one caught on a good night
_TRIAL_DAYS = 14  # so every hour of the week is tried twice
_STEPS = np.geomspace(
    0.02, 20, 31, dtype=np.float32
)  # shares of the usual flow, each a quarter above the last
_LATER_HOURS = 6  # by which a window may begin after a step, before the step is part of what is expected


def smallest_bursts(search: Search) -> Floats:
    """(series, WITHIN_HOURS): the smallest step that is flagged so soon after four of five start times.

    Sizes are in the series' unit. They hold for dry weather, with neighbours that behave as usual. A size
    is NaN where the step of the data is too long, or too little has been read.
    """
    flows, days = search.flows, search.flows.days
    end = days.end - flows.first_slot
    longest = max(test.width for test in search.windows)
    first = max(end - _TRIAL_DAYS * days.slots_a_day - longest, 0)
    count = end - longest - first  # of the start times; each has all its windows
    sizes = np.full((len(flows.values), len(WITHIN_HOURS)), np.nan)
    if count < 1:
        return sizes

    jumps = search.jumps
    second_readings = np.searchsorted(jumps.columns, first + np.arange(count)) + JUMP_READINGS - 1
    jump_needed = (jumps.margin - jumps.change)[:, second_readings]
    by_jump = _STEPS[:, None, None] > jump_needed
    rises = [test for test in search.windows if test.sign == UP]
    by_window = [test.would_pass(_STEPS, slice(first, end))[..., test.width - 1 :] for test in rises]

    for index, hours in enumerate(WITHIN_HOURS):
        slots = hours * days.slots_a_day // 24
        if slots * days.readings_a_slot < JUMP_READINGS:
            continue
        flagged = by_jump.copy()
        for test, passes in zip(rises, by_window, strict=True):
            if test.width <= slots:
                later = min(slots - test.width, days.calendar.hours(_LATER_HOURS))
                flagged |= moving_sum(passes, 0, later)[..., :count] > 0
        sizes[:, index] = _reliable_step(flagged, np.isfinite(jump_needed))
    return sizes * flows.usual_flow[:, end - 1, None]


def _reliable_step(flagged: Bools, testable: Bools) -> Floats:
    """By series, the step at which the share of testable times that are flagged reaches `_FLAGGED_SHARE`."""
    shares = safe_divide((flagged & testable).sum(axis=-1), testable.sum(axis=-1)).T  # (series, steps)
    too_small = np.maximum(last_true(shares < _FLAGGED_SHARE)[:, -1], 0)
    return np.array(
        [
            np.interp(_FLAGGED_SHARE, own[at : at + 2], _STEPS[at : at + 2], right=np.nan)
            if np.isfinite(own[at])
            else np.nan
            for own, at in zip(shares, too_small, strict=True)
        ]
    )
