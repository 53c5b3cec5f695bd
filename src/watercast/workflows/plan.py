"""`plan`: several years ahead under scenarios, and when capacity runs out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats
from watercast.core.errors import InputError, mention
from watercast.core.panel import Covariate, Panel
from watercast.engine.horizon import Length
from watercast.engine.settings import PipelineSettings
from watercast.engine.walk import walk_forward
from watercast.forecasters.base import SLOW_STEPS
from watercast.io import Reading, read
from watercast.io.capacities import read_capacities
from watercast.io.idle_options import no_effect
from watercast.io.scenarios import Scenarios, read_scenarios
from watercast.options.verbs import PlanArguments
from watercast.planning.assumptions import Assumptions
from watercast.planning.heads import Heads, population_of
from watercast.planning.scenario import ScenarioPlan
from watercast.planning.track_record import earlier_origins, track_record
from watercast.workflows.models import models
from watercast.workflows.notes import is_constant, left_out_table, listed, reach, walk_notes
from watercast.workflows.plan_tables import methods_table, plan_table, reasoning_table
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.tables import at_levels, weight_table
from watercast.workflows.verb import verb

if TYPE_CHECKING:
    from watercast.report.topic import Topic


@verb(PlanArguments)
def plan(arguments: PlanArguments) -> "Plan":
    """Forecast annual or monthly `data` under `scenarios`, and compare it with `capacity` or `capacities`.

    The horizon is ten years unless given. Without scenarios the drivers are projected. `growth`, `per_head`
    and `new_load` state assumptions of your own.

    Examples
    --------
    >>> watercast.plan("sewage.csv", target="sewage", capacity=12_500, peak_factor=1.3).exceedance
    """
    # 1. Read the data, the scenarios, the capacities and the assumptions, and check them before any work.
    reading = read(arguments.data, arguments).with_place_as_id()
    panel, peak = reading.panel, arguments.peak_factor or 1.0
    settings = _settings(panel, arguments)
    end = settings.horizon.after(panel.length)
    scenarios = _scenarios(reading, arguments, end)
    capacity, capacity_notes = _capacity(reading, arguments, end)
    population = population_of(panel)
    heads = Heads(panel, settings, population) if population else None
    assumptions = Assumptions.of(arguments, reading, heads, settings.horizon.slots)

    # 2. Forecast each scenario. They share their past, so the first also tests the method on it.
    first, *others = scenarios.panels.values()
    origins = [*earlier_origins(panel, settings.horizon.slots), panel.length]
    *earlier, latest = walk_forward(first, settings, origins)
    forecasts = [latest, *(walk_forward(each, settings, [panel.length])[0] for each in others)]

    # 3. Apply the assumptions, and set each scenario against the capacity and the traditional methods.
    plans = [
        ScenarioPlan.of(name, each, forecast, settings, assumptions, heads, capacity, peak)
        for (name, each), forecast in zip(scenarios.panels.items(), forecasts, strict=True)
    ]

    # 4. Say what the plan rests on, and what was left out.
    left_out = left_out_table(panel, settings, [latest])
    notes = [
        *reading.notes,
        *scenarios.notes,
        *capacity_notes,
        *settings.notes,
        *_idle(arguments, end, panel),
    ]
    for each, forecast in zip(scenarios.panels.values(), forecasts, strict=True):
        notes += walk_notes(each, [forecast], left_out)
    return Plan(
        Call("plan", arguments),
        panel,
        tuple(dict.fromkeys(notes)),
        settings,
        peak,
        plan_table(panel, plans, settings.all_levels),
        left_out,
        reasoning_table(panel, plans, assumptions, heads),
        methods_table(panel, plans),
        track_record(first, settings, earlier),
        weight_table(panel, settings, latest),
        heads,
    ).save(arguments.out)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """Forecasts by scenario, with the share of capacity that their peak uses."""

    settings: PipelineSettings
    peak_factor: float
    full_table: pd.DataFrame  # `table`, with the default intervals even if others were asked for
    left_out: pd.DataFrame
    reasoning: pd.DataFrame  # reasoning.csv
    methods: pd.DataFrame  # methods.csv
    track_record: pd.DataFrame  # track_record.csv
    weights: pd.DataFrame  # weights.csv
    heads: Heads | None  # the past population and use per head

    @result_property
    def table(self) -> pd.DataFrame:
        """plan.csv."""
        return at_levels(self.full_table, self.settings.levels)

    @result_property
    def exceedance(self) -> pd.DataFrame:
        """By series and scenario: the last forecast and its use, and the first year over capacity.

        `likely` is the first year in which the forecast's peak exceeds it. `earliest` and `latest` are
        those of the 80% bounds. Each is empty if that is not within the horizon. `chance` is that of
        exceeding it at some time within the horizon.
        """
        keys, table = ["unique_id", "scenario"], self.full_table
        last = table.groupby(keys, sort=False).tail(1).set_index(keys)
        found = last[["forecast", "capacity", "use"]].copy()
        for name, column in (("likely", "use"), ("earliest", "use-hi-80"), ("latest", "use-lo-80")):
            found[name] = table[table[column] > 1].groupby(keys)["ds"].min().dt.year.astype("Int64")
        return found.join(last[["chance", "forecast-lo-80", "forecast-hi-80"]]).reset_index()

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "plan": self.table,
            "exceedance": self.exceedance,
            "reasoning": self.reasoning,
            "methods": self.methods,
            "track_record": self.track_record,
            "weights": self.weights,
        }

    @result_property
    def headline(self) -> str:
        count, names = self.table["unique_id"].nunique(), listed(self.table["scenario"].unique())
        subject = self.panel.place or f"{count:,} series"
        return f"Plan for {subject} to {self.table['ds'].max():%Y}, under {names}."

    @result_property
    def summary(self) -> pd.DataFrame:
        """The `exceedance` table."""
        return self.exceedance

    def _topics(self) -> "list[Topic]":
        from watercast.report import topics
        from watercast.report.topics.capacity import Capacity
        from watercast.report.topics.methods_compared import MethodsCompared
        from watercast.report.topics.reasoning import Reasoning

        return [
            Capacity(self.panel, self.full_table, self.exceedance, self.peak_factor),
            Reasoning(self.panel, self.full_table, self.reasoning, self.weights, self.heads),
            MethodsCompared(self.full_table, self.methods, self.track_record, self.peak_factor),
            topics.ModelCatalogue(self.panel, self.settings, models(), self.left_out),
        ]


def _settings(panel: Panel, arguments: PlanArguments) -> PipelineSettings:
    step = panel.grid.step
    if step.cadence not in SLOW_STEPS:
        raise InputError(
            f"A plan needs annual or monthly data, not a step of {step}.",
            f"Add {mention('resample', '1y')} or 1mo.",
        )
    # In steps, so that it is as long from every origin: five years hold 260 weeks, or 261.
    steps = Length.horizon(arguments.horizon or "10y", panel.grid).after(panel.length) - panel.length
    options = replace(arguments, horizon=steps)
    # Future drivers in the data itself are one scenario, and a preset follows them as it would a file's.
    has_future = any(each.known_ahead and _varies_ahead(each, panel) for each in panel.covariates)
    follows_drivers = arguments.scenarios is not None or (has_future and not arguments.models)
    return PipelineSettings.of(panel, options, scenarios=follows_drivers)


def _varies_ahead(covariate: Covariate, panel: Panel) -> bool:
    return reach(covariate) > panel.length and not is_constant(covariate)


def _scenarios(reading: Reading, arguments: PlanArguments, end: int) -> Scenarios:
    """Those of the file, or else the data itself as the one scenario."""
    panel = reading.panel
    if arguments.scenarios is not None:
        return read_scenarios(arguments.scenarios, reading, arguments, end)
    if unused := [c.name for c in panel.covariates if not c.known_ahead and _varies_ahead(c, panel)]:
        raise InputError(
            f"{listed(unused)}: there are values for the years ahead.",
            f"Add {mention('known_ahead', placeholder='COL')} (or {mention('known_ahead', 'all')}) "
            f"to plan with them, or give {mention('scenarios')}.",
        )
    return Scenarios({"projected": panel}, ())


def _capacity(reading: Reading, arguments: PlanArguments, end: int) -> tuple[Floats, list[str]]:
    """The capacity, (series, horizon), which is NaN where none is given, and notes on its file."""
    panel = reading.panel
    times = panel.grid.times(np.arange(panel.length, end))
    if arguments.capacities is None:
        return np.full((len(panel.ids), len(times)), arguments.capacity or np.nan), []
    if arguments.capacity:
        raise InputError(
            f"{mention('capacity')} and {mention('capacities')} each give the capacity.", "Give one of them."
        )
    return read_capacities(arguments.capacities, reading, arguments, times)


def _idle(arguments: PlanArguments, end: int, panel: Panel) -> Iterator[str]:
    """Notes on the options that change nothing, or that leave the scenarios nothing to change."""
    if arguments.peak_factor and not arguments.capacity and arguments.capacities is None:
        yield no_effect("--peak-factor", "there is no --capacity or --capacities to compare the peak with")
    last_year = panel.grid.time(end - 1).year
    for statement in arguments.new_load:
        if statement.year > last_year:
            yield no_effect(f'--new-load "{statement}"', f"the plan ends in {last_year}")
    if arguments.growth and arguments.scenarios is not None:
        yield "Where --growth sets the volume, it is the same in every scenario."
