import numpy as np
import pandas as pd
import pytest
from refusals import refused
from synthetic import demand, regions

import watercast
from watercast import InputError
from watercast.cli import main

DATA = regions(3, noise=0.005)
PEOPLE = DATA.query("year == 2021").set_index("region")["population"]
RATES = {"low": 0.0, "central": 0.02, "high": 0.05}  # a year, in a straight line
SCENARIOS = pd.DataFrame(
    [
        {
            "region": region,
            "year": year,
            "scenario": name,
            "population": round(people * (1 + rate * (year - 2021))),
        }
        for name, rate in RATES.items()
        for region, people in PEOPLE.items()
        for year in (2025, 2030, 2035)
    ]
)


def plan(**options):
    return watercast.plan(DATA, **{"target": "sewage", "scenarios": SCENARIOS, **options})


@pytest.fixture(scope="module")
def planned():
    return plan(capacities=(0.3 * PEOPLE * 1.2 * 1.225).rename("capacity").reset_index(), peak_factor=1.2)


def test_when_scenarios_give_every_fifth_year_then_volumes_follow_them_year_by_year(planned):
    table = planned.table
    assert len(table) == 3 * 3 * 10
    people = table["unique_id"].map(PEOPLE) * (
        1 + table["scenario"].map(RATES) * (table["ds"].dt.year - 2021)
    )
    np.testing.assert_allclose(table["forecast"], 0.3 * people, rtol=0.015)
    np.testing.assert_allclose(table["use"], 1.2 * table["forecast"] / table["capacity"])


def test_when_capacity_is_given_then_the_first_year_over_it_comes_with_a_range(planned):
    found = planned.exceedance.set_index("scenario")
    high = found.loc["high"]
    assert high["likely"].tolist() == [2026] * 3  # 22.5% of headroom lasts four and a half years at 5%
    assert (high["earliest"] <= high["likely"]).all()
    assert (high["likely"] <= high["latest"]).all()
    assert found.loc[["low", "central"], "likely"].isna().all()


def test_when_a_plan_is_drawn_then_the_chart_has_each_scenario_and_the_capacity(planned):
    traces = {trace.name: trace for trace in planned.plot("R1").data}
    rows = planned.table.query("unique_id == 'R1' and scenario == 'high'")
    np.testing.assert_allclose(traces["high"].y, 1.2 * rows["forecast"])
    np.testing.assert_allclose(traces["Capacity"].y, rows["capacity"].iloc[0])
    assert "3 of 3 series with a capacity are likely to exceed it by 2031" in planned.to_html()


WIDE = SCENARIOS.pivot(index=["region", "year"], columns="scenario", values="population").reset_index()
ACROSS = SCENARIOS.pivot(index=["scenario", "region"], columns="year", values="population").reset_index()


@pytest.mark.parametrize(
    "table", [SCENARIOS.rename(columns=str.upper)[::-1], WIDE, ACROSS], ids=["long", "wide", "across"]
)
@pytest.mark.parametrize("separator", [",", ";"])
def test_when_the_scenario_file_has_another_shape_then_the_plan_is_the_same(
    planned, tmp_path, table, separator
):
    table.to_csv(tmp_path / "scenarios.csv", index=False, sep=separator)
    keys = ["unique_id", "scenario", "ds"]
    found, expected = (
        p.table.set_index(keys)["forecast"].sort_index()
        for p in (plan(scenarios=tmp_path / "scenarios.csv"), planned)
    )
    pd.testing.assert_series_equal(found, expected)


def test_when_each_scenario_is_a_sheet_then_the_sheets_name_them(tmp_path):
    with pd.ExcelWriter(tmp_path / "scenarios.xlsx") as book:
        for name, rows in SCENARIOS.groupby("scenario", sort=False):
            rows.drop(columns="scenario").to_excel(book, sheet_name=name, index=False)
    assert plan(scenarios=tmp_path / "scenarios.xlsx").table["scenario"].unique().tolist() == list(RATES)


def test_when_a_region_is_absent_from_the_scenarios_then_its_drivers_are_projected_and_it_is_said():
    result = plan(scenarios=SCENARIOS.query("region != 'R2'"))
    by_scenario = result.table.query("unique_id == 'R2'").pivot(
        index="ds", columns="scenario", values="forecast"
    )
    np.testing.assert_allclose(by_scenario["low"], by_scenario["high"])
    assert by_scenario["low"].iloc[-1] > 0.3 * PEOPLE["R2"] * 1.03
    assert 'Scenario "low" has no "population" for "R2", so it is projected there.' in result.notes


def test_when_a_region_has_one_value_then_it_still_follows_the_scenario():
    data = DATA.assign(sewage=DATA["sewage"].mask((DATA["region"] == "R1") & (DATA["year"] < 2021)))
    table = watercast.plan(data, target="sewage", scenarios=SCENARIOS).table
    last = table.query("unique_id == 'R1' and scenario == 'high'")["forecast"].iloc[-1]
    assert last == pytest.approx(0.3 * PEOPLE["R1"] * 1.5, rel=0.02)


def test_when_there_are_no_scenarios_then_the_plan_is_the_forecast():
    expected = watercast.forecast(DATA, target="sewage", horizon="10y").table
    pd.testing.assert_frame_equal(plan(scenarios=None).table[expected.columns], expected)


def test_when_an_extension_is_planned_then_capacity_steps_up_in_its_year(tmp_path):
    (tmp_path / "c.csv").write_text("Region;Year;Capacity\nr0;;1000,5\nR0;2027;2000\nR1;2010;5000\n")
    result = plan(scenarios=None, capacities=tmp_path / "c.csv")
    capacity = result.table.groupby("unique_id")["capacity"].agg(list)
    assert capacity["R0"] == [1000.5] * 5 + [2000] * 5
    assert capacity["R1"] == [5000] * 10
    assert any('no capacity for "R2"' in note for note in result.notes)


def test_when_run_from_the_command_line_then_years_are_written_as_whole_numbers(tmp_path, capsys):
    DATA.to_csv(tmp_path / "data.csv", index=False)
    arguments = [
        str(tmp_path / "data.csv"),
        "--target",
        "sewage",
        "--capacity",
        "10",
        "--out",
        str(tmp_path / "out"),
    ]
    assert main(["plan", *arguments]) == 0
    assert (tmp_path / "out/exceedance.csv").read_text().splitlines()[1].count(",2022") == 3
    assert "over capacity" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenarios": SCENARIOS.assign(population=SCENARIOS["population"] / 1000)}, "the data's unit"),
        ({"scenarios": SCENARIOS.assign(region="X" + SCENARIOS["region"])}, "none of its regions"),
        ({"scenarios": SCENARIOS.assign(year=SCENARIOS["year"] - 20)}, "after 2021"),
        ({"target": None}, "has none"),
        ({"peak_factor": "0.3"}, "1 or more"),
        ({"capacity": "plants.csv"}, "--capacities"),
        ({"capacities": pd.DataFrame({"region": ["R0"], "a": [1.0], "b": [2.0]})}, "cannot tell"),
        ({"capacities": pd.DataFrame({"region": ["R0", "R0"], "capacity": [1.0, 2.0]})}, "the second"),
        ({"capacities": pd.DataFrame({"region": ["R0"], "capacity": [0.0]})}, "not positive"),
    ],
)
def test_when_a_plans_input_is_wrong_then_the_error_names_the_remedy(options, message):
    with refused(message):
        plan(**options)


def test_when_the_data_is_hourly_then_plan_says_to_resample():
    with refused("--resample"):
        watercast.plan(demand(1))


@pytest.mark.parametrize(
    "rows", ["region == 'R0'", "region == 'R0' and year == 2030 or region == 'R1' and year == 2035"]
)
def test_when_scenarios_name_few_regions_or_share_no_year_then_each_keeps_to_its_own(planned, rows):
    last = plan(scenarios=SCENARIOS.query(rows)).exceedance.query("scenario == 'high'")["forecast"].to_numpy()
    assert last[0] == pytest.approx(0.3 * PEOPLE["R0"] * 1.5, rel=0.03)
    assert 1 < last[2] / (0.3 * PEOPLE["R2"]) < 1.4


def test_when_a_scenario_file_is_untidy_then_what_was_merged_or_skipped_is_said(tmp_path):
    people = int(PEOPLE["R0"])
    rows = [
        f"R0,2021.0,actual,{people}",
        *(f"R0,2030.0,high,{people * times}" for times in (1, 2)),
        "R0,2035.0,high,6O0",
    ]
    (tmp_path / "s.csv").write_text(
        "\n".join(["region,year,scenario,population", *rows, f"R0,2040.0,high,{people}"])
    )
    notes = " ".join(plan(scenarios=tmp_path / "s.csv").notes)
    assert all(words in notes for words in ('"actual" has no year after', "averaged", "6O0"))


@pytest.mark.parametrize(("header", "year"), [("year", "2027"), ("from", "2027-01-01"), ("built", "2027/28")])
def test_when_a_region_cell_is_merged_then_the_change_is_for_the_region_above(tmp_path, header, year):
    (tmp_path / "c.csv").write_text(f"region,{header},capacity (m³/day)\nR0,,100\n,{year},200\nR1,,300\n")
    table = plan(scenarios=None, capacities=tmp_path / "c.csv", unit="m3/d").table
    expected = [100] * 5 + [200] * 5 + [300] * 10 + [np.nan] * 10
    np.testing.assert_array_equal(table["capacity"], expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("region,capacity\n", "no rows"),
        ("region,year,capacity\nR0,,5\n0R,2030,9\nNorth,,1\nNorht,2031,2\n", 'Did you mean "North"'),
        ("region,year,capacity\nR0,soon,5\n", "not a year"),
        ("region,capacity,unit\nR0,12,ML/d\n", "not the data's unit"),
    ],
)
def test_when_a_capacity_file_cannot_be_trusted_then_it_is_refused(tmp_path, text, message):
    (tmp_path / "c.csv").write_text(text)
    with refused(message):
        watercast.plan(
            DATA.replace("R1", "North"), target="sewage", unit="m3/d", capacities=tmp_path / "c.csv"
        )


@pytest.mark.slow
def test_when_a_driver_is_as_large_as_a_national_product_in_won_then_it_still_counts():
    def forecast(factor):
        data = DATA.assign(product=DATA["population"] * factor).drop(columns="population")
        return watercast.backtest(data, target="sewage", known_ahead="all", models="rf", jobs=1).table["rf"]

    plain = forecast(1.0)
    assert np.isfinite(plain).any()
    np.testing.assert_allclose(forecast(2.0**38), plain)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("R0,,tbc\nR0,2028,9", 'row 2: the capacity "tbc" is not a number'),
        ("R0,,5\nR1,,n/a", 'row 3: the capacity "n/a" is not a number'),
        ("R0,,unknown", "no rows with a number"),
        ("R0,,\nR0,2028,9", "row 2: the capacity is empty"),
        ("R0,,5\nR2,,5\nNorthern works,,5", '"Northern works" is not in the data, while "North" has no row'),
        ("R0,,5\nR2,,5\nNorth,,5\nNort,2030,9", 'Did you mean "North"'),
    ],
)
def test_when_a_capacity_would_be_lost_then_the_file_is_refused(tmp_path, rows, message):
    (tmp_path / "c.csv").write_text(f"region,year,capacity\n{rows}\n")
    with refused(message):
        watercast.plan(DATA.replace("R1", "North"), target="sewage", capacities=tmp_path / "c.csv")


@pytest.mark.parametrize("top", ["Capacity of the works\n\nregion,capacity\n,m3/d\n", "region,capacity\n\n"])
def test_when_a_capacity_file_has_a_title_or_units_then_only_a_real_row_is_refused(tmp_path, top):
    (tmp_path / "c.csv").write_text(f"{top}R0,5\n\nR1,6\nR2,7\n,\nSource: the works' manuals\n")
    table = plan(scenarios=None, capacities=tmp_path / "c.csv", models="naive").table
    assert set(table["capacity"]) == {5, 6, 7}
    (tmp_path / "c.csv").write_text(f"{top}R0,tbc\nR1,6\nR2,7\n")
    with pytest.raises(InputError, match='"tbc" is not a number'):
        plan(scenarios=None, capacities=tmp_path / "c.csv")


@pytest.mark.parametrize("only", [(), ("R0", "R2")])
def test_when_a_capacity_file_lists_more_regions_then_they_do_no_harm(tmp_path, only):
    rows = "R0,2020,5\n\nR1,,5\nR1,2030,9\n" + ("" if only else "R2,,5\nR22,,5\n")
    (tmp_path / "c.csv").write_text(f"region,year,capacity\n{rows}")
    table = plan(scenarios=None, capacities=tmp_path / "c.csv", only=only, models="naive").table
    assert set(table.query("unique_id == 'R0'")["capacity"]) == {5}


def test_when_a_scenario_misspells_a_region_then_it_is_refused():
    with pytest.raises(InputError, match='"Region two" is not in the data, while "R2" has no row'):
        plan(scenarios=SCENARIOS.replace("R2", "Region two"))
