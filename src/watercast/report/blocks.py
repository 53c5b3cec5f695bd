"""The parts that every section is built from. Their text is plain: the page escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Figure = dict[str, Any]  # Plotly's `data` and `layout`, with NumPy arrays


@dataclass(frozen=True)
class Text:
    """A paragraph: the answer in large type, ordinary prose, or a command."""

    text: str
    style: Literal["lead", "prose", "command"] = "prose"


@dataclass(frozen=True)
class Bullets:
    """Sentences in a list."""

    items: Sequence[str]


@dataclass(frozen=True)
class Fact:
    """One figure in large type, with what it is above and a qualifier below."""

    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    """A row of facts."""

    items: Sequence[Fact]


@dataclass(frozen=True)
class Cell:
    """A number as it is shown, and as it sorts."""

    text: str
    value: float

    @classmethod
    def of(cls, value: float, show: Callable[[float], str]) -> "Cell":
        """A cell that sorts by the value that it shows."""
        return cls(show(value), value)


@dataclass(frozen=True)
class Link(Cell):
    """A row's name that brings a chart into view."""

    series: str  # whose sections hold the chart; empty for one that is outside them
    chart: str


@dataclass(frozen=True)
class Table:
    """A sortable table. Each row maps the headings to words or numbers; the first names the row."""

    title: str
    rows: Sequence[dict[str, str | Cell]]
    caption: str = ""

    @property
    def headings(self) -> dict[str, bool]:
        """Each heading that any row has, and whether its column holds numbers."""
        fullest_first = sorted(self.rows, key=len, reverse=True)
        return {heading: type(cell) is Cell for row in fullest_first for heading, cell in row.items()}


@dataclass(frozen=True)
class Chart:
    """A figure, which `result.plot(figure=name)` also returns."""

    name: str
    title: str
    figure: Figure
    caption: str = ""
    half: bool = False  # shares a row with its neighbour where there is room
    in_turn: bool = False  # shares one place with others, of which a `Link` chooses; at first, the first


Block = Text | Bullets | Facts | Table | Chart


@dataclass(frozen=True)
class Section:
    """Blocks under a heading."""

    title: str
    blocks: Sequence[Block]
