"""The table of features that `linear`, `boosting` and the networks share.

It has a row for each origin and lead, holding what was known at the origin. The outcome is the departure
from the base forecast in units of a usual error, which is comparable across series and seasons.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from watercast.cleaning import History
from watercast.core.arrays import Floats, Ints, Means, fillna, mean, shift
from watercast.features.baseline import BaseForecast, Baseline, next_base_forecast
from watercast.features.dates import date_features
from watercast.features.lags import level_features, shape_features, variability
from watercast.features.table import Feature, FeatureTable, stack_features
from watercast.features.weather import driver_features, response_features
from watercast.features.years import year_features

_MOST_EXAMPLES = 85_000  # over all the series; more add little
_FEWEST_SHARES = 5  # of those examples; a group of fewer series does not get more for each
_MOST_LEADS_PER_SLOT = 4  # that are drawn from a short history
_MOST_SEASONS = 520  # to learn from
# An example's age and lead are evenly spread numbers from 0 to 1, raised to these powers.
_AGE_POWER, _LEAD_POWER = 1.5, 3
_SHARE_AT_MIDNIGHT = 0.5  # of the examples' origins, since most forecasts start then
# A series that wakes from zero departs by millions of its scale, which would swamp the series beside it.
_LARGEST_DEPARTURE = 100  # usual errors


@dataclass(frozen=True, eq=False)
class Design:
    """Inputs for predicting `(y - base) / scale`."""

    additive: Floats  # (series, columns, rows), for linear models; 0 where unknown
    splitting: Floats  # the same for trees, but NaN where unknown
    additive_names: tuple[str, ...]  # of the columns
    splitting_names: tuple[str, ...]
    leads: Ints  # (rows,), rising from 0
    base: Floats  # (series, rows): the base forecast
    scale: Floats  # (series, rows): the size of a usual error

    def forecast(self, departure: Floats) -> Floats:
        """The forecast in the series' own unit, from a predicted departure; both are (series, rows)."""
        return self.base + self.scale * departure


@dataclass(frozen=True, eq=False)
class Examples:
    """A design from past origins, with what happened."""

    design: Design
    outcome: Floats  # (series, rows): the departure; NaN where there was no real reading
    age: Floats  # (rows,): of the target, in seasons before the end of the history


def next_design(history: History) -> Design:
    """The design from the history's own origin, with a row for each lead."""
    return _design(history, history.shared(next_base_forecast))


def past_examples(history: History) -> Examples:
    """Examples to learn from, with origins all through the history."""
    rows = _sample_rows(history)
    design, baseline = _design(history, rows), rows.baseline
    real = history.observed[:, baseline.start + rows.targets]
    outcome = (baseline.values[:, rows.targets] - design.base) / design.scale
    outcome[~real | (np.abs(outcome) > _LARGEST_DEPARTURE)] = np.nan
    age = (baseline.length - rows.targets) / history.calendar.season
    return Examples(design, outcome.astype(np.float32), age)


def _sample_rows(history: History) -> BaseForecast:
    """A fixed number of rows in the order of their leads, so that a fit costs the same for any history.

    Recent targets and short leads are drawn more often. Origins fall at all hours, so one fit serves any.
    """
    calendar, random = history.calendar, np.random.default_rng(0)
    baseline = Baseline.of(history, seasons=_MOST_SEASONS)
    shares = max(int(np.count_nonzero(history.readings)), _FEWEST_SHARES)
    count = min(_MOST_EXAMPLES // shares, _MOST_LEADS_PER_SLOT * baseline.length)

    age = (baseline.length - calendar.season) * np.linspace(0, 1, count, endpoint=False) ** _AGE_POWER
    leads = (history.horizon * random.random(count) ** _LEAD_POWER).astype(int)
    origins = baseline.length - 1 - age.astype(int) - leads
    at_midnight = random.random(count) < _SHARE_AT_MIDNIGHT
    origins -= (origins % calendar.day) * at_midnight

    has_level = origins >= calendar.season
    pairs = leads * baseline.length + origins  # as one number each, to be sorted and made unique
    leads, origins = np.divmod(np.unique(pairs[has_level]), baseline.length)
    return BaseForecast(origins, origins + leads, baseline)


def _design(history: History, rows: BaseForecast) -> Design:
    scale = _usual_error(history, rows)
    # A fit holds some 150 columns at once, so each is put in single precision as it is made.
    features = [
        replace(feature, values=np.asarray(feature.values, np.float32))
        for feature in _features(history, rows, scale)
    ]
    for_trees = [feature for feature in features if feature.splitting]
    additive = FeatureTable.of((each for each in features if each.additive), scale.shape, np.float32)
    return Design(
        additive=additive.values.clip(-_LARGEST_DEPARTURE, _LARGEST_DEPARTURE, out=additive.values),
        splitting=stack_features(for_trees, scale.shape, np.float32),
        additive_names=additive.names,
        splitting_names=tuple(feature.name for feature in for_trees),
        leads=rows.leads,
        base=rows.forecast,
        scale=scale,
    )


def _features(history: History, rows: BaseForecast, scale: Floats) -> Iterator[Feature]:
    recent_variability = variability(rows, scale)
    yield Feature("series", np.arange(len(scale))[:, None], additive=False)
    yield Feature("constant", 1, splitting=False)
    yield Feature("variability", recent_variability)
    yield from level_features(rows, scale)
    yield from shape_features(rows, scale)
    yield from date_features(rows, scale)
    if history.calendar.day > 1:
        yield from year_features(history, rows, scale)
    if history.response:
        yield from response_features(history, history.response, rows, scale)
    # Outdoor use leaves the covariates little more to tell. Runoff accounts only for the rain.
    if not history.response or history.response.runoff:
        yield from driver_features(history, rows, recent_variability)


def _usual_error(history: History, rows: BaseForecast) -> Floats:
    """(series, rows): the geometric mean of two sizes of error; NaN for a series of zeros.

    One is the seasonal naive forecast's mean absolute error over the last 3 seasons (26 for daily and coarser
    data). The other is the base forecast's at the target's time of day, over the last 28 days.
    """
    season, baseline = history.calendar.season, rows.baseline
    span = (3 if history.calendar.day > 1 else 26) * season
    origins = baseline.start + rows.origins
    skipped = max(int(origins.min()) - span - season, 0)  # slots that no row reads
    values, ends = history.values[:, skipped:], origins - skipped

    naive_error = Means(np.abs(values - shift(values, season))).before(ends, span)
    # In the first season there is nothing to repeat, and a constant has no error, so the values' size serves.
    size = Means(np.abs(values)).before(ends, span)
    overall = np.where(np.isnan(naive_error), 0.1 * size, np.maximum(naive_error, 1e-3 * size))
    overall[overall == 0] = np.nan

    # A departure from the shape holds one day's noise, and the naive error two days'.
    departures = np.abs(baseline.deseasonalised - baseline.level)
    at_this_time = np.sqrt(2) * mean(rows.earlier_days(departures, 28))
    ratio = np.clip(fillna(at_this_time / overall, 1.0), 0.2, 5)
    return (overall * np.sqrt(ratio)).astype(np.float32)
