"""What the topics of a plan share: a series' rows by scenario, the years to show, and their wording."""

import numpy as np

from watercast.core.arrays import Ints
from watercast.core.words import number
from watercast.report.blocks import Cell
from watercast.report.series import Columns, Times

_MILESTONE_YEARS = 5


def by_scenario(rows: Columns) -> dict[str, Columns]:
    """One series' rows, split by their `scenario`."""
    return {
        name: {heading: column[rows["scenario"] == name] for heading, column in rows.items()}
        for name in dict.fromkeys(rows["scenario"])
    }


def years_of(times: Times) -> Ints:
    """The calendar year of each time."""
    return times.astype("M8[Y]").astype(int) + 1970


def highest_of_each_year(rows: Columns) -> dict[int, int]:
    """By year, the row of its highest forecast. Annual data has only one."""
    years = years_of(rows["ds"])
    return {
        year: int(np.where(years == year, rows["forecast"], -np.inf).argmax())
        for year in dict.fromkeys(years.tolist())
    }


def milestones(years: list[int]) -> list[int]:
    """The first and the last of `years`, and each multiple of five between."""
    return [year for year in years if year % _MILESTONE_YEARS == 0 or year in (years[0], years[-1])]


def range_text(low: float, high: float) -> str:
    """Two bounds as "120 to 150"; "n/a" without them."""
    return f"{number(low)} to {number(high)}" if np.isfinite(low + high) else "n/a"


def rate_text(per_cent: float) -> str:
    """A rate of growth with its sign, such as "+1.2%"."""
    return f"{round(per_cent, 1) + 0:+.1f}%" if np.isfinite(per_cent) else "n/a"


def year_cell(year: float, last: int) -> Cell:
    """The first year over capacity, which is NaN if it is after the plan's `last`."""
    return Cell(f"{year:.0f}", year) if np.isfinite(year) else Cell(f"after {last}", last + 1)


def with_unit(heading: str, unit: str) -> str:
    """A heading, and its unit if there is one."""
    return f"{heading} ({unit})" if unit else heading
