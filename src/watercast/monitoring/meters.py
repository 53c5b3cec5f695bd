"""Meters that are stuck, or silent."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from watercast.arrays import Bools, Floats, carry, either, latest, pad, shift
from watercast.calendar import Calendar
from watercast.cleaning import faults
from watercast.cleaning.pattern import Peers
from watercast.grid import DAY
from watercast.monitoring.alert import SILENT, STUCK, Alert
from watercast.monitoring.days import run_length, usual_run
from watercast.panel import Panel

_HOURS = 6
_CONTEXT_DAYS = 70  # holds the earlier days that the cleaning's rule compares with


def silences(panel: Panel, calendar: Calendar, since: int) -> Iterator[Alert]:
    """Gaps of some hours, and twice as long as the series' own habit, such as not reading at weekends."""
    missing = np.isnan(panel.values) & np.logical_or.accumulate(np.isfinite(panel.values), axis=1)
    if panel.excluded is not None:
        missing &= ~panel.excluded
    run = run_length(missing)
    habit = either(usual_run(run, calendar.season), np.inf if calendar.daily else 0.0)
    seconds = panel.grid.step.seconds
    needed = np.maximum(2 * habit, max(-(-_HOURS * 3600 // seconds), 2 if seconds <= DAY else 1))
    for row, start, end in _runs(missing, since):
        if (raised := start + needed[row, start] - 1) < end:
            yield _fault(panel, SILENT, (row, start, int(raised), end))


def stuck_meters(panel: Panel, calendar: Calendar, since: int) -> Iterator[Alert]:
    """Repeats that the cleaning's rule rejects, raised at the first reading with which it would."""
    kept = panel.kept
    held = carry(kept)  # a gap does not free a meter
    repeats = held == shift(held, 1)
    reach = np.maximum(latest(~repeats)[:, min(since, panel.length) - 1] if since else 0, 0)
    first = max(int(calendar.slots[np.min(reach)]) // calendar.period - _CONTEXT_DAYS, 0)
    skipped, end = first * calendar.period, calendar.origin_slot(panel.length)
    values = calendar.to_slots(kept)[:, skipped:end]
    if not values.size:
        return

    def flags(part: Floats) -> Bools:
        return faults.stuck(part, Peers.of(calendar, first, part.shape[1]), _HOURS)

    found = pad(flags(values), skipped, 3 * calendar.period, False)[:, calendar.slots[: panel.length]]
    for row, start, stop in _runs(repeats & found.any(axis=1, keepdims=True), since):
        if found[row, start:stop].any():
            slot = int(calendar.slots[start + found[row, start:stop].argmax()]) - skipped
            cuts = range(slot + 1, min(slot + calendar.day + 7, values.shape[1] + 1))
            cut = cuts[bisect_left(cuts, True, key=lambda cut: flags(values[[row], :cut])[0, slot])]
            raised = int(calendar.positions(np.array(skipped + cut))) - 1
            yield _fault(panel, STUCK, (row, start, raised, max(stop, raised + 1)))


def _runs(mask: Bools, since: int) -> Iterator[tuple[int, int, int]]:
    """The series, start and end of each run that had not been seen to end before `since`."""
    rows, edges = np.nonzero(np.diff(pad(mask, 1, 1, False)))
    late = edges[1::2] >= since
    return zip(*(each[late].tolist() for each in (rows[::2], edges[::2], edges[1::2])), strict=True)


def _fault(panel: Panel, kind: str, place: tuple[int, int, int, int]) -> Alert:
    row, start, raised, end = place
    return Alert(row, kind, start, raised, end if end < panel.length else None, np.nan, np.nan)
