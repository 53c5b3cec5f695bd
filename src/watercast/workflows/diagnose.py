"""`diagnose`: what each series is like, and which models suit it."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from watercast.analysis.indicators import STRONG, papers_model
from watercast.analysis.structure import describe
from watercast.cleaning import History, Record
from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.core.panel import Panel
from watercast.core.progress import Tick
from watercast.engine.idle_options import idle_calendar
from watercast.engine.parallel.workers import Map, over_groups
from watercast.engine.settings import days_off_of, workers
from watercast.forecasters import choose_pool
from watercast.forecasters.annual.steering import prior_multipliers
from watercast.forecasters.base import SLOW_STEPS
from watercast.io import read
from watercast.io.registers import refuse_registers
from watercast.options.verbs import DiagnoseArguments
from watercast.options.workers import WorkerOptions
from watercast.workflows.notes import listed
from watercast.workflows.result import Call, Result, result_property
from watercast.workflows.verb import verb

if TYPE_CHECKING:
    from watercast.report.topic import Topic

_FEW = 15  # readings, under which the indicators are only a hint
_PLANNING_YEARS = 10  # ahead, for which the models of annual data are recommended


@verb(DiagnoseArguments)
def diagnose(arguments: DiagnoseArguments) -> "Diagnosis":
    """Describe each series: its indicators with their ranges, trend, seasons, level shifts, and models.

    Examples
    --------
    >>> watercast.diagnose("sewage.csv", target="sewage").summary
    """
    reading = read(arguments.data, arguments)
    refuse_registers(reading.panel)
    table = _structure(reading.panel, days_off_of(arguments), arguments)
    notes = (*reading.notes, *idle_calendar(reading.panel, arguments), *_doubts(table))
    return Diagnosis(Call("diagnose", arguments), reading.panel, notes, table).save(arguments.out)


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Result):
    """A row for each series."""

    table: pd.DataFrame = field()  # structure.csv

    @result_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"structure": self.table}

    @result_property
    def headline(self) -> str:
        return f"Structure of {len(self.table):,} series, at a step of {self.panel.grid.step}."

    @result_property
    def summary(self) -> pd.DataFrame:
        """The trend, the indicators, the seasons, our models and the sewage paper's."""
        structure = [
            "trend",
            "trend_percent",
            "autocorrelation",
            "change_rate",
            "cv",
            "seasons",
            "level_shifts",
        ]
        return self.table[["unique_id", *structure, "recommended", "paper_model"]]

    def _topics(self) -> "list[Topic]":
        from watercast.report.topics.structure import Structure

        return [Structure(self.panel, self.table)]


def _structure(panel: Panel, days_off: DaysOff, where: WorkerOptions) -> pd.DataFrame:
    work = partial(_rows, Calendar.of(panel.grid, panel.length + 1, days_off))
    parts = over_groups(work, panel.groups(), workers(where.jobs), where.scheduler, "Diagnosing")
    table = pd.DataFrame([row for rows in parts for row in rows])
    return table.assign(shift_time=pd.array(table["shift_time"], panel.times.dtype))


def _rows(calendar: Calendar, group: Panel, each: Map, tick: Tick) -> list[dict[str, Any]]:
    horizon = max(_PLANNING_YEARS // calendar.years_apart, 1) if calendar.step.cadence == "annual" else 0
    history = Record(group, calendar).history(int(calendar.slots[: group.length].max()) + 1, horizon)
    raw, usable = group.kept, np.where(history.observed, history.values, np.nan)
    described = each(lambda index: describe(raw[index], usable[index], calendar, group.grid), range(len(raw)))
    rows = []
    for name, row, models in zip(group.ids, described, _recommended(history), strict=True):
        advice = {"recommended": ", ".join(models), "reason": _reason(row)}
        is_for_paper = calendar.step.cadence in SLOW_STEPS  # its models run on no finer data
        advice["paper_model"] = papers_model(row["autocorrelation"]) if is_for_paper else ""
        rows.append({"unique_id": name, **row, **advice})
        tick(1 / len(raw))
    return rows


def _recommended(history: History) -> list[list[str]]:
    """For each series, the three models of the default pool that would start with the most weight."""
    step = history.calendar.step
    pool = [e for e in choose_pool(step.cadence, None, ()) if not e.model.needs.unmet(step, history.drivers)]
    weights = np.array([e.prior * (history.readings >= e.model.needs.least(history.calendar)) for e in pool])
    if step.cadence in SLOW_STEPS:
        weights *= prior_multipliers([expert.name for expert in pool], history)
    return [[pool[i].name for i in np.argsort(-own, kind="stable")[:3] if own[i] > 0] for own in weights.T]


def _reason(row: dict[str, Any]) -> str:
    if row["readings"] < 3:
        return "With fewer than three values there is no structure to find."
    if not row["cv"] > 1e-12 and np.isnan(row["autocorrelation"]):
        return "It does not vary, so repeating it is enough."
    sentences = []
    if row["seasons"]:
        sentences.append(f"It repeats itself ({row['seasons']}), which suits models that learn the pattern.")
    elif row["autocorrelation"] >= STRONG:
        sentences.append("Each value follows from the last, so the latest one is a good place to start from.")
    elif row["autocorrelation"] < STRONG:
        sentences.append("One value says little about the next, so averaging beats following the latest.")
    if row["trend"] != "none":
        sentences.append(
            f"It is {row['trend']} by {abs(row['trend_percent']):.2g}% a year, which trees on drivers "
            "(rf, vr-sa) cannot carry on."
        )
    if row["level_shifts"]:
        sentences.append("Its level has shifted, so older values count for less.")
    if row["readings"] < _FEW:
        sentences.append(f"With {row['readings']} values, all this is only a hint.")
    return " ".join(sentences)


def _doubts(table: pd.DataFrame) -> list[str]:
    notes, few = [], table[table["readings"].between(3, _FEW - 1)]
    if len(none := table.loc[table["readings"] < 3, "unique_id"]):
        notes.append(f"{listed(none)}: fewer than three values, so there is no structure to find.")
    if len(few):
        width = (few["autocorrelation_hi"] - few["autocorrelation_lo"]).dropna()
        how = (
            f" The 95% range of the autocorrelation is typically {width.median():.1f} wide, on a scale of 2."
            if len(width)
            else ""
        )
        notes.append(
            f"{listed(few['unique_id'])}: under {_FEW} values, so the indicators are uncertain.{how}"
        )
    return notes
