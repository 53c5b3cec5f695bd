"""Accuracy, speed and memory on the Battle of Water Demand Forecasting, beside the peers."""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from battle_scores import standing
from processes import WATERCAST, race
from tasks import PEERS, parser, prepare, show


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--repeats", type=int, default=3, help="`best` is slow, and runs once")
    arguments.add_argument("--parts", default="backtest,forecast,start-up")
    given = arguments.parse_args()

    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        task = prepare("battle", given.data, work)

        def command(entry: str, job: str) -> list[object]:
            return task.command(entry, job, work / entry, given.peer_python)

        if "backtest" in given.parts:
            commands = {entry: command(entry, "backtest") for entry in given.entries}
            once = {entry: commands.pop(entry) for entry in {"best"} & commands.keys()}
            times = pd.concat([race(*job) for job in ((commands, given.repeats), (once, 1)) if job[0]])
            show("The 35-week backtest", against(times, PEERS), 2)
            tables = {entry: pd.read_csv(work / entry / "backtest.csv") for entry in given.entries}
            scores = {e: task.scores(t) | standing(t, given.data / "battle") for e, t in tables.items()}
            show("Its accuracy", pd.DataFrame(scores).T)
        if "forecast" in given.parts:
            commands = {entry: command(entry, "forecast") for entry in ("default", "fast", "mlforecast")}
            times = race(commands | {"bare": command("mlforecast", "bare")}, given.repeats)
            show(
                "One forecast; bare is mlforecast without intervals",
                against(times, ("mlforecast", "bare")),
                2,
            )
    if "start-up" in given.parts:
        commands = {
            "--help": [*WATERCAST, "--help"],
            "import pandas": [sys.executable, "-c", "import pandas"],
        }
        show("Start-up", against(race(commands, 9), ("import pandas",)), 2)


def against(times: pd.DataFrame, peers: tuple[str, ...]) -> pd.DataFrame:
    """With how many times as fast as each of `peers` every entry is."""
    seconds = times["seconds"]
    return times.assign(**{f"x {peer}": seconds[peer] / seconds for peer in peers if peer in seconds})


if __name__ == "__main__":
    main()
