"""HTML and its figures as one compact string, which the page unpacks only when it is shown.

The string is base64, so nothing in it can end the script element that holds it. assets/page.js reads it.
"""

import base64
import json
import zlib
from typing import Any

import numpy as np


def pack(content: Any) -> str:
    """JSON, deflated. NumPy arrays may stand anywhere in `content`."""
    text = json.dumps(content, default=_array, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode(), level=1)).decode()


def _array(values: Any) -> dict[str, Any]:
    if values.dtype.kind == "M":  # seconds from one time to the next, in runs: a regular grid is one run
        steps = values.astype("M8[s]").view(np.int64)
        steps[1:] = np.diff(steps)
        edges = np.ones(len(steps) + 1, bool)
        edges[1:-1] = steps[1:] != steps[:-1]
        (at,) = edges.nonzero()
        return {"seconds": steps[at[:-1]].tolist(), "repeats": (at[1:] - at[:-1]).tolist()}
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    size = max(-low, high)
    # Seven digits are plenty, unless the changes are tiny beside the level, as on a totaliser.
    kind = "f8" if size > 1e30 or high - low < 1e-4 * size else "f4"
    return {"dtype": kind, "bdata": base64.b64encode(values.astype(f"<{kind}").tobytes()).decode()}
