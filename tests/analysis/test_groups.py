"""A group adds and subtracts series."""

from dataclasses import replace

import numpy as np
import pytest
from synthetic import demand, panel

import watercast
from watercast.analysis.groups import resolve_groups
from watercast.options.exports import GroupOptions

METERS = replace(panel(np.ones((3, 9))), ids=("A", "-B", "C (m3/h)"), units=("L/s", "L/s", "m3/h"))


@pytest.mark.parametrize(
    ("members", "factors"),
    [
        ("A,-C", (1, -1 / 3.6)),
        ("+A, \N{MINUS SIGN} c", (1, -1 / 3.6)),
        ("A,-B", (1, 1)),  # that is its name
        ("A,--B", (1, -1)),
    ],
)
def test_when_a_member_has_a_minus_then_it_is_subtracted_in_the_groups_unit(members, factors):
    (group,) = resolve_groups(GroupOptions(group=f"Zone={members}").group, METERS, 9)
    assert group.factors == pytest.approx(factors)


def test_when_a_meter_is_subtracted_then_the_groups_forecast_is_the_difference():
    result = watercast.forecast(demand(4, 2), group="Zone=b,-a", models="naive", horizon="1d", jobs=1)
    means = result.table.pivot(index="ds", columns="unique_id", values="forecast-mean")
    np.testing.assert_allclose(result.tables["groups"]["forecast"], means["b"] - means["a"], rtol=1e-4)
