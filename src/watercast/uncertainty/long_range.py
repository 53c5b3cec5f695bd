"""The errors to expect of a forecast that reaches years ahead, where past ones are too few to stand alone.

An error's expected size comes from the series' growth so far, from the chance that growth changes for good,
from how far the experts disagree, and from the latest error. That is multiplied by how much more or less than
expected the panel has erred at about this lead. The factor starts from 1, and moves as far as there are
independent errors to show it. So a short record gets the width that its growth calls for, and a large panel
the width that it has been seen to need. A year's shock hits all regions alike, so the sign of past errors is
not used.

Where readings are several years apart, each counts as one year's evidence, but growth has all those years
in which to change.

The numbers were chosen on the panels that docs/annual.md names.
"""

import numpy as np

from watercast.core.arrays import Bools, Floats, ceil_divide, fillna, mean, pad, safe_divide, shift
from watercast.core.calendar import Calendar
from watercast.features.growth.pooling import independent_regions, lead_kernel, lead_years
from watercast.features.trajectories import RARE_ZEROS
from watercast.uncertainty.distribution import PROBABILITIES
from watercast.uncertainty.pooled import symmetric_shape
from watercast.uncertainty.window import CalibrationWindow

_COVERED = 0.8  # the share of errors that an error's size bounds
_STDS_COVERING = 1.24  # standard deviations that bound that share; 1.28 would for normal errors
_REBOUND = 0.4  # of the latest error, as a standard deviation: a year that jumped may jump back
_UNFORESEEN_CHANGE = 0.0014  # the yearly standard deviation of a random walk in the growth rate
_NEW_ERA_POWER = 0.05  # of the lead in years: far ahead, errors are larger than those of the past were
_HALF_LIFE_YEARS = 4  # of an error's weight
_HALF_TRUST = 16  # independent errors, after which the panel's factor counts by half
_SMALLEST_RATIO = 0.05  # of an error to its expected size: an exact forecast counts as this
_POSITIVE_YEARS = 5  # of readings above zero, for errors to be taken in proportion


def long_range_quantiles(window: CalibrationWindow, growth_std: Floats, calendar: Calendar) -> Floats:
    """The last origin's errors at PROBABILITIES, (probabilities, series, leads).

    `growth_std`, like the window's arrays, is the growth model's own standard deviation over its forecast.
    """
    forecasts, season = window.forecasts, calendar.season
    years = lead_years(forecasts.shape[-1], season)
    elapsed_years = years * calendar.years_apart

    # 1. The past errors, relative to the size of the forecast.
    in_proportion = _is_clearly_positive(window, season)
    magnitude = np.fmax(np.abs(forecasts), mean(np.abs(forecasts), axis=(0, 2))[:, None] / 2)
    errors = np.where(
        in_proportion, _proportional(window.outcomes, forecasts), safe_divide(window.errors, magnitude)
    )
    if not np.isfinite(errors).any():  # one or two readings say nothing of how they vary
        return np.full((len(PROBABILITIES), *forecasts[-1].shape), np.nan)

    # 2. The size that was expected of each, and how the errors compared with it.
    disagreement = safe_divide(window.disagreement, magnitude, 0.0)
    latest_error = _error_of_latest_year(errors, window.spacing, season)
    expected = _expected_size(latest_error, growth_std, disagreement, elapsed_years)
    ratios = np.maximum(np.abs(errors) / expected, _SMALLEST_RATIO)
    weights = np.isfinite(ratios) * _weights_by_age(len(ratios), window.spacing / season, years)
    independent = _independent_errors(weights, years)
    measured = _covering_ratio(ratios, weights)

    # 3. The size to expect now, and the quantiles that have the shape of the past ratios.
    size = expected[-1] * _panel_factors(measured, independent, years) * elapsed_years**_NEW_ERA_POWER
    if season == 1:
        size = np.maximum.accumulate(size, axis=1)
    shape = symmetric_shape(ratios / measured, weights, float(independent.max()))
    offsets = (shape / np.interp((1 + _COVERED) / 2, PROBABILITIES, shape))[:, None, None] * size
    proportional = forecasts[-1] * np.expm1(np.arcsinh(offsets))  # the inverse of `_proportional`
    return np.where(in_proportion, proportional, magnitude[-1] * offsets)


def _error_of_latest_year(errors: Floats, spacing: int, season: int) -> Floats:
    """(origins, series, 1): by how much the error from the origin before changed in its last year."""
    from_origin = pad(errors, season, 0, 0)  # there is no error before the first lead
    change = from_origin[..., spacing - 1 + season] - from_origin[..., spacing - 1]
    return fillna(shift(np.abs(change).T, 1).T, 0.0)[..., None]


def _expected_size(latest_error: Floats, growth_std: Floats, disagreement: Floats, years: Floats) -> Floats:
    """(origins, series, leads): the relative size that should bound the covered share of the errors."""
    unforeseen_variance = _UNFORESEEN_CHANGE**2 * years**3 / 3  # that of the integral of a random walk
    rebound = _REBOUND * np.minimum(latest_error, 1)
    return _STDS_COVERING * np.sqrt(growth_std**2 + unforeseen_variance + disagreement**2 + rebound**2)


def _weights_by_age(origins: int, spacing_years: float, years: Floats) -> Floats:
    """(origins, 1, leads): an error counts for the years between origins, and fades once it is known."""
    years_known = np.arange(origins)[::-1, None, None] * spacing_years - years
    return spacing_years * 0.5 ** (years_known.clip(0) / _HALF_LIFE_YEARS)


def _proportional(outcomes: Floats, forecasts: Floats) -> Floats:
    """Half of the outcome over the forecast, less half of its inverse; NaN unless both are positive.

    Like the logarithm of that ratio, it takes a doubling and a halving alike, so no bound reaches zero.
    Unlike it, it does not turn a heavy tail of errors into an enormous upper bound and mean.
    """
    return (safe_divide(outcomes, forecasts) - safe_divide(forecasts, outcomes)) / 2


def _is_clearly_positive(window: CalibrationWindow, season: int) -> Bools:
    """(series, 1): whether the forecast and nearly all the last years' readings are above zero."""
    origins = ceil_divide(_POSITIVE_YEARS * season, window.spacing) + 1
    recent = window.outcomes[-origins:, :, : window.spacing]  # each slot once
    zero_share = fillna(mean(np.where(np.isnan(recent), np.nan, recent <= 0), axis=(0, 2)), 0.0)
    return ((zero_share < RARE_ZEROS) & (window.forecasts[-1].min(axis=1) > 0))[:, None]


def _independent_errors(weights: Floats, years: Floats) -> Floats:
    """(leads,): how many independent errors those at each lead are worth.

    Forecasts for ten years ahead from ten origins in a row are nearly one test, not ten.
    """
    by_series = weights.sum(axis=0)
    years_tested = by_series.max(axis=0)
    regions = safe_divide(by_series.sum(axis=0), years_tested, 0.0)
    separate_tests = np.minimum(years_tested, 1 + (years_tested - 1) / years)
    return separate_tests * independent_regions(regions)


def _covering_ratio(ratios: Floats, weights: Floats) -> Floats:
    """(leads,): the ratio that bounds the covered share of those at each lead; 1 where there are none."""
    is_tested = weights.sum(axis=(0, 1)) > 0
    found = np.ones(len(is_tested))
    values, counts = (each.reshape(-1, len(found))[:, is_tested] for each in (fillna(ratios, 0.0), weights))
    found[is_tested] = np.quantile(values, _COVERED, axis=0, weights=counts, method="inverted_cdf")
    return found


def _panel_factors(measured: Floats, independent: Floats, years: Floats) -> Floats:
    """(leads,): the geometric mean of the `measured` ratios at nearby leads, drawn towards 1."""
    kernel = lead_kernel(years)
    return np.exp((independent * np.log(measured)) @ kernel / (independent @ kernel + _HALF_TRUST))
