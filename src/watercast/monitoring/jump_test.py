"""The test for a large burst: are the last two readings both far above what was expected?

It works on single readings, however fine the step, and so needs no hour to be over. Otherwise it is a window
test, without a cap. Its change is the lesser of the two departures, so that one wild reading raises nothing.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints, fillna, resize, safe_divide, shift
from watercast.monitoring.alert import UP
from watercast.monitoring.confounders import beyond_neighbours
from watercast.monitoring.departures import Departures

JUMP_READINGS = 2


@dataclass(frozen=True, eq=False)
class JumpTest:
    """At each reading from `first_position` on, the test of it and the one before.

    Arrays are (series, readings), in shares of the usual flow.
    """

    first_position: int
    columns: Ints  # (readings,): where each one's slot is in the arrays of `AdjustedFlows`
    error_before: Floats  # that the jump starts from
    change: Floats
    margin: Floats  # NaN where nothing can be tested
    passed: Bools

    @classmethod
    def run(cls, found: Departures, readings: Floats, explained: Bools) -> Self:
        """`readings` are the whole history by position, and `explained` marks the slots after rain."""
        flows, days, settings = found.flows, found.flows.days, found.flows.days.settings
        first_position = int(days.calendar.positions(np.array(flows.first_slot)))
        columns = days.calendar.slots[first_position : readings.shape[1]] - flows.first_slot

        def by_reading(by_slot: Floats) -> Floats:
            return by_slot.take(columns, axis=1)

        readings = readings[:, first_position:].astype(np.float32)
        may_be_stuck = (readings == shift(readings, 1)) & (readings == shift(readings, 2))
        expected = flows.pattern + found.expected
        unexpected = np.where(may_be_stuck, np.nan, readings) - by_reading(expected)
        errors = safe_divide(unexpected, by_reading(flows.usual_flow))

        lesser_of_pair = np.minimum(errors, shift(errors, 1))
        day_before = by_reading(found.error_before(UP, JUMP_READINGS))
        error_before = np.fmax(day_before, shift(lesser_of_pair, JUMP_READINGS))
        change = np.where(explained[:, columns], np.nan, lesser_of_pair - error_before)
        scale = by_reading(found.precision**settings.precision_power)

        day_of = columns // days.slots_a_day
        peaks, spread = _by_day(change * scale, day_of, flows.daily_median.shape[1])
        threshold = found.threshold(settings.jump, UP, peaks, spread).astype(np.float32)
        margin = np.maximum(threshold[:, day_of] / scale, by_reading(_least_jump(found, expected)))

        readings_a_day = days.slots_a_day * days.readings_a_slot
        passed = beyond_neighbours(change > margin, change, margin, readings_a_day, settings)
        return cls(first_position, columns, error_before, change, margin, passed)


def _least_jump(found: Departures, expected: Floats) -> Floats:
    """By slot, the jump that doubles the `expected` flow: at least the rule's, and at most twice that."""
    days, rule = found.flows.days, found.flows.days.settings.jump
    by_day_rule = replace(rule, share=days.settings.jump_day_ratio * rule.share)
    lowest, highest = (days.by_slot(found.least_change(each)) for each in (rule, by_day_rule))
    return np.clip(safe_divide(expected, found.flows.usual_flow), lowest, highest)


def _by_day(scores: Floats, day_of: Ints, day_count: int) -> tuple[Floats, Floats]:
    """The highest score of each day, and their root mean square. `day_of` each reading counts from 0."""
    starts = np.searchsorted(day_of, np.arange(day_of[-1] + 1))
    squares = np.add.reduceat(fillna(scores, 0.0) ** 2, starts, axis=1)
    counts = np.add.reduceat(np.isfinite(scores), starts, axis=1, dtype=int)
    peaks, spread = np.fmax.reduceat(scores, starts, axis=1), np.sqrt(safe_divide(squares, counts))
    return resize(peaks, day_count), resize(spread, day_count)
