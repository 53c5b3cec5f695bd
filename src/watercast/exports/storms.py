"""The storms in a record of rain, each with the time over which the flow responded to it.

What counts as rain, and as a storm, is set by the record's own depths, so that any unit and climate will do.
"""

from dataclasses import dataclass

import numpy as np

from watercast.core.arrays import Floats, ceil_divide, fillna
from watercast.core.units import conversion

_DRIZZLE_SHARE = 0.05  # of all the rain: the lightest steps that bring this much between them count as dry
_SHOWER_SHARE = 0.1  # of the rain in wet spells: the lightest spells that bring this much are no storms
# Where the unit is known, these millimetres count whatever their share:
_SURELY_WET = 1.0  # in a step; the climatologists' wet day
_SURELY_A_STORM = 5.0  # in a spell; about twice what roofs and roads hold back
_SPELL_GAP = 6 * 3600  # dry seconds that end a wet spell; the usual choice in urban drainage
_STORM_GAP = 3 * 86_400  # dry seconds that end a storm, however slowly the flow recedes
# Shares of the rise in the modelled response that are still left:
_MOSTLY_RECEDED = (
    0.25  # above this, further rain belongs to the same storm, as its water cannot be told apart
)
_RECEDED = 0.01  # below this, the response is over


@dataclass(frozen=True)
class Storm:
    """Positions. Each end is the first position after what it ends."""

    start: int
    rain_end: int
    response_end: int


def find_storms(
    rain: Floats, rain_unit: str, response: Floats, origin: int, step_seconds: int
) -> list[Storm]:
    """The storms in `rain`, given the modelled `response` to it. Rain before `origin` sets the limits."""
    millimetre = conversion("mm", rain_unit.lower()) or np.inf
    events: list[tuple[int, int]] = []
    for start, end in _heavy_spells(fillna(rain, 0.0), millimetre, origin, step_seconds):
        if events and _continues(*events[-1], start, response, step_seconds):
            start, _ = events.pop()
        events.append((start, end))
    next_starts = [*(start for start, _ in events[1:]), len(rain)]
    return [
        Storm(start, end, _response_end(start, end, next_start, response))
        for (start, end), next_start in zip(events, next_starts, strict=False)
    ]


def _rise(response: Floats, start: int, end: int) -> Floats:
    """The response from `start` to `end`, less what earlier rain had left of it just before."""
    before = response[start - 1] if start else 0.0
    return response[start:end] - before


def _heavy_spells(rain: Floats, millimetre: float, origin: int, step_seconds: int) -> list[tuple[int, int]]:
    """The start and end of each wet spell that is more than a shower. `millimetre` is in the rain's unit."""
    least_wet = min(_least_that_counts(rain[:origin], _DRIZZLE_SHARE), _SURELY_WET * millimetre)
    (wet,) = np.nonzero(rain >= least_wet)
    if not wet.size:
        return []
    is_last = np.r_[np.diff(wet) > ceil_divide(_SPELL_GAP, step_seconds), True]
    starts, ends = wet[np.roll(is_last, 1)], wet[is_last] + 1
    depths = np.array([rain[start:end].sum() for start, end in zip(starts, ends, strict=True)])
    least_storm = min(
        _least_that_counts(depths[starts < origin], _SHOWER_SHARE), _SURELY_A_STORM * millimetre
    )
    is_heavy = depths >= least_storm
    return list(zip(starts[is_heavy].tolist(), ends[is_heavy].tolist(), strict=True))


def _least_that_counts(depths: Floats, share: float) -> float:
    """The largest of `depths` such that all the smaller ones add up to less than `share` of the total."""
    if not depths.any():
        return np.inf
    return float(np.quantile(depths, share, weights=depths, method="inverted_cdf"))


def _continues(start: int, rain_end: int, new_rain: int, response: Floats, step_seconds: int) -> bool:
    """Whether rain at the position `new_rain` belongs to the storm before it."""
    so_far = _rise(response, start, new_rain)
    is_soon = (new_rain - rain_end) * step_seconds < _STORM_GAP
    return bool(is_soon and so_far[-1] > _MOSTLY_RECEDED * max(so_far.max(), 0))


def _response_end(start: int, rain_end: int, next_start: int, response: Floats) -> int:
    """The first position after the rain and the peak at which the response is over, or else `next_start`."""
    own = _rise(response, start, next_start)
    earliest = max(rain_end - start, int(own.argmax()) + 1)
    (over,) = np.nonzero(own[earliest:] <= _RECEDED * own.max())
    return start + earliest + int(over[0]) if over.size else next_start
