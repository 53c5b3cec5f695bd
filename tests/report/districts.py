"""Made-up data, and ways to read a report without a browser."""

import base64
import html
import json
import re
import zlib

import numpy as np
import pandas as pd

MARKUP = '</script><img src=x onerror="document.title=1"><b>R&D</b> %{x} $a$'
KOREAN = "서울 <i>북부</i>"
OPTIONS = {"tz": "Europe/Rome", "unit": "L/s", "horizon": "7d", "models": "naive,profile,ar"}
SPIKE, GAP = 1000, slice(1500, 1530)  # in "North"


def districts():
    """Sixteen weeks of hours across the autumn clock change. "Dead" stops after three weeks."""
    times = pd.date_range("2023-07-31", "2023-11-19 23:00", freq="h", tz="Europe/Rome")
    rng = np.random.default_rng(0)
    shape = 1 + 0.3 * np.sin(2 * np.pi * (times.hour.to_numpy() - 4) / 24)
    levels = {"North": 20, KOREAN: 50, MARKUP: 8, "Dead": 5}
    flows = {name: level * (shape + rng.normal(0, 0.03, len(times))) for name, level in levels.items()}
    flows["North"][SPIKE], flows["North"][GAP], flows["Dead"][500:] = 9000, np.nan, np.nan
    return pd.DataFrame({"time": times, **flows})


def unpack(text):
    return json.loads(zlib.decompress(base64.b64decode(text)))


def packed_series(page):
    return [unpack(text) for text in re.findall(r'class="packed">([^<]*)<', page)]


def words(markup):
    """The text that a reader sees."""
    visible = re.sub(r"<(script|style)\b.*?</\1>", "", markup, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", visible)).split())


def series_words(page, name):
    return next(text for each in packed_series(page) if (text := words(each["html"])).startswith(name))


def trace(figure, name):
    return next(each for each in figure.data if each.name == name)


def awkward():
    """By name, the data and options of cases in which much is undefined."""
    rng = np.random.default_rng(1)
    days = pd.date_range("2023-01-02", periods=120)
    noise = rng.normal(10, 1, 120)
    odd = {"flat": 3.3, "zero": 0.0, "signed (°C)": noise - 10, "huge": noise * 1e12, "tiny": noise * 1e-9}
    odd |= {"late": np.where(days > days[-3], noise, np.nan), "gone": np.where(days < days[9], noise, np.nan)}
    odd |= {"overflow": np.where(days == days[-2], 3.4e38, noise)}
    years = pd.DataFrame({"year": [2017, 2018, 2019], "A": [1.0, 2.0, 4.0], "B": [5.0, 5.5, 5.2]})
    minutes = pd.DataFrame({"time": pd.date_range("2023-01-02", periods=120, freq="2min"), "q": noise})
    return {
        "odd series": (pd.DataFrame({"time": days, **odd}), {"models": "naive,ar"}),
        "three years": (years, {"horizon": "1", "models": "naive,ar"}),
        "one step, one model": (pd.DataFrame({"time": days, "q": noise}), {"horizon": "1", "models": "ar"}),
        "four hours": (minutes, {"horizon": "20min", "models": "naive,profile", "unit": "<b>m3/h</b>"}),
    }
