"""From passed tests to level shifts: when each began, and the levels before and after it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.analysis.shift_measures import age_of_shift
from watercast.core.arrays import Bools, fillna, median
from watercast.monitoring.adjusted import AdjustedFlows
from watercast.monitoring.alert import DOWN, UP
from watercast.monitoring.confounders import Rain
from watercast.monitoring.daily import DailyFlows
from watercast.monitoring.departures import Departures
from watercast.monitoring.jump_test import JUMP_READINGS, JumpTest
from watercast.monitoring.settings import AlertSettings
from watercast.monitoring.window_tests import WindowTest, run_window_tests

_DOUBTFUL_PROGRESS = (
    0.48  # just short of half-way to the new level, so that a start is not dated back on noise
)


@dataclass(frozen=True)
class LevelShift:
    """An abrupt change. Times are slots of the whole history, and levels are adjusted flows."""

    series: int
    sign: int  # UP or DOWN
    start: int  # the first slot at the new level
    raised: int  # the slot at which a test first passed
    start_position: int  # the same two times, to the reading
    raised_position: int
    before: float
    after: float
    margin: float  # the least change that would have counted
    tolerance: float  # the least that any test would have, and within which the flow is back to normal

    @property
    def size(self) -> float:
        """The distance between the two levels, which is positive in either direction."""
        return abs(self.after - self.before)

    def goes_beyond(self, level: float) -> bool:
        """Whether the new level is past `level` by the margin, in the shift's direction."""
        return self.sign * (self.after - level) > self.margin


@dataclass(frozen=True, eq=False)
class Search:
    """All the tests, run on the readings from some day on."""

    departures: Departures
    jumps: JumpTest
    windows: list[WindowTest]
    first_day: int  # from which the tests have all the earlier days that they read

    @classmethod
    def run(cls, days: DailyFlows, rain: Rain, first_day: int) -> Self:
        """A rise does not count after `rain`, nor a fall in the recession after that."""
        flows = AdjustedFlows.of(days, max(first_day - _lead_in_days(days.settings), 0))
        found = Departures(flows)
        explained = {sign: rain.explains(sign, days)[:, flows.first_slot :] for sign in (UP, DOWN)}
        jumps = JumpTest.run(found, days.readings, explained[UP])
        return cls(found, jumps, run_window_tests(found, explained), first_day)

    @property
    def flows(self) -> AdjustedFlows:
        """The adjusted flow that was searched."""
        return self.departures.flows

    def level_shifts(self) -> Iterator[LevelShift]:
        """The shifts that were raised from `first_day` on. Each run of passed tests is at most one."""
        first_slot = self.first_day * self.flows.days.slots_a_day
        for candidates in ([*self._jumps(), *self._lasting(UP)], list(self._lasting(DOWN))):
            previous = None
            for shift in sorted(candidates, key=lambda each: (each.series, each.raised_position)):
                is_repeat = previous is not None and _repeats(shift, previous, self.flows)
                if shift.raised >= first_slot and not is_repeat:
                    yield shift
                previous = shift

    def _jumps(self) -> Iterator[LevelShift]:
        """A shift at the first reading of each run of jumps."""
        test, flows, days = self.jumps, self.flows, self.flows.days
        for series, index in _run_starts(test.passed, days.readings_a_slot * self._longest_pause):
            at = series, int(test.columns[index])
            usual_flow = float(flows.usual_flow[at])
            before = float(self.departures.level[at] + usual_flow * test.error_before[series, index])
            size, margin = (usual_flow * float(each[series, index]) for each in (test.change, test.margin))
            raised = test.first_position + index
            start = raised + 1 - JUMP_READINGS
            slots = int(days.calendar.slots[start]), int(days.calendar.slots[raised])
            yield LevelShift(
                series,
                UP,
                *slots,
                start,
                raised,
                before,
                before + size,
                margin,
                self._tolerance(UP, series, at[1], margin),
            )

    def _lasting(self, sign: int) -> Iterator[LevelShift]:
        """A shift at the first slot of each run in which any window passes."""
        tests = [test for test in self.windows if test.sign == sign]
        passed = np.logical_or.reduce([test.passed for test in tests])
        for series, column in _run_starts(passed, self._longest_pause):
            narrowest = next(test for test in tests if test.passed[series, column])
            yield self._measure(narrowest, series, column)

    def _measure(self, test: WindowTest, series: int, column: int) -> LevelShift:
        """The shift that made `test` pass at this column of the arrays.

        It began within the last window and a half, where the readings turn from nearer the old level to
        nearer the new one. Its size is their median departure since then, and at least a margin.
        """
        flows, least_size = self.flows, float(test.margin[series, column])
        recent = slice(max(column + 1 - 3 * test.width // 2, 0), column + 1)
        weights = test.weights[series, recent]
        departures = np.where(weights > 0, test.departures[series, recent], np.nan)
        rough_size = max(float(median(departures[-test.width :])), least_size)
        doubt = 1 - np.sqrt(weights / weights.max())  # a noisy hour is little evidence either way
        progress = (1 - doubt) * np.clip(departures / rough_size, 0, 1) + doubt * _DOUBTFUL_PROGRESS
        age = age_of_shift(progress, threshold=0.5)

        usual_flow = float(flows.usual_flow[series, column])
        size, margin = (
            usual_flow * float(np.fmax(median(departures[-age:]), least_size)),
            usual_flow * least_size,
        )
        level = self.departures.level[series]
        level_before = fillna(level[column + 1 - age], level[column])
        error_before = float(test.error_before[series, column - age // 2])
        before = float(level_before) + test.sign * error_before * usual_flow
        start, raised = flows.first_slot + column + 1 - age, flows.first_slot + column
        first, after_last = flows.days.calendar.positions(np.array([start, raised + 1])).tolist()
        times, levels = (start, raised, first, after_last - 1), (before, before + test.sign * size)
        return LevelShift(
            series, test.sign, *times, *levels, margin, self._tolerance(test.sign, series, column, margin)
        )

    def _tolerance(self, sign: int, series: int, column: int, margin: float) -> float:
        """The least of `margin` and of the windows' margins at the slot before, in the series' unit."""
        usual_flow = self.flows.usual_flow[series, column]
        others = [usual_flow * test.margin[series, column - 1] for test in self.windows if test.sign == sign]
        return float(np.fmin.reduce([margin, *others]))

    @property
    def _longest_pause(self) -> int:
        return max(int(self.flows.days.settings.pause_days * self.flows.days.slots_a_day), 1)


def _lead_in_days(settings: AlertSettings) -> int:
    """How many earlier days of adjusted flow a level shift depends on.

    Its threshold reads earlier scores. Those read the precision, whose clipping reads as far back again, to
    errors from a level that may be a month old. Two more weeks cover the windows, the dating and the repeats.
    """
    return settings.threshold_days + 2 * settings.noise_days + settings.month_days + 14


def _run_starts(passed: Bools, longest_pause: int) -> list[tuple[int, int]]:
    """The row and column of each series' first pass, and of each pass after a longer pause, in order."""
    rows, columns = np.nonzero(passed)
    is_new_series = np.diff(rows, prepend=-1) > 0
    follows_pause = np.diff(columns, prepend=0) > longest_pause
    starts = is_new_series | follows_pause
    return list(zip(rows[starts].tolist(), columns[starts].tolist(), strict=True))


def _repeats(shift: LevelShift, previous: LevelShift, flows: AdjustedFlows) -> bool:
    """Whether the flow is only still where `previous` took it, before the expected flow has caught up."""
    catch_up_slots = flows.days.settings.catch_up_days * flows.days.slots_a_day
    if previous.series != shift.series or shift.raised - previous.raised > catch_up_slots:
        return False
    if shift.start_position <= previous.raised_position:
        return True
    meanwhile = flows.between(shift.series, previous.start, shift.start)
    level = float(median(meanwhile)) if len(meanwhile) else previous.after
    was_back = shift.sign * (level - previous.before) < previous.margin / 2
    return not (was_back or shift.goes_beyond(level))
