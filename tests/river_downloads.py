"""A made-up river and its weather, in the layouts in which USGS and Open-Meteo give them."""

from pathlib import Path

import numpy as np
import pandas as pd

_RDB_HEADER = """\
# Data for the following 1 site(s) are contained in this file
#    USGS 03331500 EXAMPLE RIVER
# -----------------------------------------------------------------------------------
#
# Data provided for site 03331500
#            TS   parameter     statistic     Description
#         51588       00060     00003     Discharge, cubic feet per second (Mean)
#
# Data-value qualification codes included in this output:
#     A  Approved for publication -- Processing and review completed.
#     P  Provisional data subject to revision.
#
agency_cd\tsite_no\tdatetime\t51588_00060_00003\t51588_00060_00003_cd
5s\t15s\t20d\t14n\t10s
"""
_PLACE = """\
latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation
41.2,-86.1,240.0,-18000,America/Chicago,GMT-5

"""
RAIN, HEAT = "precipitation_sum{} (mm)", "temperature_2m_mean{} (°C)"


def write_river_downloads():
    """gauge.txt and history.csv end on 2024-05-05, and outlook.csv has eight members for the next week."""
    days, random = pd.date_range("2020-01-01", "2024-05-05"), np.random.default_rng(0)
    heat = 11 - 10 * np.cos(2 * np.pi * days.day_of_year / 365) + random.normal(0, 2, len(days))
    rain = pd.Series((random.random(len(days)) < 0.35) * random.gamma(0.8, 9, len(days)))
    runoff = rain * rain.ewm(halflife=20).mean() / (4 + heat.to_numpy().clip(0) / 3)
    flow = 100 + 300 * runoff.ewm(halflife=1.5).mean() + 200 * runoff.ewm(halflife=30).mean()
    cells = [f"{value:.0f}" for value in flow * random.lognormal(0, 0.02, len(days))]
    cells[-110:-107] = ["Ice"] * 3
    rows = (f"USGS\t03331500\t{day:%Y-%m-%d}\t{cell}\tA\n" for day, cell in zip(days, cells, strict=True))
    Path("gauge.txt").write_text(_RDB_HEADER + "".join(rows))
    _write_weather("history.csv", {"time": days, RAIN.format(""): rain, HEAT.format(""): heat})

    members = ["", *(f"_member{number:02}" for number in range(1, 8))]
    storm = np.array([0, 2, 45, 20, 0, 0, 1])
    outlook = {"time": pd.date_range("2024-05-06", periods=7)}
    outlook |= {RAIN.format(member): storm * random.lognormal(0, 0.4, 7) for member in members}
    outlook |= {HEAT.format(member): random.normal(16, 2, 7) for member in members}
    _write_weather("outlook.csv", outlook)


def _write_weather(name, columns):
    text = pd.DataFrame(columns).to_csv(index=False, float_format="%.1f", lineterminator="\n")
    Path(name).write_text(_PLACE + text, encoding="utf-8")
