"""Flow units, and the volumes that they add up to."""

import re

_SECONDS = {"s": 1, "sec": 1, "min": 60, "h": 3600, "hr": 3600, "d": 86_400, "day": 86_400}
_VOLUMES = {
    "l": ("m³", 1e-3),
    "m3": ("m³", 1.0),
    "ft3": ("ft³", 1.0),
    "gal": ("gal", 1.0),
    "mgal": ("Mgal", 1.0),
}
_GALLON = 3.785411784e-3  # the US one
_CUBIC_METRES = {"m³": 1.0, "ML": 1e3, "ft³": 0.3048**3, "gal": _GALLON, "Mgal": 1e6 * _GALLON}
_SHORT = {"lps": "l/s", "cms": "m3/s", "cumecs": "m3/s", "cfs": "ft3/s", "gpm": "gal/min", "mgd": "mgal/d"}
_WORDS = {
    "per": "/",
    "second": "s",
    "minute": "min",
    "hour": "h",
    "cubicfeet": "ft3",
    "cubicmet(er|re)s": "m3",
    "megalit(er|re)s": "ML",
    "lit(er|re)s": "l",
    "milliongallons": "mgal",
    "gallons": "gal",
}


def volume_per_second(unit: str) -> tuple[str, float] | None:
    """For a unit of flow, a unit of volume and how much of it passes in a second at a flow of 1."""
    text = _spelled(unit)
    text = "ML/d" if re.fullmatch("M[Ll][Dd]", text) else _SHORT.get(text.lower(), text)
    top, _, time = text.partition("/")
    if not (found := volume_of(top)) or time.lower() not in _SECONDS:
        return None
    return found[0], found[1] / _SECONDS[time.lower()]


def volume_of(unit: str) -> tuple[str, float] | None:
    """For a unit of volume, the one in which volumes are shown and how much of that it is."""
    text = _spelled(unit)
    # The capital tells megalitres from millilitres.
    return ("ML", 1.0) if text in ("ML", "Ml") else _VOLUMES.get(text.lower())


def conversion(unit: str, to: str) -> float | None:
    """What turns a value in `unit` into one in `to`, if they are the same, both flows or both volumes."""
    for read in (volume_per_second, volume_of):
        if (one := read(unit)) and (other := read(to)):
            return one[1] * _CUBIC_METRES[one[0]] / (other[1] * _CUBIC_METRES[other[0]])
    return 1.0 if _spelled(unit) == _spelled(to) else None


def _spelled(unit: str) -> str:
    text = re.sub(r"[\s^]", "", unit).replace("³", "3")
    for words, short in _WORDS.items():
        text = re.sub(words, short, text, flags=re.IGNORECASE)
    return text
