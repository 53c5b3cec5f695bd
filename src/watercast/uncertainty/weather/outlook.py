"""What is known, at one origin, of the future of each covariate that is known ahead.

Weather up to the last reading of the series is taken as *recorded*, and weather after it as *forecast*. That
depends on the data alone, so an origin in the past has the same outlook in `forecast` as in a backtest.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.cleaning import Record
from watercast.core.arrays import Bools, Floats, last_true, resize
from watercast.core.panel import Covariate


@dataclass(frozen=True, eq=False)
class Outlook:
    """The future of one covariate. Arrays are (1 or series, leads)."""

    index: int  # among the covariates
    covariate: Covariate
    is_rain: bool
    is_recorded: Bools  # (slots before the origin,): where its past is on record
    first_forecast: int  # the lead from which its values are a forecast; the horizon if none are
    is_missing: Bools  # after its last value
    members: Floats | None  # (members, 1 or series, leads); NaN where the ensemble does not apply

    @classmethod
    def of(cls, record: Record, index: int, origin: int, horizon: int) -> Self:
        """The outlook of the covariate at `index`, over `horizon` slots from `origin`."""
        covariate = record.covariates[index]
        cleaner, rows = record.cleaner_of(covariate)
        raw = cleaner.raw[rows, : origin + horizon * covariate.known_ahead]
        is_rain = record.is_rain(covariate, origin)
        has_value, leads = np.isfinite(raw), np.arange(horizon)
        is_recorded = has_value[:, :origin].sum(axis=0) > 0
        first_forecast = min(max(record.readings_end - origin, 0), horizon) if covariate.known_ahead else 0

        is_missing = leads > last_true(resize(has_value[:, origin:], horizon, False))[:, -1:]
        is_missing &= has_value.any(axis=1, keepdims=True)  # a series without this covariate misses nothing
        if not is_rain:  # cleaning fills a gap in the record well enough
            is_missing &= leads >= first_forecast
        elif is_recorded.any() and _lists_only_wet_times(raw[:, :origin]):
            is_recorded = np.maximum.accumulate(is_recorded)
            is_missing &= (leads >= first_forecast) & ~has_value[:, origin:].any()

        if not record.calendar.daily:  # the models project the drivers of monthly and annual data
            first_forecast, is_missing = horizon, np.zeros_like(is_missing)
        members = record.members(covariate, origin, horizon) if covariate.known_ahead else None
        return cls(index, covariate, is_rain, is_recorded, first_forecast, is_missing, members)

    @property
    def has_single_rain_forecast(self) -> bool:
        """Whether at some lead there is a forecast of rain, and no ensemble to say how sure it is."""
        is_single = ~self.is_missing if self.members is None else ~self.is_missing & np.isnan(self.members[0])
        return self.is_rain and bool(is_single[:, self.first_forecast :].any())

    @property
    def lacks_forecast(self) -> bool:
        """Whether values are missing after the last reading, and not only from a gap in the record."""
        return bool(self.is_missing[:, self.first_forecast :].any())

    @property
    def is_certain(self) -> bool:
        """Whether it has only one future."""
        return self.members is None and not self.is_missing.any() and not self.has_single_rain_forecast


def uncertain_outlooks(record: Record, origin: int, horizon: int, with_all_rain: bool) -> list[Outlook]:
    """The outlooks that leave more than one future. In a backtest on recorded weather there are none.

    They are of the covariates that are known ahead and, `with_all_rain`, of any other rain, which is missing.
    """
    outlooks = (
        Outlook.of(record, index, origin, horizon)
        for index, covariate in enumerate(record.covariates)
        if covariate.known_ahead or (with_all_rain and record.is_rain(covariate, origin))
    )
    return [outlook for outlook in outlooks if not outlook.is_certain]


def _lists_only_wet_times(rain: Floats) -> bool:
    """Whether this is a log of a gauge's tips or wet hours: mostly absent since it began."""
    has_value = np.isfinite(rain).sum(axis=0) > 0
    return bool(has_value[has_value.argmax() :].mean() < 0.5)
