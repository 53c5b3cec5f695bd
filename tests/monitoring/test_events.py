"""Events of known time and size are added to seeded demand."""

from dataclasses import replace

import holidays
import numpy as np
import pandas as pd
import pytest
from synthetic import HOUR, WEEK, demand, panel, pattern, showers, values_of

import watercast
from watercast.core.days_off import DaysOff
from watercast.core.grid import Span
from watercast.monitoring import Closure, find_alerts

DAY = 24
T = 7 * WEEK + 2 * DAY + 10  # a Wednesday morning
SHIFT = 4.0  # a quarter of the first series' mean flow


def flows(weeks=12, series=1, **settings):
    return values_of(demand(weeks, series, **settings))


def found(values, *covariates, closed=(), days_off=None, unit="L/s", **settings):
    data = panel(values, *covariates, **settings)
    return find_alerts(
        replace(data, units=(unit,) * len(data.ids)),
        days_off or DaysOff(),
        0,
        [Closure(*each) for each in closed],
    )


def kinds(alerts):
    return [alert.kind for alert in alerts]


@pytest.mark.parametrize("seed", range(3))
def test_when_nothing_happens_then_there_is_no_alert(seed):
    assert found(flows(30, 3, seed=seed)) == []


@pytest.mark.parametrize(("sign", "kind"), [(1, "burst"), (-1, "drop")])
@pytest.mark.parametrize("days", [1, 5, 20])
def test_when_a_shift_is_undone_then_one_alert_gives_its_times_size_and_volume(sign, kind, days):
    values = flows(14, 3)
    values[0, T : T + days * DAY] += sign * SHIFT
    (alert,) = found(values)
    assert (alert.series, alert.kind) == (0, kind)
    assert alert.start == pytest.approx(T, abs=1)
    assert T < alert.raised < T + 12
    assert alert.end == pytest.approx(T + days * DAY, abs=2)
    assert alert.size == pytest.approx(sign * SHIFT, rel=0.1)
    assert alert.volume == pytest.approx(sign * SHIFT * days * 86.4, rel=0.15)  # 1 L/s is 86.4 m³ a day


@pytest.mark.parametrize("height", [SHIFT, 15 * SHIFT])
def test_when_a_burst_runs_for_months_then_one_alert_stays_open_and_its_volume_grows(height):
    values = flows(40)
    values[0, T:] += height
    for end in (T + WEEK, T + 30 * WEEK):
        (alert,) = found(values[:, :end])
        assert alert.end is None
        assert alert.raised < T + (12 if height == SHIFT else 6)
        assert alert.volume == pytest.approx(height * (end - T) * 3.6, rel=0.1)


def test_when_the_user_closes_a_burst_then_its_level_is_the_normal_one():
    values = flows(26)
    values[0, T : T + 12 * WEEK] += SHIFT
    burst, drop = found(values, closed=[(0, "burst", T + WEEK), (0, "drop", T), (5, "drop", T + 13 * WEEK)])
    assert (burst.kind, burst.end) == ("burst", T + WEEK)
    assert (drop.kind, drop.end) == ("drop", None)


def test_when_a_burst_comes_on_top_of_another_then_each_counts_its_own_water():
    values = flows(20)
    values[0, T:] += SHIFT
    values[0, T + 3 * WEEK : T + 6 * WEEK] += 1.5 * SHIFT
    first, second = found(values)
    assert first.end is None
    assert second.end == pytest.approx(T + 6 * WEEK, abs=2)
    assert (first.size, second.size) == pytest.approx((SHIFT, 1.5 * SHIFT), rel=0.1)


@pytest.mark.parametrize("holds", [2, 3, 10, 14, 17])
def test_when_a_repair_fails_then_the_second_burst_is_open(holds):
    values = flows(24)
    values[0, T:] += SHIFT
    values[0, T + 8 * WEEK :][: holds * DAY] -= SHIFT
    alerts = found(values)
    assert [(alert.kind, alert.end is None) for alert in alerts] == [("burst", False), ("burst", True)]


def test_when_a_repair_is_partial_then_the_burst_stays_open():
    values = flows(16)
    values[0, T:] += 3 * SHIFT
    values[0, T + 2 * WEEK :] -= 2 * SHIFT
    assert [(alert.kind, alert.end) for alert in found(values)] == [("burst", None)]


def test_when_the_season_lifts_the_flow_before_a_repair_then_the_repair_still_ends_the_alert():
    values = flows(30, 3)
    values *= 1 + 0.3 * np.clip((np.arange(values.shape[1]) - T) / (16 * WEEK), 0, 1)
    values[0, T : T + 18 * WEEK] += SHIFT
    (alert,) = found(values)
    assert alert.end == pytest.approx(T + 18 * WEEK, abs=6)


def test_when_a_burst_follows_an_old_drop_then_it_is_not_taken_for_the_return():
    values = flows(20)
    values[0, T : T + 8 * WEEK] -= SHIFT
    assert kinds(found(values)) == ["drop", "burst"]


@pytest.mark.parametrize("days", [7, 14])
def test_when_the_flow_slides_into_a_holiday_then_only_a_rise_beyond_the_usual_level_is_a_burst(days):
    values = flows(14, 4)
    values[0, T : T + days * DAY] *= 1 - 0.3 * np.minimum(np.arange(days * DAY) / (10 * DAY), 1)
    assert found(values) == []
    values[0, T + days * DAY :] += SHIFT
    assert kinds(found(values)) == ["burst"]


def test_when_all_districts_rise_together_then_only_one_that_rises_far_more_has_a_burst():
    values = flows(10, 5)
    values[:, T : T + 2 * DAY] *= np.array([1.3, 1.2, 1.25, 1.3, 1.22])[:, None]
    assert found(values) == []
    assert kinds(found(values[:1])) == ["burst"]
    values[0, T : T + 2 * DAY] += 4 * SHIFT
    assert [(alert.series, alert.kind) for alert in found(values)] == [(0, "burst")]


def test_when_one_of_two_districts_bursts_then_the_other_has_no_alert():
    values = flows(10, 2)
    values[1, T:] += 2 * SHIFT
    assert [(alert.series, alert.kind) for alert in found(values)] == [(1, "burst")]


@pytest.mark.parametrize("series", [2, 3])
@pytest.mark.parametrize(("hours", "share"), [(12, 0.3), (24, 1), (48, 1), (48, 3)])
def test_when_a_neighbour_burst_earlier_then_it_does_not_excuse_the_next_burst(series, hours, share):
    values = flows(10, series)
    values[1, T - hours :] += share * values[1].mean()
    values[0, T : T + 21] += 0.35 * values[0].mean()
    first, second = found(values)
    assert [(alert.series, alert.kind) for alert in (first, second)] == [(1, "burst"), (0, "burst")]
    assert T < second.raised < T + 12


def test_when_a_quiet_day_is_a_declared_holiday_then_it_is_no_drop():
    values = flows()
    day = np.arange(values.shape[1]) // DAY
    values[:, (day % 7 >= 5) | (day == T // DAY)] *= 0.5
    assert kinds(found(values)) == ["drop"]
    assert found(values, days_off=DaysOff(yearly=((2, 22),))) == []


def sewer(weeks):
    rain = showers(weeks * WEEK, seed=1) * (np.arange(weeks * WEEK) // WEEK % 4 == 3)
    return flows(weeks) + 30 * pd.Series(rain).ewm(alpha=0.08, adjust=False).mean().to_numpy(), rain


def test_when_a_sewer_answers_rain_then_only_a_rise_in_dry_weather_is_a_burst():
    values, rain = sewer(24)
    assert {"burst", "rise"} & set(kinds(found(values)))
    assert found(values, (rain, False)) == []
    values[0, 21 * WEEK : 21 * WEEK + 2 * DAY] += 2 * SHIFT
    (alert,) = found(values, (rain, False))
    assert alert.start == pytest.approx(21 * WEEK, abs=2)


def test_when_rain_does_not_move_a_district_then_a_burst_in_the_rain_is_found():
    values, rain = flows(), showers(12 * WEEK)
    rain[T - 2 : T + 20] = 3
    values[0, T:] += SHIFT
    (alert,) = found(values, (rain, False))
    assert alert.raised < T + 12


def test_when_the_flow_creeps_up_day_and_night_then_there_is_one_leak_alert_until_the_repair():
    values = flows(26, 3)
    leak = np.clip((np.arange(values.shape[1]) - T) / (6 * WEEK), 0, 1) * SHIFT
    leak[T + 12 * WEEK :] = 0
    (alert,) = found(values + leak * np.array([[1], [0], [0]]))
    assert (alert.series, alert.kind) == (0, "leak")
    assert T - WEEK < alert.start < alert.raised < T + 4 * WEEK
    assert alert.end == pytest.approx(T + 12 * WEEK, abs=DAY)
    assert alert.volume == pytest.approx(leak.sum() * 3.6, rel=0.2)


def test_when_use_creeps_up_mostly_by_day_then_it_is_no_leak():
    values = flows(20)
    values += (values - 10) * np.clip((np.arange(values.shape[1]) - T) / (8 * WEEK), 0, 1)
    assert "leak" not in kinds(found(values))


@pytest.mark.parametrize("hours", [20, 3 * WEEK])
def test_when_a_meter_sticks_then_that_is_the_only_alert(hours):
    values = flows(14)
    values[0, T : T + hours] = 14.0
    (alert,) = found(values)
    assert (alert.kind, alert.start, alert.raised, alert.end) == ("stuck", T + 1, T + 5, T + hours)


def river_that_runs_dry():
    """Daily flow that recedes to nothing after its last flood."""
    flow = np.tile(50 * 0.9 ** np.arange(30), 8) * np.random.default_rng(0).uniform(0.95, 1.05, 240)
    return np.concatenate([flow, np.zeros(30)])[None]


def plant_at_its_ceiling():
    """Hourly inflow that storms hold at the plant's capacity, for 3 hours at first and then for 12."""
    values = flows(14)
    ceiling = 1.5 * values.max()
    for start, hours in ((3 * WEEK, 3), (T, 12), (T + 3 * WEEK, 12)):
        values[0, start : start + hours] = ceiling
    return values


@pytest.mark.parametrize(
    ("values", "step"),
    [(river_that_runs_dry(), Span(1, "day")), (plant_at_its_ceiling(), HOUR)],
    ids=["dry", "ceiling"],
)
def test_when_cleaning_spares_a_repeated_reading_then_the_meter_is_not_stuck(values, step):
    assert "stuck" not in kinds(found(values, step=step))


def test_when_zeros_outlast_a_pumps_usual_rests_then_updates_raise_it_when_a_replay_does():
    values = flows(14)
    for start in (2 * WEEK + 5, 3 * WEEK + 60, 5 * WEEK + 110):
        values[0, start : start + 10] = 0
    values[0, T : T + 3 * DAY] = 0

    def raised_until(end):
        return [(a.kind, a.raised) for a in found(values[:, :end]) if a.start >= T]

    ((kind, raised),) = raised_until(None)
    assert (kind, T + 10 <= raised <= T + 20) == ("drop", True)
    assert (raised_until(raised), raised_until(raised + 1)) == ([], [(kind, raised)])


@pytest.mark.parametrize("first_day", pd.date_range("2023-08-21", periods=7), ids=lambda day: f"{day:%a}")
def test_when_days_off_come_in_the_first_week_or_fill_a_week_then_they_are_no_drop(first_day):
    times = pd.date_range(first_day, "2023-11-20", freq="h")  # China rested from 29 September to 6 October
    china = holidays.country_holidays("CN")
    working = np.array([china.is_working_day(day) for day in times.date])
    flow = 20 + (4 + 16 * working) * np.sin(np.pi * times.hour / 24) ** 2
    flow += np.random.default_rng(0).normal(0, 0.5, len(times))
    assert watercast.alerts(pd.DataFrame({"time": times, "flow": flow}), holidays="CN").table.empty


def test_when_a_meter_falls_silent_then_it_is_an_alert_but_a_short_gap_or_a_late_start_is_not():
    values = flows(10, 3)
    values[0, T:], values[1, T : T + 3], values[2, : 3 * WEEK] = np.nan, np.nan, np.nan
    (alert,) = found(values)
    assert (alert.series, alert.kind, alert.start, alert.raised, alert.end) == (0, "silent", T, T + 5, None)
    assert found(values, closed=[(0, "silent", T + 30)])[0].end == T + 30


@pytest.mark.parametrize("resting", [np.nan, 0.0])
def test_when_a_meter_rests_every_weekend_then_that_is_no_fault(resting):
    values = flows()
    values[:, np.arange(values.shape[1]) // DAY % 7 >= 5] = resting
    assert found(values) == []


def test_when_one_reading_is_wild_then_there_is_no_alert():
    values = flows()
    values[0, T] *= 1000
    assert found(values) == []


def test_when_a_burst_begins_in_a_gap_then_it_is_found_after_it():
    values = flows()
    values[0, T:] += SHIFT
    values[0, T - DAY : T + 4 * DAY] = np.nan
    assert kinds(found(values)) == ["silent", "burst"]


def test_when_a_period_is_excluded_then_it_raises_nothing_and_teaches_nothing():
    values = flows(14)
    values[0, T : T + 2 * WEEK] += 5 * SHIFT
    values[0, T + DAY : T + 2 * DAY], values[0, T + 3 * DAY : T + 4 * DAY] = np.nan, 3.0
    excluded = np.zeros(values.shape, bool)
    excluded[0, T : T + 2 * WEEK] = True
    assert find_alerts(replace(panel(values), excluded=excluded), DaysOff()) == []


@pytest.mark.parametrize(("minutes", "within"), [(5, 12), (15, 12), (120, 16), (360, 24), (1440, 72)])
def test_when_the_step_is_not_an_hour_then_a_burst_is_found_with_its_volume(minutes, within):
    values, start = flows(10, freq=f"{minutes}min"), 51 * 1440 // minutes
    values[0, start:] += SHIFT
    step = Span(1, "day") if minutes == 1440 else Span(60 * minutes, "second")
    (alert,) = found(values, step=step)
    assert (alert.kind, alert.start) == ("burst", pytest.approx(start, abs=max(60 // minutes, 1)))
    assert (alert.raised + 1 - start) * minutes <= within * 60
    assert alert.volume == pytest.approx(SHIFT * 19 * 86.4, rel=0.2)


def test_when_readings_are_volumes_or_have_no_unit_then_the_volume_is_their_sum_or_unknown():
    values = flows(9)
    values[0, T : T + 100] += SHIFT
    assert found(values, unit="m3")[0].volume == pytest.approx(100 * SHIFT, rel=0.1)
    assert np.isnan(found(values, unit="")[0].volume)


def test_when_the_history_is_ten_days_then_a_burst_is_found():
    values = flows(2)[:, : 11 * DAY]
    values[0, 10 * DAY :] += SHIFT
    assert kinds(found(values)) == ["burst"]


def test_when_data_has_no_noise_then_a_level_shift_is_found():
    times = pd.date_range("2023-01-02", periods=10 * WEEK, freq="h")
    values = np.array([pattern(times), np.full(len(times), 10.0), np.zeros(len(times))])
    assert found(values) == []
    values[:, T:] += np.array([[SHIFT], [0], [0]])
    values[1, T + WEEK :] += SHIFT
    assert [(alert.series, alert.kind) for alert in found(values)] == [(0, "burst"), (1, "burst")]


def test_when_data_is_monthly_then_only_a_missing_month_is_an_alert():
    values = np.full((2, 60), 10.0) + np.random.default_rng(0).normal(0, 0.1, (2, 60))
    values[0, 40:] += 5
    values[1, 58:] = np.nan
    assert kinds(found(values, start="2018-01-01", step=Span(1, "month"))) == ["silent"]


@pytest.mark.parametrize("step", [HOUR, Span(300, "second"), Span(420, "second"), Span(1, "day")])
@pytest.mark.parametrize("length", [1, 2, 5, 30])
def test_when_there_is_next_to_no_data_then_there_is_no_alert(step, length):
    assert found([10 + np.sin(np.arange(length)) / 10, np.full(length, np.nan)], step=step) == []


def test_when_there_are_more_series_than_a_group_holds_then_alerts_and_closures_keep_their_series():
    values = flows(9, 20)
    values[17, T:] *= 1.5
    (alert,) = found(values, closed=[(17, "burst", T + DAY), (7, "burst", T + 20)])
    assert (alert.series, alert.end) == (17, T + DAY)


def test_when_the_first_reading_after_a_gap_is_low_then_the_rest_is_no_burst():
    values = flows()
    values[0, T - 3 * DAY : T], values[0, T] = np.nan, values[0, T] - 2 * SHIFT
    assert kinds(found(values)) == ["silent"]


def test_when_a_drop_lasts_half_a_year_then_its_alert_ends():
    values = flows(40)
    values[0, T:] -= SHIFT
    (alert,) = found(values)
    assert alert.end == pytest.approx(T + 26 * WEEK, abs=4 * DAY)
