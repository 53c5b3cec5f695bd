"""The volume in each interval, from the readings of a register that only counts up."""

from dataclasses import dataclass

import numpy as np

from watercast.arrays import Bools, Floats, Ints

_CAPACITIES = np.sort(
    [10.0**digits for digits in range(2, 16)] + [2.0**bits for bits in (15, 16, 24, 31, 32)]
)


@dataclass(frozen=True, eq=False)
class Register:
    """A register's readings, sorted, with what happened at each."""

    instants: Ints
    readings: Floats
    rollover: Bools  # it passed its capacity since the reading before
    reset: Bools  # it fell for another reason, so the volume since the reading before is unknown
    glitch: Bools  # it showed a false value, and came back
    added: Floats  # the capacity at each rollover

    @classmethod
    def of(cls, instants: Ints, readings: Floats) -> "Register":
        """Tell rollovers, resets and glitches apart."""
        rates = np.diff(readings) / np.diff(instants)
        rising = rates[rates > 0]
        # Three times a busy interval's rate is the most that is believed of an interval with a fall in it.
        most = 3 * np.quantile(rising, 0.9, method="lower") if len(rising) else 0.0
        glitch = _glitches(readings)
        good = np.flatnonzero(~glitch)
        before, after = readings[good[:-1]], readings[good[1:]]
        capacity = _CAPACITIES[np.searchsorted(_CAPACITIES, before, "right").clip(max=len(_CAPACITIES) - 1)]
        wrapped = capacity - before + after
        wraps = (after < before / 2) & (wrapped >= 0) & (wrapped <= most * np.diff(instants[good]))
        rollover, reset, added = (
            np.zeros(len(readings), bool),
            np.zeros(len(readings), bool),
            np.zeros(len(readings)),
        )
        rollover[good[1:]], reset[good[1:]], added[good[1:]] = (
            wraps,
            (after < before) & ~wraps,
            wraps * capacity,
        )
        return cls(instants, readings, rollover, reset, glitch, added)

    def volumes(self, edges: Ints, reach: float) -> Floats:
        """The volume between consecutive `edges`.

        An edge between two readings at most `reach` seconds apart is interpolated. Across a longer gap the
        total is known but not its course, so the intervals that need it are missing.
        """
        good = ~self.glitch
        instants, total = self.instants[good], (self.readings + self.added.cumsum())[good]
        before = (np.searchsorted(instants, edges, "right") - 1).clip(0)
        after = np.searchsorted(instants, edges).clip(max=len(instants) - 1)
        known = (
            (edges >= instants[0]) & (edges <= instants[-1]) & (instants[after] - instants[before] <= reach)
        )
        resets = self.reset[good].cumsum()
        whole = known[:-1] & known[1:] & (resets[after[1:]] == resets[before[:-1]])
        return np.where(whole, np.diff(np.interp(edges, instants, total)), np.nan)


def _glitches(readings: Floats) -> Bools:
    """Readings between a leap and the leap back, such as the zeros of a logger without contact."""
    glitch = np.zeros(len(readings), bool)
    change = np.diff(readings)
    moves = np.flatnonzero(change)
    leap, back = moves[:-1], moves[1:]
    net = readings[back + 1] - readings[leap]
    size = np.minimum(np.abs(change[leap]), np.abs(change[back]))
    undone = (change[leap] * np.sign(change[back]) < 0) & (net >= 0) & (net < size / 2)
    for first, last in zip(leap[undone], back[undone], strict=True):
        if not glitch[first]:
            glitch[first + 1 : last + 1] = True
    return glitch
