"""Made-up rivers, from a bucket model that shares no code and no equation with GR4J."""

import numpy as np
import pandas as pd

HORIZON = 7
OPTIONS = {"target": "flow", "known_ahead": "all", "horizon": HORIZON, "on_error": "raise", "jobs": 1}


def weather(days, *, seed=0, mean_temperature=12.0):
    """Showers on two days in five, and a temperature with a season and warm and cold spells."""
    random, times = np.random.default_rng(seed), pd.date_range("2001-01-01", periods=days)
    rain = (random.gamma(0.7, 10, days) * (random.random(days) < 0.4)).round(1)
    spells = pd.Series(random.normal(0, 7, days)).ewm(alpha=0.3).mean().to_numpy()
    temperature = (
        mean_temperature - 9 * np.cos(2 * np.pi * (times.day_of_year.to_numpy() - 15) / 365) + spells
    )
    return pd.DataFrame({"time": times, "rain": rain, "temperature": temperature.round(1)})


def discharge(weather, *, delay=0, loss=0.0):
    """Snow, a soil whose runoff grows with its wetness, and a quick and a slow reservoir, as in HBV."""
    snow, soil, quick, slow, flows = 0.0, 100.0, 0.0, 20.0, []
    for rain, temperature in zip(weather["rain"], weather["temperature"], strict=True):
        melt = min(snow, 3.5 * max(temperature, 0))
        snow += rain * (temperature < 0) - melt
        water = rain * (temperature >= 0) + melt
        runoff = water * min(soil / 180, 1) ** 3
        soil += water - runoff - 0.17 * max(temperature, 0) * min(soil / 120, 1)
        quick, slow = 0.6 * quick + 0.6 * runoff, 0.96 * slow + 0.4 * runoff
        flows.append(0.4 * quick + 0.04 * slow)
    spread = np.bartlett(2 * delay + 3)[1:-1]
    return 10 * np.maximum(np.convolve(flows, spread / spread.sum())[: len(flows)] - loss, 0)


def river(years=3, *, seed=0, mean_temperature=12.0, **catchment):
    """Time, rain, temperature and a flow in m³/s that is read with 3% of noise."""
    data = weather(round(365 * years), seed=seed, mean_temperature=mean_temperature)
    noise = np.random.default_rng(seed + 1).normal(1, 0.03, len(data))
    return data.assign(flow=discharge(data, **catchment) * noise)


def before_horizon(data):
    """The data as a forecaster has it: without the last days' flow."""
    return data.assign(flow=data["flow"].where(data.index < len(data) - HORIZON))
