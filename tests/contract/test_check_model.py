"""`check_model` passes sound models, and names the fault of each kind of bad one."""

import threading

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import ExtraTreeRegressor

import watercast
from watercast.forecasters import Needs, Quantiles


def last_value(history):
    return history.values[:, -1:].repeat(history.horizon, axis=1)


def last_season(history):
    season = history.calendar.season
    return history.values[:, np.arange(history.horizon) % season - season]


def with_quantiles(factors):
    return lambda history: Quantiles([0.1, 0.5, 0.9], np.multiply.outer(factors, last_season(history)))


class LearnsInItself:
    def fit(self, history):
        self.level = history.values[:, -9:].mean(axis=1, keepdims=True)
        return lambda later: self.level.repeat(later.horizon, axis=1)


class NeedsHalfAYear:
    needs = Needs(seasons=26, drivers="population", view="dry")

    def fit(self, history):
        return lambda later: later.values[:, -26 * 168 :][:, : later.horizon]


@pytest.mark.parametrize(
    "model",
    [last_value, with_quantiles([0.9, 1, 1.1]), LearnsInItself(), NeedsHalfAYear(), Ridge(), "profile"],
)
def test_when_a_model_is_sound_then_it_passes(model):
    assert watercast.check_model(model) is None


@pytest.mark.parametrize("cadence", ["daily", "monthly", "annual"])
def test_when_a_cadence_is_given_then_the_model_sees_only_that(cadence):
    seen = set()
    watercast.check_model(lambda h: seen.add(h.calendar.step.cadence) or last_season(h), cadence=cadence)
    assert seen == {cadence}


def test_when_a_regressor_has_no_seed_then_it_still_passes_and_is_not_fitted():
    watercast.check_model(tree := ExtraTreeRegressor(), cadence="annual")
    assert not hasattr(tree, "tree_")


def fills_in_place(history):
    history.values[np.isnan(history.values)] = 0
    return last_value(history)


def marks_the_drivers(history):
    history.drivers[0].observed[:] = False
    return last_value(history)


def refuses_nan(history):
    return last_value(history) + 0 * np.asarray_chkfinite(history.values).sum()


class ForgetsToReturn:
    def fit(self, history):
        self.history = history


class UnseededFit:
    def fit(self, history):
        noise = np.random.default_rng().normal()
        return lambda later: last_value(later) + noise


class RemembersTheLongestHistory:
    def fit(self, history):
        self.longest = history
        return self.predict

    def predict(self, history):
        self.longest = max(history, self.longest, key=lambda each: each.origin)
        return last_value(self.longest)


class SharesItsFits:
    def fit(self, history):
        type(self).level = history.values[:, -1:]
        return lambda later: self.level.repeat(later.horizon, axis=1)


class CountsItsCalls:
    calls = 0

    def __call__(self, history):
        self.calls += 1
        return last_value(history)


class HoldsALock:
    def __init__(self):
        self.lock = threading.Lock()

    def __call__(self, history):
        return last_value(history)


class ForecastsOnlyOnce:
    def fit(self, history):
        forecast = last_season(history)
        return lambda later: forecast


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda h: last_value(h).T, r"shape \(48, 2\), not \(series, horizon\)"),
        (lambda h: h.values[:, -48:], "one series and a shorter horizon"),
        (lambda h: h.drivers[2].values[:, h.origin :].repeat(2, axis=0), "Only a driver that is known_ahead"),
        (lambda h: last_value(h) * np.nan, "no forecast for a regular series .it gave values that are not"),
        (ForgetsToReturn(), "fit must return a function"),
        (with_quantiles([1.1, 1, 0.9]), "fall as their probability rises"),
        (with_quantiles([np.nan, 1, 1.1]), "quantiles that are not finite"),
        (lambda h: Quantiles([0.1, 0.9], [last_value(h)] * 2), "hold 0.5"),
        (fills_in_place, r"(?s)writing to the history.*history.values.copy\(\)"),
        (marks_the_drivers, "the history"),
        (lambda h: last_value(h) + np.random.default_rng().normal(), "(?s)called again.*fixed seed"),
        (lambda h: with_quantiles([0.9, 1, 2 + np.random.default_rng().random()])(h), "called again"),
        (UnseededFit(), "fitted again"),
        (RemembersTheLongestHistory(), "looks ahead"),
        (SharesItsFits(), "(?s)looks ahead.*the class or a global variable"),
        (CountsItsCalls(), "changed its own attribute calls"),
        (HoldsALock(), "when it was pickled"),
        (ForecastsOnlyOnce(), "again at a later origin"),
        (refuses_nan, "(?s)sparse or empty.*Return NaN for a series"),
        (lambda h: last_value(h) + 0 * h.values.mean(), "regular series beside awkward ones"),
    ],
)
def test_when_a_model_breaks_a_rule_then_the_error_names_it(model, message):
    with pytest.raises(watercast.ModelCheckError, match=message):
        watercast.check_model(model)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (last_value, "off on a regular series"),
        (lambda h: last_season(h) + 0.1, "other units"),
        (lambda h: last_season(h) + 0 * h.drivers[1].values[0, -1], "far off beside awkward data"),
        (last_season, "(?s)a history of 1 at a step of 1 hour.*Needs"),
    ],
)
@pytest.mark.slow
def test_when_a_model_is_sound_but_poor_then_only_the_strict_checks_fail(model, message):
    watercast.check_model(model)
    with pytest.raises(watercast.ModelCheckError, match=message):
        watercast.check_model(model, strict=True)


def test_when_a_model_raises_then_its_own_error_is_the_cause():
    with pytest.raises(watercast.ModelCheckError) as raised:
        watercast.check_model(lambda history: 1 / 0)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (Ridge, {}, "is a class"),
        (LogisticRegression(), {}, "not a regressor"),
        (last_value, {"cadence": "hourly"}, "sub-daily"),
    ],
)
def test_when_the_call_is_wrong_then_it_is_refused(model, options, message):
    with pytest.raises(watercast.InputError, match=message):
        watercast.check_model(model, **options)
