"""What the errors at one lead, or in one region, say about another, when a horizon spans years."""

import numpy as np

from watercast.core.arrays import Floats

_INDEPENDENT_UP_TO = 4  # regions


def independent_regions(count: Floats | int) -> Floats:
    """How many independent regions `count` are worth. They share each year's shocks, so 100 count as 20."""
    return np.minimum(count, np.sqrt(_INDEPENDENT_UP_TO * count))


def lead_years(horizon: int, season: int) -> Floats:
    """Each lead in years. The first counts as a whole year, since a month errs about as much as a year."""
    return 1 + np.arange(horizon) / season


def lead_kernel(years: Floats) -> Floats:
    """(leads, leads): the say of each row's lead at each column's, which sums to 1 over the rows.

    It is the shorter lead over the longer. So the errors at ten years count half at five and at twenty.
    """
    closeness = np.minimum(years[:, None], years) / np.maximum(years[:, None], years)
    return closeness / closeness.sum(axis=0)
