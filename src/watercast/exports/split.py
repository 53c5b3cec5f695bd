"""A flow that follows rain, as the sum of its dry-weather flow and its response to rain.

The runoff model gives a response, and the flow less that response gives a usual dry-weather pattern. A
reading never equals their sum exactly. The remainder is shared between the two parts in proportion to their
error variances: all of it is dry-weather flow in dry weather, and nearly all of it is response in a storm. So
a storm that the model overrates leaves no hole in the dry-weather flow, and the parts always add up.

The part of the response that lasts through dry spells is groundwater: a sewer's seasonal infiltration, or a
river's base flow. It counts as dry-weather flow, since that is what a meter reads in dry weather.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from watercast.cleaning import History, Record
from watercast.core.arrays import (
    Bools,
    Floats,
    fillna,
    linear_reservoir,
    moving_mean,
    resize,
    safe_divide,
    shift,
)
from watercast.core.calendar import Calendar
from watercast.core.panel import Panel
from watercast.core.progress import Tick
from watercast.engine.horizon import clock_slack
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.parallel.workers import Map, over_groups
from watercast.engine.settings import PipelineSettings
from watercast.transforms.views import WeatherAdjuster

_PATTERN_DAYS = 14  # over which a day's weight in the usual pattern falls to 1 / e: it outlasts a wet spell
_GROUNDWATER_DAYS = 21  # a response that lasts so long is groundwater; a large storm's is over in two weeks


@dataclass(frozen=True, eq=False)
class Split:
    """One series, by position from the start of the data to the end of the horizon; NaN where unknown."""

    row: int  # of the panel
    flow: Floats  # the reading, or an estimate where there is none; then the forecast's mean
    median: Floats  # the same, but with the forecast's median
    dry_weather: Floats
    modelled_response: Floats  # of the runoff model alone, which is free of the meter's noise
    is_read: Bools

    @property
    def rain_response(self) -> Floats:
        """The flow less the dry-weather flow."""
        return self.flow - self.dry_weather

    @cached_property
    def median_response(self) -> Floats:
        """The response to the rain as it is forecast. The mean also holds other storms, at other times."""
        return np.maximum(self.median - self.dry_weather, 0)

    def added_response(self, start: int, end: int) -> Floats:
        """The response from `start` to `end`, above what earlier rain had left of it just before.

        That is the lower of the two steps before, as the flow may rise a step ahead of the gauge.
        """
        response = self.median_response
        before = fillna(np.fmin.reduce(response[max(start - 2, 0) : start], initial=np.nan), 0.0)
        return np.maximum(response[start:end] - before, 0)


@dataclass(frozen=True, eq=False)
class _ModelledParts:
    """What the runoff model says of one series, by position."""

    response: Floats
    storminess: Floats  # the size of errors, against 1 in dry weather
    usual_dry_weather: Floats  # NaN before the series starts, and deep in a long gap
    is_read: Bools


def split_flows(
    panel: Panel, settings: PipelineSettings, forecast: OriginForecast, names: Collection[str]
) -> list[Split]:
    """The split of each of `names` whose runoff can be modelled, from what was known at the origin."""
    row_of = {name: row for row, name in enumerate(panel.ids)}
    groups = [group for group in panel.groups() if not set(group.ids).isdisjoint(names)]
    if not groups:
        return []
    origin, end = forecast.origin, forecast.origin + len(forecast.positions)
    calendar = Calendar.of(
        panel.grid, max(end + clock_slack(panel.grid), panel.length) + 1, settings.days_off
    )
    work = partial(_model_group, settings, calendar, origin, end)
    modelled = over_groups(work, groups, settings.jobs, settings.scheduler, "Storms")
    return [
        _split(row_of[name], resize(panel.values[row_of[name]], origin), parts, forecast)
        for by_name in modelled
        for name, parts in by_name.items()
        if name in names
    ]


def _split(row: int, readings: Floats, parts: _ModelledParts, forecast: OriginForecast) -> Split:
    origin, estimate = len(readings), parts.usual_dry_weather + parts.response
    is_read = parts.is_read & np.isfinite(resize(readings, len(estimate)))
    floor = readings[is_read[:origin]].min(initial=0)  # below 0 only for a level, or a flow that reverses
    past = np.where(is_read[:origin], readings, np.maximum(estimate[:origin], floor))
    flow, median = np.r_[past, forecast.distribution.mean[row]], np.r_[past, forecast.median[row]]

    # Rain can reach the meter a step before the gauge logs it, as when the gauge's day ends at 09:00.
    storminess = np.fmax(parts.storminess, shift(parts.storminess, -1))
    # The share is taken of the median. What the mean has beyond that is the chance of a larger storm.
    dry_weather = parts.usual_dry_weather + (median - estimate) / storminess**2
    dry_weather = np.minimum(np.maximum(dry_weather, floor), flow)
    return Split(row, flow, median, dry_weather, parts.response, is_read)


def _model_group(
    settings: PipelineSettings, calendar: Calendar, origin: int, end: int, group: Panel, each: Map, tick: Tick
) -> dict[str, _ModelledParts]:
    """Fit the runoff of a group on all its readings before `origin`. Only series that have one are given."""
    history = Record(group, calendar, find_faults=settings.cleaning).history(
        calendar.origin_slot(origin),
        settings.horizon.slots,
        slack=clock_slack(group.grid),
        window=settings.window.slots if settings.window else None,
    )
    dry = WeatherAdjuster.fit(history, ["dry"], settings.transforms).views(history, level=False)["dry"]
    tick(1)
    if dry.response is None:
        return {}
    groundwater, storminess = _lasting_part(dry.response.flow, calendar), dry.response.storminess
    response, usual = dry.response.flow - groundwater, _usual_dry_weather(dry, storminess) + groundwater
    is_read = resize(history.observed, response.shape[1], False)
    slots = np.minimum(calendar.slots[:end], response.shape[1] - 1)
    return {
        name: _ModelledParts(*(by_slot[row, slots] for by_slot in (response, storminess, usual, is_read)))
        for row, name in enumerate(group.ids)
        if response[row].any()
    }


def _lasting_part(response: Floats, calendar: Calendar) -> Floats:
    """A smooth line under the `response`: the moving mean of its moving minimum."""
    from scipy.ndimage import minimum_filter1d

    half = _GROUNDWATER_DAYS * calendar.day // 2
    return moving_mean(minimum_filter1d(response, 2 * half + 1), half, half)


def _usual_dry_weather(dry: History, storminess: Floats) -> Floats:
    """(series, slots): the mean of `dry` at that time of day, on the days of the same kind before and after.

    Each reading is weighted by its nearness in days, and by the inverse of its error variance.
    """
    calendar, length = dry.calendar, storminess.shape[1]
    days = length // calendar.day + 1

    def by_time_of_day(values: Floats) -> Floats:
        """(series, times of day, days)."""
        return resize(values, days * calendar.day, 0).reshape(len(values), days, -1).swapaxes(1, 2)

    weights = by_time_of_day(dry.observed / storminess[:, : dry.origin] ** 2)
    flows, kinds = by_time_of_day(fillna(dry.values, 0.0)), calendar.kind[:days]
    usual = np.zeros_like(flows)
    for kind in np.unique(kinds):
        own = weights * (kinds == kind)
        usual[..., kinds == kind] = safe_divide(_sum_nearby(own * flows), _sum_nearby(own))[
            ..., kinds == kind
        ]
    on_any_day = safe_divide(_sum_nearby(weights * flows), _sum_nearby(weights))  # for a kind never read
    by_slot = fillna(usual, on_any_day).swapaxes(1, 2).reshape(len(flows), -1)[:, :length]
    is_unknown = resize(np.isnan(dry.values), length, False)
    return np.where(is_unknown, np.nan, by_slot)


def _sum_nearby(by_day: Floats) -> Floats:
    """The sum over the days before and after each, with weights that fall exponentially."""
    backwards = linear_reservoir(by_day[..., ::-1], _PATTERN_DAYS)[..., ::-1]
    return linear_reservoir(by_day, _PATTERN_DAYS) + backwards
