"""Forecasts of water demand, sewer inflow and river flow from the files you already have."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from watercast.core.errors import InputError

if TYPE_CHECKING:
    from watercast.contract.checks import ModelCheckError
    from watercast.workflows.acknowledge import Acknowledging, acknowledge
    from watercast.workflows.aggregate import Aggregate, aggregate
    from watercast.workflows.alerts import Alerts, alerts
    from watercast.workflows.backtest import Backtest, backtest
    from watercast.workflows.check_model import check_model
    from watercast.workflows.clean import Cleaning, clean
    from watercast.workflows.close import Closing, close
    from watercast.workflows.decompose import Decomposition, decompose
    from watercast.workflows.demo import demo
    from watercast.workflows.diagnose import Diagnosis, diagnose
    from watercast.workflows.explain import Explanation, explain
    from watercast.workflows.export import Export, export
    from watercast.workflows.forecast import Forecast, forecast
    from watercast.workflows.forecaster import Forecaster
    from watercast.workflows.init import init
    from watercast.workflows.inspect import Inspection, inspect
    from watercast.workflows.models import models
    from watercast.workflows.plan import Plan, plan
    from watercast.workflows.prune import Pruning, prune
    from watercast.workflows.rename import Renaming, rename
    from watercast.workflows.result import Result
    from watercast.workflows.status import Status, status
    from watercast.workflows.undo import Undoing, undo
    from watercast.workflows.update import Update, update

__version__ = "0.1.0"
__all__ = [
    "Acknowledging",
    "Aggregate",
    "Alerts",
    "Backtest",
    "Cleaning",
    "Closing",
    "Decomposition",
    "Diagnosis",
    "Explanation",
    "Export",
    "Forecast",
    "Forecaster",
    "InputError",
    "Inspection",
    "ModelCheckError",
    "Plan",
    "Pruning",
    "Renaming",
    "Result",
    "Status",
    "Undoing",
    "Update",
    "acknowledge",
    "aggregate",
    "alerts",
    "backtest",
    "check_model",
    "clean",
    "close",
    "decompose",
    "demo",
    "diagnose",
    "explain",
    "export",
    "forecast",
    "init",
    "inspect",
    "models",
    "plan",
    "prune",
    "rename",
    "status",
    "undo",
    "update",
]
# Each function is in `workflows`, in the module of its own name.
_CLASS_MODULES = {
    "Acknowledging": "workflows.acknowledge",
    "Aggregate": "workflows.aggregate",
    "Alerts": "workflows.alerts",
    "Backtest": "workflows.backtest",
    "Cleaning": "workflows.clean",
    "Closing": "workflows.close",
    "Decomposition": "workflows.decompose",
    "Diagnosis": "workflows.diagnose",
    "Explanation": "workflows.explain",
    "Export": "workflows.export",
    "Forecast": "workflows.forecast",
    "Forecaster": "workflows.forecaster",
    "Inspection": "workflows.inspect",
    "Plan": "workflows.plan",
    "Pruning": "workflows.prune",
    "Renaming": "workflows.rename",
    "Result": "workflows.result",
    "Status": "workflows.status",
    "Undoing": "workflows.undo",
    "Update": "workflows.update",
    "ModelCheckError": "contract.checks",
}


def _imported(name: str) -> Any:
    """Import a verb when it is first used, so that `watercast --help` never waits for pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'watercast' has no attribute {name!r}")
    module = _CLASS_MODULES.get(name, f"workflows.{name}")
    return getattr(import_module(f"watercast.{module}"), name)


if not TYPE_CHECKING:  # a type checker that saw it would accept any name, such as `watercast.forcast`
    __getattr__ = _imported


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
