"""Ridge regression for the median, by iteratively reweighted least squares.

Weighting each squared error by one over its absolute value turns it into an absolute error, whose minimum
is at the median. The errors are not known before the fit, so fitting and reweighting alternate for a few
passes. Errors below a floor count as the floor, or a row that is fitted exactly would take all the weight.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from watercast.core.arrays import Floats

Solve = Callable[[Floats, Floats], Floats]
"""From the weighted X X' (..., columns, columns) and X y (..., columns, 1) to coefficients like X y."""

Reweight = Callable[[Floats], Floats]
"""From the absolute errors, (..., rows), to the rows' weights in the next pass."""


class RidgeFit(NamedTuple):
    """The result of the last pass."""

    coefficients: Floats  # (..., columns)
    weights: Floats  # (..., rows): those that a further pass would use


def reweighted_ridge(
    inputs: Floats, outcome: Floats, weights: Floats, *, solve: Solve, reweight: Reweight, passes: int
) -> RidgeFit:
    """Fit `outcome`, (..., rows), on `inputs`, (..., columns, rows). Leading axes are separate regressions.

    Neither may hold NaN: give such a row any value and a weight of zero. `weights` are those of the first
    pass, and `solve` applies the penalty. Sums over rows are taken in the precision of `inputs`, and the
    equations are solved in double precision.
    """
    for _ in range(passes):
        root_weights = np.sqrt(weights, dtype=inputs.dtype)
        weighted = inputs * root_weights[..., None, :]
        gram = weighted @ weighted.mT
        moment = weighted @ (root_weights * outcome)[..., None]
        coefficients = solve(gram.astype(float), moment.astype(float))
        fitted = (coefficients.astype(inputs.dtype).mT @ inputs)[..., 0, :]
        weights = reweight(np.abs(outcome - fitted))
    return RidgeFit(coefficients[..., 0], weights)


def towards_zero(penalty: float | Floats) -> Solve:
    """The plain ridge, with one penalty for all the columns or one for each."""
    return lambda gram, moment: np.linalg.solve(gram + penalty * np.eye(gram.shape[-1]), moment)


def at_least(lowest: Floats, gram: Floats, moment: Floats) -> Floats:
    """The least squares whose coefficients are no lower than `lowest`, for one regression.

    `gram`, which must hold its penalty, is (columns, columns), and the rest are (columns,).
    """
    from scipy.optimize import nnls

    # With gram = L L', the fit is the least squares of L' b against the solution of L z = moment.
    lower = np.linalg.cholesky(gram)
    excess, _ = nnls(lower.T, np.linalg.solve(lower, moment - gram @ lowest))
    return lowest + excess


def towards(target: Floats, penalty: float, gram: Floats, moment: Floats) -> Floats:
    """The ridge that shrinks the coefficients towards `target`, such as a fit to many series at once."""
    return towards_zero(penalty)(gram, moment + penalty * target)
