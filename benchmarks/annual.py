"""Annual accuracy, intervals and speed on Korean statistics, and whether structure helps to pick models."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from processes import WATERCAST, race

import watercast
from watercast.analysis.indicators import autocorrelation, papers_model

KOSIS = "annual/kosis_household_waste_population_2010_2019.csv"
WORLD = "annual/API_SP.POP.TOTL_DS2_en_csv_v2_5358404.csv"
NEW_YORK = "annual/Water_Consumption_in_the_City_of_New_York.csv"
WASTE = {"target": "waste", "known_ahead": "population"}
SAMPLE = 6  # of the 200 regions, on which the paper's loop is timed


def kosis(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The provinces and the districts that have all ten years of waste and population."""
    columns = {"waste": "생활폐기물발생량", "population": "주민등록인구"}
    read = {name: watercast.inspect(folder / KOSIS, target=column).table for name, column in columns.items()}
    table = pd.DataFrame({name: rows.set_index(["unique_id", "ds"])["y"] for name, rows in read.items()})
    table = table.rename_axis(["region", "year"]).reset_index().astype({"region": str})
    table = table[(table[list(columns)] > 0).all(axis=1).groupby(table["region"]).transform("all")]
    parts = table["region"].str.split(" / ")
    whole = parts.str[0] == parts.str[-1]
    return table[whole & (parts.str[0] != "전국")], table[~whole]


def kwater(folder: Path) -> pd.DataFrame:
    """Annual supply, 2003 to 2021, of the municipalities that were supplied throughout."""
    table = watercast.inspect(folder / "annual/kwater_monthly_supply_by_municipality.csv").table
    years = (
        table.astype({"unique_id": str})
        .pivot(index="ds", columns="unique_id", values="y")
        .resample("YS")
        .sum()
    )
    years = years.loc["2003":].drop(columns="합계")
    return years.loc[:, (years > 0.3 * years.median()).all()]


def accuracy(name: str, data: pd.DataFrame, **options: str) -> dict[str, object]:
    variants = {"default": {}, "fixed pool": {"fixed_pool": True}} | {
        way: {"choose": way} for way in ("best", "consistent")
    }
    runs = {key: watercast.backtest(data, **options, **variant) for key, variant in variants.items()}
    scores = {key: run.summary.set_index("model") for key, run in runs.items()}
    print(f"\nMAPE by model, {name}\n{scores['default']['mape'].round(2).to_string()}")
    return {
        "data": name,
        "regions": len(runs["default"].panel.ids),
        **{key: table.loc["forecast", "mape"] for key, table in scores.items()},
        "last year": scores["default"].loc["naive", "mape"],
        **{
            f"in {level}%": 100 * scores["default"].loc["forecast", f"coverage_{level}"] for level in (80, 95)
        },
    }


def long_range(name: str, data: object, **options: str) -> pd.DataFrame:
    """The median absolute error in per cent, and the coverage, at 5, 10 and 20 years ahead."""
    table = watercast.backtest(data, **options).table.dropna(subset=["y", "forecast"])
    lines = watercast.backtest(data, models="straight-line,constant-growth", **options).table
    table = table.merge(lines[["unique_id", "cutoff", "ds", "straight-line", "constant-growth"]])
    years = (table["ds"].dt.year - table["cutoff"].dt.year).rename("years ahead")
    methods = ["forecast", "naive", "straight-line", "constant-growth"]
    found = (100 * table[methods].div(table["y"], axis=0).sub(1).abs()).groupby(years).median()
    for level in (80, 95):
        inside = table["y"].between(table[f"forecast-lo-{level}"], table[f"forecast-hi-{level}"])
        found[f"in {level}%"] = 100 * inside.groupby(years).mean()
    return found[found.index.isin([5, 10, 20])].reset_index().assign(data=name)


def papers_rule(provinces: pd.DataFrame) -> None:
    """The forest where the autocorrelation before the origin is strong, else the vote."""
    result = watercast.backtest(provinces, models="rf,vr-sa,vr-base", **WASTE)
    table, panel = result.table, result.panel
    pasts = (panel.values[panel.ids.index(r.unique_id), panel.times <= r.cutoff] for r in table.itertuples())
    strong = np.array([papers_model(float(autocorrelation(past))) == "rf" for past in pasts])
    table["rule"] = table["rf"].where(strong, table["vr-sa"])
    errors = 100 * table[["rf", "vr-sa", "vr-base", "rule"]].div(table["y"], axis=0).sub(1).abs()
    parts = {
        f"strong ({strong.sum()})": errors[strong],
        f"other ({(~strong).sum()})": errors[~strong],
        "all": errors,
    }
    means = pd.DataFrame({name: part.mean() for name, part in parts.items()})
    print(f"\nMAPE of the paper's models, by autocorrelation\n{means.round(2)}")


def speed(districts: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "regions.csv")
        districts[districts["region"].isin(districts["region"].unique()[:200])].to_csv(path, index=False)
        ours = [
            *WATERCAST,
            "backtest",
            path,
            "--target",
            "waste",
            "--known-ahead",
            "all",
            "--out",
            Path(name, "out"),
        ]
        loop = [sys.executable, Path(__file__).parent / "peers" / "run_vote.py", path]
        times = race(
            {"watercast": ours, "loop, 1 region": [*loop, 1], f"loop, {SAMPLE} regions": [*loop, SAMPLE]}
        )
    ours, one, sample = times["seconds"]
    whole = one + 199 * (sample - one) / (SAMPLE - 1)
    print(
        f"\n{times.round(2)}\nThe loop, scaled to 200 regions: {whole:.0f} s, {whole / ours:.0f} times ours"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds annual/")
    parser.add_argument("--parts", default="accuracy,long,rule,speed")
    arguments = parser.parse_args()
    provinces, districts = kosis(arguments.data)
    if "accuracy" in arguments.parts:
        rows = [
            accuracy("provinces' waste", provinces, **WASTE),
            accuracy("districts' waste", districts, **WASTE),
            accuracy("K-water supply", kwater(arguments.data)),
        ]
        print(f"\n{pd.DataFrame(rows).round(2).to_string(index=False)}")
    if "long" in arguments.parts:
        city = {"target": "NYC Consumption", "population": "New York City Population"}
        runs = [
            long_range("population", arguments.data / WORLD, horizon="20y", start="1990", step="4y"),
            long_range("New York", arguments.data / NEW_YORK, horizon="10y", start="1990", **city),
            long_range("K-water supply", kwater(arguments.data), horizon="10y", start="2009"),
        ]
        print(f"\n{pd.concat(runs).round(1).to_string(index=False)}")
    if "rule" in arguments.parts:
        papers_rule(provinces)
    if "speed" in arguments.parts:
        speed(districts)


if __name__ == "__main__":
    main()
