"""Telling a change of unit from a real event, by the values before and after a seam.

A slip is reported only if the new values are beyond belief as they stand, and ordinary once converted. Each
`of_...` function gives the end of a sentence that names the cause, or None.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Literal

import numpy as np

from watercast.core.arrays import Floats, Ints, moving_sum
from watercast.core.grid import DAY
from watercast.core.units import conversion, converted
from watercast.io import vocabulary
from watercast.io.quantities import rain_unit

CovariateKind = Literal["temperature", "rain", "other"]

_TEMPERATURE = vocabulary.Words(
    r"\w*temp(?:[eé]rat\w+)?|t2m|t(?:max|min|mean|avg|air)|tas(?:max|min)?|dew.?point|기온|온도|気温"
)
_SHARE = vocabulary.Words(
    r"\w*(?:humidity|feuchte|feuchtigkeit)|rh|umidità|humedad|humidité|cloud\w*|probability|occupancy|"
    r"percent\w*|pct|fraction|share|습도"
)
_SCALES = {"°C": "°C", "°F": "°F", "K": "kelvins", "0.1 °C": "tenths of a degree"}  # and how each is called
_DEGREES_IN_A_CELSIUS = {"°F": 1.8, "0.1 °C": 10}
_SHOWS_A_SUMMER = 200 * DAY
_KELVIN_FROM, _FAHRENHEIT_FROM = 150, 55  # no air is this warm in °F, or in °C

# The most that the air warms or cools, in °C, but for the rarest fronts and föhn winds.
_FEW_HOURS = 3 * 3600
_CHANGE_IN_HOURS, _CHANGE_IN_A_WEEK, _CHANGE_IN_A_YEAR = 10, 20, 45

_FACTORS = (10, 100, 1_000, 1_000_000)  # hPa for kPa, per cent, thousands and millions
_CLOSE = 1.2  # a ratio by which even the steadiest covariate may move at a seam
_STEADINESS = 10  # a slip over the usual change, in logarithms; floods of real rivers reach half of it
_FEWEST_DISTINCT = 3  # values on a side that show a measurement, and not a switch or a logger's filler

_RAIN_FACTORS = {25.4: "millimetres for inches", 10.0: "tenths of a millimetre"}
_FEWEST_WET_DAYS = 10  # before a history's wettest day means anything
_RARE_STORM, _FREAK_STORM = 4, 10  # times that wettest day
_DELUGE = 250  # mm in a day
_FEWEST_WET_VALUES = 5  # that cannot all be round, or all in one ratio, by chance


@dataclass(frozen=True, eq=False)
class Seam:
    """One series of a covariate on the grid, before and after a point in time."""

    before: Floats
    after: Floats
    step: int  # seconds

    @cached_property
    def old(self) -> Floats:
        """The known values before it."""
        return self.before[~np.isnan(self.before)]

    @cached_property
    def new(self) -> Floats:
        """The known values after it."""
        return self.after[~np.isnan(self.after)]

    @cached_property
    def lag(self) -> int:
        """The steps from the last old value to the first new one."""
        return int(np.isnan(self.before[::-1]).argmin() + np.isnan(self.after).argmin()) + 1

    def steps_in(self, seconds: int) -> int:
        """The whole steps in a length of time; at least one."""
        return max(seconds // self.step, 1)

    def levels(self) -> tuple[Floats, Floats]:
        """The old and the new values next to the seam: the nearest, a day's median and a week's."""
        sizes = (1, self.steps_in(DAY), self.steps_in(7 * DAY))
        return (
            np.array([np.median(self.old[-size:]) for size in sizes]),
            np.array([np.median(self.new[:size]) for size in sizes]),
        )

    def large_change(self, transform: Callable[[Floats], Floats] = np.asarray) -> float:
        """The 99th percentile of the history's own changes over as long a time as the seam spans."""
        values = transform(self.before)
        changes = np.abs(values[self.lag :] - values[: -self.lag])
        changes = changes[~np.isnan(changes)]
        return float(np.quantile(changes, 0.99)) if len(changes) else float(np.ptp(transform(self.old)))

    def jump(self) -> str:
        """The change from the last day to the first, in words."""
        old, new = self.levels()
        return f"jumps here from about {old[1]:,.4g} to {new[1]:,.4g}"


def rows_to_judge(before: Floats, after: Floats, positions: Ints, kind: CovariateKind) -> Ints:
    """The series that change enough at their seam for a closer look; most do not.

    `before` and `after` are (series, time), and count before and from each series' position.
    """
    old = np.where(np.arange(before.shape[1]) < positions[:, None], before, np.nan)
    new = np.where(np.arange(after.shape[1]) >= positions[:, None], after, np.nan)
    rows = np.arange(len(positions))
    last_old, first_new = old[rows, -1 - np.isnan(old[:, ::-1]).argmin(1)], new[rows, np.isnan(new).argmin(1)]
    old_top, new_top = np.fmax.reduce(old, axis=1), np.fmax.reduce(new, axis=1)
    if kind == "rain":
        return np.flatnonzero(np.nansum(new, axis=1) > _RARE_STORM * old_top)
    if kind == "temperature":
        return np.flatnonzero(np.abs(first_new - last_old) > _CHANGE_IN_HOURS)
    leaps = np.maximum(first_new, last_old) >= _FACTORS[0] ** 0.5 * np.minimum(first_new, last_old)
    one_side_is_fractions = (old_top <= 1) != (new_top <= 1)
    return np.flatnonzero((leaps | one_side_is_fractions) & ~np.isnan(first_new + last_old))


def is_temperature(name: str, unit: str) -> bool:
    """Whether the unit, or without one the name, is a temperature's."""
    return converted(np.zeros(1), unit, "°C") is not None if unit else _TEMPERATURE.within(name)


def of_temperature(seam: Seam, unit: str) -> str | None:
    """°F, °C, kelvins or tenths of a degree for one another."""
    elapsed = seam.lag * seam.step
    if elapsed <= _FEW_HOURS:
        believable = _CHANGE_IN_HOURS
    else:
        believable = _CHANGE_IN_A_WEEK if seam.lag == 1 or elapsed <= 7 * DAY else _CHANGE_IN_A_YEAR
    if abs(seam.new[0] - seam.old[-1]) <= believable:
        return None
    old, new = seam.levels()
    jumps = np.abs(new - old)
    is_filler = np.ptp(seam.new) == 0 and seam.new[0] <= 0  # a logger's 0 for no reading would pass for °C
    if jumps.min() <= believable or is_filler or jumps[0] <= 2 * seam.large_change():
        return None
    misfits = {}
    for new_scale, old_scale in permutations(_SCALES, 2):
        as_old = converted(new, new_scale, old_scale)
        in_tenths = "0.1 °C" in (new_scale, old_scale)
        if as_old is None or (in_tenths and "°C" not in (new_scale, old_scale)):
            continue
        if not _may_be(old_scale, seam.old, unit):
            continue
        degree = _DEGREES_IN_A_CELSIUS.get(old_scale, 1)
        if not unit and len(seam.old) * seam.step < _SHOWS_A_SUMMER:  # it may be a winter in °F
            degree = max(degree, _DEGREES_IN_A_CELSIUS["°F"])
        if jumps.min() > believable * degree and (np.abs(as_old - old) < jumps / 2).all():
            misfits[new_scale, old_scale] = np.abs(as_old - old).sum()
    if not misfits:
        return None
    new_scale, old_scale = min(misfits, key=misfits.__getitem__)
    return f"{seam.jump()}, as if it went on in {_SCALES[new_scale]} after {_SCALES[old_scale]}"


def _may_be(scale: str, values: Floats, unit: str) -> bool:
    """Whether a history can be in `scale`: by its unit or, without one, by its size."""
    if unit:
        return conversion(unit, scale) == 1
    warm = float(np.quantile(values, 0.95))
    return scale == ("K" if warm > _KELVIN_FROM else "°F") or (scale == "°C" and warm < _FAHRENHEIT_FROM)


def of_share(seam: Seam, name: str, unit: str) -> str | None:
    """A fraction for a percentage, or the reverse."""
    if not ("%" in unit or _SHARE.within(name)):
        return None
    old, new = seam.old, seam.new
    if old.max() <= 1 and _is_measured(old) and np.median(new) > _CLOSE and new.max() <= 100 * _CLOSE:
        return f"{seam.jump()}, as if it went on in per cent after fractions"
    # A clear sky or a closed hotel is under 1% too, so the history must never have been so for long.
    is_fraction = (new >= 0).all() and new.max() <= 1 and np.median(new) > 0.05 and _is_measured(new)
    run = min(len(new), seam.steps_in(DAY))
    if is_fraction and not (moving_sum((old > 0) & (old <= 1), run - 1) > run / 2).any() and old.max() > 10:
        return f"{seam.jump()}, as if it went on in fractions after per cent"
    return None


def of_scale(seam: Seam) -> str | None:
    """A steady, positive quantity, such as a population or a pressure, off by a power of ten."""
    if seam.old.min() <= 0 or seam.new.min() <= 0:
        return None
    if not _is_measured(seam.old):
        return None
    old, new = seam.levels()
    jumps, usual = np.log(new / old), max(2 * seam.large_change(np.log), np.log(_CLOSE))
    for factor in _FACTORS:
        is_steady = np.log(factor) > _STEADINESS * usual
        if is_steady and (np.abs(np.abs(jumps) - np.log(factor)) <= usual).all():
            size = "smaller" if jumps[0] > 0 else "larger"
            return f"{seam.jump()}, as if it went on in a unit {factor:,} times {size}"
    return None


def of_rain(seam: Seam, unit: str, written: Callable[[], Floats]) -> str | None:
    """Millimetres for inches, or tenths for millimetres. `written` gives the new values as in their file.

    A storm may break the record several times over, so that is not enough. Two more signs are needed of
    these three: a freak multiple of the record, a deluge in any climate, and fewer decimals than before.
    Too little rain cannot be told from drizzle.
    """
    day = seam.steps_in(DAY)
    after = np.nan_to_num(seam.after[: len(seam.before)])
    after = np.minimum(after, np.sort(after)[-2:][0])  # one wild value is a gauge's glitch
    past_days = moving_sum(np.nan_to_num(seam.before), day - 1)
    record, peak = past_days.max(), moving_sum(after, day - 1).max()
    if (past_days[::day] > record / 20).sum() < _FEWEST_WET_DAYS or peak <= _RARE_STORM * record:
        return None
    stated = rain_unit(unit)
    millimetres = peak * (stated.millimetres_in(seam.step) if stated else 1)
    wet = np.setdiff1d(written(), 0)
    signs = (
        peak > _FREAK_STORM * record,
        millimetres > _DELUGE * max(seam.step / DAY, 1) ** 0.5,  # record depths grow as the root of time
        len(wet) >= _FEWEST_WET_VALUES and _decimals(wet) < _decimals(seam.old),
    )
    if sum(signs) < 2:
        return None
    return (
        f"reaches {peak / record:.0f} times the most rain of its history from here on, as if it went on in "
        + " or in ".join(_RAIN_FACTORS.values())
    )


def of_repeated_rain(old: Floats, new: Floats) -> str | None:
    """The same times given twice, the second time in another unit."""
    differs = (old > 0) & (new > 0) & (old != new)
    if differs.sum() < _FEWEST_WET_VALUES:
        return None
    ratios = new[differs] / old[differs]
    for factor in (*_RAIN_FACTORS, *(1 / each for each in _RAIN_FACTORS)):
        fitting = (np.abs(np.log(ratios / factor)) < np.log(_CLOSE)).sum()
        if fitting >= max(_FEWEST_WET_VALUES, 0.75 * len(ratios)):
            return f"is {factor:.3g} times the rain already given for the same times, as if in another unit"
    return None


def _is_measured(values: Floats) -> bool:
    return len(np.unique(values)) >= _FEWEST_DISTINCT


def _decimals(values: Floats) -> int:
    """The decimal places that the values need, up to three."""
    return next((places for places in range(3) if np.allclose(values.round(places), values, 0, 1e-6)), 3)
