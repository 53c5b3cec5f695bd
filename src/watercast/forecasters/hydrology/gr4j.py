"""GR4J with snow, corrected by the latest readings."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, Ints, fillna
from watercast.core.ridge import at_least, reweighted_ridge
from watercast.features.rain import rises_after_rain
from watercast.forecasters.base import Fitted, Needs
from watercast.forecasters.hydrology.features import covariate_features, updating_features
from watercast.forecasters.hydrology.runs import RunsAhead, WaterBalance
from watercast.forecasters.hydrology.settings import UpdatingSettings

NEEDS_RAIN = Needs(
    seasons=8, cadences=("daily", "sub-daily"), drivers="rain", otherwise="rain explains too little of it"
)
_BLOCK_GROWTH = 1.4  # from the first lead of one block to that of the next, once blocks hold several leads
_LOWEST_FREE_COEFFICIENT = -20  # in effect no limit


@dataclass(frozen=True)
class GR4J:
    """A water balance of snow, soil and river for each catchment, updated with the latest readings."""

    needs: ClassVar[Needs] = NEEDS_RAIN
    tuning: UpdatingSettings = field(default_factory=UpdatingSettings)

    def fit(self, history: History) -> "FittedGR4J":
        """Calibrate each series that rises after rain, and learn how to correct it at each lead."""
        return FittedGR4J([examples.model for examples in history.shared(past_examples, self.tuning)])


@dataclass(frozen=True, eq=False)
class UpdatedBalance(Fitted):
    """One series' water balance, and a regression of its change in log flow for each block of leads."""

    balance: WaterBalance
    block_leads: Floats  # (blocks,): the mean lead of each
    coefficients: Floats  # (blocks, columns)
    usual_errors: Floats  # (blocks,)

    def next_rows(self, history: History) -> RunsAhead | None:
        """A row for each lead of the horizon, from the last real reading; None if that is too long ago."""
        start = max(history.origin - self.balance.simulated_slots, self.balance.station.first_slot)
        (read,) = np.nonzero(history.observed[self.balance.station.series, start:])
        if not len(read):
            return None
        silent = history.origin - start - 1 - read[-1]
        leads = silent + np.arange(history.horizon)
        return self.balance.hindcast(history, start).runs_ahead(
            read[-1:] + 1, leads[-1] + 1, leads[None], silent
        )

    def change(self, rows: RunsAhead) -> Floats:
        """(rows,): the change in log flow from the last reading to each target."""
        coefficients = [np.interp(rows.leads, self.block_leads, column) for column in self.coefficients.T]
        return (_inputs(rows)[0] * coefficients).sum(axis=0)

    def usual_error(self, rows: RunsAhead) -> Floats:
        """(rows,): the mean absolute error of that change."""
        return np.interp(rows.leads, self.block_leads, self.usual_errors)

    def readings(self, rows: RunsAhead, change: Floats) -> Floats:
        """The forecast in the series' unit, for a `change` in log flow of (..., rows)."""
        return self.balance.scale.readings(rows.latest(rows.past.log_flow) + change, rows.target_slots)


@dataclass(frozen=True, eq=False)
class FittedGR4J(Fitted):
    """A model for each series that rises after rain."""

    models: list[UpdatedBalance]

    def __call__(self, history: History) -> Floats:
        forecast = np.full((len(history.values), history.horizon), np.nan)
        for model in self.models:
            if rows := history.shared(model.next_rows):
                forecast[model.balance.station.series] = model.readings(rows, model.change(rows))
        return forecast


@dataclass(frozen=True, eq=False)
class CatchmentExamples:
    """Rows from one series' past origins, and the model that was fitted to them."""

    model: UpdatedBalance
    rows: RunsAhead
    change: Floats  # (rows,): in log flow, from the last reading to the target; NaN if that was not read


def past_examples(history: History, settings: UpdatingSettings) -> list[CatchmentExamples]:
    """Calibrate and fit each series that rises after rain and has enough readings."""
    has_enough = history.readings >= NEEDS_RAIN.least(history.calendar)
    chosen = np.flatnonzero(history.shared(rises_after_rain) & has_enough).tolist()
    examples = [_examples(history, series, settings.examples // len(chosen), settings) for series in chosen]
    return [each for each in examples if each]


def _examples(
    history: History, series: int, most_rows: int, settings: UpdatingSettings
) -> CatchmentExamples | None:
    """Run the calibrated catchment from past origins, and fit the regression to some leads of each."""
    balance = WaterBalance.fit(history, series, settings.calibration)
    if balance is None:
        return None
    most_slots = min(settings.most_years * 365 * history.calendar.day, settings.most_steps)
    start = max(history.origin - most_slots, balance.station.first_slot)
    past, usable = balance.hindcast(history, start), balance.station.usable(history)[start:]

    length = min(history.horizon, len(usable) // 2)
    origins = np.flatnonzero(usable[: len(usable) - length]) + 1
    if not len(origins):
        return None
    random = np.random.default_rng(0)
    origins = np.sort(random.permutation(origins)[: settings.most_simulated // length])
    rows = past.runs_ahead(origins, length, _some_leads(length, len(origins), most_rows, random))

    targets = rows.origins + rows.leads
    change = np.where(usable[targets], past.log_flow[targets], np.nan) - rows.latest(past.log_flow)
    return CatchmentExamples(_fit_updating(balance, rows, change, settings), rows, change)


def _some_leads(length: int, origins: int, most_rows: int, random: np.random.Generator) -> Ints:
    """(origins, some): all the leads if there is room. Else a random few, with more of the short ones."""
    each = max(most_rows // origins, 1)
    if each >= length:
        return np.tile(np.arange(length), (origins, 1))
    chances = (np.arange(length) + 7) ** -0.5
    return random.choice(length, (origins, each), p=chances / chances.sum())


def _inputs(rows: RunsAhead) -> tuple[Floats, int]:
    """The regression's columns, (columns, rows), and how many of them, at the front, rise with the rain."""
    updating = updating_features(rows)
    columns = [*updating.rising.values(), *updating.free.values(), *covariate_features(rows).free.values()]
    return fillna(np.array([*columns, np.ones(len(rows.leads))]), 0.0), len(updating.rising)


def _fit_updating(
    balance: WaterBalance, rows: RunsAhead, change: Floats, settings: UpdatingSettings
) -> UpdatedBalance:
    """A regression for the median in each block of leads, which never falls with a rising feature.

    It is drawn towards the plain mean of the three ways to start the simulation from the last reading.
    """
    inputs, rising_count = _inputs(rows)
    is_rising = np.arange(len(inputs)) < rising_count
    prior, lowest = is_rising / rising_count, np.where(is_rising, 0, _LOWEST_FREE_COEFFICIENT)
    expected_log = rows.latest(rows.past.log_flow) + prior @ inputs
    importance = np.exp(settings.flow_weighting * expected_log)

    def solve(gram: Floats, moment: Floats) -> Floats:
        penalised = gram + settings.penalty * np.eye(len(gram))
        return at_least(lowest, penalised, moment[:, 0] + settings.penalty * prior)[:, None]

    def fit_block(chosen: Ints) -> tuple[float, Floats, float]:
        weights = importance[chosen] / importance[chosen].mean()

        def reweight(errors: Floats) -> Floats:
            usual = np.average(errors, weights=weights) + 1e-9
            return weights * usual / np.maximum(errors, settings.error_floor * usual)

        columns, outcome = inputs[:, chosen], change[chosen]
        fit = reweighted_ridge(
            columns, outcome, weights, solve=solve, reweight=reweight, passes=settings.passes
        )
        usual_error = np.abs(outcome - fit.coefficients @ columns).mean() + 1e-4
        return rows.leads[chosen].mean(), fit.coefficients, usual_error

    known = np.flatnonzero(np.isfinite(change))
    blocks = np.floor(np.log1p(rows.leads[known]) / np.log(_BLOCK_GROWTH))
    fits = [fit_block(known[blocks == block]) for block in np.unique(blocks)]
    return UpdatedBalance(balance, *map(np.array, zip(*fits, strict=True)))
