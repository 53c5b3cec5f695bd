"""Every built-in fit is plain data, which a store can keep."""

from dataclasses import replace

import numpy as np
import pytest
from synthetic import HOUR, WEEK, demand, panel, record, showers, values_of

from watercast.contract.samples import regular_sample
from watercast.core.grid import Span
from watercast.engine.packing import pack, unpack
from watercast.forecasters import MODELS, Fitted, Quantiles
from watercast.forecasters.regression.exported import export

STEPS = {"sub-daily": HOUR, "daily": Span(1, "day"), "monthly": Span(1, "month"), "annual": Span(12, "month")}
ORIGINS = {"sub-daily": 4 * WEEK, "daily": 300, "monthly": 40, "annual": 20}


def histories(cadence):
    """One to fit on, and a later one."""
    origin = ORIGINS[cadence]
    values = values_of(demand(5))[:, : origin + 2]
    driver = np.linspace(100, 120, origin + 5) + showers(origin + 5)
    whole = record(panel(values, (driver, True), step=STEPS[cadence], start="1990-01-01"))
    return whole.history(origin, 3), whole.history(origin + 2, 3)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * bool(m.needs.extra)) for name, m in MODELS.items()]
)
def test_when_a_fit_is_packed_and_unpacked_then_it_forecasts_the_same(name):
    model = replace(MODELS[name], trees=5) if hasattr(MODELS[name], "trees") else MODELS[name]
    past, later = histories(model.needs.cadences[0])
    if model.needs.drivers == "rain":
        sample = regular_sample("daily", model.needs)
        past, later = sample.history(), replace(sample, origin=sample.origin + 2).history()
    fitted = model.fit(past)
    assert isinstance(fitted, Fitted)

    answers = fitted(later), unpack(pack(fitted))(later)
    before, after = (each.values if isinstance(each, Quantiles) else each for each in answers)
    assert np.isfinite(before).all()
    np.testing.assert_array_equal(after, before)


@pytest.mark.parametrize("name", ["autoreg", "svr", "pls", "vote", "rf", "vr-sa", "vr-base"])
def test_when_a_regressor_is_exported_then_it_predicts_as_scikit_learn_does(name):
    random = np.random.default_rng(0)
    inputs, unseen = random.normal(3, 2, (2, 60, 5))
    outcome = np.sin(inputs[:, 0]) + inputs[:, 1] + random.normal(size=60)
    model = replace(MODELS[name], trees=5) if hasattr(MODELS[name], "trees") else MODELS[name]
    regressor = model.estimator().fit(inputs, outcome)
    np.testing.assert_allclose(export(regressor, inputs).predict(unseen), regressor.predict(unseen))
