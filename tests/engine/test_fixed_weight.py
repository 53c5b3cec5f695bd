"""The preset `best`: the default pool, and a pretrained model that runs only where a forecast is issued."""

from types import SimpleNamespace

import numpy as np
import pytest
from synthetic import WEEK, demand

import watercast
from watercast.core import errors
from watercast.engine.combination import Combination
from watercast.forecasters.neural import chronos
from watercast.forecasters.pools import PRESETS

OPTIONS = {"horizon": 24, "jobs": 1}
SMALL_POOL = {"naive": 0.5, "profile": 0.5}


@pytest.fixture
def asked(monkeypatch):
    """The origins at which a stand-in for Chronos-2 ran. It repeats last week, a little high."""
    origins = []

    def predict(pipeline, context, history):
        origins.append(history.origin)
        median = history.values[:, -WEEK:][:, : history.horizon] + 0.05
        return chronos.Quantiles((0.1, 0.5, 0.9), np.array([median - 0.5, median, median + 0.5]))

    monkeypatch.setattr(errors, "find_spec", lambda name: True)
    monkeypatch.setattr(chronos, "_load", lambda source: SimpleNamespace(model=None))
    monkeypatch.setattr(chronos, "_digest", lambda model: "")
    monkeypatch.setattr(chronos, "_predict", predict)
    monkeypatch.setitem(PRESETS, "default", {"sub-daily": SMALL_POOL})
    monkeypatch.setitem(PRESETS, "best", {"sub-daily": SMALL_POOL | {"chronos": 0.5}})
    return origins


def test_when_best_is_backtested_then_it_is_the_default_and_a_share_of_one_run_at_each_origin(asked):
    data, origins = demand(2), ["2023-01-13", "2023-01-14"]
    best = watercast.backtest(data, preset="best", origins=origins, **OPTIONS).table
    default = watercast.backtest(data, origins=origins, **OPTIONS).table
    assert sorted(asked) == [11 * 24, 12 * 24]
    expected = 0.7 * default["forecast"] + 0.3 * best["chronos"]
    assert np.isclose(best["forecast"], expected).mean() > 0.9  # the rest are limited

    alone = watercast.forecast(data, preset="best", origin=origins[1], **OPTIONS).table
    in_backtest = best[best["cutoff"] == best["cutoff"].max()]
    for column in ("forecast", "forecast-hi-95"):
        np.testing.assert_array_equal(alone[column], in_backtest[column])


@pytest.mark.slow
def test_when_a_model_is_chosen_by_its_past_then_the_pretrained_one_is_replayed_too(asked):
    watercast.forecast(demand(2), preset="best", choose="best", **OPTIONS)
    assert len(asked) > 5


@pytest.mark.slow
def test_when_a_store_has_replayed_an_origin_then_issuing_there_still_runs_the_model(asked, tmp_path):
    data = demand(2)
    watercast.init(tmp_path / "city.db", data, preset="best", **OPTIONS)
    from_store = watercast.update(tmp_path / "city.db", origin="2023-01-14", jobs=1).table
    direct = watercast.forecast(data, preset="best", origin="2023-01-14", **OPTIONS).table
    np.testing.assert_array_equal(from_store["forecast"], direct["forecast"])


@pytest.mark.parametrize(
    ("pretrained", "catchment_weight", "expected"),
    [(11, 0, 10.4), (1000, 0, 11), (-1000, 0, 9), (np.nan, 0, 10), (11, 0.75, 10.1), (11, 1, 10)],
)
def test_when_a_model_joins_then_it_spares_the_catchment_and_moves_the_forecast_by_a_usual_error_at_most(
    pretrained, catchment_weight, expected
):
    weights = np.tile(np.reshape([1 - catchment_weight, catchment_weight, 0.0], (3, 1, 1)), (3, 1, 1, 1))
    learned, outcomes = Combination(np.full((3, 1, 1), 10.0), weights), np.reshape([9, 11, np.nan], (3, 1, 1))
    latest = np.reshape([10, 10, pretrained], (3, 1, 1))
    combined = learned.with_fixed(2, 0.4, latest, outcomes, giving_way=np.array([True, False, True]))
    assert combined.forecasts.ravel() == pytest.approx([10, 10, expected])
    assert combined.weights[-1].sum() == pytest.approx(1)
