"""An update's report shows only the last weeks of a long history."""

import numpy as np
import pytest
from stores import QUICK, flows

import watercast

pytestmark = pytest.mark.slow


def test_when_the_history_is_long_then_an_update_draws_its_last_four_weeks_as_forecast_cleans_them(tmp_path):
    data, store = flows(140), tmp_path / "city.db"
    start = len(data) - 24 * 28
    data.loc[[100, start + 2, start + 300], "a"] = 900.0
    data.loc[start - 30 : start + 30, "b"] = np.nan
    first = watercast.init(store, data[:-24], **QUICK)
    assert len(first.plot("a", "quality").data[0].x) == len(data) - 24
    result, whole = watercast.update(store, data[-24:], jobs=1), watercast.forecast(data, **QUICK)
    for name in "ab":
        ours, theirs = (each.plot(name, "quality").data for each in (result, whole))
        assert [trace.name for trace in ours] == [trace.name for trace in theirs]
        np.testing.assert_array_equal(ours[0].y, theirs[0].y[start:])
    np.testing.assert_allclose(ours[1].y[:31], theirs[1].y[31:62], 1e-3)  # the gap, as filled


@pytest.mark.parametrize("origin", [None, "2023-04-24"])
def test_when_a_meter_has_been_silent_for_all_the_weeks_shown_then_the_report_says_so(tmp_path, origin):
    data = flows(140)
    data.loc[24 * 80 :, "b"] = np.nan
    watercast.init(tmp_path / "city.db", data, **QUICK | {"models": "naive,profile"})
    assert "no readings lately" in watercast.update(tmp_path / "city.db", origin=origin, jobs=1).to_html()
