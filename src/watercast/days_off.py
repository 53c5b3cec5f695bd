"""Weekends, public holidays and local days off."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd

from watercast.arrays import Bools
from watercast.errors import InputError, suggestion
from watercast.options.pipeline import CalendarOptions


@dataclass(frozen=True)
class DaysOff:
    """The days on which people do not work. Weekdays count from 0 for Monday."""

    region: str | None = None
    yearly: tuple[tuple[int, int], ...] = ()  # month, day
    dated: tuple[date, ...] = ()
    weekend: tuple[int, ...] = (5, 6)

    @classmethod
    def of(cls, options: CalendarOptions) -> Self:
        """Check and read the calendar options."""
        yearly, dated = [], []
        for text in options.extra_holiday:
            try:
                if match := re.fullmatch(r"(\d{1,2})-(\d{1,2})", text):
                    day = date(2000, int(match[1]), int(match[2]))  # a leap year
                    yearly.append((day.month, day.day))
                else:
                    dated.append(date.fromisoformat(text.removesuffix("T00:00:00")))
            except ValueError:
                raise InputError(
                    f'--extra-holiday: "{text}" is not a day. Write month-day for every year (11-03), '
                    "or year-month-day for one (2024-11-03)."
                ) from None
        weekend = tuple(sorted(_public(options.holidays, []).weekend)) if options.holidays else ()
        return cls(options.holidays, tuple(yearly), tuple(dated), weekend or cls.weekend)

    def holidays(self, dates: pd.DatetimeIndex) -> Bools:
        """Whether each of `dates` is a public or a local holiday."""
        public = _public(self.region, dates.year.unique().tolist()) if self.region else {}
        named = np.array([*public, *self.dated], "M8[D]")
        yearly = [100 * month + day for month, day in self.yearly]
        return np.isin(dates.to_numpy().astype("M8[D]"), named) | np.isin(
            100 * dates.month + dates.day, yearly
        )


def _public(region: str, years: list[int]) -> Any:
    import holidays

    country, _, part = region.strip().upper().replace("_", "-").partition("-")
    try:
        whole = holidays.country_holidays(country, years=years)
    except NotImplementedError:
        raise InputError(
            f'--holidays: "{region}" is not a known country code. Use an ISO code such as IT, DE or US-CO.'
        ) from None
    parts = {name.upper(): name for name in whole.subdivisions}
    if part and part not in parts:
        advice = suggestion(part, parts, most=60) if parts else f"Use {country} alone."
        raise InputError(f'--holidays: {country} has no region "{part}". {advice}')
    return holidays.country_holidays(country, subdiv=parts[part], years=years) if part else whole
