from dataclasses import replace

import numpy as np
import pytest
from rivers import weather

from watercast.forecasters.hydrology.calibration import calibrate
from watercast.forecasters.hydrology.catchment import Catchment, Storage, in_pieces, simulate, warmed_up
from watercast.forecasters.hydrology.settings import SearchSettings
from watercast.forecasters.hydrology.weather import Weather

PLAIN = {
    "soil_capacity": 250,
    "exchange": 0,
    "routing_capacity": 80,
    "time_base": 1.8,
    "paved_share": 0,
    "paved_days": 0.3,
    "evaporation": 2,
    "evaporation_per_degree": 0.06,
    "evaporation_cosine": 0,
    "evaporation_sine": 0,
    "mean_temperature": 12,
    "freezing_point": 0,
    "band_spread": 3,
    "melt_factor": 3,
    "flow_per_depth": 1,
    "flow_power": 1,
    "steady_flow": 0,
}


def catchment(**changes):
    return Catchment(**{name: np.array([value], float) for name, value in (PLAIN | changes).items()})


def daily_weather(days, **options):
    table = weather(days, **options)
    columns = table["rain"], table["temperature"], 2 * np.pi * np.arange(days) / 365.25
    return Weather(*(np.array(column)[:, None] for column in columns), steps_a_day=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("x1", "x2", "x3", "x4"), [(250, 0, 80, 2.3), (40, 1.5, 20, 0.6), (1500, -3, 300, 7.9)]
)
def test_when_there_is_no_snow_or_pavement_then_the_flow_is_that_of_hydrogr(x1, x2, x3, x4):
    import pandas as pd
    from hydrogr import ModelGr4j

    forcing = daily_weather(1500)
    evaporation = 2 * np.maximum(1 + 0.06 * (forcing.temperature[:, 0] - 12), 0)
    inputs = pd.DataFrame(
        {"precipitation": forcing.precipitation[:, 0], "evapotranspiration": evaporation},
        index=pd.date_range("2001-01-01", periods=1500),
    )
    theirs = ModelGr4j({"X1": x1, "X2": x2, "X3": x3, "X4": x4})
    theirs.production_store = theirs.routing_store = 0.5
    ours = catchment(
        soil_capacity=x1, exchange=x2 / x3, routing_capacity=x3, time_base=x4 - 0.5, freezing_point=-99
    )

    flow = simulate(ours, forcing, Storage.starting(1)).flow[:, 0]

    np.testing.assert_allclose(flow, theirs.run(inputs)["flow"], rtol=1e-5, atol=1e-6)


def test_when_nothing_evaporates_then_every_drop_is_in_the_river_or_a_store():
    forcing, basin = daily_weather(400, mean_temperature=2), catchment(evaporation=0)
    forcing.precipitation[-10:], forcing.temperature[-10:] = 0, -20

    run = simulate(basin, forcing, Storage.starting(1))

    end = run.final_storage()
    gained = end.snow.mean() + 250 * (end.soil - 0.5) + 80 * (end.routing - 0.5)
    in_transit = 2 * run.effective[-1]  # at most: only percolation still feeds the unit hydrographs
    assert end.snow.mean() > 20
    assert run.flow.sum() + gained == pytest.approx(forcing.precipitation.sum(), abs=in_transit.item())


def test_when_it_is_run_in_pieces_or_resumed_then_the_flow_is_the_same():
    forcing, basin = daily_weather(2300, mean_temperature=3), catchment(paved_share=0.1, time_base=4)
    whole = simulate(basin, forcing, Storage.starting(1))

    pieces = np.vstack([piece.flow for piece in in_pieces(basin, forcing, Storage.starting(1))])
    resumed = simulate(basin, forcing[1500:], whole.storage_before(np.array([1500])))

    np.testing.assert_allclose(pieces, whole.flow, rtol=1e-12)
    np.testing.assert_allclose(resumed.flow, whole.flow[1500:], rtol=1e-12)


def test_when_the_step_is_an_hour_then_the_same_parameters_give_nearly_the_same_days():
    daily, basin = daily_weather(300), catchment()
    by_hour = (
        values.repeat(24, axis=0)
        for values in (daily.precipitation / 24, daily.temperature, daily.time_of_year)
    )
    # The routing store is larger at a finer step, so it starts equally far from its level only after a while.
    by_day = simulate(basin, daily, Storage.starting(1)).flow[60:, 0]
    hourly = (
        simulate(basin, Weather(*by_hour, 24), Storage.starting(1)).flow.reshape(-1, 24).mean(axis=1)[60:]
    )

    assert hourly.sum() == pytest.approx(by_day.sum(), rel=0.03)
    assert np.corrcoef(hourly, by_day)[0, 1] > 0.95


@pytest.mark.parametrize("seed", range(8))
def test_when_any_day_is_wetter_then_no_flow_is_lower(seed):
    random = np.random.default_rng(seed)
    changes = {
        name: PLAIN[name] * np.exp(random.normal())
        for name in ("soil_capacity", "routing_capacity", "time_base")
    }
    basin = catchment(
        **changes, exchange=random.uniform(0, 0.1), paved_share=0.05, flow_power=random.uniform(0.4, 1)
    )
    forcing = daily_weather(200, seed=seed, mean_temperature=5)
    more = random.exponential(30, (200, 1)) * (random.random((200, 1)) < 0.05)

    wetter = replace(forcing, precipitation=forcing.precipitation + more)
    before, after = (simulate(basin, each, Storage.starting(1)).flow for each in (forcing, wetter))

    assert (after >= before - 1e-12).all() and after.sum() > before.sum()


def test_when_a_known_catchment_gave_the_flow_then_calibration_finds_it_again():
    forcing = daily_weather(1800, mean_temperature=5)
    truth = catchment(
        soil_capacity=140,
        routing_capacity=45,
        time_base=2.2,
        freezing_point=1.5,
        melt_factor=4.5,
        flow_per_depth=0.6,
    )
    flow = simulate(truth, forcing, warmed_up(truth, forcing)).flow[:, 0]
    flow[500:560] = np.nan

    found = calibrate(forcing, flow, SearchSettings())

    for name in ("soil_capacity", "routing_capacity", "time_base", "freezing_point", "melt_factor"):
        assert getattr(found, name) == pytest.approx(getattr(truth, name), rel=0.1), name


@pytest.mark.parametrize("days", [60, 700])
def test_when_the_flow_ignores_the_rain_then_no_catchment_is_found(days):
    flow = np.random.default_rng(5).normal(1, 0.1, days)
    assert calibrate(daily_weather(days), flow, SearchSettings()) is None
