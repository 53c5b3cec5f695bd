"""The examples in the manual run as they are written."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from river_downloads import write_river_downloads
from synthetic import demand, regions, showers

from watercast.cli import main

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


PAGES = [str(page.relative_to(ROOT)) for page in MANUAL if blocks(page, "(?:sh|python)")]
MAY_BE_EMPTY = ("alerts.csv", "corrections.csv", "new_alerts.csv", "alert_history.csv", "vintages.csv")


def write_power_download(path):
    days, random = pd.date_range("2018-01-01", "2021-12-31"), np.random.default_rng(0)
    summer = -np.cos(2 * np.pi * days.day_of_year.to_numpy() / 365)
    names = ("ALLSKY_SFC_SW_DWN", "RH2M", "WS2M", "GWETROOT")
    table = pd.DataFrame({"YEAR": days.year, "DOY": days.day_of_year, "PRECTOTCORR": showers(len(days))})
    table = table.assign(**{name: 20 + 5 * summer + random.normal(0, 2, len(days)) for name in names})
    table["T2M"] = 8 * summer + table["ALLSKY_SFC_SW_DWN"] / 2 + random.normal(size=len(days))
    path.write_text("-BEGIN HEADER-\nNASA/POWER\n-END HEADER-\n" + table.round(2).to_csv(index=False))


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_when_a_pages_examples_are_run_then_each_succeeds(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demand(4, 1).to_csv("inflow.csv", index=False)
    demand(5, 1, seed=1).rename(columns={"a": "heat"}).to_csv("weather.csv", index=False)
    write_power_download(Path("power.csv"))
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    pd.DataFrame({"month": months, "use": 100 - 20 * np.cos(months.month / 2)}).to_csv(
        "monthly.csv", index=False
    )
    write_river_downloads()
    Path("design.csv").write_text(blocks("docs/river-guide.md", "csv")[-1])
    sewage = (
        regions(2, 8)
        .replace({"R0": "North"})
        .eval("year = year + 7")
        .rename(columns={"sewage": "sewage (m3/d)"})
    )
    sewage.assign(population=sewage["population"] * 43_000 / sewage["population"][7]).to_csv(
        "sewage.csv", index=False
    )
    for name, text in zip(
        ("scenarios", "capacities"), blocks("docs/planning-guide.md", "csv")[1:], strict=True
    ):
        Path(f"{name}.csv").write_text(text)

    commands = [
        line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("watercast")
    ]
    for command in commands:
        assert main(shlex.split(command)[1:]) == 0, command
    for program in blocks(page, "python"):
        exec(program, {"__name__": "builtins"})

    assert commands or blocks(page, "python")
    assert all(len(pd.read_csv(path)) for path in tmp_path.glob("*/*.csv") if path.name not in MAY_BE_EMPTY)


def test_when_a_page_links_to_another_then_that_exists():
    for page in MANUAL:
        for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text(encoding="utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {link}"
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
                anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
                assert anchor in anchors, f"{page.name}: {link}"
