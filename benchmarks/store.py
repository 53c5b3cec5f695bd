"""The speed of `update` beside `forecast` on the Battle's districts, and a store's growth over a year."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import watercast

OPTIONS = {
    "known_ahead": "all",
    "tz": "Europe/Rome",
    "holidays": "IT",
    "extra_holiday": "11-03",
    "horizon": "7d",
}
# Start-up aside: a fresh process first imports the modules that an earlier run of the same job ended with.
JOB = """
import importlib, json, pathlib, sys, time
verb, arguments, options, modules = json.loads(sys.argv[1])
modules = pathlib.Path(modules)
for name in modules.read_text().split() if modules.exists() else ():
    importlib.import_module(name)
import watercast
start = time.perf_counter()
getattr(watercast, verb)(*arguments, **options)
print(time.perf_counter() - start)
roots = {"watercast", "pandas", "pyarrow", "scipy", "sklearn", "lightgbm", "holidays", "plotly", "jinja2"}
real = [name for name, module in sys.modules.items() if getattr(module, "__file__", None)]
modules.write_text(" ".join(name for name in real if name.partition(".")[0] in roots))
"""


class Utility:
    """The Battle's files, cut as a utility would get them. Observed weather stands in for the forecast."""

    def __init__(self, folder: Path, work: Path) -> None:
        self.work = work
        self.tables = [
            pd.read_excel(folder / f"{name}.xlsx", engine="calamine")
            for name in ("InflowData", "WeatherData")
        ]

    def files(self, start: pd.Timestamp, origin: pd.Timestamp) -> tuple[str, str]:
        """The readings from `start` up to `origin`, and the weather for a week longer."""
        paths = (self.work / f"inflow-{start:%F}.csv", self.work / f"weather-{start:%F}.csv")
        for table, path, ahead in zip(self.tables, paths, (0, 7), strict=True):
            times = pd.to_datetime(table.iloc[:, 0], dayfirst=True)
            table[(times >= start) & (times < origin + pd.Timedelta(days=ahead))].to_csv(path, index=False)
        return str(paths[0]), str(paths[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds battle/")
    parser.add_argument("--last", default="2023-03-16", help="the last origin; no refit may be due at it")
    parser.add_argument("--days", type=int, default=364, help="the daily updates before it")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    options, day = OPTIONS | {"preset": arguments.preset}, pd.Timedelta(days=1)
    ever, last = pd.Timestamp("2000"), pd.Timestamp(arguments.last)

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        utility = Utility(arguments.data / "battle", work)

        def run_for(days: int, store: Path) -> list[float]:
            """Start a store, and update it daily until the day before the last origin."""
            inflow, weather = utility.files(ever, last - (days + 1) * day)
            watercast.init(store, inflow, covariates=weather, **options)
            sizes[f"{store.stem}, at init"], seconds = megabytes(store), []
            for origin in pd.date_range(end=last - day, periods=days):
                inflow, weather = utility.files(origin - day, origin)
                start = time.perf_counter()
                watercast.update(store, inflow, covariates=weather)
                seconds.append(time.perf_counter() - start)
            return seconds

        sizes: dict[str, pd.Series] = {}
        stores = {"new": work / "new.db", "four-month": work / "months.db", "old": work / "old.db"}
        spent = [
            run_for(days, path) for days, path in zip((0, 126, arguments.days), stores.values(), strict=True)
        ][-1]

        def timed(verb: str, store: Path | None, report: bool) -> float:
            inflow, weather = utility.files(last - day if store else ever, last)
            given = {"covariates": weather, "out": str(work / "out"), "no_report": not report}
            if store:
                job = [verb, [str(shutil.copy(store, work / "trial.db")), inflow], given]
            else:
                job = [verb, [inflow], options | given]
            text = json.dumps([*job, str(work / f"{verb}-{report}.modules")])
            return float(
                subprocess.run([sys.executable, "-c", JOB, text], capture_output=True, check=True).stdout
            )

        jobs = {"forecast": ("forecast", None)} | {
            f"update, {n} store": ("update", p) for n, p in stores.items()
        }
        for report in (False, True):
            for job in list(jobs.values())[:2]:
                timed(*job, report)  # to learn its imports
            rounds = [{n: timed(*job, report) for n, job in jobs.items()} for _ in range(arguments.repeats)]
            times = pd.DataFrame(rounds).median().to_frame("seconds")
            times["times as fast"] = times["seconds"]["forecast"] / times["seconds"]
            print(
                f"\nFrom {last:%F}, {'with' if report else 'without'} the report\n{times.round(2)}",
                flush=True,
            )

        month = min(28, len(spent))
        print(
            f"\nOver {len(spent)} daily updates, the median took {statistics.median(spent[:month]):.2f} s "
            f"in the first {month} and {statistics.median(spent[-month:]):.2f} s in the last {month}. "
            f"The slowest took {max(spent):.2f} s."
        )
        sizes[f"after {arguments.days} updates"] = megabytes(stores["old"])
        for label, how in (("pruned", {}), ("pruned of all it can", {"older_than": "1s", "cache": True})):
            watercast.prune(stores["old"], **how)
            sizes[label] = megabytes(stores["old"])
        print(f"\nMegabytes\n{pd.DataFrame(sizes).iloc[:, 2:].round(1).to_string()}")


def megabytes(store: Path) -> pd.Series:
    return watercast.status(store).megabytes


if __name__ == "__main__":
    main()
