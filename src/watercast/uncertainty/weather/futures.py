"""Equally likely futures of the weather, few enough to run each through the models."""

from collections.abc import Sequence

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, Ints, fillna, mean, resize
from watercast.uncertainty.weather import rain_error
from watercast.uncertainty.weather.outlook import Outlook
from watercast.uncertainty.weather.season import evenly_scattered, season_starts, stretches

WeatherFuture = dict[int, Floats]
"""Values over the horizon, (1 or series, leads), by the position of the covariate."""

_CANDIDATES = 1024  # futures that are drawn, of which an even spread is run
_RAIN_FUTURES = 64  # so that the wettest stands at the 99th percentile
_PAST_ONLY_FUTURES = 20  # for rain that is not known ahead, since every origin of a backtest runs them
_DEMAND_FUTURES = 10  # where the weather only moves demand a little, and has no long tail
_KEPT_DAYS = 120  # of stored rain forecasts that refine their error: a season, as their skill varies with it


def weather_futures(outlooks: Sequence[Outlook], history: History, has_runoff: bool) -> list[WeatherFuture]:
    """The futures of the covariates in `outlooks`. The error of a rain forecast counts only with runoff.

    Each future follows one member of any ensemble, and one stretch of the season's past, in all its
    covariates. Every member is in as many futures as the others.
    """
    horizon = outlooks[0].is_missing.shape[1]
    members = {outlook.index: outlook.members for outlook in outlooks if outlook.members is not None}
    member_count = max(map(len, members.values()), default=1)
    drawn = [
        outlook
        for outlook in outlooks
        if outlook.is_missing.any() or (has_runoff and outlook.has_single_rain_forecast)
    ]
    starts = _starts(drawn, history, horizon)
    draws = {outlook.index: _draws(outlook, history, starts, has_runoff) for outlook in drawn if len(starts)}

    count, chosen = member_count, np.zeros(member_count, int)
    if draws:
        count *= max(_wanted_count(drawn, has_runoff) // member_count, 1)
        # Rain decides a flood, and the other weather decides demand.
        deciding = next((outlook for outlook in drawn if outlook.is_rain == has_runoff), drawn[0])
        chosen = _even_spread(mean(draws[deciding.index], axis=(1, 2)), count)

    def values(index: int, number: int) -> Floats:
        given = history.drivers[index].values[:, history.origin :]
        own = draws[index][chosen[number]] if index in draws else given
        return fillna(members[index][number % len(members[index])], own) if index in members else own

    return [{index: values(index, number) for index in draws.keys() | members} for number in range(count)]


def with_downpour(outlooks: Sequence[Outlook], history: History) -> WeatherFuture:
    """The given rain, with the wettest stretch of the season on top. Empty if there is no such rain."""
    rains, horizon = [outlook for outlook in outlooks if outlook.is_rain], outlooks[0].is_missing.shape[1]
    starts, future = _starts(rains, history, horizon), {}
    for outlook in rains if len(starts) else ():
        values = history.drivers[outlook.index].values
        past = stretches(values, starts, horizon)
        future[outlook.index] = values[:, history.origin :] + past[past.sum(axis=(1, 2)).argmax()]
    return future


def _wanted_count(drawn: Sequence[Outlook], has_runoff: bool) -> int:
    if not has_runoff:
        return _DEMAND_FUTURES
    return _RAIN_FUTURES if all(outlook.covariate.known_ahead for outlook in drawn) else _PAST_ONLY_FUTURES


def _starts(outlooks: Sequence[Outlook], history: History, horizon: int) -> Ints:
    """The first slots of the stretches of the season in which all these covariates are on record."""
    on_record = [outlook.is_recorded for outlook in outlooks if outlook.is_recorded.any()]
    if not on_record:
        return np.zeros(0, int)
    return season_starts(np.all(on_record, axis=0), horizon, history.calendar.day, _CANDIDATES)


def _draws(outlook: Outlook, history: History, starts: Ints, has_runoff: bool) -> Floats:
    """A future of one covariate for each of `starts`: (starts, 1 or series, leads)."""
    values, day = history.drivers[outlook.index].values, history.calendar.day
    given = values[:, history.origin :]
    horizon = given.shape[1]
    past = stretches(values, starts, horizon)
    if not outlook.is_rain:
        # A warm spell lasts, so the past gives only the change from the last day that is known.
        first_missing = int(outlook.is_missing.any(axis=0).argmax())
        last_known_day = stretches(values, starts + first_missing - day, day)
        change = past - last_known_day[..., (np.arange(horizon) - first_missing) % day]
        return given + outlook.is_missing * fillna(change, 0.0)

    rain, first = np.tile(given, (len(starts), 1, 1)), outlook.first_forecast
    if has_runoff and outlook.has_single_rain_forecast:
        error = _rain_error(outlook, history, past)
        rain[..., first:] = error.outcomes(given[:, first:], past[..., first:], day)
    return np.where(outlook.is_missing, past, rain)


def _rain_error(outlook: Outlook, history: History, past: Floats) -> rain_error.RainError:
    """The typical error of a rain forecast, refined by those that a store has kept, one for each day."""
    calendar, horizon = history.calendar, past.shape[-1]
    typical = rain_error.SUB_DAILY if calendar.day > 1 else rain_error.DAILY
    by_day = {
        calendar.slots[vintage.origin] // calendar.day: vintage
        for vintage in outlook.covariate.vintages
        if 0 < history.origin - calendar.slots[vintage.origin] <= _KEPT_DAYS * calendar.day
    }
    if not by_day:
        return typical
    forecasts = np.array([mean(resize(vintage.values, horizon), axis=0) for vintage in by_day.values()])
    slots = np.array([calendar.slots[vintage.origin :][:horizon] for vintage in by_day.values()])
    recorded = history.drivers[outlook.index].values[:, : history.origin].mean(axis=0)
    fallen = resize(np.where(outlook.is_recorded, recorded, np.nan), int(slots.max()) + 1)[slots]
    return typical.refined(np.maximum(forecasts, 0), fallen, past.mean(axis=1), calendar.day)


def _even_spread(sizes: Floats, count: int) -> Ints:
    """The candidates at `count` evenly spaced quantiles of their `sizes`. Any run of them is spread too."""
    quantiles = (evenly_scattered(count).argsort().argsort() + 0.5) / count
    return np.argsort(sizes, kind="stable")[(quantiles * len(sizes)).astype(int)]
