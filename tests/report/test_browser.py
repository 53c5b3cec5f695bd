"""Real reports in headless Chromium. They need the `browser` extra, and chromium on PATH."""

import shutil

import numpy as np
import pandas as pd
import pytest
from report.districts import KOREAN, MARKUP, awkward

import watercast

pytestmark = pytest.mark.slow

READY = "#series[aria-busy=false]"
DRAWN = """charts => charts.map(chart => [...chart.querySelectorAll('.trace path')].some(path => {
    const box = path.getBBox();
    return box.width + box.height > 0;
}))"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, far from the data's time zone. Afterwards, any error or request fails the test."""
    context = browser.new_context(offline=True, timezone_id="Pacific/Auckland")
    faults, file = [], tmp_path / "report.html"

    def visit(html, width=1200):
        file.write_text(html, "utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on(
            "console", lambda message: message.type in ("error", "warning") and faults.append(message.text)
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url != file.as_uri() and faults.append(request.url))
        page.goto(file.as_uri())
        (page.frames[-1]).wait_for_selector(READY)
        return page

    yield visit
    context.close()
    assert faults == []


def choose(page, label):
    page.select_option("#picker", label=label)
    page.wait_for_selector(READY)


def drawn(page):
    return page.eval_on_selector_all(".chart", DRAWN)


def names(page):
    return page.locator("#overview tbody th").all_text_contents()


@pytest.mark.parametrize("verb", ["forecast", "backtest", "cleaning"])
@pytest.mark.parametrize("width", [1200, 360])
def test_when_series_are_switched_then_each_has_its_charts_drawn(visit, request, verb, width):
    result = request.getfixturevalue(verb)
    page = visit(result.to_html(), width)
    for name in (KOREAN, MARKUP, "Dead"):
        choose(page, name)
        assert page.text_content("#series h2") == name
        assert drawn(page) == [True] * len(result.figures(name))
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.title() == result.headline
    assert page.locator("img").count() == 0


def test_when_a_name_is_clicked_then_its_forecast_is_drawn_at_the_datas_local_time(visit, forecast):
    page = visit(forecast.to_html())
    page.click("#overview >> text=North")
    page.wait_for_selector(READY)
    points = page.eval_on_selector(
        "[data-figure=forecast]",
        "chart => chart.calcdata.find(points => points[0].trace.name == 'Forecast').map(p => [p.x, p.y])",
    )
    rows = forecast.table[forecast.table["unique_id"] == "North"]
    times, values = np.array(points).T
    assert list(pd.to_datetime(times, unit="ms")) == list(rows["ds"].dt.tz_localize(None))
    np.testing.assert_allclose(values, rows["forecast"], rtol=1e-6)
    page.click("[aria-label='Next series']")
    page.wait_for_selector(READY)
    assert page.text_content("#series h2") == KOREAN


def test_when_a_heading_is_clicked_then_rows_sort_by_value_with_blanks_last(visit, forecast):
    page = visit(forecast.to_html())
    assert names(page) == ["Dead", "North", KOREAN, MARKUP]
    page.click("#overview thead >> text=Volume")
    assert names(page) == [KOREAN, "North", MARKUP, "Dead"]
    page.click("#overview thead >> text=Volume")
    assert names(page) == [MARKUP, "North", KOREAN, "Dead"]


def test_when_a_name_holds_markup_then_a_chart_shows_it_as_text(visit, backtest):
    page = visit(backtest.to_html())
    assert KOREAN in page.locator("[data-figure=skill] .ytick").all_text_contents()


def test_when_all_series_are_printed_then_charts_fit_the_paper_and_return_to_the_screen(visit, forecast):
    page = visit(forecast.to_html())
    choose(page, "All series, for printing")
    assert page.locator("#series h2").all_text_contents() == names(page)
    widest = (
        "() => Math.max(...[...document.querySelectorAll('.main-svg')].map(svg => svg.width.baseVal.value))"
    )
    on_screen = page.evaluate(widest)
    page.evaluate(f"addEventListener('beforeprint', () => window.onPaper = ({widest})())")
    page.pdf(format="A4")
    assert page.evaluate("onPaper") == 680
    page.wait_for_function(f"() => ({widest})() == {on_screen}")


def test_when_shown_in_a_notebook_then_the_frame_draws(visit, cleaning):
    assert drawn(visit(cleaning._repr_html_()).frames[-1]) == [True]


@pytest.mark.parametrize("verb", ["forecast", "backtest"])
@pytest.mark.parametrize("case", awkward())
def test_when_much_is_undefined_then_every_chart_still_draws(visit, verb, case):
    data, options = awkward()[case]
    result = getattr(watercast, verb)(data, **options)
    page = visit(result.to_html())
    if len(result.panel.ids) > 1:
        choose(page, "All series, for printing")
    assert set(drawn(page)) == {True}


def test_when_there_are_a_thousand_series_then_only_one_is_drawn_and_the_last_can_be_reached(visit):
    values = np.random.default_rng(0).normal(10, 1, (60, 1000))
    frame = pd.DataFrame(values, pd.date_range("2023-01-02", periods=60, name="time")).add_prefix("Z")
    page = visit(watercast.clean(frame.reset_index()).to_html())
    assert len(names(page)) == 1000
    choose(page, "Z999")
    assert (page.text_content("#series h2"), drawn(page)) == ("Z999", [True])
