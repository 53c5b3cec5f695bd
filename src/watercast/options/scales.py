"""Options of the verbs that work by time scale."""

from dataclasses import dataclass

from watercast.options.declare import option


@dataclass(frozen=True)
class ScaleOptions:
    """The time scales"""

    short_filter: str | None = option(
        "the width in steps and the passes that remove the short-term part (daily: 15,5)", "M,K"
    )
    long_filter: str | None = option("those that leave only the long-term part (daily: 365,3)", "M,K")
    log: tuple[str, ...] = option("take the logarithm of this series or driver, or all series", "COL", "many")


@dataclass(frozen=True)
class DecomposeOptions(ScaleOptions):
    """The decomposition"""

    causal: bool = option("use trailing windows, so that no part reads a later value", kind="flag")


@dataclass(frozen=True)
class ExplainOptions(ScaleOptions):
    """The comparison"""

    drivers: tuple[str, ...] = option("the covariates to explain by (default: all)", "A,B", "list")
    compare: tuple[str, ...] = option(
        "the models, such as ridge,xgboost,lstm, or all (default: all but the LSTMs)", "A,B", "list"
    )
    start: str | None = option("the first time to predict (default: halfway through the readings)", "TIME")
    end: str | None = option("the last time to predict (default: the last reading)", "TIME")
    refit: str | None = option("the time between refits of the trees and the specialists", "LENGTH")
    search: str | None = option("also tune the trees, by trying this many random settings", "N")
    retrospective: bool = option(
        "as in the paper: a centred filter, which reads ahead, and a refit at every step (slow)", kind="flag"
    )
    jobs: str | None = option("the number of workers (default: all cores)", "N")
