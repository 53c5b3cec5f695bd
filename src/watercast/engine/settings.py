"""The settings of the whole method, checked against the data."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Self

from watercast.core.calendar import Calendar
from watercast.core.days_off import DaysOff
from watercast.core.errors import InputError, mention, require_extra
from watercast.core.grid import Cadence, Span
from watercast.core.panel import Panel
from watercast.engine.combination import CombinationSettings
from watercast.engine.failures import OnError
from watercast.engine.horizon import Length, parse_time
from watercast.engine.idle_options import idle_calendar, idle_method
from watercast.forecasters import NAIVE, Expert, choose_pool
from watercast.forecasters.annual.growth import Growth
from watercast.forecasters.annual.long_range import is_long_range
from watercast.forecasters.neural.chronos import Chronos
from watercast.forecasters.registry import CLIMATOLOGY, family
from watercast.io.idle_options import no_effect
from watercast.io.registers import refuse_registers
from watercast.options.kinds import plain_text
from watercast.options.pipeline import CalendarOptions, MethodOptions
from watercast.transforms.settings import TransformSettings
from watercast.uncertainty.levels import LEVELS, parse_levels, with_default_levels

_FALLBACK_PRIOR = 1e-100  # no record can make up for it, so the model counts only where no other can run
# Of the models for annual and monthly data.
_WITHOUT_DRIVERS = (
    "naive",
    "climatology",
    "profile",
    "drift",
    "trend",
    "long-trend",
    "straight-line",
    "constant-growth",
)


@dataclass(frozen=True)
class PipelineSettings:
    """Everything but the data and the origins."""

    horizon: Length
    pool: tuple[Expert, ...]
    days_off: DaysOff
    window: Length | None = None  # None for an expanding window
    jobs: int = 1
    combination: CombinationSettings = field(default_factory=CombinationSettings)
    transforms: TransformSettings = field(default_factory=TransformSettings)
    steered: bool = False  # whether each series' structure scales the experts' starting weights
    scheduler: str | None = None  # the address of a Dask cluster
    skipped: tuple[int, ...] = ()  # positions whose outcomes do not teach the weights
    cleaning: bool = True  # whether faults are looked for; gaps are always filled
    levels: tuple[float, ...] = LEVELS  # of the intervals in the tables, in per cent
    on_error: OnError = "skip"  # whether a model's error leaves the model out, or stops the run
    notes: tuple[str, ...] = ()  # on options, or parts of a preset, that had no effect

    @classmethod
    def of(cls, panel: Panel, options: MethodOptions, scenarios: bool = False) -> Self:
        """Check and read the options. Under `scenarios`, a preset keeps the models that follow drivers."""
        refuse_registers(panel)
        grid, preset = panel.grid, (options.preset or "").lower()
        combination = _combination(options, grid.step)
        horizon = Length.horizon(options.horizon, grid)
        pool, notes = _pool(panel, options, horizon, scenarios)
        pool = _weighted_for(combination, pool)
        if is_long_range(grid.step, horizon.slots):
            combination = combination.for_years_ahead()
        window = Length.parse(options.window, "window", grid) if options.window else None

        from_preset = bool(preset) or not options.models
        is_annual_pool = _cadence_of_pool(grid.step, horizon, scenarios) == "annual"
        steerable = is_annual_pool and from_preset and not combination.is_plain_boa
        notes += [*idle_calendar(panel, options), *idle_method(options, len(pool), steerable)]
        if window and window.after(0) >= panel.length:
            notes.append(no_effect("--window", f"the whole history is no longer than {window.span}"))
        return cls(
            horizon=horizon,
            pool=pool,
            days_off=days_off_of(options),
            window=window,
            jobs=workers(options.jobs),
            combination=combination,
            steered=steerable and not options.fixed_pool,
            scheduler=options.scheduler,
            skipped=_weeks(options.skip_week, panel),
            cleaning=not options.no_cleaning,
            levels=parse_levels(options.level),
            on_error=_on_error(options.on_error),
            notes=tuple(notes),
        )

    @property
    def all_levels(self) -> tuple[float, ...]:
        """The levels that were asked for, and the default ones."""
        return with_default_levels(self.levels)

    @property
    def experts(self) -> tuple[Expert, ...]:
        """The pool and the yardsticks, which are always run. The naive forecast comes first.

        Where the season is a year, climatology is the second yardstick.
        """
        names = {expert.name for expert in self.pool}
        first = [] if NAIVE.name in names else [NAIVE]
        last = [CLIMATOLOGY] if self._season_is_year and CLIMATOLOGY.name not in names else []
        return (*first, *self.pool, *last)

    @property
    def fixed_weights(self) -> dict[int, float]:
        """Of the experts that run only where a forecast is issued, by their position among `experts`."""
        return {index: each.fixed_weight for index, each in enumerate(self.experts) if each.fixed_weight}

    @property
    def is_cautious_next_year(self) -> bool:
        """Whether annual weights at the first lead fall back on `naive`, which must be a full member."""
        first, combination = self.experts[0], self.combination
        has_naive = first.name == NAIVE.name and first in self.pool and first.prior > _FALLBACK_PRIOR
        is_annual = self.horizon.grid.step.cadence == "annual"
        return has_naive and is_annual and combination.by_horizon and not combination.choose

    @cached_property
    def _season_is_year(self) -> bool:
        calendar = Calendar.of(self.horizon.grid, 1, DaysOff())
        return not calendar.daily and calendar.season > 1


def days_off_of(options: CalendarOptions) -> DaysOff:
    """Check and read the calendar's options."""
    return DaysOff.of(options.holidays, options.extra_holiday)


def _combination(options: MethodOptions, step: Span) -> CombinationSettings:
    """One model, a subset or all. The paper blends by plain BOA, and for sub-daily data only a subset."""
    choose = options.choose and options.choose.lower()
    if choose not in (None, "best", "consistent"):
        raise InputError(
            f'"{options.choose}" is no way to choose.', "Write best or consistent.", option="choose"
        )
    if choose and options.select:
        problem = f"{mention('choose')} takes one model and {mention('select')} blends several."
        raise InputError(problem, "Give one of them.")
    is_paper = (options.preset or "").lower() == "paper"
    weighting = CombinationSettings.of(options, default="boa" if is_paper else "performance")
    selects_as_paper = is_paper and step.cadence == "sub-daily" and not choose
    return replace(weighting, choose=choose, select=options.select or selects_as_paper)


def _on_error(given: str | None) -> OnError:
    if given not in (None, "skip", "raise"):
        raise InputError(f'"{given}" is neither skip nor raise.', "Write one of them.", option="on_error")
    return "raise" if given == "raise" else "skip"


def _pool(
    panel: Panel, options: MethodOptions, horizon: Length, scenarios: bool
) -> tuple[tuple[Expert, ...], list[str]]:
    """The models to run, each of which is installed, and notes on those of a preset that are absent."""
    preset, cadence = (options.preset or "").lower(), _cadence_of_pool(panel.grid.step, horizon, scenarios)
    pool = choose_pool(cadence, options.preset, options.models)
    from_preset = bool(preset) or not options.models
    notes: list[str] = []
    if from_preset:  # a preset holds what suits the data; a named model is told why it does not
        pool, notes = _suited(pool, panel, preset)
    if from_preset and any(covariate.known_ahead for covariate in panel.covariates):
        # It would hold back a part of any change that the drivers foretell. It still runs as a yardstick.
        pool = tuple(expert for expert in pool if expert.own or expert.name != CLIMATOLOGY.name)
    if scenarios:
        pool = _following_drivers(pool, from_preset)
    if options.chronos:
        pool = _with_source(pool, options.chronos)
    if preset:
        require_extra(mention("preset", preset), *(e.model.needs.extra for e in pool if not e.own))
    for expert in pool:
        require_extra(f"The model {expert.name}", expert.model.needs.extra)
    return pool, notes


def _cadence_of_pool(step: Span, horizon: Length, scenarios: bool) -> Cadence:
    return "annual" if scenarios or is_long_range(step, horizon.slots) else step.cadence


def _suited(pool: tuple[Expert, ...], panel: Panel, preset: str) -> tuple[tuple[Expert, ...], list[str]]:
    """The models of a preset that can run on this data. The paper's are few, so each absence is named."""
    unmet = {e.name: e.model.needs.unmet(panel.grid.step, panel.covariates) for e in pool if not e.own}
    suited = tuple(expert for expert in pool if not unmet.get(expert.name))
    if preset != "paper":
        return suited, []
    if [expert.name for expert in suited if not expert.own] == [NAIVE.name]:
        raise InputError(
            f"{mention('preset', 'paper')}: at a step of {panel.grid.step} its models are regressions on "
            "drivers, and the data has none.\n",
            f"Add drivers with {mention('target')} or {mention('covariates')}, or drop {mention('preset')}.",
        )
    return suited, [f"--preset paper goes without {name}: {why}." for name, why in unmet.items() if why]


def _following_drivers(pool: tuple[Expert, ...], from_preset: bool) -> tuple[Expert, ...]:
    """The pool under scenarios. A model that ignores the drivers would pull them all to one answer."""
    following = [e for e in pool if e.own or e.model.needs.drivers or isinstance(e.model, Growth)]
    if from_preset:
        return (replace(NAIVE, prior=_FALLBACK_PRIOR), *following)
    if all(family(expert.name) in _WITHOUT_DRIVERS and not expert.own for expert in pool):
        raise InputError(
            f"{mention('scenarios')} would have no effect, as none of these {mention('models')} "
            "uses the drivers.\n",
            f"Add one that does, such as growth or per-head, or drop {mention('models')}.",
        )
    return pool


def _weighted_for(combination: CombinationSettings, pool: tuple[Expert, ...]) -> tuple[Expert, ...]:
    """The pool without the weights that this way of combining has no place for.

    Plain BOA, a choice and a selection judge every model by its past, so no weight is fixed. Plain BOA also
    favours no model at the start, though one that is only a fallback stays so.
    """
    if combination.is_plain_boa or combination.choose or combination.select:
        pool = tuple(replace(expert, fixed_weight=0) for expert in pool)
    if combination.is_plain_boa:
        pool = tuple(e if e.prior == _FALLBACK_PRIOR else replace(e, prior=Expert.prior) for e in pool)
    return pool


def _with_source(pool: tuple[Expert, ...], source: str) -> tuple[Expert, ...]:
    if not any(isinstance(expert.model, Chronos) for expert in pool):
        remedy = f"Add {mention('preset', 'best')}, or name it in {mention('models')}."
        raise InputError("this pool has no Chronos-2.", remedy, option="chronos")
    return tuple(
        replace(e, model=replace(e.model, source=source)) if isinstance(e.model, Chronos) else e for e in pool
    )


def _weeks(starts: Sequence[str | date], panel: Panel) -> tuple[int, ...]:
    week = Length(Span(7, "day"), panel.grid)
    positions: list[int] = []
    for start in starts:
        first = parse_time(start, "skip_week", panel.grid)
        if not (inside := range(max(first, 0), min(week.after(first), panel.length))):
            raise InputError(
                f"the week from {plain_text(start)} is outside the data.",
                "Check the date.",
                option="skip_week",
            )
        positions += inside
    return tuple(positions)


def workers(jobs: int | None) -> int:
    """The number of workers that `jobs` asks for; by default, the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return jobs or cores or 1
