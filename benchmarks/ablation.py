"""What each part of the method adds: on the Battle, and on a corpus of other utilities' data."""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from tasks import Task, prepare, show

import watercast
from watercast.core.calendar import Calendar
from watercast.engine.combination import CombinationSettings, combine
from watercast.engine.walk import walk_forward
from watercast.transforms.settings import TransformSettings
from watercast.workflows.backtest import Backtest, backtest_table

OTHERS = ("mstl", "adam", "gam", "lasso", "linear-mlp", "linear-lstm")
WEAK = ["persistence", "ar:hours=0:weeks=104", "ar:hours=2:weeks=1", "mstl:hours=0"]

# The fields of PipelineSettings that switch off each part that comes before the models.
WITHOUT = {
    "cleaning of faults": {"cleaning": False},
    "the fitted weather response": {"transforms": TransformSettings(weather=False)},
    "following of level shifts": {"transforms": TransformSettings(level_shifts=False)},
    "the yearly pattern": {"transforms": TransformSettings(yearly_pattern=False)},
}
COMBINATIONS = {
    "without performance weights": CombinationSettings(by_performance=False),
    "without smoothing of weights": CombinationSettings(smoothing_hours=(0,)),
}
CORPUS_ORIGINS, LEAST_HISTORY = 30, pd.Timedelta(weeks=3)  # of each task, before its test period


def repeat_with(backtest: Backtest, **changes: object) -> pd.DataFrame:
    """The table of the same backtest, with some of its settings changed."""
    settings = replace(backtest.settings, **changes)
    return backtest_table(backtest.panel, settings, walk_forward(backtest.panel, settings, backtest.origins))


def battle_variants(task: Task, parts: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """The name and the table of each variant, beginning with the default."""

    def run(task: Task = task, **options: object) -> Backtest:
        return watercast.backtest(task.flow, **task.options | task.weeks | options)

    default = run()
    times, pool = default.table[["unique_id", "ds"]], [expert.name for expert in default.settings.pool]
    yield "default", default.table
    yield "the plain mean of its models", times.assign(forecast=default.table[pool].mean(axis=1))
    for name in pool:
        yield f"{name} alone", times.assign(forecast=default.table[name])
    if "parts" in parts:
        for part, changes in WITHOUT.items():
            yield f"without {part}", repeat_with(default, **changes)
        for name, combination in COMBINATIONS.items():
            yield name, repeat_with(default, combination=combination)
        yield "with stepwise selection", run(select=True).table
        with_weak, unweighted = run(models=pool + WEAK), COMBINATIONS["without performance weights"]
        yield "with four weak models", with_weak.table
        yield "with those, without performance weights", repeat_with(with_weak, combination=unweighted)
    if "families" in parts:
        for name in pool[2:]:
            yield f"without {name}", run(models=[other for other in pool if other != name]).table
        for name in OTHERS:
            yield f"with {name}", run(models=[*pool, name]).table
    if "data" in parts:
        yield "without weather", run(replace(task, weather=None)).table
        yield "with past weather only", run(known_ahead=None).table
        yield "each district alone", pd.concat(run(only=name).table for name in times["unique_id"].unique())
        yield "learning from 3 weeks", run(window="21d").table


def battle(data: Path, parts: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        task = prepare("battle", data, Path(folder))
        scores = pd.DataFrame({name: task.scores(table) for name, table in battle_variants(task, parts)}).T
    above_default = 100 * (scores["mae"] / scores["mae"].iloc[0] - 1)
    show("The Battle's 35 weeks", scores.assign(**{"MAE %": above_default}))


def recombined(backtest: Backtest, settings: CombinationSettings, without: str = "") -> pd.DataFrame:
    """The table with the models' forecasts combined anew, from its own origins alone. Nothing is refitted."""
    table = backtest.table.sort_values(["cutoff", "unique_id", "ds"])
    pool = [expert for expert in backtest.settings.pool if expert.name != without]
    shape = len(backtest.origins), len(backtest.panel.ids), backtest.settings.horizon.slots
    cutoff, series = (pd.factorize(table[column])[0] for column in ("cutoff", "unique_id"))
    cells = cutoff, series, table.groupby(["cutoff", "unique_id"]).cumcount().to_numpy()

    def array(column: str) -> np.ndarray:
        values = np.full(shape, np.nan)
        values[cells] = table[column]
        return values

    experts = np.stack([array(expert.name) for expert in pool], axis=1)
    priors, spacing = np.array([expert.prior for expert in pool]), backtest.origins[1] - backtest.origins[0]
    calendar = Calendar.of(backtest.panel.grid, 1, backtest.settings.days_off)
    combined = combine(experts, array("y"), spacing, priors, 1.0, calendar, settings)
    return table.assign(forecast=combined.forecasts[cells])


def percent_above(table: pd.DataFrame, reference: pd.DataFrame) -> float:
    """How much larger one table's MAE is, as a geometric mean over the series, without meter faults."""
    series, outcomes = reference["unique_id"], reference["y"]
    is_real = outcomes.between(0, 10 * outcomes.groupby(series).transform("quantile", 0.95))
    errors = pd.DataFrame({"new": table["forecast"] - outcomes, "old": reference["forecast"] - outcomes})
    mae = errors[is_real].dropna().abs().groupby(series).mean()
    return 100 * np.expm1(np.log(mae["new"] / mae["old"]).mean())


def corpus_changes(default: Backtest) -> Iterator[tuple[str, float]]:
    """The name of each variant, and the change in MAE in per cent."""
    for part, changes in WITHOUT.items():
        yield f"without {part}", percent_above(repeat_with(default, **changes), default.table)
    whole_pool = recombined(default, CombinationSettings())
    for name, combination in COMBINATIONS.items():
        yield name, percent_above(recombined(default, combination), whole_pool)
    for name in (expert.name for expert in default.settings.pool):
        yield f"without {name}", percent_above(recombined(default, CombinationSettings(), name), whole_pool)


def corpus(folder: Path) -> None:
    """The demand tasks in the folder's `tasks.csv`, each at origins before its `first`."""
    tasks = pd.read_csv(folder / "tasks.csv", keep_default_na=False)
    for family in ("hourly demand", "daily demand"):
        changes = {}
        for task in tasks[tasks["family"] == family].itertuples():
            data = pd.read_parquet(folder / f"{task.file}.parquet")
            origins = pd.date_range(end=task.first, periods=CORPUS_ORIGINS + 1, freq="7D")[:-1]
            origins = origins[origins >= data["ds"].min() + LEAST_HISTORY]
            if len(origins) > 1:
                options = {"holidays": task.holidays or None, "known_ahead": task.known_ahead.split()}
                dates = list(origins.strftime("%Y-%m-%d"))
                default = watercast.backtest(data, horizon=task.horizon, origins=dates, **options)
                changes[task.task] = dict(corpus_changes(default))
        table = pd.DataFrame(changes)
        show(f"Change in MAE, %: {family}", table.assign(mean=table.mean(axis=1)), digits=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds battle/ or, with --corpus, tasks.csv")
    parser.add_argument("--parts", default="parts,families,data", help="of the Battle's variants")
    parser.add_argument("--corpus", action="store_true")
    given = parser.parse_args()
    if given.corpus:
        corpus(given.data)
    else:
        battle(given.data, given.parts)


if __name__ == "__main__":
    main()
