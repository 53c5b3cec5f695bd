"""A panel on the wall clock, from which the history at any origin is cut."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np

from watercast.cleaning.cleaner import Cleaned, Cleaner, Flag, Keep
from watercast.cleaning.history import Driver, History
from watercast.core.arrays import Floats, ffill, fillna, moving_sum, pad, resize
from watercast.core.calendar import Calendar
from watercast.core.panel import Covariate, Panel
from watercast.io.unit_slips import is_temperature

Future = Literal["recorded", "expected", "unknown"]
"""The values of known-ahead covariates after an origin: as they are on record, as they were expected at
that origin, or held at their last value. Fits get the last, so that a new weather forecast changes none."""


class Record:
    """The cleaners of the series and of the covariates."""

    def __init__(
        self, panel: Panel, calendar: Calendar, keep: Keep | None = None, *, find_faults: bool = True
    ) -> None:
        new_cleaner = partial(Cleaner, calendar=calendar, find_faults=find_faults, keep=keep)
        self.calendar, self.covariates = calendar, panel.covariates
        self.readings_end = int(calendar.slots[: panel.length].max()) + 1  # the slot after the last reading
        self._size = int(calendar.slots.max()) + 1
        # Covariates that are cut at the same slot are cleaned together, which is several times as quick.
        self._cleaners: dict[bool, Cleaner] = {}
        self._rows: dict[Covariate, slice] = {}
        for ahead in {covariate.known_ahead for covariate in self.covariates}:
            members = [covariate for covariate in self.covariates if covariate.known_ahead == ahead]
            counts = [len(covariate.values) for covariate in members]
            edges = pairwise(accumulate(counts, initial=0))
            self._rows |= {member: slice(*pair) for member, pair in zip(members, edges, strict=True)}
            raw = np.vstack([self._on_clock(covariate.values) for covariate in members])
            rain = np.repeat([covariate.rain for covariate in members], counts)[:, None]
            # Humidity at saturation or a calm night holds still for hours, so a covariate is given a day.
            self._cleaners[ahead] = new_cleaner(raw, rain=rain, stuck_hours=24)
        raining = np.zeros((len(panel.values), self._size), bool)
        for covariate in self.covariates:
            cleaner, rows = self.cleaner_of(covariate)
            raining |= cleaner.rain[rows] & (cleaner.raw[rows] > 0)
        wet = moving_sum(raining, calendar.day) > 0
        self.series = new_cleaner(self._on_clock(panel.kept), wet=wet)
        negative = self.series.raw < 0
        self._first_negative = np.where(negative.any(axis=1), negative.argmax(axis=1), self._size)
        self._unsettled: dict[int, Cleaned] = {}  # by origin: the slots whose cleaning was not yet final
        self._expected: dict[int, dict[Covariate, Floats]] = {}

    def cleaner_of(self, covariate: Covariate) -> tuple[Cleaner, slice]:
        """The cleaner that holds a covariate, and its rows there."""
        return self._cleaners[covariate.known_ahead], self._rows[covariate]

    def is_rain(self, covariate: Covariate, origin: int) -> bool:
        """Whether a covariate is rain, by its header or by its values before `origin`."""
        cleaner, rows = self.cleaner_of(covariate)
        return bool(cleaner.rain[rows, origin - 1].mean() > 0.5)

    def history(
        self,
        origin: int,
        horizon: int,
        *,
        slack: int = 0,
        window: int | None = None,
        future: Future = "recorded",
        rain_until: int = 0,
    ) -> History:
        """The history before slot `origin`, or only its last `window` slots.

        Models forecast `slack` slots beyond `horizon`, in case a clock change calls for them.
        With `rain_until`, rain that is not known ahead passes for known: as it fell before that slot, and dry
        from then on.
        """
        cleaned = self.cleaned(origin)
        values, observed = cleaned.values, cleaned.flags == Flag.OK
        if window is not None:
            inside = np.arange(origin) >= origin - window
            values, observed = np.where(inside, values, np.nan), observed & inside
        drivers = tuple(self._drivers(origin, horizon, future, rain_until))
        return History(values, observed, drivers, self.calendar, horizon + slack)

    def cleaned(self, origin: int) -> Cleaned:
        """The series as they were cleaned at `origin`. Asking again is quick."""
        settled = max(origin - self.series.lag, 0)
        if origin not in self._unsettled:
            recent = self.series.until(origin)[settled:]
            self._unsettled[origin] = Cleaned(recent.values.copy(), recent.flags.copy(), recent.unconfirmed)
        return Cleaned.joined([self.series.final[:settled], self._unsettled[origin]])

    def floor(self, origin: int) -> Floats:
        """Zero for a series that has never really been negative by `origin`, else -inf; (series, 1)."""
        signed = self._first_negative < origin
        if signed.any():  # which may have been a glitch
            signed &= (self.cleaned(origin).values < 0).any(axis=1)
        return np.where(signed, -np.inf, 0.0)[:, None]

    def expected(self, origin: int) -> dict[Covariate, Floats]:
        """Each covariate's future, by slot from `origin`, in the newest forecast of it that was in hand."""
        if origin in self._expected:
            return self._expected[origin]
        found, position = {}, int(self.calendar.positions(np.array(origin)))
        for covariate in self.covariates:
            in_hand = [vintage for vintage in covariate.vintages if vintage.origin <= position]
            if in_hand and (values := in_hand[-1].values[:, position - in_hand[-1].origin :]).size:
                found[covariate] = self.calendar.to_slots(values, position)[:, origin:].copy()
        return self._expected.setdefault(origin, found)

    def members(self, covariate: Covariate, origin: int, horizon: int) -> Floats | None:
        """A covariate's ensemble by slot from `origin`, (members, rows, horizon); None without one."""
        ensemble = covariate.ensemble
        if ensemble is None or self.calendar.slots[ensemble.start :][:1] >= origin + horizon:
            return None
        by_slot = [self.calendar.to_slots(member, ensemble.start)[:, origin:] for member in ensemble.values]
        members = resize(np.array(by_slot), horizon)
        if self.is_rain(covariate, origin):  # unpacking a model's output leaves small negative depths
            members = np.maximum(members, 0)
        return members if np.isfinite(members).any() else None

    def inputs(self, origin: int, ahead: int, rain_until: int = 0) -> Iterator[object]:
        """What identifies the raw values behind a `history` at `origin`, with a horizon of `ahead`."""
        yield from self.series.fingerprint(origin)
        yield [len(covariate.values) for covariate in self.covariates]
        for known_ahead, cleaner in sorted(self._cleaners.items()):
            yield from cleaner.fingerprint(origin + ahead if known_ahead else max(origin, rain_until))

    def _on_clock(self, values: Floats) -> Floats:
        return resize(self.calendar.to_slots(values), self._size)

    def _drivers(self, origin: int, horizon: int, future: Future, rain_until: int) -> Iterator[Driver]:
        reach = horizon * (future != "unknown")
        cuts = {ahead: cleaner.until(origin + reach * ahead) for ahead, cleaner in self._cleaners.items()}
        expected = self.expected(origin) if future == "expected" else {}
        for covariate in self.covariates:
            (cleaner, rows), ahead = self.cleaner_of(covariate), covariate.known_ahead
            values, flags = cuts[ahead].values[rows].copy(), cuts[ahead].flags[rows]
            rain, observed = self.is_rain(covariate, origin), flags == Flag.OK
            # A forecast that holds one value all week is the user's word, not a stuck sensor.
            stated = (flags == Flag.STUCK) & (np.arange(flags.shape[1]) >= origin)
            np.copyto(values, cleaner.raw[rows, : flags.shape[1]], where=stated)
            observed |= stated
            if rain_until and rain and not ahead:
                ahead, later = True, cleaner.until(rain_until)[origin:]
                values = np.hstack([values, resize(later.values[rows], reach, 0.0)])
                observed = np.hstack([observed, resize(later.flags[rows] == Flag.OK, reach, False)])
            if covariate in expected:
                values[:, origin:] = self._completed(values[:, :origin], expected[covariate], horizon, rain)
            elif ahead and future == "unknown":
                values = np.hstack([values, ffill(values)[:, -1:].repeat(horizon, axis=1)])
                observed = pad(observed, 0, horizon, False)
            temperature = not rain and is_temperature(covariate.name, covariate.unit)
            yield Driver(values, observed, ahead, rain, covariate.population, temperature)

    def _completed(self, past: Floats, future: Floats, horizon: int, rain: bool) -> Floats:
        """A weather forecast over the whole horizon. Where it says nothing, the last day repeats, dry."""
        day = self.calendar.day
        last_day = pad(past[:, -day:], day, 0)[:, np.arange(horizon) % day - day]
        return fillna(resize(future, horizon), 0.0 if rain else last_day)
