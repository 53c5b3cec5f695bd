"""Adding a model to a combination at a fixed weight, where past origins would cost too much to replay."""

import numpy as np

from watercast.core.arrays import Floats, fillna, safe_divide


def limited_weight(weight: Floats, own: Floats, combined: Floats, usual_error: Floats) -> Floats:
    """The weight that a model's `own` forecast gets against the `combined` one; all are (series, leads).

    The model has no past errors to vouch for it. So it gets less than `weight` wherever it would otherwise
    move the forecast by more than the combination's `usual_error`, which is NaN if none is known. Where only
    one of the two has a forecast, that one has all the weight.
    """
    most = fillna(safe_divide(usual_error, np.abs(own - combined)), np.inf)
    return np.select([np.isnan(own), np.isnan(combined)], [0.0, 1.0], np.minimum(weight, most))
