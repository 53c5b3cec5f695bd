"""A series' own threshold: the score that its past has exceeded only so many times a month."""

import numpy as np

from watercast.core.arrays import Floats, fillna, moving_sum, shift, windows
from watercast.monitoring.settings import AlertSettings

_MONTH_DAYS = 30.4


def own_threshold(daily_peaks: Floats, rate: Floats, settings: AlertSettings) -> Floats:
    """For each day, the score that the last 16 weeks exceeded `rate` times a month; 0 if they are unknown.

    `daily_peaks`, (series, days), are a test's highest score on each day, and `rate` is (series, 1). No
    distribution is assumed. Of n days, the k-th highest is exceeded on k in n + 1 later days. A rate too
    low for so few days gives a threshold above the highest, as if the scores had a power-law tail.

    An event may last for days, so only a day that is higher than its two neighbours counts. Some past events
    were real bursts, and those must not hide the next one. So the threshold is at most a little above the
    peak that is a few ranks lower: a handful of outliers are passed over, and more than that are a habit.
    """
    is_lower = (daily_peaks < shift(daily_peaks, 1)) | (daily_peaks <= shift(daily_peaks, -1))
    events = shift(np.where(is_lower, 0, daily_peaks), 2)  # one is known once the day after it is over
    negated = np.sort(
        windows(-events.astype(np.float32), settings.threshold_days - 1), axis=-1
    )  # NaN is last
    known_days = moving_sum(np.isfinite(events), settings.threshold_days - 1)

    wanted_rank = rate / _MONTH_DAYS * (known_days + 1)
    rank = np.maximum(wanted_rank, 1)
    at_rate, below_outliers = -_at_rank(negated, rank), -_at_rank(negated, rank + settings.outliers)
    beyond_highest = (rank / wanted_rank) ** settings.tail_power
    return np.minimum(at_rate, settings.outlier_ratio * below_outliers) * beyond_highest


def _at_rank(ordered: Floats, rank: Floats) -> Floats:
    """The value at a rank from 1, which may lie between two; 0 beyond those that are known."""
    index = np.minimum(rank - 1, ordered.shape[-1] - 2)
    whole = index.astype(int)
    pair = fillna(np.take_along_axis(ordered, whole[..., None] + np.arange(2), axis=-1), 0.0)
    return pair[..., 0] + (index - whole) * (pair[..., 1] - pair[..., 0])
