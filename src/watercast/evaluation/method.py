"""The settings of the whole method, checked against the data."""

import os
from dataclasses import dataclass
from typing import Self

from watercast.days_off import DaysOff
from watercast.errors import InputError, require_extra
from watercast.evaluation.horizon import Length
from watercast.forecasters import NAIVE, Expert, choose_pool
from watercast.forecasters.base import SLOW_STEPS
from watercast.grid import DAY
from watercast.options.pipeline import CalendarOptions, MethodOptions
from watercast.panel import Panel


@dataclass(frozen=True)
class Method:
    """Everything but the data and the origins."""

    horizon: Length
    pool: tuple[Expert, ...]
    days_off: DaysOff
    window: Length | None = None  # None for an expanding window
    jobs: int = 1
    choose: str | None = None  # "best" or "consistent"; None to blend
    steered: bool = False
    scheduler: str | None = None  # the address of a Dask cluster

    @classmethod
    def of(cls, panel: Panel, calendar: CalendarOptions, options: MethodOptions) -> Self:
        """Check and read the options."""
        grid, choose = panel.grid, options.choose and options.choose.lower()
        if choose not in (None, "best", "consistent"):
            raise InputError(f'--choose: "{options.choose}" is no way to choose. Write best or consistent.')
        horizon, cadence = Length.horizon(options.horizon, grid), grid.step.cadence
        if cadence == "monthly" and horizon.span.seconds > 750 * DAY:
            cadence = (
                "annual"  # years ahead, growth matters most, and the direct models have seen none so long
            )
        pool = choose_pool(cadence, options.preset, options.models)
        if not options.models:  # a preset holds what suits the data; a named model is told why it does not
            pool = tuple(e for e in pool if not e.model.needs.unmet(grid.step, panel.covariates))
        for expert in pool:
            require_extra(expert.model.needs.extra, f"The model {expert.name}")
        return cls(
            horizon,
            pool,
            DaysOff.of(calendar),
            Length.parse(options.window, "--window", grid) if options.window else None,
            workers(options.jobs),
            choose,
            grid.step.cadence in SLOW_STEPS and not (options.models or options.fixed_pool),
            options.scheduler,
        )

    @property
    def experts(self) -> tuple[Expert, ...]:
        """The pool, beginning with the naive forecast, which is always run as the yardstick."""
        return self.pool if self.pool[0].name == NAIVE.name else (NAIVE, *self.pool)


def workers(jobs: str | None) -> int:
    """The number of workers that `--jobs` asks for; by default, the cores that this process may use."""
    if jobs is not None and not (jobs.isdecimal() and int(jobs) > 0):
        raise InputError(f'--jobs: "{jobs}" is not a number of workers. Give 1 or more.')
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(jobs or cores or 1)
