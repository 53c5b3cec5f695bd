"""The models by name, and the pools made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from watercast.errors import InputError, suggestion
from watercast.forecasters import daily
from watercast.forecasters.autoregression import Autoregression
from watercast.forecasters.base import Model
from watercast.forecasters.boosting import Boosting
from watercast.forecasters.chronos import Chronos
from watercast.forecasters.growth import Growth
from watercast.forecasters.linear import Linear
from watercast.forecasters.naive import SeasonalNaive
from watercast.forecasters.network import Network
from watercast.forecasters.per_head import PerHead, UnitLoad
from watercast.forecasters.pools import PRESETS
from watercast.forecasters.profile import Profile
from watercast.forecasters.regressors import BaselineVote, Forest, StructureVote
from watercast.forecasters.trend import Drift, Trend
from watercast.grid import Cadence

MODELS: dict[str, Model] = {
    "naive": SeasonalNaive(),
    "profile": Profile(),
    "ar": Autoregression(),
    "linear": Linear(),
    "boosting": Boosting(),
    "network": Network(),
    "chronos": Chronos(),
    **daily.MODELS,
    "drift": Drift(),
    "trend": Trend(),
    "growth": Growth(),
    "per-head": PerHead(),
    "unit-load": UnitLoad(),
    "rf": Forest(),
    "vr-sa": StructureVote(),
    "vr-base": BaselineVote(),
}


@dataclass(frozen=True)
class Expert:
    """A model in a pool."""

    name: str
    model: Model
    prior: float = 0.2  # relative to the others


NAIVE = Expert("naive", MODELS["naive"])


def choose_pool(cadence: Cadence, preset: str | None, names: Sequence[str]) -> tuple[Expert, ...]:
    """The experts in `names`, or else those of `preset` for this cadence, in the registry's order."""
    if preset and names:
        raise InputError("--preset and --models each choose the pool. Give one of them.")
    preset = (preset or "default").lower()
    if preset not in PRESETS:
        raise InputError(f'--preset: there is no preset "{preset}". {suggestion(preset, PRESETS)}')
    priors = PRESETS["best" if names else preset][cadence]
    chosen = {name.lower() for name in names} or priors
    experts = [
        Expert(name, _variant(name), priors.get(family(name), Expert.prior)) for name in sorted(chosen)
    ]
    return tuple(sorted(experts, key=lambda expert: list(MODELS).index(family(expert.name))))


def family(name: str) -> str:
    """The registered model behind a name such as `vr-sa:depth=3`."""
    return name.partition(":")[0]


def settings_of(model: Any) -> dict[str, float]:
    """The numbers that `name:setting=value` can change. Each is positive."""
    return {f.name: value for f in fields(model) if type(value := getattr(model, f.name)) in (int, float)}


def _variant(name: str) -> Model:
    base, *changes = name.split(":")
    if base not in MODELS:
        raise InputError(f'--models: there is no model "{base}". {suggestion(base, MODELS, most=40)}')
    model: Any = MODELS[base]
    settings = settings_of(model)
    for key, _, text in (change.partition("=") for change in changes):
        if key not in settings:
            advice = suggestion(key, settings) if settings else "It has none."
            raise InputError(f'--models: {base} has no setting "{key}". {advice}')
        try:
            value = type(settings[key])(text)
        except ValueError:
            value = 0
        if not 0 < value <= 100 * settings[key]:
            raise InputError(
                f'--models: "{text}" does not suit {key}. Give a positive number like '
                f"{base}:{key}={settings[key]}, up to 100 times that."
            )
        model = replace(model, **{key: value})
    return model
