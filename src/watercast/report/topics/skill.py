"""A backtest's verdict: its error against the naive forecast's and the best single model's."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from watercast.core.arrays import Bools, Floats, safe_divide
from watercast.core.words import percent
from watercast.metrics.significance import CONFIDENCE, Comparison, compare, overlap
from watercast.report.blocks import Cell, Table
from watercast.report.phrases import counted, than

_METHOD = (
    "Error saved is the share of the benchmark's absolute error that is avoided. The p-value is from "
    "a Diebold-Mariano test that allows for autocorrelation and overlapping horizons. The best single model "
    "is chosen in hindsight, which favours it."
)


class Losses:
    """The absolute errors of a backtest's table, summed by series and origin."""

    def __init__(self, table: pd.DataFrame, ids: Sequence[str], models: Sequence[str]) -> None:
        row = pd.Index(ids).get_indexer(table["unique_id"])
        origin, cutoffs = pd.factorize(table["cutoff"], sort=True)
        spans = table["ds"].astype("int64").groupby(origin).agg(["min", "max"])
        self.overlap = overlap(spans["min"].to_numpy(), spans["max"].to_numpy())

        def summed(values: Floats, known: Bools) -> Floats:
            cells, shape = (row * len(cutoffs) + origin)[known], (len(ids), len(cutoffs))
            total, count = (np.bincount(cells, each, shape[0] * shape[1]) for each in (values[known], None))
            return np.where(count > 0, total, np.nan).reshape(shape)

        read = table["y"].to_numpy()
        ours = np.abs(table["forecast"].to_numpy() - read)
        self.level = safe_divide(
            *(np.nansum(summed(v, np.isfinite(read)), axis=1) for v in (np.abs(read), np.ones(len(read))))
        )
        # A model may be absent at some origins, so each is paired with the forecast on the times they share.
        self.pairs: dict[str, Floats] = {}
        for model in models:
            theirs = np.abs(table[model].to_numpy() - read)
            self.pairs[model] = np.stack(
                [summed(each, np.isfinite(ours + theirs)) for each in (ours, theirs)]
            )

    def against(self, model: str, row: int) -> Comparison:
        """The forecast against one model, on one series."""
        ours, theirs = self.pairs[model][:, row]
        return compare(ours, theirs, self.overlap)

    def pooled(self, model: str, same_unit: bool) -> Comparison:
        """The same on all series. Errors in different units are first divided by their series' level."""
        pair = self.pairs[model] if same_unit else safe_divide(self.pairs[model], self.level[:, None])
        ours, theirs = np.where(np.isfinite(pair).any(axis=1), np.nansum(pair, axis=1), np.nan)
        return compare(ours, theirs, self.overlap)


def verdict(comparison: Comparison) -> str:
    """What may be concluded, in a few words."""
    if np.isnan(comparison.skill):
        return "n/a"
    if comparison.origins < comparison.needed:
        return "too few origins"
    if not comparison.significant:
        return "not conclusive"
    return "better" if comparison.skill > 0 else "worse"


def interval(comparison: Comparison) -> str:
    """The confidence interval of the skill."""
    if np.isinf(comparison.low):
        return "too wide to state"
    return "n/a" if np.isnan(comparison.low) else f"{percent(comparison.low)} to {percent(comparison.high)}"


def conclusion(comparison: Comparison, benchmark: str) -> str:
    """The comparison in a sentence."""
    if np.isnan(comparison.skill):
        return f"No comparison is possible, because {benchmark} has no error to improve on."
    text = f"That is {than(comparison.skill, benchmark)}"
    if comparison.origins < comparison.needed:
        origins = counted(comparison.origins, "origin")
        return f"{text}, but no conclusion can be drawn from {origins}: the test needs {comparison.needed:,}."
    if comparison.significant and abs(comparison.skill) < 0.005:
        return f"{text}, to within half a per cent."
    if comparison.significant:
        return f"{text}, a difference too large to be put down to chance."
    return f"{text}, and the test cannot tell the two apart."


def tests_table(comparisons: dict[str, Comparison], naive: str, remark: str = "") -> Table:
    """The tests against the naive forecast, climatology if it ran, and the best of the other models."""
    # A model that ran at only a few of the origins cannot be called the best.
    enough = comparisons["naive"].origins / 2
    others = {
        m: c for m, c in comparisons.items() if m != "naive" and c.origins > enough and np.isfinite(c.skill)
    }
    labels = {"naive": f"naive, {naive}"}
    if "climatology" in others:
        labels["climatology"] = "climatology, the median for the time of year"
    if others:
        best = min(["naive", *others], key=lambda model: comparisons[model].skill)
        labels[best] = (
            f"{labels[best]}, also the best single model"
            if best in labels
            else f"{best}, the best single model"
        )
    chosen = {label: comparisons[model] for model, label in labels.items()}
    return Table("Is the gain real?", list(_rows(chosen)), f"{_METHOD} {remark}")


def _rows(comparisons: dict[str, Comparison]) -> Iterator[dict[str, str | Cell]]:
    for benchmark, each in comparisons.items():
        p_value = (
            "n/a" if np.isnan(each.p_value) else "<0.001" if each.p_value < 0.001 else f"{each.p_value:.3f}"
        )
        yield {
            "Benchmark": benchmark,
            "Verdict": verdict(each),
            "Error saved": Cell.of(each.skill, percent),
            f"{percent(CONFIDENCE)} interval": Cell(interval(each), each.low),
            "p-value": Cell(p_value, each.p_value),
            "Origins": Cell.of(each.origins, "{:,}".format),
        }
