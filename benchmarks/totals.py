"""Coverage of daily totals, peaks and group totals, and reliability of the chances, on the Battle."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import watercast

GROUPS = {"1-3": slice(0, 3), "4-6": slice(3, 6), "7-10": slice(6, 10), "all ten": slice(0, 10)}
BINS = [0, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 1]
SHARES = (0.5, 0.9, 1)  # the limits are these quantiles of the four weeks before each origin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds battle/ with the workbooks")
    parser.add_argument("--start", default="2022-07-25")
    parser.add_argument("--end", default="2023-03-20")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--jobs")
    arguments = parser.parse_args()
    inflow, weather = (
        watercast.inspect(arguments.data / "battle" / name, tz="Europe/Rome")
        .table.pivot(index="ds", columns="unique_id", values="y")
        .rename_axis(columns=None)
        for name in ("InflowData.xlsx", "WeatherData.xlsx")
    )
    inflow = inflow[sorted(inflow, key=lambda name: int(name.split()[1]))]
    groups = {name: list(inflow.columns[members]) for name, members in GROUPS.items()}
    steps = inflow.assign(**{name: inflow[own].sum(axis=1, skipna=False) for name, own in groups.items()})
    by_day = steps.groupby(steps.index.normalize())
    whole = by_day.count().eq(by_day.size(), axis=0)
    peaks, totals = by_day.max().where(whole), (3.6 * by_day.sum()).where(whole)  # L/s for an hour, in m³

    tables = []
    for origin in pd.date_range(arguments.start, arguments.end, freq="7D", tz="Europe/Rome"):
        result = watercast.forecast(
            inflow,
            covariates=weather,
            known_ahead="all",
            holidays="IT",
            extra_holiday="11-03",
            origin=origin,
            preset=arguments.preset,
            jobs=arguments.jobs,
            group=groups,
            pump_limit=limits(peaks, origin),
            permit_limit=limits(totals, origin),
        )
        tables.append(result.tables)

    def joined(name: str) -> pd.DataFrame:
        return pd.concat([each[name] for each in tables], ignore_index=True)

    scores = {}
    for name, outcomes in {
        "forecast": steps,
        "groups": steps,
        "daily_totals": totals,
        "daily_peaks": peaks,
    }.items():
        rows = beside(joined(name), outcomes)
        for grouped, some in rows.groupby(rows["unique_id"].isin(groups)):
            scores[name, "groups" if grouped else "districts"] = coverage(some)
    print(pd.DataFrame(scores).T.round(3).to_string())
    for kind, outcomes in {"step": steps, "day": peaks, "total": totals}.items():
        rows = beside(joined("limits").query("kind == @kind"), outcomes).dropna(subset="chance")
        rows["happened"] = rows["y"] > rows["limit"]
        brier = ((rows["chance"] - rows["happened"]) ** 2).mean()
        print(f"\nChances by {kind}: Brier score {brier:.4f}, of the base rate {rows['happened'].var():.4f}")
        bins = rows.groupby(pd.cut(rows["chance"], BINS, include_lowest=True), observed=True)
        print(bins[["chance", "happened"]].mean().assign(n=bins.size()).round(4).to_string(index_names=False))


def limits(daily: pd.DataFrame, origin: pd.Timestamp) -> list[str]:
    recent = daily[daily.index < origin].tail(28).quantile(SHARES)
    return [f"{name}={value}" for name, values in recent.items() for value in values.dropna()]


def beside(table: pd.DataFrame, outcomes: pd.DataFrame) -> pd.DataFrame:
    """The rows of `table` whose outcome is known, with it as `y`."""
    long = outcomes.rename_axis("ds").reset_index().melt("ds", var_name="unique_id", value_name="y")
    return table.merge(long.dropna(), on=["unique_id", "ds"])


def coverage(rows: pd.DataFrame) -> dict[str, float]:
    rows = rows.dropna(subset="forecast-lo-80")
    inside = {
        f"in {level}%": rows["y"].between(rows[f"forecast-lo-{level}"], rows[f"forecast-hi-{level}"]).mean()
        for level in (80, 95)
    }
    return {"n": len(rows), **inside, "above the forecast": np.mean(rows["y"] > rows["forecast"])}


if __name__ == "__main__":
    main()
