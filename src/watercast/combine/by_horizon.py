"""Weights for forecasts that reach years ahead, from the experts' past errors at about the same lead.

The model that is best for next year is seldom the best for twenty years on. And with one outcome a year,
BOA would need decades to find that out for each series and lead. So errors are shared between nearby leads
and between series. A lead that no outcome has reached yet goes by the shorter ones, with less trust.
The numbers were chosen on the panels that docs/annual.md names.
"""

import numpy as np

from watercast.core.arrays import Floats, Ints, arrived, fillna, linear_reservoir, mean, safe_divide
from watercast.features.growth.pooling import lead_kernel, lead_years

_MEMORY_YEARS = 4  # after which an error counts for 1/e
_LEAD_POWER = 0.8  # errors grow about as this power of the lead, which is taken out before they are shared
_OWN_SHARPNESS, _PANEL_SHARPNESS = 17, 26  # a weight falls as these powers of the error, if fully trusted
_OWN_HALF_TRUST, _PANEL_HALF_TRUST = 4, 1  # years of errors, after which each counts by half
_PRIOR_YEARS = 1  # of the pool's error that each expert starts with, so one lucky year decides nothing


def horizon_weights(
    experts: Floats, outcomes: Floats, priors: Floats, delay: Ints, spacing: int, season: int
) -> Floats:
    """Weights like `experts`, (origins, experts, series, leads), that sum to 1; 0 for an absent expert.

    `outcomes` is (origins, series, leads), and each lead's becomes known `delay` origins late. Origins are
    `spacing` slots apart, and `season` slots make a year. `priors` broadcasts against `experts`.
    """
    years = lead_years(experts.shape[-1], season)
    errors = arrived(np.abs(experts - outcomes[:, None]), delay) / years**_LEAD_POWER
    errors = np.where(priors > 0, errors, np.nan)  # an expert that has no say must not move the others
    is_known = np.isfinite(errors)
    # An expert is compared with the pool on the cells that it forecast, so absence does not flatter it.
    pool_errors = is_known * fillna(mean(errors, axis=1), 0.0)[:, None]

    def remembered(cells: Floats) -> Floats:
        """The sum over the years so far, of which the older ones fade, and over the nearby leads."""
        faded = linear_reservoir(np.moveaxis(cells, 0, -1), _MEMORY_YEARS * season / spacing)
        return _MEMORY_YEARS * np.moveaxis(faded, -1, 0) @ lead_kernel(years)

    error, pool_error, evidence = map(remembered, (fillna(errors, 0.0), pool_errors, is_known * 1.0))

    # An expert's excess is the logarithm of its error over the pool's, trusted as far as there is evidence.
    prior_error = _PRIOR_YEARS * safe_divide(pool_error, evidence, 0.0)
    excess = np.log(safe_divide(error + prior_error, pool_error + prior_error, 1.0))
    own_trust = evidence / (evidence + _OWN_HALF_TRUST)
    own_excess = own_trust * excess

    # The panel's excess is the mean of its series', with one more that shows no difference.
    most_evidence = evidence.max(axis=2, keepdims=True)
    panel_excess = own_excess.sum(axis=2, keepdims=True) / (own_trust.sum(axis=2, keepdims=True) + 1)
    panel_excess *= most_evidence / (most_evidence + _PANEL_HALF_TRUST)

    penalty = _OWN_SHARPNESS * own_excess + _PANEL_SHARPNESS * panel_excess
    weights = priors * np.exp(-penalty) * np.isfinite(experts)
    return safe_divide(weights, weights.sum(axis=1, keepdims=True), 0.0)
