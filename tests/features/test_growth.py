"""The growth hypotheses and the outlook that averages them."""

import numpy as np
import pytest
from scipy import stats

from watercast.features.growth import hypotheses
from watercast.features.growth.outlook import outlook


def noisy_lines(rates, years, noise, seed=0):
    rates = np.array(rates)[:, None]
    return rates * np.arange(years) + np.random.default_rng(seed).normal(0, noise, (len(rates), years))


def yearly_rate(values, years=20):
    return (outlook(values, values.shape[1] + years, 1).values[:, -1] - values[:, -1]) / years


@pytest.mark.parametrize("hypothesis", [70, 133, 214])
def test_when_a_record_is_short_then_a_hypothesis_gives_the_textbook_gaussian_conditional(hypothesis):
    growth = np.random.default_rng(0).normal(0.02, 0.01, 6)
    covariance = hypotheses._covariances(4)[hypothesis]
    past, across, future = covariance[:6, :6], covariance[:6, -4:].sum(axis=1), covariance[-4:, -4:].sum()

    evidence = hypotheses.judge(np.r_[growth, np.nan, np.nan][None])
    change = evidence.change(np.eye(len(hypotheses.PRIOR))[:, [hypothesis]], 4)

    log_density = stats.multivariate_normal(cov=past).logpdf(growth)
    assert evidence.log_likelihood[hypothesis, 0] - 3 * np.log(2 * np.pi) == pytest.approx(
        log_density, rel=1e-4
    )
    assert change.mean[0, -1] == pytest.approx(across @ np.linalg.solve(past, growth), rel=1e-4)
    assert change.variance[0, -1] == pytest.approx(future - across @ np.linalg.solve(past, across), rel=1e-4)


@pytest.mark.parametrize("rate", [-0.015, 0.01, 0.03])
def test_when_a_record_is_long_and_steady_then_it_keeps_its_trend_whatever_its_panel_does(rate):
    values = noisy_lines([rate, *10 * [0.02]], 30, 0.004)
    assert yearly_rate(values)[0] == pytest.approx(rate, rel=0.15)


def test_when_a_record_is_short_and_noisy_then_it_takes_after_its_panel():
    short = np.r_[np.full(21, np.nan), 0, 0.02, -0.01, 0.01][None]
    rising, falling = (yearly_rate(np.r_[short, noisy_lines(20 * [r], 25, 0.02)])[0] for r in (0.02, -0.02))
    assert falling < -0.008 < yearly_rate(short)[0] < 0.008 < rising


def test_when_growth_has_been_slowing_then_it_goes_on_slowing():
    growth = 0.04 * 0.97 ** np.arange(50)
    assert yearly_rate(growth[None, :30].cumsum(axis=1))[0] == pytest.approx(growth[30:].mean(), rel=0.1)


def test_when_readings_are_five_years_apart_then_the_outlook_counts_the_years_between():
    values = np.random.default_rng(0).normal(0.015, 0.01, (40, 31)).cumsum(axis=1)
    yearly, census = outlook(values, 51, 1), outlook(values[:, ::5], 11, 1, period_years=5)
    assert np.abs(census.values - yearly.values[:, ::5])[:, -1].mean() < 0.02  # of a change of 0.3
    assert census.std[:, -1].mean() == pytest.approx(0.01 * np.sqrt(20), rel=0.25)


def test_when_a_level_has_jumped_once_then_that_is_no_trend():
    values = noisy_lines([0], 15, 0.01) + 0.7 * (np.arange(15) >= 11)
    assert abs(yearly_rate(values)[0]) < 0.004
    jumped, smooth = (outlook(each, 35, 1).std[0, -1] for each in (values, noisy_lines([0], 15, 0.01)))
    assert jumped < 2 * smooth


def test_when_a_level_goes_up_and_down_by_turns_then_its_falls_are_no_outliers():
    assert abs(yearly_rate(np.array([[0, 0.06] * 4]))[0]) < 0.004


def test_when_one_series_is_constant_and_one_has_ended_then_each_goes_on_from_its_own_last_value():
    values = noisy_lines(6 * [0.02], 25, 0.002)
    values[0], values[1, 20:] = 3.0, np.nan
    found = outlook(values, 30, 1)
    assert (found.values[0] == 3).all()
    np.testing.assert_allclose(found.values[1, 20:], 0.02 * np.arange(20, 30), atol=0.015)
    assert ((found.std[1] > 0) == (np.arange(30) >= 20)).all()
