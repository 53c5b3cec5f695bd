"""A series' response to rain, as in a sewer or a river.

As in IHACRES (Jakeman and Hornberger 1993), the share of rain that runs off grows with the ground's wetness
and varies over the year. It then passes through parallel reservoirs:

    runoff = bend(sum over routes and kinds of (weight * routed effective rain))

The bend is that of a sewer which surcharges or spills, and carries ever less of each further drop. It levels
off only if the record shows a ceiling. Otherwise it keeps some or all of its slope, as the record shows, so
a storm beyond the record gives a peak beyond it.

The weights are fitted to the change in flow from a week before, which holds no daily or weekly pattern.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from watercast.analysis.ceilings import ceilings
from watercast.cleaning import History
from watercast.core.arrays import Floats, Ints, linear_reservoir, shift
from watercast.core.calendar import Calendar
from watercast.core.ridge import at_least
from watercast.features.rain import relative_rain, rises_after_rain, usual_rain
from watercast.forecasters.base import Fitted
from watercast.transforms.settings import RunoffSettings

_SEASONS = (1, 1j, -1, -1j)  # turns of the year's cosine, which make it peak in each quarter
_BASE_FLOW_QUANTILE = 0.05
_LEAST_DRY_ERROR = 0.25  # of the mean error, in case a line through the errors starts near zero


@dataclass(frozen=True)
class Bend(Fitted):
    """From routed rain to runoff. The two are equal while they are small beside the `knee`."""

    knee: float  # in the series' unit
    flood_slope: float  # the share of further routed rain that is still carried far beyond the knee

    def __call__(self, routed: Floats) -> Floats:
        return self.flood_slope * routed + (1 - self.flood_slope) * self.knee * np.tanh(routed / self.knee)

    def slope(self, routed: Floats) -> Floats:
        """The runoff that one more unit of routed rain adds."""
        return 1 - (1 - self.flood_slope) * np.tanh(routed / self.knee) ** 2


class _BendFit(NamedTuple):
    """The best weights under one bend, and how they do on the examples."""

    bend: Bend
    weights: Floats
    errors: Floats  # (examples,): absolute, in the change from a week before
    runoff: Floats  # (examples,): the mean of that at the example and a week before


@dataclass(frozen=True, eq=False)
class Runoff(Fitted):
    """How one series follows the rain."""

    series: int
    settings: RunoffSettings
    usual_rain: Floats  # (covariates, series)
    heavy_rain: float  # in one step; what falls beyond it may overflow
    weights: Floats  # (routes, kinds of effective rain)
    bend: Bend
    error_growth: float  # the error that each unit of runoff adds, as a share of the error in dry weather

    @classmethod
    def fit(cls, history: History, series: int, settings: RunoffSettings) -> "Runoff | None":
        """The response of one series; None if rain explains little of it."""
        calendar, usual = history.calendar, usual_rain(history)
        week, year = calendar.season, 365 * calendar.day
        flow = np.where(history.observed[series], history.values[series], np.nan)
        slots = _example_slots(flow, calendar, settings)
        if len(slots) < settings.fewest_examples or not history.shared(rises_after_rain)[series]:
            return None
        rain = relative_rain(history, usual, slice(series, series + 1))[0, : history.origin]

        span = slots[-1] - slots[0] + week
        heavy_rain = float(np.quantile(rain[rain > 0], settings.heavy_quantile))
        effective = _effective_rain(rain, heavy_rain, calendar, settings)
        if span <= year:  # too short to tell the seasons apart
            effective = effective[: -len(_SEASONS)]
        now_and_before = [slots, slots - week]
        routed = np.concatenate(
            [_routed(effective, route, calendar)[:, now_and_before] for route in settings.routes]
        )

        change, recency = flow[slots] - flow[slots - week], 0.5 ** ((history.origin - slots) / year)
        fits = []
        for bend in _possible_bends(flow, calendar, settings):
            weights = _fit_weights(routed, change, recency, bend, settings)
            now, before = bend(np.tensordot(weights, routed, 1))
            fits.append(_BendFit(bend, weights, np.abs(change - now + before), (now + before) / 2))
        # A few storms seldom show a bend, so a straighter line must fit better by more than chance would.
        wet_days = len(np.unique(slots[rain[slots] > 1] // calendar.day))
        doubt = settings.doubt_of_slope / np.sqrt(wet_days + 1)
        bend, weights, errors, runoff = min(
            fits, key=lambda fit: fit.errors @ recency * (1 + doubt * fit.bend.flood_slope)
        )

        by_chance = settings.chance_explained / (wet_days + 1)  # a few wet days can explain much by chance
        if errors.mean() > (settings.most_unexplained - by_chance) * np.abs(change).mean():
            return None
        return cls(
            series=series,
            settings=settings,
            usual_rain=usual,
            heavy_rain=heavy_rain,
            weights=weights.reshape(len(settings.routes), -1),
            bend=bend,
            error_growth=_error_growth(errors, runoff, bend.knee),
        )

    def flow(self, history: History) -> Floats:
        """(slots and horizon,): the runoff, in the series' unit."""
        calendar = history.calendar
        rain = relative_rain(history, self.usual_rain, slice(self.series, self.series + 1))[0]
        effective = _effective_rain(rain, self.heavy_rain, calendar, self.settings)
        inflows = self.weights @ effective[: self.weights.shape[1]]
        routes = zip(inflows, self.settings.routes, strict=True)
        routed = np.sum([_routed(inflow, route, calendar) for inflow, route in routes], axis=0)
        return self.bend(routed)

    def storminess(self, runoff: Floats, calendar: Calendar) -> Floats:
        """The size of errors, against 1 in dry weather. A storm's rise is less sure than its recession."""
        rise = np.maximum(runoff - linear_reservoir(runoff, calendar.day), 0)
        return 1 + self.error_growth * (runoff + self.settings.rise_weight * rise)


def _example_slots(flow: Floats, calendar: Calendar, settings: RunoffSettings) -> Ints:
    """Slots of the last years that have a reading, as does the week before; evenly thinned if too many."""
    slots = np.flatnonzero(np.isfinite(flow - shift(flow, calendar.season)))
    slots = slots[slots >= len(flow) - settings.years * 365 * calendar.day]
    return slots[:: len(slots) // settings.most_examples + 1]


def _effective_rain(rain: Floats, heavy_rain: float, calendar: Calendar, settings: RunoffSettings) -> Floats:
    """(kinds, slots): ways to count the rain that runs off, of which a series takes a positive mixture.

    They are all of it; that which grows only as a root beyond `heavy_rain`; that on wet ground, for each
    memory of wetness; and last, that on long-wet ground in each of the `_SEASONS`.
    """
    on_wet_ground = []
    for hours in settings.wetness_hours:
        recent = linear_reservoir(rain, hours * calendar.day / 24)
        on_wet_ground.append(rain * recent / (recent + settings.half_wet))
    days = np.arange(len(rain) // calendar.day + 1)
    time_of_year = np.exp(2j * np.pi * (days / 365.25)).repeat(calendar.day)[: len(rain)]
    by_season = [on_wet_ground[-1] * (1 + (time_of_year * turn).real) for turn in _SEASONS]
    return np.array([rain, np.minimum(rain, np.sqrt(rain * heavy_rain)), *on_wet_ground, *by_season])


def _routed(flow: Floats, reservoir_hours: tuple[float, ...], calendar: Calendar) -> Floats:
    """`flow` after it has passed through each reservoir in turn."""
    for hours in reservoir_hours:
        flow = linear_reservoir(flow, hours * calendar.day / 24)
    return flow


def _possible_bends(flow: Floats, calendar: Calendar, settings: RunoffSettings) -> list[Bend]:
    """One that levels off at the series' ceiling, if it shows one; else one for each of the flood slopes."""
    base_flow, peak = np.nanquantile(flow, [_BASE_FLOW_QUANTILE, 1]).tolist()
    ceiling = ceilings(flow[None], calendar).item()
    if base_flow < ceiling < np.inf:  # it must be reached, and not only approached
        return [Bend((ceiling - base_flow) * settings.ceiling_margin, 0.0)]
    return [Bend((peak - base_flow) * settings.knee_share, slope) for slope in settings.flood_slopes]


def _fit_weights(
    routed: Floats, change: Floats, recency: Floats, bend: Bend, settings: RunoffSettings
) -> Floats:
    """Non-negative weights for the least absolute error in `change`, by reweighted Gauss-Newton steps.

    `routed` is (weights, 2, examples): the routed rain at each example, and a week before it. The bend
    makes the runoff non-linear in the weights, so each pass fits its tangent at the weights so far.
    """
    weights: Floats = np.zeros(len(routed))
    for _ in range(settings.passes):
        now, before = np.tensordot(weights, routed, 1)
        errors = change - bend(now) + bend(before)
        slopes = routed[:, 0] * bend.slope(now) - routed[:, 1] * bend.slope(before)
        tangent_outcome = errors + weights @ slopes

        floor = settings.error_floor * np.abs(errors).mean() + 1e-300
        weighted = slopes * (recency / np.maximum(np.abs(errors), floor))
        gram = weighted @ slopes.T
        ridge = np.diag(settings.penalty * gram.diagonal() + 1e-9 * gram.trace())
        weights = at_least(np.zeros(len(weights)), gram + ridge, weighted @ tangent_outcome)
    return weights


def _error_growth(errors: Floats, runoff: Floats, scale: float) -> float:
    """The slope over the intercept of a straight line through the absolute `errors`, against the runoff."""
    (dry_error, per_unit), *_ = np.linalg.lstsq(np.column_stack([np.ones(len(runoff)), runoff]), errors)
    return float(max(per_unit, 0) / max(dry_error, _LEAST_DRY_ERROR * errors.mean(), 1e-6 * scale))
