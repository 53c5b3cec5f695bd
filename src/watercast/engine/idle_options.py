"""Options of the calendar and the method that have nothing to act on; see `io.idle_options`."""

from collections.abc import Iterator

from watercast.core.panel import Panel
from watercast.forecasters.base import SLOW_STEPS
from watercast.io.idle_options import no_effect
from watercast.options.combining import WeightOptions
from watercast.options.command import flag
from watercast.options.declare import options_of
from watercast.options.pipeline import CalendarOptions, MethodOptions


def idle_calendar(panel: Panel, options: CalendarOptions) -> Iterator[str]:
    """Days off show only at steps under a week."""
    step = panel.grid.step
    for name in ("holidays", "extra_holiday"):
        if getattr(options, name) and step.cadence in SLOW_STEPS:
            yield no_effect(flag(name), f"single days do not show at a step of {step}")


def idle_method(options: MethodOptions, models: int, steerable: bool) -> Iterator[str]:
    """For a pool of so many `models`, whose weights a series' structure would tilt if it is `steerable`."""
    of_weights = options_of(WeightOptions)
    for name in ("choose", "select", "skip_week", *of_weights):
        if getattr(options, name) and models == 1:
            yield no_effect(flag(name), "the pool has one model, so there are no weights to learn")
        elif getattr(options, name) and options.choose and name in of_weights:
            yield no_effect(flag(name), "--choose takes one model, so nothing is blended")
    if options.fixed_pool and not steerable:
        yield no_effect("--fixed-pool", "only the annual pool's weights are tilted, and not for plain BOA")
