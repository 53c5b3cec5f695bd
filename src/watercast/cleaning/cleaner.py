"""Cleaning as it would have been done at any past time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from watercast.arrays import Bools, Floats, Ints, either, latest, resize
from watercast.calendar import Calendar
from watercast.cleaning import faults
from watercast.cleaning.gaps import fill_gaps
from watercast.cleaning.pattern import Peers, fit_pattern
from watercast.rain import rain_like

_BLOCK_WEEKS = 26
_DIGESTED = 1024  # slots
Keep = Callable[[Sequence[Any], Callable[[], Any]], Any]
"""Gives the result of a computation, perhaps from an earlier run with the same inputs."""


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
        keep: Keep | None = None,
    ) -> None:
        """`wet` marks the times at which rain explains a peak; `rain` says which rows are rain themselves."""
        self.raw, self.calendar, self.stuck_hours = raw, calendar, stuck_hours
        self._keep: Keep = keep or (lambda _, compute: compute())
        self.lag = 16 * calendar.day + 16
        self.rain = rain_like(raw) | rain
        self._wet = np.broadcast_to(False if wet is None else resize(wet, raw.shape[1], False), raw.shape)
        self._impossible = self.rain & faults.impossible_rain(raw)

    def until(self, end: int) -> Cleaned:
        """The slots before `end`, which is at most the length of `raw`."""
        if end == self.raw.shape[1]:
            return self.final
        settled = max(end - self.lag, 0)
        values, flags = self._stretch(settled, end)
        final = self.final
        return Cleaned(
            np.hstack([final.values[:, :settled], values]), np.hstack([final.flags[:, :settled], flags])
        )

    @cached_property
    def final(self) -> Cleaned:
        """All the slots. Fine data is cleaned in blocks, which bounds memory and lets old ones be kept."""
        calendar, size = self.calendar, self.raw.shape[1]
        block = _BLOCK_WEEKS * calendar.season if calendar.day > 1 else size
        parts = [self._block(start, start + block) for start in range(0, size, block)]
        return Cleaned(*map(np.hstack, zip(*parts, strict=True)))

    def fingerprint(self, end: int) -> tuple[object, Floats]:
        """Digests of the raw values before `end`, and the last few themselves: quick for any length."""
        whole = min(end, self.raw.shape[1]) // _DIGESTED
        return self._digests[:whole], self.raw[:, whole * _DIGESTED : end]

    @cached_property
    def _digests(self) -> list[str]:
        starts = range(0, self.raw.shape[1], _DIGESTED)
        return [sha256(self.raw[:, start : start + _DIGESTED].tobytes()).hexdigest() for start in starts]

    def _block(self, start: int, stop: int) -> tuple[Floats, Ints]:
        end = stop + self.lag
        if end > self.raw.shape[1]:
            values, flags = self._stretch(start, self.raw.shape[1])
        else:
            cycles = end // self.calendar.period + 8
            inputs = (self.raw, self.rain, self._wet, self._impossible)
            span = np.s_[:, self._first_cycle(start) * self.calendar.period : end]
            days = (
                self.calendar.acts_as[:cycles],
                self.calendar.kind[:cycles],
                self.calendar.holiday[:cycles],
            )
            sources = (start, self.stuck_hours, *days, *(each[span] for each in inputs))
            values, flags = self._keep(sources, lambda: self._stretch(start, end))
        return values[:, : stop - start], flags[:, : stop - start]

    def _first_cycle(self, start: int) -> int:
        context = max(self.calendar.memory, 5 * self.calendar.season, 30)
        return max(start - context, 0) // self.calendar.period

    def _stretch(self, start: int, end: int) -> tuple[Floats, Ints]:
        first = self._first_cycle(start)
        cleaned, skip = self._clean(first, end), start - first * self.calendar.period
        return cleaned.values[:, skip:], cleaned.flags[:, skip:]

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
