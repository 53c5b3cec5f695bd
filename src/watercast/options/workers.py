"""Options of where the work is done."""

from dataclasses import dataclass

from watercast.options.declare import option


@dataclass(frozen=True)
class WorkerOptions:
    """The workers"""

    jobs: str | None = option("the number of workers (default: all cores)", "N")
    scheduler: str | None = option("run on this Dask cluster, such as tcp://HOST:8786", "ADDRESS")
