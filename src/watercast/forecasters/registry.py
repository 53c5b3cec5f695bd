"""The models by name, and the pools made of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from watercast.core.errors import InputError, mention, suggestion
from watercast.core.grid import Cadence
from watercast.forecasters.annual.elasticity import Elasticity
from watercast.forecasters.annual.growth import Growth
from watercast.forecasters.annual.long_trend import LongTrend
from watercast.forecasters.annual.per_head import PerHead, UnitLoad
from watercast.forecasters.annual.traditional import ConstantGrowth, StraightLine
from watercast.forecasters.annual.trend import Drift, Trend
from watercast.forecasters.base import Model
from watercast.forecasters.baseline.naive import Persistence, SeasonalNaive
from watercast.forecasters.baseline.profile import Profile
from watercast.forecasters.daily.kz_boosting import KZBoosting
from watercast.forecasters.daily.kz_linear import KZLinear
from watercast.forecasters.daily.kz_sum import KZSum
from watercast.forecasters.hydrology.gr4j import GR4J
from watercast.forecasters.hydrology.network import GR4JNetwork
from watercast.forecasters.monthly.climatology import Climatology
from watercast.forecasters.monthly.structural import Structural
from watercast.forecasters.neural.chronos import Chronos
from watercast.forecasters.neural.network import Perceptron
from watercast.forecasters.neural.similar_days import SimilarDays
from watercast.forecasters.papers import climate
from watercast.forecasters.papers.demand.adam import ADAM
from watercast.forecasters.papers.demand.gam import GAM
from watercast.forecasters.papers.demand.hybrid import LinearLSTM, LinearMLP
from watercast.forecasters.papers.demand.lasso import Lasso
from watercast.forecasters.papers.demand.mstl import MSTL
from watercast.forecasters.papers.preset import TABLE_1
from watercast.forecasters.papers.sewage.regressors import BaselineVote, Forest, StructureVote
from watercast.forecasters.pools import FIXED_WEIGHTS, NEEDED, PRESETS, Needed
from watercast.forecasters.regression.autoregression import Autoregression
from watercast.forecasters.regression.boosting import Boosting
from watercast.forecasters.regression.linear import Linear
from watercast.forecasters.settings import changed
from watercast.forecasters.user_models import UserModel
from watercast.options.kinds import Named

MODELS: dict[str, Model] = {
    "naive": SeasonalNaive(),
    "profile": Profile(),
    "ar": Autoregression(),
    "linear": Linear(),
    "boosting": Boosting(),
    "network": Perceptron(),
    "similar-days": SimilarDays(),
    "chronos": Chronos(),
    "mstl": MSTL(),
    "adam": ADAM(),
    "gam": GAM(),
    "lasso": Lasso(),
    "linear-mlp": LinearMLP(),
    "linear-lstm": LinearLSTM(),
    "persistence": Persistence(),
    "kz-linear": KZLinear(),
    "kz-boosting": KZBoosting(),
    "kz-sum": KZSum(),
    "gr4j": GR4J(),
    "gr4j-network": GR4JNetwork(),
    **climate.SPECIALISTS,
    "climatology": Climatology(),
    "structural": Structural(),
    "drift": Drift(),
    "trend": Trend(),
    "long-trend": LongTrend(),
    "growth": Growth(),
    "elasticity": Elasticity(),
    "per-head": PerHead(),
    "unit-load": UnitLoad(),
    "straight-line": StraightLine(),
    "constant-growth": ConstantGrowth(),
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
    needed: Needed = "always"  # a model that the user names always runs
    fixed_weight: float = 0  # if it has one, it is not run at past origins to learn another

    @property
    def own(self) -> bool:
        """Whether it is a user's object, whose code no name or setting identifies."""
        return isinstance(self.model, UserModel)


NAIVE = Expert("naive", MODELS["naive"])
CLIMATOLOGY = Expert("climatology", MODELS["climatology"])
_PAPER_NAMES = {name.lower(): name for name in TABLE_1}
# Each model gets a column in tables that also have these.
_COLUMNS = re.compile(
    r"unique_id|ds|y|cutoff|forecast(-(lo|hi)-.*|-mean)?|lead|instant|model|estimate|weight|(naive_)?mae|naive"
)


def choose_pool(cadence: Cadence, preset: str | None, models: Sequence[str | Named]) -> tuple[Expert, ...]:
    """The experts in `models`, or those of `preset` for this cadence, or a preset and the user's own.

    They come in the registry's order, followed by the user's own in theirs.
    """
    names = [each for each in models if isinstance(each, str)]
    if preset and names:
        problem = f"{mention('preset')} and {mention('models')} each choose the pool."
        raise InputError(problem, "Give one of them.")
    needed, fixed = ({}, {}) if models and not preset else (NEEDED, FIXED_WEIGHTS)
    if models and not preset:
        priors = PRESETS["best"][cadence]  # named models start with the weights that they have there
    else:
        preset = (preset or "default").lower()
        if preset not in PRESETS:
            raise InputError(f'there is no preset "{preset}".', suggestion(preset, PRESETS), option="preset")
        priors = PRESETS[preset][cadence]
        names = list(priors)
    pool = [
        Expert(
            name,
            model,
            priors.get(name, priors.get(family(name), Expert.prior)),
            needed.get(name, "always"),
            fixed.get(name, 0),
        )
        for name, model in sorted(dict(map(variant, names)).items())
    ]
    pool.sort(key=lambda expert: list(MODELS).index(family(expert.name)))
    return (*pool, *_own([each for each in models if isinstance(each, Named)], pool))


def family(name: str) -> str:
    """The registered model behind a name such as `vr-sa:depth=3` or `mstl_s7s`."""
    base = name.partition(":")[0]
    return TABLE_1.get(base, base).partition(":")[0]


def variant(name: str) -> tuple[str, Model]:
    """A name as it is usually written, and its model."""
    written, _, rest = name.partition(":")
    base = _PAPER_NAMES.get(written.lower(), written.lower())
    if base not in (*MODELS, *TABLE_1):
        remedy = suggestion(base, [*MODELS, *TABLE_1], most=50)
        if written.startswith("<"):  # as `Named` appears in a command
            remedy = "It stands for a Python object, which only Python can pass."
        raise InputError(f'there is no model "{written}".', remedy, option="models")
    model = variant(TABLE_1[base])[1] if base in TABLE_1 else MODELS[base]
    changes = re.split(r":(?=\w+=)", rest) if rest else []  # a path may hold a colon
    parts = [base]
    for change in changes:
        model, part = changed(model, base, change)
        parts.append(part)
    return ":".join(parts), model


def _own(given: Sequence[Named], pool: Sequence[Expert]) -> Iterator[Expert]:
    """The user's models. Those without a name take that of their class, numbered if it is taken."""
    taken = {expert.name.casefold() for expert in pool}

    def claim(name: str) -> bool:
        free = name.casefold() not in taken and not _COLUMNS.fullmatch(name.casefold())
        taken.add(name.casefold())
        return free

    for name in (each.name for each in given if each.name):
        if not claim(name):
            problem = f'"{name}" is the name of another model or column.'
            raise InputError(problem, "Give another name.", option="models")
    for each in given:
        model: Any = variant(each.model)[1] if isinstance(each.model, str) else UserModel(each.model)
        numbered = (f"{each.title}-{number}" if number > 1 else each.title for number in count(1))
        yield Expert(each.name or next(filter(claim, numbered)), model)
