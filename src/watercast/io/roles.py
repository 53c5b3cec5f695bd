"""What each column is for: known ahead, rain, or a volume."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from watercast.arrays import Floats, Ints
from watercast.errors import InputError
from watercast.grid import DAY, Grid
from watercast.io import limits
from watercast.io.grids.binning import How, is_rain, labelled_rain
from watercast.io.names import find, folded, matches, stem
from watercast.io.tables.numbers import Variable
from watercast.options.reading import ReadOptions
from watercast.panel import Covariate

_PEOPLE = re.compile(
    r"population|(?<![a-z])pop(?![a-z])|people|residents|inhabitants|einwohner|bevölkerung|popolazione|abitanti"
    r"|población|habitantes|habitants|inwoners|인구|人口"
)
_PART = re.compile(r"densit|dichte|active|growth|rate|share|%|(?<![a-z])per(?![a-z])|밀도|경제활동|密度")


@dataclass(frozen=True)
class Roles:
    """What the user said of columns, by their real names."""

    known_ahead: frozenset[str]
    rain: frozenset[str]
    summed: frozenset[str]

    @classmethod
    def of(cls, options: ReadOptions, targets: Sequence[str], covariates: Sequence[str]) -> "Roles":
        """Match the names in the options to the columns."""
        ahead = [name for name in options.known_ahead if folded(name) != "all" or matches(name, covariates)]
        if ahead and not covariates:
            raise InputError(
                f'--known-ahead: "{ahead[0]}" is not a covariate, as there are none.\n'
                "Add --target or --covariates."
            )

        def resolved(wanted: Sequence[str], names: Sequence[str], option: str, noun: str) -> frozenset[str]:
            return frozenset(names[find(name, names, option, noun)] for name in wanted)

        def meant(name: str) -> str:
            role = folded(name) == "population" and not matches(name, covariates)
            people = _population(covariates, options.population) if role else None
            return name if people is None else covariates[people]

        known, columns = (
            resolved([*map(meant, ahead)], covariates, "--known-ahead", "covariate"),
            [*targets, *covariates],
        )
        summed = (
            targets if options.sum == ("all",) else resolved(options.sum, columns, "--sum", "numeric column")
        )
        return cls(
            frozenset(covariates) if len(ahead) < len(options.known_ahead) else known,
            resolved(options.rain, columns, "--rain", "numeric column"),
            frozenset(summed),
        )

    def how(self, variable: Variable, target: bool) -> How:
        """How readings combine into a longer interval."""
        if variable.name in self.summed:
            return "sum"
        return "rain" if variable.name in self.rain or is_rain(variable, target) else "mean"

    def covariate(self, name: str, values: Floats, unit: str, rows: Ints) -> Covariate:
        """A covariate whose series `i` has `values[rows[i]]`, or nothing where that is -1."""
        shared = (rows >= 0).all() and all(
            np.array_equal(row, values[0], equal_nan=True) for row in values[1:]
        )
        if not shared:
            limits.check(f'"{name}"', len(rows) * values.shape[1], limits.VALUES, "values on the grid")
            values = np.where(rows[:, None] >= 0, values[rows], np.nan)
        return Covariate(
            name, values[:1].copy() if shared else values, name in self.known_ahead, name in self.rain, unit
        )


def mark_rain(covariates: tuple[Covariate, ...], grid: Grid) -> tuple[Covariate, ...]:
    """Mark those whose header says rain, since a log of only the wet hours does not look like it.

    Not at steps over a day, where a gap in the rain cannot be taken as dry.
    """
    fine = grid.step.seconds <= DAY
    return tuple(replace(c, rain=c.rain or (fine and labelled_rain(c.name, c.unit))) for c in covariates)


def mark_population(covariates: tuple[Covariate, ...], stated: str | None) -> tuple[Covariate, ...]:
    """Mark the covariate that counts people."""
    found = _population([covariate.name for covariate in covariates], stated)
    return tuple(replace(c, population=i == found) for i, c in enumerate(covariates))


def _population(names: Sequence[str], stated: str | None) -> int | None:
    """The one that the user named, or else the only one whose name means a head count."""
    if stated is not None:
        return find(stated, names, "--population", "covariate")
    found = [i for i, name in enumerate(names) if _PEOPLE.search(stem(name)) and not _PART.search(stem(name))]
    return found[0] if len(found) == 1 else None
