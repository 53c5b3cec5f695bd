"""What rivers and sewers get in tables, the terminal and reports, and demand does not."""

import hydroeval
import numpy as np
import pandas as pd
import pytest
from sewers import OPTIONS, RAIN, sewer
from synthetic import river

import watercast
from watercast.cli.views import show

SEWER = sewer(10)
FLOW = np.maximum(river(900) - 0.4, 0).round(3)  # dry for a part of the time
RIVER = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=900), "creek (m3/s)": FLOW})


@pytest.fixture(scope="module")
def past():
    return watercast.backtest(RIVER, models="persistence", start="2021-06-01", step="10d", horizon="4d")


def traces(figure):
    return {trace.name: trace for trace in figure.data}


def test_when_a_river_is_backtested_then_each_lead_has_the_scores_of_its_rows(past):
    table = past.table.dropna()
    last_reading = RIVER.set_index("date").iloc[:, 0][table["cutoff"]].to_numpy()
    table = table.assign(lead=(table["ds"] - table["cutoff"]).dt.days, last_reading=last_reading)
    by_lead = past.tables["lead_scores"].set_index("lead")
    assert by_lead.index.tolist() == [1, 2, 3, 4]
    for lead, rows in table.groupby("lead"):
        made, read = rows["forecast"].to_numpy(), rows["y"].to_numpy()
        expected = {
            "nse": hydroeval.nse(made, read),
            "kge": hydroeval.evaluator(hydroeval.kge, made, read)[0, 0],
            "bias": rows["forecast-mean"].sum() / read.sum() - 1,
            "persistence_skill": 1 - np.abs(made - read).sum() / np.abs(rows["last_reading"] - read).sum(),
        }
        assert by_lead.loc[lead, list(expected)].to_dict() == pytest.approx(expected)


def test_when_flows_are_classed_then_each_reading_is_in_one_class_and_all_agree_with_the_scores(past):
    by_flow, read = past.tables["flow_scores"].set_index("flows"), past.table["y"]
    assert (by_flow.loc["high", "above"] < FLOW).mean() == pytest.approx(0.1, abs=0.002)
    assert by_flow.loc["high", "n"] == (read > by_flow.loc["high", "above"]).sum()
    assert by_flow.loc["all", "n"] == by_flow["n"][1:].sum() == read.count()
    names = ["mae", "nse", "kge", "bias", "skill"]
    assert by_flow.loc["all", names].tolist() == pytest.approx(past.scores.loc[0, names].tolist())
    np.testing.assert_allclose(past.scores["nse"], past.scores["r2"])


def test_when_hours_are_forecast_for_days_then_leads_are_scored_by_day(backtest):
    bands = backtest.lead_scores[["first_lead", "lead"]].drop_duplicates().to_numpy()
    assert bands.tolist() == [[24 * day + 1, 24 * day + 24] for day in range(len(bands))]


def test_when_a_river_runs_dry_then_its_duration_curve_is_logarithmic_and_ends_where_the_flow_does():
    figure = watercast.forecast(RIVER, models="persistence").plot(figure="flow-duration")
    curve, (dry,) = traces(figure)["Readings"], figure.layout.shapes
    assert figure.layout.yaxis.type == "log"
    assert (curve.y[0], curve.y[-1]) == pytest.approx((FLOW.max(), FLOW[FLOW > 0].min()))
    assert (dry.x0, dry.x1) == ((FLOW > 0).mean(), 1)
    assert curve.x[-1] == pytest.approx(dry.x0, abs=0.002)


def test_when_a_sewer_is_forecast_then_the_rain_hangs_above_it_and_its_storms_are_listed(capsys):
    result = watercast.forecast(SEWER.data, **OPTIONS)
    for name in ("forecast", "hydrograph"):
        figure = result.plot(figure=name)
        top, bottom = figure.layout.yaxis2, figure.layout.yaxis
        assert top.range[0] > top.range[1] == 0
        assert top.domain[0] > bottom.domain[1]
        assert traces(figure)["Rain forecast"].y.sum() == pytest.approx(SEWER.data[RAIN][-48:].sum())
    assert f'dir="auto">{SEWER.storms["ds"].iloc[-1]:%Y-%m-%d %H:%M}</th>' in result.to_html()
    show("forecast", result, None, None)
    assert f"{SEWER.storms['rain'].iloc[-1]:.1f} mm" in capsys.readouterr().out


@pytest.mark.slow
def test_when_a_sewer_is_backtested_then_its_highest_flow_is_drawn_under_its_rain():
    result = watercast.backtest(SEWER.data, **OPTIONS, start="2023-02-20", step="2d")
    drawn = traces(result.plot(figure="hydrograph"))
    assert drawn["Readings"].y.max() == result.table["y"].max()
    assert drawn["Rain"].y.sum() > 0
    assert "Rain" in traces(result.plot(figure="backtest"))


def test_when_the_series_is_demand_then_nothing_of_rivers_is_shown(past, backtest, forecast, capsys):
    show("backtest", past, None, None)
    assert {"KGE", "persistence", "days"} <= set(capsys.readouterr().out.split())
    assert {"hydrograph", "skill-by-lead", "flow-duration"} <= set(past.figures())

    show("backtest", backtest, None, None)
    assert "KGE" not in capsys.readouterr().out
    for result in (backtest, forecast):
        assert not {"hydrograph", "skill-by-lead", "flow-duration"} & set(result.figures())
        assert not {"lead_scores", "flow_scores", "split", "storms"} & set(result.tables)
