"""How time and memory grow with the series, the history and the step, and what a national fleet needs."""

import argparse
import math
import tempfile
from pathlib import Path

import pandas as pd
from fleet import as_long, districts, saved
from processes import WATERCAST, race

from watercast.io import limits

TARGET = 11  # times the time and the memory, for ten times the job
WEEKS = 105  # two years
NATIONAL = 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="the fleet is run only once")
    parser.add_argument("--series", type=int, default=16, help="in the job that is multiplied")
    parser.add_argument("--fleet", type=int, default=1000, help="series in the fleet; 0 to leave it out")
    parser.add_argument("--models", help="a pool in place of the default, such as naive,profile")
    parser.add_argument("--every-verb", action="store_true", help="on the fleet, and not only a forecast")
    arguments = parser.parse_args()
    pool = ["--models", arguments.models] if arguments.models else []
    with tempfile.TemporaryDirectory() as name:
        growth(Path(name), arguments.series, pool, arguments.repeats)
        if arguments.fleet:
            fleet(Path(name), arguments.fleet, pool, arguments.every_verb)


def growth(work: Path, series: int, pool: list[str], repeats: int) -> None:
    jobs = {
        f"{series} series, a year, hourly": (series, 52, "h"),
        "ten times the series": (10 * series, 52, "h"),
        "ten times the history": (series, 520, "h"),
        "15-minute steps": (series, 52, "15min"),
    }
    commands = {
        name: [
            *WATERCAST,
            "forecast",
            saved(districts(*size), work / f"{i}.csv"),
            *pool,
            "--out",
            work / "out",
        ]
        for i, (name, size) in enumerate(jobs.items())
    }
    runs = race(commands, repeats)
    runs["CPU seconds"] = runs["seconds"] * runs["cores"]
    ratios = (runs / runs.iloc[0])[["seconds", "CPU seconds", "megabytes"]]
    runs[["x time", "x CPU", "x memory"]] = ratios
    runs[f"at most x{TARGET}"] = (ratios[["seconds", "megabytes"]] <= TARGET).all(axis=1)
    show("A forecast with its report, as the job grows", runs)


def fleet(work: Path, series: int, pool: list[str], every_verb: bool) -> None:
    table = districts(series, WEEKS)
    wide = saved(table, work / "wide.csv")
    jobs = {"forecast, wide": ["forecast", wide, *pool]}
    if every_verb:
        jobs |= {
            "forecast, long": ["forecast", saved(as_long(table), work / "long.csv"), *pool],
            "backtest, 12 weeks": ["backtest", wide, *pool],
            "clean": ["clean", wide],
            "diagnose": ["diagnose", wide],
        }
    runs = race({name: [*WATERCAST, *words, "--out", work / name] for name, words in jobs.items()}, 1)
    runs["report MB"] = [(work / name / "report.html").stat().st_size / 1e6 for name in jobs]
    runs["under 4 GB"] = runs["megabytes"] < 4000
    show(f"{series:,} hourly series of two years", runs)

    one, files = runs.loc["forecast, wide"], math.ceil(NATIONAL / series)
    written = sum(path.stat().st_size for path in (work / "forecast, wide").iterdir())
    hours, most = files * one["seconds"] / 3600, limits.VALUES // (len(table) + 1) - 1
    print(
        f"\nAn estimate, not a measurement, for {NATIONAL:,} such series as {files:,} files like this one:",
        f"{hours * one['cores']:.1f} core-hours, or {hours:.1f} hours on this machine",
        f"{one['megabytes'] / 1e3:.1f} GB of memory for each file that is run at once",
        f"{files * wide.stat().st_size / 1e9:.0f} GB read and {files * written / 1e9:.0f} GB written",
        f"at least {math.ceil(NATIONAL / most):,} files, as a wide one may hold {most:,} series",
        sep="\n  ",
    )


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(2).to_string(index_names=False)}", flush=True)


if __name__ == "__main__":
    main()
