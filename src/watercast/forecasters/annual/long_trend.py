"""Growth that lasts for as long as the series and its panel suggest."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, fillna, mean, safe_divide
from watercast.features.trajectories import Trajectories, trajectories_of
from watercast.forecasters.base import SLOW_STEPS, FitFree, Fitted, Needs

_LEAST_SHARE = 0.5  # of a series' mean size: errors about a forecast near zero are no smaller for that


@dataclass(frozen=True)
class LongTrend(FitFree, Fitted):
    """A trend that lasts or fades, as the series' own record and those of its neighbours suggest."""

    needs: ClassVar[Needs] = Needs(seasons=2, readings=3, learns=False, cadences=SLOW_STEPS)

    def __call__(self, history: History) -> Floats:
        return history.shared(long_trend).median


class Projection(NamedTuple):
    """The first two arrays are (series, horizon)."""

    median: Floats  # in the series' unit
    relative_std: Floats  # of its error, over the median
    clarity: Floats  # (series,): the mean size of the change from the last value, in standard deviations

    @classmethod
    def of(cls, trajectories: Trajectories, horizon: int) -> Self:
        """The outlook of `trajectories` for the `horizon` slots after their end."""
        values, std = (part[:, -horizon:] for part in trajectories.outlook(horizon))
        median = trajectories.restore(values)
        share_of_mean_size = np.fmax(np.abs(median) / trajectories.size, _LEAST_SHARE)
        clarity = mean(safe_divide(np.abs(values - trajectories.values[:, -1:]), std))
        return cls(median, std / np.where(trajectories.logged, 1, share_of_mean_size), fillna(clarity, 0.0))


def long_trend(history: History) -> Projection:
    """The projection of the history's series, without regard to any driver."""
    return Projection.of(history.shared(trajectories_of), history.horizon)
