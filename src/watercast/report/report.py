"""A report: topics, put in order for the page and searched for figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from watercast.core.errors import InputError, suggestion
from watercast.core.panel import Panel
from watercast.report.blocks import Chart, Section
from watercast.report.figures.theme import standalone
from watercast.report.series import ReportSeries
from watercast.report.topic import Concern, Topic

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True, eq=False)
class Report:
    """Everything that is said of one result."""

    title: str
    headline: str
    panel: Panel
    topics: Sequence[Topic]

    @cached_property
    def concerns(self) -> dict[ReportSeries, list[Concern]]:
        """The concerns of every series. Those that need attention come first, the rest as in the data."""
        found = {
            series: sorted((c for t in self.topics for c in t.concerns(series)), key=lambda c: -c.severity)
            for series in ReportSeries.each(self.panel)
        }
        return dict(sorted(found.items(), key=lambda item: -sum(c.severity for c in item[1])))

    def sections(self, series: ReportSeries) -> list[Section]:
        """What the topics say of one series."""
        return [section for topic in self.topics for section in topic.sections(series)]

    @cached_property
    def across(self) -> list[Section]:
        """What the topics say of the series together; nothing, if there is only one."""
        ranked = list(self.concerns)
        return [section for t in self.topics for section in t.across(ranked)] if len(ranked) > 1 else []

    @cached_property
    def closing(self) -> list[Section]:
        """What follows the series."""
        return [section for topic in self.topics for section in topic.closing()]

    def charts(self, series_name: str | None) -> dict[str, Chart]:
        """The charts of a series (by default the first), titled with its name, then the shared ones."""
        by_name = {series.name: series for series in ReportSeries.each(self.panel)}
        name = self.panel.ids[0] if series_name is None else str(series_name)
        if name not in by_name:
            raise InputError(f'There is no series "{name}".', suggestion(name, by_name))
        own = charts_in(self.sections(by_name[name]))
        titled = {
            key: replace(chart, title=f"{by_name[name].title}: {chart.title}") for key, chart in own.items()
        }
        return titled | charts_in([*self.across, *self.closing])

    def figure(self, series_name: str | None, name: str | None) -> "go.Figure":
        """One of `charts`, by default the first, as a Plotly figure."""
        found = self.charts(series_name)
        if not found:
            raise InputError("This series has no readings, so there is nothing to draw.", "Choose another.")
        name = next(iter(found)) if name is None else name
        if name not in found:
            raise InputError(f'There is no figure "{name}" for this series.', suggestion(name, found))
        return standalone(found[name].figure, found[name].title)


def charts_in(sections: Iterable[Section]) -> dict[str, Chart]:
    """The charts in `sections`, by name."""
    return {block.name: block for section in sections for block in section.blocks if isinstance(block, Chart)}
