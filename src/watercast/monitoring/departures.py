"""How far each hour lies from what was expected of it, and how far such an hour usually does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watercast.analysis.shift_measures import median_before
from watercast.core.arrays import Floats, fillna, mean, moving_mean, moving_sum, safe_divide, shift
from watercast.monitoring.adjusted import AdjustedFlows
from watercast.monitoring.alert import DOWN
from watercast.monitoring.settings import TestRule
from watercast.monitoring.thresholds import own_threshold


@dataclass(frozen=True, eq=False)
class Departures:
    """Arrays are as in `AdjustedFlows`. Only `errors` and `recent_error` read their own slot."""

    flows: AdjustedFlows

    @cached_property
    def level(self) -> Floats:
        """The adjusted flow of the last five days: the median of their medians, or after a gap of more."""
        flows, settings = self.flows, self.flows.days.settings
        recent = median_before(flows.daily_median, settings.baseline_days)
        return flows.days.by_slot(fillna(recent, median_before(flows.daily_median, settings.month_days)))

    @cached_property
    def expected(self) -> Floats:
        """The adjusted flow to expect: mostly that of the same hour on the last five days, partly `level`.

        The same hour follows a habit that has just begun, such as watering, weeks before the usual shape of
        the day does. It also keeps the nights apart from a change of use that shows only by day.
        """
        days, settings = self.flows.days, self.flows.days.settings
        days_last = days.by_day(self.flows.values).swapaxes(1, 2)
        same_hour = median_before(days_last, settings.baseline_days).swapaxes(1, 2).reshape(self.level.shape)
        return self.level + settings.same_hour_weight * fillna(same_hour - self.level, 0.0)

    @cached_property
    def errors(self) -> Floats:
        """The flow less what was expected, as a share of the usual flow."""
        return safe_divide(self.flows.values - self.expected, self.flows.usual_flow)

    @cached_property
    def precision(self) -> Floats:
        """1 / the squared error at this time of the last weeks' days, scaled to a mean of 1 over the day.

        It is the weight of an hour's evidence. Nights are usually quiet, so a small burst shows there first.
        """
        days, settings = self.flows.days, self.flows.days.settings
        distances = np.abs(days.by_day(self.errors))  # (series, days, slots in a day)
        usual_distance = median_before(mean(distances), settings.noise_days)[..., None]
        distances = np.minimum(distances, fillna(settings.spike_deviations * usual_distance, np.inf))

        by_hour = shift(moving_mean(distances.swapaxes(1, 2), settings.noise_days - 1), 1).swapaxes(1, 2)
        by_hour = fillna(by_hour, mean(by_hour)[..., None]).astype(np.float32)
        # A few weeks give few values for each hour, so it borrows from the hours on either side.
        beside = np.roll(by_hour, 1, -1) + np.roll(by_hour, -1, -1)
        noise = (1 - 2 * settings.noise_smoothing) * by_hour + settings.noise_smoothing * beside
        precision = fillna(np.maximum(noise, settings.noise_floor) ** -2, 1.0)
        return (precision / precision.mean(axis=-1, keepdims=True)).reshape(self.errors.shape)

    @cached_property
    def weights(self) -> Floats:
        """`precision` where there is an error, and 0 elsewhere."""
        return np.where(np.isnan(self.errors), 0, self.precision)

    @cached_property
    def recent_error(self) -> Floats:
        """The part of the last 24 hours' mean error that is expected to go on. Unread hours count as 0."""
        days, settings = self.flows.days, self.flows.days.settings
        last_day = max(days.slots_a_day, 2)
        without_spikes = np.clip(fillna(self.errors, 0.0), -1, 1)
        mean_error = moving_sum(self.precision * without_spikes, last_day - 1) / last_day
        return (settings.last_day_weight * mean_error).astype(np.float32)

    def error_before(self, sign: int, slots: int) -> Floats:
        """What a change in the direction of `sign` is measured from: `recent_error`, so many `slots` ago.

        It is positive in that direction. An opposite error is passed over, as the end of a passing dip is no
        rise. Only a deep fall is not: it may be a repair, and the next rise its failure.
        """
        error = sign * shift(self.recent_error, slots, 0)
        if sign == DOWN:
            return np.maximum(error, 0)
        # Once the expected flow has followed a fall, the errors from before that are out of date.
        still_below = safe_divide(shift(self._last_days_flow, slots) - self.expected, self.flows.usual_flow)
        fall = np.maximum(error, still_below)
        return np.where(fall < -self.flows.days.settings.repair_share, fall, np.maximum(error, 0))

    @cached_property
    def _last_days_flow(self) -> Floats:
        return moving_mean(self.flows.values, max(self.flows.days.slots_a_day, 2) - 1).astype(np.float32)

    def least_change(self, rule: TestRule) -> Floats:
        """(series, days): the change that a test must exceed, as a share of the usual flow."""
        return self.flows.days.least_change(rule.share)[:, self.flows.first_day :].astype(np.float32)

    def threshold(self, rule: TestRule, sign: int, daily_peaks: Floats, daily_spread: Floats) -> Floats:
        """(series, days): the score that a test must exceed; NaN until a few days are known.

        It is the series' own threshold, and at least a few times the usual spread of its scores. The
        arguments are the peak and the root mean square of each day's scores.
        """
        days, settings = self.flows.days, self.flows.days.settings
        sensitivity = days.sensitivity.false_alerts[:, None]
        rate = sensitivity * rule.alert_share * (1 if sign > 0 else settings.drop_share)

        known_days = shift(moving_sum(np.isfinite(daily_spread), settings.spread_days - 1), 1)
        spread = median_before(daily_spread, settings.spread_days)
        spread = np.where(known_days >= settings.least_spread_days, spread, np.nan)
        caution = 1 + safe_divide(settings.caution_days, known_days)  # a short past shows too little
        least_score = rule.deviations * caution * spread / sensitivity**settings.deviations_power
        return np.maximum(own_threshold(daily_peaks, rate, settings), least_score)
