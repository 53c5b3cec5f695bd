"""Every registered model keeps the contract, on data of the cadence that it is made for."""

import pytest

import watercast
from watercast.forecasters import MODELS

SLOW = {name for name, model in MODELS.items() if model.needs.extra or hasattr(model, "trees")}
SLOW |= {"network", "gr4j-network"}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in MODELS]
)
def test_when_a_model_is_registered_then_it_passes_the_strict_checks(name):
    has_many_trees = getattr(MODELS[name], "trees", 0) > 200
    watercast.check_model(f"{name}:trees=10" if has_many_trees else name, strict=True)
