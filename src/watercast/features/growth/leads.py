"""What the errors at one lead say about another, when a horizon spans years."""

import numpy as np

from watercast.core.arrays import Floats


def lead_years(horizon: int, season: int) -> Floats:
    """Each lead in years. The first counts as a whole year, since a month errs about as much as a year."""
    return 1 + np.arange(horizon) / season


def lead_kernel(years: Floats) -> Floats:
    """(leads, leads): the say of each row's lead at each column's, which sums to 1 over the rows.

    It is the shorter lead over the longer. So the errors at ten years count half at five and at twenty.
    """
    closeness = np.minimum(years[:, None], years) / np.maximum(years[:, None], years)
    return closeness / closeness.sum(axis=0)
