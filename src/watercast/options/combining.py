"""Options of how forecasts are weighted, and of `aggregate`."""

from dataclasses import dataclass
from typing import Any, Literal

from watercast.options.declare import Option
from watercast.options.kinds import (
    Amount,
    CommaList,
    Label,
    Levels,
    Names,
    Word,
    as_number,
    plain_text,
)

_LARGEST_PENALTY = 1e12  # far beyond one that makes the weights of 20,000 leads alike


class Share(Option[float, float | None]):
    """A number from 0 to 1."""

    def convert(self, value: Any) -> float:
        if not 0 <= (share := as_number(value)) <= 1:
            raise self.error(f'"{value}" is not a number from 0 to 1.', "Give one such as 0.05.")
        return share

    def as_texts(self, value: float | None) -> list[str]:
        return [plain_text(value)]


class Penalties(CommaList[float | str]):
    """Penalties on roughness."""

    def convert_item(self, item: Any) -> float:
        if not 0 <= (penalty := as_number(item)) <= _LARGEST_PENALTY:
            remedy = f"Give numbers from 0 to {_LARGEST_PENALTY:g}, such as 0,10,1000."
            raise self.error(f'"{item}" is not a penalty.', remedy)
        return penalty


@dataclass(kw_only=True)
class WeightOptions:
    """The models' weights"""

    combine: Word[Literal["performance", "boa"]] = Word(
        "BOA times performance weights (the default, but for the preset paper), or plain smoothed BOA",
        "performance|boa",
    )
    boa_smoothing: Penalties = Penalties(
        "penalties that smooth BOA's weights along the leads; each series uses the best so far", "A,B"
    )
    boa_forget: Share = Share("the share of BOA's regret that is forgotten at each origin", "SHARE")
    boa_fixed_share: Share = Share("the share of BOA's weight that is spread evenly (default: 0)", "SHARE")
    boa_gain: Amount = Amount(
        "a factor on BOA's learning rate (default: 1)", "Give a positive one, such as 2."
    )


@dataclass(kw_only=True)
class CombineOptions(WeightOptions):
    """The forecasts (--target names the column of outcomes, if it is not y)"""

    forecasts: Names[Label] = Names(
        "a column of forecasts to combine (default: every other numeric column)", "COL"
    )
    level: Levels = Levels("the intervals' levels in per cent (default: 80,95)", "A,B")
    cutoff: Word[Label] = Word("the column with the last time that each forecast knew", "COL")
