"""Forecasts as the lines of SWMM's [TIMESERIES] and [INFLOWS], and the options that date its run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from watercast.core.arrays import Floats
from watercast.exports.inp.names import own_ids
from watercast.io.log import printable

_DATE, _TIME = "%m/%d/%Y", "%H:%M:%S"  # SWMM reads the month first, in every country


@dataclass(frozen=True, eq=False)
class Inflows:
    """Flows in the model's units, on SWMM's clock: the local one of the origin, which never changes."""

    edges: pd.DatetimeIndex  # the start of each step, and the end of the last
    flows: dict[str, Floats]  # by the ID of their time series
    titles: dict[str, str]  # what each time series is of
    shares: dict[str, tuple[str, float]]  # by node: its time series, and the share of it that the node takes

    @classmethod
    def of(
        cls,
        start: pd.Timestamp,
        seconds: Floats,
        names: Sequence[str],
        flows: Mapping[int, Floats],
        nodes: Mapping[int, tuple[str, ...]],
    ) -> Self:
        """From the `flows` of some rows of `names`, in steps that last `seconds`. Nodes take equal shares.

        SWMM keeps only one inflow of water for a node, so a node of several rows gets a series of their sum.
        """
        ids = own_ids(names)
        by_id, titles = {ids[row]: flows[row] for row in flows}, {ids[row]: names[row] for row in flows}
        rows_at = defaultdict(list)
        spelling: dict[str, str] = {}  # to SWMM, "mh1" is "MH1"
        for row in flows:
            for node in nodes.get(row, ()):
                rows_at[spelling.setdefault(node.upper(), node)].append(row)
        sum_ids = own_ids([*names, *(f"sum at {node}" for node in rows_at)])[len(names) :]
        shares = {}
        for (node, rows), sum_id in zip(rows_at.items(), sum_ids, strict=True):
            if len(rows) == 1:
                shares[node] = (ids[rows[0]], 1 / len(nodes[rows[0]]))
            else:
                by_id[sum_id] = np.sum([flows[row] / len(nodes[row]) for row in rows], axis=0)
                titles[sum_id], shares[node] = " + ".join(names[row] for row in rows), (sum_id, 1.0)
        edges = start.tz_localize(None) + pd.to_timedelta(np.r_[0, seconds.cumsum()], unit="s")
        return cls(edges, by_id, titles, shares)

    def option_lines(self) -> list[str]:
        """The lines of [OPTIONS] that make a run, and its report, cover the horizon."""
        times = {"START": self.edges[0], "REPORT_START": self.edges[0], "END": self.edges[-1]}
        return [
            line
            for name, time in times.items()
            for line in (f"{name}_DATE {time:{_DATE}}", f"{name}_TIME {time:{_TIME}}")
        ]

    def inflow_lines(self) -> list[str]:
        """The lines of [INFLOWS]: node, constituent, time series, type, units factor and scale factor."""
        return [f"{node} FLOW {series} FLOW 1.0 {share:.9g}" for node, (series, share) in self.shares.items()]

    def series_lines(self) -> list[str]:
        """The lines of [TIMESERIES].

        A forecast is the mean over its step, but SWMM draws straight lines between points. So each step has a
        point at its start and one a second before its end, which keeps its volume, its peak and its time.
        """
        ends = (self.edges[1:-1] - pd.Timedelta(seconds=1)).append(self.edges[-1:])
        spans = zip(*(each.strftime(f"{_DATE} {_TIME}") for each in (self.edges[:-1], ends)), strict=True)
        stamps = [dict.fromkeys(span) for span in spans]  # a step of one second has one point
        return [
            f"{series} {stamp} {flow:.9g}"
            for series, flows in self.flows.items()
            for both, flow in zip(stamps, flows, strict=True)
            for stamp in both
        ]

    def sections(self, units: str) -> str:
        """[OPTIONS], [INFLOWS] and [TIMESERIES], for a model that we have not seen."""
        lines = [
            f"; Inflow forecast from {self.edges[0]}. The model's FLOW_UNITS must be {units}.",
            "; Put these sections at the end of the model's input file. Then, in the model, take away any",
            "; [DWF], [RDII] and runoff of the water that the forecast stands for, or SWMM adds them.",
            "; Or give watercast the model with --swmm FILE.inp, and it writes a file that is ready to run.",
            *(f"; {series} is {printable(title)[:80]}" for series, title in self.titles.items()),
            *("", "[OPTIONS]", *self.option_lines()),
            *("", "[INFLOWS]", *self.inflow_lines()),
            *("", "[TIMESERIES]", *self.series_lines()),
        ]
        return "\n".join([*lines, ""])
