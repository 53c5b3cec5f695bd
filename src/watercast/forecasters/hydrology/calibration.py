"""Finding a catchment's parameters from its weather and flow.

The search is Levenberg and Marquardt's, on the absolute errors, with a prior for each parameter. The priors
keep a short record from giving a strange catchment, and hardly matter in a long one. All the simulations of
an iteration run side by side, and ten iterations usually do, where a global search takes thousands of runs.

Parameters are searched as *scores*: their distances from the prior's centre, in its standard deviations.
Arrays of scores are (parameters, runs).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from watercast.core.arrays import Floats, mean
from watercast.forecasters.hydrology.catchment import Catchment, in_pieces, warmed_up
from watercast.forecasters.hydrology.flows import LOW_FLOW
from watercast.forecasters.hydrology.settings import SearchSettings
from watercast.forecasters.hydrology.weather import Weather


class _Prior(NamedTuple):
    centre: float
    spread: float  # a standard deviation; of the logarithm, if the parameter is positive
    positive: bool = True
    highest: float = np.inf


# The exchange is only ever a gain, since GR4J's loss grows with the routing store, and so could turn more
# rain into less flow. `flow_per_depth` and `steady_flow` take the losses instead.
_PRIORS = {
    "soil_capacity": _Prior(300, 1.0),
    "exchange": _Prior(0.001, 2.0, highest=0.1),
    "routing_capacity": _Prior(70, 1.3),
    "time_base": _Prior(1.0, 1.0, highest=10),
    "paved_share": _Prior(0.01, 2.0, highest=3),
    "paved_days": _Prior(0.3, 1.2),
    "evaporation": _Prior(2.0, 0.5),
    "evaporation_per_degree": _Prior(0.07, 0.04, positive=False),
    "evaporation_cosine": _Prior(0, 0.5, positive=False),
    "evaporation_sine": _Prior(0, 0.5, positive=False),
    "freezing_point": _Prior(0, 3, positive=False),
    "band_spread": _Prior(2.7, 0.6),
    "melt_factor": _Prior(3.0, 0.5),
    "flow_per_depth": _Prior(0.8, 1.5),
    "flow_power": _Prior(0.97, 0.3, highest=1),  # but see `_Target.priors`
    "steady_flow": _Prior(0, 0.4, positive=False),
}
# Kinds of catchment, as scores. The search starts from the one that fits best.
_KINDS: tuple[dict[str, float], ...] = (
    {},
    {"freezing_point": 2},  # higher than its thermometer
    {"soil_capacity": 1.2, "routing_capacity": 1.2},  # fed by groundwater
    {"routing_capacity": -1, "time_base": 1.2},  # large
    {"routing_capacity": -1, "evaporation": 2},  # arid
    {"time_base": -2, "paved_share": 1.2, "steady_flow": 1.5},  # a sewer
    {"time_base": -2, "paved_share": 2, "evaporation": 1, "steady_flow": 2},  # a tight one
)
# The steps that each iteration tries, as (damping, length). Reweighting shortens steps, so some are
# stretched.
_STEPS = ((0, 2.5), (0, 1), (0, 0.4), (10, 2), (10, 1), (100, 1.5), (1000, 1), (10_000, 1))
_OFTEN_DRY, _SEARCHES_IF_DRY = 0.1, 4  # the share of steps without flow, and the kinds to start from then
_STEADY_QUANTILE = 0.05
_BEND_IF_STEADY = 0.7  # times the steady share, is taken off the flow's likely power
_LONGEST_STEP = 1.5  # in any score
_NUDGE = 0.01  # of a score, for the slopes


def calibrate(weather: Weather, flow: Floats, settings: SearchSettings) -> Catchment | None:
    """The catchment that best turns the `weather` into the `flow`, (steps,), which is NaN where unknown.

    None if it explains too little: no more than its many parameters could by chance.
    """
    target = _Target(weather, flow, float(weather.temperature.mean()), settings)
    # While a simulated river is dry its error has no slope, which gives the cost several valleys.
    searches = _SEARCHES_IF_DRY if (flow == 0).mean() > _OFTEN_DRY else 1
    starts = target.starting_scores()
    best_starts = starts[:, np.argsort(target.costs(starts))[:searches]]
    scores, _ = target.best_of(np.column_stack([target.search(start) for start in best_starts.T]))

    steady = np.full((len(flow), 1), mean(flow))
    unexplained = np.abs(target.errors(scores[:, None])).mean() / np.abs(target.errors_of(steady)).mean()
    if unexplained > settings.most_unexplained - settings.chance_explained / target.samples:
        return None
    return target.catchment(scores[:, None])


@dataclass(frozen=True)
class _Target:
    """The flow to match, and what it costs to miss it."""

    weather: Weather
    flow: Floats
    mean_temperature: float
    settings: SearchSettings

    @property
    def samples(self) -> float:
        """The number of independent errors."""
        return np.isfinite(self.flow).sum() / self.weather.steps_a_day / self.settings.days_a_sample

    @cached_property
    def priors(self) -> dict[str, _Prior]:
        """The more of a flow is steady, the likelier it is a sewer's, which bends in a large storm.

        A short record has seen no storm large enough to show that.
        """
        steady_share = np.nanquantile(self.flow, _STEADY_QUANTILE) / mean(self.flow)
        power = _PRIORS["flow_power"].centre - _BEND_IF_STEADY * min(float(steady_share), 1)
        return _PRIORS | {"flow_power": _PRIORS["flow_power"]._replace(centre=power)}

    def catchment(self, scores: Floats) -> Catchment:
        """The parameters that `scores` stand for."""
        values = {}
        for (name, prior), score in zip(self.priors.items(), scores, strict=True):
            distance = prior.spread * score
            value = prior.centre * np.exp(distance) if prior.positive else prior.centre + distance
            values[name] = np.minimum(value, prior.highest)
        return Catchment(mean_temperature=np.array([self.mean_temperature]), **values)

    def simulated(self, catchment: Catchment) -> Floats:
        """(steps, runs): the flow, in single precision, which is enough for the errors."""
        pieces = in_pieces(catchment, self.weather, warmed_up(catchment, self.weather))
        return np.concatenate([piece.flow for piece in pieces], dtype=np.float32)

    def errors(self, scores: Floats) -> Floats:
        """(known steps, runs): those of the catchments that `scores` stand for."""
        return self.errors_of(np.maximum(self.simulated(self.catchment(scores)), 0))

    def errors_of(self, simulated: Floats) -> Floats:
        """(known steps, runs): the errors in a power of the flow, less most of those a few days before."""
        settings = self.settings
        read = self.flow[:, None].astype(np.float32)
        errors = (simulated + LOW_FLOW) ** settings.power - (read + LOW_FLOW) ** settings.power
        lag = settings.lasting_days * self.weather.steps_a_day
        earlier = np.where(np.isnan(read[:-lag]), 0, errors[:-lag])
        return (errors[lag:] - settings.lasting_share * earlier)[np.isfinite(self.flow[lag:])]

    def costs(self, scores: Floats) -> Floats:
        """(runs,): the negative log posterior, for Laplace errors."""
        mean_errors = np.abs(self.errors(scores)).mean(axis=0, dtype=float) + 1e-12
        return self.samples * np.log(mean_errors) + (scores**2).sum(axis=0) / 2

    def best_of(self, scores: Floats) -> tuple[Floats, float]:
        """The run of least cost, and that cost."""
        costs = self.costs(scores)
        return scores[:, costs.argmin()], costs.min()

    def search(self, scores: Floats) -> Floats:
        """The scores at which the cost stops falling, from these, (parameters,)."""
        cost = np.inf
        for _ in range(self.settings.most_iterations):
            better_scores, lower_cost = self.best_of(self.steps_from(scores))
            gain = cost - lower_cost
            if gain > 0:
                scores, cost = better_scores, lower_cost
            if gain < self.settings.tolerance * self.samples:
                break
        return scores

    def starting_scores(self) -> Floats:
        """Each of the `_KINDS`, with the area that gives the right mean flow."""
        scores = np.array([[kind.get(name, 0.0) for kind in _KINDS] for name in _PRIORS])
        catchment = self.catchment(scores)
        runoff = self.simulated(replace(catchment, steady_flow=np.zeros(1)))[np.isfinite(self.flow)]
        shortfall = np.maximum(mean(self.flow) - catchment.steady_flow, LOW_FLOW) / runoff.mean(axis=0)
        scores[list(_PRIORS).index("flow_per_depth")] = np.log(shortfall) / _PRIORS["flow_per_depth"].spread
        return scores

    def steps_from(self, scores: Floats) -> Floats:
        """Where each of the `_STEPS` leads from `scores`, (parameters,), along the errors' tangents."""
        identity = np.eye(len(scores))
        around = self.errors(np.column_stack([scores, scores[:, None] + _NUDGE * identity]))
        errors, slopes = around[:, 0], (around[:, 1:] - around[:, :1]) / _NUDGE

        # Dividing a squared error by its size makes it an absolute one.
        mean_error = np.abs(errors).mean() + 1e-12
        sizes = np.maximum(np.abs(errors), self.settings.error_floor * mean_error)
        weighted = slopes.T * (self.samples / (len(errors) * mean_error * sizes))
        curvature, gradient = weighted @ slopes + identity, weighted @ errors + scores

        steps = np.column_stack(
            [
                -length * np.linalg.solve(curvature + damping * identity, gradient)
                for damping, length in _STEPS
            ]
        )
        return scores[:, None] + steps / np.maximum(np.abs(steps).max(axis=0) / _LONGEST_STEP, 1)
