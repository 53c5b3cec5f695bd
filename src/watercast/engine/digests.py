"""Keys for the cache: digests of everything that a fit or a forecast depends on."""

import sys
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import numpy as np

from watercast.cleaning import Record
from watercast.core.arrays import Floats
from watercast.engine.settings import PipelineSettings
from watercast.forecasters.neural.chronos import Chronos
from watercast.forecasters.neural.similar_days import WEIGHTS_FILE

# Every distribution whose code takes part in a fit or a forecast. Some belong to extras, and may be absent.
LIBRARIES = (
    "chronos-forecasting",
    "lightgbm",
    "numba",
    "numpy",
    "pandas",
    "scikit-learn",
    "scipy",
    "smooth",
    "torch",
    "transformers",
    "xgboost",
    "xgboost-cpu",
)
_DAYS_OFF_LOOKAHEAD = 14  # days past the horizon; a day is modelled by the days off beside it too


def fit_key(record: Record, settings: PipelineSettings, refit: int, rain_until: int = 0) -> str:
    """The key of the fits at a refit. They depend on no covariate's future, even one that is known ahead."""
    return digest_of(_inputs(record, settings, refit, ahead=0, rain_until=rain_until))


def forecast_key(
    record: Record,
    settings: PipelineSettings,
    origin: int,
    refit: int,
    weather: Iterable[Floats],
    rain_until: int = 0,
) -> str:
    """The key of the forecasts from `origin` by the fits at `refit`, under any `weather` forecast given."""
    inputs = _inputs(record, settings, origin, settings.horizon.slots, rain_until)
    return digest_of([*inputs, refit, *weather])


def _inputs(
    record: Record, settings: PipelineSettings, origin: int, ahead: int, rain_until: int
) -> list[object]:
    """The settings, the calendar, the data before `origin`, and `ahead` more slots of what is known ahead."""
    calendar = record.calendar
    # The text of a user's object may hold its address, which differs in each copy.
    experts = [expert.name if expert.own else expert for expert in settings.experts]
    pretrained = [each.model.weights_digest() for each in settings.experts if isinstance(each.model, Chronos)]
    roles = [
        (each.name, each.unit, each.known_ahead, each.rain, each.population) for each in record.covariates
    ]
    lengths = (settings.horizon, settings.window, calendar.epoch, origin, ahead, rain_until)
    described = repr((experts, pretrained, settings.steered, settings.transforms, roles, lengths))

    day_count = (origin + settings.horizon.slots) // calendar.period + _DAYS_OFF_LOOKAHEAD
    kinds_of_day = np.array([calendar.holiday, calendar.weekend, calendar.usual_role, calendar.acts_as])
    return [described, kinds_of_day[:, :day_count], *record.inputs(origin, ahead, rain_until)]


def digest_of(inputs: Iterable[object]) -> str:
    """A digest of arrays, numbers and text, and of the software that works on them."""
    digest = sha256(_software().encode())
    for array in map(np.ascontiguousarray, inputs):
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(array.view(np.uint8).data)
    return digest.hexdigest()[:32]


@cache
def _software() -> str:
    """A digest of watercast's source, which may change within a version, and its libraries' versions."""
    source_files = [*sorted(Path(__file__).parents[1].rglob("*.py")), WEIGHTS_FILE]
    source = sha256(b"".join(path.read_bytes() for path in source_files))
    return " ".join([source.hexdigest(), sys.version, *map(_installed_version, LIBRARIES)])


def _installed_version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:
        return "absent"
