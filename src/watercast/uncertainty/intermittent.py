"""Distributions for what is often zero: rain, an on/off pump, an overflow or a dry river.

An error added to the forecast cannot describe these. Their distribution is instead that of the outcomes that
followed the most similar past forecasts (an analogue ensemble), which has its own point mass at zero.
"""

import numpy as np

from watercast.core.arrays import Bools, Floats, safe_divide
from watercast.uncertainty.distribution import Distribution
from watercast.uncertainty.window import CalibrationWindow, independent_share

_OFTEN = 0.5  # the share of zero analogues at which they replace the scaled errors; less did worse on rivers
_LEAST_SAMPLES = 60  # independent ones in a set of analogues, so that its 90% quantile rests on several
_SMALLEST_SHARE = 1 / 6  # of the window in each set
_TELLING_CORRELATION = 0.4  # between the forecasts' ranks and a flow above zero, for the smallest sets
_CLOSEST_SHARE = 0.25  # of a set: so many analogues with the closest forecasts must be mostly zero too
_SETS = 16  # overlapping sets of analogues, from the lowest forecasts to the highest


def with_zeros(distribution: Distribution, window: CalibrationWindow, day: int) -> Distribution:
    """`distribution`, (series, leads), with the analogues' wherever those were mostly zero.

    A forecast above all past ones keeps its distribution, unless the forecasts have told nothing.
    """
    known = np.isfinite(window.errors)
    zeros = (known & (window.outcomes == 0)).sum(axis=(0, 2))
    often_zero = np.flatnonzero(zeros > _OFTEN * _SMALLEST_SHARE * known.sum(axis=(0, 2)))
    if not len(often_zero):
        return distribution
    quantiles, means = distribution.quantiles.copy(), distribution.mean.copy()
    least = round(_LEAST_SAMPLES / independent_share(day, known.shape[-1]))
    for row in often_zero:
        if (window.outcomes[:, row] < 0).any() or not distribution.has_spread[row].any():
            continue
        analogues, usable = _analogues(window.forecasts[:, row], window.outcomes[:, row], least)
        quantiles[:, row, usable], means[row, usable] = analogues.quantiles[:, usable], analogues.mean[usable]
    return Distribution(quantiles, means)


def _analogues(forecasts: Floats, outcomes: Floats, least: int) -> tuple[Distribution, Bools]:
    """For one series, (origins, leads): the analogues of each lead of the last origin, and where they apply.

    Equal forecasts, such as all those of zero, are told apart by their leads.
    """
    keys = forecasts + 1j * np.arange(forecasts.shape[-1])  # complex numbers sort by one part, then the other
    known = np.isfinite(outcomes - forecasts)
    order = np.argsort(keys[known], kind="stable")
    past_keys, past_outcomes = keys[known][order], outcomes[known][order]

    # The less the forecasts have said about the outcomes, the less reason there is to be choosy.
    ranks, flowing = np.linspace(-1, 1, len(order)), (past_outcomes > 0) - np.mean(past_outcomes > 0)
    correlation = safe_divide(ranks @ flowing, np.linalg.norm(ranks) * np.linalg.norm(flowing), 0.0)
    share = np.clip(1 - correlation / _TELLING_CORRELATION, _SMALLEST_SHARE, 1)
    size = min(max(least, round(share * len(order))), len(order))
    starts = np.linspace(0, len(order) - size, _SETS).round().astype(int)
    sets = past_outcomes[starts + np.arange(size)[:, None]]  # (analogues, sets)
    places = np.searchsorted(past_keys, keys[-1])
    nearest = np.abs(places[:, None] - (starts + size / 2)).argmin(axis=1)

    usable = ((sets == 0).mean(axis=0) >= _OFTEN)[nearest]
    if size < len(order):  # a set can hold both a dry river's floods and its many dry days
        count = max(round(_CLOSEST_SHARE * size), 1)
        closest = np.clip(places - count // 2, 0, len(order) - count) + np.arange(count)[:, None]
        usable &= ((past_outcomes[closest] == 0).mean(axis=0) >= _OFTEN) & (
            forecasts[-1] <= past_keys[-1].real
        )
    return Distribution.of_samples(sets)[nearest], usable
