"""Keys for the cache: digests of everything that a fit or a forecast depends on."""

from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import numpy as np

from watercast.cleaning import Record
from watercast.evaluation.method import Method


def digest(record: Record, method: Method, origin: int, ahead: int, *more: object) -> str:
    """Of the data before `origin`, and of `ahead` more slots of the covariates that are known ahead."""
    calendar = record.calendar
    cycles = (origin + method.horizon.slots) // calendar.period + 14
    settings = (method.experts, method.horizon, method.window, method.steered, calendar.days_off.weekend)
    kinds = [(covariate.known_ahead, covariate.rain, covariate.population) for covariate in record.covariates]
    found = sha256(repr((_software(), settings, kinds, calendar.epoch, origin, ahead)).encode())
    for array in (calendar.holiday[:cycles], *record.inputs(origin, ahead), *map(np.asarray, more)):
        found.update(str(array.shape).encode())
        found.update(np.ascontiguousarray(array).data)
    return found.hexdigest()[:32]


@cache
def _software() -> str:
    """The source itself, since it changes between versions too, and the libraries that fit."""
    source = sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))))
    return " ".join([source.hexdigest(), *map(version, ("numpy", "scipy", "lightgbm", "scikit-learn"))])
