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
    text = re.sub(r"[\s^]", "", unit).replace("³", "3")
    for words, short in _WORDS.items():
        text = re.sub(words, short, text, flags=re.IGNORECASE)
    if re.fullmatch(r"M[Ll](/d|/day|D|d)", text):  # the capital tells megalitres from millilitres
        return "ML", 1 / 86_400
    volume, _, time = _SHORT.get(text.lower(), text.lower()).partition("/")
    if volume not in _VOLUMES or time not in _SECONDS:
        return None
    name, factor = _VOLUMES[volume]
    return name, factor / _SECONDS[time]
