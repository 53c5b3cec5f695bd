"""The engine's view of the data, for the parts of a plan that run outside the pool."""

from collections.abc import Callable, Sequence

import numpy as np

from watercast.cleaning import History, Record
from watercast.core.arrays import Floats
from watercast.core.calendar import Calendar
from watercast.core.panel import Panel
from watercast.engine.settings import PipelineSettings


def from_histories(
    panel: Panel, settings: PipelineSettings, origins: Sequence[int], compute: Callable[[History], Floats]
) -> Floats:
    """`compute` on the history before each of `origins`: (origins, ..., series, horizon)."""
    horizon, window = settings.horizon.slots, settings.window.slots if settings.window else None
    calendar = Calendar.of(panel.grid, panel.length + 2 * horizon + 1, settings.days_off)
    by_group = []
    for group in panel.groups():
        record = Record(group, calendar, find_faults=settings.cleaning)
        histories = (record.history(calendar.origin_slot(each), horizon, window=window) for each in origins)
        by_group.append([compute(history) for history in histories])
    return np.concatenate(by_group, axis=-2)
