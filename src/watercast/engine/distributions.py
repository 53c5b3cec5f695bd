"""The distribution that is issued: past errors, and what is known of the series' state at the origin."""

import numpy as np

from watercast.core.arrays import Floats, fillna, safe_divide
from watercast.core.calendar import Calendar
from watercast.engine.experts import ExpertForecasts
from watercast.uncertainty import CalibrationWindow, Distribution, calibrated
from watercast.uncertainty.distribution import MEDIAN, SCORES, laplace_score

_MOST_SAY = 0.7  # of the models' own quantiles in the spread; past errors always have the rest
# The spread of past errors counts for at most so many times that of models with the most say. It is learned
# from other states than the present, such as a dry river's floods. Weekly and monthly errors are also so few
# that one spell in a wrong unit would swamp them for years.
_WIDEST_SPREAD, _WIDEST_MONTHLY_SPREAD = 3, 2


def issued_distribution(
    window: CalibrationWindow,
    latest: ExpertForecasts,
    weights: Floats,
    calendar: Calendar,
    floor: Floats,
    ceiling: Floats,
    usually_silent: Floats,
) -> Distribution:
    """The distribution at the window's last origin, (series, leads), between `floor` and `ceiling`.

    `latest` and `weights`, (experts, series, leads), are the experts' forecasts and weights there.
    Past errors already hold the slots for which each series is `usually_silent` before an origin.
    """
    silent = np.where(np.isfinite(latest.silent), latest.silent, 0)
    distribution = calibrated(
        window, calendar, floor, ceiling, np.maximum(silent - usually_silent, 0)[:, None]
    )
    if latest.quantile_offsets:
        distribution = _with_model_quantiles(distribution, latest.quantile_offsets, weights, calendar)
    if latest.shift_margin.any():
        distribution = _with_shift_margin(distribution, latest.shift_margin)
    return distribution.within(floor, ceiling)


def _with_model_quantiles(
    distribution: Distribution, offsets: dict[int, Floats], weights: Floats, calendar: Calendar
) -> Distribution:
    """Average the spread with that of the models that give quantiles, each by its weight in the forecast.

    They see the state of a series better than its past errors do, but are not calibrated on it. Where there
    are no past errors yet, they give the whole spread.
    """
    shares = {expert: weights[expert] * np.isfinite(own[0]) for expert, own in offsets.items()}
    total = sum(shares.values())
    weighted = sum(share * fillna(offsets[expert], 0.0) for expert, share in shares.items())
    of_models, of_errors = safe_divide(weighted, total), distribution.quantiles - distribution.median
    # Where zero is the usual outcome, the past outcomes give the chance of any flow, which a spread cannot.
    say = np.minimum(total, _MOST_SAY) * (distribution.median != 0)
    widest = _WIDEST_MONTHLY_SPREAD if calendar.step.cadence == "monthly" else _WIDEST_SPREAD
    # The less say the models have, the looser is the limit. With none, or with no spread, there is no limit.
    models_have_spread = of_models[-1] > 0
    limit = safe_divide(widest * _MOST_SAY * np.abs(of_models), say * models_have_spread, np.inf)
    of_errors = np.clip(of_errors, -limit, limit)
    blended = (1 - say) * of_errors + say * fillna(of_models, 0.0)
    quantiles = distribution.median + np.where(distribution.has_spread, blended, of_models)
    quantiles[MEDIAN] = distribution.median
    return distribution.with_quantiles(quantiles)


def _with_shift_margin(distribution: Distribution, margin: Floats) -> Distribution:
    """Move the low and high quantiles out by `margin`, (2, series, leads): in full from the 80% bounds."""
    reach = np.minimum(np.abs(SCORES) / laplace_score(0.9), 1)[:, None, None]
    return distribution.with_quantiles(distribution.quantiles + reach * margin[(SCORES > 0).astype(int)])
