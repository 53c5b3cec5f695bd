"""What is watched, and how closely: the series and the groups, with the user's settings for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from watercast.analysis.groups import Group, resolve_groups
from watercast.core.arrays import Floats
from watercast.core.errors import InputError, mention
from watercast.core.panel import GROUP, Panel
from watercast.core.units import conversion
from watercast.io.names import find
from watercast.monitoring.settings import Sensitivity
from watercast.options.alerts import DRAINAGE, SUPPLY, WatchOptions
from watercast.options.assignments import NamedAmount, NamedList

_MOST_FALSE_ALERTS = 10  # a month: beyond one in three days, a past peak no longer marks a rare event


@dataclass(frozen=True, eq=False)
class Watchlist:
    """Rows count the meters, and then the groups. Every meter is watched for faults."""

    meters: Panel
    groups: tuple[Group, ...]
    panel: Panel  # the meters and the groups
    districts: tuple[int, ...]  # the rows that are watched for changes of flow
    sensitivity: Sensitivity
    system: str | None  # SUPPLY or DRAINAGE, if the user has said which

    @classmethod
    def of(cls, meters: Panel, options: WatchOptions | None = None, groups: Sequence[NamedList] = ()) -> Self:
        """Check the options against the readings.

        The meters of a group with a minus sign lie on a district's boundary. Water that only passes through
        moves them all, so they are no districts themselves. Nor is the total of "all", which would only
        repeat its members' alerts. The option `watch` overrides both.
        """
        options = options or WatchOptions()
        resolved = resolve_groups(groups, meters, meters.length)
        panel = _with_groups(meters, resolved)
        if options.watch:
            districts = {_row(name, panel, "watch") for name in options.watch}
        else:
            boundary = {row for group in resolved if group.subtracts for row in group.rows}
            everything = {row for row, group in enumerate(resolved, len(meters.ids)) if group.is_everything}
            districts = set(range(len(panel.ids))) - boundary - everything
        if options.system not in (None, SUPPLY, DRAINAGE):
            remedy = f"Give {SUPPLY}, or {DRAINAGE} for sewers and rivers."
            raise InputError(f'there is no system "{options.system}".', remedy, option="system")
        sensitivity = Sensitivity(_false_alerts(options, panel), *_min_sizes(options, panel))
        return cls(meters, resolved, panel, tuple(sorted(districts)), sensitivity, options.system)

    def neighbourhoods(self) -> Iterator[list[int]]:
        """The districts, in sets whose members are each other's neighbours.

        A total holds its members' water, so it would take their bursts for weather. It stands alone.
        """
        first_group = len(self.meters.ids)
        totals = {row for row, group in enumerate(self.groups, first_group) if not group.subtracts}
        others = [row for row in self.districts if row not in totals]
        count = -(-len(others) // GROUP[self.panel.grid.step.cadence])
        for index in range(count):
            yield others[len(others) * index // count : len(others) * (index + 1) // count]
        yield from ([row] for row in self.districts if row in totals)

    def part(self, rows: list[int]) -> Panel:
        """The panel of some rows."""
        panel = self.panel
        covariates = tuple(covariate.rows(rows) for covariate in panel.covariates)
        ids, units = (tuple(names[row] for row in rows) for names in (panel.ids, panel.units))
        excluded = None if panel.excluded is None else panel.excluded[rows]
        return Panel(ids, panel.values[rows], panel.grid, units, covariates, excluded)


def _with_groups(meters: Panel, groups: Sequence[Group]) -> Panel:
    """A group has no reading while one of its meters has none. It takes the weather of its first."""
    if not groups:
        return meters
    flows = [np.array(group.factors) @ meters.kept[list(group.rows)] for group in groups]
    like = [*range(len(meters.ids)), *(group.rows[0] for group in groups)]
    return replace(
        meters,
        ids=(*meters.ids, *(group.name for group in groups)),
        values=np.vstack([meters.values, *flows]),
        units=tuple(meters.units[row] for row in like),
        covariates=tuple(covariate.rows(like) for covariate in meters.covariates),
        excluded=None if meters.excluded is None else meters.excluded[like],
    )


def _row(name: str, panel: Panel, option: str) -> int:
    return find(name, panel.ids, mention(option), "series or group")


def _by_row(given: Sequence[NamedAmount], panel: Panel, option: str) -> dict[int, NamedAmount]:
    """The amount for each row that has one: its own, or else the one without a name."""
    overall = {row: each for each in given if not each.name for row in range(len(panel.ids))}
    return overall | {_row(each.name, panel, option): each for each in given if each.name}


def _false_alerts(options: WatchOptions, panel: Panel) -> Floats:
    rates = np.ones(len(panel.ids))
    for row, given in _by_row(options.sensitivity, panel, "sensitivity").items():
        if given.unit or given.amount > _MOST_FALSE_ALERTS:
            raise InputError(
                f'"{given.quantity}" is not a number of false alerts a month.',
                f"Give a number up to {_MOST_FALSE_ALERTS}, such as 0.5 for fewer alerts or 2 for more.",
                option="sensitivity",
            )
        rates[row] = given.amount
    return rates


def _min_sizes(options: WatchOptions, panel: Panel) -> tuple[Floats, Floats]:
    """Each row's minimum size in its own unit, and as a share of its usual flow; 0 where none is given."""
    sizes, shares = np.zeros((2, len(panel.ids)))
    for row, given in _by_row(options.min_size, panel, "min_size").items():
        if given.unit == "%":
            shares[row] = given.amount / 100
        elif factor := conversion(given.unit or panel.units[row], panel.units[row]):
            sizes[row] = given.amount * factor
        else:
            raise InputError(
                f'"{given.unit}" does not convert to the unit of "{panel.ids[row]}" '
                f"({panel.units[row] or 'none is known'}).",
                "Give the number alone, in that unit, or a share of the usual flow such as 20%.",
                option="min_size",
            )
    return sizes, shares
