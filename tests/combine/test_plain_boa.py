"""Plain smoothed BOA, as users reach it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from refusals import refused
from synthetic import demand, panel

import watercast
from watercast.cli import main
from watercast.core.grid import Span
from watercast.engine.settings import PipelineSettings
from watercast.options.pipeline import MethodOptions

REFERENCE = json.loads((Path(__file__).parent / "profoc_online.json").read_text())
CASES = {case["name"]: case for case in REFERENCE["cases"]}
MODELS = ["a", "b", "c", "d"]


def profocs_inputs():
    """As a table of hours, in which each cutoff follows the last one's horizon."""
    inputs = REFERENCE["inputs"]["point"]
    origins, leads = np.shape(inputs["y"])
    times = pd.date_range("2024-01-01", periods=origins * leads, freq="h")
    cutoffs = (times[::leads] - pd.Timedelta(hours=1)).repeat(leads)
    table = pd.DataFrame(np.reshape(inputs["experts"], (len(times), -1)), columns=MODELS)
    return table.assign(ds=times, cutoff=cutoffs, y=np.ravel(inputs["y"]))


@pytest.mark.parametrize("name", ["bewa", "forget", "fixed_share", "smooth"])
def test_when_aggregate_is_given_profocs_settings_then_profocs_forecasts_and_weights_come_out(name):
    given, expected = CASES[name]["settings"], CASES[name]["outputs"]
    result = watercast.aggregate(
        profocs_inputs(),
        combine="boa",
        boa_smoothing=given["lambda_horizon"],
        boa_forget=given["forget_regret"],
        boa_fixed_share=given["fixed_share"],
    )
    np.testing.assert_allclose(result.table["forecast"], np.ravel(expected["predictions"]), rtol=0, atol=1e-9)
    weights = np.reshape(expected["weights"][:-1], (-1, len(MODELS)))
    np.testing.assert_allclose(result.weights[MODELS], weights, rtol=0, atol=1e-9)


def test_when_the_gain_is_doubled_on_the_command_line_then_the_first_log_odds_double(tmp_path):
    profocs_inputs()[:16].to_csv(tmp_path / "given.csv", index=False)
    options = ["--combine", "boa", "--boa-smoothing", "0", "--boa-gain", "2", "--boa-forget", "0"]
    assert not main(
        ["aggregate", str(tmp_path / "given.csv"), *options, "--no-report", "--out", str(tmp_path)]
    )
    ours = np.log(pd.read_csv(tmp_path / "weights.csv")[MODELS][8:].to_numpy())
    profocs = np.log(CASES["bewa"]["outputs"]["weights"][1])[:, 0]
    np.testing.assert_allclose(np.diff(ours), 2 * np.diff(profocs), atol=1e-4)


def test_when_the_pipeline_uses_plain_boa_then_it_is_aggregate_on_its_models_forecasts():
    options = {"combine": "boa", "boa_smoothing": [0, 50]}
    table = watercast.backtest(
        demand(2, 1), models="naive,profile", horizon="1d", start="2023-01-03", no_cleaning=True, **options
    ).table
    again = watercast.aggregate(table, forecasts=["naive", "profile"], **options).table
    np.testing.assert_allclose(table["forecast"], again["forecast"])


@pytest.mark.parametrize(("combine", "is_plain"), [(None, True), ("performance", False)])
def test_when_the_preset_is_paper_then_the_combination_is_plain_boa_unless_stated(combine, is_plain):
    years = panel([1, 2, 3], ([4, 5, 6], True), start="2020-01-01", step=Span(12, "month"))
    settings = PipelineSettings.of(years, MethodOptions(preset="paper", combine=combine))
    assert settings.combination.by_performance != is_plain
    assert settings.steered != is_plain


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"combine": "mean"}, "no way to combine"),
        ({"boa_forget": 2}, "from 0 to 1"),
        ({"boa_fixed_share": "much"}, "from 0 to 1"),
        ({"boa_smoothing": "4,-1"}, "not a penalty"),
        ({"boa_gain": 0}, "positive"),
    ],
)
def test_when_a_setting_is_out_of_range_then_it_is_refused(options, cause):
    with refused(cause):
        watercast.aggregate(profocs_inputs(), **options)
