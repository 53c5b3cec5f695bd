"""Where the water goes missing: each district's night flow against its own best, as a loss in a day."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats, Ints, fillna, last_true, safe_divide
from watercast.core.grid import DAY
from watercast.core.units import conversion
from watercast.io.districts import DistrictFacts
from watercast.monitoring.alert import step_volume
from watercast.monitoring.daily import YEAR_DAYS
from watercast.monitoring.watch import Survey

_LITRES = 1000  # in a cubic metre


@dataclass(frozen=True, eq=False)
class Leakage:
    """Arrays are (rows of the watchlist, days), and use no later night. Flows are in the series' unit.

    A day's loss is the night's rate for 24 hours. Where the pressure falls by day, it is somewhat less.
    """

    survey: Survey
    facts: DistrictFacts | None
    best: Floats  # the lowest weekly night flow of the past year
    volume_units: tuple[str, ...]  # by row; empty where the series' unit is no known flow or volume
    volume_a_day: Floats  # (rows, 1): of a flow of 1, in those units
    cubic_metres: Floats  # (rows, 1): in one of those units

    @classmethod
    def of(cls, survey: Survey, facts: DistrictFacts | None = None) -> Self:
        """From the night flows of a survey."""
        panel = survey.watchlist.panel
        by_day = pd.DataFrame(survey.weekly_night_flow.T)
        best = by_day.rolling(YEAR_DAYS, min_periods=1).min().to_numpy().T
        units, volumes = zip(*(step_volume(unit, panel.grid.step) for unit in panel.units), strict=True)
        volume_a_day = np.array(volumes)[:, None] * DAY / panel.grid.step.seconds
        cubic_metres = np.array([[conversion(unit, "m³") or np.nan] for unit in units])
        return cls(survey, facts, best, units, volume_a_day, cubic_metres)

    def figures(self, rows: Ints, days: Ints) -> dict[str, Floats]:
        """The figures of these rows and days, by the names of their columns in night_flow.csv.

        The *excess* is the week's night flow above its best, which repairs should be able to win back. The
        *loss* is the night flow above what customers draw or, where that is not given, the excess.
        """
        weekly, best = self.survey.weekly_night_flow[rows, days], self.best[rows, days]
        volume_a_day = self.volume_a_day[rows, 0]
        figures = {
            "night_flow": self.survey.night_flow[rows, days],
            "weekly": weekly,
            "best": best,
            "excess": weekly - best,
            "excess_per_day": (weekly - best) * volume_a_day,
        }
        if self.facts is None:
            return figures
        loss = fillna(np.maximum(weekly - self.facts.night_use[rows], 0), weekly - best) * volume_a_day
        metric_loss = loss * self.cubic_metres[rows, 0]
        return figures | {
            "loss_per_day": loss,
            "loss_per_connection": safe_divide(metric_loss * _LITRES, self.facts.connections[rows]),
            "loss_per_km": safe_divide(metric_loss, self.facts.mains_km[rows]),
        }

    def ranking(self) -> tuple[Ints, Ints]:
        """The rows that have a weekly night flow, the largest excess first, and the latest day of each.

        Excesses are compared in cubic metres a day where the unit is known.
        """
        is_known = np.isfinite(self.survey.weekly_night_flow) & np.isfinite(self.survey.night_flow)
        rows = np.flatnonzero(is_known.any(axis=1))
        days = last_true(is_known[rows]).max(axis=1, initial=0)
        latest = self.figures(rows, days)
        excess = fillna(latest["excess_per_day"] * self.cubic_metres[rows, 0], latest["excess"])
        order = np.argsort(-excess, kind="stable")
        return rows[order], days[order]
