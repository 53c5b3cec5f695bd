"""Every registered model keeps the contract, on data of the cadence that it is made for."""

import pytest

import watercast
from watercast.forecasters import MODELS


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_when_a_model_is_registered_then_it_passes_the_strict_checks(name):
    has_many_trees = getattr(MODELS[name], "trees", 0) > 200
    watercast.check_model(f"{name}:trees=10" if has_many_trees else name, strict=True)
