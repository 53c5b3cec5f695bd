"""A real Dask cluster on loopback, and watching processes."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
WITHOUT_WATERCAST = "import sys; sys.modules['watercast'] = None"


def until(condition, seconds=120):
    """Wait for `condition` to give something true. The limit only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Cluster(ExitStack):
    """A scheduler, which has no watercast, and the workers that are added. Closing kills them all."""

    def __init__(self, folder):
        from distributed import Client

        super().__init__()
        self.folder, self.workers, file = folder, [], folder / "scheduler.json"
        self.scheduler = self._start(WITHOUT_WATERCAST, "scheduler", "--port", "0", "--scheduler-file", file)
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = self.enter_context(Client(self.address, set_as_default=False))

    def staff(self, count, prelude="pass", threads=1):
        """Have `count` worker processes. New ones first run `prelude`, and let BLAS have two threads."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = ("--no-nanny", "--nthreads", threads, "--local-directory", self.folder)
        while len(self.workers) < count:
            self.workers.append(self._start(prelude, "worker", self.address, *options))
        while len(self.workers) > count:
            self.workers.pop().kill()
        until(lambda: len(self.client.nthreads()) == count)
        return self

    def tasks(self):
        """How many tasks the scheduler and the workers still hold."""
        held = self.client.run(lambda dask_worker: len(dask_worker.state.tasks))
        return self.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)) + sum(
            held.values()
        )

    def _start(self, prelude, *words):
        program = f"{prelude}; from dask.__main__ import main; main()"
        process = subprocess.Popen(
            [sys.executable, "-c", program, *map(str, words), *LOOPBACK],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "2"},
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process
