"""A forecast's distribution, from how the same method erred at past origins."""

from dataclasses import replace

import numpy as np

from watercast.core.arrays import Floats
from watercast.core.calendar import Calendar
from watercast.uncertainty.distribution import Distribution
from watercast.uncertainty.intermittent import with_zeros
from watercast.uncertainty.long_range import long_range_quantiles
from watercast.uncertainty.pooled import pooled_quantiles
from watercast.uncertainty.scaled import scaled_quantiles
from watercast.uncertainty.window import CalibrationWindow


def calibrated(
    window: CalibrationWindow,
    calendar: Calendar,
    floor: Floats,
    ceiling: Floats | float = np.inf,
    silent: Floats | float = 0.0,
) -> Distribution:
    """The distribution of each series and lead at the window's last origin.

    `floor`, `ceiling` and `silent`, the slots since the last real reading, are (series, 1). The result may
    still reach beyond the first two, so that more can be added to it: see `Distribution.within`.
    """
    window = replace(window, forecasts=np.minimum(window.forecasts, ceiling))
    if window.growth_std is not None:
        errors = long_range_quantiles(window, window.growth_std, calendar)
    elif calendar.step.cadence in ("monthly", "annual"):
        errors = pooled_quantiles(window.errors, window.forecasts, calendar.season, window.spacing)
    else:
        window = window.without_lasting_shifts(calendar.season)
        errors = scaled_quantiles(window, calendar.day, floor == 0, np.asarray(silent))
    distribution = Distribution.around(window.forecasts[-1], errors)
    return distribution if calendar.season == 1 else with_zeros(distribution, window, calendar.day)
