"""Telling rain from other variables by its values, so that its unit and language do not matter."""

import numpy as np

from watercast.arrays import Bools, Floats, ratio


def rain_like(values: Floats) -> Bools:
    """Whether the values up to each time look like rain: mostly next to nothing, with a few bursts.

    Each answer uses only the values up to its own time (the last axis), so `[..., -1]` judges them all.
    """
    seen = np.isfinite(values)
    depth = np.where(seen, np.maximum(values, 0), 0)
    count = seen.cumsum(axis=-1)
    mean = ratio(depth.cumsum(axis=-1), count, 0.0)
    dry = (seen & (depth <= 0.1 * mean)).cumsum(axis=-1)
    negative = (values < 0).cumsum(axis=-1)
    # Wet climates still have a third of their days dry; a gauge's odd negative reading is forgiven.
    return (count > 0) & (dry >= count / 3) & (negative <= 0.01 * count)
