"""Forecasts many years ahead: their growth, their ranges, and what a plan says about them."""

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from scipy import stats

import watercast
from watercast.cli import main
from watercast.options.declare import options_of
from watercast.options.planning import PlanOptions


def town(years, people_rate=0.01, per_head_rate=0.0, noise=0.005, seed=0):
    """From 2000, with 250 litres a head at first."""
    elapsed = np.arange(years)
    people = 50_000 * (1 + people_rate) ** elapsed
    per_head = 0.25 * (1 + per_head_rate) ** elapsed * np.random.default_rng(seed).lognormal(0, noise, years)
    return pd.DataFrame({"year": 2000 + elapsed, "use (m3/d)": people * per_head, "population": people})


TOWN = town(6)
LAST, PEOPLE = TOWN.iloc[-1, 1:]
FUTURE = pd.DataFrame({"year": [2006, 2015], "population": [60_000, 60_000]})


def plan(**options):
    return watercast.plan(TOWN, **{"target": "use", "scenarios": FUTURE, "jobs": 1, **options})


@pytest.fixture(scope="module")
def plain():
    return plan(capacity=15_500)


def test_when_growth_has_been_steady_then_twenty_years_on_it_is_between_the_line_and_the_curve():
    data = town(30, people_rate=0.02).drop(columns="population")
    last = watercast.forecast(data, horizon="20y").table.iloc[-1]
    line, curve = np.polyval(np.polyfit(range(30), data["use (m3/d)"], 1), 49), 12_500 * 1.02**49
    assert line < last["forecast"] < 1.02 * curve
    assert 0.7 * curve < last["forecast-lo-80"] < curve < last["forecast-hi-80"] < 1.3 * curve


@pytest.mark.slow
@pytest.mark.parametrize("given", ["scenarios", "known_ahead"])
def test_when_use_per_head_has_fallen_steadily_then_the_fall_goes_on(given):
    whole = town(45, per_head_rate=-0.012)
    whole.loc[25:, ["use (m3/d)", "population"]] *= 1.2  # more people than the past suggests
    past, future = whole[:25], whole[25:].drop(columns="use (m3/d)")
    data, option = (past, future) if given == "scenarios" else (pd.concat([past, future]), "population")
    result = watercast.plan(data, target="use", horizon="20y", **{given: option})
    assert result.table["forecast"].iloc[-1] == pytest.approx(whole["use (m3/d)"].iloc[-1], rel=0.05)
    assert result.reasoning.loc[0, "per_head_percent"] == pytest.approx(-1.2, abs=0.25)


def test_when_a_record_is_short_and_erratic_then_its_range_is_in_proportion_and_above_zero():
    data = pd.DataFrame({"year": range(2015, 2022), "use": [80, 120, 70, 135, 90, 160, 100]})
    table = watercast.forecast(data, horizon="20y").table
    assert (table["forecast-lo-95"] > 0).all()
    np.testing.assert_allclose(table["forecast-lo-80"] * table["forecast-hi-80"], table["forecast"] ** 2)


@pytest.mark.slow
def test_when_growth_wanders_then_the_ranges_hold_at_five_ten_and_twenty_years():
    random = np.random.default_rng(0)
    growth = random.normal(0.01, 0.01, 150) + random.normal(0, 0.002, (45, 150)).cumsum(axis=0)
    data = pd.DataFrame(np.exp((growth + random.normal(0, 0.01, growth.shape)).cumsum(axis=0)))
    data = data.add_prefix("town ").assign(year=range(1970, 2015))
    table = watercast.backtest(data, horizon="20y", origins="1995").table
    covered = table["y"].between(table["forecast-lo-80"], table["forecast-hi-80"])
    assert covered.groupby(table["ds"].dt.year).mean()[[1999, 2004, 2014]].between(0.7, 0.9).all()


@pytest.mark.slow
def test_when_series_are_random_walks_then_a_year_ahead_next_to_nothing_is_lost_to_last_years_value():
    steps = 0.03 * np.random.default_rng(0).standard_t(3, (18, 40))
    data = pd.DataFrame(np.exp(steps.cumsum(axis=0))).add_prefix("town ").assign(year=range(2000, 2018))
    errors = watercast.backtest(data, horizon=1).summary.set_index("model")["mape"]
    assert errors["forecast"] < 1.003 * errors["naive"]


@pytest.mark.slow
def test_when_monthly_data_is_planned_then_growth_and_season_last_and_assumptions_apply():
    months = np.arange(300)
    truth = 100 * 1.02 ** (months / 12) * (1 + 0.2 * np.sin(2 * np.pi * months / 12))
    noisy = truth[:180] * np.random.default_rng(0).lognormal(0, 0.01, 180)
    data = pd.DataFrame({"month": pd.date_range("2000-04-01", periods=180, freq="MS"), "use": noisy})
    np.testing.assert_allclose(watercast.plan(data).table["forecast"], truth[180:], rtol=0.04)
    stated = watercast.plan(data, growth="1%", horizon="3y", capacity=160)
    np.testing.assert_allclose(stated.table["forecast"][-12:], noisy[-12:] * 1.01**3)
    assert "The mean of the year to Mar 2015" in stated.to_html()


def test_when_years_without_a_figure_are_written_as_zero_then_they_change_no_trend():
    data = town(14).drop(columns="population").set_index("year")
    zeroed, blank = (data.mask(data.index.isin([2000, 2001, 2011])[:, None], fill) for fill in (0, np.nan))
    tables = [watercast.forecast(each.reset_index(), horizon=20).table for each in (zeroed, blank)]
    np.testing.assert_allclose(tables[0]["forecast"], tables[1]["forecast"], rtol=0.03)
    assert (tables[0]["forecast-lo-95"] > 0).all()


@pytest.mark.slow
def test_when_weekly_data_is_planned_then_the_plan_ends_with_the_horizon():
    weeks = pd.date_range("2010-01-04", periods=280, freq="7D")
    data = pd.DataFrame(
        {"week": weeks, "use": 100 + np.sin(np.arange(280) / 8.3), "population": 900 + np.arange(280)}
    )
    assert len(watercast.plan(data, target="use", horizon="3y").table) == 157


def test_when_a_column_is_constant_then_it_changes_nothing_and_is_not_projected():
    data = TOWN.drop(columns="population")
    result = watercast.forecast(data.assign(area=12.5), target="use")
    pd.testing.assert_frame_equal(result.table, watercast.forecast(data).table)
    assert not any("Projected" in note for note in result.notes)


def test_when_last_years_value_has_always_been_best_then_it_still_gets_no_weight_under_scenarios():
    data = town(10, people_rate=0, noise=0.0005).assign(population=50_000 + 3000 * np.sin(np.arange(10) * 2))
    result = watercast.plan(data, target="use", scenarios=FUTURE, horizon=3)
    assert result.weights.query("model == 'naive'")["weight"].max() < 1e-9


def test_when_there_is_a_capacity_then_the_chance_by_each_year_rises_and_agrees_with_the_range(plain):
    table = plain.table
    assert table["chance"].is_monotonic_increasing
    assert (table["chance"][table["use-hi-80"] > 1] > 0.1).all()
    assert table["chance"].iloc[0] < 0.1 < table["chance"].iloc[-1] == plain.exceedance.loc[0, "chance"] < 0.7


def test_when_a_plan_is_made_then_the_traditional_methods_and_their_past_errors_are_as_by_hand(plain):
    use, last = TOWN["use (m3/d)"].to_numpy(), plain.methods.iloc[-1]
    line, curve = stats.linregress(range(6), use), stats.linregress(range(6), np.log(use))
    assert last["unit-load"] == pytest.approx(60_000 * LAST / PEOPLE)
    assert last["straight-line"] == pytest.approx(line.intercept + 15 * line.slope)
    assert last["constant-growth"] == pytest.approx(np.exp(curve.intercept + 15 * curve.slope))
    assert plain.reasoning.loc[0, "past_growth_percent"] == pytest.approx(100 * np.expm1(curve.slope))

    record = plain.track_record.query("years_ahead == 1").set_index("method")
    errors = use[3:5] * 1.01 - use[4:]
    assert record.loc["unit-load", "origins"] == 2
    assert record.loc["unit-load", "error_percent"] == pytest.approx(100 * abs(errors).sum() / use[4:].sum())


def test_when_a_plan_is_reported_then_its_reasoning_and_ranges_are_in_words_with_units(plain):
    page, high = plain.to_html(), plain.table["forecast-hi-80"].iloc[-1]
    expected = [f"The last reading is {LAST:,.0f} m3/d, in 2005", f" to {high:,.0f} m3/d)", "L/d per head"]
    assert all(words in page for words in [*expected, "Straight line", "earlier origins", "weights"])
    assert {"capacity", "chance", "population", "per-head"} <= set(plain.figures())


def test_when_the_population_is_projected_then_both_paths_have_ranges_and_multiply_to_the_forecast():
    table = plan(scenarios=None).table
    np.testing.assert_allclose(table["population"] * table["per_head"], table["forecast"])
    for path in ("population", "per_head"):
        assert ((table[f"{path}-lo-80"] < table[path]) & (table[path] < table[f"{path}-hi-80"])).all()


@pytest.mark.parametrize(
    ("options", "in_2010", "in_2015"),
    [
        ({"growth": "2%"}, LAST * 1.02**5, LAST * 1.02**10),
        ({"per_head": "-1% a year"}, 60_000 * LAST / PEOPLE * 0.99**5, 60_000 * LAST / PEOPLE * 0.99**10),
        ({"per_head": "200 L/d by 2010"}, 12_000, 12_000),
        ({"per_head": {"use": "-19% by 2015"}}, 54_000 * LAST / PEOPLE, 48_600 * LAST / PEOPLE),
    ],
)
def test_when_a_path_is_stated_then_the_median_follows_it_and_the_range_keeps_its_proportion(
    plain, options, in_2010, in_2015
):
    table = plan(**options).table
    assert table["forecast"][[4, 9]].tolist() == pytest.approx([in_2010, in_2015])
    widths = [each["forecast-hi-80"] / each["forecast"] for each in (table, plain.table)]
    np.testing.assert_allclose(*widths)


def test_when_new_loads_are_stated_then_they_add_from_their_years_and_raise_the_chance(plain):
    result = plan(capacity=15_500, new_load=["2 ML/d from 2010", "-500 from 2014"])
    for column in ("forecast", "forecast-lo-95", "forecast-mean"):
        added = result.table[column] - plain.table[column]
        np.testing.assert_allclose(added, 4 * [0] + 4 * [2000] + 2 * [1500], atol=1e-6)
    assert result.exceedance.loc[0, "likely"] == 2010
    assert result.table["chance"][4] > 0.9
    pd.testing.assert_series_equal(result.table["per_head"], plain.table["per_head"])


def test_when_a_region_has_its_own_assumption_then_it_overrides_the_general_one(tmp_path):
    pd.concat([TOWN.assign(region=name) for name in "AB"]).to_csv(tmp_path / "use.csv", index=False)
    stated = ["--growth", "-1%", "--growth", "b=3%", "--no-report", "--out", str(tmp_path / "out")]
    assert main(["plan", str(tmp_path / "use.csv"), "--target", "use", *stated]) == 0
    assert pd.read_csv(tmp_path / "out/reasoning.csv")["growth_percent"].tolist() == pytest.approx([-1, 3])


@pytest.mark.parametrize("regions", ["A", "AB"])
def test_when_one_region_is_planned_then_its_assumption_still_finds_it(regions):
    data = pd.concat([TOWN.assign(region=name) for name in regions])
    only = {"only": "A"} if len(regions) > 1 else {}
    result = watercast.plan(data, target="use", growth=dict.fromkeys(regions, "3%"), horizon=1, **only)
    assert result.table["forecast"].tolist() == pytest.approx([1.03 * LAST])


def test_when_a_lone_town_is_named_in_a_column_then_the_plan_knows_it_by_that_name_and_keeps_its_id():
    data, options = TOWN.assign(region="North"), {"target": "use", "horizon": 1}
    capacities = pd.DataFrame({"region": ["South", "North"], "capacity": [1, 20_000]})
    scenarios = pd.concat([FUTURE.assign(region="South", population=70_000), FUTURE.assign(region="North")])
    result = watercast.plan(data, capacities=capacities, scenarios=scenarios, **options)
    assert result.table.loc[0, ["unique_id", "capacity", "population"]].tolist() == [
        "use (m3/d)",
        20_000,
        60_000,
    ]
    assert result.headline.startswith("Plan for North")
    assert "<h2><bdi>North: use (m3/d)" in result.to_html()
    with refused('no region "South"'):
        watercast.plan(data, growth="South=2%", **options)


@pytest.mark.slow
def test_when_readings_are_five_years_apart_then_the_range_is_about_as_wide_as_from_every_year():
    data = town(36).drop(columns="population")
    yearly, census = (watercast.forecast(each, horizon="20y").table.iloc[-1] for each in (data, data[::5]))
    assert census["forecast"] == pytest.approx(yearly["forecast"], rel=0.04)
    widths = [np.log(each["forecast-hi-80"] / each["forecast"]) for each in (yearly, census)]
    assert 0.9 < widths[1] / widths[0] < 1.5


@pytest.mark.slow
@pytest.mark.parametrize("horizon", [10, 20])
def test_when_a_merger_has_held_for_a_year_then_the_range_is_much_as_without_it(horizon):
    merged = town(15)
    merged.loc[13:, ["use (m3/d)", "population"]] *= 2
    table, usual = (
        watercast.forecast(each, target="use", horizon=horizon).table for each in (merged, town(15))
    )
    for column in ("forecast", "forecast-lo-80", "forecast-hi-80"):
        np.testing.assert_allclose(table[column], 2 * usual[column], rtol=0.1)


def test_when_a_load_starts_between_two_censuses_then_it_counts_from_the_next():
    options = {"target": "use", "models": "naive", "horizon": 1}
    table = watercast.plan(town(11)[::5], new_load="500 from 2012", **options).table
    assert table["forecast"].tolist() == pytest.approx([town(11).iloc[-1, 1] + 500])


@pytest.mark.parametrize(
    ("option", "usual", "others"),
    [
        (
            "growth",
            "-1.5%",
            ["-1,5 %", "\N{EN DASH}1.5% p.a.", "-1.5 per cent a year", "-1.5%/a", "-1.5% annually"],
        ),
        ("per_head", "130 L/d by 2040", ["130 lpcd by 2040", "130 L/h/d by 2040", "130 L/person/d BY 2040"]),
        ("per_head", "60 gal/d by 2040", ["60 GPCD by 2040", "60 gal/d per head by 2040"]),
        ("new_load", "1500 m3/h from 2030", ["1 500 m3/h from 2030", "1500m3/h starting in 2030"]),
        ("new_load", "1.5 m3/a from 2030", ["1,5 m3/a in 2030"]),
    ],
)
def test_when_an_assumption_is_spelled_another_way_then_it_means_the_same(option, usual, others):
    declared = options_of(PlanOptions)[option]
    assert declared.as_texts(declared.convert(others)) == len(others) * [usual]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"growth": 0.02}, "with a per cent sign"),
        ({"growth": "40%"}, "the change in a year"),
        ({"growth": ["North=2%", "South=1%"]}, 'no region "North"'),
        ({"growth": "2%", "per_head": "-1%"}, "each set the same path"),
        ({"per_head": "200 by 2015"}, "Check its unit"),
        ({"per_head": "200 L/d by 2005"}, "a year after 2005"),
        ({"per_head": "-1%", "target": None, "scenarios": None, "only": "use"}, "no population"),
        ({"new_load": "500"}, "from 2030"),
        ({"new_load": "1,500 from 2010"}, "no thousands separator"),
        ({"new_load": "5 mm from 2010"}, "cannot be converted"),
    ],
)
def test_when_an_assumption_is_unclear_then_the_error_names_the_remedy(options, message):
    with refused(message):
        plan(**options)
