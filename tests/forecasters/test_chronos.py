"""Chronos-2: where its weights come from, and what it is shown."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from refusals import refused
from synthetic import WEEK, demand, panel, pattern, record, values_of

import watercast
from watercast.core import errors
from watercast.core.grid import Span
from watercast.forecasters.neural import chronos
from watercast.forecasters.neural.chronos import Chronos

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tiny Chronos-2 with random weights."""
    import torch
    from chronos.chronos2 import Chronos2CoreConfig, Chronos2Model

    deciles = [tenths / 10 for tenths in range(1, 10)]
    sizes = dict.fromkeys(("input_patch_size", "input_patch_stride", "output_patch_size"), 16)
    settings = {
        "context_length": 512,
        "max_output_patches": 64,
        "quantiles": deciles,
        "use_reg_token": True,
        **sizes,
    }
    config = Chronos2CoreConfig(d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2, chronos_config=settings)
    path = tmp_path_factory.mktemp("tiny")
    with torch.random.fork_rng():
        torch.manual_seed(0)
        Chronos2Model(config).save_pretrained(path)
    return path


def forecast(model, data, origin, horizon):
    history = record(data).history(origin, horizon)
    return model.fit(history)(history).median


@slow
def test_when_a_folder_is_given_then_its_weights_make_the_forecast(folder):
    data = demand(2)
    result = watercast.forecast(data, models="chronos", chronos=folder, horizon=24)
    direct = forecast(Chronos(source=str(folder)), panel(values_of(data)), 2 * WEEK, 24)
    np.testing.assert_allclose(result.table["forecast"], direct.ravel(), rtol=1e-4)


def cut_short(path):
    weights = path / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:1000])


def lose_a_layer(path):
    from safetensors.torch import load_file, save_file

    weights = load_file(path / "model.safetensors")
    save_file({key: each.clone() for key, each in weights.items() if "block.0" not in key}, path / "fewer")
    (path / "fewer").replace(path / "model.safetensors")


@slow
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "is not a folder"),
        (lambda path: (path / "model.safetensors").unlink(), "could not be loaded"),
        (lambda path: (path / "config.json").write_text("{"), "could not be loaded"),
        (cut_short, "could not be loaded"),
        (lose_a_layer, "could not be loaded.*weights are missing"),
    ],
)
def test_when_the_weights_cannot_be_loaded_then_best_stops_with_the_cause(folder, tmp_path, damage, cause):
    damage(copy := shutil.copytree(folder, tmp_path / "copy"))
    with refused(f"{cause}.*--chronos"):
        watercast.forecast(demand(1), preset="best", chronos=copy, jobs=1, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_when_the_extra_is_missing_then_best_stops_with_the_install_command(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: name != "chronos" or None)
    with pytest.raises(watercast.InputError, match=r"(?s)best.*install.*\[neural\]"):
        watercast.forecast(demand(1), preset="best")


def test_when_the_pool_has_no_chronos_then_a_folder_is_refused():
    with refused("--preset best"):
        watercast.forecast(demand(1), chronos="anywhere")


@slow
def test_when_covariates_are_per_series_or_past_only_then_each_task_sees_its_own_up_to_its_limit(monkeypatch):
    seen = []

    def predict(tasks, length):
        seen.extend(tasks)
        return [np.zeros((1, 3, length)) for _ in tasks]

    monkeypatch.setattr(
        chronos, "_load", lambda _: SimpleNamespace(predict=predict, quantiles=[0.1, 0.5, 0.9])
    )
    values, origin = values_of(demand(3)), 2 * WEEK + 5
    own, shared = values_of(demand(3, seed=1)), values_of(demand(3, 1, seed=2))
    forecast(Chronos(context=100), panel(values, (own, True), (shared, False)), origin, 24)
    past, future = slice(origin - 100, origin), slice(origin, origin + 24)
    assert len(seen) == 2
    for series, task in enumerate(seen):
        np.testing.assert_allclose(task["target"][0], values[series, past], rtol=1e-6)
        np.testing.assert_allclose(task["past_covariates"]["0"], own[series, past])
        np.testing.assert_allclose(task["past_covariates"]["1"], shared[0, past])
        np.testing.assert_allclose(task["future_covariates"]["0"], own[series, future])
        assert set(task["future_covariates"]) == {"days off", "0"}


@slow
@pytest.mark.parametrize("horizon", [1, 60 * 24])
def test_when_covariates_are_awkward_then_the_model_takes_them_at_any_horizon(folder, horizon):
    values = values_of(demand(12))
    data = panel(values, (values[::-1], True), (values[0], False), (np.nan * values[0], False))
    assert np.isfinite(forecast(Chronos(source=str(folder)), data, 2 * WEEK + 5, horizon)).all()


@slow
@pytest.mark.parametrize("horizon", [96, 3 * 96], ids=["as they are", "as hourly means"])
def test_when_steps_are_quarter_hours_then_the_hubs_model_keeps_their_shape(horizon):
    data, origin = demand(4, 1, freq="15min", noise=0.005), 4 * (3 * WEEK + 5) + 1
    made = forecast(Chronos(), panel(values_of(data), step=Span(900, "second")), origin, horizon)[0]
    truth = pattern(data.set_index("time").index)[origin:][:horizon]
    assert np.abs(made / truth - 1).mean() < 0.015
    assert np.corrcoef(np.diff(made), np.diff(truth))[0, 1] > 0.95


@slow
def test_when_the_folder_comes_to_hold_other_weights_then_a_store_does_not_use_its_cache(folder, tmp_path):
    from safetensors.torch import load_file, save_file

    copy, data = shutil.copytree(folder, tmp_path / "model"), demand(2)
    options = {"models": "chronos", "chronos": copy, "horizon": 24, "jobs": 1}
    first = watercast.init(tmp_path / "city.db", data, **options).table
    weights = load_file(folder / "model.safetensors")
    (copy / "model.safetensors").unlink()
    save_file({key: 1.5 * each for key, each in weights.items()}, copy / "model.safetensors")
    chronos._load.cache_clear()  # as in the next run
    later = watercast.update(tmp_path / "city.db", jobs=1).table
    np.testing.assert_array_equal(later["forecast"], watercast.forecast(data, **options).table["forecast"])
    assert not later.equals(first)
