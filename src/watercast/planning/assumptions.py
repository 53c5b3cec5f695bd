"""What the planner states, in place of what the models would assume.

A stated growth or use per head replaces the median. The range keeps its width in proportion, since stating
a rate does not make it certain. A new load is taken as known, and adds to every quantile alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from watercast.core.arrays import Floats, fillna, last_true, safe_divide
from watercast.core.errors import InputError, mention, suggestion
from watercast.core.panel import Panel
from watercast.core.units import conversion
from watercast.core.words import number
from watercast.io import Reading
from watercast.io.names import matches
from watercast.options.planning import PlanOptions
from watercast.options.statements import Statement
from watercast.planning.baseline import PlanBaseline
from watercast.planning.heads import Heads, shown_per_head
from watercast.uncertainty import Distribution

_LEAP = 3  # times the latest use per head: a target further off than this is in another unit


@dataclass(frozen=True)
class Assumptions:
    """Arrays are (series, horizon)."""

    volume: Floats  # that follows from a stated growth; NaN where there is none
    per_head: Floats  # likewise, from a stated trend or target
    new_load: Floats
    sentences: list[list[str]]  # for each series, what was stated

    @classmethod
    def of(cls, options: PlanOptions, data: Reading, heads: Heads | None, horizon: int) -> Self:
        """Check the statements against the data, and work out what each means year by year."""
        panel = data.panel
        shape, baseline = (len(panel.ids), horizon), PlanBaseline.of(panel.kept, panel.grid, horizon)
        found = cls(np.full(shape, np.nan), np.full(shape, np.nan), np.zeros(shape), [[] for _ in panel.ids])
        for row, (option, statement) in _path_statements(options, data).items():
            if option == "growth":
                found.volume[row] = baseline.grown(np.array([statement.amount / 100]))[row]
                found.sentences[row].append(f"The volume changes by {statement.amount:+g}% a year.")
            else:
                found.per_head[row], sentence = _per_head_path(statement, heads, row, horizon)
                found.sentences[row].append(sentence)

        years = panel.grid.times(panel.length + np.arange(horizon)).year
        for named_row, statement in _with_rows(options, "new_load", data):
            row = named_row or 0
            amount = _new_load(statement, panel, row)
            found.new_load[row] += amount * (years >= statement.year)
            size = f"{number(abs(amount))} {panel.units[row]}".strip()
            change = "is added" if amount > 0 else "is taken off"
            found.sentences[row].append(f"A load of {size} {change} from {statement.year}.")
        return found

    def with_stated_growth(self, volume: Distribution, population: Floats | None) -> Distribution:
        """The models' `volume`, scaled to the stated path wherever there is one."""
        stated = self.volume if population is None else fillna(self.volume, self.per_head * population)
        factor = safe_divide(stated, volume.median)
        scaled = volume.through(lambda values: values * fillna(factor, 1.0))
        shift = np.where(np.isnan(factor), fillna(stated - volume.median, 0.0), 0)  # from a median of zero
        return scaled.through(lambda values: values + shift)

    def with_new_loads(self, volume: Distribution) -> Distribution:
        """`volume` and the new loads. One that is taken off cannot make it negative."""
        floor = np.where(self.new_load < 0, 0, -np.inf)
        return volume.through(lambda values: values + self.new_load).within(floor, np.inf)


def _with_rows(options: PlanOptions, option: str, data: Reading) -> Iterator[tuple[int | None, Statement]]:
    """An option's statements, each with its region's row, or None if it names no region.

    One for a region that is in the file, but was not selected, is passed over.
    """
    regions = [one.id for one in data.series]
    named = {each.region for each in (*options.growth, *options.per_head, *options.new_load)} - {""}
    if regions == [""] and len(named) == 1 and not data.unselected:
        regions = list(named)  # data that does not name its one region answers to any name
    known = [region or name for region, name in zip(regions, data.panel.ids, strict=True)]
    unselected = [name for one in data.unselected for name in (one.id, one.name)]
    for statement in getattr(options, option):
        if not (name := statement.region):
            yield None, statement
        elif len(rows := matches(name, data.panel.ids) or matches(name, regions)) == 1:
            yield rows[0], statement
        elif not matches(name, unselected):
            raise InputError(f'there is no region "{name}".', suggestion(name, known), option=option)


def _path_statements(options: PlanOptions, data: Reading) -> dict[int, tuple[str, Statement]]:
    """By row, the option that sets its path, and its value. One for a region overrides one for all."""
    by_row: dict[int | None, tuple[str, Statement]] = {}
    for option in ("growth", "per_head"):
        for row, statement in _with_rows(options, option, data):
            if row in by_row:
                earlier_option, earlier = by_row[row]
                raise InputError(
                    f"{mention(earlier_option, str(earlier))} and {mention(option, str(statement))} each set "
                    "the same path.",
                    "Give one of them.",
                )
            by_row[row] = option, statement
    chosen = {row: by_row.get(row, by_row.get(None)) for row in range(len(data.series))}
    return {row: each for row, each in chosen.items() if each and np.isfinite(data.panel.kept[row]).any()}


def _per_head_path(statement: Statement, heads: Heads | None, row: int, horizon: int) -> tuple[Floats, str]:
    """One series' use per head, (horizon,), and a sentence. A target is neared steadily, and held."""
    if heads is None:
        remedy = (
            f"Add {mention('target')} or {mention('covariates')}, and {mention('population')} if need be."
        )
        raise InputError("the data has no population.", remedy, option="per_head")
    panel, past = heads.panel, heads.past_per_head[[row]]
    baseline = PlanBaseline.of(past, panel.grid, horizon)
    if not (latest := baseline.level[0]) > 0:
        remedy = "Give its population, or name the regions that the assumption is for."
        raise InputError(f'"{panel.ids[row]}" has no use per head to start from.', remedy, option="per_head")
    if not statement.year:
        path = baseline.grown(np.array([statement.amount / 100]))[0]
        return path, f"Use per head changes by {statement.amount:+g}% a year."

    _refuse_past_year(statement, panel, "per_head")
    factor, unit = shown_per_head(panel.units[row], heads.covariate)
    if statement.unit == "%":
        ratio = 1 + statement.amount / 100
    else:
        ratio = _in_unit(statement, panel.units[row], "per_head") / latest
        if not 1 / _LEAP < ratio < _LEAP:
            raise InputError(
                f'"{statement}" is {ratio:.3g} times the latest use per head of "{panel.ids[row]}", '
                f"{number(factor * latest)} {unit}.",
                'Check its unit, as in "130 L/d by 2040", and that of the population. Or give the change, '
                'as in "-20% by 2040".',
                option="per_head",
            )
    last_year = panel.times[last_true(np.isfinite(past))[0, -1]].year
    progress = np.minimum(baseline.years_before[0] / (statement.year - last_year), 1)
    target = f"{number(factor * latest * ratio)} {unit}"
    return baseline.values[0] * ratio**progress, f"Use reaches {target} in {statement.year}, and stays there."


def _new_load(statement: Statement, panel: Panel, row: int) -> float:
    """The load, in the unit of its series."""
    if not statement.region and len(panel.ids) > 1:
        remedy = f'Name its region, as in "{panel.ids[0]}={statement}".'
        raise InputError(f'"{statement}" is for no region.', remedy, option="new_load")
    _refuse_past_year(statement, panel, "new_load")
    return _in_unit(statement, panel.units[row], "new_load")


def _refuse_past_year(statement: Statement, panel: Panel, option: str) -> None:
    """A load may start in a year whose readings are not yet complete. A target needs a later year."""
    last_read, first_planned = panel.times[-1].year, panel.grid.time(panel.length).year
    earliest = min(first_planned, last_read + 1) if option == "new_load" else last_read + 1
    if statement.year < earliest:
        remedy = f"Give a year after {last_read}."
        raise InputError(f"the readings already include {statement.year}.", remedy, option=option)


def _in_unit(statement: Statement, unit: str, option: str) -> float:
    factor = conversion(statement.unit, unit) if statement.unit else 1.0
    if factor is None:
        problem = f'"{statement.unit}" cannot be converted to the data\'s unit'
        if unit:
            raise InputError(f'{problem}, "{unit}".', "Give the amount in that unit.", option=option)
        raise InputError(f"{problem}, as it names none.", f"Add {mention('unit')}.", option=option)
    return statement.amount * factor
