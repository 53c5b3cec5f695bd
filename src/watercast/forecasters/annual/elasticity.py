"""The drivers' effect, and a lasting trend in what they do not explain."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats
from watercast.features.trajectories import trajectories_of
from watercast.forecasters.annual.growth import growth_regression
from watercast.forecasters.annual.long_trend import LongTrend
from watercast.forecasters.base import FitFree, Fitted, Needs


@dataclass(frozen=True)
class Elasticity(FitFree, Fitted):
    """The drivers' growth times elasticities that the series share, and the long trend of the rest."""

    needs: ClassVar[Needs] = replace(LongTrend.needs, drivers="any")

    def __call__(self, history: History) -> Floats:
        trajectories = history.shared(trajectories_of)
        origin = trajectories.known.shape[1]
        effect = history.shared(growth_regression).from_drivers.cumsum(axis=1)
        rest = replace(trajectories, known=trajectories.known - effect[:, :origin])
        future = (rest.outlook(history.horizon).values + effect)[:, origin:]
        return np.where(trajectories.varies, trajectories.restore(future), np.nan)
