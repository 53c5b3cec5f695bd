"""Gradient boosting across series."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats
from watercast.features.design import Design, next_design, past_examples
from watercast.forecasters.base import Fitted, Needs
from watercast.forecasters.regression.gradient_trees import GrownTrees, grow
from watercast.forecasters.regression.linear import FittedLinear, fit_linear
from watercast.forecasters.tuning import BoostingSettings

_FOR_SPEED = {"bin_construct_sample_cnt": 4000, "is_enable_sparse": False, "enable_bundle": False}


@dataclass(frozen=True)
class Boosting:
    """One LightGBM model for all the series, with Huber loss, that starts from the linear model."""

    needs: ClassVar[Needs] = Needs(seasons=2, readings=60, view="neutral")
    trees: int = 50
    tuning: BoostingSettings = field(default_factory=BoostingSettings)

    def fit(self, history: History) -> "FittedBoosting | FittedLinear":
        """Grow the trees. The linear start lets them follow a departure larger than any in the past."""
        tuning = self.tuning
        examples, linear = history.shared(past_examples), history.shared(fit_linear, tuning.linear)
        known = np.isfinite(examples.outcome)
        if not known.any():
            return linear
        sampled = known & (np.random.default_rng(0).random(known.shape) < tuning.examples / known.sum())
        settings = {
            "objective": "huber",
            "alpha": tuning.huber_threshold,
            "learning_rate": tuning.learning_rate,
            "num_leaves": tuning.leaves,
            "min_data_in_leaf": int(
                np.clip(sampled.sum() // tuning.examples_per_leaf_row, *tuning.leaf_rows)
            ),
            "feature_fraction": tuning.feature_share,
            "max_bin": tuning.bins,
        }
        departure = linear.departure(examples.design)
        inputs = _inputs(examples.design, departure)
        residuals = examples.outcome - tuning.linear_share * departure
        booster = grow(inputs[sampled], residuals[sampled], self.trees, settings | _FOR_SPEED)
        return FittedBoosting(linear, tuning.linear_share, GrownTrees.of(booster))


@dataclass(frozen=True)
class FittedBoosting(Fitted):
    """A share of the linear model's departure, plus the trees' prediction of the rest."""

    linear: FittedLinear
    linear_share: float
    trees: GrownTrees

    def __call__(self, history: History) -> Floats:
        design = history.shared(next_design)
        departure = self.linear.departure(design)
        return design.forecast(self.linear_share * departure + self.trees.predict(_inputs(design, departure)))


def _inputs(design: Design, linear_departure: Floats) -> Floats:
    """(series, rows, columns): the design's columns for trees, and the linear model's departure."""
    return np.concatenate([design.splitting, linear_departure[:, None]], axis=1).mT
