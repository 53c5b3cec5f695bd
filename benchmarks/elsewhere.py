"""Accuracy beside the peers on a sewer's hourly inflow, a Danish district and a plant's daily inflow."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from tasks import parser, prepare, show


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tasks", default="sewer,denmark,melbourne")
    given = arguments.parse_args()
    for name in given.tasks.split(","):
        with tempfile.TemporaryDirectory() as folder:
            task, scores = prepare(name, given.data, Path(folder)), {}
            for entry in given.entries:
                command = task.command(entry, "backtest", Path(folder, entry), given.peer_python)
                subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
                table = pd.read_csv(Path(folder, entry, "backtest.csv"))
                scores[entry] = task.scores(table)
                if "naive" in table:
                    scores["last week"] = task.scores(
                        table[["unique_id", "ds"]].assign(forecast=table["naive"])
                    )
        show(f"{name}, weekly from {task.start} to {task.end}", pd.DataFrame(scores).T)


if __name__ == "__main__":
    main()
