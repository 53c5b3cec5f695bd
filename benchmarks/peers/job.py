"""What the peers share: `run_PEER.py {backtest,forecast,bare} TASK_AS_JSON OUT.csv`, and the task's files."""

import json
import sys
from pathlib import Path

import pandas as pd

KIND, TASK, OUT = sys.argv[1], json.loads(sys.argv[2]), Path(sys.argv[3])


def _read(path: str) -> pd.DataFrame:
    table = pd.read_csv(path, index_col=0)
    return table.set_axis(pd.to_datetime(table.index, utc=True))


FLOW = _read(TASK["flow"])
WEATHER = _read(TASK["weather"]).ffill().bfill() if TASK["weather"] else FLOW[[]]
STEP = FLOW.index[1] - FLOW.index[0]
DAY = pd.Timedelta(days=1) // STEP
WEEK = 7 * DAY
ZONE = TASK["tz"] or "UTC"
_ALL = pd.date_range(TASK["start"], TASK["end"], freq="7D").tz_localize(ZONE).tz_convert("UTC")
ORIGINS = _ALL if KIND == "backtest" else _ALL[-1:]


def filled() -> pd.DataFrame:
    """The long table for peers that take no gaps: last week's value, else the last one."""
    table = FLOW.fillna(FLOW.shift(WEEK)).ffill().reset_index()
    return table.melt("ds", var_name="unique_id", value_name="y").dropna()


def save(forecasts: list[pd.DataFrame]) -> None:
    OUT.parent.mkdir(exist_ok=True)
    pd.concat(forecasts).to_csv(OUT, index=False)
