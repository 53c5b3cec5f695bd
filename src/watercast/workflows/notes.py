"""Plain sentences on what a walk assumed and left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from watercast.core.arrays import last_true
from watercast.core.errors import InputError
from watercast.core.grid import DAY, Grid
from watercast.core.mentions import as_flag, spelled
from watercast.core.panel import Covariate, Panel
from watercast.core.words import percent
from watercast.engine.origin_forecast import OriginForecast
from watercast.engine.settings import PipelineSettings
from watercast.forecasters.base import NEEDS_POPULATION, SLOW_STEPS


def when(grid: Grid, position: int) -> str:
    """A time as briefly as the grid's step allows."""
    within_days = grid.step.unit == "second" and grid.step.seconds % DAY
    return grid.time(position).strftime("%Y-%m-%d %H:%M" if within_days else "%Y-%m-%d")


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names in quotes, the first few of many."""
    quoted = [f'"{name}"' for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")


def reach(covariate: Covariate) -> int:
    """The position after the covariate's last value, for the series where that comes first."""
    ends = last_true(np.isfinite(covariate.values))[:, -1] + 1
    return int(ends[ends > 0].min()) if ends.any() else 0


def is_constant(covariate: Covariate) -> bool:
    """Whether the covariate has several values, and none differs from its series' others."""
    lowest, highest = np.fmin.reduce(covariate.values, axis=1), np.fmax.reduce(covariate.values, axis=1)
    return np.isfinite(covariate.values).sum(axis=1).max() > 1 and not (highest > lowest).any()


def left_out_table(
    panel: Panel, settings: PipelineSettings, forecasts: Sequence[OriginForecast]
) -> pd.DataFrame:
    """`unique_id, model, reason, origins`. The model is "forecast" where a series got none at all."""
    counts: Counter[tuple[int, str, str]] = Counter()
    for forecast in forecasts:
        for (expert, series), reason in forecast.left_out.items():
            if settings.experts[expert] in settings.pool:
                counts[series, settings.experts[expert].name, reason] += 1
        for series in np.flatnonzero(~forecast.has_forecast).tolist():
            counts[series, "forecast", _why_none(panel, forecast, series)] += 1
    rows = [(panel.ids[series], *rest, count) for (series, *rest), count in sorted(counts.items())]
    return pd.DataFrame(rows, columns=["unique_id", "model", "reason", "origins"])


def walk_notes(panel: Panel, forecasts: Sequence[OriginForecast], left_out: pd.DataFrame) -> Iterator[str]:
    """The notes of a forecast or a backtest. If no series got any forecast, that is an error."""
    together: dict[tuple[tuple[str, ...], str, int], list[str]] = defaultdict(list)
    for (name, reason, count), rows in left_out.groupby(["unique_id", "reason", "origins"], sort=False):
        together[tuple(rows["model"]), reason, count].append(name)
    sentences = []
    for (models, reason, count), names in together.items():
        what = "No forecast for" if models == ("forecast",) else f"Left {', '.join(models)} out of"
        how_often = f" at {count} of {len(forecasts)} origins" if len(forecasts) > 1 else ""
        # The table holds this reason with a flag, but an error must be able to name the keyword.
        cause = NEEDS_POPULATION if reason == spelled(NEEDS_POPULATION, as_flag) else reason
        sentences.append(f"{what} {listed(names)}{how_often}: {cause}.")
    if all(np.isnan(forecast.median).all() for forecast in forecasts):
        raise InputError(" ".join(["Nothing could be forecast.", *sentences[:3]]))
    yield from (spelled(sentence, as_flag) for sentence in sentences)
    unbounded = np.any([~i.distribution.has_spread.any(axis=1) & i.has_forecast for i in forecasts], axis=0)
    if unbounded.any():
        names = [name for name, lacks in zip(panel.ids, unbounded, strict=True) if lacks]
        sometimes = " at some origins" if len(forecasts) > 1 else ""
        yield f"No intervals for {listed(names)}{sometimes}: too little history to measure past errors."
    if len(forecasts) == 1:
        yield from _silence_notes(panel, forecasts[0])
        yield from _latest_notes(panel, forecasts[0])
        yield from _level_shift_notes(panel, forecasts[0])
    if unread := [name for name, lacks in zip(panel.ids, forecasts[-1].state.unread, strict=True) if lacks]:
        cycle = "week" if panel.grid.step.seconds <= DAY else "year"
        yield f"{listed(unread)}: the times of the {cycle} that have never had a reading are not forecast."
    if (rising := np.flatnonzero(forecasts[-1].state.runoff)).size:
        names = [panel.ids[row] for row in rising]
        yield f"{listed(names)}: the readings rise after rain, so the runoff is forecast separately."
    yield from _covariate_notes(panel, forecasts)


def _silence_notes(panel: Panel, forecast: OriginForecast) -> Iterator[str]:
    since: dict[int, list[str]] = defaultdict(list)
    for row in np.flatnonzero(
        forecast.has_forecast & (forecast.state.shut_down == 0) & ~forecast.state.unread
    ):
        if forecast.state.silent[row] * panel.grid.step.seconds >= DAY / 2:
            since[forecast.origin - int(forecast.state.silent[row])].append(panel.ids[row])
    for start in sorted(since)[:5]:
        yield (
            f"{listed(since[start])}: readings are missing, stuck, faulty or excluded since about "
            f"{when(panel.grid, start)}, so the forecast rests on earlier ones."
        )
    if later := [name for start in sorted(since)[5:] for name in since[start]]:
        yield f"The latest readings are not usable for {listed(later)} either."


def _latest_notes(panel: Panel, forecast: OriginForecast) -> Iterator[str]:
    """The first few shutdowns, and series whose last readings are in doubt."""
    state = forecast.state
    for row in np.flatnonzero(state.shut_down * forecast.has_forecast)[:5]:
        yield (
            f'"{panel.ids[row]}" has read zero since about '
            f"{when(panel.grid, forecast.origin - int(state.shut_down[row]))}. That is taken as a shutdown "
            "that may last nearly as long again. If the meter is dead, give the period to --exclude."
        )
    if doubtful := [panel.ids[row] for row in np.flatnonzero(state.unconfirmed * forecast.has_forecast)]:
        yield (
            f"{listed(doubtful)}: the latest readings are so unusual that they may be a fault or a real "
            "event. The intervals cover both."
        )


def _level_shift_notes(panel: Panel, forecast: OriginForecast) -> Iterator[str]:
    """The youngest level shifts. After two weeks one is no news."""
    sizes, ages = forecast.state.shift_sizes, forecast.state.shift_ages
    young = (sizes != 0) & (ages * panel.grid.step.seconds < 14 * DAY) & forecast.has_forecast
    for row in sorted(np.flatnonzero(young), key=ages.__getitem__)[:5]:
        yield (
            f'"{panel.ids[row]}" stepped {"up" if sizes[row] > 0 else "down"} at about '
            f"{when(panel.grid, forecast.origin - int(ages[row]))}. The forecast follows that for "
            "about as long again, and the intervals allow for a return."
        )


def _covariate_notes(panel: Panel, forecasts: Sequence[OriginForecast]) -> Iterator[str]:
    slow = panel.grid.step.cadence in SLOW_STEPS
    if constant := [covariate for covariate in panel.covariates if slow and is_constant(covariate)]:
        yield f"{listed(each.name for each in constant)} never changes, so it is not used as a driver."
        panel = replace(panel, covariates=tuple(each for each in panel.covariates if each not in constant))
    known = [covariate for covariate in panel.covariates if covariate.known_ahead]
    if past := [covariate.name for covariate in panel.covariates if not covariate.known_ahead]:
        how = "Projected after the origin" if slow else "Used only up to the origin"
        yield f"{how}: {listed(past)}. If you know one in advance, add --known-ahead."
        if not known and (drawn := np.flatnonzero(forecasts[-1].state.mixed_weather)).size:
            yield (
                f"{listed(panel.ids[row] for row in drawn)}: the rain ahead is drawn from the season's past."
                + " The intervals allow for that, but the usual error is that under recorded rain."
                * (len(forecasts) == 1)
            )
    if known:
        yield f"Taken as known ahead: {listed(covariate.name for covariate in known)}."
        yield from _interval_basis(panel, known, forecasts)
    short: dict[int, list[str]] = defaultdict(list)
    for covariate in known:
        if reach(covariate) < forecasts[-1].origin + forecasts[-1].median.shape[1]:
            short[reach(covariate)].append(covariate.name)
        elif (blank := np.isnan(covariate.values[:, forecasts[-1].positions]).mean()) > 0.25 and not slow:
            filling = "is taken as dry" if covariate.rain else "takes its recent pattern"
            yield f'"{covariate.name}" lacks {percent(blank)} of the horizon, which {filling}.'
    for end, names in short.items():
        some = " for some series" * any(
            c.name in names and np.isfinite(c.values[:, end:]).any().item() for c in known
        )
        lacking = f"{listed(names)}: no values from {when(panel.grid, end)}{some}"
        filling = "is projected" if slow else "may be any weather that this season has had"
        if end > forecasts[-1].origin:
            yield f"{lacking}, before the horizon ends. The rest {filling}."
        else:
            yield f"{lacking}, so none for the horizon. All of it {filling}. Add a forecast, if you have one."
    for covariate in panel.covariates if slow else ():
        missing = np.isnan(covariate.values[:, : panel.length]) & np.isfinite(panel.values)
        partly = missing.sum(axis=1) * np.isfinite(covariate.values).sum(axis=1)
        if names := [name for name, lacks in zip(panel.ids, partly, strict=True) if lacks]:
            yield (
                f'"{covariate.name}" is missing at some times for {listed(names)}. It is interpolated '
                "between its values and projected after the last; earlier times are not learned from."
            )


def _interval_basis(
    panel: Panel, known: Sequence[Covariate], forecasts: Sequence[OriginForecast]
) -> Iterator[str]:
    """What the intervals make of the error in the future of the covariates that are `known` ahead."""
    last = forecasts[-1]
    ensembles: dict[tuple[int, int], list[str]] = defaultdict(list)  # by their members and first position
    for covariate in known:
        if covariate.ensemble and last.state.mixed_weather.any():
            members, start = covariate.ensemble.values, covariate.ensemble.start
            first = start + int(np.isfinite(members).any(axis=(0, 1)).argmax())
            ensembles[len(members), first].append(covariate.name)
    for (count, first), names in ensembles.items():
        yield (
            f"{listed(names)} {'is' if len(names) == 1 else 'are'} an ensemble of {count} members from "
            f"{when(panel.grid, first)}. The forecast is over them all, and each sample path follows one."
        )
    single = [c for c in known if not c.ensemble and reach(c) > forecasts[0].origin]
    if not single:
        return
    if forecasts[0].origin < panel.length:
        yield (
            f"This is a backtest on the recorded values of {listed(c.name for c in single)}. Its errors and "
            "intervals are optimistic if a forecast has to stand in for those."
        )
        return

    is_kept = any(vintage.origin < last.origin for covariate in single for vintage in covariate.vintages)
    if names := [name for name, has in zip(panel.ids, last.state.rain_error, strict=True) if has]:
        error = "error of the store's own rain forecasts" if is_kept else "typical error of a rain forecast"
        yield f"{listed(names)}: the intervals allow for the {error}. For a design storm, use --scenarios."
    if last.state.mixed_weather.all():
        return
    others = "The other intervals" if names else "The intervals"
    if last.used_vintages:
        yield f"{others} allow for the errors of the stored weather forecasts."
    elif any(covariate.vintages for covariate in single):
        yield f"{others} are optimistic until the store holds four weeks of weather forecasts."
    else:
        yield f"{others} take those values as exact, so they are optimistic if a forecast stands in."


def _why_none(panel: Panel, forecast: OriginForecast, series: int) -> str:
    if forecast.state.unread[series]:
        return "it has never had a reading at the times of the horizon"
    if any(row == series for _, row in forecast.left_out):
        return "no model in the pool could run"
    if np.isinf(forecast.state.silent[series]):
        return "it has no usable reading before the origin"
    read = np.flatnonzero(np.isfinite(panel.values[series, : forecast.origin]))[-1]
    if forecast.origin - read < forecast.state.silent[series] - 2:
        return "its meter has been stuck, or its readings excluded, for too long"
    return f"its last reading, on {when(panel.grid, int(read))}, is too old"
