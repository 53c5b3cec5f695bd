"""What every registered model must do."""

import copy

import numpy as np
import pytest
from synthetic import WEEK, demand, panel, pattern, record, showers, values_of

from watercast.evaluation.experts import consult, fit_experts
from watercast.forecasters import EXPERTS
from watercast.grid import Span

pytestmark = pytest.mark.parametrize("expert", EXPERTS.values(), ids=list(EXPERTS))
ORIGIN, HORIZON = 9 * WEEK + 7, 48


def weather(length):
    random = np.random.default_rng(1)
    heat = 10 + 5 * np.sin(np.arange(length) * 2 * np.pi / 24) + random.normal(0, 0.3, length).cumsum()
    return showers(length), heat, random.normal(size=length)


def advise(expert, data, origin=ORIGIN, horizon=HORIZON):
    history = record(data).history(origin, horizon)
    advice = consult([expert], fit_experts([expert], history), history)
    assert not any("failed" in reason for reason in advice.left_out.values()), advice.left_out
    return advice


def forecast(expert, data, origin=ORIGIN, horizon=HORIZON):
    return advise(expert, data, origin, horizon).forecasts[0]


@pytest.fixture(scope="module")
def values():
    values = values_of(demand(10))
    values[0, ORIGIN - 5 : ORIGIN + 3] = np.nan  # a gap and a spike at the origin tempt cleaning to peek
    values[1, ORIGIN - 1] *= 1.8
    values.setflags(write=False)
    return values


def test_when_the_future_is_overwritten_then_the_forecast_is_unchanged(expert, values):
    rain, heat, other = weather(values.shape[1])
    honest = forecast(expert, panel(values, (rain, True), (heat, True), (other, False)))
    changed = values.copy()
    changed[:, ORIGIN:] = other[ORIGIN:] = rain[ORIGIN + HORIZON :] = heat[ORIGIN + HORIZON :] = -999
    tampered = forecast(expert, panel(changed, (rain, True), (heat, True), (other, False)))
    assert np.isfinite(honest).all()
    np.testing.assert_array_equal(tampered, honest)


def test_when_fitted_twice_then_the_forecast_repeats_and_nothing_is_changed(expert, values):
    model, history = copy.deepcopy(expert.model), record(panel(values)).history(ORIGIN, HORIZON)
    first, second = (expert.model.fit(history)(history) for _ in range(2))
    assert first.shape == (2, HORIZON)
    np.testing.assert_array_equal(first, second)
    assert expert.model == model
    assert not history.values.flags.writeable


def test_when_demand_is_regular_then_a_later_origin_is_forecast_closely_from_an_earlier_fit(expert):
    frame = demand(11)
    whole = record(panel(values_of(frame)))
    made = expert.model.fit(whole.history(9 * WEEK, WEEK))(whole.history(10 * WEEK - 30, WEEK))
    truth = pattern(frame.set_index("time").index[10 * WEEK - 30 :][:WEEK])
    assert np.abs(made[0] / truth - 1).mean() < 0.03


def test_when_the_unit_changes_then_the_forecast_changes_with_it(expert, values):
    factors = np.array([[1024.0], [1 / 4096]])  # exact in floating point
    np.testing.assert_allclose(
        forecast(expert, panel(values * factors)), forecast(expert, panel(values)) * factors, rtol=1e-5
    )


def test_when_other_series_are_awkward_then_each_gets_a_forecast_or_a_reason(expert, values):
    good, length = values[0], values.shape[1]
    late, sparse = (
        np.where(keep, good, np.nan)
        for keep in (np.arange(length) > ORIGIN - 30, np.arange(length) % 300 == 0)
    )
    rows = [good, np.full(length, 7.0), np.zeros(length), good - 100, late, sparse, np.full(length, np.nan)]
    advice = advise(expert, panel(rows, (np.full(length, np.nan), True), (np.ones(length), True)))

    made = advice.forecasts[0]
    for series in range(6):
        assert np.isfinite(made[series]).all() != ((0, series) in advice.left_out)
    assert np.nanmean(np.abs(made[0] / good[ORIGIN : ORIGIN + HORIZON] - 1)) < 0.06
    assert not (np.abs(made[1] - 7) > 0.05).any()
    assert not (np.abs(made[2]) > 0).any()
    assert np.isnan(made[6]).all()


def test_when_a_series_wakes_from_next_to_nothing_then_its_neighbour_is_unharmed(expert, values):
    waking = values[1] * np.where(np.arange(values.shape[1]) < 7 * WEEK, 1e-9, 1)
    made = forecast(expert, panel([values[0], waking]))[0]
    assert np.nanmean(np.abs(made / values[0, ORIGIN : ORIGIN + HORIZON] - 1)) < 0.04


@pytest.mark.parametrize(
    ("step", "length"),
    [(Span(3600, "second"), n) for n in (1, 2, 30, 200, 340)]
    + [(Span(900, "second"), 1500), (Span(420, "second"), 300), (Span(1, "day"), 400), (Span(7, "day"), 130)]
    + [(Span(1, "month"), 90), (Span(12, "month"), 3), (Span(12, "month"), 70)],
    ids=str,
)
def test_when_the_step_or_length_is_unusual_then_there_is_a_plausible_forecast_or_a_reason(
    expert, step, length
):
    noise = np.random.default_rng(0).normal(100, 1, length)
    advice = advise(
        expert, panel(noise, (showers(length + 5), True), step=step, start="1950-01-01"), length, 5
    )
    assert advice.left_out or (np.abs(advice.forecasts - 100) < 5).all()
