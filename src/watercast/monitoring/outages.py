"""Meters that fall silent together have one cause, such as a server or a radio mast, and raise one alert."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from watercast.core.panel import Panel
from watercast.monitoring.alert import SILENT, Alert
from watercast.monitoring.settings import AlertSettings


@dataclass(frozen=True)
class Gap:
    """A run of missing readings. Times are positions."""

    series: int
    start: int
    end: int  # the panel's length, if it lasts
    due: int  # the missing reading that would raise an alert; the gap may end before it


def silent_alerts(gaps: Sequence[Gap], panel: Panel, settings: AlertSettings) -> Iterator[Alert]:
    """An alert for each gap that lasts until it is due, with one for all the gaps of an outage.

    When a gap falls due, it is an outage if several meters have been silent since about the same time. The
    outage ends once more than half of them are back. One that stays silent for hours after that gets its own
    alert, so that an outage hides no dead meter.
    """
    step_hours = panel.grid.step.seconds / 3600
    together, fault_steps = settings.outage_hours / step_hours, math.ceil(settings.fault_hours / step_hours)
    fewest_meters = max(min(settings.outage_meters, len(panel.ids)), 2)

    def alert(gap: Gap) -> Alert:
        return Alert(gap.series, SILENT, gap.start, gap.due, gap.end if gap.end < panel.length else None)

    by_start: dict[int, list[Gap]] = {}
    for gap in gaps:
        by_start.setdefault(gap.start, []).append(gap)
    in_outage: set[Gap] = set()
    for gap in sorted((gap for gap in gaps if gap.due < gap.end), key=lambda gap: (gap.due, gap.series)):
        if gap in in_outage:
            continue
        starts = range(gap.start - int(together), gap.start + int(together) + 1)
        members = [
            other
            for start in starts
            for other in by_start.get(start, ())
            if other.start <= gap.due < other.end and other not in in_outage
        ]
        if len(members) < fewest_meters:
            yield alert(gap)
            continue
        in_outage.update(members)
        end = sorted(member.end for member in members)[len(members) // 2]
        meters = tuple(sorted(member.series for member in members))
        yield replace(alert(Gap(meters[0], gap.start, end, gap.due)), meters=meters)
        stragglers = (replace(member, due=max(member.due, end + fault_steps - 1)) for member in members)
        yield from (alert(replace(each, start=end)) for each in stragglers if each.due < each.end)
