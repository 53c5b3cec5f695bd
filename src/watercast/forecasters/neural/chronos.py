"""Chronos-2 (Ansari et al. 2025), a pretrained transformer that forecasts without fitting."""

from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any, ClassVar, Self

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, ceil_divide, mean, pad, resize
from watercast.core.errors import InputError, mention
from watercast.features.baseline import next_base_forecast
from watercast.forecasters.base import Fitted, Needs, Quantiles
from watercast.forecasters.neural.training import tensor
from watercast.forecasters.settings import between

_HUB_NAME = "amazon/chronos-2"
_HUB_REVISION = "915ec4364a8c2ad819c5cbfaf17fb092943969b0"  # so that a new upload changes no forecast
_MOST_STEPS = 1024  # that the model forecasts in one pass
_FINE_HORIZON_DAYS = 2  # up to this, the last quarter hours tell more than a longer context of hours does
_loading = Lock()


@dataclass(frozen=True)
class Chronos(Fitted):
    """Chronos-2, pretrained, on all the series at once with the days off."""

    needs: ClassVar[Needs] = Needs(
        seasons=1, readings=20, learns=False, extra="neural:chronos", view="neutral"
    )
    context: int = between(16, 8192, default=2048)  # steps, after any averaging
    source: str = _HUB_NAME  # a name on the Hugging Face hub, or a folder

    def fit(self, history: History) -> Self:
        """There is nothing to learn. Without the weights the run stops, so that its pool never changes."""
        with _loading:
            _load(self.source)
        return self

    def __call__(self, history: History) -> Quantiles:
        with _loading:
            pipeline = _load(self.source)
        return _predict(pipeline, self.context, history)

    def weights_digest(self) -> str:
        """A digest of the weights and the configuration that are loaded. `source` may come to hold others."""
        with _loading:
            return _digest(_load(self.source).model)


@cache
def _digest(model: Any) -> str:
    found = sha256(model.config.to_json_string().encode())
    for name, weights in sorted(model.state_dict().items()):
        found.update(name.encode())
        found.update(weights.float().contiguous().numpy().reshape(-1).data)
    return found.hexdigest()


@cache
def _load(source: str) -> Any:
    from chronos.chronos2 import Chronos2Model, Chronos2Pipeline
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    remedy = (
        f"Give {mention('chronos')} the folder of a copy of {_HUB_NAME}, "
        f"or use {mention('preset', 'default')}."
    )
    folder = Path(source).expanduser()
    if not folder.is_dir() and (source.count("/") != 1 or source[0] in "./~"):
        raise InputError(f"Chronos-2: {source} is not a folder.", remedy)
    try:
        place = str(folder) if folder.is_dir() else source
        revision = _HUB_REVISION if source == _HUB_NAME else "main"
        model, found = Chronos2Model.from_pretrained(
            place, revision=revision, device_map="cpu", output_loading_info=True
        )
        if found["missing_keys"]:  # the loader would make them up at random
            raise ValueError(f"{len(found['missing_keys'])} of its arrays of weights are missing")
        return Chronos2Pipeline(model)
    except Exception as error:  # the hub's client and the model's loaders share no class of error
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"Chronos-2 could not be loaded from {source}: {cause}.", remedy) from None


def _block_slots(history: History) -> int:
    """The slots that are averaged: a quarter of an hour's for a short horizon, and otherwise an hour's."""
    day, horizon = history.calendar.day, history.horizon
    is_short = horizon // day <= _FINE_HORIZON_DAYS
    return max(day // (96 if is_short else 24), ceil_divide(horizon, _MOST_STEPS))


def _predict(pipeline: Any, context: int, history: History) -> Quantiles:
    """Fine steps are forecast as means of blocks, on which the base forecast's finer shape is laid.

    The model reads the covariates only where the view has not taken out their effect already. Each costs as
    much as a series, and on the development data they added nothing to that view.
    """
    calendar, origin = history.calendar, history.origin
    block = _block_slots(history)
    before, after = min(context, ceil_divide(origin, block)), ceil_divide(history.horizon, block)  # blocks

    def blocks(values: Floats, past: int = before) -> Floats:
        """The means of `past` blocks before the origin, and of those over the horizon."""
        padded = resize(pad(values, block, 0), block + origin + after * block)
        return mean(padded[:, block + origin - past * block :].reshape(len(values), -1, block))

    kinds = calendar.kind.repeat(calendar.period)[None].astype(float)
    covariates = {"days off": (blocks(kinds), True)} if calendar.daily else {}
    for index, driver in enumerate(() if history.response else history.drivers):
        covariates[str(index)] = blocks(driver.values), driver.known_ahead

    def task(row: int, targets: Floats) -> dict[str, Any]:
        own = {name: values[row % len(values)] for name, (values, _) in covariates.items()}
        known_ahead = [name for name, (_, ahead) in covariates.items() if ahead]
        return {
            "target": tensor(targets),
            "past_covariates": {name: values[:before] for name, values in own.items()},
            "future_covariates": {name: own[name][before:] for name in known_ahead},
        }

    # A task has one set of covariates, so series that differ in them are forecast apart.
    past = blocks(history.values)[:, :before]
    apart = any(len(values) > 1 for values, _ in covariates.values())
    tasks = [task(row, series[None]) for row, series in enumerate(past)] if apart else [task(0, past)]
    by_task = [np.asarray(each, float) for each in pipeline.predict(tasks, after)]
    quantiles = np.vstack(by_task).swapaxes(0, 1)  # (probabilities, series, blocks)
    if block > 1:
        base = history.shared(next_base_forecast).forecast
        middles = np.arange(after) * block + (block - 1) / 2
        departures = quantiles - blocks(pad(base, origin, 0), past=0)
        leads = np.arange(history.horizon)
        quantiles = base + np.apply_along_axis(lambda row: np.interp(leads, middles, row), -1, departures)
    return Quantiles(pipeline.quantiles, quantiles)
