"""The distribution of an outcome over equally likely futures of the weather."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints, ceil_divide, safe_divide
from watercast.uncertainty.distribution import MEDIAN, Distribution

_SAMPLES = 1024  # outcomes from which the quantiles are read, so that five lie beyond the 99.5th percentile
_ANCHOR_QUANTILES = (0, 0.5, 0.85, 1)  # of the futures' flows, which are skewed towards floods


def anchor_futures(flows: Floats) -> Ints:
    """Which future is each *anchor* at each series and lead: (anchors, series, leads), by rising flow.

    The models err more in a flood than in dry weather, so each future has its own spread. That is worked out
    for the anchors, and interpolated by flow for the rest. `flows` is (futures, series, leads).
    """
    ranks = np.round(np.array(_ANCHOR_QUANTILES) * (len(flows) - 1)).astype(int)
    return np.argsort(flows, axis=0, kind="stable")[ranks]


@dataclass(frozen=True, eq=False)
class WeatherMixture:
    """An outcome as the models' flow under one of the futures, plus the models' own error at that flow."""

    given_weather: Distribution  # (series, steps): if the weather were as the models were given it
    flows: Floats  # (futures, series, steps): the combined forecast under each future
    anchors: Sequence[Distribution]  # the outcome under each of the `anchor_futures`
    is_mixed: Bools  # (series,): whether the futures count; if not, the outcome is `given_weather`
    keeps_median: Bools  # (series, steps): where the futures only widen `given_weather`
    floor: Floats  # (series, 1)
    ceiling: Floats

    @cached_property
    def distribution(self) -> Distribution:
        """The distribution that is issued."""
        mixed, given = self._over_futures, self.given_weather
        widened = given.quantiles.copy()
        widened[:MEDIAN] = np.minimum(widened, mixed.quantiles)[:MEDIAN]
        widened[MEDIAN + 1 :] = np.maximum(widened, mixed.quantiles)[MEDIAN + 1 :]
        issued = mixed.with_quantiles(widened).where(self.keeps_median, mixed)
        return issued.within(self.floor, self.ceiling).where(self._is_affected, given)

    def paths(self, probabilities: Floats) -> Floats:
        """Sample paths, (paths, series, steps), that follow the futures in turn, each for its whole length.

        `probabilities`, of the same shape, place each path among the models' own errors.
        """
        outcomes = self._outcomes(probabilities, slice(None))
        same_quantile = _interpolated(outcomes, self._over_futures.quantiles, self.distribution.quantiles)
        outcomes = np.where(self.keeps_median, same_quantile, outcomes)
        return np.where(self._is_affected, outcomes, self.given_weather.draw(probabilities))

    @cached_property
    def _is_affected(self) -> Bools:
        differs = (self.flows != self.given_weather.median).any(axis=0)
        return self.is_mixed[:, None] & differs & self.given_weather.has_spread

    @cached_property
    def _anchor_flows(self) -> Floats:
        return np.take_along_axis(self.flows, anchor_futures(self.flows), axis=0)

    @cached_property
    def _over_futures(self) -> Distribution:
        """The mixture itself. It is sampled a series at a time, which bounds the memory."""
        count = len(self.flows) * ceil_divide(_SAMPLES, len(self.flows))
        probabilities = ((np.arange(count) + 0.5) / count)[:, None, None]
        quantiles = self.given_weather.quantiles.copy()
        for row in np.flatnonzero(self.is_mixed):
            rows = slice(row, row + 1)
            quantiles[:, rows] = Distribution.of_samples(self._outcomes(probabilities, rows)).quantiles
        means = _interpolated(self.flows, self._anchor_flows, [anchor.mean for anchor in self.anchors])
        return Distribution(quantiles, means.mean(axis=0))

    def _outcomes(self, probabilities: Floats, rows: slice) -> Floats:
        flows = self.flows[np.arange(len(probabilities)) % len(self.flows), rows]
        at_anchors = [anchor[rows].draw(probabilities) for anchor in self.anchors]
        return _interpolated(flows, self._anchor_flows[:, rows], at_anchors)


def _interpolated(values: Floats, knots: Floats, heights: Floats | Sequence[Floats]) -> Floats:
    """As `np.interp`, but each cell has its own rising `knots` and their `heights`, along the first axis."""
    result = heights[0]
    for upper in range(1, len(knots)):
        share = safe_divide(values - knots[upper - 1], knots[upper] - knots[upper - 1], 0.0).clip(0, 1)
        share = np.where(values > knots[upper], 1.0, share)  # also past two equal knots
        result = result + share * (heights[upper] - heights[upper - 1])
    return result
