"""Bursts, drops, slow leaks and meter faults, found with only the readings up to each time.

`survey` (watch.py) is the way in. It takes a `Watchlist`: the meters and the groups, with the user's
sensitivity for each. `AlertSettings` (settings.py) holds the tuned numbers.

The burst test
--------------
A burst is a level shift upwards, and a drop is one downwards. flow_alerts.py runs these stages in order.

1. daily.py: average the readings by the hour of the wall clock, and work out each day's figures: its mean,
   the effect of its weekday, and the usual flow. stoppages.py takes out any flow that falls to nothing.
2. confounders.py and drainage.py: mark the times at which rain may have raised the flow, and the series
   that are sewers or rivers.
3. adjusted.py: take off the usual shape of the day and the weekday's effect. What is left is the
   *adjusted flow*, which is level on a normal day, and in which a burst is a plain jump.
4. departures.py: compare each hour with the last five days, and weigh it by how quiet that hour usually is.
5. jump_test.py and window_tests.py: test the last two readings, and the last 6, 12 and 36 hours. Each test
   must exceed a threshold from the series' own past scores (thresholds.py).
6. level_shifts.py: each run of passes is one level shift. Date its start, and measure the levels before and
   after it.
7. leaks.py: separately, find slow leaks, as rises of the minimum night flow (night_flow.py).
8. episodes.py: go through each series' shifts and leaks in order. A shift that only undoes an earlier one,
   as a repair does, ends that one. Any other opens an *episode*, which lasts until the flow returns to its
   baseline (recovery.py), or a whole week is back at the old level (weekly.py).
9. sizes.py: each episode is one alert, with its water and its severity (severity.py).

meters.py and outages.py find the meters that are stuck or silent, which needs none of this. detectable.py
gives the smallest burst that stage 5 would pass, and leakage.py turns night flows into losses.

Units of time
-------------
A *position* counts steps of the panel's grid, and is what an `Alert` holds. A *slot* counts hours of the
wall clock (steps, where those are longer; in meters.py, always steps), so that every day has the same slots.
A *day* counts from the midnight before the data begins. A *step* is only ever the grid's interval.

What a change must keep
-----------------------
No state is saved between updates. Each one works its alerts out again, and must find what one replay of the
whole history would. tests/monitoring/test_schedules.py checks this. It rests on two rules.

- A figure at a slot uses no later reading, and a figure of a day is used only once that day is over.
- Stages 3 to 6 are run on the latest months only. So a rule that reads further back must be counted in
  `level_shifts._lead_in_days`, and one that links two events must be known to lookback.py.

`benchmarks/bursts.py --development` measures what a change does to detection and to false alerts.
"""

from watercast.monitoring.alert import KINDS, SEVERITIES, Acknowledgement, Alert, Closure, step_volume
from watercast.monitoring.settings import AlertSettings
from watercast.monitoring.severity import worst_first
from watercast.monitoring.watch import Survey, find_alerts, survey
from watercast.monitoring.watchlist import Watchlist

__all__ = [
    "KINDS",
    "SEVERITIES",
    "Acknowledgement",
    "Alert",
    "AlertSettings",
    "Closure",
    "Survey",
    "Watchlist",
    "find_alerts",
    "step_volume",
    "survey",
    "worst_first",
]
