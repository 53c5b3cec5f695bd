"""The presets: the models of each for each kind of data, with their weights before anything is learned."""

from typing import Literal

from watercast.core.grid import Cadence
from watercast.forecasters.papers import preset

Pools = dict[Cadence, dict[str, float]]

POOLS: Pools = {
    "sub-daily": {
        "naive": 0.005,
        "profile": 0.005,
        "ar": 0.11,
        "linear": 0.13,
        "network": 0.28,
        "similar-days": 0.47,
        "gr4j": 0.25,
        "gr4j-network": 0.6,
    },
    # The KZ models lead on weather, boosting on years of demand, and similar-days on shorter records.
    "daily": {
        "naive": 0.005,
        "persistence": 0.01,
        "profile": 0.015,
        "linear": 0.08,
        "boosting": 0.19,
        "similar-days": 0.22,
        "kz-linear": 0.15,
        "kz-boosting": 0.24,
        "kz-sum": 0.09,
        "gr4j": 0.25,
        "gr4j-network": 1.1,
    },
    # Not naive: for a year after a break it is wrong by the break's whole size, and it adds little otherwise.
    "monthly": {"climatology": 0.25, "structural": 0.75},
    "annual": {
        "naive": 0.1,
        "trend": 0.1,
        "long-trend": 0.22,
        "growth": 0.4,
        "elasticity": 0.07,
        "per-head": 0.06,
        "unit-load": 0.05,
    },
}
Needed = Literal["always", "where rain drives", "unless rain drives"]
# When a preset runs each of its models, if not always. On a year or more of daily rivers and sewers, those
# that run "unless rain drives" add nothing to the water balance, and would take most of the time.
NEEDED: dict[str, Needed] = {
    "gr4j": "where rain drives",
    "gr4j-network": "where rain drives",
    "profile": "unless rain drives",
    "boosting": "unless rain drives",
    "kz-linear": "unless rain drives",
    "similar-days": "unless rain drives",
    "kz-boosting": "unless rain drives",
    "kz-sum": "unless rain drives",
    "chronos": "unless rain drives",
}
# A preset's models that cost too much to run at past origins. On development origins of nine sets of demand,
# weights of 0.2 and 0.3 did about as well, and 0.4 a little worse.
FIXED_WEIGHTS = {"chronos": 0.3}

_SLOW = ("boosting", "kz-boosting", "gr4j-network")  # left out of the preset `fast`
PRESETS: dict[str, Pools] = {
    "fast": {
        cadence: {name: prior for name, prior in pool.items() if name not in _SLOW}
        for cadence, pool in POOLS.items()
    }
    | {
        "sub-daily": {
            "naive": 0.005,
            "profile": 0.005,
            "ar": 0.12,
            "linear": 0.34,
            "similar-days": 0.53,
            "gr4j": 0.6,
        }
    },
    "default": POOLS,
    "best": POOLS
    | {
        "sub-daily": POOLS["sub-daily"] | {"boosting": 0.2, "chronos": 0.55},
        "daily": POOLS["daily"] | {"chronos": 0.5},
    },
    "paper": preset.POOLS,
}
