"""What each column is for: known ahead, rain, or a volume."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from watercast.core.errors import InputError, mention
from watercast.core.grid import DAY, Grid
from watercast.core.panel import Covariate
from watercast.io.log import quoted
from watercast.io.names import find, folded, matches, stem, stems, unit_in
from watercast.io.quantities import How, in_unit, is_rain, is_volume, named_rain
from watercast.io.selection import Series
from watercast.io.tables.numbers import Variable
from watercast.options.reading import ReadOptions

_PEOPLE = re.compile(
    r"population|(?<![a-z])pop(?![a-z])|people|residents|inhabitants|einwohner|bevölkerung|popolazione|abitanti"
    r"|población|habitantes|habitants|inwoners|인구|人口"
)
_PART = re.compile(r"densit|dichte|active|growth|rate|share|%|(?<![a-z])per(?![a-z])|밀도|경제활동|密度")


@dataclass(frozen=True, eq=False)
class Roles:
    """What the user said of the columns, and what they are otherwise taken to be.

    A covariate may come in several files. It is known by its first header, and judged by all of them.
    """

    covariate_of: Mapping[str, str]  # by header
    columns: Mapping[str, Sequence[Variable]]  # by covariate, in the order given
    known_ahead: frozenset[str]
    rain: frozenset[str]
    summed: frozenset[str]  # columns, and series of a long table
    averaged: frozenset[str]
    _how: dict[str, How] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, options: ReadOptions, series: Sequence[Series], tables: Sequence[Sequence[Variable]]
    ) -> "Roles":
        """Match the names in the options to the `series` and to the covariates in each of `tables`."""
        covariate_of, columns = _group_namesakes(tables)
        targets = {one.variable: one.variable for one in series}
        numeric = {**targets, **covariate_of}

        ahead = [n for n in options.known_ahead if folded(n) != "all" or matches(n, list(covariate_of))]
        if ahead and not covariate_of:
            raise InputError(
                f'"{ahead[0]}" is not a covariate, as there are none.\n',
                f"Add {mention('target')} or {mention('covariates')}.",
                option="known_ahead",
            )
        headers = [_population_header(name, list(columns), options.population) for name in ahead]
        known_ahead = _resolved(headers, covariate_of, mention("known_ahead"), "covariate")
        if len(ahead) < len(options.known_ahead):
            known_ahead = frozenset(columns)

        def chosen(wanted: Sequence[str], option: str) -> frozenset[str]:
            by_id = {one.name: one.name for one in series} | numeric
            return _resolved(() if wanted == ("all",) else wanted, by_id, option, "numeric column")

        summed, averaged = chosen(options.sum, mention("sum")), chosen(options.mean, mention("mean"))
        if (both := summed & averaged) or options.sum == options.mean == ("all",):
            raise InputError(
                f"{mention('sum')} and {mention('mean')} both name {quoted(both or ['all'])}.\n",
                "Give one of them.",
            )
        others = {one.name for one in series if not {one.name, one.variable} & (summed | averaged)}
        summed |= others if options.sum == ("all",) else set()
        averaged |= others if options.mean == ("all",) else set()
        rain = _resolved(options.rain, numeric, mention("rain"), "numeric column")
        return cls(covariate_of, columns, known_ahead, rain, summed, averaged)

    def is_known_ahead(self, header: str) -> bool:
        """Whether the future of a covariate may be used."""
        return self.covariate_of[header] in self.known_ahead

    def first_unit(self, header: str) -> str:
        """The unit of a covariate's first column, which those without a unit share."""
        return self.columns[self.covariate_of[header]][0].unit

    def how(self, header: str) -> How:
        """How a covariate's readings combine: one answer, however short or wet one of its files is."""
        name = self.covariate_of[header]
        if name not in self._how:
            columns = self.columns[name]
            unit = next((column.unit for column in columns if column.unit), "")
            whole = Variable(name, np.concatenate([column.values for column in columns]), unit)
            self._how[name] = self._stated(name) or _evident(whole, name, target=False)
        return self._how[name]

    def how_of_series(self, series: Series, variable: Variable) -> How:
        """The same for a series, whose id may say what it is: "Tank 3" holds its volume."""
        return self.stated_for(series) or _evident(variable, f"{series.id} {series.variable}", target=True)

    def stated_for(self, series: Series) -> How | None:
        """What --sum, --mean or --rain says of a series or of its column."""
        return self._stated(series.name) or self._stated(series.variable)

    def _stated(self, name: str) -> How | None:
        if name in self.summed:
            return "sum"
        return "mean" if name in self.averaged else "rain" if name in self.rain else None


def _evident(variable: Variable, label: str, target: bool) -> How:
    return "rain" if is_rain(variable, target) else "sum" if is_volume(label, variable.unit) else "mean"


def _group_namesakes(
    tables: Sequence[Sequence[Variable]],
) -> tuple[dict[str, str], dict[str, list[Variable]]]:
    """The covariate of each header, and the columns of each covariate.

    "Rain (in)" continues an earlier table's "rain (mm)". Side by side in one table, they are two covariates.
    """
    covariate_of: dict[str, str] = {}
    columns: dict[str, list[Variable]] = {}
    for table in tables:
        spelled = {folded(header): name for header, name in covariate_of.items()}
        taken = {spelled.get(folded(variable.name)) for variable in table}
        free = {_without_unit(name): name for name in reversed(columns) if name not in taken}
        for variable in table:
            name = spelled.get(folded(variable.name))
            namesake = free.get(bare := _without_unit(variable.name))
            if name is None and namesake and _convertible(variable.unit, columns[namesake][0].unit):
                name = free.pop(bare)
            covariate_of[variable.name] = name or variable.name
            columns.setdefault(name or variable.name, []).append(variable)
    return covariate_of, columns


def _convertible(unit: str, to: str) -> bool:
    return in_unit(np.zeros(0), unit, to, DAY) is not None


def _without_unit(header: str) -> str:
    return stems(header)[:2][-1] if unit_in(header) else folded(header)


def _resolved(wanted: Sequence[str], meanings: Mapping[str, str], option: str, noun: str) -> frozenset[str]:
    """What the user's names mean. A name may fit several headers, if they all have one meaning."""
    headers, found = list(meanings), set()
    for name in wanted:
        meant = {meanings[headers[index]] for index in matches(name, headers)}
        found |= meant if len(meant) == 1 else {meanings[headers[find(name, headers, option, noun)]]}
    return frozenset(found)


def _population_header(name: str, covariates: Sequence[str], stated: str | None) -> str:
    """`name`, unless it is the word "population" and stands for a covariate that is called otherwise."""
    is_role = folded(name) == "population" and not matches(name, covariates)
    people = _population(covariates, stated) if is_role else None
    return name if people is None else covariates[people]


def mark_rain(covariates: tuple[Covariate, ...], grid: Grid) -> tuple[Covariate, ...]:
    """Mark those whose header says rain, since a log of only the wet hours does not look like it.

    Not at steps over a day, where a gap in the rain cannot be taken as dry.
    """
    fine = grid.step.seconds <= DAY
    return tuple(replace(c, rain=c.rain or (fine and named_rain(c.name, c.unit))) for c in covariates)


def mark_population(covariates: tuple[Covariate, ...], stated: str | None) -> tuple[Covariate, ...]:
    """Mark the covariate that counts people."""
    found = _population([covariate.name for covariate in covariates], stated)
    return tuple(replace(c, population=i == found) for i, c in enumerate(covariates))


def _population(names: Sequence[str], stated: str | None) -> int | None:
    """The one that the user named, or else the only one whose name means a head count."""
    if stated is not None:
        return find(stated, names, mention("population"), "covariate")
    found = [i for i, name in enumerate(names) if counts_people(name)]
    return found[0] if len(found) == 1 else None


def counts_people(name: str) -> bool:
    """Whether a name means a head count, and not a density, a rate or a share."""
    return bool(_PEOPLE.search(stem(name))) and not _PART.search(stem(name))
