"""The split of a sewer's flow, and its storms, against a sewer whose true ones are known."""

import numpy as np
import pandas as pd
import pytest
from sewers import FLOW, HORIZON, OPTIONS, RAIN, sewer
from synthetic import demand, showers

import watercast
from watercast.core.arrays import linear_reservoir
from watercast.exports.split import Split
from watercast.exports.storms import Storm, find_storms

TRUTH = sewer(tz="Europe/Rome")  # the clocks go forward within it


def tables(data, **options):
    return watercast.forecast(data, **OPTIONS | options).tables


@pytest.fixture(scope="module")
def found():
    return tables(TRUTH.data)


def test_when_a_sewer_follows_rain_then_its_flow_is_split_into_the_true_parts(found):
    split = found["split"]
    assert split["ds"].tolist() == TRUTH.data["time"].tolist()
    np.testing.assert_array_equal(split["flow"][:-HORIZON], TRUTH.data[FLOW][:-HORIZON])
    np.testing.assert_array_equal(split["flow"][-HORIZON:], found["forecast"]["forecast-mean"])
    np.testing.assert_allclose(split["dry_weather"] + split["rain_response"], split["flow"])
    assert (split[["dry_weather", "rain_response"]] >= 0).all(axis=None)
    # The dry-weather flow is about 80 L/s, and storms add up to 500.
    errors = (split["dry_weather"] - TRUTH.dry_weather).abs()
    assert errors.mean() < 3
    assert errors.max() < 20


def test_when_storms_are_listed_then_each_has_its_true_depth_duration_volume_and_peak(found):
    storms, true = found["storms"], TRUTH.storms
    assert storms["ds"].tolist() == true["ds"].tolist()
    np.testing.assert_allclose(storms[["hours", "rain"]], true[["hours", "rain"]])
    np.testing.assert_allclose(storms["peak"][:-1], true["peak"][:-1])
    np.testing.assert_allclose(storms["volume"][:-1], true["volume"][:-1], rtol=0.15)
    assert storms["volume"].iloc[-1] == pytest.approx(true["volume"].iloc[-1], rel=0.35)
    assert storms["status"].tolist() == ["past"] * (len(true) - 1) + ["forecast"]
    assert storms[["rain_unit", "volume_unit", "unit"]].iloc[0].tolist() == ["mm", "m³", "L/s"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("unit", "in_one_litre_a_second", "volume_unit", "in_one_cubic_metre"),
    [
        ("MGD", 0.0228245, "Mgal", 264.172e-6),
        ("m3", 3.6, "m³", 1),  # in each hour
        ("mm/d", 0.0864, "mm", 1e-3),  # over a square kilometre
    ],
)
def test_when_the_units_differ_then_the_storms_are_the_same(
    found, unit, in_one_litre_a_second, volume_unit, in_one_cubic_metre
):
    columns = {
        f"inflow ({unit})": TRUTH.data[FLOW] * in_one_litre_a_second,
        "rain (in)": TRUTH.data[RAIN] / 25.4,
    }
    storms = tables(TRUTH.data[["time"]].assign(**columns))["storms"]
    assert storms[["rain_unit", "volume_unit"]].iloc[0].tolist() == ["in", volume_unit]
    np.testing.assert_allclose(storms["rain"] * 25.4, found["storms"]["rain"])
    np.testing.assert_allclose(storms["volume"], found["storms"]["volume"] * in_one_cubic_metre, rtol=0.01)


@pytest.mark.slow
def test_when_rain_feeds_groundwater_then_that_is_dry_weather_flow():
    groundwater = 400 * linear_reservoir(TRUTH.data[RAIN].to_numpy(), 40 * 24)
    split = tables(TRUTH.data.assign(**{FLOW: TRUTH.data[FLOW] + groundwater}))["split"]
    assert groundwater.mean() > 30
    assert split["dry_weather"].mean() == pytest.approx((TRUTH.dry_weather + groundwater).mean(), rel=0.1)


@pytest.mark.slow
def test_when_the_flow_reverses_in_dry_weather_then_the_storms_are_the_same(found):
    storms = tables(TRUTH.data.assign(**{FLOW: TRUTH.data[FLOW] - 90}))["storms"]
    np.testing.assert_allclose(storms["volume"][:-1], found["storms"]["volume"][:-1], rtol=0.03)


def test_when_the_origin_is_within_a_storm_then_it_is_under_way_and_nothing_later_is_used():
    origin = TRUTH.storms["ds"].iloc[-2] + pd.Timedelta(hours=2)
    later = TRUTH.data["time"] >= origin
    changed = TRUTH.data.assign(**{name: TRUTH.data[name].mask(later, 7.0) for name in (FLOW, RAIN)})
    options = {"origin": origin, "known_ahead": None, "past_only": True}
    one, other = tables(TRUTH.data, **options), tables(changed, **options)
    for name in ("split", "storms"):
        pd.testing.assert_frame_equal(one[name], other[name])
    assert one["storms"][["hours", "status"]].iloc[-1].tolist() == [2, "under way"]


@pytest.mark.slow
def test_when_the_meter_misses_a_storm_then_its_flow_is_marked_as_an_estimate():
    storm = TRUTH.storms.iloc[5]
    gap = TRUTH.data["time"].between(storm["ds"], storm["ds"] + pd.Timedelta(hours=11))
    found = tables(TRUTH.data.assign(**{FLOW: TRUTH.data[FLOW].mask(gap)}))
    assert (found["split"]["source"] == "estimate").tolist() == gap.tolist()
    assert found["storms"]["volume"][5] == pytest.approx(storm["volume"], rel=0.35)
    assert found["storms"]["read_share"][5] < 0.95


@pytest.mark.slow
def test_when_demand_does_not_follow_rain_then_only_the_sewer_beside_it_is_split():
    data = demand(14, 1).assign(**{name: TRUTH.data[name] for name in (FLOW, RAIN)})
    data.loc[data[FLOW].isna(), "a"] = np.nan
    assert tables(data, target=["a", "inflow"])["split"]["unique_id"].unique().tolist() == [FLOW]
    assert not {"split", "storms"} & set(tables(data.drop(columns=FLOW), target="a"))


def test_when_rain_falls_on_a_recession_that_the_model_missed_then_it_is_given_no_volume():
    flow, none = 100 * 0.9 ** np.arange(20), np.zeros(20)
    split = Split(0, flow, flow, dry_weather=none, modelled_response=none, is_read=flow > 0)
    assert not split.added_response(5, 20).any()


def test_when_no_model_in_the_pool_takes_the_runoff_out_then_a_river_is_still_split():
    rain = showers(1500)
    flow = 1 + 10 * linear_reservoir(rain, 5)
    data = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=1500), FLOW: flow, RAIN: rain})
    assert {"split", "storms"} <= set(tables(data, models="naive", known_ahead=None))


def storms_in(depths_by_hour, hours_held):
    rain = np.zeros(400)
    rain[list(depths_by_hour)] = list(depths_by_hour.values())
    return find_storms(rain, "mm", linear_reservoir(rain, hours_held), len(rain), 3600)


def test_when_rain_returns_before_the_flow_has_receded_then_it_is_one_storm():
    assert storms_in({10: 20, 30: 20}, hours_held=2) == [Storm(10, 11, 20), Storm(30, 31, 40)]
    assert [(each.start, each.rain_end) for each in storms_in({10: 20, 30: 20}, hours_held=48)] == [(10, 31)]


def test_when_rain_is_only_drizzle_or_a_shower_then_it_is_no_storm():
    assert [each.start for each in storms_in({10: 40, 100: 0.2, 200: 3, 300: 6}, hours_held=2)] == [10, 300]
    assert storms_in({0: 0}, hours_held=2) == []


@pytest.mark.parametrize("seed", range(10))
def test_when_any_rain_falls_then_storms_do_not_overlap_and_hold_most_of_it_in_any_unit(seed):
    rain = showers(3000, seed) + 0.001 * seed  # a reanalysis is never quite dry
    response = linear_reservoir(rain, 2**seed)
    storms = find_storms(rain, "", response, len(rain), 3600)
    edges = [edge for each in storms for edge in (each.start, each.rain_end, each.response_end)]
    assert edges == sorted(edges)
    assert sum(rain[each.start : each.rain_end].sum() for each in storms) > 0.8 * rain.sum()
    assert find_storms(rain * 64, "", response, len(rain), 3600) == storms
