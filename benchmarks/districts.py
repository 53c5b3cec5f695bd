"""Made-up districts with the habits and faults of real ones, on which to choose the alerts' settings."""

import numpy as np
import pandas as pd

from watercast.core.arrays import linear_reservoir


def district(seed: int, days: int = 300) -> np.ndarray:
    """Hourly flow with a mean near 1, from a Monday. Each seed draws its own size, pattern and troubles."""
    random, hours = np.random.default_rng(seed), np.arange(24 * days)
    use = _pattern(random, hours) * _weather_and_season(random, hours)
    draws_an_hour = np.exp(random.uniform(np.log(15), np.log(1500)))  # from a few houses to a town
    use = random.gamma(use * draws_an_hour) / draws_an_hour
    leakage = random.uniform(0.03, 0.5) * np.exp(random.uniform(0.03, 0.2) * _wander(random, hours, 24 * 15))
    flow = (1 - leakage.mean()) * use + leakage + _watering(random, hours) + _large_draws(random, hours)
    return _as_logged(random, flow)


def _wander(random: np.random.Generator, hours: np.ndarray, memory: float) -> np.ndarray:
    """Noise with a standard deviation of 1 that forgets in `memory` hours."""
    return linear_reservoir(random.normal(size=len(hours)), memory) * np.sqrt(2 * memory)


def _pattern(random: np.random.Generator, hours: np.ndarray) -> np.ndarray:
    day, hour = np.divmod(hours, 24)
    is_off = (day % 7 >= 5) | (random.random(day.max() + 1) < 0.03)[day]  # holidays that nobody declares

    def peak(at: float | np.ndarray, width: float) -> np.ndarray:
        return np.exp(-((((hour - at + 12) % 24 - 12) / width) ** 2))

    morning = random.uniform(0.4, 1) * peak(7.5 + random.uniform(1, 2.5) * is_off, 2)
    midday = random.uniform(0.4, 0.9) * peak(13.5, 4.5) * (1 + random.uniform(-0.3, 0.4) * is_off)
    evening = random.uniform(0.5, 1.6) * peak(random.uniform(19, 22), 2.5)
    shape = random.uniform(0.04, 0.15) + morning + midday + evening
    return shape / shape.mean()


def _weather_and_season(random: np.random.Generator, hours: np.ndarray) -> np.ndarray:
    season = random.uniform(0, 0.35) * np.sin(2 * np.pi * (hours / 8760 + random.random()))
    spells = sum(random.uniform(0.02, 0.09) * _wander(random, hours, memory) for memory in (4, 60))
    lull = np.exp(-(((hours - random.choice(hours)) / (24 * random.uniform(3, 10))) ** 4))
    return np.exp(season + spells) * (1 - random.uniform(0, 0.5) * lull)


def _watering(random: np.random.Generator, hours: np.ndarray) -> np.ndarray:
    """In one district of three, a timer runs for some hours on most nights of a season."""
    day = hours // 24
    is_on = (hours - random.integers(22, 30)) % 24 < random.integers(1, 5)
    in_season = np.sin(2 * np.pi * (hours / 8760 + random.random())) > 0
    runs = (random.random(day.max() + 1) < random.uniform(0.5, 1))[day]
    return (random.random() < 1 / 3) * random.uniform(0.1, 0.8) * is_on * in_season * runs


def _large_draws(random: np.random.Generator, hours: np.ndarray) -> np.ndarray:
    """Tanks, hydrants and small bursts: up to a few a month, most of them brief."""
    flow = np.zeros(len(hours))
    for start in random.choice(hours, random.poisson(random.uniform(0.3, 4) * len(hours) / 730)):
        flow[start : start + 1 + int(random.lognormal(0.7, 1.4))] += random.lognormal(np.log(0.3), 0.8)
    return flow


def _as_logged(random: np.random.Generator, flow: np.ndarray) -> np.ndarray:
    """With gaps, and with hours in which a logger counts nothing and then catches up."""
    months, logged = len(flow) / 730, flow.copy()
    for start in random.integers(len(flow) - 24, size=random.poisson(random.uniform(0, 1.2) ** 2 * months)):
        end = start + random.geometric(0.5)
        logged[start:end], logged[end] = 0, flow[start : end + 1].sum()
    for start in random.integers(len(flow), size=random.poisson(random.uniform(0, 3) * months)):
        logged[start : start + int(random.lognormal(1.5, 1.5))] = np.nan
    return logged


def districts(seeds: range, days: int = 300) -> pd.DataFrame:
    """A wide table with a `time` column and a district for each seed."""
    times = pd.date_range("2023-01-02", periods=24 * days, freq="h")
    return pd.DataFrame({"time": times} | {f"made {seed}": district(seed, days) for seed in seeds})
