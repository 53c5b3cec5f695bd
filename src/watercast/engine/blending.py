"""The engine's combination and distributions, on forecasts that were made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watercast.core.arrays import Floats, Ints
from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.core.grid import Grid
from watercast.engine.combination import CombinationSettings, combine
from watercast.uncertainty import CalibrationWindow, Distribution, calibrated, forecast_columns
from watercast.uncertainty.window import outcome_delay

_WINDOW = 128  # past origins whose errors give the distribution


@dataclass(frozen=True)
class Blended:
    """At each origin, from the outcomes known by then. Arrays are (origins, series, leads)."""

    columns: dict[str, Floats]  # those of `forecast_columns`
    crps: Floats
    weights: Floats  # (origins, models, series, leads)


def blend(
    experts: Floats,
    outcomes: Floats,
    origins: Ints,
    floors: Floats,
    grid: Grid,
    levels: Sequence[float],
    settings: CombinationSettings,
) -> Blended:
    """Combine `experts`, (origins, models, series, leads), whose `origins` are positions in order.

    `floors`, (origins, series, 1), is the least that each series was known to be able to reach.
    """
    count, models, _, horizon = experts.shape
    spacing = max(int(np.median(np.diff(origins))), 1) if count > 1 else horizon
    targets, delay = origins[:, None] + np.arange(horizon), outcome_delay(horizon, spacing)
    calendar = Calendar.of(grid, 1, DaysOff())

    # The combination takes origins as evenly spaced, so an outcome that it would use too soon is left out.
    first_used_at = np.minimum(np.arange(count)[:, None] + delay, count - 1)
    timely = np.where((targets < origins[first_used_at])[:, None], outcomes, np.nan)
    combined = combine(experts, timely, spacing, np.ones(models), 1.0, calendar, settings)
    forecasts, disagreement = combined.forecasts, combined.disagreement(experts)

    by_origin, next_calibration = [], 0
    for now in range(count):
        floor = np.where(forecasts[now] < 0, -np.inf, floors[now])
        if now in (next_calibration, count - 1):
            past = slice(max(now - _WINDOW - min(delay[-1], 2 * _WINDOW), 0), now + 1)
            known = np.where((targets[past] < origins[now])[:, None], timely[past], np.nan)
            window = CalibrationWindow(forecasts[past], known, spacing, disagreement[past])
            latest = calibrated(window, calendar, floors[now])
            offsets = latest.quantiles - forecasts[now]
            # In a long record one more origin changes little, so the last offsets serve for a few.
            next_calibration = now + min(1 + now // (2 * _WINDOW), _WINDOW // 8)
        distribution = Distribution.around(forecasts[now], offsets).within(floor, np.inf)
        by_origin.append((forecast_columns(distribution, levels), distribution.crps(outcomes[now])))

    columns = {name: np.stack([each[name] for each, _ in by_origin]) for name in by_origin[0][0]}
    return Blended(columns, np.stack([crps for _, crps in by_origin]), combined.weights)
