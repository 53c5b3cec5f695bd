"""The stores of GR4J (Perrin, Michel and Andréassian 2003), and a degree-day snow store before them.

Each store's level depends on the step before, so these loops are compiled. Depths are in millimetres a step.
Arrays are (steps, runs), and parameters (runs,). The *runs* are independent simulations, such as one for each
set of parameters. They are the inner loop, where the processor does several at once.

Numba takes a third of a second to import, so this module is imported only when a simulation is needed.
"""

import numpy as np
from numba import njit

from watercast.core.arrays import Floats

# Without Python's checks for division by zero the inner loops are vectorised, and without the GIL fits
# overlap.
compiled = njit(cache=True, nogil=True, error_model="numpy")

SLEET_DEGREES = 4.0  # the range of temperature, centred on freezing, in which rain and snow fall together
_DIRECT_SHARE = 0.1  # of the effective rain, which bypasses the routing store
_CURVE_POWER = 2.5  # of the unit hydrographs' S-curves


def snow_store(
    precipitation: Floats, warmth: Floats, melt_factor: Floats, pack: Floats
) -> tuple[Floats, Floats]:
    """The rain and meltwater that reach the ground, and the snow that lies after each step.

    `warmth` is in degrees above freezing, each of which melts `melt_factor` a step. The snow starts at
    `pack`.
    """
    water, packs = np.empty(warmth.shape), np.empty(warmth.shape)
    _lay_snow(precipitation, warmth, melt_factor, pack.copy(), water, packs)
    return water, packs


@compiled
def _lay_snow(
    precipitation: Floats, warmth: Floats, melt_factor: Floats, pack: Floats, water: Floats, packs: Floats
) -> None:
    for step in range(warmth.shape[0]):
        for run in range(warmth.shape[1]):
            frozen_share = min(max(0.5 - warmth[step, run] / SLEET_DEGREES, 0.0), 1.0)
            snowfall = frozen_share * precipitation[step, run]
            melt = min(pack[run] + snowfall, melt_factor[run] * max(warmth[step, run], 0.0))
            pack[run] = packs[step, run] = pack[run] + snowfall - melt
            water[step, run] = precipitation[step, run] - snowfall + melt


def production_store(
    water: Floats, evaporation: Floats, capacity: Floats, fill: Floats, percolation_scale: float
) -> tuple[Floats, Floats]:
    """The effective rain, and the share of the soil's `capacity` (X1) that is filled after each step.

    The wetter the soil, the less of the net rain it takes up, the more it evaporates, and the more
    percolates from it. It starts at `fill`. `percolation_scale` is 9/4 at daily steps and 21/4 at hourly
    ones.
    """
    surplus = water - evaporation
    effective, fills = np.empty(surplus.shape), np.empty(surplus.shape)
    _fill_soil(
        surplus, np.tanh(surplus / capacity), capacity, fill.copy(), percolation_scale, effective, fills
    )
    return effective, fills


@compiled
def _fill_soil(
    surplus: Floats,
    tanh_surplus: Floats,
    capacity: Floats,
    fill: Floats,
    percolation_scale: float,
    effective: Floats,
    fills: Floats,
) -> None:
    for step in range(surplus.shape[0]):
        for run in range(surplus.shape[1]):
            before, wetting = fill[run], max(tanh_surplus[step, run], 0.0)
            drying = max(-tanh_surplus[step, run], 0.0)
            # The paper's equations 3 and 4 in one, since at most one of `wetting` and `drying` is not zero.
            uptake = wetting * (1 - before * before)
            loss = drying * before * (2 - before)
            change = (uptake - loss) / (1 + wetting * before + drying * (1 - before))
            drained = _drained(before + change, 1 / percolation_scale)
            fill[run] = fills[step, run] = drained
            runoff = max(surplus[step, run], 0.0) - capacity[run] * max(change, 0.0)
            effective[step, run] = runoff + capacity[run] * (before + change - drained)


@compiled
def _drained(level: float, per_capacity: float) -> float:
    """What stays in a store that drains as the fifth power of its level: the paper's equations 6 and 20."""
    squared = level * per_capacity * level * per_capacity
    return level / np.sqrt(np.sqrt(1 + squared * squared))


def unit_hydrographs(effective: Floats, time_base: Floats) -> tuple[Floats, Floats]:
    """The routing store's inflow, spread over `time_base` (X4) steps; and the direct flow, over twice X4."""
    elapsed = np.arange(np.ceil(2 * time_base.max()) + 1)[:, None] / time_base
    rising = np.minimum(elapsed, 1) ** _CURVE_POWER
    falling = 1 - np.clip(2 - elapsed, 0, 1) ** _CURVE_POWER
    to_store = (1 - _DIRECT_SHARE) * np.diff(rising, axis=0)[: int(np.ceil(time_base.max()))]
    direct = _DIRECT_SHARE * np.diff((rising + falling) / 2, axis=0)
    inflow, direct_flow = np.zeros(effective.shape), np.zeros(effective.shape)
    _add_delayed(effective, to_store, inflow)
    _add_delayed(effective, direct, direct_flow)
    return inflow, direct_flow


@compiled
def _add_delayed(inflow: Floats, ordinates: Floats, outflow: Floats) -> None:
    for step in range(inflow.shape[0]):
        for lag in range(min(ordinates.shape[0], step + 1)):
            for run in range(inflow.shape[1]):
                outflow[step, run] += ordinates[lag, run] * inflow[step - lag, run]


def routing_store(
    inflow: Floats, direct: Floats, capacity: Floats, exchange: Floats, fill: Floats
) -> tuple[Floats, Floats]:
    """The catchment's flow, and the share of the store's `capacity` (X3) that is filled after each step.

    When full, the store and the direct flow each gain `exchange` (X2) from the groundwater beyond the
    catchment, or lose it if it is negative. The store starts at `fill`.
    """
    flow, fills = np.empty(inflow.shape), np.empty(inflow.shape)
    _route(inflow, direct, capacity, exchange, fill.copy(), flow, fills)
    return flow, fills


@compiled
def _route(
    inflow: Floats,
    direct: Floats,
    capacity: Floats,
    exchange: Floats,
    fill: Floats,
    flow: Floats,
    fills: Floats,
) -> None:
    for step in range(inflow.shape[0]):
        for run in range(inflow.shape[1]):
            before = fill[run]
            gain = exchange[run] * before * before * before * np.sqrt(before)
            filled = max(before + (inflow[step, run] + gain) / capacity[run], 0.0)
            drained = _drained(filled, 1.0)
            fill[run] = fills[step, run] = drained
            flow[step, run] = capacity[run] * (filled - drained) + max(direct[step, run] + gain, 0.0)


def paved_store(water: Floats, holding_steps: Floats, outflow: Floats) -> Floats:
    """What runs off roofs and streets: a linear reservoir, whose last outflow was `outflow`. Not in GR4J."""
    outflows = np.empty(water.shape)
    _run_off(water, np.exp(-1 / holding_steps), outflow.copy(), outflows)
    return outflows


@compiled
def _run_off(water: Floats, kept_share: Floats, outflow: Floats, outflows: Floats) -> None:
    for step in range(water.shape[0]):
        for run in range(water.shape[1]):
            outflow[run] = water[step, run] + kept_share[run] * (outflow[run] - water[step, run])
            outflows[step, run] = outflow[run]
