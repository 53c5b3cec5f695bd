"""The structure indicators of Lee, Kim, Shin, Kim and Shin (2026), along the last axis.

These definitions are the ones that reproduce that paper's Table 6.
"""

import numpy as np

from watercast.core.arrays import Floats, mean, safe_divide

STRONG = 0.5  # the autocorrelation that divides the paper's regions: -0.04 against 0.78 or more


def autocorrelation(values: Floats) -> Floats:
    """Pearson's correlation of the series with itself one step earlier; it needs three pairs."""
    paired = np.isfinite(values[..., 1:]) & np.isfinite(values[..., :-1])
    now, before = (np.where(paired, part, np.nan) for part in (values[..., 1:], values[..., :-1]))
    now, before = now - mean(now)[..., None], before - mean(before)[..., None]
    std_product = np.sqrt(mean(now**2) * mean(before**2))
    defined = (paired.sum(axis=-1) >= 3) & (std_product > 1e-24 * mean(values**2))  # not just rounding
    return safe_divide(mean(now * before), np.where(defined, std_product, 0))


def papers_model(correlation: float) -> str:
    """The paper's advice: its forest where the autocorrelation is strong, else its vote; "" if unknown."""
    return "" if np.isnan(correlation) else "rf" if correlation >= STRONG else "vr-sa"


def change_rate(values: Floats) -> Floats:
    """Volatility: the mean size of a step, up or down, over the value before it. None from zero counts."""
    return mean(safe_divide(np.abs(np.diff(values)), np.abs(values[..., :-1])))


def cv(values: Floats) -> Floats:
    """The sample standard deviation over the mean."""
    centre, count = mean(values), np.isfinite(values).sum(axis=-1)
    variance = mean((values - centre[..., None]) ** 2) * safe_divide(count, count - 1)
    return safe_divide(np.sqrt(variance), np.abs(centre))


INDICATORS = {"autocorrelation": autocorrelation, "change_rate": change_rate, "cv": cv}


def ranges(values: Floats) -> dict[str, tuple[float, float]]:
    """A 95% interval for each of one series' INDICATORS, by a jackknife over at most 20 blocks.

    The correlation's is on Fisher's scale, and never narrower than his for independent pairs.
    """
    from scipy.special import stdtrit

    (known,) = np.nonzero(np.isfinite(values))
    if len(known) < 4:
        return dict.fromkeys(INDICATORS, (np.nan, np.nan))
    blocks = np.array_split(known, min(len(known), 20))
    without_block = np.tile(values, (len(blocks), 1))
    for row, block in zip(without_block, blocks, strict=True):
        row[block] = np.nan

    def margin(estimates: Floats) -> Floats:
        """Student's t times the jackknife's standard error."""
        variance = (len(blocks) - 1) * mean((estimates - mean(estimates)) ** 2)
        return stdtrit(len(blocks) - 1, 0.975) * np.sqrt(variance)

    def on_fishers_scale(series: Floats) -> Floats:
        return np.arctanh(np.clip(autocorrelation(series), -0.999999, 0.999999))

    pairs = np.isfinite(np.diff(values)).sum()
    if_independent = 1.96 * np.sqrt(safe_divide(1, pairs - 3, np.inf))
    centre, half_width = (
        on_fishers_scale(values),
        np.fmax(margin(on_fishers_scale(without_block)), if_independent),
    )
    found = {"autocorrelation": (float(np.tanh(centre - half_width)), float(np.tanh(centre + half_width)))}
    for name in ("change_rate", "cv"):
        centre, half_width = INDICATORS[name](values), margin(INDICATORS[name](without_block))
        found[name] = float(np.maximum(centre - half_width, 0)), float(centre + half_width)
    return found
