"""Options of the calendar, the method and the origins."""

from dataclasses import dataclass

from watercast.options.declare import option


@dataclass(frozen=True)
class CalendarOptions:
    """The calendar"""

    holidays: str | None = option("public holidays of a country or region, such as IT or US-CO", "CODE")
    extra_holiday: tuple[str, ...] = option("a local holiday, yearly (11-03) or dated", "DAY", "list")


@dataclass(frozen=True)
class MethodOptions:
    """The method"""

    horizon: str | None = option("how far ahead: a duration (7d) or a number of steps (168)", "LENGTH")
    preset: str | None = option("the pool of models: fast or default", "NAME")
    models: tuple[str, ...] = option("a pool of your own, from `watercast models`", "A,B", "list")
    window: str | None = option("learn only from this much recent history (default: all)", "LENGTH")
    jobs: str | None = option("the number of workers (default: all cores)", "N")


@dataclass(frozen=True)
class ForecastOptions:
    """The forecast"""

    origin: str | None = option("the first time to forecast (default: just after the data)", "TIME")
    past_only: bool = option("use covariates not named by --known-ahead only up to the origin", kind="flag")


@dataclass(frozen=True)
class BacktestOptions:
    """The origins (each is the first time forecast, in local time)"""

    origins: tuple[str, ...] = option("a list of origins", "T1,T2", "list")
    start: str | None = option("the first origin (default: 12 origins that end with the data)", "TIME")
    end: str | None = option("the last origin (default: the last with a whole horizon of data)", "TIME")
    step: str | None = option("the distance between origins (default: the horizon)", "LENGTH")
