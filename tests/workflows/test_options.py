"""An option takes effect, is refused, or is named as having none."""

import pandas as pd
import pytest
from refusals import refused
from synthetic import regions

import watercast
from watercast.engine.settings import PipelineSettings
from watercast.options.pipeline import MethodOptions

ANNUAL = regions(3)
DAILY = pd.DataFrame(
    {"date": pd.date_range("2024-01-01", periods=6), "flow (L/s)": [3, 1, 4, 1, 5, 2], "n": 7}
)
LAST = ANNUAL.query("year == 2021")
SCENARIOS = pd.concat(LAST.assign(year=year) for year in (2025, 2035)).drop(columns="sewage")


@pytest.mark.parametrize(
    "options",
    [
        {"sheet": "2"},
        {"encoding": "cp1252"},
        {"resample": "1d"},
        {"sum": "all"},
        {"mean": "flow"},
        {"rain": "n"},
        {"known_ahead": "all"},
        {"unit": "m3/h", "target": "flow"},
        {"population": "n", "target": "flow"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_when_a_reading_option_has_nothing_to_act_on_then_it_is_named(options):
    (note,) = watercast.inspect(DAILY, **options).reading.notes
    assert note.startswith("--" + next(iter(options)).replace("_", "-"))


def test_when_reading_options_all_act_then_none_is_named():
    notes = watercast.inspect(DAILY, resample="2d", sum="n", unit="m3").reading.notes
    assert not any(note.startswith("--") for note in notes)


@pytest.mark.parametrize(
    "options",
    [
        {"holidays": "IT"},
        {"extra_holiday": "11-03"},
        {"choose": "best"},
        {"select": True},
        {"fixed_pool": True},
        {"window": "30y"},
        {"peak_factor": 1.3},
    ],
    ids=lambda options: next(iter(options)),
)
def test_when_an_option_of_the_method_has_nothing_to_act_on_then_it_is_named(options):
    notes = watercast.plan(ANNUAL, target="sewage", models="drift", horizon="2y", **options).notes
    flag = "--" + next(iter(options)).replace("_", "-")
    assert [note.split()[0] for note in notes if "had no effect" in note] == [flag]


@pytest.mark.parametrize("verb", [watercast.forecast, watercast.backtest, watercast.plan])
def test_when_the_papers_models_have_no_drivers_then_the_preset_is_refused(verb):
    with refused(r"--preset paper.*drivers"):
        verb(ANNUAL.drop(columns="population"), preset="paper")


@pytest.mark.parametrize(
    ("preset", "models"),
    [
        ("paper", ["unit-load", "rf", "vr-sa", "vr-base"]),
        ("fast", ["growth", "elasticity", "per-head", "unit-load"]),
    ],
)
def test_when_there_are_scenarios_then_a_preset_keeps_its_models_that_follow_drivers(preset, models):
    panel = watercast.inspect(ANNUAL, target="sewage").reading.panel
    method = PipelineSettings.of(panel, MethodOptions(preset=preset), scenarios=True)
    assert [expert.name for expert in method.pool] == ["naive", *models]


def test_when_no_model_uses_the_drivers_then_scenarios_are_refused():
    with refused("--scenarios would have no effect"):
        watercast.plan(ANNUAL, target="sewage", scenarios=SCENARIOS, models="drift,trend")


@pytest.mark.parametrize("verb", [watercast.forecast, watercast.backtest, watercast.clean, watercast.alerts])
def test_when_any_verb_gets_holidays_for_annual_data_then_it_says_so(verb):
    assert any("--holidays had no effect" in note for note in verb(ANNUAL, holidays="IT").notes)


@pytest.mark.parametrize("verb", [watercast.clean, watercast.alerts])
def test_when_a_register_is_cleaned_or_watched_then_it_is_refused(verb):
    with refused("--cumulative"):
        verb(DAILY[["date"]].assign(totaliser=[3, 4, 8, 9, 14, 16]))
