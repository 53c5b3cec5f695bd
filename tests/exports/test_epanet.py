import re

import numpy as np
import pandas as pd
import pytest
from synthetic import demand

import watercast
from watercast.exports.inp.names import own_ids

HOSTILE = ["a;b (L/s)", "A B (L/s)", "[END] 정수장 " + "긴" * 200 + " (L/s)"]
NETWORK = """[JUNCTIONS]
J0 0 7
J1 0 7
J2 0 7
J3 0 7
[RESERVOIRS]
R 100
[PIPES]
P0 R J0 10 900 100
P1 R J1 10 900 100
P2 R J2 10 900 100
P3 R J3 10 900 100
[OPTIONS]
UNITS {units}
[TIMES]
DURATION 24:00
PATTERN TIMESTEP 2:00
REPORT TIMESTEP 0:30
"""


def hostile_forecast(folder, origin, units="LPS", freq="h"):
    start = pd.Timestamp(origin).normalize() - pd.Timedelta(weeks=3)
    zone = "Europe/Rome" if freq == "h" else None  # longer steps keep to the clock
    data = demand(4, 3, start=start, freq=freq, tz=zone).set_axis(["time", *HOSTILE], axis=1)
    junctions = dict(zip(HOSTILE, ["J0", "J1", ["J2", "J3"]], strict=True))
    options = {"tz": "Europe/Rome", "origin": origin, "horizon": "3d", "models": "profile", "jobs": 1}
    return watercast.forecast(data, epanet=units, junction=junctions, no_report=True, out=folder, **options)


@pytest.mark.parametrize("seed", range(5))
def test_when_names_are_anything_then_ids_are_legal_distinct_and_independent_of_order(seed):
    random = np.random.default_rng(seed)
    letters = list('aA1 ;"[]_-é한\n')
    names = list({"".join(random.choice(letters, size)) for size in random.choice([1, 2, 3, 90], 400)})
    ids = own_ids(names)
    assert all(re.fullmatch(r"wc_[\w-]{1,28}", each, re.ASCII) for each in ids)
    assert len({each.lower() for each in ids}) == len(names)
    assert own_ids(names[::-1]) == ids[::-1]


def test_when_patterns_are_written_then_lines_fit_and_multipliers_times_the_base_are_the_forecast(tmp_path):
    result = hostile_forecast(tmp_path, "2023-03-25T13:00", "CMH")
    lines = (tmp_path / "patterns.inp").read_bytes().splitlines()

    assert max(map(len, lines)) < 255
    assert [line for line in lines if line.startswith(b"[")] == [b"[TIMES]", b"[PATTERNS]", b"[DEMANDS]"]
    assert {b"DURATION 71:00:00", b"START CLOCKTIME 1:00:00 PM"} <= set(lines)
    for row in pd.read_csv(tmp_path / "patterns.csv").itertuples():
        own = [line.split()[1:] for line in lines if line.startswith(f"{row.pattern} ".encode())]
        expected = result.table.query("unique_id == @row.unique_id")["forecast-mean"]
        assert row.base_demand * np.concatenate(own).astype(float) == pytest.approx(3.6 * expected)
    assert any("clocks change" in note for note in result.notes)


@pytest.mark.parametrize(("origin", "freq", "hours"), [("2023-03-25", "D", 24), ("2023-10-28", "6h", 6)])
def test_when_the_clocks_change_then_the_pattern_step_stays_the_forecasts(origin, freq, hours, tmp_path):
    lines = hostile_forecast(tmp_path, origin, freq=freq).texts["patterns.inp"].splitlines()
    assert {f"PATTERN TIMESTEP {hours}:00:00", "DURATION 72:00:00"} <= set(lines)


def test_when_values_are_volumes_then_the_base_demand_is_their_flow():
    result = watercast.forecast(demand(3, 1, freq="30min"), unit="m3", epanet="LPS", models="profile", jobs=1)
    assert result.tables["patterns"]["base_demand"][0] == pytest.approx(
        result.table["forecast-mean"].mean() / 1.8
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("origin", "units", "freq"),
    [
        ("2023-03-25T13:00", "LPS", "h"),
        ("2023-10-28T00:00", "GPM", "h"),
        ("2023-10-28T12:00", "CMH", "6h"),
        ("2023-03-25T00:00", "MLD", "D"),
        *(("2023-06-01T12:00", units, "h") for units in ("LPM", "CMD", "CFS", "MGD", "IMGD", "AFD")),
    ],
)
def test_when_epanet_runs_the_patterns_then_its_demands_are_the_forecast(origin, units, freq, tmp_path):
    import wntr
    from wntr.epanet.toolkit import runepanet

    result = hostile_forecast(tmp_path, origin, units, freq)
    path = tmp_path / "network.inp"
    path.write_bytes(
        NETWORK.format(units=units).encode() + (tmp_path / "patterns.inp").read_bytes() + b"[END]\n"
    )
    network = wntr.network.WaterNetworkModel(str(path))
    through_wntr = wntr.sim.EpanetSimulator(network).run_sim(str(tmp_path / "run"))
    runepanet(str(path), str(tmp_path / "own.rpt"), str(tmp_path / "own.bin"))  # EPANET's own parser
    direct = wntr.epanet.io.BinFile().read(str(tmp_path / "own.bin"))

    forecast = result.table.pivot(index="ds", columns="unique_id", values="forecast-mean")[HOSTILE]
    assert network.options.time.start_clocktime == 3600 * forecast.index[0].hour
    for results in (through_wntr, direct):
        litres = 1000 * results.node["demand"][:-1]  # the last instant begins the next period
        steps = litres.index // network.options.time.pattern_timestep
        found = np.column_stack([litres["J0"], litres["J1"], litres["J2"] + litres["J3"]])
        assert steps[-1] == len(forecast) - 1
        assert found == pytest.approx(forecast.to_numpy()[steps.astype(int)], rel=2e-4)
