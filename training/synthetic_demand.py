"""Made-up water demand, on which `similar-days` is trained.

Each series draws its own habits, so that the network must read from a series' past how fast it changes, how
noisy it is and which days resemble each other. A series is

    household use * level + timers + noise + leakage + events

in units of its usual mean. Arrays are (series, days, slots of the day), or broadcast to that. The ranges are
wide guesses at what districts do, from a few houses to a city. None is fitted to a data set.
"""

from dataclasses import dataclass

import numpy as np

from watercast.core.arrays import Bools, Floats, Ints
from watercast.core.calendar import FIRST_OFF, LAST_OFF, WORKING
from watercast.core.days_off import SATURDAY, SUNDAY

# Each peak of household use: the ranges of its hour, its width in hours and its height.
PEAKS = {
    "morning": ((6, 9.5), (0.6, 1.8), (0.2, 1.3)),
    "noon": ((11, 15), (0.8, 2.5), (0.05, 0.8)),
    "evening": ((18, 22.5), (0.8, 2.2), (0.2, 1.3)),
    "daytime": ((12, 16), (3.5, 5.5), (0.3, 1.2)),
    "watering": ((0, 24), (0.7, 3), (0.02, 0.8)),
}
TIMERS = 4  # at most, in a series


@dataclass(frozen=True)
class Demand:
    """Series with their calendars."""

    values: Floats  # (series, days, slots); NaN in a gap
    kind: Ints  # (series, days), as in `Calendar`
    acts_as: Ints


def synthetic_demand(random: np.random.Generator, series: int, days: int, slots: int) -> Demand:
    """So many series, with `slots` to the day: a multiple or a divisor of 24."""
    draw = Draws(random, series, days, max(slots, 24))
    weekday = (np.arange(days)[:, None] + random.integers(7, size=(series, 1, 1))) % 7
    holiday = draw.on_days(0.03 * draw.chance(0.8))
    acts_as = np.where(holiday, SUNDAY, weekday)

    use = household_use(draw, weekday, holiday) * level(draw, acts_as)
    values = with_events(draw, with_noise(draw, use, timers(draw, weekday)) + leakage(draw))
    values -= draw.chance(0.06) * draw.uniform(0.2, 1.2)  # a meter that often stands still
    values = np.where(draw.chance(0.9), np.maximum(values, 0), values)  # a net inflow can be negative
    values = values.reshape(series, days, slots, -1).mean(axis=-1)
    values[gaps(Draws(random, series, days, slots))] = np.nan
    kind = np.select([acts_as == SUNDAY, acts_as == SATURDAY], [LAST_OFF, FIRST_OFF], WORKING)
    return Demand(values.astype(np.float32), kind[..., 0], acts_as[..., 0])


@dataclass(frozen=True)
class Draws:
    """Random numbers for each series, each of its days or each of its slots."""

    random: np.random.Generator
    series: int
    days: int
    slots: int

    @property
    def hour(self) -> Floats:
        """The middle of each slot of the day."""
        return (np.arange(self.slots, dtype=np.float32) + 0.5) * 24 / self.slots

    def uniform(self, low: float, high: float) -> Floats:
        """A number for each series."""
        return self.random.uniform(low, high, (self.series, 1, 1)).astype(np.float32)

    def size(self, low: float, high: float) -> Floats:
        """A number for each series, evenly spread in its logarithm."""
        return np.exp(self.uniform(np.log(low), np.log(high)))

    def chance(self, share: float) -> Bools:
        """True for that share of the series."""
        return self.uniform(0, 1) < share

    def normal(self, days: int = 1, slots: int = 1) -> Floats:
        return self.random.standard_normal((self.series, days, slots), np.float32)

    def on_days(self, rate: Floats | float) -> Bools:
        """True on that share of the days."""
        return self.random.random((self.series, self.days, 1)) < rate

    def by_weekday(self, weekday: Ints) -> Floats:
        """A standard normal number for each day of the week."""
        return np.take_along_axis(self.normal(7), weekday, axis=1)

    def wander(self, shortest_days: float, longest_days: float) -> Floats:
        """A standard normal number for each day, which each series remembers for a time in that range."""
        return autoregressive(self.normal(self.days), self.size(shortest_days, longest_days))

    def flutter(self, shortest_hours: float, longest_hours: float) -> Floats:
        """The same for each slot."""
        memory = self.size(shortest_hours, longest_hours) * self.slots / 24
        return autoregressive(self.normal(self.days, self.slots), memory)

    def regimes(self, rate: Floats | float) -> Floats:
        """A standard normal number for each day, which is drawn anew on that share of the days."""
        return np.take_along_axis(self.normal(self.days + 1), self.on_days(rate).cumsum(axis=1), axis=1)

    def episodes(self, per_day: Floats | float, shortest_hours: float, longest_hours: float) -> Floats:
        """For each slot, the sum over the episodes under way. Each has a height of about 1."""
        length = self.days * self.slots
        counts = self.random.poisson(np.broadcast_to(per_day, (self.series, 1, 1)).ravel() * self.days)
        rows = np.repeat(np.arange(self.series), counts)
        hours = np.exp(self.random.uniform(np.log(shortest_hours), np.log(longest_hours), len(rows)))
        starts = self.random.integers(length, size=len(rows))
        stops = np.minimum(starts + np.ceil(hours * self.slots / 24).astype(int), length)
        heights = np.ceil(64 * self.random.lognormal(0, 0.6, len(rows))) / 64  # these add up exactly
        changes = np.zeros((self.series, length + 1), np.float32)
        np.add.at(changes, (rows, starts), heights)
        np.add.at(changes, (rows, stops), -heights)
        return changes[:, :-1].cumsum(axis=1).reshape(self.series, self.days, self.slots)


def autoregressive(shocks: Floats, memory: Floats) -> Floats:
    """An AR(1) process through each series' `shocks`, with their variance and a `memory` in steps."""
    keep = np.exp(-1 / memory[:, 0])
    paths = shocks.reshape(len(shocks), -1).copy()
    paths[:, 1:] *= np.sqrt(1 - keep**2)
    reach = 1
    while reach < paths.shape[1] and keep.any():  # each pass doubles the stretch that is summed
        paths[:, reach:] += keep * paths[:, :-reach]
        keep, reach = np.where(keep > 0.01, keep**2, 0), 2 * reach
    return paths.reshape(shocks.shape)


def bump(hour: Floats, centre: Floats, width: Floats) -> Floats:
    """A bell round the clock, of height 1."""
    to_angle = np.float32(2 * np.pi / 24)
    return np.exp((np.cos((hour - centre) * to_angle) - 1) / (width * to_angle) ** 2)


def household_use(draw: Draws, weekday: Ints, holiday: Bools) -> Floats:
    """A steady flow and some peaks, whose heights and times depend on the day and drift through the weeks."""
    rest = np.where(weekday == SUNDAY, 1, (weekday == SATURDAY) * draw.uniform(0.3, 1.1))
    like_sunday = np.minimum(draw.uniform(0.4, 1.2) + 0.2 * draw.normal(draw.days), 1.2)
    rest = np.where(holiday | draw.on_days(0.008), np.maximum(rest, like_sunday), rest)  # some are not listed
    school_holidays = (draw.regimes(0.04) > 0.8) * draw.uniform(0, 0.6) * draw.chance(0.4)
    rest = (np.maximum(rest, school_holidays) * draw.chance(0.88)).astype(np.float32)

    weekend, weekly = draw.size(0.04, 0.45), draw.size(0.005, 0.12)
    drift, jitter = draw.size(0.02, 0.3), draw.size(0.01, 0.15)
    clock = draw.hour + np.round(0.7 * draw.regimes(0.01)) * draw.chance(0.1)  # a logger without summer time
    use = draw.size(0.05, 1.5) + draw.size(1, 15) * draw.chance(0.12)
    for name, (hours, widths, heights) in PEAKS.items():
        restless = 3 if name == "watering" else 1
        change = weekend * draw.normal() * rest + weekly * draw.by_weekday(weekday)
        change += restless * drift * (draw.wander(8, 80) + draw.chance(0.4) * draw.regimes(0.03))
        change += restless * jitter * draw.wander(0.3, 3)
        later = draw.uniform(0.3, 2.5) if name == "morning" else 0.4 * draw.normal()
        centre = draw.uniform(*hours) + np.minimum(5 * weekend, 1) * later * rest
        centre += 2 * drift * draw.wander(15, 100) + 1.5 * jitter * draw.normal(draw.days)
        height = draw.size(*heights) * np.exp(np.minimum(change, 2))
        use = use + height * bump(clock, centre, draw.size(*widths))

    opens = draw.uniform(5, 9)
    is_open = np.clip(clock - opens, 0, 1) * np.clip(opens + draw.uniform(7, 15) - clock, 0, 1)
    at_work = 1 - np.minimum(rest, 1) * draw.uniform(0.5, 1)
    use += draw.chance(0.2) * draw.size(0.1, 3) * is_open * at_work * np.exp(jitter * draw.wander(0.5, 10))

    def texture() -> Floats:
        return autoregressive(draw.normal(1, draw.slots), draw.size(0.1, 1.5) * draw.slots / 24)

    detail = texture() + 0.5 * rest * texture() + 0.5 * draw.wander(5, 60) * texture()
    use *= np.exp(draw.size(0.01, 0.15) * detail)
    return use / use.mean(axis=(1, 2), keepdims=True)


def level(draw: Draws, acts_as: Ints) -> Floats:
    """A factor for each day: the weather, the season, changes of population, and the weekday."""
    unrest = draw.size(0.4, 2.5)
    logarithm = unrest * (draw.size(0.006, 0.04) * draw.wander(0.4, 4))
    logarithm += unrest * draw.size(0.008, 0.08) * draw.wander(6, 80)
    logarithm += unrest * draw.size(0.0003, 0.003) * draw.wander(10, 50).cumsum(axis=1)
    logarithm += draw.chance(0.2) * draw.size(0.03, 0.3) * draw.regimes(0.02)
    logarithm += draw.size(0.002, 0.03) * draw.by_weekday(acts_as)
    logarithm += draw.size(0.01, 0.12) * draw.normal() * (acts_as >= SATURDAY)
    return np.exp(logarithm - logarithm.mean(axis=1, keepdims=True))


def schedule(draw: Draws, weekday: Ints) -> Bools:
    """The days on which a timer runs: daily, on some weekdays or in a cycle, until it is set otherwise."""
    cycle = np.where(draw.chance(0.8), 2, 3)
    phase = np.floor(draw.uniform(0, 6) + draw.chance(0.4) * draw.regimes(0.03))
    in_cycle = (np.arange(draw.days)[:, None] + phase) % cycle == 0
    but_weekends = weekday < np.where(draw.chance(0.5), SATURDAY, SUNDAY)
    on_weekdays = np.where(draw.chance(0.4), but_weekends, draw.by_weekday(weekday) > draw.uniform(-1, 1))
    setting = np.where(draw.chance(0.3), draw.regimes(0.02), draw.normal())
    is_due = np.select([setting < -0.2, setting < 0.8], [True, on_weekdays], in_cycle)
    is_on = draw.regimes(draw.size(0.005, 0.06)) > draw.uniform(-2, 0.3)
    return is_due & is_on & ~draw.on_days(draw.size(0.005, 0.25))


def timers(draw: Draws, weekday: Ints) -> Floats:
    """Sprinklers, tanks and valves: blocks of flow at set times. Several may follow one controller."""
    flow = np.zeros((draw.series, draw.days, draw.slots), np.float32)
    strength = draw.chance(0.5) * draw.size(0.08, 1.2) * (1 + draw.chance(0.05) * draw.size(3, 50))
    slot_hours = 24 / draw.slots
    runs, usual_start = schedule(draw, weekday), draw.uniform(0, 24)
    for _ in range(TIMERS):
        follows_last = draw.chance(0.45)
        runs = np.where(follows_last, runs, schedule(draw, weekday))
        usual_start = np.where(follows_last, usual_start + draw.size(0.3, 3), draw.uniform(0, 24))

        resets = draw.size(0.005, 0.08)
        start = usual_start + draw.chance(0.5) * draw.size(0.3, 3) * draw.regimes(resets)
        start += draw.chance(0.3) * draw.size(0.05, 1) * draw.wander(0.3, 10)
        hours = draw.size(0.25, 5) * np.exp(0.3 * draw.chance(0.5) * draw.regimes(resets))
        since_start = draw.hour + slot_hours / 2 - start % 24  # at the end of each slot
        since_start += np.float32(24) * (since_start <= 0)
        covered = np.clip(np.minimum(since_start, hours) - np.maximum(since_start - slot_hours, 0), 0, None)

        height = strength * draw.size(0.4, 2) * np.where(draw.chance(0.85), 1, -1).astype(np.float32)
        height = height * np.exp(draw.size(0.02, 0.3) * (draw.wander(1, 40) + draw.regimes(resets)))
        flow += draw.chance(0.65) * runs * height / slot_hours * covered
    return flow


def with_noise(draw: Draws, use: Floats, timed: Floats) -> Floats:
    """Noise from slot to slot and over some hours. It grows with the flow, and is skewed if large."""
    size = draw.size(0.015, 0.35)
    white = draw.normal(draw.days, draw.slots) * (draw.slots / 24) ** 0.35
    white *= np.exp(draw.uniform(0, 0.5) * draw.normal(draw.days, draw.slots))
    noise = draw.uniform(0.3, 1) * white + draw.uniform(0.1, 0.9) * draw.flutter(0.5, 4)
    noise += draw.size(0.05, 0.6) * draw.flutter(4, 30)
    noise *= np.exp(draw.uniform(0, 0.35) * draw.wander(1, 30))
    skew = np.minimum(size * draw.uniform(0.3, 2), 0.4)
    noise = np.expm1(np.clip(skew * noise, -3, 2.5)) / skew
    noisy_flow = np.abs(use + draw.uniform(0, 1) * timed) + 0.02  # a timer may be steadier than people are
    return use + timed + size * noisy_flow ** draw.uniform(0.3, 1) * noise


def leakage(draw: Draws) -> Floats:
    """Leaks that grow slowly, and bursts that start at any hour and are mended hours or months later."""
    background = draw.size(0.003, 0.08) * draw.flutter(48, 1500)
    bursts = draw.size(0.03, 0.6) * draw.episodes(draw.chance(0.5) * draw.size(0.005, 0.06), 12, 2000)
    return background + bursts * np.where(draw.chance(0.8), 1, -0.5).astype(np.float32)


def with_events(draw: Draws, flow: Floats) -> Floats:
    """Brief draws, cuts in supply, storms as in a sewer, and a pump that keeps no daily rhythm."""
    flow = flow + draw.size(0.1, 1.5) * draw.episodes(draw.chance(0.6) * draw.size(0.02, 0.7), 0.25, 8)
    is_cut = draw.episodes(draw.chance(0.35) * draw.size(0.01, 0.2), 1, 36) > 0
    flow *= 1 - is_cut * np.minimum(draw.uniform(0.1, 1.3), 1)

    rain = draw.episodes(0.15 * draw.chance(0.06), 1, 12) ** 2
    storms = autoregressive(rain, draw.size(3, 72) * draw.slots / 24)
    flow += draw.size(0.03, 0.4) * storms

    pump_runs = draw.flutter(1, 12) > draw.uniform(-0.5, 1)
    return flow + draw.chance(0.06) * draw.size(0.1, 2) * pump_runs


def gaps(draw: Draws) -> Bools:
    """Where readings are missing: for hours, or for days on end."""
    brief = draw.episodes(draw.chance(0.5) * draw.size(0.02, 1), 0.25, 6) * (draw.slots > 1)
    return brief + draw.episodes(draw.chance(0.4) * draw.size(0.005, 0.06), 6, 300) > 0
