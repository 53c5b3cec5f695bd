"""Would the forecast, with its weather and its intervals, show bursts better than the alerts' own baseline?

The 12-hour test runs on the Battle's districts before 2022-07-25, on the errors of each. A forecast is that
of the last midnight at least 12 hours before, as a later one would already follow the burst.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from bursts import ITALY, MONTH, SHARE, Case, cases, show

import watercast
from watercast.core.arrays import moving_sum, shift
from watercast.core.calendar import Calendar
from watercast.monitoring import AlertSettings, Watchlist
from watercast.monitoring.adjusted import AdjustedFlows
from watercast.monitoring.daily import DailyFlows, on_clock
from watercast.monitoring.departures import Departures
from watercast.monitoring.window_tests import WindowTest

FIRST, SCORED, LAST = "2021-12-06", "2022-02-14", "2022-07-22"  # ten weeks go to learning the thresholds


def forecasts(folder: Path, case: Case, days: DailyFlows) -> dict[str, np.ndarray]:
    """The median and the width of the 80% interval, by slot."""
    table = watercast.backtest(
        folder / "battle" / "InflowData.xlsx",
        covariates=folder / "battle" / "WeatherData.xlsx",
        **{"known_ahead": "all", "tz": "Europe/Rome", "jobs": 1, **ITALY},
        **{"start": FIRST, "end": LAST, "step": "1d", "horizon": "36h"},
    ).table
    table = table[table["ds"] - table["cutoff"] > pd.Timedelta(hours=12)]
    table = table.assign(width=table["forecast-hi-80"] - table["forecast-lo-80"])
    wide = table.pivot_table(["forecast", "width"], "ds", "unique_id").reindex(case.panel.times)
    return {
        name: on_clock(wide[name][list(case.panel.ids)].to_numpy().T, days.calendar, days.end)
        for name in ("forecast", "width")
    }


def scores(found: Departures, scored: slice, alert_share: float) -> dict[str, float]:
    rule = replace(found.flows.days.settings.windows[1], alert_share=alert_share)
    test = WindowTest.run(found, rule, 12, 1, np.zeros(found.errors.shape, bool))
    alerts = test.passed & (shift(moving_sum(test.passed, 36), 1, 0) == 0)
    is_read = np.isfinite(found.errors[:, scored])
    return {
        "error, % of flow": 100 * np.nanmean(np.abs(found.errors[:, scored])),
        "bursts a month": alerts[:, scored].sum() / is_read.sum() * MONTH,
        "20% in 12 h": test.would_pass(np.array([SHARE]), scored)[0][is_read].mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds battle/, demand/ and sewer/")
    folder = parser.parse_args().data
    case = cases(folder, development=True)["Battle"]
    calendar = Calendar.of(case.panel.grid, case.panel.length + 25, case.days_off)
    days = DailyFlows.of(case.panel.kept, calendar, AlertSettings(), Watchlist.of(case.panel).sensitivity)
    flows, issued = AdjustedFlows.of(days, 0), forecasts(folder, case, days)

    baseline, by_median, by_interval = (Departures(flows) for _ in range(3))
    vars(baseline)["errors"] = np.where(np.isnan(issued["forecast"]), np.nan, baseline.errors)
    for found in (by_median, by_interval):
        vars(found)["expected"] = issued["forecast"] - flows.pattern
    precision = days.by_day(np.nan_to_num(issued["width"], nan=1.0) ** -2)
    vars(by_interval)["precision"] = (precision / precision.mean(-1, keepdims=True)).reshape(
        days.values.shape
    )

    first, last = (
        calendar.slots[case.panel.times.searchsorted(f"{day} 00:00+01:00")] for day in (SCORED, LAST)
    )
    candidates = {"baseline": baseline, "forecast": by_median, "forecast and interval": by_interval}
    rows = {
        (name, share): scores(found, slice(first, last), share)
        for name, found in candidates.items()
        for share in (0.45, 0.9, 1.8)
    }
    show("The 12-hour test, by its accepted alerts a month", pd.DataFrame(rows).T)


if __name__ == "__main__":
    main()
