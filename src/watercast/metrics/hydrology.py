"""Hydrologists' scores over the last axis, and the flow-duration curve. An undefined score is NaN."""

import numpy as np

from watercast.core.arrays import Floats, mean, mean_and_std, safe_divide

HYDROLOGICAL = ("nse", "kge", "bias")
_LOG_OFFSET = 0.01  # of the mean flow, added so that a dry day has a logarithm (Pushpalatha et al. 2012)


def hydrological_scores(forecast: Floats, observed: Floats, expected: Floats) -> dict[str, Floats]:
    """`nse`, `kge` and `bias`. Volumes add means, so the bias is that of the forecast's `expected` values."""
    return {
        "nse": nash_sutcliffe(forecast, observed),
        "kge": kling_gupta(forecast, observed),
        "bias": volume_bias(expected, observed),
    }


def nash_sutcliffe(forecast: Floats, observed: Floats) -> Floats:
    """NSE: 1 less the mean squared error over the variance of the readings. Their own mean scores 0."""
    forecast, observed = _paired(forecast, observed)
    _, deviation = mean_and_std(observed)
    return 1 - safe_divide(mean((forecast - observed) ** 2), deviation[..., 0] ** 2)


def log_nash_sutcliffe(forecast: Floats, observed: Floats) -> Floats:
    """The NSE of the flows' logarithms, in which low flows count as much as floods. None may be negative."""
    forecast, observed = _paired(forecast, observed)
    offset = _LOG_OFFSET * mean(observed)[..., None]
    has_logarithms = (offset > 0) & ~(np.minimum(forecast, observed) < 0).any(axis=-1, keepdims=True)
    logarithms = (np.log(np.where(has_logarithms, flows + offset, np.nan)) for flows in (forecast, observed))
    return nash_sutcliffe(*logarithms)


def kling_gupta(forecast: Floats, observed: Floats) -> Floats:
    """KGE, as in Gupta et al. (2009): 1 - sqrt((r - 1)² + (alpha - 1)² + (beta - 1)²).

    r is the correlation; alpha and beta are the forecast's standard deviation and mean over the readings'.
    A constant forecast has r = 0, so the readings' own mean scores 1 - sqrt(2), or -0.41.
    """
    forecast, observed = _paired(forecast, observed)
    forecast_mean, forecast_std = mean_and_std(forecast)
    observed_mean, observed_std = mean_and_std(observed)
    covariance = mean((forecast - forecast_mean) * (observed - observed_mean))[..., None]
    correlation = safe_divide(covariance, forecast_std * observed_std, 0.0)
    variability, balance = safe_divide(forecast_std, observed_std), safe_divide(forecast_mean, observed_mean)
    return 1 - np.sqrt((correlation - 1) ** 2 + (variability - 1) ** 2 + (balance - 1) ** 2)[..., 0]


def volume_bias(forecast: Floats, observed: Floats) -> Floats:
    """The forecast's excess of volume, as a share of the volume that was read. 0.05 is 5% too much."""
    forecast, observed = _paired(forecast, observed)
    return safe_divide(mean(forecast), mean(observed)) - 1


def flow_exceeded(flows: Floats, shares: Floats) -> Floats:
    """The flow-duration curve of one series: the flow that is passed for each of `shares` of the time.

    The i-th highest of n flows stands at i / (n + 1), which is Weibull's plotting position.
    """
    known = flows[np.isfinite(flows)]
    return np.quantile(known, 1 - shares, method="weibull") if known.size else np.full(len(shares), np.nan)


def _paired(forecast: Floats, observed: Floats) -> tuple[Floats, Floats]:
    """Both, with NaN wherever either is unknown."""
    both = np.isfinite(forecast + observed)
    return np.where(both, forecast, np.nan), np.where(both, observed, np.nan)
