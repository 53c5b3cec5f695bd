"""The combination: each model's weight by lead time, and over past origins."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from watercast.core.arrays import fillna, mean
from watercast.core.words import percent
from watercast.engine.settings import PipelineSettings
from watercast.report.blocks import Block, Chart, Section, Text
from watercast.report.figures.leads import Leads
from watercast.report.figures.theme import ORIGIN, dates
from watercast.report.figures.weights import palette, shares
from watercast.report.series import ReportSeries, Rows
from watercast.report.topic import Topic


class ModelWeights(Topic):
    """`weights` is weights.csv; `past` has a column of mean weights for each model, by origin `ds`."""

    def __init__(self, settings: PipelineSettings, weights: pd.DataFrame, past: pd.DataFrame) -> None:
        self.grid = settings.horizon.grid
        self.models = [expert.name for expert in settings.pool]
        self.fixed = [expert.name for expert in settings.pool if expert.fixed_weight]
        codes = pd.Index(self.models).get_indexer(weights["model"])
        self.weights = Rows(weights[["unique_id", "lead", "weight"]].assign(model=codes))
        self.past = Rows(past)

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        if series in self.weights and len(self.models) > 1:
            yield Section("The combination", list(self._blocks(series)))

    def _blocks(self, series: ReportSeries) -> Iterator[Block]:
        rows, past = self.weights[series], self.past[series]
        own = {
            model: np.where(rows["model"] == code, rows["weight"], np.nan)
            for code, model in enumerate(self.models)
        }
        means = {model: float(np.nanmean(weight)) for model, weight in own.items()}
        heaviest = max(means, key=lambda model: means[model])
        used = sum(weight > 0 for weight in means.values())
        some = f" {used} of the {len(means)} models have any." if used < len(means) else ""
        some += "".join(f" The share of {model} is set, and not learned." for model in self.fixed)
        yield Text(
            "The forecast is a weighted mean of models, and weight moves to those that have done well. "
            f"At the latest origin, {heaviest} has the most: {percent(means[heaviest])} on average.{some}"
        )
        colours = palette({model: means[model] + float(fillna(mean(past[model]), 0.0)) for model in means})
        leads = Leads(rows["lead"], self.grid.step, series.points // 10)
        by_lead = {model: leads.mean(weight) for model, weight in own.items() if means[model] > 0}
        figure = shares(leads.x, by_lead, colours, leads.axis)
        yield Chart(
            "weights", "Weights by lead time", figure, f"At the latest origin. {leads.caveat}", half=True
        )

        every = max(-(-len(past["ds"]) // (series.points // 10)), 1)
        kept = np.flatnonzero(sum(past[model] for model in self.models) > 0)[::-every][::-1]
        if len(kept) > 1:
            by_origin = {model: past[model][kept] for model in self.models if past[model][kept].any()}
            figure = shares(past["ds"][kept], by_origin, colours, dates(self.grid, ORIGIN))
            caption = "The mean over the lead times." + (
                f" One origin in {every} is drawn." if every > 1 else ""
            )
            yield Chart("weight-history", "Weights over past origins", figure, caption, half=True)
