"""Telling a sewer or a river from a supply district, since a rise means something else there."""

import numpy as np

from watercast.core.arrays import Bools, Floats, fillna, moving_sum, safe_divide, shift
from watercast.monitoring.confounders import Rain
from watercast.monitoring.daily import YEAR_DAYS, DailyFlows


def looks_like_drainage(days: DailyFlows, rain: Rain) -> Bools:
    """(series, days): whether the year before each day was that of a sewer or a river.

    Such a flow floods: on several days it is far above the day before. Either rain is seen to raise it, or
    the floods recede, which takes longer than their rise, so that falling days far outnumber rising ones.
    Demand, bursts and repairs go down as they go up.
    """
    settings = days.settings
    change = fillna(safe_divide(days.level - shift(days.level, 1), days.usual_flow), 0.0)

    def in_year_before(counted: Bools) -> Floats:
        return shift(moving_sum(counted, YEAR_DAYS - 1), 1, 0)

    floods = in_year_before(change > settings.flood_share)
    falls, rises = in_year_before(change < 0), in_year_before(change > 0)
    recedes = falls - rises > settings.recession_deviations * np.sqrt(falls + rises)  # a sign test
    return (floods >= settings.least_floods) & (recedes | rain.responds)
