"""Intervals for annual and monthly series, which have too few past errors to stand alone."""

import numpy as np

from watercast.arrays import Floats, either, mean, ratio
from watercast.combine.intervals import LAPLACE, QUANTILES

_BORROWED = 3  # origins' worth of the other series' errors that each series adds to its own


def pooled_quantiles(errors: Floats, forecasts: Floats, season: int) -> Floats:
    """The QUANTILES of the last origin's errors, (quantiles, series, leads), borrowing across series.

    Both arrays are (origins, series, leads). Errors are taken relative to their forecasts, and grow with a
    power of the lead. A year's shock is shared by all regions, so the sign of past errors is not used.
    """
    magnitude = np.fmax(np.abs(forecasts), mean(np.abs(forecasts), axis=(0, 2))[:, None] / 2)
    relative = ratio(np.abs(errors), magnitude)
    growth = np.arange(1, errors.shape[-1] + 1) ** _power(relative, 0.7 if season == 1 else 0.3)
    by_origin = mean(relative / growth)
    total, count = either(by_origin, 0.0).sum(axis=0), np.isfinite(by_origin).sum(axis=0)
    typical = _typical(ratio(total, count))
    borrowed = _BORROWED if np.count_nonzero(count) > 1 else 1e-9

    def size(total: Floats, count: Floats) -> Floats:
        own = ratio(total, count, typical)
        share = count / (count + borrowed)
        return np.where(total > 0, own**share * typical ** (1 - share), typical * (1 - share))

    # Each error against the size that the other origins suggest, so that the ratios carry its uncertainty.
    others = size(total - either(by_origin, 0.0), count - np.isfinite(by_origin))
    ratios = ratio(relative / growth, others[..., None])
    ratios = ratios[np.isfinite(ratios)]
    independent = np.sqrt(count.sum() * count.max()) / np.sqrt(season)  # between the origins and all errors
    quantiles = np.abs(LAPLACE) * (1 + 1 / max(independent, 1))
    if len(ratios):
        weight = independent / (independent + 10)
        quantiles = (
            weight * np.quantile(ratios, np.abs(2 * np.array(QUANTILES) - 1)) + (1 - weight) * quantiles
        )
    quantiles[2:] = np.maximum(quantiles[2:], quantiles[:2])
    return (
        (np.sign(LAPLACE) * quantiles)[:, None, None] * size(total, count)[:, None] * growth * magnitude[-1]
    )


def _typical(sizes: Floats) -> float:
    """The median of the series' error sizes; those with none at all are constants, and say nothing."""
    known = sizes[np.isfinite(sizes)]
    return float(np.median(known[known > 0])) if known.any() else 0.0 if len(known) else np.nan


def _power(relative: Floats, usual: float) -> float:
    """How fast errors grow with the lead, drawn towards `usual` while there are few origins."""
    first = np.where(np.isfinite(relative), relative[..., :1], np.nan)
    gain = ratio(mean(np.sqrt(relative + 0 * first), axis=(0, 1)), mean(np.sqrt(first), axis=(0, 1))) ** 2
    logs = np.log(np.arange(1, len(gain) + 1))
    weight = np.isfinite(first).any(axis=1).sum(axis=0) * logs * (gain > 0) / len(gain)
    found = (weight * np.log(np.where(gain > 0, gain, 1))).sum() + 3 * usual
    return float(np.clip(found / ((weight * logs).sum() + 3), 0, 1.2))
