"""The model `gr4j`: a calibrated water balance for each series, updated with the latest readings."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, Ints
from watercast.features.rain import rises_after_rain
from watercast.forecasters.base import Fitted, Needs
from watercast.forecasters.hydrology.catchment import Storage
from watercast.forecasters.hydrology.runs import WaterBalance
from watercast.forecasters.hydrology.settings import UpdatingSettings
from watercast.forecasters.hydrology.updating import Updated, Updating

NEEDS_RAIN = Needs(
    seasons=5,
    readings=56,
    cadences=("daily", "sub-daily"),
    drivers="rain",
    otherwise="rain explains too little of it",
)
_RESUME_DAYS = 90  # before a fit's origin: the longest silence that is forecast, and the month before that
_EVEN_LEADS = 7  # up to about this lead, all are as likely to be learned from; later ones ever less so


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
    """One series' water balance and its correction."""

    balance: WaterBalance
    updating: Updating
    resume_slot: int  # from which a forecast simulates, so that it need not go through the years before
    resume_storage: Storage  # at that slot

    @property
    def series(self) -> int:
        """Its row in a history."""
        return self.balance.station.series

    def next_rows(self, history: History) -> Updated | None:
        """A row for each lead of the horizon, from the last real reading; None if that is too long ago."""
        (read,) = np.nonzero(history.observed[self.series, self.resume_slot :])
        if not len(read):
            return None
        past = self.balance.hindcast(history, self.resume_slot, self.resume_storage)
        silent = len(past.flow) - 1 - read[-1]
        leads = silent + np.arange(history.horizon)
        return self.updating(past.runs_ahead(read[-1:] + 1, leads[-1] + 1, leads[None], silent))


@dataclass(frozen=True, eq=False)
class FittedGR4J(Fitted):
    """A model for each series that rain drives."""

    models: list[UpdatedBalance]

    def __call__(self, history: History) -> Floats:
        forecast = np.full((len(history.values), history.horizon), np.nan)
        for model in self.models:
            if updated := history.shared(model.next_rows):
                forecast[model.series] = updated.rows.readings(updated.change)
        return forecast


@dataclass(frozen=True, eq=False)
class CatchmentExamples:
    """Rows from one series' past origins, and the model that was fitted to them."""

    model: UpdatedBalance
    updated: Updated
    change: Floats  # (rows,): the true one; NaN where the target was not read


def past_examples(history: History, settings: UpdatingSettings) -> list[CatchmentExamples]:
    """Calibrate and fit each series that rises after rain and has enough readings."""
    has_enough = history.readings >= NEEDS_RAIN.least(history.calendar)
    chosen = np.flatnonzero(history.shared(rises_after_rain) & has_enough).tolist()
    examples = [_examples(history, series, settings.examples // len(chosen), settings) for series in chosen]
    return [each for each in examples if each]


def _examples(
    history: History, series: int, most_rows: int, settings: UpdatingSettings
) -> CatchmentExamples | None:
    """Run the calibrated catchment on from past origins, and fit the updating to some leads of each."""
    balance, day = WaterBalance.fit(history, series, settings.calibration), history.calendar.day
    if balance is None:
        return None
    most_slots = min(settings.most_years * 365 * day, settings.most_steps)
    start = max(history.origin - most_slots, balance.station.first_slot)
    past, usable = balance.hindcast(history, start), balance.station.usable(history)[start:]

    length, random = min(history.horizon, len(usable) // 2), np.random.default_rng(0)
    origins = np.flatnonzero(usable[: len(usable) - length]) + 1
    origins = np.sort(random.permutation(origins)[: settings.most_simulated // length])
    if len(origins) < settings.fewest_origins:
        return None
    rows = past.runs_ahead(origins, length, _some_leads(length, len(origins), most_rows, random))
    targets = rows.origins + rows.leads
    change = np.where(usable[targets], past.log_flow[targets], np.nan) - rows.last_log_flow

    updating = Updating.fit(rows, change, settings)
    resume_step = max(len(usable) - _RESUME_DAYS * day, 1)
    storage = past.simulation.storage_before(np.array([resume_step]))
    model = UpdatedBalance(balance, updating, start + resume_step, storage)
    return CatchmentExamples(model, updating(rows), change)


def _some_leads(length: int, origins: int, most_rows: int, random: np.random.Generator) -> Ints:
    """(origins, some): all the leads if there is room. Else a random few, with more of the short ones."""
    each = max(most_rows // origins, 1)
    if each >= length:
        return np.tile(np.arange(length), (origins, 1))
    chances = (np.arange(length) + _EVEN_LEADS) ** -0.5
    return random.choice(length, (origins, each), p=chances / chances.sum())
