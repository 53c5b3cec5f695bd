"""Every benchmark, one after another. On two cores it takes over an hour; keep the machine idle."""

import subprocess
import sys
from pathlib import Path

from tasks import parser

WITH_PEERS = ("battle", "elsewhere")
WITH_DATA = (
    "table1",
    "ablation",
    "store",
    "bursts",
    "totals",
    "gap_filling",
    "annual",
    "daily",
    "explain",
    "reading",
)
SYNTHETIC = ("verbs", "scale", "report")
IN_FULL = {"table1": ["--best"], "scale": ["--every-verb"]}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", action="append", choices=WITH_PEERS + WITH_DATA + SYNTHETIC)
    given = arguments.parse_args()
    peers = ["--peer-python", given.peer_python, "--entries", ",".join(given.entries)]
    failed = []
    for name in given.only or WITH_PEERS + WITH_DATA + SYNTHETIC:
        print(f"\n===== {name}", flush=True)
        words = [given.data] * (name not in SYNTHETIC) + peers * (name in WITH_PEERS) + IN_FULL.get(name, [])
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *words]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
