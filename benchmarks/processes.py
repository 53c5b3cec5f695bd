"""Timing whole processes against each other in one run (Linux and macOS). It needs psutil."""

import contextlib
import subprocess
import sys
from collections.abc import Mapping, Sequence

import pandas as pd
import psutil

WATERCAST = (sys.executable, "-m", "watercast")

# Linux counts a child's memory from its fork, so a bare interpreter starts the command, not this large one.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""
_SAMPLE_EVERY = 0.2  # seconds


def race(commands: Mapping[str, Sequence[object]], repeats: int = 3) -> pd.DataFrame:
    """The median `seconds`, busy `cores` and peak `megabytes` of each command. They take turns.

    The peak is that of the largest process, or the sampled sum over all of them if that is more.
    """
    runs = [{"name": name, **_run(command)} for _ in range(repeats) for name, command in commands.items()]
    return pd.DataFrame(runs).groupby("name", sort=False).median()


def _run(command: Sequence[object]) -> dict[str, float]:
    words = [str(word) for word in command]
    launcher = psutil.Popen([sys.executable, "-S", "-c", _LAUNCHER, *words], stdout=subprocess.PIPE)
    together, printed = 0, None
    while printed is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            together = max(together, sum(each.memory_info().rss for each in launcher.children(True)))
        with contextlib.suppress(subprocess.TimeoutExpired):
            printed, _ = launcher.communicate(timeout=_SAMPLE_EVERY)
    if launcher.returncode:
        raise subprocess.CalledProcessError(launcher.returncode, words)
    seconds, busy, largest = map(float, printed.split())
    peak = max(together, largest * (1 if sys.platform == "darwin" else 1024))
    return {"seconds": seconds, "cores": busy / seconds, "megabytes": peak / 1e6}
