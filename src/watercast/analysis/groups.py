"""Groups of series: totals, and districts whose flow is what enters less what leaves."""

from collections.abc import Sequence
from dataclasses import dataclass

from watercast.analysis.total_column import find_total_row
from watercast.core.errors import InputError, Location, mention
from watercast.core.panel import Panel
from watercast.core.units import conversion
from watercast.io.names import find, folded, matches, tidy
from watercast.options.assignments import NamedList

_MINUS_SIGNS = ("-", "\N{MINUS SIGN}", "\N{EN DASH}")  # word processors turn the first into the others


@dataclass(frozen=True)
class Group:
    """A sum of series, in the unit of the first. The factor of a series that is subtracted is negative."""

    name: str
    rows: tuple[int, ...]
    factors: tuple[float, ...]
    is_everything: bool = False  # whether it was given as "all"
    left_out: int | None = None  # a row that "all" does not take, as it is the sum of the others already

    @property
    def subtracts(self) -> bool:
        """Whether some water is metered on its way out."""
        return min(self.factors) < 0


def resolve_groups(given: Sequence[NamedList], panel: Panel, origin: int) -> tuple[Group, ...]:
    """The groups that the option names, checked against the readings before the position `origin`."""
    names, groups = list(panel.ids), []
    for group in given:
        name = tidy(group.name)
        if folded(name) in map(folded, names):
            problem = f'there is already a series or a group "{name}".'
            raise InputError(problem, "Rename the group.", option="group")
        groups.append(_group(name, group.members, panel, origin))
        names.append(name)
    return tuple(groups)


def split_sign(member: str, names: Sequence[str]) -> tuple[int, str]:
    """1 or -1, and the member without its sign. A sign that begins a series' own name is no sign."""
    if member.startswith(("+", *_MINUS_SIGNS)) and not matches(member, names):
        return 1 if member.startswith("+") else -1, member[1:].strip()
    return 1, member


def _group(name: str, members: Sequence[str], panel: Panel, origin: int) -> Group:
    place = Location(place=f'"{name}"', option="group")
    everything = list(map(folded, members)) == ["all"] and not matches("all", panel.ids)
    total = find_total_row(panel, origin) if everything else None
    if everything:
        signed_rows = [(1, row) for row in range(len(panel.ids)) if row != total]
    else:
        signed_names = (split_sign(member, panel.ids) for member in members)
        signed_rows = [(sign, find(each, panel.ids, place, "series")) for sign, each in signed_names]

    _, first = signed_rows[0]
    factors: dict[int, float] = {}
    for sign, row in signed_rows:
        if row in factors:
            raise InputError(f'"{panel.ids[row]}" is listed twice.', "List it once.", at=place)
        if (factor := conversion(panel.units[row], panel.units[first])) is None:
            one, other = (f'"{panel.ids[i]}" ({panel.units[i] or "no unit"})' for i in (first, row))
            raise InputError(
                f"{one} and {other} cannot be added.",
                f"Leave one out, or give a missing unit with {mention('unit')}.",
                at=place,
            )
        factors[row] = sign * factor
    return Group(name, tuple(factors), tuple(factors.values()), everything, total)
