"""The models by name, and the presets."""

from collections.abc import Sequence
from dataclasses import dataclass

from watercast.errors import InputError, suggestion
from watercast.forecasters.autoregression import Autoregression
from watercast.forecasters.base import Model
from watercast.forecasters.boosting import Boosting
from watercast.forecasters.linear import Linear
from watercast.forecasters.naive import SeasonalNaive
from watercast.forecasters.network import Network
from watercast.forecasters.profile import Profile


@dataclass(frozen=True)
class Expert:
    """A model in a pool."""

    name: str
    model: Model
    prior: float  # its weight before anything is learned, relative to the others


NAIVE = Expert("naive", SeasonalNaive(), 0.005)
EXPERTS = {
    expert.name: expert
    for expert in (
        NAIVE,
        Expert("profile", Profile(), 0.015),
        Expert("ar", Autoregression(), 0.25),
        Expert("linear", Linear(), 0.07),
        Expert("boosting", Boosting(), 0.36),
        Expert("network", Network(), 0.3),
    )
}
PRESETS = {
    "fast": ("naive", "profile", "ar", "linear", "network"),
    "default": ("naive", "profile", "ar", "linear", "boosting", "network"),
}


def choose_pool(preset: str | None, names: Sequence[str]) -> tuple[Expert, ...]:
    """The experts in `names` or else those of `preset`, in the registry's order."""
    if preset and names:
        raise InputError("--preset and --models each choose the pool. Give one of them.")
    preset = (preset or "default").lower()
    if preset not in PRESETS:
        raise InputError(f'--preset: there is no preset "{preset}". {suggestion(preset, PRESETS)}')
    chosen = [name.lower() for name in names] or PRESETS[preset]
    for name in chosen:
        if name not in EXPERTS:
            raise InputError(f'--models: there is no model "{name}". {suggestion(name, EXPERTS)}')
    return tuple(expert for name, expert in EXPERTS.items() if name in chosen)
