"""The arguments of each verb: its positional ones, and the groups of options that it takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from watercast.options.alerts import AlertOptions
from watercast.options.combining import CombineOptions
from watercast.options.exports import ExportOptions, GroupOptions
from watercast.options.kinds import FilePath, Label, Source
from watercast.options.output import OutputOptions, RunOptions
from watercast.options.pipeline import (
    BacktestOptions,
    CalendarOptions,
    CleaningOptions,
    MethodOptions,
    OriginOptions,
)
from watercast.options.planning import PlanOptions
from watercast.options.reading import ReadOptions, TableOptions
from watercast.options.scales import DecomposeOptions, ExplainOptions
from watercast.options.store import (
    AcknowledgeOptions,
    AnnounceOptions,
    CloseOptions,
    PeriodOptions,
    PruneOptions,
    UpdateOptions,
)
from watercast.options.workers import WorkerOptions

Data = Source | Sequence[Source]

POSITIONAL_MEANINGS = {
    "data": "a file or a frame, or several that continue one another",
    "store": "the store: one SQLite file, such as city.db",
    "old": "the column or the id, as the store has it",
    "new": "its name from now on; if that has arrived, the two are joined",
}


@dataclass(kw_only=True)
class ForecastOptions(ReadOptions, MethodOptions, OriginOptions, ExportOptions, OutputOptions, RunOptions):
    """Everything about a forecast but its data."""


@dataclass(kw_only=True)
class StoreOptions(ForecastOptions, AlertOptions):
    """Everything about a run on a store but its data."""


@dataclass(repr=False, eq=False)
class DemoArguments(OutputOptions, RunOptions):
    """Of `watercast.demo`."""


@dataclass(repr=False, eq=False)
class InspectArguments(ReadOptions, OutputOptions, RunOptions):
    """Of `watercast.inspect`."""

    data: Data


@dataclass(repr=False, eq=False)
class CleanArguments(ReadOptions, CleaningOptions, OutputOptions, RunOptions):
    """Of `watercast.clean`."""

    data: Data


@dataclass(repr=False, eq=False)
class DiagnoseArguments(ReadOptions, CalendarOptions, WorkerOptions, OutputOptions, RunOptions):
    """Of `watercast.diagnose`."""

    data: Data


@dataclass(repr=False, eq=False)
class DecomposeArguments(ReadOptions, DecomposeOptions, OutputOptions, RunOptions):
    """Of `watercast.decompose`."""

    data: Data


@dataclass(repr=False, eq=False)
class ExplainArguments(ReadOptions, ExplainOptions, OutputOptions, RunOptions):
    """Of `watercast.explain`."""

    data: Data


@dataclass(repr=False, eq=False)
class ForecastArguments(ForecastOptions):
    """Of `watercast.forecast`."""

    data: Data


@dataclass(repr=False, eq=False)
class BacktestArguments(ReadOptions, MethodOptions, BacktestOptions, OutputOptions, RunOptions):
    """Of `watercast.backtest`."""

    data: Data


@dataclass(repr=False, eq=False)
class PlanArguments(ReadOptions, MethodOptions, PlanOptions, OutputOptions, RunOptions):
    """Of `watercast.plan`."""

    data: Data


@dataclass(repr=False, eq=False)
class AlertsArguments(ReadOptions, CalendarOptions, GroupOptions, AlertOptions, OutputOptions, RunOptions):
    """Of `watercast.alerts`."""

    data: Data


@dataclass(repr=False, eq=False)
class AggregateArguments(CombineOptions, TableOptions, OutputOptions, RunOptions):
    """Of `watercast.aggregate`."""

    data: Data


@dataclass(repr=False, eq=False)
class InitArguments(StoreOptions, AnnounceOptions):
    """Of `watercast.init`."""

    store: FilePath
    data: Data


@dataclass(repr=False, eq=False)
class UpdateArguments(UpdateOptions, StoreOptions, AnnounceOptions):
    """Of `watercast.update`."""

    store: FilePath
    data: Data | None = None


@dataclass(repr=False, eq=False)
class UndoArguments:
    """Of `watercast.undo`."""

    store: FilePath


@dataclass(repr=False, eq=False)
class RenameArguments:
    """Of `watercast.rename`."""

    store: FilePath
    old: Label
    new: Label


@dataclass(repr=False, eq=False)
class StatusArguments(OutputOptions, RunOptions):
    """Of `watercast.status`."""

    store: FilePath


@dataclass(repr=False, eq=False)
class AcknowledgeArguments(AcknowledgeOptions, RunOptions):
    """Of `watercast.acknowledge`."""

    store: FilePath


@dataclass(repr=False, eq=False)
class CloseArguments(CloseOptions, RunOptions):
    """Of `watercast.close`."""

    store: FilePath


@dataclass(repr=False, eq=False)
class ExportArguments(PeriodOptions, OutputOptions, RunOptions):
    """Of `watercast.export`."""

    store: FilePath


@dataclass(repr=False, eq=False)
class PruneArguments(PruneOptions, RunOptions):
    """Of `watercast.prune`."""

    store: FilePath


@dataclass(repr=False, eq=False)
class NoArguments:
    """Of a verb that takes nothing."""


@dataclass(frozen=True)
class Verb:
    """A verb, as `watercast --help` lists it."""

    arguments: type
    purpose: str
    writes: str = ""  # the main files of --out


_STORE_RUN_FILES = "forecast.csv, weights.csv, alerts.csv, new_alerts.csv, night_flow.csv"

VERBS = {
    "demo": Verb(
        DemoArguments, "forecast ten real districts, and print the equivalent command", "the forecast"
    ),
    "inspect": Verb(
        InspectArguments, "show what was understood of a file", "readings.csv, series.csv, skipped.csv"
    ),
    "clean": Verb(CleanArguments, "flag meter faults and fill gaps", "clean.csv"),
    "diagnose": Verb(DiagnoseArguments, "describe each series' structure", "structure.csv"),
    "decompose": Verb(DecomposeArguments, "split series by time scale", "components.csv"),
    "explain": Verb(
        ExplainArguments, "show which drivers matter at which time scale", "scores.csv, importance.csv"
    ),
    "forecast": Verb(ForecastArguments, "forecast, with intervals", "forecast.csv, weights.csv"),
    "backtest": Verb(BacktestArguments, "forecast the past and score it", "backtest.csv, scores.csv"),
    "plan": Verb(PlanArguments, "forecast under scenarios, against capacity", "plan.csv, its reasoning"),
    "alerts": Verb(
        AlertsArguments, "find bursts, rising night flows and faulty meters", "alerts.csv, night_flow.csv"
    ),
    "aggregate": Verb(
        AggregateArguments, "combine forecasts made elsewhere", "forecast.csv, weights.csv, scores.csv"
    ),
    "init": Verb(InitArguments, "start a store, and issue its first forecast", _STORE_RUN_FILES),
    "update": Verb(
        UpdateArguments,
        "add new readings or weather to a store, forecast, and raise alerts",
        _STORE_RUN_FILES,
    ),
    "undo": Verb(UndoArguments, "take back a store's last update, whole"),
    "rename": Verb(RenameArguments, "continue a store's series under a new name"),
    "status": Verb(
        StatusArguments, "show a store's alerts, and how its forecasts turned out", "status.csv, alerts.csv"
    ),
    "acknowledge": Verb(AcknowledgeArguments, "record who has seen an alert, its cause and a note"),
    "close": Verb(CloseArguments, "close open alerts, accepting the new level"),
    "export": Verb(
        ExportArguments,
        "write out a store's readings and issued forecasts",
        "observations.csv, issued.csv, the rest",
    ),
    "prune": Verb(PruneArguments, "drop a store's old per-model detail"),
    "models": Verb(NoArguments, "list the models and presets"),
}
