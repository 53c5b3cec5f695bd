"""A plan's scenarios as tables, with the rows of each series together."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats, last_true
from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.core.panel import Panel
from watercast.forecasters.annual.traditional import past_growth
from watercast.planning.assumptions import Assumptions
from watercast.planning.baseline import PlanBaseline, step_in_years
from watercast.planning.heads import LEVEL, Heads
from watercast.planning.scenario import ScenarioPlan
from watercast.uncertainty import forecast_columns
from watercast.workflows.tables import issued, long_table

_SUFFIXES = ("", f"-lo-{LEVEL}", f"-hi-{LEVEL}")  # of a median and its bounds


def plan_table(panel: Panel, plans: Sequence[ScenarioPlan], levels: Sequence[float]) -> pd.DataFrame:
    """plan.csv, with the intervals at `levels`."""
    parts = []
    for plan in plans:
        columns = forecast_columns(plan.volume, levels) | {"capacity": plan.capacity}
        for suffix in _SUFFIXES:
            columns[f"use{suffix}"] = plan.peak_factor * columns[f"forecast{suffix}"] / plan.capacity
        columns["chance"] = plan.chance
        for name, path in (("population", plan.population), ("per_head", plan.per_head)):
            columns |= {name + suffix: values for suffix, values in zip(_SUFFIXES, path or (), strict=False)}
        parts.append(long_table(panel.ids, panel.grid, plan.positions, columns))
    return _by_series(panel, plans, parts)


def methods_table(panel: Panel, plans: Sequence[ScenarioPlan]) -> pd.DataFrame:
    """methods.csv: the plan's `forecast`, the pool's own as `models`, and the traditional methods'."""
    parts = (
        long_table(panel.ids, panel.grid, plan.positions, {"forecast": plan.volume.median} | plan.methods)
        for plan in plans
    )
    return _by_series(panel, plans, parts)


def reasoning_table(
    panel: Panel, plans: Sequence[ScenarioPlan], assumptions: Assumptions, heads: Heads | None
) -> pd.DataFrame:
    """reasoning.csv: where each series starts, and how fast it grows in each scenario."""
    horizon, calendar = len(plans[0].positions), Calendar.of(panel.grid, 1, DaysOff())
    baseline, is_read = PlanBaseline.of(panel.kept, panel.grid, horizon), np.isfinite(panel.kept)

    def rates(name: str, past: Floats, future: Floats) -> dict[str, Floats]:
        per_year = np.expm1(past_growth(past, calendar) / step_in_years(panel.grid))
        planned = PlanBaseline.of(past, panel.grid, horizon).rate_to(future)
        return {f"past_{name}_percent": 100 * per_year, f"{name}_percent": 100 * planned}

    parts = []
    for plan in plans:
        columns = {
            "unique_id": panel.ids,
            "readings": is_read.sum(axis=1),
            "last_time": panel.times[last_true(is_read)[:, -1]],
            "last_reading": baseline.level,
            "forecast": plan.volume.median[:, -1],
            **rates("growth", panel.kept, plan.volume.median),
        }
        for suffix, bound in zip(_SUFFIXES[1:], plan.volume.interval(LEVEL), strict=True):
            columns[f"growth_percent{suffix}"] = 100 * baseline.rate_to(bound)
        if heads and plan.population and plan.per_head:
            columns |= rates("population", heads.past_population, plan.population.median)
            columns |= rates("per_head", heads.past_per_head, plan.per_head.median)
        parts.append(pd.DataFrame(columns).assign(stated=[" ".join(each) for each in assumptions.sentences]))
    return _by_series(panel, plans, parts)


def _by_series(panel: Panel, plans: Sequence[ScenarioPlan], parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The scenarios' tables as one, without the rows that have no forecast."""
    table = pd.concat([part.assign(scenario=plan.name) for plan, part in zip(plans, parts, strict=True)])
    table.insert(1, "scenario", table.pop("scenario"))
    return issued(table.sort_values("unique_id", key=pd.Index(panel.ids).get_indexer, kind="stable"))
