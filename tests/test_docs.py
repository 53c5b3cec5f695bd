"""The examples in the manual run as they are written."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from synthetic import demand, regions

from watercast.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [
    "README.md",
    *(f"docs/{name}.md" for name in ("commands", "planning-guide", "annual", "architecture")),
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES)
def test_when_a_pages_examples_are_run_then_each_succeeds(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demand(4, 1).to_csv("inflow.csv", index=False)
    demand(5, 1, seed=1).rename(columns={"a": "heat"}).to_csv("weather.csv", index=False)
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
    assert all(len(pd.read_csv(path)) for path in tmp_path.glob("*/*.csv"))


def test_when_a_page_links_to_another_then_that_exists():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
