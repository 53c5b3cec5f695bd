"""The models, and the pools made of them."""

from watercast.forecasters.base import Model, Needs, Predictor
from watercast.forecasters.registry import EXPERTS, NAIVE, PRESETS, Expert, choose_pool

__all__ = ["EXPERTS", "NAIVE", "PRESETS", "Expert", "Model", "Needs", "Predictor", "choose_pool"]
