"""Where series are heading, and how sure that is: a Bayesian average over the ways in which they may grow.

Each of the `hypotheses` is tried twice: on a series' own growth, and on its departure from the growth of
the panel's median series. A long steady record leaves only those in which its trend lasts. A short noisy
one rules out few, and so takes after the rest of the panel, or else grows little.

As there, a *period* is a year, or the several years between two readings of a census.
"""

from typing import NamedTuple

import numpy as np

from watercast.core.arrays import (
    Bools,
    Floats,
    Ints,
    centred_mean,
    fillna,
    last_true,
    mean,
    median,
    moving_mean,
    pad,
    resize,
    safe_divide,
    shift,
)
from watercast.features.growth.hypotheses import PRIOR, Change, Evidence, judge, periods_judged

FEWEST_TO_POOL = 3  # series, for their median growth to count
_FOLLOWS_PANEL = 0.8  # the prior chance that a series shares the growth of the median one
_PRIOR_SERIES = 5  # the weight of the prior against the hypotheses that the panel's series favour
_POOLING_PASSES = 4  # of expectation maximisation
# A merger or a new plant is no trend. Growth counts in full up to this far from the series' median growth:
_OUTLIER_DEVIATIONS, _OUTLIER_MARGIN = 5, 0.06  # so many median absolute deviations, plus so much
_USUAL_SHARE = 0.75  # of the years are never outliers: frequent jumps are how a series behaves
_UNCLEAR = 0.3  # standard deviations: an expected change of this size is halved
_SPURT = 0.015  # a change times its standard deviation, per year ahead, at which the change is halved
_REPEAT_PERIODS = 6  # in which repeated figures are counted
_RULED_OUT = -40  # the lowest log likelihood: smaller numbers change nothing, and are slow to multiply


class GrowthOutlook(NamedTuple):
    """Both arrays are (series, slots), on the scale of the values that were given."""

    values: Floats  # as given, and then the median to expect
    std: Floats  # of the error to expect; 0 up to a series' last value


def outlook(values: Floats, length: int, season: int, period_years: int = 1) -> GrowthOutlook:
    """Continue each series from its last value to `length` slots, of which `season` make a period.

    `values`, (series, slots), are on a scale where growth adds, with no season and no inner gaps.
    """
    values = resize(values, length)
    last = last_true(np.isfinite(values))[:, -1:]
    is_ahead = (np.arange(length) > last) & (last >= 0)
    if not is_ahead.any():
        return GrowthOutlook(values, 0 * values)

    # Work in means over a year. The last of them stands for the middle of its year.
    yearly = values if season == 1 else _mean_of_whole_year(values, season)
    start = np.take_along_axis(fillna(yearly, values), last.clip(0), axis=1)
    periods_ahead = np.where(is_ahead, (np.arange(length) - last + (season - 1) / 2) / season, 0)
    furthest = int(np.ceil(periods_ahead.max()))
    change, std = _by_period(yearly - shift(yearly, season), last, season, period_years, furthest)

    within_year = fillna(mean((values - centred_mean(values, season)) ** 2), 0.0)[:, None]
    std = np.sqrt(_at(std, periods_ahead) ** 2 + within_year)
    return GrowthOutlook(np.where(is_ahead, start + _at(change, periods_ahead), values), std * is_ahead)


def _mean_of_whole_year(values: Floats, season: int) -> Floats:
    """The mean of the year that ends at each slot; NaN unless all of it is known."""
    is_whole = np.isfinite(values + shift(values, season - 1))
    return np.where(is_whole, moving_mean(values, season - 1), np.nan)


def _at(by_period: Floats, periods_ahead: Floats) -> Floats:
    """`by_period`, (series, periods from 1), interpolated from 0 to each series' `periods_ahead`."""
    from_zero, whole = pad(by_period, 1, 1, 0), periods_ahead.astype(int)
    before, after = (np.take_along_axis(from_zero, whole + more, axis=1) for more in (0, 1))
    return before + (after - before) * (periods_ahead - whole)


def _by_period(
    growth: Floats, last: Ints, season: int, period_years: int, periods_ahead: int
) -> tuple[Floats, Floats]:
    """The change to expect by each period ahead and its standard deviation, (series, periods_ahead).

    `growth`, (series, slots), is over the period to each slot, and `last`, (series, 1), ends each record.
    """
    count = periods_judged(period_years)
    own = _newest_first(growth, last, season, count)
    usual = _without_outliers(own)
    has_moved = mean(np.abs(own)) > 0  # a constant says nothing of the others, and takes nothing from them
    alone = judge(usual, period_years)
    if has_moved.sum() < FEWEST_TO_POOL:
        change, variance = _alone(alone, periods_ahead)
    else:
        common = median(growth[has_moved].T)[None]
        departures = judge(usual - fillna(_newest_first(common, last, season, count), 0.0), period_years)
        common_record = _without_outliers(_newest_first(common, last.max(keepdims=True), season, count))
        common_change = _alone(judge(common_record, period_years), periods_ahead)
        change, variance = _in_panel(alone, departures, common_change, has_moved, periods_ahead)

    std, is_constant = np.sqrt(variance), mean(np.abs(own)) == 0
    return np.where(is_constant[:, None], 0, _towards_no_change(change, std, own, period_years)), std


def _alone(evidence: Evidence, periods_ahead: int) -> Change:
    """The change of series that are judged each by itself."""
    return evidence.change(_posterior(_likelihood(evidence.log_likelihood), PRIOR), periods_ahead)


def _in_panel(
    alone: Evidence, departures: Evidence, common: Change, has_moved: Bools, periods_ahead: int
) -> Change:
    """The change of series that may each go their own way, or depart from the `common` change.

    The prior moves towards the hypotheses that the panel favours (empirical Bayes), not counting constants.
    """
    likelihood = _likelihood(np.concatenate([alone.log_likelihood, departures.log_likelihood]))
    prior = learned = np.r_[(1 - _FOLLOWS_PANEL) * PRIOR, _FOLLOWS_PANEL * PRIOR]
    for _ in range(_POOLING_PASSES):
        favoured = learned * (
            likelihood @ (has_moved / (learned @ likelihood))
        )  # the sum of their posteriors
        learned = favoured + _PRIOR_SERIES * prior

    weights_alone, weights_following = np.split(_posterior(likelihood, learned), 2)
    own, departure = (
        alone.change(weights_alone, periods_ahead),
        departures.change(weights_following, periods_ahead),
    )

    # The mean and the variance of a mixture of the two.
    follows = weights_following.sum(axis=0)[:, None]
    gap = departure.mean + common.mean - own.mean
    within = (1 - follows) * own.variance + follows * (departure.variance + common.variance)
    return Change(own.mean + follows * gap, within + follows * (1 - follows) * gap**2)


def _newest_first(growth: Floats, last: Ints, season: int, count: int) -> Floats:
    """(series, up to `count`): the growth in the period that ends at `last`, the one before it, and so on."""
    slots = last - season * np.arange(min(max(int(last.max()) // season, 1), count))
    return np.where(slots >= 0, np.take_along_axis(growth, slots.clip(0), axis=1), np.nan)


def _without_outliers(growth: Floats) -> Floats:
    """`growth`, (series, periods), with any value beyond a limit drawn back towards its series' median.

    One at twice the limit is put at half of it. So the larger a jump, the less it says of other years.
    """
    centre = median(growth)[:, None]
    distance = np.abs(growth - centre)
    limit = _OUTLIER_DEVIATIONS * median(distance)[:, None] + _OUTLIER_MARGIN
    last_usual = _USUAL_SHARE * (np.isfinite(growth).sum(axis=1, keepdims=True) - 1)
    limit = np.maximum(limit, np.take_along_axis(np.sort(distance), last_usual.astype(int), axis=1))
    return centre + (growth - centre) * (limit / np.maximum(distance, limit)) ** 2


def _likelihood(log_likelihood: Floats) -> Floats:
    """(hypotheses, series), relative to each series' likeliest hypothesis."""
    return np.exp(np.maximum(log_likelihood - log_likelihood.max(axis=0), _RULED_OUT))


def _posterior(likelihood: Floats, prior: Floats) -> Floats:
    return prior[:, None] * likelihood / (prior @ likelihood)


def _towards_no_change(change: Floats, std: Floats, growth: Floats, period_years: int) -> Floats:
    """From the mean change to the median one. Real figures stay put more often than Gaussian ones.

    A change shrinks if it is small beside its uncertainty. It also does if it is both large and uncertain, as
    when a new network was connected, since such spurts end. And where last year's figure is often reported
    again, the median is no change for as long as that has even odds of going on.
    """
    periods = np.arange(1, change.shape[1] + 1)
    kept_if_small = safe_divide(change**2, change**2 + (_UNCLEAR * std) ** 2, 0.0)
    kept_if_spurt = 1 / (1 + (change * std / (_SPURT * periods * period_years)) ** 2)
    recent = growth[:, :_REPEAT_PERIODS]
    repeat_share = fillna(mean(np.where(np.isnan(recent), np.nan, recent == 0)), 0.0)[:, None]
    kept_if_repeating = np.maximum(1 - 2 * repeat_share**periods, 0)
    return change * kept_if_small * kept_if_spurt * kept_if_repeating
