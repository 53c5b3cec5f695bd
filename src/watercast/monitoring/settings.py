"""The tuned numbers of the alerts."""

from dataclasses import dataclass
from typing import Self

from watercast.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """What the user asks of each series. Arrays are (series,)."""

    false_alerts: Floats  # bursts and drops a month that a noisy series may raise
    min_size: Floats  # in the series' unit
    min_share: Floats  # the same, as a share of the usual flow

    def rows(self, rows: list[int]) -> Self:
        """That of some of the series."""
        return type(self)(self.false_alerts[rows], self.min_size[rows], self.min_share[rows])


@dataclass(frozen=True)
class TestRule:
    """What a test for a level shift asks, at a sensitivity of 1."""

    share: float  # of the usual flow: the least change that counts
    deviations: float  # the least threshold, in standard deviations of the test's score
    alert_share: float  # past peaks a month above its threshold; many are too small to be alerts


@dataclass(frozen=True)
class WindowRule(TestRule):
    """The rule of a test of the last `hours`."""

    hours: int
    cap: float  # share of the usual flow: the most that one hour's departure counts for


@dataclass(frozen=True)
class AlertSettings:
    """The numbers that decide what raises an alert, and when it ends.

    They were chosen on the data that docs/alerts.md names, to flag added level shifts soon with few alerts
    on the untouched readings. Each comment gives a number's unit and purpose. The *usual flow* is the median
    of the daily means of the last `month_days`. A shift's *margin* is the least change that would have passed
    its test.
    """

    # The usual pattern (daily.py, adjusted.py)
    month_days: int = 28  # for the usual flow, and the level that a passing dip or rise returns to
    least_read: float = 0.6  # share of a day's readings that must be exceeded for the day to have a mean
    similar_days: int = 8  # earlier days that give the effect of a weekday, and the shape of a kind of day
    shape_weekdays: int = 6  # earlier days that give the shape of a weekday
    least_weekdays: int = 3  # earlier days that a weekday needs for an effect of its own
    oldest_similar_days: int = 56  # the age beyond which a day is not compared with

    # What is expected of an hour (departures.py)
    baseline_days: int = 5  # whose median is the level, and the flow at the same hour
    same_hour_weight: float = 0.67  # share of the expected flow that comes from the same hour
    last_day_weight: float = 0.85  # share of the last 24 hours' error that is expected to go on
    repair_share: float = 0.1  # of the usual flow: a fall in those hours from which a rise is measured
    noise_days: int = 21  # over which the noise at each time of day is measured
    noise_floor: float = 0.005  # share of the usual flow: the noise of exact data
    noise_smoothing: float = 0.1  # weight of each neighbouring hour in an hour's noise
    spike_deviations: float = 4  # times the usual error, beyond which a reading adds no more to the noise

    # The tests (jump_test.py, window_tests.py)
    jump: TestRule = TestRule(share=0.3, deviations=3.1, alert_share=0.65)
    jump_day_ratio: float = 2  # times that share, which a jump must reach unless it doubles the expected flow
    against_ratio: float = 2  # times the cap, for which an hour may count against a change
    windows: tuple[WindowRule, ...] = (
        WindowRule(hours=6, share=0.22, cap=0.5, deviations=4, alert_share=0.1),
        WindowRule(hours=12, share=0.105, cap=0.15, deviations=1.85, alert_share=1.3),
        WindowRule(hours=36, share=0.08, cap=0.12, deviations=2.5, alert_share=0.1),
    )
    drop_share: float = 0.2  # false drops that are accepted for each false burst: a drop loses no water
    precision_power: float = 0.25  # of its hours' precision, that scales a change; 0.5 trusts nights too much
    cap_ratio: float = 1.35  # times the least change: a lower cap would put that change out of reach

    # Thresholds (thresholds.py, departures.py)
    threshold_days: int = 112  # of past scores: several false alerts' worth, and about one season
    outliers: int = 2  # past events that may have been real, and do not raise a threshold ...
    outlier_ratio: float = 1.5  # ... beyond this many times the next highest
    tail_power: float = 0.15  # half the rate raises a threshold by 2 to this power, beyond the highest peak
    spread_days: int = 35  # over which the standard deviation of a score is measured
    least_spread_days: int = 3  # of those, that must be known before anything is tested
    caution_days: float = 8  # with only so many known, the least threshold is doubled
    deviations_power: float = 0.2  # of the sensitivity, by which the least threshold falls

    # A flow that falls to nothing (stoppages.py)
    nothing_share: float = 0.02  # of the usual flow, up to which a reading is nothing
    missed_share: float = 0.1  # of the usual flow, that must have been expected, and have run the day before
    stoppage_alert_share: float = 0.1  # its part of the false alerts that are accepted

    # Neighbours and rain (confounders.py)
    neighbour_factor: float = 1.5  # times the neighbours' change is discounted: districts react unequally
    own_margins: float = 0.7  # margins that must be left after that discount
    few_series: int = 3  # up to this many, one burst and the series under test are a majority
    neighbour_shift_days: int = 3  # for which a neighbour's own shift still shows as a change
    storm_days: int = 2  # after rain, in which a rise is no burst
    recession_days: int = 10  # after those, in which a fall is no drop
    rain_response: float = 0.05  # share of the usual flow: the rise on wet days that marks a sewer or a river
    least_wet_days: int = 3  # without that rise, after which rain explains nothing

    # Sewers and rivers (drainage.py)
    flood_share: float = 0.25  # of the usual flow: a rise from one day to the next that may be a flood
    least_floods: int = 3  # in the last year, without which a series is never taken for a sewer or a river
    recession_deviations: float = 2.5  # by which falling days must outnumber rising ones to show recessions
    longest_rise_days: int = 14  # after which a sewer's or a river's new level is the season's

    # Level shifts (level_shifts.py)
    pause_days: float = 0.25  # the longest pause within one run of passed tests
    catch_up_days: int = 4  # that the level before a window takes to catch up with a shift

    # Slow leaks (night_flow.py, leaks.py)
    night_end_hour: int = 7  # of the clock: the minimum night flow is the lowest hour before it
    least_night_read: float = 0.7  # share of a night's readings that must be exceeded
    drying_days: int = 2  # after a wet day, whose nights are left out too
    leak_span_days: int = 42  # from the first night that a rise is measured against
    leak_baseline_days: int = 21  # the first nights of that span, whose median is the baseline
    night_noise_days: int = 56  # over which the noise of the night flow is measured
    leak_share: float = 0.06  # a leak exceeds both this share of the usual flow ...
    leak_deviations: float = 2.0  # ... and this many standard deviations of the night flow
    leak_night_share: float = 0.7  # of the daily mean's rise, to show at night: more use shows mostly by day
    leak_nights: int = 3  # on which the rise must show, among one night more than that
    creep_share: float = 0.08  # of the usual flow: the least rise of a month's nights over an earlier month's
    leak_settling_days: int = 28  # after a leak is raised, in which its growth is no further leak
    leak_left_share: float = 0.33  # of its rise: a leak is over once less is left in two weeks' nights
    leak_onset_share: float = 0.2  # of its rise, from which a leak counts as begun

    # Episodes (episodes.py, recovery.py, weekly.py)
    drop_memory_days: int = 28  # a rise after a longer drop is a burst, so that a change of season hides none
    brief_drop_days: int = 2  # within which any rise may be the end of a drop, however shallow
    grace_days: int = 3  # after an episode, in which its end may still show as a level shift
    lull_days: int = 28  # the longest lull, from which a return is known by the median of twice as long
    partial_repair_days: int = 28  # after which a burst explains only a fall of its own size ...
    repair_tolerance: float = 0.35  # ... to within this share
    relapse_days: int = 7  # after a burst, in which the weekly level may still be that of the burst
    dip_days: int = 15  # the same for the monthly level; a whole month's median turns in half a month
    unseen_rise_margins: float = 0.5  # above the monthly level: a fall must end a margin below this
    unseen_dip_margins: float = 0.6  # below the monthly level: a rise must end a margin above this
    recovery_age_ratio: float = 3  # an episode's age over the time of normal flow that confirms its end ...
    least_recovery_hours: int = 4  # ... which is at least this ...
    most_recovery_hours: int = 36  # ... and at most this
    weekly_tolerance: float = 0.04  # share of the usual flow: a shift of which less is left has gone
    settled_days: int = 182  # after which a lower flow is the normal one, and a fall from a higher one a drop
    glitch_multiple: float = 10  # times an episode's size, beyond which a reading adds no more to its volume

    # Meter faults (meters.py)
    fault_hours: int = 6  # that a meter must be stuck or silent
    habit_multiple: float = 2  # times the longest such run of a usual week, that a fault must also last
    outage_meters: int = 3  # that fall silent together in an outage; or both of two
    outage_hours: float = 2  # within which they do so
    fewest_values: int = 6  # different readings in a day, for its exact repeat to be no chance


DEFAULT_SETTINGS = AlertSettings()
