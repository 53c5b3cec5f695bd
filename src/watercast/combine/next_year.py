"""A year ahead, the forecast leaves last year's value only as far as doing so has paid.

A small move away from that value lowers the absolute error if the outcome goes the same way, and raises it
if not. So the evidence is a sign test on the pool's past moves, in all the series together. A growing panel
soon passes it. Series that only wander do not, and lose next to nothing to last year's value.
"""

import numpy as np

from watercast.core.arrays import Bools, Floats, safe_divide
from watercast.features.growth.pooling import independent_regions

_KEPT_A_YEAR = 0.85  # of a past move's weight, which halves it in about four years
_OWN_LUCK = 1.5  # standard errors, which one or two series in a panel of 20 reach by chance
_ROUNDING = 1e-9  # of last year's value: a smaller move is none


def share_of_move(forecasts: Floats, last_values: Floats, outcomes: Floats) -> Floats:
    """How much of the move from `last_values` to `forecasts` to make, judged from earlier origins alone.

    All are (origins, series), a year ahead from origins a year apart. Half of the move is made without
    evidence; all of it once the panel's right moves outnumber its wrong ones by a standard error; and none in
    the reverse case. A series whose own moves are clearly right makes them whatever the panel's were.
    """
    move, change = forecasts - last_values, outcomes - last_values
    is_tested = np.isfinite(change) & (np.abs(move) > _ROUNDING * np.abs(last_values))
    signs = np.where(is_tested, np.where(move * change > 0, 1.0, -1.0), 0.0)  # a repeated figure is a miss

    regions = independent_regions(is_tested.sum(axis=1))
    mean_sign = safe_divide(signs.sum(axis=1), is_tested.sum(axis=1), 0.0)
    by_panel = (1 + _sign_test(regions * mean_sign, regions)) / 2
    by_own = _sign_test(signs.T, is_tested.T).T - _OWN_LUCK
    return np.maximum(by_panel[:, None], by_own).clip(0, 1)


def _sign_test(margins: Floats, counts: Floats | Bools) -> Floats:
    """(..., origins): the earlier `margins` of right over wrong among `counts` moves, in standard errors."""
    origins = np.arange(margins.shape[-1])
    age = origins - origins[:, None]
    weights = np.triu(_KEPT_A_YEAR ** np.abs(age), 1)  # of each row's origin, as seen from each column's
    return safe_divide(margins @ weights, np.sqrt(counts @ weights**2), 0.0)
