"""Finding bad readings and filling gaps, without looking past a given time."""

from watercast.cleaning.cleaner import Cleaned, Cleaner, Flag
from watercast.cleaning.history import Driver, History, LevelAdjustment, WeatherResponse, YearlyAdjustment
from watercast.cleaning.record import Future, Record

__all__ = [
    "Cleaned",
    "Cleaner",
    "Driver",
    "Flag",
    "Future",
    "History",
    "LevelAdjustment",
    "Record",
    "WeatherResponse",
    "YearlyAdjustment",
]
