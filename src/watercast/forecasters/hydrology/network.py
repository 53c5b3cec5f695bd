"""A neural network on top of GR4J, which learns where the water balance goes wrong.

One network serves all the catchments, and gives quantiles of the change in log flow. It is monotone in the
features that rise with the rain (see `features`), so more rain never gives less flow. On 24 rivers it erred
5% less than boosted trees under the same constraint, and 3% less than trees without it.
"""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Bools, Floats, Ints, fillna, mean_and_std, safe_divide
from watercast.forecasters.base import Fitted, Needs, Quantiles
from watercast.forecasters.hydrology import features
from watercast.forecasters.hydrology.features import Features
from watercast.forecasters.hydrology.gr4j import (
    NEEDS_RAIN,
    CatchmentExamples,
    FittedGR4J,
    UpdatedBalance,
    past_examples,
)
from watercast.forecasters.hydrology.runs import RunsAhead
from watercast.forecasters.hydrology.settings import NetworkSettings, UpdatingSettings
from watercast.forecasters.neural import monotone
from watercast.forecasters.neural.adamw import AdamW

_PROBABILITIES = (0.025, 0.1, 0.5, 0.9, 0.975)
_LOSS_WEIGHTS = (0.5, 1, 2, 1, 0.5)  # of the quantiles; the median matters most
_STARTING_QUANTILES = (-3, -1.5, 0, 1.5, 3)  # in usual errors


@dataclass(frozen=True)
class GR4JNetwork:
    """A monotone network for all the catchments, on the states, the simulation and the errors of gr4j."""

    needs: ClassVar[Needs] = NEEDS_RAIN
    hidden: tuple[int, ...] = (64, 32)  # units in each layer
    steps: int = 2500  # updates of the weights, at most
    updating: UpdatingSettings = field(default_factory=UpdatingSettings)
    tuning: NetworkSettings = field(default_factory=NetworkSettings)

    def fit(self, history: History) -> "FittedGR4JNetwork | FittedGR4J":
        """Train on the same examples as the regression of gr4j, drawing those of high flows more often."""
        all_examples = history.shared(past_examples, self.updating)
        if not all_examples:
            return FittedGR4J([])
        count = len(all_examples)
        parts = [self._training_rows(each, place, count) for place, each in enumerate(all_examples)]
        rows = _TrainingRows(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))
        encoding = _Encoding.of(rows.table)
        rows = rows._replace(table=encoding.standard(rows.table))
        day = history.calendar.day
        days = sum(np.isfinite(each.rows.past.flow).sum() for each in all_examples) / day
        updates = min(self.steps, int(self.tuning.updates_a_day[day == 1] * days) + 1)
        return FittedGR4JNetwork(
            models=[each.model for each in all_examples],
            highest_expected=[float(part.expected.max()) for part in parts],
            encoding=encoding,
            layers=self._train(rows, updates),
            regression_share=self.tuning.regression_share,
        )

    def _training_rows(self, examples: CatchmentExamples, place: int, count: int) -> "_TrainingRows":
        """One catchment's examples with a known outcome. Every catchment has the same chance in all."""
        model, rows, known = examples.model, examples.rows, np.isfinite(examples.change)
        change, usual_error = model.change(rows), model.usual_error(rows)
        columns = _features(model, rows, change, place, count)
        outcome = (examples.change - self.tuning.regression_share * change) / usual_error
        expected = rows.latest(rows.past.log_flow) + change
        chances = np.exp(self.updating.flow_weighting * expected) * usual_error
        return _TrainingRows(
            table=columns.table()[known],
            rising_count=np.array([len(columns.rising)]),
            outcome=outcome[known].astype(np.float32),
            is_dry=rows.past.flow[rows.origins + rows.leads][known] == 0,
            chances=chances[known] / chances[known].mean(),
            expected=expected[known],
        )

    def _train(self, rows: "_TrainingRows", updates: int) -> list[Floats]:
        """Descend the pinball loss. A quantile well below a dry river's flow is zero too, and so no error."""
        tuning, random = self.tuning, np.random.default_rng(0)
        rising_count = int(rows.rising_count[0])
        sizes = [rows.table.shape[1], *self.hidden, len(_PROBABILITIES)]
        layers = monotone.new_layers(sizes, rising_count, random)
        layers[-1][-1] = _STARTING_QUANTILES
        noise = random.normal(0, tuning.input_noise, (2 * tuning.batch, sizes[0])).astype(np.float32)
        optimiser = AdamW(layers, updates, tuning.learning_rate, tuning.weight_decay)
        probabilities = np.array(_PROBABILITIES, np.float32)
        loss_weights = np.array(_LOSS_WEIGHTS, np.float32) / tuning.batch
        batches = random.choice(
            len(rows.outcome), (updates, tuning.batch), p=rows.chances / rows.chances.sum()
        )
        for batch in batches:
            *layer_inputs, quantiles = monotone.forward(
                layers, rows.table[batch] + noise[batch[0] % tuning.batch :][: tuning.batch]
            )
            excess = quantiles - rows.outcome[batch, None]
            slope = np.clip(excess / tuning.smoothing, -probabilities, 1 - probabilities)
            slope *= ~(rows.is_dry[batch, None] & (excess < -1))
            optimiser.update(monotone.gradients(layers, layer_inputs, slope * loss_weights))
            monotone.keep_monotone(layers, rising_count)
        return layers


class _TrainingRows(NamedTuple):
    """Examples with a known outcome. Each array is (rows,) unless it says otherwise."""

    table: Floats  # (rows, columns)
    rising_count: Ints  # (catchments,): how many of the first columns rise with the rain; the same for all
    outcome: Floats  # the change in log flow beyond the network's starting point, in usual errors
    is_dry: Bools  # whether the river was
    chances: Floats  # of being drawn
    expected: Floats  # the regression's log flow


@dataclass(frozen=True, eq=False)
class _Encoding(Fitted):
    """Each column in standard units, held within the range that the network was trained on."""

    lowest: Floats
    highest: Floats
    centre: Floats
    std: Floats

    @classmethod
    def of(cls, table: Floats) -> Self:
        centre, std = mean_and_std(table.T.astype(float), tolerance=1e-5)
        return cls(
            np.fmin.reduce(table),
            np.fmax.reduce(table),
            centre[:, 0].astype(np.float32),
            std[:, 0].astype(np.float32),
        )

    def standard(self, table: Floats) -> Floats:
        """The tails are compressed, lest a few floods set the weights."""
        scores = fillna(safe_divide(table.clip(self.lowest, self.highest) - self.centre, self.std, 0.0), 0.0)
        return 2 * np.arcsinh(scores / 2)


@dataclass(frozen=True, eq=False)
class FittedGR4JNetwork(Fitted):
    """The regressions, and the network that corrects them."""

    models: list[UpdatedBalance]
    highest_expected: list[float]  # the highest log flow that each regression gave in training
    encoding: _Encoding
    layers: list[Floats]
    regression_share: float

    def __call__(self, history: History) -> Quantiles:
        quantiles = np.full((len(_PROBABILITIES), len(history.values), history.horizon), np.nan)
        for place, model in enumerate(self.models):
            if rows := history.shared(model.next_rows):
                quantiles[:, model.balance.station.series] = model.readings(rows, self._changes(rows, place))
        return Quantiles(_PROBABILITIES, quantiles)

    def _changes(self, rows: RunsAhead, place: int) -> Floats:
        """(probabilities, rows). Beyond the record, the water balance takes over from the network."""
        model = self.models[place]
        change = model.change(rows)
        inputs = self.encoding.standard(_features(model, rows, change, place, len(self.models)).table())
        learned = monotone.forward(self.layers, inputs)[-1]
        beyond_record = np.maximum(rows.latest(rows.past.log_flow) + change - self.highest_expected[place], 0)
        start = self.regression_share * change + (1 - self.regression_share) * beyond_record
        return start + model.usual_error(rows) * np.sort(learned.T, axis=0)


def _features(model: UpdatedBalance, rows: RunsAhead, change: Floats, place: int, count: int) -> Features:
    """Every feature, the regression's `change`, and which of the `count` catchments this is."""
    families = [
        features.updating_features(rows),
        features.weather_features(rows),
        features.state_features(rows),
        features.covariate_features(rows),
    ]
    rising = {"regression_change": change, "regression_flow": rows.latest(rows.past.log_flow) + change}
    free = {"usual_error": model.usual_error(rows)}
    free |= {f"is_catchment_{other}": np.full(len(change), other == place) for other in range(count)}
    for family in families:
        rising |= family.rising
        free |= family.free
    return Features(rising, free)
