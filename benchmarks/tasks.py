"""The public data sets as CSV files that watercast and its peers all read, with each one's protocol."""

import argparse
import json
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from processes import WATERCAST

from watercast.io import read
from watercast.options.reading import ReadOptions

PEERS = ("mlforecast", "statsforecast", "chronos")
PRESETS = ("fast", "default", "best")


@dataclass(frozen=True)
class Task:
    """Weekly origins, each a week ahead, with the recorded weather known ahead."""

    flow: str
    weather: str | None
    start: str
    end: str
    tz: str | None = None
    holidays: str | None = None
    extra_holiday: str | None = None

    @property
    def options(self) -> dict[str, str]:
        """Those of `watercast.forecast`."""
        weather = {"covariates": self.weather, "known_ahead": "all"} if self.weather else {}
        calendar = {name: getattr(self, name) for name in ("tz", "holidays", "extra_holiday")}
        return {"horizon": "7d", **weather, **{name: value for name, value in calendar.items() if value}}

    @property
    def weeks(self) -> dict[str, str]:
        return {"start": self.start, "end": self.end, "step": "7d"}

    def command(self, entry: str, job: str, out: Path, peer_python: str) -> list[object]:
        """A preset's or a peer's whole process. The job is backtest or forecast, or for mlforecast bare."""
        if entry in PEERS:
            python = sys.executable if entry == "chronos" else peer_python
            script = Path(__file__).parent / "peers" / f"run_{entry}.py"
            return [python, script, job, json.dumps(asdict(self)), out / f"{job}.csv"]
        options = self.options | (self.weeks if job == "backtest" else {"origin": self.end})
        flags = [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]
        return [*WATERCAST, job, self.flow, *flags, "--preset", entry, "--out", out]

    def scores(self, table: pd.DataFrame) -> dict[str, float]:
        """Of a table with `unique_id, ds, forecast` and any bounds, against the raw readings."""
        seen = pd.read_csv(self.flow).melt("ds", var_name="unique_id", value_name="y").dropna()
        seen, table = (t.assign(ds=pd.to_datetime(t["ds"], utc=True)) for t in (seen, table))
        table = table.drop(columns="y", errors="ignore").astype({"unique_id": str})
        seen = table.merge(seen, on=["unique_id", "ds"])
        found = {"mae": (seen["forecast"] - seen["y"]).abs().groupby(seen["unique_id"]).mean().mean()}
        for level in (80, 95):
            if f"forecast-lo-{level}" in seen:
                inside = seen["y"].between(seen[f"forecast-lo-{level}"], seen[f"forecast-hi-{level}"])
                found[f"coverage_{level}"] = inside.mean()
        if "forecast-lo-80" in seen:
            misses = (
                seen[["y"]].to_numpy() - seen[["forecast-lo-80", "forecast", "forecast-hi-80"]].to_numpy()
            )
            found["pinball"] = (misses * ([0.1, 0.5, 0.9] - 1.0 * (misses < 0))).mean()
        return found


def prepare(name: str, data: Path, work: Path) -> Task:
    """Write the files of the task "battle", "sewer", "denmark" or "melbourne" to `work`."""

    def saved(
        path: str, *covariates: str, kept: slice = slice(None), since: str = "", **options: object
    ) -> Task:
        panel = read(
            data / path, ReadOptions(covariates=tuple(data / c for c in covariates), **options)
        ).panel
        drivers = {c.name: c.values[0, : panel.length] for c in panel.covariates[kept]}
        files = [work / f"{name}-{part}.csv" for part in ("flow", "weather")]
        for file, columns in zip(
            files, (dict(zip(panel.ids, panel.values, strict=True)), drivers), strict=True
        ):
            pd.DataFrame(columns, panel.times.rename("ds"))[since or None :].to_csv(file)
        return Task(str(files[0]), str(files[1]) if drivers else None, "", "", options.get("tz"))

    if name == "battle":
        task = saved("battle/InflowData.xlsx", "battle/WeatherData.xlsx", tz="Europe/Rome")
        return replace(task, start="2022-07-25", end="2023-03-20", holidays="IT", extra_holiday="11-03")
    if name == "sewer":
        files = ("influent_2017_2021.xlsx", "rain_Waste_Water_Operations.txt")
        task = saved(
            *(f"sewer/springfield_{f}" for f in files), kept=slice(1), only=("SWTP Total Influent Flow",)
        )
        return replace(task, start="2021-03-01", end="2021-07-12")
    if name == "denmark":  # before 2018-04 its meters were still being installed
        task = saved("demand/denmark_Training_WaterDMA_1.csv", since="2018-04-01", tz="Europe/Copenhagen")
        return replace(task, start="2019-03-04", end="2019-10-21", holidays="DK")
    task = saved("sewer/Data-Melbourne_F_fixed.csv", target=("Average Inflow",))
    weather = pd.read_csv(task.weather, index_col=0)
    weather[["Total rainfall", "Average Temperature"]].to_csv(task.weather)
    return replace(task, start="2018-06-25", end="2019-06-17")


def parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments of a benchmark that runs the peers."""
    made = argparse.ArgumentParser(description=description)
    made.add_argument("data", type=Path, help="the folder of public data sets")
    made.add_argument("--peer-python", default=sys.executable, help="one with mlforecast and statsforecast")
    made.add_argument("--entries", default=",".join(PRESETS + PEERS), type=lambda text: text.split(","))
    return made


def show(title: str, table: pd.DataFrame, digits: int = 3) -> None:
    print(
        f"\n{title}\n{table.astype(np.float64).round(digits).to_string(index_names=False, na_rep='')}",
        flush=True,
    )
