"""When a forecast may pass a pump's or a permit's limit, as an alert needs to know it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from watercast.core.arrays import fillna
from watercast.exports.request import Request
from watercast.exports.totals import Totals

LIKELY = 0.5  # the chance on one day from which a breach is likely


@dataclass(frozen=True)
class Breach:
    """The outlook for one limit."""

    row: int  # of the request
    of_permit: bool  # else of a pump
    chance: float  # on the likeliest day
    start: int  # a position: the likeliest step of the first likely day, or for a permit that day's first
    excess: float  # of the likeliest day's median peak or total over the limit; 0 if it is below


def breaches(totals: Totals, request: Request, origin: int) -> Iterator[Breach]:
    """One for each limit. Only what is still to come counts towards a pump's, and not today's readings."""
    for of_permit, limits in ((False, request.pumps), (True, request.permits)):
        for limit in limits:
            by_day = totals.chance_of_total(limit) if of_permit else totals.chance_ahead_by_day(limit)
            chances = fillna(by_day, 0.0)
            likeliest = int(chances.argmax())
            first = totals.days[int((chances >= min(LIKELY, chances[likeliest])).argmax())]
            step = int(fillna(totals.chance_by_step(limit)[first.steps], 0.0).argmax())
            start = first.start if of_permit else origin + first.steps.start + step
            expected = (totals.totals if of_permit else totals.peaks_ahead).median[limit.row, likeliest]
            excess = float(np.fmax(expected - limit.amount, 0))
            yield Breach(limit.row, of_permit, float(chances[likeliest]), start, excess)
