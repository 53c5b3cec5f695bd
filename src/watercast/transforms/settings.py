"""Which transforms run, and their tuned numbers.

The numbers were chosen on the development origins that docs/methods.md names. Rain is measured in multiples
of its mean rate throughout. The classes are `Fitted`, so that a fit is stored with the numbers that it used.
"""

from dataclasses import dataclass

from watercast.forecasters.base import Fitted


@dataclass(frozen=True)
class RunoffSettings(Fitted):
    """Of the response to rain in a sewer or a river."""

    # The hours that water stays in each reservoir along each route. A second reservoir delays the peak.
    routes: tuple[tuple[float, ...], ...] = ((0.5,), (2,), (2, 0.6), (8, 1.3), (30, 4), (120, 15), (600, 75))
    wetness_hours: tuple[float, ...] = (24, 240)  # for which rain keeps the ground wet
    half_wet: float = 3  # the recent rain at which the ground counts as half saturated
    heavy_quantile: float = 0.8  # of the rain in wet steps; what falls beyond it may overflow
    flood_slopes: tuple[float, ...] = (1, 0.5, 0.2)  # that runoff may keep in a flood, against 1 in a shower
    # Over the root of the wet days, the share by which a slope of 1 must err less than one near 0.
    doubt_of_slope: float = 1
    knee_share: float = 0.8  # of the range of the flow, about which the slope falls
    ceiling_margin: float = 1.1  # times the way up to a ceiling, where the runoff levels off

    years: int = 4  # that are learned from, with a half-life of one
    most_examples: int = 8000
    fewest_examples: int = 30
    error_floor: float = 0.3  # of the mean absolute error: a smaller error gains no more weight
    penalty: float = 2e-3  # of each weight's own sum of squares
    passes: int = 5  # of reweighting

    # A series that rises after rain has runoff only if the fit explains enough of it.
    most_unexplained: float = 0.92  # the share of the week-to-week change that the fit may leave
    chance_explained: float = 0.5  # the share that chance explains, over the number of wet days plus one

    rise_weight: float = 3  # how much more a storm's rise widens the errors than runoff of the same size


@dataclass(frozen=True)
class OutdoorSettings(Fitted):
    """Of the response of demand to heat and rain. Heat is in standard deviations of the temperature."""

    largest_driver: float = 5  # standard deviations; a covariate is held at this
    hot: float = 0.8  # the heat above which demand may rise more steeply
    season_days: float = 3  # over which heat is averaged to tell whether gardens are being watered
    season_begins: float = -0.3  # the averaged heat above which they are
    # Wetness is tanh(rain held for so many hours / the rain that soaks), given here as (hours, soaking rain).
    shower: tuple[float, float] = (3, 6)
    wetness: tuple[tuple[float, float], ...] = ((24, 3), (96, 2), (300, 2))

    years: int = 3  # that are learned from
    fewest_weeks: float = 1.5  # of readings
    penalty: float = 15  # in days of typical weather
    short_days: int = 80  # so short a history shows too little of the weather, and has twice the penalty
    bandwidths_in_day: float = 20  # times of day share their data over a Gaussian this many to the day
    passes: int = 4  # of reweighting


@dataclass(frozen=True)
class YearlySettings:
    """Of the pattern that repeats every year."""

    years: int = 8  # that are learned from, at most
    offset: float = 0.05  # of the mean flow; it is added, since zero has no logarithm
    caution: float = 6  # a band is kept only where its power is so many times that of the noise in it


@dataclass(frozen=True)
class TransformSettings:
    """What is taken out of a history before the models see it."""

    weather: bool = True  # fit and remove runoff and outdoor use
    level_shifts: bool = True  # move the readings before a recent shift to the level after it
    yearly_pattern: bool = True  # fit and remove what repeats every year
    yearly: YearlySettings = YearlySettings()
    runoff: RunoffSettings = RunoffSettings()
    outdoor: OutdoorSettings = OutdoorSettings()


DEFAULT_TRANSFORMS = TransformSettings()
