"""Cleaning as it would have been done at any past time."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from watercast.arrays import Bools, Floats, Ints, either, latest, resize
from watercast.calendar import Calendar
from watercast.cleaning import faults
from watercast.cleaning.gaps import fill_gaps
from watercast.cleaning.pattern import Peers, fit_pattern
from watercast.rain import rain_like


class Flag(IntEnum):
    """Why a value is not the one that was read."""

    OK = 0
    MISSING = 1
    OUTLIER = 2
    STUCK = 3
    TOTALISER = 4
    EXCLUDED = 5


@dataclass(frozen=True)
class Cleaned:
    """Cleaned values and their flags, both (series, slots)."""

    values: Floats
    flags: Ints


class Cleaner:
    """Cleans `raw`, (series, slots), up to any slot, using nothing from that slot on.

    Every step reads a bounded way ahead, so a value is final `lag` slots later. The final values are
    worked out once, and only the last `lag` are redone for each cut.
    """

    def __init__(
        self,
        raw: Floats,
        calendar: Calendar,
        *,
        wet: Bools | None = None,
        rain: Bools | bool = False,
        stuck_hours: float = 4,
    ) -> None:
        """`wet` marks the times at which rain explains a peak; `rain` says which rows are rain themselves."""
        overflow = np.abs(raw) > 1e15  # loggers write the largest float for "no reading"
        self.raw = raw = np.where(overflow, np.nan, raw)
        self.calendar, self.stuck_hours = calendar, stuck_hours
        self.lag = 16 * calendar.day + 16
        self.rain = rain_like(raw) | rain
        self._wet = np.broadcast_to(False if wet is None else resize(wet, raw.shape[1], False), raw.shape)
        self._impossible = overflow | (self.rain & faults.impossible_rain(raw))

    def until(self, end: int) -> Cleaned:
        """The slots before `end`, which is at most the length of `raw`."""
        if end == self.raw.shape[1]:
            return self.final
        settled = max(end - self.lag, 0)
        context = max(self.calendar.memory, 5 * self.calendar.season, 30)
        first = max(settled - context, 0) // self.calendar.period
        recent, skip = self._clean(first, end), settled - first * self.calendar.period
        return Cleaned(
            np.hstack([self.final.values[:, :settled], recent.values[:, skip:]]),
            np.hstack([self.final.flags[:, :settled], recent.flags[:, skip:]]),
        )

    @cached_property
    def final(self) -> Cleaned:
        """All the slots."""
        return self._clean(0, self.raw.shape[1])

    def _clean(self, first_cycle: int, end: int) -> Cleaned:
        span = np.s_[:, first_cycle * self.calendar.period : end]
        raw, calendar = self.raw[span], self.calendar
        # The first days are too few to tell rain by, so they take the verdict of the first two weeks.
        rain = self.rain[:, np.maximum(np.arange(end)[span[1]], min(14 * calendar.day, end - 1))]
        flags = np.select([self._impossible[span], np.isnan(raw)], [Flag.OUTLIER, Flag.MISSING]).astype(
            np.int8
        )

        def good() -> Floats:
            return np.where(flags == Flag.OK, raw, np.nan)

        def mark(found: Bools, flag: Flag) -> None:
            flags[found & ~rain] = flag  # rain comes in bursts and stays at zero for weeks

        filled = good()
        if not rain.all():
            peers = Peers.of(calendar, first_cycle, raw.shape[1])
            mark(faults.stuck(raw, peers, self.stuck_hours), Flag.STUCK)
            pattern = fit_pattern(good(), peers)
            mark(faults.totaliser(raw, pattern, calendar), Flag.TOTALISER)
            mark(faults.gross(raw, pattern, calendar) & (flags == Flag.OK), Flag.OUTLIER)
            mark(faults.outliers(good(), pattern, self._wet[span], calendar), Flag.OUTLIER)
            filled = fill_gaps(good(), pattern.expected, calendar)
        guessed = flags != Flag.OK
        never_negative = latest(good() < 0) < 0
        filled = np.where(guessed & never_negative, np.maximum(filled, 0), filled)
        return Cleaned(np.where(rain, either(good(), 0.0), filled), flags)
