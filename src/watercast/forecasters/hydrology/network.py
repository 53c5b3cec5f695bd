"""A neural network on top of GR4J, which learns where the water balance goes wrong.

One network serves all the catchments, and gives quantiles of the change in log flow. It is monotone in the
features that rise with the rain (see `features`), so more rain never gives less flow. On 24 rivers it erred
5% less than boosted trees under the same constraint, and 3% less than trees without it.
"""

from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Bools, Floats, fillna, mean_and_std, safe_divide
from watercast.forecasters.base import Fitted, Needs, Quantiles
from watercast.forecasters.hydrology.features import Features, state_features, weather_features
from watercast.forecasters.hydrology.gr4j import (
    NEEDS_RAIN,
    CatchmentExamples,
    FittedGR4J,
    UpdatedBalance,
    past_examples,
)
from watercast.forecasters.hydrology.settings import NetworkSettings, UpdatingSettings
from watercast.forecasters.hydrology.updating import Updated
from watercast.forecasters.neural import monotone
from watercast.forecasters.neural.adamw import AdamW

_PROBABILITIES = np.array([0.025, 0.1, 0.5, 0.9, 0.975])
_LOSS_WEIGHTS = np.array([0.5, 1, 2, 1, 0.5])  # of the quantiles; the median matters most
_STARTING_QUANTILES = np.array([-3, -1.5, 0, 1.5, 3])  # in usual errors
_WIDEST_RISE = 2  # in log flow: a larger one, as from a dry bed, starts no wider


@dataclass(frozen=True)
class GR4JNetwork:
    """A monotone network for all the catchments, on the states, the simulation and the errors of gr4j."""

    needs: ClassVar[Needs] = NEEDS_RAIN
    hidden: tuple[int, ...] = (64, 32)  # units in each layer
    steps: int = 2000  # updates of the weights, at most
    updating: UpdatingSettings = field(default_factory=UpdatingSettings)
    tuning: NetworkSettings = field(default_factory=NetworkSettings)

    def fit(self, history: History) -> "FittedGR4JNetwork | FittedGR4J":
        """Train on the same examples as the regression of gr4j, drawing those of high flows more often."""
        all_examples = history.shared(past_examples, self.updating)
        if not all_examples:
            return FittedGR4J([])
        day = history.calendar.day
        days = sum(np.isfinite(each.updated.rows.past.flow).sum() for each in all_examples) / day
        updates = min(self.steps, int(self.tuning.updates_a_day[day == 1] * days) + 1)
        untrained = self.tuning.rise_updates / (self.tuning.rise_updates + updates)
        tuning = replace(self.tuning, rise_shares=tuple(untrained * each for each in self.tuning.rise_shares))

        count = len(all_examples)
        features = [_features(each.updated, place, count) for place, each in enumerate(all_examples)]
        parts = [
            _TrainingRows.of(examples, columns, tuning, self.updating.flow_weighting)
            for examples, columns in zip(all_examples, features, strict=True)
        ]
        rows = _TrainingRows(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
        encoding = _Encoding.of(rows.table)

        standard_rows = rows._replace(table=encoding.standard(rows.table))
        return FittedGR4JNetwork(
            models=[each.model for each in all_examples],
            record_log_flows=[float(each.updated.log_flow.max()) for each in all_examples],
            encoding=encoding,
            layers=self._train(standard_rows, len(features[0].rising), updates),
            tuning=tuning,
        )

    def _train(self, rows: "_TrainingRows", rising_count: int, updates: int) -> list[Floats]:
        """Descend the pinball loss, with noise on the inputs, which keeps what is learned smooth."""
        tuning, random = self.tuning, np.random.default_rng(0)
        sizes = [rows.table.shape[1], *self.hidden, len(_PROBABILITIES)]
        layers = monotone.new_layers(sizes, rising_count, random)
        layers[-1][-1] = _STARTING_QUANTILES
        optimiser = AdamW(layers, updates, tuning.learning_rate, tuning.weight_decay)

        # Drawing noise would cost as much as an update, so each batch takes a random stretch of one draw.
        noise = random.normal(0, tuning.input_noise, (2 * tuning.batch, sizes[0])).astype(np.float32)
        chances = rows.chances / rows.chances.sum()
        for batch in random.choice(len(chances), (updates, tuning.batch), p=chances):
            inputs = rows.table.take(batch, axis=0) + noise[batch[0] % tuning.batch :][: tuning.batch]
            *layer_inputs, quantiles = monotone.forward(layers, inputs)
            slope = _pinball_slope(quantiles - rows.outcomes[batch], rows.is_dry[batch], tuning.smoothing)
            optimiser.update(monotone.gradients(layers, layer_inputs, slope))
            monotone.keep_monotone(layers, rising_count)
        return layers


def _pinball_slope(excess: Floats, is_dry: Bools, smoothing: float) -> Floats:
    """The slope of the mean loss, for quantiles that lie `excess` above the outcome: (rows, probabilities).

    A quantile well below the flow of a dry river also stands for no flow, and so is no error.
    """
    slope = np.clip(excess / smoothing, -_PROBABILITIES, 1 - _PROBABILITIES)
    counts = ~(is_dry[:, None] & (excess < -1))
    return (slope * counts * _LOSS_WEIGHTS / len(excess)).astype(np.float32)


class _TrainingRows(NamedTuple):
    """Examples with a known outcome. Each array is (rows,) unless it says otherwise."""

    table: Floats  # (rows, columns)
    outcomes: Floats  # (rows, probabilities): the change beyond each starting point, in usual errors
    is_dry: Bools  # whether the river was
    chances: Floats  # of being drawn, in proportion to what an error would cost

    @classmethod
    def of(
        cls, examples: CatchmentExamples, features: Features, tuning: NetworkSettings, flow_weighting: float
    ) -> Self:
        """One catchment's."""
        updated, rows, known = examples.updated, examples.updated.rows, np.isfinite(examples.change)
        outcomes = ((examples.change - _starting_points(updated, tuning)) / updated.usual_error).T
        chances = (np.exp(flow_weighting * updated.log_flow) * updated.usual_error)[known]
        is_dry = rows.past.flow[rows.origins + rows.leads] == 0
        return cls(
            features.table()[known],
            outcomes[known].astype(np.float32),
            is_dry[known],
            chances / chances.mean(),
        )


@dataclass(frozen=True, eq=False)
class _Encoding(Fitted):
    """Each column in standard units, held within the range that the network was trained on."""

    lowest: Floats
    highest: Floats
    centre: Floats
    std: Floats

    @classmethod
    def of(cls, table: Floats) -> Self:
        centre, std = mean_and_std(table.T, tolerance=1e-4)
        return cls(np.fmin.reduce(table), np.fmax.reduce(table), centre[:, 0], std[:, 0])

    def standard(self, table: Floats) -> Floats:
        """The tails are compressed, lest a few floods set the weights."""
        scores = fillna(safe_divide(table.clip(self.lowest, self.highest) - self.centre, self.std, 0.0), 0.0)
        return 2 * np.arcsinh(scores / 2)


@dataclass(frozen=True, eq=False)
class FittedGR4JNetwork(Fitted):
    """The regressions, and the network that corrects them."""

    models: list[UpdatedBalance]
    record_log_flows: list[float]  # the highest that each regression gave in training
    encoding: _Encoding
    layers: list[Floats]
    tuning: NetworkSettings

    def __call__(self, history: History) -> Quantiles:
        quantiles = np.full((len(_PROBABILITIES), len(history.values), history.horizon), np.nan)
        for place, model in enumerate(self.models):
            if updated := history.shared(model.next_rows):
                quantiles[:, model.series] = updated.rows.readings(self._changes(updated, place))
        return Quantiles(_PROBABILITIES.tolist(), quantiles)

    def _changes(self, updated: Updated, place: int) -> Floats:
        """(probabilities, rows). Beyond the record, the water balance takes over from the network."""
        inputs = self.encoding.standard(_features(updated, place, len(self.models)).table())
        learned = monotone.forward(self.layers, inputs)[-1].T * updated.usual_error
        beyond_record = np.maximum(updated.log_flow - self.record_log_flows[place], 0)
        changes = _starting_points(updated, self.tuning) + learned
        return np.sort(changes, axis=0) + (1 - self.tuning.regression_share) * beyond_record


def _starting_points(updated: Updated, tuning: NetworkSettings) -> Floats:
    """(probabilities, rows): the part of the regression's change to which the network adds.

    It is less than all of it, since a monotone network can add to the effect of rain but not take from it.
    """
    rise = np.clip(updated.change, 0, _WIDEST_RISE)
    return tuning.regression_share * updated.change + np.outer(tuning.rise_shares, rise)


def _features(updated: Updated, place: int, count: int) -> Features:
    """The regression's features and answer, the other features, and which of `count` catchments this is."""
    rising = {"regression_change": updated.change, "regression_flow": updated.log_flow}
    free = {"usual_error": updated.usual_error}
    free |= {f"is_catchment_{other}": np.full(len(updated.change), other == place) for other in range(count)}
    others = [weather_features(updated.rows), state_features(updated.rows)]
    return Features.joined([Features(rising, free), updated.features, *others])
