"""Add steps to real flows: how soon are they flagged, and how soon do the forecasts follow?"""

import argparse
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from districts import districts

import watercast
from watercast.core.days_off import DaysOff
from watercast.core.panel import Panel
from watercast.engine.settings import days_off_of
from watercast.io import read
from watercast.monitoring import Watchlist, find_alerts, survey
from watercast.monitoring.alert import FLOW_KINDS, METER_KINDS
from watercast.options.alerts import WatchOptions
from watercast.options.pipeline import CalendarOptions
from watercast.options.reading import ReadOptions

SHARE = 0.2  # of the series' mean flow in the period
LASTS = 7 * 24  # hours until a step is repaired
CREEPS = 6 * 7 * 24  # hours in which a slow leak grows
MONTH = 730.5  # hours
ITALY = {"holidays": "IT", "extra_holiday": ("11-03",)}


@dataclass(frozen=True)
class Case:
    """A data set up to the end of a period, and the position at which that period starts."""

    panel: Panel
    days_off: DaysOff
    first: int

    @classmethod
    def of(cls, panel: Panel, calendar: dict, first: str, end: str | None) -> "Case":
        def position(day: str) -> int:
            return panel.grid.position(pd.Timestamp(day, tz=panel.grid.zone))

        cut = replace(panel, values=panel.values[:, : position(end) if end else None])
        return cls(cut, days_off_of(CalendarOptions(**calendar)), position(first))

    @property
    def heights(self) -> np.ndarray:
        return SHARE * np.nanmean(self.panel.values[:, self.first :], axis=1)


def cases(folder: Path, development: bool) -> dict[str, Case]:
    """The alerts' rules were chosen on the development periods, which hold all of the Danish district."""

    def panel(path: str, *covariates: str, **options: object) -> Panel:
        return read(
            folder / path, ReadOptions(covariates=tuple(folder / c for c in covariates), **options)
        ).panel

    battle = panel("battle/InflowData.xlsx", "battle/WeatherData.xlsx", tz="Europe/Rome")
    sewer = panel(
        "sewer/springfield_influent_2017_2021.xlsx",
        "sewer/springfield_rain_Waste_Water_Operations.txt",
        only=("SWTP Total Influent Flow",),
    )
    if not development:
        return {
            "Battle": Case.of(battle, ITALY, "2022-07-25", None),
            "Springfield": Case.of(sewer, {}, "2021-03-01", None),
        }
    danish = panel("demand/denmark_Training_WaterDMA_1.csv", tz="Europe/Copenhagen")
    return {
        "Battle": Case.of(battle, ITALY, "2021-04-01", "2022-07-25"),
        "Springfield": Case.of(sewer, {}, "2017-03-01", "2021-03-01"),
        "Denmark": Case.of(danish, {"holidays": "DK"}, "2018-05-01", None),
    }


def rates(case: Case) -> pd.DataFrame:
    """Alerts a month on the untouched data, by series and kind."""
    counts = pd.DataFrame(0.0, case.panel.ids, [*FLOW_KINDS, *METER_KINDS])
    for alert in find_alerts(case.panel, case.days_off, case.first):
        counts.loc[case.panel.ids[alert.series], alert.kind] += alert.raised >= case.first
    return counts / ((case.panel.length - case.first) / MONTH)


def trials(case: Case, sign: int, runs: int, seed: int) -> pd.DataFrame:
    """In each run every series gets one step, at any time: in a gap or under an open alert too."""
    random, panel, rows = np.random.default_rng(seed), case.panel, []
    kinds, opposite = (("burst", "rise"), ("drop",))[::sign]
    for _ in range(runs):
        starts = random.integers(case.first, panel.length - LASTS - 48, len(panel.ids))
        age = np.arange(panel.length) - starts[:, None]
        values = panel.values + sign * case.heights[:, None] * ((age >= 0) & (age < LASTS))
        alerts = find_alerts(replace(panel, values=values), case.days_off, int(starts.min()))
        for series, start in enumerate(starts):
            own, repair = [a for a in alerts if a.series == series], start + LASTS
            hit = next((a for a in own if a.kind in kinds and start <= a.raised < start + 48), None)
            hours = hit.raised + 1 - start if hit else np.inf
            row = {"series": panel.ids[series], **{f"in {h} h": hours <= h for h in (12, 24, 48)}}
            if np.isfinite(values[series, start : start + 12]).all():
                row["in 12 h, if no gap"] = hours <= 12
            if hit:
                row["then: hours taken"] = hours
                row["then: size / true"] = hit.size / (sign * case.heights[series])
                row["then: open to the last day"] = hit.end is None or hit.end > repair - 24
                row["then: end within 12 h"] = hit.end is not None and abs(hit.end - repair) <= 12
                row["then: return alerted"] = any(
                    a.kind in opposite and 0 <= a.raised - repair < 48 for a in own
                )
            rows.append(row)
    return pd.DataFrame(rows).set_index("series").astype(float)


def creeps(case: Case, runs: int, seed: int) -> pd.DataFrame:
    """As `trials`, but the flow takes six weeks to rise by a step's height."""
    random, panel, rows = np.random.default_rng(seed), case.panel, []
    for _ in range(runs):
        starts = random.integers(case.first, panel.length - 2 * CREEPS, len(panel.ids))
        added = case.heights[:, None] * np.clip((np.arange(panel.length) - starts[:, None]) / CREEPS, 0, 1)
        alerts = find_alerts(replace(panel, values=panel.values + added), case.days_off, int(starts.min()))
        for series, start in enumerate(starts):
            days = [(a.raised - start) / 24 for a in alerts if (a.series, a.kind) == (series, "leak")]
            taken = min((day for day in days if 0 <= day <= 56), default=np.nan)
            rows.append({"series": panel.ids[series], "in 8 weeks": taken >= 0, "then: days taken": taken})
    return pd.DataFrame(rows).set_index("series").astype(float)


def alone(table: pd.DataFrame, sensitivity: float, runs: int) -> dict[str, float]:
    """Each series of a wide table without its neighbours, with 8 to 16 weeks of history before each step."""
    panel, random = read(table, ReadOptions()).panel, np.random.default_rng(0)

    def alerts(values: np.ndarray, first: int = 0) -> list:
        grid = replace(panel.grid, start=panel.grid.time(first))
        one = Panel(("flow",), values[None], grid, ("",))
        return survey(Watchlist.of(one, WatchOptions(sensitivity=sensitivity)), DaysOff()).alerts

    def flagged(flow: np.ndarray, share: float, hours: int) -> bool:
        is_whole = np.convolve(np.isfinite(flow), np.ones(36), "valid") == 36
        start = 24 + random.choice(np.flatnonzero(is_whole[8 * 168 :]) + 8 * 168)
        first = max(start - 16 * 168, 0)
        seen = flow[first : start + hours].copy()
        seen[start - first :] += share * np.nanmean(seen[-28 * 24 :])
        return any(a.kind == "burst" and a.start >= start - first - 6 for a in alerts(seen, first))

    count = sum(alert.kind in ("burst", "rise", "drop") for flow in panel.values for alert in alerts(flow))
    flows = [panel.values[run % len(panel.ids)] for run in range(runs)]
    return {
        "bursts and drops a month": count / np.isfinite(panel.values).sum() * MONTH,
        "20% in 12 h": np.mean([flagged(flow, 0.2, 12) for flow in flows]),
        "100% in 2 h": np.mean([flagged(flow, 1.0, 2) for flow in flows]),
    }


def recovery(case: Case, weather: Path, pool: dict[str, str]) -> pd.DataFrame:
    """The day-ahead MAE from an origin two days after a step, and on the untouched data: three backtests.

    Origins are five midnights apart and the districts take turns, so a district's steps are seven weeks
    apart. Steps last. Their signs run +, -, -, +, which keeps the flow within one step of the real one,
    and a second backtest has the opposite signs.
    """
    panel, count = case.panel, len(case.panel.ids)
    origins = pd.date_range(panel.times[case.first], panel.times[-24], freq="5D")[1:]
    turns = np.arange(len(origins))
    rows, signs = turns % count, np.array([1, -1, -1, 1])[(turns // count + 2 * turns) % 4]
    steps = np.zeros_like(panel.values)
    for origin, row, sign in zip(origins, rows, signs, strict=True):
        steps[row, panel.grid.position(origin) - 48 :] += sign * case.heights[row]

    def errors(values: np.ndarray) -> np.ndarray:
        frame = pd.DataFrame(values.T, panel.times.rename("time"), panel.ids).reset_index()
        options = {"covariates": weather, "known_ahead": "all", "tz": "Europe/Rome", **ITALY, **pool}
        table = watercast.backtest(
            frame, origins=origins.strftime("%Y-%m-%d"), horizon="24h", **options
        ).table
        mae = (table["y"] - table["forecast"]).abs().groupby([table["unique_id"], table["cutoff"]]).mean()
        own = [
            (panel.ids[row], origin - pd.Timedelta(hours=1))
            for row, origin in zip(rows, origins, strict=True)
        ]
        return mae.reindex(own).to_numpy()

    usual, one, other = (errors(panel.values + way * steps) for way in (0, 1, -1))
    up, down = np.where(signs > 0, one, other), np.where(signs > 0, other, one)
    return pd.DataFrame({"usual": usual, "up": up, "down": down}, np.array(panel.ids)[rows]).dropna()


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string(index_names=False)}", flush=True)


def with_mean(table: pd.DataFrame) -> pd.DataFrame:
    by_series = table.groupby(level=0, sort=False).mean()
    return by_series if len(by_series) == 1 else pd.concat([by_series, table.mean().to_frame("all").T])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds battle/, demand/ and sewer/")
    parser.add_argument("--development", action="store_true", help="use the periods before the test runs")
    parser.add_argument("--part", choices=("alerts", "made-up", "recovery"), help="run only this part")
    parser.add_argument("--runs", type=int, default=100, help="steps for each series and direction")
    for name in ("preset", "models", "jobs"):
        parser.add_argument(f"--{name}", help="as for watercast backtest")
    arguments = parser.parse_args()
    found = cases(arguments.data, arguments.development)

    for name, case in found.items() if arguments.part in (None, "alerts") else ():
        show(f"{name}: alerts a month, untouched", with_mean(rates(case)))
        for sign, way in ((1, "up"), (-1, "down")):
            table = trials(case, sign, arguments.runs, seed=2 * arguments.development + (sign > 0))
            show(f"{name}: {len(table)} steps {way}, share flagged", with_mean(table))
        table = creeps(case, max(arguments.runs // 5, 1), seed=4 + arguments.development)
        show(f"{name}: {len(table)} slow leaks, share flagged", with_mean(table))
        began = time.process_time()
        find_alerts(case.panel, case.days_off, case.panel.length - 24)
        print(f"\n{name}: checking the last day takes {time.process_time() - began:.2f} CPU-seconds")

    if arguments.part in (None, "made-up"):
        table = districts(range(36) if arguments.development else range(100, 136))
        rows = {rate: alone(table, rate, 2 * arguments.runs) for rate in (0.5, 1, 2, 4)}
        show("Made-up districts, each alone, by sensitivity", pd.DataFrame(rows).T)

    if arguments.part in (None, "recovery"):
        pool = {name: vars(arguments)[name] for name in ("preset", "models", "jobs")}
        errors = recovery(found["Battle"], arguments.data / "battle" / "WeatherData.xlsx", pool)
        table = with_mean(errors)
        table = table.assign(**{f"{way} / usual": table[way] / table["usual"] for way in ("up", "down")})
        show(f"Battle: day-ahead MAE two days after a step, {len(errors)} steps each way", table)


if __name__ == "__main__":
    main()
