import numpy as np
import pandas as pd
from synthetic import demand, showers

import watercast


def test_when_cleaning_across_the_clock_change_then_only_flagged_values_differ_from_raw():
    frame = demand(5, 1, start="2022-10-10", tz="Europe/Rome")
    truth = frame["a"].copy()
    doubled = frame.index[frame["time"] == pd.Timestamp("2022-10-30T02:00+01:00")][0]
    frame.loc[[100, doubled], "a"], frame.loc[300, "a"] = np.nan, 400

    result = watercast.clean(frame.assign(rain=showers(len(frame))), target="a")

    table, flagged = result.table, result.table["flag"] != ""
    assert table.loc[flagged, "flag"].to_dict() == {100: "missing", 300: "outlier", doubled: "missing"}
    np.testing.assert_array_equal(table["raw"], frame["a"])
    np.testing.assert_array_equal(table["y"][~flagged], truth[~flagged])
    np.testing.assert_allclose(table["y"], truth, rtol=0.1)
    assert result.summary[["unique_id", "missing", "outlier"]].to_numpy().tolist() == [
        ["a", 2, 1],
        ["rain", 0, 0],
    ]
