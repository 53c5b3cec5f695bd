"""On made-up past errors whose distribution is known."""

import numpy as np
import pytest
from scipy.stats import norm
from synthetic import WEEK, panel

from watercast.analysis.ceilings import ceilings
from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.uncertainty import CalibrationWindow, calibrated

LEADS = np.arange(WEEK)
HOURLY = Calendar.of(panel([0]).grid, 1, DaysOff())


def calibrate(errors, forecasts=0.0, floor=-np.inf, **state):
    forecasts = np.broadcast_to(forecasts, errors.shape)
    outcomes = forecasts + errors
    outcomes[-1] = np.nan
    window = CalibrationWindow(forecasts, outcomes, WEEK, np.ones(errors.shape))
    return calibrated(window, HOURLY, np.full((errors.shape[1], 1), floor), **state)


def half_width(distribution):
    return np.subtract(*distribution.interval(80)[::-1]) / 2


def noise(series=8, seed=0):
    return np.random.default_rng(seed).normal(size=(16, series, WEEK))


def test_when_errors_vary_by_lead_and_hour_then_the_bounds_are_their_true_quantiles():
    deviation = (1 + LEADS / 168) * (1.5 + np.sin(2 * np.pi * LEADS / 24))
    distribution = calibrate(noise(16) * deviation)
    for probability in (0.025, 0.1, 0.25, 0.75, 0.9, 0.975):
        found = distribution.quantile(probability).mean(axis=0) / (norm.ppf(probability) * deviation)
        assert np.median(found) == pytest.approx(1, abs=0.1)
        assert 0.7 < found.min() < found.max() < 1.5


@pytest.mark.parametrize("power", [0, 1])
def test_when_errors_grow_with_the_level_or_do_not_then_so_do_the_bounds(power):
    forecasts = 20 * np.random.default_rng(1).lognormal(0, 0.8, (16, 8, 7)).repeat(24, axis=-1)
    deviation = 0.5 * (forecasts / 20) ** power
    found = half_width(calibrate(noise() * deviation, forecasts, floor=0)) / (norm.ppf(0.9) * deviation[-1])
    for cells in (forecasts[-1] < 12, forecasts[-1] > 40):
        assert np.median(found[cells]) == pytest.approx(1, abs=0.17)


@pytest.mark.parametrize("weeks_ago", [2, 4, 9])
def test_when_one_weeks_errors_came_from_a_lasting_shift_then_they_do_not_widen_the_bounds(weeks_ago):
    errors, forecasts = noise(1), np.full((16, 1, WEEK), 20.0)
    errors[-weeks_ago - 1] += 40
    forecasts[-weeks_ago:] += 40
    assert (calibrate(errors, forecasts).quantile(0.975) < 60 + 4).all()


def test_when_such_errors_came_from_a_passing_storm_then_they_do():
    errors = noise(1)
    errors[-5] += 40
    assert calibrate(errors, 20.0).quantile(0.975).mean() > 20 + 10


def test_when_a_series_has_long_been_silent_then_its_first_leads_are_less_sure():
    errors = noise() * (LEADS + 1) ** 0.2
    fresh, stale = (half_width(calibrate(errors, silent=slots)).mean(axis=0) for slots in (0, 2 * WEEK))
    assert (stale > fresh).all() and stale[0] > 0.9 * fresh[-1]


@pytest.mark.parametrize("seed", range(10))
def test_when_errors_are_biased_and_patchy_then_the_quantiles_still_rise_through_the_forecast(seed):
    random = np.random.default_rng(seed)
    errors = random.standard_t(2, (random.integers(2, 17), 3, 168)) + random.normal(0, 5, (3, 1))
    errors[random.random(errors.shape) < random.random()] = np.nan
    distribution = calibrate(errors)
    assert (np.diff(distribution.quantiles, axis=0) >= 0).all() and (distribution.median == 0).all()


def test_when_a_series_has_no_past_errors_then_only_it_has_no_bounds():
    errors = noise(2)
    errors[:, 0] = np.nan
    assert calibrate(errors).has_spread.mean(axis=1).tolist() == [0, 1]


def test_when_long_leads_have_no_errors_yet_then_their_bounds_keep_widening():
    errors = noise(1)
    errors[..., 24:] = np.nan
    widths = half_width(calibrate(errors))[0]
    assert widths[:24].mean() < widths[72:96].mean() < widths[144:].mean()


def stormy(seed):
    random = np.random.default_rng(seed)
    storms = (random.random(30 * WEEK) < 0.005) * random.exponential(60, 30 * WEEK)
    dry = 20 + 8 * np.sin(np.arange(30 * WEEK) * np.pi / 12)
    return dry + np.convolve(storms, np.exp(-np.arange(60) / 12))[: len(dry)], random


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("meter_noise", [0, 0.01])
def test_when_storms_are_capped_then_that_is_a_ceiling_and_otherwise_there_is_none(seed, meter_noise):
    flow, random = stormy(seed)
    wobble = 1 + random.normal(0, meter_noise, len(flow))
    daily_only = 20 + 8 * np.sin(np.arange(len(flow)) * np.pi / 12)
    found = ceilings(np.array([np.minimum(flow, 70), flow, daily_only]) * wobble, HOURLY)[:, 0]
    assert found == pytest.approx([70, np.inf, np.inf], rel=0.04)
