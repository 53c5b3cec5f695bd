"""Ensembles on the data's grid, and the times at which they count."""

from collections.abc import Callable, Sequence

import numpy as np

from watercast.core.arrays import Floats, fillna, last_true, pad, resize
from watercast.core.errors import InputError, mention
from watercast.core.grid import Grid
from watercast.core.panel import Covariate, Ensemble
from watercast.io.grids.spacing import containing
from watercast.io.log import quoted
from watercast.io.members import EnsembleVariable
from watercast.io.records import Records

_ROUNDING = 1e-9  # relative: what is left of taking a mean, and of converting a unit


def ensemble_on_grid(
    variable: EnsembleVariable, records: Records, align: Callable[[Floats], Floats], grid: Grid, length: int
) -> Ensemble:
    """The members, each put on the grid by `align`, beside data of `length`.

    A history that is repeated for every member is left out: the ensemble starts where they first differ, or
    else where the data ends. It stops where the variable goes on with a single value.
    """
    positions = containing(grid, records.instants)
    has_members, differs = np.isfinite(variable.members[0]), np.ptp(variable.members, axis=0) > 0
    start = max(int(positions[differs].min(initial=length)), int(positions[has_members].min()), 0)
    goes_on = np.isfinite(variable.values) & (positions > positions[has_members].max())
    stop = int(positions[goes_on].min()) if goes_on.any() else None
    members = [align(fillna(member, variable.values))[:, start:stop].copy() for member in variable.members]
    return Ensemble(start, np.array(np.broadcast_arrays(*members)))


def counting_part(ensemble: Ensemble, values: Floats) -> Ensemble | None:
    """The part of `ensemble` that counts in a covariate with these `values`; None if there is none.

    Recorded weather, or a forecast that takes precedence, replaces the members' mean in `values`. So the
    members count only after the last time at which their mean is not the covariate's value.
    """
    means = ensemble.values.mean(axis=0)
    given = resize(values[:, ensemble.start :], means.shape[1])
    is_replaced = np.isfinite(means) & ~np.isclose(given, means, rtol=_ROUNDING, atol=_ROUNDING)
    if not is_replaced.size:
        return None
    counts = np.arange(means.shape[1]) > last_true(is_replaced)[:, -1:]
    members = np.where(counts, ensemble.values, np.nan)
    return Ensemble(ensemble.start, members) if np.isfinite(members).any() else None


def joined_ensemble(ensembles: Sequence[Ensemble], values: Floats) -> Ensemble | None:
    """One ensemble from the parts of several that count. It has as many members as the latest to start."""
    parts = [part for ensemble in ensembles if (part := counting_part(ensemble, values))]
    if not parts:
        return None
    start, count = min(part.start for part in parts), len(max(parts, key=lambda part: part.start).values)
    members = np.full((count, len(values), values.shape[1] - start), np.nan)
    for part in parts:
        own = part.values[np.arange(count) % len(part.values)]
        members = fillna(members, resize(pad(own, part.start - start, 0), members.shape[-1]))
    return Ensemble(start, members)


def check_ensembles(covariates: Sequence[Covariate], length: int) -> None:
    """Refuse ensembles whose members cannot be paired, or of which the models can have learned nothing."""
    ensembles = {covariate: covariate.ensemble for covariate in covariates if covariate.ensemble}
    sizes = {len(ensemble.values): covariate.name for covariate, ensemble in ensembles.items()}
    if len(sizes) > 1:
        listing = " and ".join(f'"{name}" has {size}' for size, name in sizes.items())
        raise InputError(
            f"the ensembles differ in their number of members: {listing}.",
            "Give every variable the same members.",
            option="covariates",
        )

    def has_history(covariate: Covariate) -> bool:
        has_value = np.isfinite(covariate.values).sum(axis=0) > 0
        return bool(has_value[:length].sum() >= min(has_value[length:].sum(), length / 2))

    others = [covariate.name for covariate in covariates if covariate not in ensembles]
    if ensembles and not any(map(has_history, ensembles)):
        raise InputError(
            f"the ensemble of {quoted(each.name for each in ensembles)} has no history to learn from.",
            f"Name its columns like the history's ({quoted(others)})."
            if others
            else f"Add the recorded weather, under the same name, with {mention('covariates')}.",
            option="covariates",
        )
