"""The structure indicators of Lee, Kim, Shin, Kim and Shin (2026), along the last axis.

These definitions are the ones that reproduce that paper's Table 6.
"""

import numpy as np

from watercast.arrays import Floats, mean, ratio

STRONG = 0.5  # the autocorrelation that divides the paper's regions: -0.04 against 0.78 or more


def autocorrelation(values: Floats) -> Floats:
    """Pearson's correlation of the series with itself one step earlier; it needs three pairs."""
    both = 0 * (values[..., 1:] + values[..., :-1])  # NaN unless both are known
    now, before = (part + both - mean(part + both)[..., None] for part in (values[..., 1:], values[..., :-1]))
    spread = np.sqrt(mean(now**2) * mean(before**2))
    varies = (np.isfinite(both).sum(axis=-1) >= 3) & (spread > 1e-24 * mean(values**2))
    return ratio(mean(now * before), spread * varies)


def change_rate(values: Floats) -> Floats:
    """The mean size of a step's change relative to the value before it. Steps from zero are left out."""
    return mean(ratio(np.abs(np.diff(values)), np.abs(values[..., :-1])))


def cv(values: Floats) -> Floats:
    """The sample standard deviation over the mean."""
    centre, count = mean(values), np.isfinite(values).sum(axis=-1)
    return ratio(np.sqrt(mean((values - centre[..., None]) ** 2) * ratio(count, count - 1)), np.abs(centre))
