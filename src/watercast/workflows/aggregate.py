"""`aggregate`: the combination alone, on forecasts made elsewhere."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats, Ints, mean
from watercast.core.errors import InputError, mention
from watercast.core.panel import GROUP
from watercast.engine.blending import blend
from watercast.engine.combination import CombinationSettings
from watercast.engine.horizon import MOST_STEPS
from watercast.io import limits
from watercast.io.forecasts import GivenForecasts, read_forecasts
from watercast.metrics.hydrology import hydrological_scores
from watercast.metrics.scores import interval_scores, point_scores
from watercast.options.declare import stated
from watercast.options.merging import build
from watercast.options.reading import ReadOptions
from watercast.options.verbs import AggregateArguments
from watercast.uncertainty.levels import MEAN, parse_levels, with_default_levels
from watercast.workflows.notes import listed
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.tables import at_levels
from watercast.workflows.verb import verb

if TYPE_CHECKING:
    from watercast.report.topic import Topic

_OWN_COLUMNS = ("unique_id", "ds", "cutoff", "y", "forecast", "mean")


@verb(AggregateArguments)
def aggregate(arguments: AggregateArguments) -> "Aggregate":
    """Combine the forecasts in `data`: `unique_id, ds, cutoff, y` and a column for each model.

    Each row's weights and intervals rest only on the outcomes up to its cutoff. Rows without a `y` are
    combined too. Without a cutoff column, each forecast is one step ahead.

    Examples
    --------
    >>> past = watercast.backtest("inflow.csv", horizon="24h", models=["naive", "profile"]).table
    >>> watercast.aggregate(past, forecasts=["naive", "profile"]).weights
    """
    levels, settings = parse_levels(arguments.level), CombinationSettings.of(arguments)
    given = read_forecasts(arguments.data, build(ReadOptions, stated(arguments)), arguments)
    ours, crps, weights = _combined(given, with_default_levels(levels), settings)
    forecast = ours["forecast"]

    names = _names(given.models)
    keys = {"unique_id": pd.Index(given.panel.ids).take(given.series), "ds": given.times}
    models = {"mean": mean(given.forecasts), **dict(zip(names, given.forecasts.T, strict=True))}
    table = pd.DataFrame({**keys, **ours, "cutoff": given.cutoffs, "y": given.outcomes, **models})
    shares = pd.DataFrame({**keys, "cutoff": given.cutoffs, **dict(zip(names, weights, strict=True))})
    made = np.isfinite(forecast)
    return Aggregate(
        Call("aggregate", arguments),
        given.panel,
        (*given.notes, *_notes(given, names, ours)),
        names,
        levels,
        table[made].reset_index(drop=True),
        shares[made].reset_index(drop=True),
        _scores(given, ours, crps, models, with_default_levels(levels)),
    ).save(arguments.out)


@dataclass(frozen=True, eq=False, repr=False)
class Aggregate(Result):
    """The combined forecasts beside the given ones, the weights behind them, and the scores of all."""

    models: tuple[str, ...]
    levels: tuple[float, ...]
    full_table: pd.DataFrame  # `table`, with the default intervals even if others were asked for
    weights: pd.DataFrame  # weights.csv: the same rows, with a column for each model
    scores: pd.DataFrame  # scores.csv; the skill is against the models' plain mean

    @result_property
    def table(self) -> pd.DataFrame:
        """forecast.csv: the combination, then `cutoff`, the outcome `y`, and the forecasts as given."""
        return at_levels(self.full_table, self.levels)

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"forecast": self.table, "weights": self.weights, "scores": self.scores}

    @result_property
    def headline(self) -> str:
        series, cutoffs = (self.table[name].nunique() for name in ("unique_id", "cutoff"))
        return f"Combination of {listed(self.models)} for {series:,} series. Cutoffs: {cutoffs:,}."

    @result_property
    def summary(self) -> pd.DataFrame:
        """Each model's scores, averaged over the series it was scored on."""
        by_model = self.scores[self.scores["n"] > 0].groupby("model", sort=False)
        scores = by_model[["mae", "rmse", "skill", "coverage_80", "coverage_95"]].mean()
        return scores.assign(n=by_model["n"].sum()).reset_index()

    def _topics(self) -> "list[Topic]":
        from watercast.report.topics.blend import Blend

        return [Blend(self.panel, self.models, self.full_table, self.weights, self.scores, self.summary)]


def _combined(
    given: GivenForecasts, levels: Sequence[float], settings: CombinationSettings
) -> tuple[dict[str, Floats], Floats, Floats]:
    """By row: the columns of the forecast, its CRPS, and the weights, (models, rows)."""
    count, models = given.forecasts.shape
    columns: dict[str, Floats] = {}
    crps, weights = np.empty(count), np.empty((models, count))
    negative = given.panel.values < 0
    first_negative = np.where(negative.any(axis=1), negative.argmax(axis=1), np.inf)
    for rows in _batches(given):
        _, first, cutoff = np.unique(given.cutoffs.asi8[rows], return_index=True, return_inverse=True)
        (series, members), lead = pd.factorize(given.series[rows]), (given.positions - given.origins)[rows]
        outcomes = np.full((len(first), len(members), lead.max() + 1), np.nan)
        experts = np.full((len(first), models, *outcomes.shape[1:]), np.nan)
        outcomes[cutoff, series, lead] = given.outcomes[rows]
        experts[cutoff, :, series, lead] = given.forecasts[rows]
        origins = given.origins[rows[first]]
        floors = np.where(first_negative[members] < origins[:, None], -np.inf, 0.0)[..., None]

        blended = blend(experts, outcomes, origins, floors, given.panel.grid, levels, settings)

        for name, values in blended.columns.items():
            columns.setdefault(name, np.empty(count))[rows] = values[cutoff, series, lead]
        crps[rows] = blended.crps[cutoff, series, lead]
        weights[:, rows] = blended.weights[cutoff, :, series, lead].T
    return columns, crps, weights


def _batches(given: GivenForecasts) -> Iterator[Ints]:
    """The rows of a few series that have the same cutoffs."""
    leads, cutoffs = given.positions - given.origins + 1, given.cutoffs.asi8
    if leads[far := leads.argmax()] > MOST_STEPS:
        raise InputError(
            f"The forecast for {given.times[far]} is {leads[far]:,} steps after its cutoff, "
            f"{given.cutoffs[far]}; the limit is {MOST_STEPS:,}.",
            "Correct the cutoff, or delete the row.",
        )
    alike: dict[bytes, list[Ints]] = {}
    for rows in _by_series(given):
        alike.setdefault(np.unique(cutoffs[rows]).tobytes(), []).append(rows)
    for members in alike.values():
        longest = max(int(leads[rows].max()) for rows in members)
        cells = len(np.unique(cutoffs[members[0]])) * longest * (len(given.models) + 4)
        name = given.panel.ids[given.series[members[0][0]]]
        limits.check(f'"{name}"', cells, limits.VALUES, "cells of cutoffs, leads and models", "Give fewer.")
        size = min(GROUP[given.panel.grid.step.cadence], max(limits.VALUES // 10 // cells, 1))
        for start in range(0, len(members), size):
            yield np.concatenate(members[start : start + size])


def _by_series(given: GivenForecasts) -> list[Ints]:
    return np.split(np.arange(len(given.series)), np.flatnonzero(np.diff(given.series)) + 1)


def _names(models: tuple[str, ...]) -> tuple[str, ...]:
    """The models' names, changed where one is that of another column."""
    names: list[str] = []
    for model in models:
        name = model
        while name in (*_OWN_COLUMNS, *names) or (name != model and name in models):
            name = f"given {name}"
        names.append(name)
    return tuple(names)


def _scores(
    given: GivenForecasts,
    ours: Mapping[str, Floats],
    crps: Floats,
    models: Mapping[str, Floats],
    levels: Sequence[float],
) -> pd.DataFrame:
    """A row for each series and model. Only the combination has intervals to score."""
    found = []
    for rows in _by_series(given):
        name, observed = given.panel.ids[given.series[rows[0]]], given.outcomes[rows]
        intervals = interval_scores({key: ours[key][rows] for key in ours}, observed, crps[rows], levels)
        for model, forecast in {"forecast": ours["forecast"], **models}.items():
            scores = point_scores(forecast[rows], observed, benchmark=models["mean"][rows])
            scores |= intervals if model == "forecast" else {}
            expected = ours[MEAN] if model == "forecast" else forecast
            scores |= hydrological_scores(forecast[rows], observed, expected[rows])
            found.append({"unique_id": name, "model": model, **{key: scores[key].item() for key in scores}})
    return pd.DataFrame(found)


def _notes(given: GivenForecasts, names: tuple[str, ...], columns: Mapping[str, Floats]) -> Iterator[str]:
    forecast = columns["forecast"]
    if np.isnan(forecast).all():
        raise InputError(
            "The chosen series have no forecasts.", f"Check {mention('only')} and {mention('forecasts')}."
        )
    for model, name in zip(given.models, names, strict=True):
        if model != name:
            yield f'The column "{model}" is combined like the others, under the name "{name}".'
    if empty := int(np.isnan(forecast).sum()):
        yield f"Rows left out because no model has a forecast: {empty:,}."
    if np.isnan(given.outcomes).all():
        yield "There are no outcomes to learn from, so the weights are equal and there are no intervals."
    elif unbounded := int((np.isnan(columns["forecast-lo-80"]) & np.isfinite(forecast)).sum()):
        yield f"Rows without intervals, because no error was known by their cutoff: {unbounded:,}."
    if partial := [
        n for n, own in zip(names, given.forecasts.T, strict=True) if np.isnan(own - forecast).sum() > empty
    ]:
        yield f"{listed(partial)}: some forecasts are missing, so the scores are over fewer rows."
