"""Hydrologists' scores, against other libraries and published values."""

import hydroeval
import numpy as np
import pytest
from scipy.stats.mstats import mquantiles
from synthetic import river

from watercast.metrics.hydrology import flow_exceeded, hydrological_scores, kling_gupta, log_nash_sutcliffe


@pytest.mark.parametrize("seed", range(5))
def test_when_flows_have_gaps_and_dry_days_then_the_scores_are_those_of_hydroeval(seed):
    random = np.random.default_rng(seed)
    observed = np.maximum(river(400, seed) - 0.3, 0)
    forecast = np.roll(observed, 1) * random.lognormal(random.normal(0, 0.2), 0.3, 400)
    observed[random.integers(0, 400, 20)], forecast[random.integers(0, 400, 20)] = np.nan, np.nan
    pairs = [each[np.isfinite(forecast + observed)] for each in (forecast, observed)]

    ours = hydrological_scores(forecast[None], observed[None], forecast[None])

    assert ours["nse"] == pytest.approx(hydroeval.evaluator(hydroeval.nse, *pairs))
    assert ours["kge"] == pytest.approx(hydroeval.evaluator(hydroeval.kge, *pairs)[0])
    # hydroeval's bias is in per cent, and positive for too little water.
    assert ours["bias"] == pytest.approx(-hydroeval.evaluator(hydroeval.pbias, *pairs) / 100)
    of_logarithms = hydroeval.evaluator(hydroeval.nse, *pairs, transform="log")
    assert log_nash_sutcliffe(forecast[None], observed[None]) == pytest.approx(of_logarithms)


def test_when_the_forecast_is_the_mean_flow_then_nse_is_zero_and_kge_is_one_less_root_two():
    observed = river(100)
    constant = np.full(100, observed.mean())
    assert hydrological_scores(constant, observed, constant) == pytest.approx(
        {"nse": 0, "kge": 1 - np.sqrt(2), "bias": 0}, abs=1e-12
    )


def test_when_a_river_is_dry_or_never_read_then_its_scores_are_undefined():
    observed, forecast = np.array([[0.0, 0, 0], [np.nan] * 3]), np.array([[0.0, 1, 2]] * 2)
    assert np.isnan(list(hydrological_scores(forecast, observed, forecast).values())).all()
    assert np.isnan(log_nash_sutcliffe(forecast, observed)).all()


def test_when_values_are_negative_then_scores_that_need_flows_are_undefined():
    observed = np.array([[-5.0, -1, 2]])
    assert np.isnan([kling_gupta(observed, observed), log_nash_sutcliffe(observed, observed)]).all()


def test_when_flows_are_ranked_then_they_stand_at_weibulls_positions():
    flows, shares = river(50), np.linspace(0.03, 0.97, 20)
    expected = mquantiles(flows, 1 - shares, alphap=0, betap=0)
    np.testing.assert_allclose(flow_exceeded(np.r_[flows, np.nan], shares), expected)
    assert flow_exceeded(np.array([3.0, 1, 2]), np.array([0.25, 0.5, 0.75])).tolist() == [3, 2, 1]
