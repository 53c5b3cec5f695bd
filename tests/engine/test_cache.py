import pickle
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from synthetic import WEEK, demand, panel, showers, values_of

from watercast.engine import digests, runner
from watercast.engine.cache import Cache
from watercast.engine.packing import pack, unpack
from watercast.engine.settings import PipelineSettings
from watercast.engine.walk import walk_forward
from watercast.forecasters.base import Fitted
from watercast.options.pipeline import MethodOptions

VALUES, RAIN = values_of(demand(9)), showers(10 * WEEK)
ORIGIN = 8 * WEEK + 48


@dataclass(frozen=True)
class Sample(Fitted):
    parts: list
    name: str


@dataclass(frozen=True)
class SubSample(Sample):
    pass


def issue(cache, values=VALUES, rain=RAIN, origin=ORIGIN, **options):
    data = panel(values[:, :origin], (rain, True))
    options = MethodOptions(**{"models": ("ar", "linear"), "horizon": "2d", "jobs": "1"} | options)
    made = walk_forward(data, PipelineSettings.of(data, options), [origin], cache)[0]
    return made.distribution.quantiles


@pytest.fixture(scope="module")
def stored():
    issue(cache := Cache({}))
    return cache.added


def test_when_a_fit_is_packed_then_it_comes_back_with_its_types():
    parts = [
        np.arange(3, dtype=np.float32),
        np.float64(0.1),
        {(1, 2): "why"},
        None,
        (True, 2.5),
        Sample([SubSample([], "b")], ""),
    ]

    back = unpack(pack(Sample(parts, "a")))

    assert repr(back) == repr(Sample(parts, "a"))


@pytest.mark.parametrize("value", [len, Sample([len], "a"), np.array([None]), {1, 2}])
def test_when_a_value_holds_code_or_objects_then_it_is_not_packed(value):
    assert pack(value) is None


def test_when_any_byte_is_damaged_then_the_entry_is_whole_or_refused():
    packed = pack([np.arange(40.0), "text"])
    for at in range(0, len(packed), 7):
        back = unpack(packed[:at] + bytes([packed[at] ^ 1]) + packed[at + 1 :])
        assert back is None or (back[0].tolist(), back[1]) == (list(range(40)), "text")
    assert unpack(pickle.dumps([1])) is None


def test_when_the_next_day_comes_then_only_its_forecast_is_made_and_it_equals_a_fresh_one(
    stored, monkeypatch
):
    fresh, asked, predict_experts = issue(None, origin=ORIGIN + 24), [], runner.predict_experts
    monkeypatch.setattr(
        runner, "predict_experts", lambda *given: asked.append(given[2].origin) or predict_experts(*given)
    )
    cache = Cache(stored)

    np.testing.assert_array_equal(issue(cache, origin=ORIGIN + 24), fresh)
    assert asked == [ORIGIN + 24]
    assert len(cache.added) == 1


@pytest.mark.parametrize("slot", [100, 7 * WEEK - 1, 8 * WEEK + 3, ORIGIN - 1])
@pytest.mark.slow
def test_when_a_reading_or_the_weather_is_corrected_then_nothing_stale_is_used(stored, slot):
    values, rain = VALUES.copy(), RAIN.copy()
    values[0, slot] *= 1.05
    rain[slot + 30] += 3

    for changed in ({"values": values}, {"rain": rain}):
        np.testing.assert_array_equal(issue(Cache(stored), **changed), issue(None, **changed))


@pytest.mark.parametrize(
    "options", [{"window": "30d"}, {"horizon": "3d"}, {"models": ("ar:hours=5", "linear")}]
)
def test_when_a_setting_changes_then_nothing_stored_is_used(stored, options):
    issue(cache := Cache(stored), **options)

    assert not cache.used


def test_when_the_history_is_long_then_its_old_cleaning_is_kept_until_a_reading_in_it_changes():
    values, origin = values_of(demand(31, 1)), 30 * WEEK
    values[0, 26 * WEEK - 5 : 26 * WEEK + 5] = np.nan  # across the edge of a block
    options = {"rain": showers(32 * WEEK), "origin": origin, "models": ("profile",), "horizon": "7d"}
    issue(first := Cache({}), values, **options)
    blocks = {key for key, packed in first.added.items() if isinstance(unpack(packed), tuple)}
    spiked = values.copy()
    spiked[0, 26 * WEEK + 6] *= 1.1

    for changed, kept in ((values, 2), (spiked, 1)):
        cache = Cache({key: first.added[key] for key in blocks})
        np.testing.assert_array_equal(issue(cache, changed, **options), issue(None, changed, **options))
        assert len(cache.used) == kept  # the series' block, and the rain's


@pytest.mark.parametrize("library", ["numpy", "xgboost-cpu", "torch", "smooth"])
def test_when_a_library_has_another_version_then_every_key_changes(monkeypatch, library):
    monkeypatch.setattr(digests, "_software", digests._software.__wrapped__)
    before, installed = digests.digest_of([1]), digests.version
    monkeypatch.setattr(digests, "version", lambda name: "99" if name == library else installed(name))
    assert digests.digest_of([1]) != before


def test_when_a_model_imports_a_library_then_the_key_has_its_version():
    folders = ("forecasters", "features", "cleaning", "analysis", "combine")
    source = "".join(
        p.read_text("utf-8") for f in folders for p in Path(digests.__file__).parents[1].glob(f"{f}/**/*.py")
    )
    imported = set(re.findall(r"(?m)^\s*(?:from (\w+)[\w.]* import |import (\w+))", source))
    modules = {a or b for a, b in imported} - {"watercast", *sys.stdlib_module_names}
    distributions = {"sklearn": "scikit-learn", "chronos": "chronos-forecasting"}
    assert {distributions.get(name, name) for name in modules} <= set(digests.LIBRARIES)
