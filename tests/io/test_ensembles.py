"""An ensemble is one covariate with members, however its file is laid out."""

import re

import numpy as np
import pytest

FLOW = "date,flow\n2024-01-01,1\n2024-01-02,2\n2024-01-03,3\n"
HISTORY = "date,rain (mm)\n2024-01-01,0\n2024-01-02,4\n2024-01-03,0\n"
PAST = ("2024-01-01,{},0\n", "2024-01-02,{},4\n", "2024-01-03,{},0\n")
HEADER = "date,member,rain (mm)\n"
FUTURE = (
    "2024-01-04,{0},0\n2024-01-05,{0},1\n2024-01-04,{1},3\n"
    "2024-01-05,{1},2\n2024-01-04,{2},9\n2024-01-05,{2},0\n"
)
MEMBERS = [[0, 1], [3, 2], [9, 0]]
OPEN_METEO = (
    "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n52.5,13.4,38.0,0,GMT,GMT\n\n"
    "time,rain{0} (mm),rain_member01{0} (mm),rain_member{1} (mm)\n2024-01-04,0,3,9\n2024-01-05,1,2,0\n"
)


def past(*labels):
    return "".join(row.format(label) for label in labels for row in PAST)


def members(result, index=0):
    """(members, rows, time), from the end of the readings."""
    ensemble = result.panel.covariates[index].ensemble
    return ensemble.values[..., result.panel.length - ensemble.start :]


@pytest.mark.parametrize(
    "covariates",
    [
        [HISTORY, HEADER + FUTURE.format(0, 1, 2)],
        [HISTORY, HEADER + FUTURE.format("m8", "m9", "m10")],
        [HISTORY, "date,Realization,rain\n" + FUTURE.format(1, 2, 3)],
        [HISTORY, HEADER + "2024-01-03,1,5\n2024-01-03,2,6\n2024-01-03,3,7\n" + FUTURE.format(1, 2, 3)],
        [HEADER + past("") + FUTURE.format(1, 2, 3)],
        [HEADER + past("observed") + "2024-01-03,1,5\n" + FUTURE.format(1, 2, 3)],
        [HEADER + past(0) + FUTURE.format(0, 1, 2)],
        [HEADER + past(0) + FUTURE.format(1, 2, 3)],
        [HEADER + past(1, 2, 3) + FUTURE.format(1, 2, 3)],
        [HISTORY, OPEN_METEO.format("", "02")],
        [HISTORY, OPEN_METEO.format("_gfs025", "01_icon_seamless")],
        [
            "date,rain (mm),rain_member1 (mm),rain_member2 (mm),rain_member3 (mm)\n"
            "2024-01-01,0,,,\n2024-01-02,4,,,\n2024-01-03,0,,,\n2024-01-04,,0,3,9\n2024-01-05,,1,2,0\n"
        ],
    ],
)
def test_when_an_ensemble_is_laid_out_in_any_way_then_it_continues_the_history(files, covariates):
    result = files.read(FLOW, covariates=covariates, known_ahead="rain")
    assert result.covariates == {"rain (mm)": [[0, 4, 0, 4, 1]]}
    assert members(result)[:, 0].tolist() == MEMBERS


def test_when_members_are_coarser_and_in_inches_then_each_is_spread_and_converted(files):
    hourly = "time,flow,rain (mm)\n2024-01-01 22:00,1,0\n2024-01-01 23:00,2,1\n"
    rows = [
        f"2024-01-02 0{hour}:00,{number},{number * (hour + 2) / 10}\n"
        for number in (1, 2)
        for hour in (0, 2, 4)
    ]
    result = files.read(
        hourly, target="flow", covariates="time,member,rain (in)\n" + "".join(rows), known_ahead="all"
    )
    np.testing.assert_allclose(members(result)[:, 0], 2.54 * np.outer([1, 2], [1, 1, 2, 2, 3, 3]))


def test_when_each_series_has_its_own_variables_then_the_members_stay_together(files):
    rows = [(site, day, 10 * row + day) for row, site in enumerate("AB") for day in (1, 2, 3)]
    data = "site,date,flow,rain,heat\n" + "".join(f"{s},2024-01-0{d},{v},0,{v}\n" for s, d, v in rows)
    future = [
        f"{m},{s},2024-01-04,{10 * row + m},{m + 5}\n" for m in (2, 1) for row, s in ((1, "B"), (0, "A"))
    ]
    result = files.read(data, target="flow", covariates="member,site,date,rain,heat\n" + "".join(future))
    assert members(result, 0)[..., 0].tolist() == [[1, 11], [2, 12]]
    assert members(result, 1)[..., 0].tolist() == [[6, 6], [7, 7]]


def test_when_a_single_forecast_comes_first_then_the_members_count_after_it(files):
    ensemble = HEADER + FUTURE.format(1, 2, 3)
    result = files.read(FLOW, covariates=[HISTORY + "2024-01-04,7\n", ensemble])
    np.testing.assert_array_equal(members(result)[:, 0], [[np.nan, 1], [np.nan, 2], [np.nan, 0]])
    result = files.read(FLOW, covariates=[HISTORY + "2024-01-04,7\n2024-01-05,7\n", ensemble])
    assert result.panel.covariates[0].ensemble is None
    assert 'the ensemble of "rain (mm)" was not used' in result.notes


def test_when_the_series_are_a_cooperatives_members_then_they_are_no_ensemble(files):
    data = "member,date,{}\n" + "".join(
        f"{m},2024-01-0{d},{d + len(m)}\n" for m in ("Ann", "Boris") for d in (1, 2)
    )
    result = files.read(data.format("use"), covariates=data.format("heat"))
    assert result.covariates == {"heat": [[4, 5], [6, 7]]}


@pytest.mark.parametrize(
    ("forecast", "message"),
    [
        ("date,member,precipitation\n" + FUTURE.format(1, 2, 3), "no history.*like the history's \\(\"rain"),
        (
            "date,scenario,rain (mm)\n" + FUTURE.format("dry", "wet", "storm"),
            "several scenarios.*\\n.*--scenarios",
        ),
        ("date,member01,member02\n2024-01-04,1,2\n2024-01-05,1,2\n", "of what they are members"),
        (
            "date,rain_member1,rain_member2,t_member1,t_member2,t_member3\n2024-01-04,1,2,3,4,5\n",
            "number of members",
        ),
        (HEADER + FUTURE.format(1, 1, 1), "the time of another row"),
    ],
)
def test_when_an_ensemble_cannot_be_used_then_it_is_refused_with_the_cause(files, forecast, message):
    assert re.search(message, files.refusal(FLOW, covariates=[HISTORY, forecast]))


def test_when_members_are_among_the_datas_own_columns_then_they_are_refused(files):
    data = "date,flow,rain_member01,rain_member02\n2024-01-01,1,0,0\n2024-01-02,2,1,3\n"
    assert "--covariates" in files.refusal(data, target="flow")
