"""`backtest`: what `forecast` would have issued in the past, and how it turned out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from watercast.core.arrays import resize
from watercast.core.panel import Panel
from watercast.engine.in_sample import regressors_of
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings
from watercast.engine.unused import without_unused_experts
from watercast.engine.walk import walk_forward
from watercast.forecasters.base import SLOW_STEPS
from watercast.io import read
from watercast.metrics.hydrology import HYDROLOGICAL
from watercast.metrics.scores import INTERVAL, POINT
from watercast.options.verbs import BacktestArguments
from watercast.uncertainty import Distribution, forecast_columns
from watercast.workflows.backtest_scores import BacktestScorer
from watercast.workflows.clean import clean_series
from watercast.workflows.comparison import comparison_tables, relative_errors
from watercast.workflows.hydrology import hydrological_series
from watercast.workflows.models import models
from watercast.workflows.notes import left_out_table, walk_notes, when
from watercast.workflows.origins import backtest_origins
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.tables import at_levels, issued, long_table, weight_table
from watercast.workflows.verb import verb

if TYPE_CHECKING:
    from watercast.report.topic import Topic


@verb(BacktestArguments)
def backtest(arguments: BacktestArguments) -> "Backtest":
    """Forecast `data` from past origins, each time from what was known then, and score the forecasts.

    Examples
    --------
    >>> watercast.backtest("inflow.csv", horizon="24h", step="7d", preset="fast").scores
    """
    reading = read(arguments.data, arguments)
    panel = reading.panel
    is_annual = panel.grid.step.cadence == "annual"  # then a year ahead, as there are too few to spare five
    settings = PipelineSettings.of(
        panel, replace(arguments, horizon=arguments.horizon or 1) if is_annual else arguments
    )
    origins = backtest_origins(panel, settings.horizon, arguments)
    if arguments.in_sample:
        regressors_of(settings, panel)  # refuse before the work

    settings, origin_forecasts = without_unused_experts(settings, walk_forward(panel, settings, origins))

    left_out, table = (
        left_out_table(panel, settings, origin_forecasts),
        backtest_table(panel, settings, origin_forecasts),
    )
    scorer = BacktestScorer(panel, settings, origin_forecasts)
    return Backtest(
        Call("backtest", arguments),
        panel,
        (*reading.notes, *settings.notes, *walk_notes(panel, origin_forecasts, left_out)),
        settings,
        tuple(origins),
        table,
        scorer.scores(),
        scorer.calibration(),
        scorer.lead_scores(),
        scorer.flow_scores(),
        hydrological_series(panel, origin_forecasts),
        weight_table(panel, settings, origin_forecasts[-1]),
        _past_weights(panel, settings, origin_forecasts),
        left_out,
        comparison_tables(panel, settings, table, arguments.in_sample)
        if panel.grid.step.cadence in SLOW_STEPS
        else {},
    ).save(arguments.out)


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Result):
    """Past forecasts beside the raw observations, and their scores."""

    settings: PipelineSettings
    origins: tuple[int, ...]  # positions on the panel's grid
    full_table: pd.DataFrame  # `table`, with the default intervals even if others were asked for
    scores: pd.DataFrame  # scores.csv
    calibration: pd.DataFrame  # calibration.csv: the coverage by lead, forecast level and weather
    lead_scores: pd.DataFrame  # lead_scores.csv: the combined forecast's scores by lead
    flow_scores: pd.DataFrame  # flow_scores.csv: the same in high, middle and low flows
    hydrological: tuple[str, ...]  # the series that follow rain, or behave like rivers
    weights: pd.DataFrame  # by lead, at the last origin
    past_weights: pd.DataFrame  # each model's mean weight at each origin, `ds`
    left_out: pd.DataFrame  # the models and series that could not run, and why
    comparison: dict[str, pd.DataFrame]  # for annual and monthly data: estimates, choice, fit_scores
    optional_files = ("lead_scores.csv", "flow_scores.csv")

    @result_property
    def table(self) -> pd.DataFrame:
        """backtest.csv: the columns of forecast.csv, then `cutoff`, the reading `y`, and each model."""
        return at_levels(self.full_table, self.settings.levels)

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        own = {"backtest": self.table, "scores": self.scores, "calibration": self.calibration}
        by_condition = {"lead_scores": self.lead_scores, "flow_scores": self.flow_scores}
        return own | (by_condition if self.hydrological else {}) | self.comparison

    @result_property
    def headline(self) -> str:
        first, last = (when(self.panel.grid, self.origins[index]) for index in (0, -1))
        origins = f"{len(self.origins):,} origins, {first} to {last}" if len(self.origins) > 1 else first
        known = [covariate for covariate in self.panel.covariates if covariate.known_ahead]
        is_weather = self.panel.grid.step.cadence not in SLOW_STEPS and not any(c.ensemble for c in known)
        basis = " on recorded weather" if known and is_weather else ""
        count, span = len(self.panel.ids), self.settings.horizon.span
        return f"Backtest of {count:,} series{basis}, {span} ahead, from {origins}."

    @result_property
    def summary(self) -> pd.DataFrame:
        """Each model's scores, averaged over the series it was scored on; NaN if undefined for any."""
        scored = self.scores[self.scores["n"] > 0]
        by_model = scored.groupby("model", sort=False)
        means = by_model[[*POINT, *INTERVAL, *HYDROLOGICAL]].mean(skipna=False)
        return means.assign(n=by_model["n"].sum()).reset_index()

    def _topics(self) -> "list[Topic]":
        from watercast.report import topics
        from watercast.report.figures.rain import RainAbove
        from watercast.report.topics.accuracy import Accuracy
        from watercast.report.topics.flow_skill import FlowSkill
        from watercast.report.topics.regions import Regions

        panel, settings = self.panel, self.settings
        rain = RainAbove.of(panel, self.hydrological, settings.horizon.after(self.origins[-1]))
        errors = (
            relative_errors(self.table, [expert.name for expert in settings.pool])
            if self.comparison
            else None
        )
        return [
            Accuracy(panel, settings, self.full_table, self.scores, self.summary, self.hydrological),
            FlowSkill(panel, self.hydrological, rain, self.full_table, self.lead_scores, self.flow_scores),
            *([] if errors is None else [Regions(panel, self.comparison, errors)]),
            topics.Misses(panel, settings, self.full_table, self.calibration, rain),
            topics.Quality(
                panel,
                clean_series(
                    panel,
                    settings.days_off,
                    panel.length,
                    settings.cleaning,
                    settings.jobs,
                    settings.scheduler,
                ),
            ),
            topics.ModelWeights(settings, self.weights, self.past_weights),
            topics.ModelCatalogue(panel, settings, models(), self.left_out),
        ]


def backtest_table(
    panel: Panel, settings: PipelineSettings, origin_forecasts: Sequence[OriginForecast]
) -> pd.DataFrame:
    """The forecasts from every origin, beside the readings and the forecast of each model."""
    distribution = Distribution.joined(
        [origin_forecast.distribution for origin_forecast in origin_forecasts], axis=-1
    )
    experts = np.concatenate([origin_forecast.experts for origin_forecast in origin_forecasts], axis=-1)
    positions = np.concatenate([origin_forecast.positions for origin_forecast in origin_forecasts])
    cutoffs = np.concatenate(
        [
            np.full(origin_forecast.median.shape[1], origin_forecast.origin - 1)
            for origin_forecast in origin_forecasts
        ]
    )
    columns = {
        **forecast_columns(distribution, settings.all_levels),
        "cutoff": panel.grid.times(cutoffs),
        "y": resize(panel.values, int(positions.max()) + 1)[:, positions],
        **dict(zip((expert.name for expert in settings.experts), experts, strict=True)),
    }
    return issued(long_table(panel.ids, panel.grid, positions, columns))


def _past_weights(
    panel: Panel, settings: PipelineSettings, origin_forecasts: Sequence[OriginForecast]
) -> pd.DataFrame:
    weights = np.stack(
        [origin_forecast.weights.mean(axis=-1) for origin_forecast in origin_forecasts], axis=-1
    )
    columns = {
        expert.name: weights[i] for i, expert in enumerate(settings.experts) if expert in settings.pool
    }
    return long_table(
        panel.ids,
        panel.grid,
        np.array([origin_forecast.origin for origin_forecast in origin_forecasts]),
        columns,
    )
