"""Correcting a catchment's simulation with the latest readings, by a regression for each block of leads."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.core.arrays import Floats, Ints, fillna
from watercast.core.ridge import at_least, reweighted_ridge
from watercast.forecasters.base import Fitted
from watercast.forecasters.hydrology.features import Features, covariate_features, updating_features
from watercast.forecasters.hydrology.runs import RunsAhead
from watercast.forecasters.hydrology.settings import UpdatingSettings

_BLOCK_GROWTH = 1.4  # from the first lead of one block to that of the next, once blocks hold several leads
_LOWEST_FREE_COEFFICIENT = -20  # in effect no limit
_LEAST_ERROR = 1e-4  # in log flow, so that an error can be divided by it


@dataclass(frozen=True, eq=False)
class Updated:
    """Rows to forecast, and what the regression makes of them. Arrays are (rows,)."""

    rows: RunsAhead
    features: Features  # that it used
    change: Floats  # in log flow, from the last reading to the target
    usual_error: Floats  # the mean absolute error of such a change

    @property
    def log_flow(self) -> Floats:
        """At the target."""
        return self.rows.last_log_flow + self.change


@dataclass(frozen=True, eq=False)
class Updating(Fitted):
    """A regression for the median change in log flow. More rain never lowers it."""

    block_leads: Floats  # (blocks,): the mean lead of each; the coefficients change smoothly between them
    coefficients: Floats  # (blocks, columns)
    usual_errors: Floats  # (blocks,)

    @classmethod
    def fit(cls, rows: RunsAhead, change: Floats, settings: UpdatingSettings) -> Self:
        """Learn the `change` of each row, which is NaN where the target was not read."""
        features = _features(rows)
        inputs, known = _inputs(features), np.flatnonzero(np.isfinite(change))
        is_rising = np.arange(len(inputs)) < len(features.rising)
        importance = np.exp(settings.flow_weighting * (rows.last_log_flow + inputs[is_rising].mean(axis=0)))

        def fit_block(block: Ints) -> tuple[float, Floats, float]:
            columns, outcome = inputs[:, block], change[block]
            coefficients = _fit_median(columns, outcome, importance[block], len(features.rising), settings)
            usual_error = np.abs(outcome - coefficients @ columns).mean() + _LEAST_ERROR
            return rows.leads[block].mean(), coefficients, usual_error

        blocks = np.floor(np.log1p(rows.leads[known]) / np.log(_BLOCK_GROWTH))
        fits = [fit_block(known[blocks == block]) for block in np.unique(blocks)]
        return cls(*map(np.array, zip(*fits, strict=True)))

    def __call__(self, rows: RunsAhead) -> Updated:
        features = _features(rows)
        coefficients = [np.interp(rows.leads, self.block_leads, column) for column in self.coefficients.T]
        change = (_inputs(features) * coefficients).sum(axis=0)
        return Updated(rows, features, change, np.interp(rows.leads, self.block_leads, self.usual_errors))


def _features(rows: RunsAhead) -> Features:
    constant = Features({}, {"constant": np.ones(len(rows.leads))})
    return Features.joined([updating_features(rows), covariate_features(rows), constant])


def _inputs(features: Features) -> Floats:
    """(columns, rows). What is unknown counts as zero."""
    return fillna(features.table().T.astype(float), 0.0)


def _fit_median(
    columns: Floats, outcome: Floats, importance: Floats, rising_count: int, settings: UpdatingSettings
) -> Floats:
    """The coefficients, drawn towards the plain mean of the first `rising_count` columns.

    Those are the ways to start the simulation from the last reading, and none gets a coefficient below zero.
    """
    is_rising = np.arange(len(columns)) < rising_count
    prior, lowest = is_rising / rising_count, np.where(is_rising, 0.0, _LOWEST_FREE_COEFFICIENT)
    weights = importance / importance.mean()

    def solve(gram: Floats, moment: Floats) -> Floats:
        penalised = gram + settings.penalty * np.eye(len(gram))
        return at_least(lowest, penalised, moment[:, 0] + settings.penalty * prior)[:, None]

    def reweight(errors: Floats) -> Floats:
        usual = np.average(errors, weights=weights) + _LEAST_ERROR
        return weights * usual / np.maximum(errors, settings.error_floor * usual)

    fit = reweighted_ridge(columns, outcome, weights, solve=solve, reweight=reweight, passes=settings.passes)
    return fit.coefficients
