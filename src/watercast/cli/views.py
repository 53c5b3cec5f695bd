"""Results as an operator reads them in a terminal."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from watercast.cli import inspect_view, models_view
from watercast.cli.streams import harmless
from watercast.core.arrays import ceil_divide
from watercast.core.grid import Span
from watercast.core.panel import Panel
from watercast.core.words import chance_text, number, percent
from watercast.io.csv_format import csv_chunks
from watercast.metrics.wording import score_text
from watercast.monitoring import Alert
from watercast.monitoring.detectable import WITHIN_HOURS
from watercast.monitoring.leakage import Leakage
from watercast.monitoring.wording import size_text, volume_text
from watercast.options.command import path_argument
from watercast.workflows.acknowledge import Acknowledging
from watercast.workflows.alert_tables import ranking_table, smallest_burst_table
from watercast.workflows.alerts import Alerts
from watercast.workflows.backtest import Backtest
from watercast.workflows.close import Closing
from watercast.workflows.diagnose import Diagnosis
from watercast.workflows.forecast import Forecast
from watercast.workflows.notes import when
from watercast.workflows.plan import Plan
from watercast.workflows.status import Status
from watercast.workflows.update import Update

_MOST_ROWS = 30
_MOST_LEADS = 10  # that are printed; lead_scores.csv has them all


class _Terminal(Console):
    """A console on which the user's text stays text, and whose failure to write is the caller's to handle."""

    def __init__(self) -> None:
        super().__init__(
            markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 110
        )

    def render_str(self, text: str, **options: Any) -> Text:
        """Every printed string and every cell of a table passes through here."""
        return super().render_str(harmless(text), **options)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would end the program


def show(verb: str, result: Any, out: str | None, as_csv: str | None) -> None:
    """Print the result of `verb`, or its table named `as_csv`."""
    console = _Terminal()
    if as_csv and sys.stdout.isatty():
        sys.stdout.write(harmless(b"".join(csv_chunks(getattr(result, as_csv))).decode()))
    elif as_csv:
        sys.stdout.buffer.writelines(csv_chunks(getattr(result, as_csv)))
    elif verb == "inspect":
        inspect_view.show(result, console)
        if out is not None:
            _show_saved(result, out, console)
    elif verb == "models":
        models_view.show(result, console)
    else:
        console.print(result.headline, style="bold")
        for table in _tables(result):
            console.print(table)
        for note in result.notes:
            console.print(f"Note: {note}")
        if verb in ("acknowledge", "close", "prune", "rename", "undo"):  # they have no --out
            return
        if out is None:
            saved = "Only the store was saved" if isinstance(result, Update) else "Nothing was saved"
            console.print(f"{saved}. Add --out DIR to write the tables and the report.")
        else:
            _show_saved(result, out, console)
        if verb == "demo" and out:
            console.print(
                f"\nThe same, as a command:\n{result.call.command} --out {shlex.quote(path_argument(out))}",
                soft_wrap=True,
            )


def _show_saved(result: Any, out: str, console: Console) -> None:
    console.print("Wrote", ", ".join(str(Path(out, name)) for name in result.file_names), soft_wrap=True)
    if stale := result.leftovers(out):
        console.print(f"This run did not renew {', '.join(stale)} in that folder.", style="bold")


def _tables(result: Any) -> list[Table]:
    if isinstance(result, Update):
        return [
            _forecast(result),
            *_storms(result),
            *_scenarios(result),
            *_alerts(result.watched, result.current, result.new),
        ]
    if isinstance(result, Status):
        still = [entry.alert for entry in result.entries if entry.alert.end is None]
        return [_status(result), *_alerts(result.watched, still)]
    if isinstance(result, Closing):
        return _alerts(result.panel, result.closed)
    if isinstance(result, Acknowledging):
        return _alerts(result.panel, result.seen)
    if isinstance(result, Alerts):
        return [*_alerts(result.panel, result.found), *_districts(result.leakage)]
    if isinstance(result, Forecast):
        return [_forecast(result), *_storms(result), *_scenarios(result)]
    if isinstance(result, Backtest):
        return _backtest(result)
    if isinstance(result, Diagnosis):
        return [_diagnosis(result)]
    if isinstance(result, Plan):
        return [_plan(result)]
    return [_table(result.summary.rename(columns={"unique_id": "series"}))]


def _forecast(result: Forecast) -> Table:
    summary, step = result.summary, result.panel.grid.step
    when = "%a %d %b %H:%M" if step.seconds < 86_400 else "%a %d %b" if step.unit != "month" else "%b %Y"
    columns: dict[str, Any] = {"series": summary["unique_id"], "mean": summary["mean"].map(number)}
    columns |= {"peak": summary["peak"].map(number), "peak at": summary["peak_time"].dt.strftime(when)}
    # The highest median says little of an on/off pump or a possible flood, where it lies below the mean.
    if (summary["peak"] < summary["mean"]).any():
        highest = result.full_table.groupby("unique_id")["forecast-hi-95"].max()
        columns["may reach"] = summary["unique_id"].map(highest).map(number)
    if summary["volume"].notna().any():
        columns["volume"] = summary["volume"].map(number) + " " + summary["volume_unit"]
    columns |= {"usual error": summary["mae"].map(number), "naive error": summary["naive_mae"].map(number)}
    return _table(
        columns, "Errors are mean absolute errors of recent forecasts; naive repeats the last season."
    )


def _scenarios(result: Forecast) -> list[Table]:
    if (summary := result.tables.get("scenario_summary")) is None:
        return []
    shown = summary[["unique_id", "scenario", "mean", "peak", "peak-hi-80"]]
    return [_table(shown.rename(columns={"unique_id": "series", "peak-hi-80": "may reach"}))]


def _storms(result: Forecast) -> list[Table]:
    """The storms that are under way or forecast."""
    storms = result.tables.get("storms")
    if storms is None or (storms := storms[storms["status"] != "past"]).empty:
        return []
    columns = {
        "series": storms["unique_id"],
        "storm from": [when(result.panel.grid, result.panel.grid.position(start)) for start in storms["ds"]],
        "rain": storms["rain"].map(number) + " " + storms["rain_unit"],
        "hours": storms["hours"].map("{:g}".format),
        "added volume": storms["volume"].map(number) + " " + storms["volume_unit"],
        "peak": storms["peak"].map(number),
    }
    return [_table(columns, numbers_from=2)]


def _alerts(panel: Panel, alerts: Sequence[Alert], new: Sequence[Alert] = ()) -> list[Table]:
    """`alerts` are the worst first."""
    rows, new_ids = [], {alert.id for alert in new}
    for alert in alerts[:_MOST_ROWS]:
        seen = alert.acknowledgement
        rows.append(
            {
                "id": str(alert.id),
                "alert for": f"{len(alert.meters):,} meters" if alert.meters else panel.ids[alert.series],
                "kind": alert.kind + " (new)" * (alert.id in new_ids),
                "severity": alert.severity,
                "start": when(panel.grid, alert.start),
                "end": "open" if alert.end is None else when(panel.grid, alert.end),
                "size": size_text(alert, panel),
                "volume": volume_text(alert, panel),
                **({"seen by": seen.who} if seen else {}),
            }
        )
    caption = f"The worst {_MOST_ROWS} of {len(alerts):,} alerts." if len(alerts) > _MOST_ROWS else ""
    return [_table(pd.DataFrame(rows).fillna(""), caption, numbers_from=6)] if rows else []


def _districts(leakage: Leakage) -> list[Table]:
    """The ranking by night flow, beside the smallest bursts."""
    smallest = smallest_burst_table(leakage.survey)
    table = ranking_table(leakage).merge(smallest.drop(columns="unit"), on="unique_id")
    columns = {
        "district": table["unique_id"],
        "night flow": table["weekly"],
        "best": table["best"],
        "excess a day": table["excess_per_day"].map(number) + " " + table["volume_unit"],
        **{f"burst in {hours} h": table[f"in_{hours}h"] for hours in WITHIN_HOURS},
    }
    caption = "The last week's night flow, its best of the past year, and the smallest burst that would show."
    return [_table(columns, caption)] if len(table) else []


def _status(result: Status) -> Table:
    summary = result.summary
    columns = {
        "series": summary["unique_id"],
        "last reading": summary["last_reading"].dt.strftime("%Y-%m-%d %H:%M").fillna("none"),
        "forecasts": summary["forecasts"],
        "error": summary["mae"].map(number),
        "gain": summary["skill"].map(percent),
        "in 80% band": summary["coverage_80"].map(percent),
        "in 95% band": summary["coverage_95"].map(percent),
    }
    return _table(columns, "The recent forecasts, as issued. The gain is against repeating the last season.")


def _diagnosis(result: Diagnosis) -> Table:
    summary = result.summary
    rates = summary["trend_percent"].map("{:+.1f}%".format).replace("+nan%", "")
    columns = {
        "series": summary["unique_id"],
        "trend a year": rates + " " + summary["trend"].replace("none", "unclear"),
        "autocorrelation": summary["autocorrelation"].map(number),
        "volatility": (100 * summary["change_rate"]).map(number),
        "CV": (100 * summary["cv"]).map(number),
        "seasons": summary["seasons"],
        "shifts": summary["level_shifts"].astype(str),
        "models": summary["recommended"],
        "paper's": summary["paper_model"],
    }
    caption = "Volatility is the mean size of a step, up or down. It and CV are in per cent."
    return _table({name: column for name, column in columns.items() if column.any()}, caption)


def _plan(result: Plan) -> Table:
    summary, last = result.summary, result.table["ds"].max().year
    columns = {
        "series": summary["unique_id"],
        "scenario": summary["scenario"],
        f"in {last}": summary["forecast"].map(number),
    }
    columns["80% from"], columns["to"] = (summary[f"forecast-{end}-80"].map(number) for end in ("lo", "hi"))
    if summary["capacity"].isna().all():
        return _table(columns, "Add --capacity or --capacities to see when capacity runs out.", 2)
    columns["use"] = summary["use"].map(percent)
    for name, title in (("likely", "over capacity"), ("earliest", "earliest"), ("latest", "latest")):
        columns[title] = (
            summary[name].astype("string").fillna(f">{last}").where(summary["capacity"].notna(), "n/a")
        )
    columns["chance"] = summary["chance"].map(chance_text)
    caption = f"The first year likely to be over capacity, its 80% range, and the chance of it by {last}."
    return _table(columns, caption, 2)


def _backtest(result: Backtest) -> list[Table]:
    names = {"mae": "MAE", "rmse": "RMSE", "mape": "MAPE %", "r2": "R²", "mase": "MASE"}
    names |= {"pi1": "PI1", "pi2": "PI2", "pi3": "PI3"}
    if len(result.hydrological) == len(result.panel.ids):
        names = {"mae": "MAE", "rmse": "RMSE", "nse": "NSE", "kge": "KGE", "bias": "volume bias"}
    summary = result.summary
    by_model = {
        "model": summary["model"],
        **{title: summary[name].map(partial(score_text, name)) for name, title in names.items()},
    }
    caption = "Means over the series. n/a is undefined; scores.csv says why."
    if summary["n"].nunique() > 1:
        by_model["scored"] = (summary["n"] / summary["n"].max()).map(percent)
        caption += " A row scored under 100% lacks some forecasts, and does not compare with the others."
    ours, naive = (
        result.scores[result.scores["model"] == name].reset_index() for name in ("forecast", "naive")
    )
    by_series = {
        "series": ours["unique_id"],
        "MAE": ours["mae"].map(number),
        "naive MAE": naive["mae"].map(number),
        "gain": ours["skill"].map(percent),
        "pinball": ours["pinball"].map(number),
        "in 80% band": ours["coverage_80"].map(percent),
        "in 95% band": ours["coverage_95"].map(percent),
    }
    return [
        _table(by_model, caption),
        _table(by_series),
        *(_flow_skill(result) if result.hydrological else []),
    ]


def _flow_skill(result: Backtest) -> list[Table]:
    """Hydrologists' scores, by lead and by size of flow, as medians over the series that are like rivers."""
    several = " Medians over the series that follow rain or are rivers." * (len(result.hydrological) > 1)
    persistence = {"persistence_skill": "gain on persistence", "coverage_80": "in 80% band"}

    def table(scores: pd.DataFrame, by: str, names: dict[str, str], caption: str) -> Table:
        own = scores[scores["unique_id"].isin(result.hydrological) & (scores["n"] > 0)]
        medians = own.groupby(by, sort=False)[list(names)].median()
        columns = {title: medians[name].map(partial(score_text, name)) for name, title in names.items()}
        return _table({by: medians.index, **columns}, caption + several)

    step, leads = result.panel.grid.step, result.lead_scores["lead"].unique()
    spans = {
        lead: str(Span(lead * step.count, step.unit))
        for lead in leads[:: ceil_divide(len(leads), _MOST_LEADS)]
    }
    lead_scores = result.lead_scores.assign(lead=result.lead_scores["lead"].map(spans))
    by_lead = {"nse": "NSE", "kge": "KGE", "bias": "volume bias", **persistence}
    by_flow = {"bias": "volume bias", **persistence}
    return [
        table(lead_scores, "lead", by_lead, "Persistence repeats the last reading."),
        table(result.flow_scores, "flows", by_flow, "High flows are above Q10, and low ones up to Q70."),
    ]


def _table(columns: pd.DataFrame | Mapping[str, Any], caption: str = "", numbers_from: int = 1) -> Table:
    frame = pd.DataFrame(columns)
    if len(frame) > _MOST_ROWS:
        caption = f"The first {_MOST_ROWS} of {len(frame):,} rows. {caption}"
    table = Table(
        box=box.SIMPLE_HEAD, caption=caption, caption_justify="left", pad_edge=False, collapse_padding=True
    )
    for index, name in enumerate(frame.columns):
        table.add_column(name, justify="right" if index >= numbers_from else "left", overflow="fold")
    for row in frame.head(_MOST_ROWS).itertuples(index=False):
        table.add_row(*(number(cell) if isinstance(cell, float) else str(cell) for cell in row))
    return table
