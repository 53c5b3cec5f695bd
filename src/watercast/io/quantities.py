"""What a column measures, judged by its name and unit: rain, a volume that passed, or anything else."""

import re
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from watercast.core.arrays import Floats, Ints
from watercast.core.rain import rain_like
from watercast.core.units import conversion, converted, volume_of
from watercast.io import vocabulary
from watercast.io.names import folded
from watercast.io.tables.numbers import Variable

How = Literal["mean", "sum", "rain"]
"""How readings combine into a longer interval. Rain is summed too, but tolerates a missing reading."""

_MM_PER_INCH = 25.4
_MASS_PER_AREA = re.compile(r"(?:l|kg) ?(?:/ ?m\^?2|m\^?[-−]2)")  # one of these is a millimetre of water
_DEPTH_PER_TIME = re.compile(
    r"(?P<depth>.+?)(?:(?: ?/ ?| per | (?=\w+-1))(?P<count>\d*) ?(?P<time>[a-z]+)(?:-1)?)?"
)

# Narrower than `vocabulary.RAIN`, which also fits "precio" and "regeneration" and so needs other evidence.
_SURELY_RAIN = vocabulary.Words(
    r"rain(?:fall)?|precip\w*|prcp|regen|niederschlag\w*|pioggia|lluvia|pluie|chuva|neerslag|강[수우]량"
)
_NOT_A_DEPTH = vocabulary.Words(
    r"rate|intensity|probability|prob|chance|(?:mm|in)(?:[_/ ]|_per_)?(?:hr?|hour)"
)
_NOT_A_VOLUME = vocabulary.Words(
    r"rate|volume.?flow|mean|avg|average|max|min|per|lps|gpm|"
    r"(?:m3|l|lit(?:er|re)s|gal)[_/ ]?(?:s|sec|hr?|d|day)"
)
_VOLUME = vocabulary.Words(
    r"volumes?|vol|volumen|consumption|usage|\w*verbrauch|consumo|consumi|consommation|verbruik|사용량|"
    r"m3|lit(?:er|re)s|gal(?:lons)?"
)
_STORED = vocabulary.Words(
    r"stored|storage|stock|contents?|level|capacity|remaining|available|\w*inhalt|füll\w*|livello|invasato|"
    r"almacenad[oa]|embalsad[oa]|stocké|저수량"
)
_VESSEL = vocabulary.Words(
    r"tanks?|reservoirs?|res|tower|cistern|basin|lake|pond|dam|sump|wet.?well|\w*behälter|\w*speicher\w*|"
    r"serbatoio|vasca|depósito|embalse|réservoir|reservatório|배수지"
)
# These turn a vessel's name into that of its inflow or outflow, or of a district that is called after it.
_PASSING = vocabulary.Words(
    r"\w*flow|inlet|outlet|out|supply|supplied|pumped|delivered|released?|spill|discharged?|demand|use|usage|"
    r"consumption|meter|zulauf|ablauf|entrada|salida|road|rd|street|lane|hill|zone|dma|district|area"
)


class RainUnit(NamedTuple):
    """A depth, such as inches, or a rate, such as mm per 3 hours."""

    depth: str
    millimetres: float  # in one unit of depth
    seconds: float  # the time that a rate refers to; 0 for a plain depth

    def millimetres_in(self, seconds: Any) -> Any:
        """The rain in an interval of `seconds` whose value is 1."""
        return self.millimetres * (seconds / self.seconds if self.seconds else 1)


def rain_unit(unit: str) -> RainUnit | None:
    """What `unit` means as a unit of rain; None if it is not one."""
    match = _DEPTH_PER_TIME.fullmatch(_MASS_PER_AREA.sub("mm", folded(unit)))
    if not match or not (millimetres := conversion(match["depth"], "mm")):
        return None
    if not match["time"]:
        return RainUnit(match["depth"], millimetres, 0)
    seconds = conversion("mm/s", f"mm/{match['time']}")
    return RainUnit(match["depth"], millimetres, seconds * int(match["count"] or 1)) if seconds else None


def as_depth(variable: Variable, seconds: int | Ints) -> Variable:
    """A rate of rain as the depth in each interval of `seconds`, which can be summed."""
    unit = rain_unit(variable.unit)
    if not unit or not unit.seconds or not np.all(seconds):
        return variable
    return replace(variable, values=variable.values * seconds / unit.seconds, unit=unit.depth)


def in_unit(values: Floats, unit: str, to: str, seconds: int | Ints) -> Floats | None:
    """Values for intervals of `seconds` in another unit; None if the two measure different things.

    An empty unit is taken to be the other one.
    """
    if not unit or not to or folded(unit) == folded(to):
        return values
    source, target = rain_unit(unit), rain_unit(to)
    if source and target:
        return values * (source.millimetres_in(seconds) / target.millimetres_in(seconds))
    return converted(values, unit, to)


def labelled_rain(name: str, unit: str) -> bool:
    """Whether a header leaves no doubt: it names rain, and gives a unit of rain."""
    return vocabulary.RAIN.within(name) and rain_unit(unit) is not None


def named_rain(name: str, unit: str) -> bool:
    """Whether a covariate is rain by its header: rain's unit, or none and a name such as "rainfall"."""
    is_plain = not unit and _SURELY_RAIN.within(name) and not _NOT_A_DEPTH.within(name)
    return is_plain or labelled_rain(name, unit)


def is_rain(variable: Variable, target: bool) -> bool:
    """Whether a column is an amount of rain, though the user did not say so.

    A pump or an overflow is mostly zero too, so values alone decide only for a covariate with no other unit.
    """
    name, unit = variable.name, rain_unit(variable.unit)
    if labelled_rain(name, variable.unit):
        return True
    if variable.unit and not (unit and unit.millimetres <= _MM_PER_INCH):
        return False
    named = vocabulary.RAIN.within(name)
    if named and _NOT_A_DEPTH.within(name):
        return False
    if _SURELY_RAIN.within(name) and not target:
        return True
    if target and not named:
        return False
    is_switch = np.isin(variable.values[~np.isnan(variable.values)], (0, 1)).all()
    return (named or not is_switch) and bool(rain_like(variable.values)[-1])


def is_stored(name: str) -> bool:
    """Whether a name is that of the water held in a tank or a reservoir."""
    return (_STORED.within(name) or _VESSEL.within(name)) and not _PASSING.within(name)


def is_volume(name: str, unit: str) -> bool:
    """Whether each value is the volume that passed in its interval. A unit counts for more than a name."""
    if is_stored(name):
        return False
    if unit:
        return volume_of(unit) is not None
    return _VOLUME.within(name) and not _NOT_A_VOLUME.within(name)
