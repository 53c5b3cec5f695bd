"""Telling a river from demand without any rain."""

import numpy as np
import pytest
from synthetic import demand, panel, river, values_of

from watercast.analysis.recessions import has_recessions
from watercast.core.grid import Span

DAY = Span(1, "day")


@pytest.mark.parametrize("seed", range(5))
def test_when_a_river_floods_and_recedes_then_it_is_told_even_if_it_runs_dry(seed):
    flow = river(730, seed)
    patchy = np.where(np.arange(730) % 11 == 0, np.nan, flow)
    assert has_recessions(panel([flow, np.maximum(flow - 0.5, 0), patchy], step=DAY)).all()
    assert has_recessions(panel(flow.repeat(24))).all()


@pytest.mark.parametrize("seed", range(5))
def test_when_a_series_has_no_recessions_then_it_is_no_river(seed):
    days, noise = np.arange(730), np.random.default_rng(seed).normal(size=730)
    others = [
        100 - 10 * (days % 7) + noise,  # falls on six days in seven
        50 + 30 * np.sin(days / 58) + noise,  # seasonal
        (noise > 1) * np.exp(noise),  # rain
        river(730, seed)[::-1],
        np.zeros(730),
        np.full(730, np.nan),
    ]
    assert not has_recessions(panel(others, step=DAY)).any()
    assert not has_recessions(panel(values_of(demand(20, seed=seed)))).any()
