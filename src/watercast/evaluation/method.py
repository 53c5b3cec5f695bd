"""The settings of the whole method, checked against the data."""

import os
from dataclasses import dataclass
from typing import Self

from watercast.days_off import DaysOff
from watercast.errors import InputError
from watercast.evaluation.horizon import Length
from watercast.forecasters import NAIVE, Expert, choose_pool
from watercast.grid import Grid
from watercast.options.pipeline import CalendarOptions, MethodOptions


@dataclass(frozen=True)
class Method:
    """Everything but the data and the origins."""

    horizon: Length
    pool: tuple[Expert, ...]
    days_off: DaysOff
    window: Length | None = None  # None for an expanding window
    jobs: int = 1

    @classmethod
    def of(cls, grid: Grid, calendar: CalendarOptions, options: MethodOptions) -> Self:
        """Check and read the options."""
        if options.jobs is not None and not (options.jobs.isdecimal() and int(options.jobs) > 0):
            raise InputError(f'--jobs: "{options.jobs}" is not a number of workers. Give 1 or more.')
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cls(
            Length.horizon(options.horizon, grid),
            choose_pool(options.preset, options.models),
            DaysOff.of(calendar),
            Length.parse(options.window, "--window", grid) if options.window else None,
            int(options.jobs or cores or 1),
        )

    @property
    def experts(self) -> tuple[Expert, ...]:
        """The pool, after the naive forecast, which is always run as the yardstick."""
        return (NAIVE, *(expert for expert in self.pool if expert is not NAIVE))
