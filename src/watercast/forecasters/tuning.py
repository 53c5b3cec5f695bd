"""The tuned numbers of the default pools' models.

Each model holds one of these as its field `tuning`, so a variant needs no change to the code:

    Linear(tuning=LinearSettings(penalty=100))

They are not among the settings that `name:setting=value` can change.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class LinearSettings:
    """Of `linear`. Chosen on the development origins that docs/methods.md names."""

    block_hours: tuple[float, ...] = (2, 8, 24)  # leads at which a block with its own coefficients begins
    half_life: float = 30  # seasons, of an example's weight
    penalty: float = 400  # in examples of typical size, when a series has `plenty` of them
    plenty: int = 10_000  # examples; with fewer, the penalty falls with the root of their number
    error_floor: float = 0.3  # usual errors: a smaller error gains no more weight
    passes: int = 3  # of reweighting


@dataclass(frozen=True)
class BoostingSettings:
    """Of `boosting`. Chosen on the development origins that docs/methods.md names."""

    linear: LinearSettings = LinearSettings()  # of the model that the trees start from
    linear_share: float = 0.85  # of that model's departure, which the trees start from
    examples: int = 36_000  # over all the series; more add nothing, with or without bagging
    huber_threshold: float = 0.7  # usual errors: the loss is linear beyond this
    learning_rate: float = 0.12
    leaves: int = 23  # in a tree
    examples_per_leaf_row: int = 200  # a leaf holds at least the examples over this, kept within `leaf_rows`
    leaf_rows: tuple[int, int] = (10, 100)
    feature_share: float = 0.4  # that each tree may split on
    bins: int = 31  # of each feature


@dataclass(frozen=True)
class PerceptronSettings:
    """Of `network`. Chosen on the development origins that docs/methods.md names."""

    batch: int = 512  # examples
    most_epochs: int = 12  # few, since examples of one day repeat each other
    learning_rate: float = 1e-2  # at its peak
    warm_up: int = 50  # updates, over which the rate rises from zero
    weight_decay: float = 0.6  # as a multiple of the learning rate
    huber_threshold: float = 0.5  # usual errors: the loss is linear beyond this
    dropout: float = 0.12  # the share of the inputs that is zeroed in each example


@dataclass(frozen=True)
class KZSettings:
    """Of `kz-linear`, `kz-boosting` and `kz-sum`. Chosen on the daily data that docs/figures.md names."""

    learned_slots: int = 7305  # at most: 20 years of days
    block_leads: tuple[int, ...] = (0, 1, 2, 3, 4, 5, 6, 7, 10, 14, 21, 28, 56, 112)  # the first of each
    penalty: float = 20  # in examples, on columns of unit size
    error_floor: float = 0.5  # of the mean absolute error: a smaller error gains no more weight
    passes: int = 4  # of reweighting
    fewest_examples: int = 30  # for a series to have a forecast in a block of leads
    trend_damping: float = 0.995  # kz-sum: the share of the long-term slope that carries into the next step
    # The rest are of kz-boosting's trees.
    tree_examples: int = 40_000  # over all the series and leads
    huber_slope: float = 0.7  # usual errors: the loss is quadratic well below this, and linear well above
    learning_rate: float = 0.05
    depth: int = 6
    least_leaf_weight: float = 15  # in examples with a small error
    largest_leaf_value: float = 2  # usual errors, before the learning rate
    feature_share: float = 0.5  # that each tree may split on
    example_share: float = 0.7  # that each tree learns from
    bins: int = 32  # of each feature
