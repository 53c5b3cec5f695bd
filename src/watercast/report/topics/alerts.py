"""Alerts: what is open now, and what there has been."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from watercast.core.panel import Panel
from watercast.monitoring import SEVERITIES, Alert
from watercast.monitoring.alert import HIGH, KINDS, LIMIT_KINDS, LOW, MEDIUM, PUMP_LIMIT
from watercast.monitoring.wording import noun, size_text, volume_text, what
from watercast.report.blocks import Block, Cell, Chart, Figure, Link, Section, Table, Text
from watercast.report.figures.alerts import AlertFigures
from watercast.report.phrases import counted, time_format
from watercast.report.series import ReportSeries, Rows
from watercast.report.topic import Concern, Severity, Topic

_MOST_ROWS = 50  # in the opening; each series lists all of its own
_MEASURES = (
    "Choose an alert to see it close up. "
    "Size is the mean departure from the flow before it, and volume its sum."
)
_ATTENTION = {LOW: Severity.DOUBT, MEDIUM: Severity.FAILURE, HIGH: Severity.URGENT}


@dataclass(frozen=True, eq=False)
class AlertLog(Topic):
    """`alerts` are `worst_first`. With `replay`, they are all that the readings hold."""

    panel: Panel  # of the watchlist
    alerts: Sequence[Alert]
    shown: int  # the rows that are series of the report; any further ones are groups
    replay: bool = False
    new: Collection[int] = ()  # the ids of those that no earlier run reported
    forecast: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # its tables, for the alerts of limits

    def answer(self) -> Iterator[Block]:
        still = [alert for alert in self.alerts if alert.end is None]
        worst = f" {self._sentence(still[0], named=True)}" if still else ""
        yield Text(_tally(self.alerts) + worst, "lead")
        if still:
            table = self._table("Open alerts", still[:_MOST_ROWS], named=True)
            rest = f" These are the worst {_MOST_ROWS} of {len(still):,}; alerts.csv has them all."
            yield replace(table, caption=table.caption + rest * (len(still) > _MOST_ROWS))

    def cells(self, series: ReportSeries) -> dict[str, str | Cell]:
        own = [alert.kind for alert in self._by_series[series.row]]
        counts = {kind: own.count(kind) for kind in self._kinds if self.replay}
        return {f"{noun(kind).capitalize()}s": Cell(f"{count:,}", count) for kind, count in counts.items()}

    def concerns(self, series: ReportSeries) -> Iterator[Concern]:
        for alert in self._by_series[series.row]:
            if alert.end is None:
                since = "from" if alert.kind in LIMIT_KINDS else "since"
                text = f"{what(alert)} {since} {self._moment(alert.start)}"
                if alert.id in self.new:
                    yield Concern(Severity.NEWS, f"new {text}")
                else:
                    yield Concern(_ATTENTION[alert.severity], text)

    def sections(self, series: ReportSeries) -> Iterator[Section]:
        own, blocks = self._by_series[series.row], list[Block]()
        if own:
            blocks += [Text(f"{_tally(own)} {self._sentence(own[0])}", "lead")]
            blocks += [self._close_up(series, alert) for alert in own if alert.series == series.row]
            blocks += [self._table("", own)]
        elif self.replay or self.shown == 1:
            blocks += [Text(_tally(own), "lead")]
        if self.replay and np.isfinite(self.panel.values[series.row]).any():
            blocks += [Chart("alerts", "The whole history", self._figures.history(series, own))]
        if blocks:
            yield Section("Alerts", blocks)

    def closing(self) -> Iterator[Section]:
        for group in ReportSeries.each(self.panel)[self.shown :]:
            for section in self.sections(group) if self._by_series[group.row] else ():
                yield replace(section, title=f"Alerts of {group.name}")

    @cached_property
    def _figures(self) -> AlertFigures:
        return AlertFigures(self.panel)

    @cached_property
    def _kinds(self) -> list[str]:
        present = {alert.kind for alert in self.alerts}
        return [kind for kind in KINDS if kind in present]

    @cached_property
    def _by_series(self) -> list[list[Alert]]:
        lists: list[list[Alert]] = [[] for _ in self.panel.ids]
        for alert in self.alerts:
            for row in alert.rows:
                lists[row].append(alert)
        return lists

    @cached_property
    def _worst_ids(self) -> set[int]:
        """Those of the alerts whose close-up is on show when their series is chosen."""
        return set({alert.series: alert.id for alert in reversed(self.alerts)}.values())

    @cached_property
    def _moments(self) -> dict[int, str]:
        positions = sorted({at for a in self.alerts for at in (a.start, a.raised, a.end or 0)})
        times = self.panel.grid.times(np.array(positions, int))
        return dict(zip(positions, times.strftime(time_format(self.panel.grid.step)), strict=True))

    def _chart_name(self, alert: Alert) -> str:
        """A series' worst alert is its figure "alert". Groups share one set of names, so they have none."""
        return "alert" if alert.id in self._worst_ids and alert.series < self.shown else f"alert-{alert.id}"

    def _close_up(self, series: ReportSeries, alert: Alert) -> Chart:
        title = f"Alert {alert.id}: the {what(alert)} {self._began(alert)}"
        seen = alert.acknowledgement
        caption = f"Raised {self._at(alert.raised)}; {alert.severity} severity."
        if alert.meters:
            caption += f" The meters: {', '.join(self.panel.ids[row] for row in alert.meters)}."
        if seen:
            caption += f" Seen by {seen.who}." + f" Cause: {seen.cause}." * bool(seen.cause)
            caption += f" Note: {seen.note}" * bool(seen.note)
        figure = self._outlook(series, alert) or self._figures.close_up(series, alert)
        return Chart(self._chart_name(alert), title, figure, caption, in_turn=True)

    def _outlook(self, series: ReportSeries, alert: Alert) -> Figure | None:
        """For an open limit alert, the forecast that keeps it open."""
        if alert.kind not in LIMIT_KINDS or alert.end is not None or "limits" not in self.forecast:
            return None
        steps = self._forecast_rows["forecast" if series.row < self.shown else "groups"]
        limits = self._forecast_rows["limits"][series]
        pump_limits = np.unique(limits["limit"][limits["kind"] == "step"]) if alert.kind == PUMP_LIMIT else ()
        return self._figures.ahead(series, steps[series], list(pump_limits)) if series in steps else None

    @cached_property
    def _forecast_rows(self) -> dict[str, Rows]:
        names = self.forecast.keys() & {"forecast", "groups", "limits"}
        return {name: Rows(self.forecast[name]) for name in names}

    def _sentence(self, alert: Alert, named: bool = False) -> str:
        is_open, size, volume = (
            alert.end is None,
            size_text(alert, self.panel),
            volume_text(alert, self.panel),
        )
        place = f" in {self.panel.ids[alert.series]}" if named and not alert.meters else ""
        text = f"The worst{' open one' * is_open} is the {what(alert)}{place} {self._began(alert)}"
        if alert.kind in LIMIT_KINDS:
            return f"{text}: {size or volume} above the limit."
        if size:
            text += f": {size.lstrip('-')} {'above' if alert.size > 0 else 'below'} the earlier flow"
        if volume:
            text += f", {volume.lstrip('-')} {'so far' if is_open else 'in all'}"
        return f"{text}."

    def _table(self, title: str, alerts: Sequence[Alert], named: bool = False) -> Table:
        rows: list[dict[str, str | Cell]] = []
        for alert in alerts:
            name, seen = self.panel.ids[alert.series], alert.acknowledgement
            place = name if alert.series < self.shown else ""
            label = f"{alert.id}. {what(alert).capitalize()}" + f" in {name}" * (named and not alert.meters)
            ending = (
                Cell(self._moment(alert.end), alert.end) if alert.end else Cell("open", self.panel.length + 1)
            )
            rows.append(
                {
                    "Alert": Link(label, alert.id, place, self._chart_name(alert)),
                    "Severity": Cell(alert.severity, SEVERITIES.index(alert.severity)),
                    "Size": Cell(size_text(alert, self.panel), alert.size),
                    "Volume": Cell(volume_text(alert, self.panel), alert.volume),
                    "Start": Cell(self._moment(alert.start), alert.start),
                    "Raised": Cell(self._moment(alert.raised), alert.raised),
                    **({} if named else {"End": ending}),
                    **({"Seen by": seen.who + f" ({seen.cause})" * bool(seen.cause)} if seen else {}),
                }
            )
        return Table(title, rows, _MEASURES)

    def _began(self, alert: Alert) -> str:
        if alert.kind in LIMIT_KINDS:
            return f"from {self._moment(alert.start)}"
        return f"that began {self._at(alert.start)}"

    def _moment(self, position: int) -> str:
        return self._moments[position]

    def _at(self, position: int) -> str:
        return f"{'in' if self.panel.grid.step.unit == 'month' else 'on'} {self._moment(position)}"


def _tally(alerts: Sequence[Alert]) -> str:
    still = sum(alert.end is None for alert in alerts)
    text = f"{counted(still, 'alert')} {'is' if still == 1 else 'are'} open" if still else "No alert is open"
    ended = len(alerts) - still
    return text + (f"; {ended:,} {'has' if ended == 1 else 'have'} ended." if ended else ".")
