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
        steps = np.diff(values.astype("M8[s]").astype(np.int64), prepend=0)
        starts = np.flatnonzero(np.diff(steps, prepend=np.nan))
        return {"seconds": steps[starts].tolist(), "repeats": np.diff(starts, append=len(steps)).tolist()}
    known = values[np.isfinite(values)]
    size = np.abs(known).max(initial=0)
    # Seven digits are plenty, unless the changes are tiny beside the level, as on a totaliser.
    kind = "f8" if size > 1e30 or (size and np.ptp(known) < 1e-4 * size) else "f4"
    return {"dtype": kind, "bdata": base64.b64encode(values.astype(f"<{kind}").tobytes()).decode()}
