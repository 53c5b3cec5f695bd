"""The test for a lasting level shift: have the last hours kept above, or below, what was expected?

For a window that ends at a slot, in shares of the usual flow:

    departure = an hour's error, less the error that was going on before the window
    change    = the mean of the window's departures, each capped, and weighted by its hour's precision
    score     = change * (the window's mean precision) ** 0.25

The cap makes it a test of persistence. A district's own surprises are mostly large and brief, whereas a
burst is there at every hour. Each window has the cap that suits the size of burst that it is meant for.

The window passes if all three of these hold.

1. Large: the score exceeds the series' own threshold, and the change exceeds the least that counts. The
   change that would just do both is the *margin*.
2. Sustained: each third of the window departs in that direction.
3. Its own: neither rain nor the neighbours explain it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.core.arrays import Bools, Floats, fillna, mean, moving_sum, safe_divide, shift
from watercast.monitoring.alert import DOWN, UP
from watercast.monitoring.confounders import beyond_neighbours
from watercast.monitoring.departures import Departures
from watercast.monitoring.settings import WindowRule


@dataclass(frozen=True, eq=False)
class WindowTest:
    """At each slot, the test of the `width` slots that end with it. Arrays are as in `AdjustedFlows`.

    Departures and margins are positive in the direction of `sign`.
    """

    width: int
    sign: int
    error_before: Floats
    departures: Floats  # 0 where nothing was read
    weights: Floats
    floor: Floats  # the least and the most that a departure counts for
    cap: Floats
    margin: Floats  # NaN where nothing can be tested
    passed: Bools

    @classmethod
    def run(cls, found: Departures, rule: WindowRule, width: int, sign: int, explained: Bools) -> Self:
        """Apply the three conditions. Slots that rain has `explained` neither pass nor set the threshold."""
        days, settings, weights = found.flows.days, found.flows.days.settings, found.weights
        error_before = found.error_before(sign, width)
        departures = fillna(sign * found.errors - error_before, 0.0)
        least_change = days.by_slot(found.least_change(rule))
        cap = np.maximum(rule.cap, settings.cap_ratio * least_change)
        floor = -settings.against_ratio * cap

        capped_thirds = _sums_by_third(weights * np.clip(departures, floor, cap), width)
        weight = np.where(explained | (weights == 0), np.nan, sum(_sums_by_third(weights, width)))
        change = sum(capped_thirds) / weight
        scale = (weight / width) ** settings.precision_power

        scores = days.by_day(change * scale)
        threshold = found.threshold(rule, sign, np.fmax.reduce(scores, axis=-1), np.sqrt(mean(scores**2)))
        margin = np.maximum(days.by_slot(threshold.astype(np.float32)) / scale, least_change)

        passed = (change > margin) & (np.minimum.reduce(capped_thirds) > 0)
        if len(passed) > 1 and passed.any():
            uncapped_change = safe_divide(moving_sum(weights * departures, width - 1), weight)
            passed = beyond_neighbours(passed, uncapped_change, margin, days.slots_a_day, settings)
        return cls(width, sign, error_before, departures, weights, floor, cap, margin, passed)

    def would_pass(self, steps: Floats, columns: slice) -> Bools:
        """(steps, series, columns): whether each window would be large if a step had begun with it.

        `steps` are shares of the usual flow. The first `width - 1` columns have only part of their window.
        """
        weights, cap = self.weights[:, columns], self.cap[:, columns]
        capped = np.clip(self.departures[:, columns] + steps[:, None, None], self.floor[:, columns], cap)
        weight = moving_sum(weights, self.width - 1)
        return moving_sum(weights * capped, self.width - 1) > self.margin[:, columns] * weight


def run_window_tests(found: Departures, explained: dict[int, Bools]) -> list[WindowTest]:
    """The test of each window in each direction, narrowest first. `explained` is by direction.

    A window is three equal parts of at least one slot. Where a coarse step gives two rules the same window,
    the one with the larger part of the false alerts is used.
    """
    days = found.flows.days
    largest_last = sorted(days.settings.windows, key=lambda rule: rule.alert_share)
    rules = {3 * days.calendar.hours(rule.hours / 3): rule for rule in largest_last}
    return [
        WindowTest.run(found, rules[width], width, sign, explained[sign])
        for width in sorted(rules)
        for sign in (UP, DOWN)
    ]


def _sums_by_third(values: Floats, width: int) -> list[Floats]:
    """The sum over each third of the window that ends at each slot."""
    third = width // 3
    last = moving_sum(values, third - 1).astype(np.float32)
    return [last, shift(last, third, 0), shift(last, 2 * third, 0)]
