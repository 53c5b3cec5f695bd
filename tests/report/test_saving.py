"""The report as a file, in a notebook, and not at all."""

import html
import re
import subprocess
import sys

import pytest
from report.districts import awkward, districts, packed_series, words

import watercast
from watercast.cli import main


@pytest.fixture
def export(tmp_path):
    districts().head(400).to_csv(path := tmp_path / "flows.csv", index=False)
    return path


def test_when_a_verb_has_out_then_the_report_is_written_and_named(export, tmp_path, capsys):
    assert main(["clean", str(export), "--out", str(tmp_path / "out")]) == 0
    assert "Cleaned 4 series" in words((tmp_path / "out" / "report.html").read_text("utf-8"))
    assert "report.html" in capsys.readouterr().out


def test_when_no_report_then_it_is_neither_written_nor_imported(export, tmp_path):
    script = "import sys, watercast.cli as c; c.main(sys.argv[1:]); print(*sys.modules)"
    arguments = ["forecast", export, "--models", "naive", "--no-report", "--out", tmp_path / "out"]
    printed = (
        subprocess.check_output([sys.executable, "-X", "utf8", "-c", script, *arguments]).decode().split()
    )
    written = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert written == ["daily_peaks.csv", "daily_totals.csv", "forecast.csv", "weights.csv"]
    assert not {"plotly", "jinja2", "watercast.report"} & set(printed)


def test_when_the_report_cannot_be_written_then_neither_are_the_tables(forecast, tmp_path):
    (tmp_path / "report.html").mkdir()
    with pytest.raises(watercast.InputError, match=r"report\.html is a folder"):
        forecast.save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


def test_when_a_path_is_relative_then_the_report_does_not_say_where_it_lies(export, monkeypatch):
    monkeypatch.chdir(export.parent)
    page = watercast.clean(export.name).to_html()
    assert "watercast clean flows.csv" in page
    assert export.parent.name not in page


@pytest.mark.slow
def test_when_the_demo_is_reported_then_it_is_small_and_names_no_folder(tmp_path):
    result = watercast.demo(out=tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert len(page.encode()) < 8e6
    assert "watercast demo --out DIR" in page
    assert str(result.call.files[0].parent) not in page


def test_when_run_twice_then_the_page_is_the_same(export):
    assert watercast.clean(export).to_html() == watercast.clean(export).to_html()


def test_when_shown_in_a_notebook_then_the_frame_holds_the_page(cleaning):
    assert html.unescape(re.search('srcdoc="([^"]*)"', cleaning._repr_html_())[1]) == cleaning.to_html()


@pytest.mark.parametrize("verb", ["forecast", "backtest"])
@pytest.mark.parametrize("case", awkward())
def test_when_much_is_undefined_then_every_series_is_reported_without_nan(verb, case):
    data, options = awkward()[case]
    result = getattr(watercast, verb)(data, **options)
    page = result.to_html()
    assert len(packed_series(page)) == len(result.panel.ids)
    for markup in [page, *(each["html"] for each in packed_series(page))]:
        assert not re.search(r"\b(nan|inf|NaT|None)\b", words(markup))
