"""Forecasts of water demand, sewer inflow and river flow from the files you already have."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from watercast.errors import InputError

if TYPE_CHECKING:
    from watercast.workflows.alerts import alerts
    from watercast.workflows.backtest import backtest
    from watercast.workflows.clean import clean
    from watercast.workflows.combine import combine
    from watercast.workflows.decompose import decompose
    from watercast.workflows.demo import demo
    from watercast.workflows.diagnose import diagnose
    from watercast.workflows.explain import explain
    from watercast.workflows.forecast import forecast
    from watercast.workflows.inspect import inspect
    from watercast.workflows.models import models
    from watercast.workflows.plan import plan

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "alerts",
    "backtest",
    "clean",
    "combine",
    "decompose",
    "demo",
    "diagnose",
    "explain",
    "forecast",
    "inspect",
    "models",
    "plan",
]

# A subpackage takes its name here when it is first imported, and this one would hide the verb.
import_module("watercast.combine")
del globals()["combine"]


def __getattr__(name: str) -> Any:
    """Import a verb when it is first used, so that `watercast --help` never waits for pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'watercast' has no attribute {name!r}")
    return getattr(import_module(f"watercast.workflows.{name}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
