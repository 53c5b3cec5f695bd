"""`forecast`: what comes next."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from watercast.cleaning import Cleaned
from watercast.core.errors import InputError, mention
from watercast.core.panel import Panel
from watercast.core.units import volume_per_second
from watercast.engine.cache import Cache, PrivateCache
from watercast.engine.settings import PipelineSettings
from watercast.engine.unused import without_unused_experts
from watercast.engine.walk import walk_forward
from watercast.exports.days import step_seconds
from watercast.exports.request import Request
from watercast.io import Reading, limits, read
from watercast.io.idle_options import no_effect
from watercast.io.weather_scenarios import read_weather_scenarios
from watercast.options.verbs import ForecastArguments, ForecastOptions
from watercast.uncertainty import MEAN, forecast_columns
from watercast.workflows.clean import clean_series
from watercast.workflows.exports import OPTIONAL_FILES, Exports
from watercast.workflows.models import models
from watercast.workflows.notes import left_out_table, listed, reach, walk_notes, when
from watercast.workflows.origins import MOST_ROWS, parse_origin
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.scenarios import SCENARIO_FILES, WhatIf
from watercast.workflows.tables import at_levels, issued, long_table, track_table, weight_table
from watercast.workflows.verb import verb

if TYPE_CHECKING:
    from watercast.report.topic import Topic
    from watercast.report.topics import Quality


@verb(ForecastArguments)
def forecast(arguments: ForecastArguments) -> "Forecast":
    """Forecast every series in `data`, with intervals.

    Examples
    --------
    >>> result = watercast.forecast("inflow.csv", horizon="2d", holidays="IT", preset="fast")
    >>> result.table
    """
    reading = read(arguments.data, arguments)
    settings = PipelineSettings.of(reading.panel, arguments)
    call = Call("forecast", arguments)
    return issue_forecast(call, reading, settings).save(arguments.out)


def issue_forecast(
    call: Call, reading: Reading, settings: PipelineSettings, cache: Cache | None = None
) -> "Forecast":
    """The whole method, whether the panel came from a file or from a store."""
    options: ForecastOptions = call.arguments
    panel = reading.panel

    # 1. Check what was asked for against the data, before any work.
    origin = panel.length if options.origin is None else parse_origin(options.origin, "origin", panel)
    end, scenarios = settings.horizon.after(origin), None
    _refuse_to_ignore_forecasts(panel, end, options)
    if options.scenarios is not None:
        scenarios = read_weather_scenarios(options.scenarios, reading, options, origin, end)
        cache = cache or PrivateCache({})  # so that the scenarios share the fits
    request = Request.of(panel, options, origin)
    _refuse_too_many_paths(panel, settings, request)

    # 2. Walk through the recent past up to the origin. At each origin the history is cleaned and every
    #    model forecasts. Their errors teach the weights that combine them, and the errors of that
    #    combination give the spread of its distribution. Weather that is not known widens it.
    (latest,) = walk_forward(panel, settings, [origin], cache)

    # 3. Read everything from that one distribution: the median, bounds and mean, then totals and chances.
    columns = forecast_columns(latest.distribution, settings.all_levels)
    table = issued(long_table(panel.ids, panel.grid, latest.positions, columns))
    exports = Exports.of(panel, settings, latest, request)

    # 4. Do the same under each what-if scenario.
    what_if = WhatIf.of(scenarios, settings, origin, request, cache) if scenarios and cache else WhatIf()

    # 5. Say what the forecast rests on, and what was left out.
    settings, (latest,) = without_unused_experts(settings, [latest])
    weights, track = weight_table(panel, settings, latest), track_table(panel, settings, latest)
    left_out = left_out_table(panel, settings, [latest])
    option_notes = (*settings.notes, *_idle_past_only(panel, options))
    notes = (*reading.notes, *option_notes, *walk_notes(panel, [latest], left_out), *exports.notes)
    return Forecast(
        call,
        panel,
        (*notes, *what_if.notes),
        settings,
        origin,
        table,
        weights,
        track,
        left_out,
        exports,
        what_if,
    )


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Result):
    """A forecast with its intervals, the weights behind it, and how the method has done lately."""

    settings: PipelineSettings
    origin: int  # a position on the panel's grid
    full_table: pd.DataFrame  # `table`, with the default intervals even if others were asked for
    weights: pd.DataFrame  # weights.csv
    track: pd.DataFrame  # errors and mean weights at the past origins that taught the weights
    left_out: pd.DataFrame  # the models and series that could not run, and why
    exports: Exports = field(default_factory=Exports)  # daily totals and peaks, groups, limits, patterns
    what_if: WhatIf = field(default_factory=WhatIf)  # the same under each scenario
    optional_files = (*OPTIONAL_FILES, *SCENARIO_FILES)

    @result_property
    def table(self) -> pd.DataFrame:
        """forecast.csv: `unique_id, ds`, the median as `forecast`, its bounds, and `forecast-mean`."""
        return at_levels(self.full_table, self.settings.levels)

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        derived = {
            name: at_levels(table, self.settings.levels)
            for name, table in (self.exports.tables | self.what_if.tables).items()
        }
        return {"forecast": self.table, "weights": self.weights, **derived}

    @property
    def texts(self) -> dict[str, str]:
        return self.exports.texts

    @result_property
    def headline(self) -> str:
        count, start = self.table["unique_id"].nunique(), when(self.panel.grid, self.origin)
        return f"Forecast of {count:,} series for {self.settings.horizon.span} from {start}."

    @result_property
    def summary(self) -> pd.DataFrame:
        """By series: the mean, the peak and its time, the volume, and the past `mae` and `naive_mae`."""
        table = self.table.assign(seconds=self._seconds())
        by_series = table.groupby("unique_id", sort=False)
        peaks = table.loc[by_series["forecast"].idxmax()].set_index("unique_id")
        units = pd.Series(self.panel.units, self.panel.ids)[peaks.index]
        volumes = pd.DataFrame([volume_per_second(unit) or ("", np.nan) for unit in units], peaks.index)
        passed = (table[MEAN] * table["seconds"]).groupby(table["unique_id"]).sum()
        figures = {
            "unit": units,
            "mean": by_series[MEAN].mean(),
            "peak": peaks["forecast"],
            "peak_time": peaks["ds"],
            "volume": passed * volumes[1],
            "volume_unit": volumes[0],
            **self.track.groupby("unique_id")[["mae", "naive_mae"]].mean(),
        }
        return pd.DataFrame(figures, peaks.index).reset_index()

    def _topics(self) -> "list[Topic]":
        from watercast.report import topics
        from watercast.report.figures.rain import RainAbove
        from watercast.report.topics.days import DayByDay
        from watercast.report.topics.flows import Flows
        from watercast.report.topics.limits import Limits
        from watercast.report.topics.scenarios import Scenarios

        panel, settings = self.panel, self.settings
        quality, hydrological = self._quality(), self.exports.hydrological
        rain = RainAbove.of(panel, hydrological, settings.horizon.after(self.origin), self.origin)
        return [
            topics.ForecastSummary(panel, settings, quality, self.full_table, self.summary, self.track, rain),
            Limits(panel, self.exports.likeliest),
            Scenarios(panel, self.full_table, self.what_if.tables),
            DayByDay(panel, settings.levels, self.full_table, self.exports.tables),
            Flows(panel, self.origin, hydrological, rain, self.full_table, self.exports.tables),
            quality,
            topics.ModelWeights(settings, self.weights, self.track),
            topics.ModelCatalogue(panel, settings, models(), self.left_out),
        ]

    def _quality(self) -> "Quality":
        from watercast.report.topics import Quality

        return Quality(self.panel, self._cleaned(self.panel, self.origin))

    def _cleaned(self, panel: Panel, end: int) -> Cleaned:
        settings = self.settings
        return clean_series(
            panel, settings.days_off, end, settings.cleaning, settings.jobs, settings.scheduler
        )

    def _seconds(self) -> Any:
        """The length of each row's step."""
        grid, end = self.panel.grid, self.settings.horizon.after(self.origin)
        leads = grid.times(np.arange(self.origin, end)).searchsorted(self.table["ds"])
        return step_seconds(grid, self.origin, end)[leads]


def _idle_past_only(panel: Panel, options: ForecastOptions) -> list[str]:
    if options.past_only and all(covariate.known_ahead for covariate in panel.covariates):
        return [no_effect("--past-only", "there is no covariate that is not known ahead")]
    return []


def _refuse_to_ignore_forecasts(panel: Panel, end: int, options: ForecastOptions) -> None:
    undeclared = [c.name for c in panel.covariates if not c.known_ahead and reach(c) >= end]
    if undeclared and not options.past_only:
        raise InputError(
            f"{listed(undeclared)}: there are values for the whole horizon.",
            f"Add {mention('known_ahead', placeholder='COL')} (or {mention('known_ahead', 'all')}) "
            f"to use them, or {mention('past_only', True)} to use them only up to the origin.",
        )


def _refuse_too_many_paths(panel: Panel, settings: PipelineSettings, request: Request) -> None:
    rows = request.paths * len(panel.ids) * settings.horizon.slots
    limits.check(
        mention("paths"), rows, MOST_ROWS, "rows", "Give fewer paths or series, or a shorter horizon."
    )
