"""One regularised regression on growth rates for all the regions.

Growth is the change in a trajectory, less that of the population. So volume follows population unless the
data says otherwise.
"""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, fillna, mean, median, pad, resize, safe_divide, shift
from watercast.core.calendar import Calendar
from watercast.core.ridge import reweighted_ridge, towards_zero
from watercast.features.growth.pooling import independent_regions
from watercast.features.trajectories import DAMPING, Trajectories, driver_values, trajectories_of
from watercast.forecasters.annual.trend import Trend
from watercast.forecasters.base import FitFree, Fitted, Needs

# The inputs are a constant, the mean growth so far, two lags, and then each driver's growth.
_TREND_COLUMNS, _OWN_PAST_COLUMNS, _DRIVER_COLUMNS = slice(0, 2), slice(1, 4), slice(4, None)
# The standard deviations of the coefficients' priors.
_CONSTANT_STD = 0.005  # of growth in a year
_OWN_PAST_STD = 0.3
_ELASTICITY_STD = 0.3
_ERROR_FLOOR = 0.5  # of a series' usual growth: a smaller error gains no more weight
_PASSES = 4  # of reweighting


@dataclass(frozen=True)
class Growth(FitFree, Fitted):
    """Growth regressed on its own past and on the drivers' growth, pooled across series. Its trend fades."""

    needs: ClassVar[Needs] = Trend.needs

    def __call__(self, history: History) -> Floats:
        """Fit on the past, and then predict each step's growth from that of the steps before."""
        trajectories, season = history.shared(trajectories_of), history.calendar.season
        regression, past = history.shared(growth_regression), trajectories.values
        origin, growth = past.shape[1], regression.growth.copy()
        for slot in range(origin, origin + history.horizon):
            inputs = _inputs(growth[:, : slot + 1], regression.drivers[:, : slot + 1], season)[:, -1]
            inputs[:, _TREND_COLUMNS] *= DAMPING ** ((slot - origin) * history.calendar.years_apart / season)
            growth[:, slot] = inputs @ regression.coefficients
        future = past[:, -1:] + (growth + regression.from_population)[:, origin:].cumsum(axis=1)
        return np.where(trajectories.varies, trajectories.restore(future), np.nan)


class GrowthRegression(NamedTuple):
    """The regression and what it was fitted on. Slots run to the horizon."""

    growth: Floats  # (series, slots), less `from_population`; NaN after the origin
    from_population: Floats  # (series, slots): the growth if volume kept step with the population
    drivers: Floats  # (series, slots, drivers): the growth of each
    coefficients: Floats  # of the columns of `_inputs`

    @property
    def from_drivers(self) -> Floats:
        """(series, slots): all the growth that the drivers account for."""
        return self.from_population + self.drivers @ self.coefficients[_DRIVER_COLUMNS]


def growth_regression(history: History) -> GrowthRegression:
    """The regression, fitted on the history."""
    trajectories, season = history.shared(trajectories_of), history.calendar.season
    origin = trajectories.values.shape[1]
    drivers, population = _driver_growth(history, origin + history.horizon)
    from_population = np.where(trajectories.logged, population, 0)
    growth = np.diff(trajectories.values, axis=1, prepend=np.nan)
    growth = resize(growth, origin + history.horizon) - from_population
    coefficients = _fit(_inputs(growth, drivers, season)[:, :origin], growth[:, :origin], history.calendar)
    return GrowthRegression(growth, from_population, drivers, coefficients)


def _driver_growth(history: History, length: int) -> tuple[Floats, Floats]:
    """Each driver's growth, (series, slots, drivers), and the population's alone; 0 where unknown."""
    growth = np.zeros((len(history.values), length, len(history.drivers)))
    for index, driver in enumerate(history.drivers):
        trajectory = Trajectories.of(history.shared(driver_values, driver), history.calendar).values
        growth[..., index] = pad(fillna(np.diff(trajectory, axis=1), 0.0), 1, 0, 0)
    is_population = [driver.population for driver in history.drivers]
    return growth, growth[..., is_population].sum(axis=-1)


def _inputs(growth: Floats, drivers: Floats, season: int) -> Floats:
    """(series, slots, columns). The mean so far begins with two years of no growth, which shrinks it."""
    known = np.isfinite(growth)
    mean_so_far = np.where(known, growth, 0).cumsum(axis=1) / (known.cumsum(axis=1) + 2 * season)
    own = [np.ones_like(growth), shift(mean_so_far, 1), shift(growth, 1), shift(growth, 2)]
    return np.concatenate([fillna(np.stack(own, axis=-1), 0.0), drivers], axis=-1)


def _fit(inputs: Floats, growth: Floats, calendar: Calendar) -> Floats:
    """The posterior mode of the coefficients under Laplace errors.

    Each series is divided by its usual growth, drawn halfway to the median series', to favour steady ones.
    """
    own_size = mean(np.abs(growth))
    size = (own_size + fillna(median(own_size), 0.0))[:, None] / 2 + 1e-4
    known = np.isfinite(growth)
    columns, outcome = safe_divide(inputs, size[..., None])[known].T, safe_divide(growth, size)[known]

    prior_std = np.full(len(columns), _ELASTICITY_STD)
    prior_std[0] = _CONSTANT_STD * calendar.years_apart / calendar.season
    prior_std[_OWN_PAST_COLUMNS] = _OWN_PAST_STD
    region_weight = independent_regions(len(growth)) / len(growth)

    def reweight(errors: Floats) -> Floats:
        return region_weight / np.maximum(errors, _ERROR_FLOOR)

    weights, solve = reweight(np.abs(outcome)), towards_zero(prior_std**-2.0)
    coefficients, _ = reweighted_ridge(
        columns, outcome, weights, solve=solve, reweight=reweight, passes=_PASSES
    )
    feedback = np.abs(coefficients[_OWN_PAST_COLUMNS]).sum()
    coefficients[_OWN_PAST_COLUMNS] /= max(feedback, 1)  # above 1, the recursion could explode
    return coefficients
