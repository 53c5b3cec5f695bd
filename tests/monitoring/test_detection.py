"""How soon, how small and how often: the promises of the thresholds, on events of known time and size."""

from dataclasses import replace

import numpy as np
import pytest
from synthetic import WEEK, demand, panel, river, values_of

from watercast.core.days_off import DaysOff
from watercast.core.grid import Span
from watercast.monitoring import AlertSettings, Closure, Watchlist, survey, worst_first
from watercast.monitoring.thresholds import own_threshold
from watercast.options.alerts import WatchOptions
from watercast.options.exports import GroupOptions

DAY = 24
T = 7 * WEEK + 2 * DAY + 10  # a Wednesday morning
MEAN = 15.7  # the first series' mean flow


def flows(weeks=10, series=1, **settings):
    return values_of(demand(weeks, series, **settings))


def surveyed(values, step=None, closed=(), group=None, **options):
    data = panel(values, step=step) if step else panel(values)
    data = replace(data, units=("L/s",) * len(data.ids))
    watchlist = Watchlist.of(data, WatchOptions(**options), GroupOptions(group=group).group)
    return survey(watchlist, DaysOff(), closed=closed)


def found(values, **options):
    return surveyed(values, **options).alerts


def kinds(values, **options):
    return [alert.kind for alert in found(values, **options)]


@pytest.mark.parametrize(("minutes", "readings"), [(60, 2), (60, 3), (15, 2), (15, 7), (5, 30)])
def test_when_a_large_burst_is_soon_isolated_then_its_second_reading_raises_it(minutes, readings):
    values, step = flows(8, freq=f"{minutes}min"), Span(60 * minutes, "second")
    start = T * 60 // minutes + 1
    values[0, start : start + readings] += MEAN
    assert found(values[:, : start + 1], step=step) == []
    assert [(a.kind, a.start, a.end) for a in found(values[:, : start + 2], step=step)] == [
        ("burst", start, None)
    ]
    (alert,) = found(values, step=step)
    assert (alert.raised, alert.end, alert.severity) == (start + 1, start + readings, "high")
    assert alert.volume == pytest.approx(
        MEAN * readings * minutes * 0.06, rel=0.15
    )  # 1 L/s is 0.06 m³ a minute


def test_when_a_district_has_had_large_bursts_then_they_do_not_hide_a_smaller_one():
    values, starts = flows(12), [T - 4 * WEEK, T - 2 * WEEK, T]
    for start, height in zip(starts, (3, 2, 0.8), strict=True):
        values[0, start : start + 30] += height * MEAN
    assert [(alert.kind, alert.raised) for alert in found(values)] == [("burst", at + 1) for at in starts]


@pytest.mark.parametrize("minutes", [60, 15])
@pytest.mark.parametrize("hours", [2, 5 * WEEK])
def test_when_the_flow_falls_to_nothing_then_its_second_reading_raises_one_drop(minutes, hours):
    values, an_hour = flows(14, freq=f"{minutes}min"), 60 // minutes
    start, end = T * an_hour, (T + hours) * an_hour
    values[0, start:end] = 0 if minutes == 60 else np.random.default_rng(0).uniform(0, 0.1, end - start)
    (alert,) = found(values, step=Span(60 * minutes, "second"))
    assert (alert.kind, alert.start, alert.raised, alert.end) == ("drop", start, start + 1, end)
    assert (alert.size, alert.severity) == (pytest.approx(-MEAN, rel=0.2), "high")


@pytest.mark.parametrize("rate", [0.5, 1, 3])
def test_when_peaks_are_independent_then_the_threshold_is_exceeded_at_the_stated_rate(rate):
    peaks = 3 + np.random.default_rng(0).gumbel(size=(20, 1000))
    threshold = own_threshold(peaks, np.full((20, 1), rate), AlertSettings())
    assert (peaks > threshold)[:, 120:].mean() * 30.4 == pytest.approx(rate, rel=0.15)


def restless(seed, weeks=52):
    """A noisy district in which a tank fills at any time, about twice a week."""
    random, values = np.random.default_rng(seed), flows(weeks, seed=seed, noise=0.12)
    for start in random.integers(values.shape[1], size=2 * weeks):
        values[0, start : start + random.integers(2, 8)] += MEAN * random.lognormal(-0.7, 0.4)
    return values


def test_when_a_district_is_restless_then_the_sensitivity_sets_its_alerts_a_month():
    def a_month(sensitivity):
        alerts = [kind for seed in range(3) for kind in kinds(restless(seed), sensitivity=sensitivity)]
        return (len(alerts) - alerts.count("leak")) / 36

    rates = {sensitivity: a_month(sensitivity) for sensitivity in (0.3, 1, 3)}
    assert all(wanted / 3 < rate < 1.3 * wanted for wanted, rate in rates.items()), rates


@pytest.mark.parametrize(
    ("min_size", "rows"),
    [(None, [0, 1]), (6, [1]), ("s1=40 m3/h", [0]), ("40%", []), ({"": 20, "s0": 1}, [0])],
)
def test_when_a_minimum_size_is_given_overall_or_by_district_then_smaller_bursts_are_no_alerts(
    min_size, rows
):
    values = flows(10, 2)
    values[0, T : T + 2 * DAY] += 4
    values[1, T + WEEK : T + WEEK + 2 * DAY] += 8
    assert [alert.series for alert in found(values, min_size=min_size)] == rows


@pytest.mark.slow
@pytest.mark.parametrize(("column", "hours"), [(0, 2), (1, 12), (2, 48)])
def test_when_a_burst_has_the_smallest_size_that_is_stated_then_it_is_flagged_that_soon(column, hours):
    values = flows(12, noise=0.06)
    size = surveyed(values).smallest_bursts[0, column]

    def flagged(height):
        starts = range(10 * WEEK, 12 * WEEK - 48, 29)
        trials = [values[:, : at + hours] + height * (np.arange(at + hours) >= at) for at in starts]
        return np.mean(
            [any(a.raised >= at for a in found(each)) for at, each in zip(starts, trials, strict=True)]
        )

    assert flagged(1.15 * size) >= 0.7
    assert flagged(0.5 * size) <= 0.5


def test_when_the_flow_returns_from_a_lull_then_no_burst_stays_open_to_hide_a_later_fall():
    values = flows(40)
    values[0, 10 * WEEK : 13 * WEEK + 60] -= 3 * np.minimum(np.arange(3 * WEEK + 60) / WEEK, 1)
    values[0, 30 * WEEK :] -= 3
    assert [(a.kind, a.start // WEEK) for a in found(values) if a.end is None] == [("drop", 30)]


def test_when_an_old_burst_is_open_then_it_hides_no_fall_of_another_size():
    values = flows(24)
    values[0, T:] += 12
    values[0, T + 12 * WEEK :] -= 5
    assert [(alert.kind, alert.end) for alert in found(values)] == [("burst", None), ("drop", None)]


def test_when_the_night_flow_creeps_up_for_a_year_then_each_further_step_is_a_leak_that_stays_open():
    values = flows(64)
    values[0, 8 * WEEK :] += np.linspace(0, 0.3 * MEAN, 56 * WEEK)
    alerts = found(values)
    assert {(alert.kind, alert.end) for alert in alerts} == {("leak", None)}
    assert (len(alerts), alerts[0].raised < 30 * WEEK) == (2, True)
    assert sum(alert.volume for alert in alerts) == pytest.approx(0.15 * MEAN * 56 * WEEK * 3.6, rel=0.25)


def test_when_the_night_flow_rises_every_summer_then_only_the_first_is_taken_for_a_leak():
    values = flows(150)
    values += 1 - np.cos(2 * np.pi * np.arange(values.shape[1]) / (52 * WEEK))
    assert [alert.raised < 52 * WEEK for alert in found(values)] == [True]


def test_when_events_overlap_at_random_then_no_burst_or_leak_has_a_negative_size():
    for seed in range(4):
        values = restless(seed, 30)
        values[0, T : T + 9 * WEEK] += np.linspace(0, 8, 9 * WEEK)
        signs = {(alert.kind == "drop", alert.size < 0) for alert in found(values, sensitivity=4)}
        assert signs <= {(True, True), (False, False)}


def test_when_many_meters_fall_silent_together_then_that_is_one_alert_which_hides_no_dead_meter():
    values = flows(9, 20)
    values[2:19, T : T + 20] = values[2, T - 1] = values[18, T:] = np.nan
    outage, dead = found(values)
    assert (outage.kind, outage.meters, outage.raised, outage.end) == (
        "silent",
        tuple(range(2, 19)),
        T + 4,
        T + 20,
    )
    assert (dead.series, dead.meters, dead.raised, dead.end) == (18, (), T + 25, None)
    assert [alert.meters for alert in found(values[:, : T + 5])] == [outage.meters]


def test_when_a_river_rises_for_the_winter_then_that_is_no_burst_and_its_alert_ends():
    values = river(900)[None] + 2 * (np.arange(900) >= 700)
    late = [alert for alert in found(values, step=Span(1, "day")) if 365 < alert.start < 880]
    assert {alert.kind for alert in late} <= {"rise", "drop"}
    assert any(700 <= alert.start <= 702 for alert in late)
    assert all(alert.end - alert.start <= 15 for alert in late)


def test_when_the_user_says_that_it_is_drainage_then_a_rise_is_no_burst_or_leak():
    values = flows(20)
    values[0, T:] += 8
    assert [(a.kind, a.end is None) for a in found(values, system="drainage")] == [("rise", False)]


def test_when_water_only_passes_through_a_district_then_there_is_no_alert_but_a_burst_in_it_is_one():
    inside, passing = flows(10, 2)
    passing[T : T + 2 * DAY] += 20
    values = np.array([inside + passing, passing, flows(10, 1, seed=1)[0]])
    assert kinds(values, watch="s0") == kinds(values, watch="s1") == ["burst"]
    assert kinds(values, group="Zone=s0,-s1") == []
    values[0, T + WEEK :] += 4
    values[1, T + 2 * WEEK :] = np.nan
    assert [(a.series, a.kind) for a in found(values, group="Zone=s0,-s1")] == [(3, "burst"), (1, "silent")]


def test_when_a_total_is_watched_then_it_does_not_take_its_members_burst_for_weather():
    values = flows(10, 2)
    values[1, T:] += 30
    assert [alert.series for alert in found(values, group="Both=s0,s1")] == [1, 2]
    assert [alert.series for alert in found(values, group="City=all")] == [1]


def test_when_one_of_two_bursts_is_closed_then_the_other_stays_open():
    values = flows(12)
    values[0, T:] += 6
    values[0, T + WEEK :] += 12
    first, second = found(values)
    closed = [Closure(0, "burst", T + 2 * WEEK, spared=(first,))]
    assert [(a.raised, a.end) for a in found(values, closed=closed)] == [
        (first.raised, None),
        (second.raised, T + 2 * WEEK),
    ]


def test_when_alerts_are_ranked_then_open_ones_lead_by_severity_and_a_small_burst_grows_worse():
    values = flows(14, 5)
    values[0, T:] += 2.6
    values[1, T - WEEK : T - WEEK + 5] += 60
    values[2, T + 6 :] += 50
    early, late = (surveyed(values[:, :end]) for end in (T + DAY, None))
    ranked = worst_first(early.alerts, early.watchlist.panel)
    assert [(alert.series, alert.severity) for alert in ranked] == [(2, "high"), (0, "low"), (1, "high")]
    assert [alert.severity for alert in late.alerts if alert.series == 0] == ["medium"]
