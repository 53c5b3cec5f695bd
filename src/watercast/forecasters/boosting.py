"""Gradient boosting across series."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from watercast.arrays import Floats
from watercast.cleaning import History
from watercast.features.design import Design, next_design, past_examples
from watercast.forecasters.base import Needs, Predictor

_HALF_LIFE = 104  # seasons, of an example's weight


@dataclass(frozen=True)
class Boosting:
    """One LightGBM model of all the series' departures from their profiles, with Huber loss."""

    needs: ClassVar[Needs] = Needs(seasons=2, readings=60)
    trees: int = 100

    def fit(self, history: History) -> Predictor:
        """Grow the trees."""
        import lightgbm

        examples = history.shared(past_examples)
        known = np.isfinite(examples.outcome)
        weight = np.broadcast_to(0.5 ** (examples.age / _HALF_LIFE), known.shape)
        settings = {
            "objective": "huber",
            "alpha": 0.7,
            "learning_rate": 0.1,
            "num_leaves": 63,
            "min_data_in_leaf": int(np.clip(known.sum() // 200, 10, 100)),
            "feature_fraction": 0.4,
            "max_bin": 63,
            "bin_construct_sample_cnt": 20000,
            "num_threads": 1,  # the engine runs fits side by side, and results must not depend on the cores
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        data = lightgbm.Dataset(
            _inputs(examples.design)[known], examples.outcome[known], weight=weight[known]
        )
        return partial(_predict, lightgbm.train(settings, data, self.trees))


def _inputs(design: Design) -> Floats:
    return design.splitting.mT


def _predict(booster: Any, history: History) -> Floats:
    design = history.shared(next_design)
    inputs = _inputs(design)
    departure = booster.predict(inputs.reshape(-1, inputs.shape[-1]), num_threads=1)
    return design.base + design.scale * departure.reshape(design.base.shape)
