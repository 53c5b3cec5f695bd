"""The time and peak memory of every verb, through the command line and Python, on small and large input.

Each run is a whole process that saves its tables and report. `again` is a second call in the same Python
process, as in a notebook: the work without the imports.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from fleet import districts, saved
from processes import WATERCAST, race

import watercast

CALL = """
import json, pathlib, sys, time, watercast
verb, arguments, options, note = json.loads(sys.argv[1])
for each in arguments:
    start = time.perf_counter()
    getattr(watercast, verb)(*each, **options)
pathlib.Path(note).write_text(str(time.perf_counter() - start))
"""


@dataclass(frozen=True)
class Size:
    districts: int
    weeks: int
    years: int  # of daily data
    regions: int


SIZES = {"small": Size(2, 12, 4, 5), "large": Size(64, 105, 20, 1000)}


@dataclass(frozen=True)
class Job:
    verb: str
    files: tuple[Path, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    store: Path | None = None  # each call gets its own copy; none of a file that does not exist

    def arguments(self, place: Path) -> list[str]:
        if self.store is None:
            return list(map(str, self.files))
        place.unlink(missing_ok=True)
        if self.store.exists():
            shutil.copy(self.store, place)
        return list(map(str, (place, *self.files)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--size", choices=SIZES, action="append", help="default: both")
    parser.add_argument("--verb", action="append", help="default: all")
    parser.add_argument("--models", help="a pool in place of the default for hourly data")
    given = parser.parse_args()
    for name in given.size or SIZES:
        with tempfile.TemporaryDirectory() as folder:
            chosen = [
                job
                for job in jobs(SIZES[name], Path(folder), {"models": given.models} if given.models else {})
                if job.verb in (given.verb or [job.verb])
            ]
            runs = [measure(job, Path(folder)) for _ in range(given.repeats) for job in chosen]
        table = pd.DataFrame(runs).groupby("verb", sort=False).median()
        print(f"\n{name}: {SIZES[name]}\n{table.round(2).to_string(index_names=False)}", flush=True)


def jobs(size: Size, work: Path, pool: dict[str, str]) -> Iterator[Job]:
    table, out = districts(size.districts, size.weeks), {"out": str(work / "out")}
    table.iloc[-72:, 1] += table.iloc[:, 1].mean()  # a burst, so that there is an alert to close
    hourly, day = saved(table[:-24], work / "hourly.csv"), saved(table[-24:], work / "day.csv")
    daily, annual = (
        saved(climate(size.years), work / "daily.csv"),
        saved(regions(size.regions), work / "annual.csv"),
    )
    store = work / "first.db"
    watercast.init(store, hourly, **pool)

    yield Job("models")
    yield Job("demo", (), out)
    yield Job("inspect", (hourly,))
    yield from (Job(verb, (hourly,), out) for verb in ("clean", "diagnose", "alerts"))
    yield from (Job(verb, (hourly,), out | pool) for verb in ("forecast", "backtest"))
    yield Job("aggregate", (saved(opinions(table), work / "opinions.csv"),), out)
    yield from (Job(verb, (daily,), out | {"target": "flow"}) for verb in ("decompose", "explain"))
    yield Job("plan", (annual,), out | {"target": "sewage", "capacity": "60000"})
    yield Job("init", (hourly,), out | pool, work / "none.db")
    yield Job("update", (day,), out, store)
    yield from (Job(verb, (), out, store) for verb in ("status", "export"))
    yield Job("close", (), {"series": "all"}, store)
    yield Job("prune", (), {}, store)


def measure(job: Job, work: Path) -> dict[str, object]:
    note = work / "seconds.txt"
    flags = [word for name, value in job.options.items() for word in (f"--{name}", value)]

    def python(*stores: str) -> list[str]:
        calls = [job.arguments(work / store) for store in stores]
        return [sys.executable, "-c", CALL, json.dumps([job.verb, calls, job.options, str(note)])]

    commands = {
        "CLI": [*WATERCAST, job.verb, *job.arguments(work / "a.db"), *flags],
        "Python": python("b.db"),
        "twice": python("c.db", "d.db"),
    }
    runs = race(commands, 1).eval("CPU = seconds * cores")
    print(f"{job.verb}: {runs.loc['CLI', 'seconds']:.2f} s", file=sys.stderr)  # the whole takes a while
    figures = {
        f"{way} {title}": runs.loc[way, name]
        for way in ("CLI", "Python")
        for name, title in (("seconds", "s"), ("CPU", "CPU s"), ("megabytes", "MB"))
    }
    return {"verb": job.verb, **figures, "again s": float(note.read_text())}


def climate(years: int) -> pd.DataFrame:
    """A river's daily flow, which follows the season, the heat and the rain."""
    days, random = pd.date_range(end="2024-12-31", periods=365 * years), np.random.default_rng(0)
    heat = 12 - 9 * np.cos(2 * np.pi * days.day_of_year.to_numpy() / 365) + random.normal(0, 2, len(days))
    rain = random.exponential(6, len(days)) * (random.random(len(days)) < 0.3)
    flow = 40 - heat + 5 * pd.Series(rain).ewm(halflife=4).mean() + random.normal(0, 1, len(days))
    return pd.DataFrame({"date": days, "flow": flow, "heat": heat, "rain": rain}).round(
        {"flow": 2, "heat": 1, "rain": 1}
    )


def regions(count: int, years: int = 15) -> pd.DataFrame:
    """Annual sewage in proportion to a drifting population."""
    random = np.random.default_rng(0)
    people = random.uniform(2e4, 4e5, (count, 1)) * np.exp(
        random.normal(0.01, 0.01, (count, years)).cumsum(1)
    )
    return pd.DataFrame(
        {
            "region": np.repeat([f"Region {index + 1}" for index in range(count)], years),
            "year": np.tile(2010 + np.arange(years), count),
            "sewage": (0.3 * people * random.normal(1, 0.02, people.shape)).ravel().round(),
            "population": people.ravel().round(),
        }
    )


def opinions(wide: pd.DataFrame) -> pd.DataFrame:
    """Three simple day-ahead forecasts of the last eight weeks of each district."""
    flows = wide.set_index("time").rename_axis(index="ds", columns="unique_id")
    lags = {"y": 0, "yesterday": 24, "last_week": 168, "fortnight": 336}
    table = pd.DataFrame(
        {name: flows.shift(lag)[-8 * 168 :].unstack() for name, lag in lags.items()}
    ).reset_index()
    return table.assign(cutoff=table["ds"].dt.normalize() - pd.Timedelta(hours=1))


if __name__ == "__main__":
    main()
