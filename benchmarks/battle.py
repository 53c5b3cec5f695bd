"""Accuracy, speed and memory on the Battle of Water Demand Forecasting, beside mlforecast."""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd
from battle_scores import score
from processes import WATERCAST, race


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds battle/ with the three workbooks")
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has mlforecast")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--forecast", action="store_true", help="also time a single forecast")
    arguments = parser.parse_args()
    folder = arguments.data / "battle"

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        inflow, weather = work / "InflowData.csv", work / "WeatherData.csv"
        for path in (inflow, weather):
            pd.read_excel(folder / f"{path.stem}.xlsx", engine="calamine").to_csv(path, index=False)
        common = [inflow, "--covariates", weather, "--known-ahead", "all", "--tz", "Europe/Rome"]
        common += ["--holidays", "IT", "--extra-holiday", "11-03", "--horizon", "7d"]
        weeks = ["--start", "2022-07-25", "--end", "2023-03-20", "--step", "7d"]
        (work / "mlforecast").mkdir()

        def peer(job: str) -> list[object]:
            script = Path(__file__).parent / "peers" / "run_mlforecast.py"
            return [arguments.peer_python, script, job, inflow, weather, work / "mlforecast" / f"{job}.csv"]

        backtests = {
            preset: [*WATERCAST, "backtest", *common, *weeks, "--preset", preset, "--out", work / preset]
            for preset in ("default", "fast")
        } | {"mlforecast": peer("backtest")}
        show("The 35-week backtest", race(backtests, arguments.repeats), "mlforecast")
        scores = {entry: score(work / entry / "backtest.csv", folder) for entry in backtests}
        print(pd.DataFrame(scores).round(3).to_string())

        forecasts = {
            "default": [*WATERCAST, "forecast", *common, "--origin", "2023-03-20", "--out", work / "one"],
            "mlforecast, intervals": peer("forecast"),
            "mlforecast, bare": peer("bare"),
        }
        if arguments.forecast:
            show("One forecast", race(forecasts, arguments.repeats), "mlforecast, intervals")
    start_up = {
        "watercast --help": [*WATERCAST, "--help"],
        "import pandas": [sys.executable, "-c", "import pandas"],
    }
    show("Start-up", race(start_up, 9), "import pandas")


def show(title: str, times: pd.DataFrame, yardstick: str) -> None:
    times["times as fast"] = times.loc[yardstick, "seconds"] / times["seconds"]
    print(f"\n{title}\n{times.round(2).to_string(index_names=False)}", flush=True)


if __name__ == "__main__":
    main()
