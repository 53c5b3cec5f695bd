"""Weekly and monthly data: climatology, and the structural model."""

import numpy as np
import pandas as pd
import pytest
from synthetic import panel, record

import watercast
from watercast.core.grid import Span
from watercast.forecasters.monthly.breaks import without_jumps
from watercast.forecasters.monthly.climatology import Climatology
from watercast.forecasters.monthly.structural import Structural

MONTHS = np.arange(96)
SEASON = 1 + 0.3 * np.sin(2 * np.pi * MONTHS / 12)
ORIGIN = 84


def noise(seed, size=0.02, shape=96):
    return np.exp(np.random.default_rng(seed).normal(0, size, shape))


def history(values, *covariates, origin=ORIGIN, horizon=12):
    data = panel(values, *covariates, start="2010-01-01", step=Span(1, "month"))
    return record(data).history(origin, horizon)


def table(values, freq="MS", **covariates):
    times = pd.date_range("2010-01-01", periods=len(values), freq=freq)
    return pd.DataFrame({"time": times, "use": values, **covariates})


def test_when_the_origin_is_in_mid_year_then_climatology_is_each_calendar_months_median():
    values = 100 * SEASON * noise(0, 0.1)
    values[[3, 40]] = np.nan
    expected = pd.Series(values[:77]).groupby(MONTHS[:77] % 12).median()
    made = Climatology()(history(values, origin=77, horizon=15))
    np.testing.assert_allclose(made[0], expected[MONTHS[77:92] % 12])


@pytest.mark.parametrize(("years", "error"), [(5, 1), (2, 1), pytest.param(5, 0.01, marks=pytest.mark.slow)])
def test_when_use_is_a_line_in_a_known_driver_then_the_forecast_is_as_good_as_that_line(years, error):
    random, past = np.random.default_rng(years), 12 * years
    temperature = (50 * SEASON - 38 + random.normal(0, 2.5, 96))[: past + 12]
    use = 100 + 3 * temperature + random.normal(0, error, past + 12)
    data = table(np.r_[use[:past], [np.nan] * 12], temperature=temperature)
    made = watercast.forecast(data, target="use", known_ahead="temperature", horizon=12, jobs=1).table
    line = np.polyval(np.polyfit(temperature[:past], use[:past], 1), temperature[past:])
    assert np.abs(made["forecast"] - use[past:]).mean() < 1.25 * np.abs(line - use[past:]).mean()
    assert (made["forecast-hi-80"] - made["forecast-lo-80"]).mean() < 6 * error


def test_when_a_series_grows_steadily_then_the_growth_and_the_season_go_on():
    truth = 100 * SEASON * 1.06 ** (MONTHS / 12)
    np.testing.assert_allclose(Structural()(history(truth * noise(1))).median[0], truth[ORIGIN:], rtol=0.03)


def test_when_anomalies_have_always_passed_then_the_latest_one_fades():
    shocks = np.random.default_rng(2).normal(0, 0.1, (20, 96))
    shocks[:, ORIGIN - 1] = 0.3
    anomalies = np.array([np.convolve(row, 0.6 ** np.arange(20))[:96] for row in shocks])
    made = Structural()(history(100 * SEASON * np.exp(anomalies))).median
    expected = anomalies[:, ORIGIN - 1].mean() * 0.6 ** np.arange(1, 13)
    np.testing.assert_allclose(np.log(made / (100 * SEASON[ORIGIN:])).mean(axis=0), expected, atol=0.05)


def test_when_the_series_is_noise_about_a_season_then_the_80_per_cent_interval_holds_about_80():
    values = 100 * SEASON * noise(3, 0.1, (40, 96))
    made = Structural()(history(values))
    low, high = (made.values[made.probabilities.index(probability)] for probability in (0.1, 0.9))
    assert 0.73 < ((low < values[:, ORIGIN:]) & (values[:, ORIGIN:] < high)).mean() < 0.87


@pytest.mark.parametrize("wrong", [slice(30), slice(50, 62), slice(70, 71), slice(83, 84), slice(72, 83)])
@pytest.mark.parametrize("factor", [1000, 1 / 7.48])
def test_when_a_spell_is_in_another_unit_then_the_forecast_and_its_spread_ignore_it(wrong, factor):
    values = 100 * SEASON * noise(4)
    values[wrong] *= factor
    made = Structural()(history(values))
    np.testing.assert_allclose(made.median[0], 100 * SEASON[ORIGIN:], rtol=0.08)
    assert (made.values[-1] < 1.2 * made.median).all()


@pytest.mark.slow
@pytest.mark.parametrize("factor", [0, 0.001])
def test_when_the_level_broke_four_months_ago_then_the_whole_pool_follows(factor):
    values = 100 * SEASON * noise(7) * np.where(MONTHS < 44, 1, factor)
    made = watercast.forecast(table(values[:48]), horizon=6, jobs=1).table
    np.testing.assert_allclose(made["forecast"], values[48:54], rtol=0.15, atol=0.001)


@pytest.mark.slow
def test_when_a_known_ban_has_cut_use_once_and_is_to_end_then_use_returns():
    is_banned = ((MONTHS >= 38) & (MONTHS < 51))[:54]
    use = (100 * SEASON * noise(9, 0.01))[:54] * np.where(is_banned, 0.6, 1)
    data = table(np.r_[use[:48], [np.nan] * 6], ban=is_banned * 1.0)
    made = watercast.forecast(data, target="use", known_ahead="ban", horizon=6, jobs=1).table
    np.testing.assert_allclose(made["forecast"], use[48:], rtol=0.06)


def test_when_the_reading_is_missing_at_a_drivers_extreme_then_its_effect_is_still_found():
    random = np.random.default_rng(10)
    driver = random.normal(10, 2, 96)
    driver[40] = 18
    use = 100 + 3 * driver + random.normal(0, 0.3, 96)
    use[40] = np.nan
    made = Structural()(history(use, (np.ones(96), True), (driver, True))).median[0]
    np.testing.assert_allclose(made, 100 + 3 * driver[ORIGIN:], atol=0.7)


def test_when_a_known_population_is_to_jump_then_so_does_the_forecast():
    people = 1000 * 1.002**MONTHS * np.where(MONTHS < ORIGIN + 3, 1, 1.3)
    use = people * SEASON * noise(8)
    np.testing.assert_allclose(Structural()(history(use, (people, True))).median[0], use[ORIGIN:], rtol=0.07)


@pytest.mark.parametrize("years", [2, 3, 6])
def test_when_jumps_come_every_year_then_they_are_kept(years):
    weeks = np.arange(52 * years)
    is_open = np.abs(weeks % 52 - 28) < 10
    resort = np.where(is_open, 500, 5) * noise(5, shape=len(weeks))
    np.testing.assert_array_equal(without_jumps(resort[None], 52)[0], resort)


@pytest.mark.parametrize("seed", range(5))
def test_when_a_river_is_mostly_dry_then_its_floods_do_not_pile_up_as_breaks(seed):
    random = np.random.default_rng(seed)
    floods = (random.random(96) < 0.06) * random.lognormal(3, 1, 96)
    flow = np.convolve(floods, 0.4 ** np.arange(12))[:96]
    assert Structural()(history(flow)).median.max() <= flow.max()


@pytest.mark.parametrize(
    "freq", ["MS", pytest.param("QS", marks=pytest.mark.slow), pytest.param("W-MON", marks=pytest.mark.slow)]
)
def test_when_the_pool_lacks_climatology_then_a_backtest_still_scores_it(freq):
    data = table(100 * SEASON * noise(6), freq)
    result = watercast.backtest(data, models="structural", horizon=2, origins=[data["time"][90]], jobs=1)
    assert result.scores["model"].tolist() == ["forecast", "naive", "structural", "climatology"]
    assert result.scores.set_index("model").loc["climatology", "n"] == 2
    assert set(result.weights["model"]) == {"structural"}
