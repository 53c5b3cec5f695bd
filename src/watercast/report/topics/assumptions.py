"""What was assumed and left out, and how to get the same result again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from watercast.evaluation.method import Method
from watercast.panel import Panel
from watercast.report.blocks import Block, Bullets, Cell, Section, Table, Text
from watercast.report.phrases import moment
from watercast.report.topic import Topic

_MOST_ROWS = 200


@dataclass(frozen=True, eq=False)
class Models(Topic):
    """The pool, and `left_out`, the table of that name in a forecast or a backtest."""

    panel: Panel
    method: Method
    left_out: pd.DataFrame

    def answer(self) -> Iterator[Block]:
        if any(covariate.known_ahead for covariate in self.panel.covariates):
            yield Text(
                "The errors are optimistic if a weather forecast has to stand in for the recorded values "
                "that were taken as known ahead. What was assumed is listed at the end."
            )

    def closing(self) -> Iterator[Section]:
        pool = ", ".join(expert.name for expert in self.method.pool)
        blocks: list[Block] = [
            Text(f"The pool: {pool}. " + ("Every model ran on every series." * self.left_out.empty))
        ]
        if len(self.left_out):
            rows: list[dict[str, str | Cell]] = [
                {
                    "Series": name,
                    "Left out": "the whole forecast" if model == "forecast" else model,
                    "Why": reason,
                    "Origins": Cell.of(origins, "{:,}".format),
                }
                for name, model, reason, origins in self.left_out.head(_MOST_ROWS).itertuples(index=False)
            ]
            cut = f"The first {_MOST_ROWS} of {len(self.left_out):,} rows." * (
                len(self.left_out) > _MOST_ROWS
            )
            blocks.append(Table("Left out, and why", rows, cut))
        yield Section("The models", blocks)


@dataclass(frozen=True, eq=False)
class Assumptions(Topic):
    """The end of every report."""

    panel: Panel
    notes: Sequence[str]
    command: str
    version: str

    def closing(self) -> Iterator[Section]:
        grid = self.panel.grid
        first, last = (moment(grid.time(position), grid.step) for position in (0, self.panel.length - 1))
        zone = (
            "Times are as in the data, with no zone."
            if grid.zone is None
            else f"Times are local to {grid.zone}."
        )
        data = f"The data runs from {first} to {last} in steps of {grid.step}. {zone}"
        unitless = ["Figures without a unit are in that of the data, which names none. --unit can name it."]
        frame = " FRAME stands for a data frame that was passed in Python." * (
            "FRAME" in self.command.split()
        )
        blocks: list[Block] = [
            Bullets([data, *unitless * ("" in self.panel.units), *self.notes]),
            Text(f"Made with watercast {self.version}. This command, with --out DIR, reproduces it.{frame}"),
            Text(self.command, "command"),
        ]
        yield Section("What was assumed", blocks)
