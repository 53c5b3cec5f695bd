"""`Forecaster`: `forecast` as an estimator, with `fit` and `predict`."""

from collections.abc import Iterable, Mapping
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Self

import pandas as pd

from watercast.core.errors import InputError, mention
from watercast.core.progress import reporting_to
from watercast.engine.cache import PrivateCache
from watercast.engine.horizon import Length
from watercast.engine.settings import PipelineSettings
from watercast.io.extending import LoadedData
from watercast.io.log import Log
from watercast.io.reading import within_memory
from watercast.options.declare import options_of
from watercast.options.kinds import Named, source_text
from watercast.options.merging import resolve_options
from watercast.options.pipeline import MethodOptions
from watercast.options.signatures import takes_options
from watercast.options.verbs import Data, ForecastArguments, ForecastOptions
from watercast.workflows.forecast import Forecast, issue_forecast
from watercast.workflows.result import Call, check_folder


@dataclass(frozen=True, eq=False)
class _FittedState:
    """All that `fit` leaves behind. Nothing changes it."""

    data: LoadedData
    cache_entries: Mapping[str, bytes]  # the fits, and the experts' forecasts at past origins
    result: Forecast  # its call holds the settings as they were, with copies of the user's models


class Forecaster:
    """`watercast.forecast` as an estimator, for a loop or a pipeline of your own.

    It takes the settings of `forecast`. `fit` reads the data and does the work, and `predict` returns the
    table of forecast.csv. Given newer data, `predict` returns what `forecast` would on all the data, but
    repeats none of the work that still holds. As in scikit-learn, each setting is an attribute, and one that
    is changed takes effect at the next `fit`.

    Examples
    --------
    >>> forecaster = watercast.Forecaster(horizon="2d", preset="fast").fit(history)
    >>> forecaster.predict()
    >>> forecaster.predict(new_rows, covariates=new_weather)
    """

    _state: _FittedState | None = None

    @takes_options(ForecastOptions)
    def __init__(self, settings: dict[str, Any]) -> None:
        """Keep the settings, each exactly as it is given."""
        vars(self).update(dict.fromkeys(options_of(ForecastOptions)))
        self.set_params(**settings)

    def fit(self, data: Data, *, covariates: Data | None = None) -> Self:
        """Learn from `data` alone, and forecast from its end.

        Fitting again on longer data gives what a new forecaster would, and with built-in models it reuses
        the work that still holds. If it fails, the earlier fit is kept.

        Parameters
        ----------
        data
            A file or a frame, or several that continue one another.
        covariates
            Files or frames of covariates, in place of the setting of that name.
        """
        given = self.get_params(deep=False) | {"data": [*map(_remembered, _parts(data))]}
        if covariates is not None:
            given["covariates"] = covariates
        arguments = resolve_options(ForecastArguments, given)
        arguments.models = tuple(map(_copied, arguments.models))
        has_user_models = any(isinstance(model, Named) for model in arguments.models)
        # The user may have changed such a model since the last fit, which no key of the cache would show.
        cache = PrivateCache({} if self._state is None or has_user_models else self._state.cache_entries)

        with within_memory():
            loaded = LoadedData.load(data, arguments, log := Log())
        result = _forecast(arguments, loaded, log, cache)
        self._state = _FittedState(loaded, cache.in_use(), result)
        return self

    def predict(
        self,
        new_data: Data | None = None,
        *,
        covariates: Data | None = None,
        level: float | Iterable[float] | None = None,
        horizon: str | int | timedelta | None = None,
    ) -> pd.DataFrame:
        """The table of forecast.csv, from the end of the fitted and the new data. The fit is not changed.

        Parameters
        ----------
        new_data
            Newer rows: only the new ones, or the whole history. A value replaces the fitted one of the same
            series and time.
        covariates
            Newer covariates, such as today's weather forecast. They replace and continue the fitted ones.
        level
            The levels of the intervals, in per cent, in place of the fitted ones.
        horizon
            Keep only this first part of the fitted horizon.

        Returns
        -------
        DataFrame
            `unique_id, ds`, the median as `forecast`, the bounds of each level, and `forecast-mean`.
        """
        result = self._plain_forecast(new_data, covariates, level)
        rows = result.full_table if horizon is None else _first_rows(result, horizon)
        own_copy = replace(result, full_table=rows.copy())  # whose table the caller may change
        return own_copy.styled_like(result.call.arguments.data).table

    def forecast(
        self,
        new_data: Data | None = None,
        *,
        covariates: Data | None = None,
        level: float | Iterable[float] | None = None,
    ) -> Forecast:
        """As `predict`, but the whole result of `watercast.forecast`, with its notes, weights and report."""
        result = self._plain_forecast(new_data, covariates, level)
        return result.styled_like(result.call.arguments.data)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every setting by name; None for one that was not given.

        With `deep`, a scikit-learn regressor that is given as `models` adds its own, such as `models__alpha`.
        """
        params = {name: getattr(self, name) for name in options_of(ForecastOptions)}
        if deep and hasattr(params["models"], "get_params"):
            params |= {f"models__{name}": value for name, value in params["models"].get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change settings, by the names of `get_params`. A wrong name or value changes none."""
        regressor = params.get("models", self.get_params(deep=False)["models"])
        is_nested = {
            name: name.startswith("models__") and hasattr(regressor, "set_params") for name in params
        }
        own = {name: value for name, value in params.items() if not is_nested[name]}
        resolve_options(ForecastOptions, own)
        if nested := {name.removeprefix("models__"): params[name] for name in params if is_nested[name]}:
            regressor.set_params(**nested)
        vars(self).update(own)
        return self

    def __repr__(self) -> str:
        given = {name: value for name, value in self.get_params(deep=False).items() if value is not None}
        keywords = ", ".join(f"{name}={_brief(value)}" for name, value in given.items())
        call = f"{type(self).__name__}({keywords})"
        return call if self._state is None else f"{call}  # fitted: {self._state.result.headline}"

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def _plain_forecast(
        self, new_data: Data | None, covariates: Data | None, level: float | Iterable[float] | None
    ) -> Forecast:
        """The result, with pandas frames and text ids whatever the data had."""
        state = self._state
        if state is None:
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This Forecaster is not fitted yet. Call fit(data) first.")
        new_parts = [part for part in _parts(new_data) if not _is_empty_frame(part)]
        new_files = [part for part in _parts(covariates) if not _is_empty_frame(part)]
        if not (new_parts or new_files) and level is None:
            return state.result

        fitted = state.result.call.arguments
        with within_memory():
            loaded = state.data.extended(new_parts, new_files, fitted, log := Log())
        arguments = replace(
            fitted,
            data=[*fitted.data, *map(_remembered, new_parts)],
            covariates=(*new_files, *fitted.covariates),
            level=fitted.level if level is None else level,
        )
        return _forecast(arguments, loaded, log, PrivateCache(state.cache_entries))


def _forecast(arguments: ForecastArguments, loaded: LoadedData, log: Log, cache: PrivateCache) -> Forecast:
    """What `watercast.forecast` does once the rows are loaded."""
    check_folder(arguments.out)
    with within_memory():
        reading = loaded.reading(arguments, log)
    settings = PipelineSettings.of(reading.panel, arguments)
    with reporting_to(arguments.progress):
        result = issue_forecast(Call("forecast", arguments), reading, settings, cache)
    return result.save(arguments.out)


def _parts(data: Data | None) -> list[Any]:
    if data is None:
        return []
    return list(data) if isinstance(data, list | tuple) else [data]


def _is_empty_frame(part: Any) -> bool:
    """Such as a loop gets on a day with no new rows."""
    return hasattr(part, "shape") and part.shape[0] == 0


def _remembered(part: Any) -> Any:
    """What a result's call keeps of the data: the name of a file, or a shallow copy of a frame."""
    return copy(part) if hasattr(part, "head") else source_text(part)


def _copied(item: str | Named) -> str | Named:
    """An item of `models`, such that a later change to the user's object does not reach the fit."""
    return deepcopy(item) if isinstance(item, Named) and hasattr(item.model, "fit") else item


def _first_rows(result: Forecast, horizon: str | int | timedelta) -> pd.DataFrame:
    """The rows of the result's full table that lie within a shorter horizon."""
    grid, fitted = result.panel.grid, result.settings.horizon
    wanted = Length.horizon(MethodOptions(horizon=horizon).horizon, grid)
    end = wanted.after(result.origin)
    if end > fitted.after(result.origin):
        raise InputError(
            f"{wanted.span} is longer than the fitted horizon of {fitted.span}.",
            f"Set the longer {mention('horizon')} on the Forecaster, and fit again.",
            option="horizon",
        )
    return result.full_table[result.full_table["ds"] < grid.time(end)].reset_index(drop=True)


def _brief(value: object) -> str:
    """A setting on one line. A frame is shown by its type and shape."""
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value))}]"
    shape = getattr(value, "shape", ()) if hasattr(value, "head") else ()
    return f"<{type(value).__name__} of {shape[0]:,} rows>" if shape else repr(value)
