"""Options of the calendar, the method and the origins."""

from dataclasses import dataclass
from typing import Literal

from watercast.options.combining import WeightOptions
from watercast.options.kinds import (
    Duration,
    File,
    FilePath,
    Levels,
    ModelList,
    Source,
    Switch,
    Time,
    Times,
    Word,
)
from watercast.options.workers import WorkerOptions


@dataclass(kw_only=True)
class CalendarOptions:
    """The calendar"""

    holidays: Word[str] = Word("public holidays of a country or region, such as IT or US-CO", "CODE")
    extra_holiday: Times = Times("a local holiday, yearly (11-03) or dated", "DAY")


@dataclass(kw_only=True)
class CleaningOptions(CalendarOptions, WorkerOptions):
    """The cleaning"""

    no_cleaning: Switch = Switch("take every reading as real; gaps are still filled")


@dataclass(kw_only=True)
class MethodOptions(CleaningOptions, WeightOptions):
    """The method"""

    horizon: Duration = Duration(
        "how far ahead: a duration (7d) or a number of steps (168); the default suits the data's step",
        "LENGTH",
    )
    level: Levels = Levels("the intervals' levels in per cent (default: 80,95)", "A,B")
    preset: Word[Literal["fast", "default", "best", "paper"]] = Word(
        "the pool of models: fast, default (the default), best or paper", "NAME"
    )
    models: ModelList = ModelList(
        "a pool of your own, from `watercast models`; vr-sa:depth=3 changes a setting", "A,B"
    )
    chronos: Word[FilePath] = Word(
        "where Chronos-2 is, if not on the model hub as amazon/chronos-2", "FOLDER"
    )
    choose: Word[Literal["best", "consistent"]] = Word(
        "use one model, not a blend: the best for each series, or the most consistent for all",
        "best|consistent",
    )
    select: Switch = Switch("blend only a subset of the pool, chosen stepwise for each series")
    skip_week: Times = Times("the first day of a week that must not teach the weights", "DAY")
    fixed_pool: Switch = Switch("do not let a series' structure tilt the starting weights")
    window: Duration = Duration("learn only from this much recent history (default: all)", "LENGTH")
    on_error: Word[Literal["skip", "raise"]] = Word(
        "leave out a model that fails (default), or stop with its traceback", "skip|raise"
    )


@dataclass(kw_only=True)
class OriginOptions:
    """The origin, and the weather after it"""

    origin: Time = Time("the first time to forecast (default: just after the data)", "TIME")
    past_only: Switch = Switch("use covariates that are not known ahead only up to the origin")
    scenarios: File[Source] = File("what-if weather by time and scenario, each forecast as well", "FILE")


@dataclass(kw_only=True)
class BacktestOptions:
    """The origins (each is the first time forecast, in local time)"""

    origins: Times = Times("a list of origins", "T1,T2")
    start: Time = Time("the first origin (default: the last 12; annual: all from year 4)", "TIME")
    end: Time = Time("the last origin (default: the last with a whole horizon of data)", "TIME")
    step: Duration = Duration("the distance between origins (default: the horizon)", "LENGTH")
    in_sample: Switch = Switch("also fit rf, vr-sa and vr-base in sample and leave-one-out")
