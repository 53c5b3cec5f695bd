"""`models`: the models and the presets."""

import pandas as pd

from watercast.forecasters import MODELS, POOLS, PRESETS
from watercast.forecasters.registry import settings_of


def models() -> pd.DataFrame:
    """Each model, the data whose default pool holds it, whether `fast` does, its needs and settings."""
    rows = [
        {
            "model": name,
            "default for": ", ".join(cadence for cadence, pool in POOLS.items() if name in pool),
            "fast": "yes" if any(name in pool for pool in PRESETS["fast"].values()) else "",
            "needs": str(model.needs),
            "settings": " ".join(f"{key}={value}" for key, value in settings_of(model).items()),
            "description": (type(model).__doc__ or "").splitlines()[0],
        }
        for name, model in MODELS.items()
    ]
    return pd.DataFrame(rows)
