"""The tables and the notes that `alerts`, `update` and `status` share."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from watercast.core.arrays import Ints
from watercast.core.grid import DAY
from watercast.core.panel import Panel
from watercast.io.districts import DistrictFacts
from watercast.monitoring import Acknowledgement, Alert, Survey, Watchlist, step_volume
from watercast.monitoring.detectable import WITHIN_HOURS
from watercast.monitoring.leakage import Leakage
from watercast.options.verbs import AlertsArguments, StoreOptions
from watercast.workflows.notes import listed

_SMALL_SHARE = 0.2  # of the usual flow: a burst that users expect to be flagged within 12 hours
_UNSEEN = Acknowledgement("", "", "", "")


def alert_table(panel: Panel, alerts: Sequence[Alert]) -> pd.DataFrame:
    """alerts.csv, for alerts on a watchlist's panel. `end` is empty while an alert is open."""

    def times(positions: list[int]) -> pd.DatetimeIndex:
        return panel.grid.times(np.array(positions, int))

    def texts(cells: list[str]) -> pd.Series:
        return pd.Series([cell or None for cell in cells], dtype="str")

    has_ended = np.array([alert.end is not None for alert in alerts], bool)
    seen = [alert.acknowledgement or _UNSEEN for alert in alerts]
    return pd.DataFrame(
        {
            "unique_id": texts([panel.ids[alert.series] for alert in alerts]),
            "kind": texts([alert.kind for alert in alerts]),
            "start": times([alert.start for alert in alerts]),
            "end": times([alert.end or 0 for alert in alerts]).where(has_ended),
            "size": np.array([alert.size for alert in alerts], float),
            "volume": np.array([alert.volume for alert in alerts], float),
            "id": np.array([alert.id for alert in alerts], int),
            "raised": times([alert.raised for alert in alerts]),
            "severity": texts([alert.severity for alert in alerts]),
            "meters": texts(["; ".join(panel.ids[row] for row in alert.meters) for alert in alerts]),
            "acknowledged_by": texts([each.who for each in seen]),
            "cause": texts([each.cause for each in seen]),
            "note": texts([each.note for each in seen]),
        }
    )


def read_district_facts(
    watchlist: Watchlist, options: AlertsArguments | StoreOptions
) -> DistrictFacts | None:
    """The table that the option `districts` names, if any."""
    if options.districts is None:
        return None
    return DistrictFacts.read(options.districts, watchlist.panel.ids, watchlist.panel.units, options)


def night_flow_table(leakage: Leakage, last_days: int | None = None) -> pd.DataFrame:
    """night_flow.csv: a row for each district and night, or for those of the `last_days`."""
    is_known = np.isfinite(leakage.survey.night_flow)
    if last_days:
        is_known[:, :-last_days] = False
    rows, days = np.nonzero(is_known)
    return _night_rows(leakage, rows, days)


def ranking_table(leakage: Leakage) -> pd.DataFrame:
    """night_ranking.csv: each district's latest row of night_flow.csv, the largest excess first."""
    table = _night_rows(leakage, *leakage.ranking())
    return table.assign(rank=np.arange(1, len(table) + 1))


def _night_rows(leakage: Leakage, rows: Ints, days: Ints) -> pd.DataFrame:
    panel = leakage.survey.watchlist.panel

    def by_row(texts: Sequence[str]) -> pd.Index:
        return pd.Index(texts, dtype="str").take(rows)

    return pd.DataFrame(
        {
            "unique_id": by_row(panel.ids),
            "ds": panel.grid.times(leakage.survey.day_starts).take(days),
            **leakage.figures(rows, days),
            "unit": by_row(panel.units),
            "volume_unit": by_row(leakage.volume_units),
        }
    )


def smallest_burst_table(survey: Survey) -> pd.DataFrame:
    """smallest_bursts.csv: for each district, the least burst that it can show in 2, 12 and 48 hours."""
    panel, rows = survey.watchlist.panel, list(survey.watchlist.districts)
    return pd.DataFrame(
        {
            "unique_id": pd.Index(panel.ids, dtype="str").take(rows),
            **{f"in_{hours}h": survey.smallest_bursts[rows, at] for at, hours in enumerate(WITHIN_HOURS)},
            "usual_flow": survey.usual_flow[rows],
            "unit": pd.Index(panel.units, dtype="str").take(rows),
            "sensitivity": survey.watchlist.sensitivity.false_alerts[rows],
        }
    )


def alert_notes(leakage: Leakage) -> Iterator[str]:
    """What cannot be looked for in this data, so that a lack of alerts does not mislead."""
    survey, watchlist = leakage.survey, leakage.survey.watchlist
    panel, step = watchlist.panel, watchlist.panel.grid.step
    yield from leakage.facts.notes if leakage.facts else ()
    if DAY % step.seconds:
        yield f"With a step of {step}, only missing readings raise alerts: the step must divide a day."
        return
    if panel.length * step.seconds < 3 * 7 * DAY:
        yield "Bursts and drops need about ten days of readings, and at weekends three weeks."
    if step.seconds > DAY / 6:
        yield f"With a step of {step} there is no night flow, so slow leaks are not looked for."
    if not all(step_volume(unit, step)[0] for unit in panel.units):
        yield "Alerts have a volume only where the unit is a known flow or volume. Give it with --unit."
    if unwatched := sorted(set(range(len(watchlist.meters.ids))) - set(watchlist.districts)):
        yield (
            f"Only meter faults are looked for in {listed(panel.ids[row] for row in unwatched)}. "
            "To look for changes of flow there too, list every district with --watch."
        )
    is_noisy = survey.smallest_bursts[:, WITHIN_HOURS.index(12)] > _SMALL_SHARE * survey.usual_flow
    if is_noisy.any():
        noisy = listed(panel.ids[row] for row in np.flatnonzero(is_noisy))
        yield (
            f"In {noisy}, a burst of a fifth of the flow cannot reliably be told from ordinary use within 12 "
            "hours. smallest_bursts.csv says what can."
        )
