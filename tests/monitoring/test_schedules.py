"""However often the data is checked, and from whenever, the alerts are those of one replay."""

from dataclasses import replace

import numpy as np
import pytest
from synthetic import demand, panel, showers, values_of

from watercast.core.days_off import DaysOff
from watercast.core.grid import Span
from watercast.monitoring import Closure, find_alerts, lookback

DAYS_OFF = DaysOff(yearly=((4, 25), (8, 15), (11, 1)))


def eventful(seed, weeks, minutes=60, start="2023-01-02", events=8):
    """Three noisy series with steps, ramps, gaps and stuck readings at random, and two closures."""
    random = np.random.default_rng(seed)
    frame = demand(weeks, 3, start=start, tz="Europe/Rome", freq=f"{minutes}min", seed=seed, noise=0.04)
    values, day = values_of(frame), 1440 // minutes
    length = values.shape[1]
    for row in values:
        size = row.mean()
        for kind in random.permutation(events) % 5:
            stretch = row[random.integers(length) :][: int(day * np.exp(random.uniform(-1, 4.5)))]
            if kind < 2:
                stretch += (1, -1)[kind] * size * random.uniform(0.1, 0.4)
            elif kind == 2:
                stretch += 0.3 * size * np.arange(len(stretch)) / (30 * day)
            else:
                stretch[: 3 * day] = np.nan if kind == 3 else stretch[0]
    data = panel(
        values,
        (showers(length, seed), False),
        start=start,
        tz="Europe/Rome",
        step=Span(60 * minutes, "second"),
    )
    return data, [Closure(0, kind, int(random.integers(length))) for kind in ("burst", "drop")]


def cut(data, end):
    covariates = tuple(replace(c, values=c.values[:, :end]) for c in data.covariates)
    return replace(data, values=data.values[:, :end], covariates=covariates)


def updated(data, closed, ends):
    """What a store would hold after an update at each of `ends`."""
    held, last = {}, 0
    for end in ends:
        since = min([last, *(alert.raised for alert in held.values() if alert.end is None)])
        known = [closure for closure in closed if closure.at <= end]
        for alert in find_alerts(cut(data, end), DAYS_OFF, since, known):
            key = alert.raised, alert.series, alert.kind
            assert key in held or last <= alert.raised < end, "raised after the fact"
            held[key] = alert
        last = end
    return [held[key] for key in sorted(held)]


def assert_same(some, others):
    assert [replace(a, size=0, volume=0) for a in some] == [replace(a, size=0, volume=0) for a in others]
    np.testing.assert_allclose([a.size for a in some], [a.size for a in others], rtol=1e-3)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 10))]
)
def test_when_updates_come_at_random_times_then_they_add_up_to_one_replay(seed):
    data, closed = eventful(seed, 70)
    ends = [*np.sort(np.random.default_rng(seed).integers(1, data.length, 15)).tolist(), data.length]
    replay = find_alerts(data, DAYS_OFF, 0, closed)
    assert len({alert.kind for alert in replay}) >= 4
    assert_same(updated(data, closed, ends), replay)


@pytest.mark.parametrize(("minutes", "start"), [(60, "2023-02-27"), (15, "2023-10-02")])
def test_when_updates_come_at_every_reading_across_a_clock_change_then_they_add_up_to_one_replay(
    minutes, start
):
    data, _ = eventful(0, 5, minutes, start, events=0)
    values, hour = data.values.copy(), 60 // minutes
    change = (27 * 24 + 2) * hour
    values[0, change - 5 * hour :] += 10
    values[1, change - 2 * hour :][: 12 * hour] = 30
    values[2, change - 3 * hour :][: 7 * hour] = np.nan
    data = replace(data, values=values)
    replay = find_alerts(data, DAYS_OFF)
    assert {"burst", "stuck", "silent"} <= {alert.kind for alert in replay}
    assert_same(updated(data, (), [*range(change - 2 * hour, change + 11 * hour), data.length]), replay)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_when_asked_from_any_time_then_it_gives_the_alerts_open_then_and_those_raised_later(seed):
    data, closed = eventful(seed, 150, events=10)
    replay = find_alerts(data, DAYS_OFF, 0, closed)
    for since in np.random.default_rng(seed).integers(data.length // 2, data.length, 4).tolist():
        then = find_alerts(cut(data, since), DAYS_OFF, 0, [c for c in closed if c.at < since])
        still = {(alert.raised, alert.series) for alert in then if alert.end is None}
        expected = [a for a in replay if a.raised >= since or (a.raised, a.series) in still]
        assert_same(find_alerts(data, DAYS_OFF, since, closed), expected)


def test_when_a_long_history_is_settled_then_only_its_last_months_are_searched(monkeypatch):
    values = values_of(demand(260, 2))
    values[0, 5000:6000] += 5
    firsts, search = [], lookback.Search.run
    monkeypatch.setattr(lookback.Search, "run", lambda *given: firsts.append(given[-1]) or search(*given))
    assert find_alerts(panel(values), DAYS_OFF, values.shape[1] - 24) == []
    assert min(firsts) > 260 * 7 - 120
