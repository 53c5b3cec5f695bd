"""Annual and monthly data through `forecast` and `backtest`."""

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from sklearn import ensemble
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from synthetic import regions

import watercast

KNOWN = {"target": "sewage", "known_ahead": "all"}


def paper_models():
    forest = ensemble.RandomForestRegressor(20, max_features="sqrt", random_state=42)
    extra = ensemble.ExtraTreesRegressor(random_state=42)
    boosting = ensemble.GradientBoostingRegressor(learning_rate=0.03, max_depth=2, random_state=42)
    return {
        "rf:trees=20": forest,
        "vr-sa:trees=20": ensemble.VotingRegressor(
            [("a", forest), ("b", extra), ("c", boosting)], weights=[0.4, 0.3, 0.3]
        ),
        "vr-base:trees=20": ensemble.VotingRegressor(
            [("a", forest), ("b", LinearRegression())], weights=[0.6, 0.4]
        ),
    }


def test_when_the_papers_models_are_backtested_then_they_equal_its_expanding_window_loop():
    frame = regions(1, 6).assign(firms=[5.0, 7, 6, 9, 8, 12])
    result = watercast.backtest(frame, models=[*paper_models(), "unit-load"], **KNOWN)

    x, y = frame[["population", "firms"]].to_numpy(), frame["sewage"].to_numpy()
    assert result.table["ds"].dt.year.tolist() == [2013, 2014, 2015]
    for name, model in paper_models().items():
        expected = [model.fit(x[:year], y[:year]).predict(x[year : year + 1])[0] for year in (3, 4, 5)]
        np.testing.assert_allclose(result.table[name], expected)
    np.testing.assert_allclose(result.table["unit-load"], x[3:, 0] * y[2:-1] / x[2:-1, 0])


def test_when_in_sample_fits_are_asked_for_then_they_are_labelled_and_kept_out_of_the_scores():
    frame, name = regions(1, 6), "rf:trees=20"
    plain, result = (
        watercast.backtest(frame, models=name, in_sample=flag, **KNOWN) for flag in (False, True)
    )

    x, y, model = frame[["population"]].to_numpy(), frame["sewage"], paper_models()[name]
    found = result.tables["estimates"].query("model == @name").groupby("validation")["estimate"].agg(list)
    np.testing.assert_allclose(found["in-sample"], model.fit(x, y).predict(x))
    np.testing.assert_allclose(found["leave-one-out"], cross_val_predict(model, x, y, cv=LeaveOneOut()))
    pd.testing.assert_frame_equal(result.scores, plain.scores)
    assert result.tables["fit_scores"]["validation"].tolist() == ["in-sample", "leave-one-out"]
    assert "Fits that are not forecasts" in result.to_html()


def test_when_regions_grow_then_the_default_pool_beats_last_year_and_its_intervals_hold():
    scores = watercast.backtest(regions(40, 16), start="2016", **KNOWN).summary.set_index("model")
    assert scores.loc["forecast", "mape"] < 0.65 * scores.loc["naive", "mape"]
    assert 0.72 <= scores.loc["forecast", "coverage_80"] <= 0.88


def test_when_drivers_are_not_known_ahead_then_growth_is_still_carried_on_with_widening_intervals():
    frame = regions(20, 20)
    table = watercast.backtest(frame, target="sewage", horizon="5y", start="2020").table
    last = table[table["ds"].dt.year - table["cutoff"].dt.year == 5]
    assert (last["forecast"] - last["y"]).abs().sum() < 0.6 * (last["naive"] - last["y"]).abs().sum()
    width = (table["forecast-hi-80"] / table["forecast"]).to_numpy().reshape(-1, 5)
    assert (np.diff(width) > 0).all()


@pytest.mark.parametrize("options", [{}, {"choose": "best"}, {"choose": "consistent"}], ids=str)
def test_when_later_years_are_overwritten_then_steering_and_choosing_issue_the_same(options):
    frame = regions()
    changed = frame.assign(sewage=frame["sewage"].mask(frame["year"] >= 2018, 1.0))
    issued = [
        watercast.backtest(f, origins="2018", horizon=3, **KNOWN, **options).table for f in (frame, changed)
    ]
    pd.testing.assert_frame_equal(*(table.drop(columns="y") for table in issued), check_exact=True)


@pytest.fixture(scope="module")
def mixed():
    """In R0 sewage ignores a jumpy population; elsewhere it follows the population."""
    frame = regions(5, noise=0.001)
    first = frame["region"] == "R0"
    frame.loc[first, "sewage"] = 1000 + np.random.default_rng(0).normal(size=12)
    return frame


def chosen(result):
    return result.weights.query("weight == 1").groupby("unique_id")["model"].first().tolist()


def test_when_choosing_then_best_differs_by_region_and_consistent_is_one_for_all(mixed):
    options = {"models": "naive,unit-load", **KNOWN}
    assert chosen(watercast.backtest(mixed, choose="best", **options)) == ["naive"] + 4 * ["unit-load"]
    result = watercast.backtest(mixed, choose="consistent", **options)
    assert chosen(result) == 5 * ["unit-load"]

    rows = result.table
    errors = (
        100
        * (rows["naive"] - rows["y"]).abs().groupby(rows["unique_id"]).sum()
        / rows.groupby("unique_id")["y"].sum()
    )
    choice = result.tables["choice"].set_index("model")
    assert choice["best_for"].to_dict() == {"unit-load": 4, "naive": 1}
    assert choice.loc["naive", "inconsistency"] == pytest.approx(errors.mean() + errors.std(ddof=0))


def test_when_structure_differs_then_it_steers_the_pool_unless_that_is_fixed():
    frame = pd.DataFrame({"year": range(2010, 2018), "rising": np.arange(8) + 50.0, "jumpy": [50.0, 53] * 4})

    def weights(**options):
        return watercast.forecast(frame, horizon=1, **options).weights.set_index(["unique_id", "model"])[
            "weight"
        ]

    steered, fixed = weights(), weights(fixed_pool=True)
    assert steered["jumpy", "trend"] > fixed["jumpy", "trend"]
    assert steered["rising", "long-trend"] > fixed["rising", "long-trend"]


def test_when_values_or_drivers_are_missing_then_each_region_has_a_forecast_and_a_stated_fallback():
    frame = regions(4)
    frame.loc[(frame["region"] == "R1") & (frame["year"] < 2020), "sewage"] = np.nan
    frame.loc[frame["region"] == "R2", "population"] = np.nan
    frame.loc[(frame["region"] == "R3") & frame["year"].isin([2014, 2021]), "population"] = np.nan

    result = watercast.forecast(frame, target="sewage", horizon=1)

    last = frame.query("year == 2021")["sewage"].to_numpy()
    np.testing.assert_allclose(result.table["forecast"], last * 1.02, rtol=0.04)
    assert result.table.notna().all(axis=None)  # R1 borrows its interval
    notes = "\n".join(result.notes)
    assert 'out of "R1": fewer than 3 readings' in notes
    assert 'out of "R2": there is no population for it' in notes
    assert '"population" is missing at some times for "R3"' in notes


def test_when_the_population_has_another_name_then_the_option_names_it():
    frame = regions(2).rename(columns={"population": "served"})
    with refused("--population"):
        watercast.backtest(frame, models="unit-load", **KNOWN)
    named = watercast.backtest(frame, models="unit-load", population="Served", **KNOWN).table
    pd.testing.assert_frame_equal(named, watercast.backtest(regions(2), models="unit-load", **KNOWN).table)


def test_when_data_is_monthly_then_season_and_growth_are_both_forecast():
    months = np.arange(108)
    truth = 100 * 1.003**months * (1 + 0.2 * np.sin(2 * np.pi * months / 12))
    noisy = truth * np.random.default_rng(0).normal(1, 0.01, 108)
    frame = pd.DataFrame({"month": pd.date_range("2010-01-01", periods=96, freq="MS"), "supply": noisy[:96]})
    np.testing.assert_allclose(
        watercast.forecast(frame, preset="fast").table["forecast"], truth[96:], rtol=0.025
    )


def test_when_monthly_deliveries_stop_then_the_zeros_are_kept_and_forecast():
    supply = np.r_[np.random.default_rng(0).normal(200, 10, 60), np.zeros(100)]
    frame = pd.DataFrame({"month": pd.date_range("2010-01-01", periods=160, freq="MS"), "supply": supply})
    assert watercast.forecast(frame, preset="fast").table["forecast"].max() < 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "rf:leaves=3"}, 'no setting "leaves"'),
        ({"models": "rf:trees=many"}, "positive number"),
        ({"choose": "worst"}, "best or consistent"),
        ({"in_sample": True}, "--models rf"),
        ({"population": "people"}, 'no covariate "people"'),
    ],
)
def test_when_an_option_is_wrong_then_the_error_names_the_remedy(options, message):
    with refused(message):
        watercast.backtest(regions(2), **KNOWN, **options)
