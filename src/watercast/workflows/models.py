"""`models`: the models and the presets."""

import pandas as pd

from watercast.forecasters import EXPERTS, PRESETS


def models() -> pd.DataFrame:
    """Each model's name, the presets that hold it, the history it needs, and what it is."""
    rows = [
        {
            "model": name,
            "presets": ", ".join(preset for preset, names in PRESETS.items() if name in names),
            "needs": str(expert.model.needs),
            "description": (type(expert.model).__doc__ or "").splitlines()[0],
        }
        for name, expert in EXPERTS.items()
    ]
    return pd.DataFrame(rows)
