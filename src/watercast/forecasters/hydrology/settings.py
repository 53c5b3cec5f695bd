"""The tuned numbers of the water balance and of the models on it.

They were chosen on 24 French and Australian rivers and four sewers, before their test periods. Flows are in
multiples of their mean throughout.
"""

from dataclasses import dataclass

from watercast.forecasters.base import Fitted


@dataclass(frozen=True)
class SearchSettings(Fitted):
    """Of the search for a catchment's parameters."""

    most_days: int = 3653  # that are calibrated on
    most_steps: int = 17_520  # likewise: two years of hours
    fewest_days: int = 30  # with both rain and flow on record
    power: float = 0.6  # of the flows that are compared, so that floods do not outweigh all else
    # A forecast starts from the last reading, so the part of an error that lasts does it no harm.
    lasting_share: float = 0.9  # of an error, that is taken off the error `lasting_days` later
    lasting_days: int = 3
    days_a_sample: float = 7  # that make one independent error, in the balance with the priors
    error_floor: float = 0.3  # of the mean absolute error: a smaller error gains no more weight
    tolerance: float = 0.001  # the search ends when the error falls by less than this share
    most_iterations: int = 20
    most_unexplained: float = 0.98  # of the error of a steady flow, for a catchment to be of any use
    chance_explained: float = 0.8  # the share that chance explains, times the number of samples


@dataclass(frozen=True)
class UpdatingSettings(Fitted):
    """Of the regression that corrects the simulation with the latest readings."""

    calibration: SearchSettings = SearchSettings()
    most_years: int = 20  # that are learned from
    most_steps: int = 35_040  # likewise: four years of hours
    examples: int = 120_000  # over all the series
    most_simulated: int = 250_000  # steps ahead, over all the origins of one series
    fewest_origins: int = 30
    flow_weighting: float = 0.7  # an example counts by this power of its flow
    penalty: float = 1.2
    error_floor: float = 0.2  # of the mean absolute error: a smaller error gains no more weight
    passes: int = 4  # of reweighting


@dataclass(frozen=True)
class NetworkSettings(Fitted):
    """Of the network that corrects that regression."""

    regression_share: float = 0.6  # of the regression's change, that the network starts from
    # Each quantile starts from this much more of a rise than the median. A short record holds too few floods
    # to learn that their size is unsure. None may take away more than the `regression_share`.
    rise_shares: tuple[float, ...] = (-0.55, -0.4, 0, 0.45, 0.75)
    rise_updates: int = 800  # of training, at which those shares are halved
    batch: int = 256  # examples
    # The examples of one day repeat each other, so a short record is soon learned by heart.
    updates_a_day: tuple[float, float] = (0.4, 0.13)  # of any catchment's record: sub-daily, and daily
    input_noise: float = 0.3  # standard deviations, that are added to each feature
    learning_rate: float = 1e-2  # at its peak
    weight_decay: float = 0.2  # as a multiple of the learning rate
    smoothing: float = 0.1  # usual errors, within which the pinball loss is rounded off
