"""Timing whole processes against each other in one run (Linux and macOS)."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

import pandas as pd

WATERCAST = (sys.executable, "-m", "watercast")


def race(commands: Mapping[str, Sequence[object]], repeats: int = 3) -> pd.DataFrame:
    """The median `seconds`, busy `cores` and peak `megabytes` of each command. They take turns.

    Linux counts a child from its fork, so a peak below the size of this process shows as that size.
    """
    runs = [{"name": name, **_run(command)} for _ in range(repeats) for name, command in commands.items()]
    return pd.DataFrame(runs).groupby("name", sort=False).median()


def _run(command: Sequence[object]) -> dict[str, float]:
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return {"seconds": seconds, "cores": (usage.ru_utime + usage.ru_stime) / seconds, "megabytes": megabytes}
