"""The models, and the pools made of them."""

from watercast.forecasters.base import Model, Needs, Predictor
from watercast.forecasters.pools import POOLS, PRESETS
from watercast.forecasters.registry import MODELS, NAIVE, Expert, choose_pool, family

__all__ = [
    "MODELS",
    "NAIVE",
    "POOLS",
    "PRESETS",
    "Expert",
    "Model",
    "Needs",
    "Predictor",
    "choose_pool",
    "family",
]
