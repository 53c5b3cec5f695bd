"""Taking slips and breaks out of a record: a wrong unit, a merger, a new meter.

A model of ordinary variation would take one such jump as a sign that the series may do anything.
"""

import numpy as np

from watercast.core.arrays import Floats, mean, median, windows
from watercast.forecasters.monthly.seasons import usual_values, usual_year, without_gaps

# A jump is this many times the change that the series makes about once a year. So a flashy river has none,
# and nor has a resort that shuts each winter.
_JUMP_SIZE = 4
_SLOTS_PER_LARGE_CHANGE = 8  # at the least; in quarterly data, once a year would be an ordinary change
_LONGEST_SLIP = 2  # slots; a jump that lasts longer is a break
_YEARS_FOR_JUMPS = 2  # with fewer, a jump may be the season's own
_YEARS_FOR_SEASON = 3  # with fewer, the median of a time of year would hold a part of any jump
_NEAR_ZERO = 1e-6  # of the median size. Above it arcsinh is a logarithm, and yet it takes zeros and signs


def without_jumps(values: Floats, season: int) -> Floats:
    """`values`, (series, slots), with slips replaced, and all before a break scaled to the level after it.

    A jump in the last slot counts as a slip, unless it returns to the usual level. Gaps are filled too.
    """
    filled = without_gaps(values, season)
    lengths = np.isfinite(filled).sum(axis=1)
    for length in np.unique(lengths[lengths >= _YEARS_FOR_JUMPS * season]):
        rows = lengths == length
        filled[rows, -length:] = _of_equal_length(filled[rows, -length:], season)
    return filled


def _of_equal_length(values: Floats, season: int) -> Floats:
    unit = _NEAR_ZERO * np.nan_to_num(median(np.where(values != 0, np.abs(values), np.nan)), nan=1)[:, None]
    logs = np.arcsinh(values / unit)
    seasonal = _seasonal(logs, season)
    adjusted = logs - seasonal
    repaired = _repaired(adjusted, least_jump=_JUMP_SIZE * _yearly_change(adjusted, season))
    # Sudden rises that fade slowly, taken for breaks, would pile up. A true repair makes a series steadier.
    is_steadier = repaired.std(axis=1, keepdims=True) < adjusted.std(axis=1, keepdims=True)
    return np.where(is_steadier, unit * np.sinh(np.where(is_steadier, repaired + seasonal, 0)), values)


def _seasonal(logs: Floats, season: int) -> Floats:
    """The season, like `logs`, from the median change at each time of year, which no break disturbs."""
    if logs.shape[1] <= _YEARS_FOR_SEASON * season:
        return np.zeros_like(logs)
    changes = np.diff(logs, axis=1, prepend=np.nan)
    growth = mean(usual_year(changes, season))[:, None]
    return (usual_values(changes, season) - growth).cumsum(axis=1)


def _yearly_change(logs: Floats, season: int) -> Floats:
    """(series, 1): the size of change that is reached once a year, besides the two jumps of one slip."""
    largest_first = -np.sort(-np.abs(np.diff(logs, axis=1)), axis=1)
    slots = logs.shape[1]
    rank = min(slots // season + 1, max(slots // _SLOTS_PER_LARGE_CHANGE, 2))
    return largest_first[:, rank, None]


def _repaired(logs: Floats, least_jump: Floats) -> Floats:
    nearby = median(windows(logs, _LONGEST_SLIP, _LONGEST_SLIP))
    is_unusual = np.abs(logs - median(logs)[:, None]) > least_jump
    logs = np.where(is_unusual & (np.abs(logs - nearby) > least_jump), nearby, logs)

    changes = np.diff(logs, axis=1, prepend=logs[:, :1])
    breaks_so_far = np.where(np.abs(changes) > least_jump, changes, 0).cumsum(axis=1)
    return logs + breaks_so_far[:, -1:] - breaks_so_far
