"""The error of a rain forecast, the season's past, and the mixture over futures."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from watercast.uncertainty import Distribution
from watercast.uncertainty.distribution import SCORES
from watercast.uncertainty.weather.mixture import WeatherMixture, anchor_futures
from watercast.uncertainty.weather.rain_error import DAILY, SUB_DAILY, rain_score
from watercast.uncertainty.weather.season import season_starts


def daily_rain(*shape, seed=0):
    return np.random.default_rng(seed).gamma(0.4, 7, shape)


def test_when_a_forecast_holds_then_its_total_is_kept_on_average_and_in_any_unit():
    forecast, past = daily_rain(1, 48), daily_rain(4000, 1, 48, seed=1)
    outcomes = replace(SUB_DAILY, first_day_holds=1, holding_days=np.inf).outcomes(forecast, past, 24)
    assert outcomes.sum(axis=-1).mean() == pytest.approx(forecast.sum(), rel=0.05)
    in_inches = SUB_DAILY.outcomes(forecast / 25.4, past / 25.4, 24)
    np.testing.assert_allclose(25.4 * in_inches, SUB_DAILY.outcomes(forecast, past, 24))


def test_when_the_lead_grows_then_a_dry_forecast_gives_way_to_the_season():
    past = daily_rain(4000, 1, 25)
    by_lead = DAILY.outcomes(np.zeros((1, 25)), past, 1).mean(axis=(0, 1)) / past.mean()
    assert 0 < by_lead[0] < 0.2 < by_lead[6] < 0.7 < 0.9 < by_lead[-1]


def test_when_rain_is_scored_then_it_is_the_crps_by_its_definition():
    drawn, fallen = daily_rain(9, 1, 1), 2.0
    pairs = np.abs(drawn.ravel() - drawn.ravel()[:, None]).sum() / (9 * 8)
    assert rain_score(drawn, np.array([[fallen]]), 1) == pytest.approx(
        np.abs(drawn - fallen).mean() - pairs / 2
    )


def test_when_kept_forecasts_were_good_poor_or_low_then_the_error_follows():
    fallen, past = daily_rain(120, 3), daily_rain(1024, 3, seed=1)
    assert DAILY.refined(fallen, fallen, past, 1).spread < DAILY.spread / 3
    assert DAILY.refined(daily_rain(120, 3, seed=2), fallen, past, 1).first_day_holds < 0.5
    assert 1.6 < DAILY.refined(fallen / 2, fallen, past, 1).bias < 2
    assert DAILY.refined(0 * fallen, 0 * fallen, past, 1) == DAILY


def test_when_the_record_is_long_then_stretches_are_of_the_season_and_on_record():
    is_recorded = np.arange(3650) >= 1000
    starts = season_starts(is_recorded, 7, 1, 500)
    assert 1000 < starts.min() < 1200 and 3500 < starts.max() <= 3650 - 7
    assert np.abs((3650 - starts + 182) % 365.25 - 182).max() < 35
    assert not len(season_starts(is_recorded[:1005], 7, 1, 500))


def test_when_errors_grow_with_the_flow_then_the_mixture_is_that_of_each_futures_own_distribution():
    flows = np.random.default_rng(0).lognormal(2, 0.7, (40, 1, 1))

    def laplace(median):
        return Distribution.around(median, SCORES[:, None, None] * median / 5)

    anchors = [laplace(flow) for flow in np.take_along_axis(flows, anchor_futures(flows), axis=0)]
    everywhere, limits = np.ones((1, 1), bool), np.full((1, 1), np.inf)
    mixture = WeatherMixture(laplace(flows[0]), flows, anchors, everywhere[0], ~everywhere, -limits, limits)
    for probability in (0.025, 0.1, 0.5, 0.9, 0.975):
        below = stats.laplace.cdf(mixture.distribution.quantile(probability), flows, flows / 5).mean()
        assert below == pytest.approx(probability, abs=0.006)
    assert mixture.distribution.mean.item() == pytest.approx(flows.mean(), rel=1e-3)
