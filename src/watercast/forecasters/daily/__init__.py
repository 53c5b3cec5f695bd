"""The models made for daily data, and its default pool."""

from watercast.forecasters.base import Model

MODELS: dict[str, Model] = {}
POOL = {"naive": 0.005, "profile": 0.015, "ar": 0.25, "linear": 0.07, "boosting": 0.36, "network": 0.3}
SLOW: tuple[str, ...] = ()  # those of MODELS that the preset `fast` leaves out
