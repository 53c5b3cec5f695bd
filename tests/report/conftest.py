"""Small real results, made once: four districts with known faults, one of them named in markup."""

import pytest
from report.districts import OPTIONS, districts

import watercast


@pytest.fixture(scope="session")
def forecast():
    return watercast.forecast(districts(), **OPTIONS)


@pytest.fixture(scope="session")
def backtest():
    return watercast.backtest(districts(), **OPTIONS, start="2023-09-11", step="7d")


@pytest.fixture(scope="session")
def cleaning():
    return watercast.clean(districts(), tz=OPTIONS["tz"])
