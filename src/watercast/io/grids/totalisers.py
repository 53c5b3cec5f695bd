"""The volume in each interval, from the readings of a register that only counts up."""

from dataclasses import dataclass

import numpy as np

from watercast.arrays import Bools, Floats, Ints
from watercast.errors import InputError
from watercast.io.log import Log
from watercast.io.records import Records
from watercast.io.tables.numbers import Variable

_CAPACITIES = np.sort(
    [10.0**digits for digits in range(2, 16)] + [2.0**bits for bits in (15, 16, 24, 31, 32)]
)
_OUTCOMES = (
    "read as a rollover",
    "read as a reset, with the volume before it missing",
    "skipped as a glitch",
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


def volumes(records: Records, variable: Variable, lanes: Ints, edges: Ints, reach: float, log: Log) -> Floats:
    """The volumes between `edges` of each id that has a lane; see `Register.volumes`."""
    values = np.full((int(lanes.max()) + 1, len(edges) - 1), np.nan)
    events = np.zeros((len(_OUTCOMES), len(records.rows)), bool)
    starts = np.searchsorted(records.keys, np.arange(len(lanes) + 1))
    for key in np.flatnonzero(lanes >= 0):
        rows = np.arange(starts[key], starts[key + 1])
        rows = rows[~np.isnan(variable.values[rows])]
        rows = rows[np.unique(records.instants[rows], return_index=True)[1]]  # two may have snapped together
        if len(rows) < 2:
            continue
        register = Register.of(records.instants[rows], variable.values[rows])
        if register.reset.sum() > max(2, len(rows) / 4):
            raise InputError(
                f'{records.place(rows[register.reset.argmax()])}: "{variable.name}" falls here and '
                f"{register.reset.sum() - 1:,} more times, so it is not a totaliser.\n"
                "Drop --cumulative, or name only the totalisers with --target."
            )
        values[lanes[key]] = register.volumes(edges, reach)
        events[:, rows] = register.rollover, register.reset, register.glitch
    for what, rows in zip(_OUTCOMES, events, strict=True):
        records.report(what, rows, log, variable.name)
    return values


def only_rises(values: Floats) -> bool:
    """Whether a series starts out as a totaliser's would."""
    change = np.diff(values[:1000][~np.isnan(values[:1000])])
    return len(change) >= 48 and (change > 0).mean() > 0.5 and (change < 0).mean() < 0.01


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
