"""Train the network of `similar-days` on synthetic demand, and write its weights. It needs PyTorch."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from synthetic_demand import Demand, synthetic_demand

from watercast.core.arrays import mean
from watercast.features.recent_days import PAST_DAYS, DayInputs, RecentDays
from watercast.forecasters.neural.day_attention import BLOCKS, HEADS, PROBABILITIES, DayAttention, Operations
from watercast.forecasters.neural.similar_days import WEIGHTS_FILE

WIDTH = 64
# By the slots in a day: the share of the updates, and the series in each.
RESOLUTIONS = {96: (0.2, 10), 48: (0.04, 16), 24: (0.62, 32), 12: (0.02, 48), 4: (0.02, 64), 1: (0.1, 160)}
DAYS, DAYS_AHEAD = 130, 14  # in a synthetic series, and the most that are forecast
SERIES_PER_EXAMPLE, UPDATES_PER_DRAW = 4, 60  # so each series serves 15 examples
SHORT_SHARE = 0.3  # of the examples, whose history is cut to between 3 and PAST_DAYS days
QUANTILE_WEIGHTS = (0.15, 0.25, 1.0, 0.25, 0.15)  # in the loss; the median matters most
MATRIX_RATE, ADAM_RATE, WARM_UP = 0.01, 0.003, 100
TORCH = Operations(torch.relu, lambda scores: torch.softmax(scores, -1), torch)

Batch = tuple[DayInputs, torch.Tensor, torch.Tensor]  # the inputs, the outcomes and their weights


def batches(random: np.random.Generator, slots: int, size: int) -> Iterator[Batch]:
    """Examples without end, from series that are drawn anew every few updates."""
    while True:
        demand = synthetic_demand(random, SERIES_PER_EXAMPLE * size, DAYS, slots)
        naive_error = mean(np.abs(demand.values[:, 7:] - demand.values[:, :-7]), axis=(1, 2))
        for _ in range(UPDATES_PER_DRAW):
            yield batch(random, demand, naive_error, size)


def batch(random: np.random.Generator, demand: Demand, naive_error: np.ndarray, size: int) -> Batch:
    """Random origins in random series. Each forecasts its first day, and two later ones."""
    series, _, slots = demand.values.shape
    rows = random.choice(series, size, replace=False)[:, None, None]
    starts = slots * random.integers(DAYS - PAST_DAYS - DAYS_AHEAD, size=size)
    starts += random.integers(slots, size=size) * (random.random(size) < 0.5)  # the others are at midnight
    cells = starts[:, None, None] + slots * np.arange(PAST_DAYS + DAYS_AHEAD) + np.arange(slots)[:, None]
    values = demand.values.reshape(series, -1)[rows, cells]

    history_days = np.exp(random.uniform(np.log(3), np.log(PAST_DAYS), size))
    history_days[random.random(size) > SHORT_SHARE] = PAST_DAYS
    is_kept = np.arange(PAST_DAYS, 0, -1) <= history_days[:, None, None]
    recent = RecentDays.of(np.where(is_kept, values[..., :PAST_DAYS], np.nan))
    last = random.integers(4, 7) if random.random() < 0.85 else random.integers(7, DAYS_AHEAD)
    target_days = np.array([0, random.integers(1, 4), last])
    labels = (each[rows, cells // slots] for each in (demand.kind, demand.acts_as))
    inputs = recent.inputs(*labels, target_days)

    # Errors count relative to the seasonal naive forecast's, as they do in a backtest.
    outcomes = (values[..., PAST_DAYS + target_days] - recent.centre) / recent.scale
    weights = np.isfinite(outcomes) * np.minimum(recent.scale / (naive_error[rows] + 1e-6), 2)
    *columns, outcomes, weights = (
        torch.from_numpy(each.astype(np.float32, copy=False)).nan_to_num_()
        for each in (*inputs, outcomes, weights)
    )
    return DayInputs(*columns), outcomes, weights


def first_weights(inputs: DayInputs) -> dict[str, torch.Tensor]:
    """Random weights. The layers that end a branch start small, so that the first forecast is the centre."""
    averages = HEADS * inputs.candidates.shape[-2]
    layers = {
        "times": (inputs.times.shape[-1], WIDTH, 1),
        "context": (WIDTH, WIDTH, 1),
        "target": (inputs.targets.shape[-1], WIDTH, 1),
        "by_column": (WIDTH, HEADS * inputs.past.shape[-2], 0.3),
        "by_relation": (WIDTH, HEADS * inputs.relations.shape[-2], 0.5),
        "merge": (WIDTH + averages, WIDTH, 1),
        "refine": (WIDTH, WIDTH, 0.5),
        "factors": (WIDTH, averages + inputs.corrections.shape[-1], 0.02),
        "offset": (WIDTH, 1, 0.02),
        "gaps": (WIDTH, len(PROBABILITIES) - 1, 0.02),
    }
    for block in range(BLOCKS):
        layers[f"near{block}"] = (3 * WIDTH, WIDTH, 1)
        layers[f"whole{block}"] = layers[f"back{block}"] = (WIDTH, WIDTH, 0.3)
    weights = {}
    for name, (entering, leaving, gain) in layers.items():
        weights[name] = torch.randn(entering, leaving) * gain / entering**0.5
        weights[f"{name}.bias"] = torch.zeros(leaving)
    return {name: each.requires_grad_() for name, each in weights.items()}


class Muon(torch.optim.Optimizer):
    """Momentum, with each matrix's step made orthogonal by Newton-Schulz iterations.

    PyTorch's own works in bfloat16, which most CPUs only emulate.
    """

    def __init__(self, matrices: list[torch.Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            direction = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
            direction /= direction.norm() + 1e-9
            for _ in range(4):
                gram = direction.T @ direction
                direction = 3.4445 * direction + direction @ (2.0315 * gram @ gram - 4.775 * gram)
            matrix.mul_(1 - 0.02 * group["lr"]).sub_(direction, alpha=group["lr"])


def pinball_loss(quantiles: torch.Tensor, outcomes: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """The mean loss at each of PROBABILITIES. At the median it is the absolute error."""
    errors = outcomes[..., None] - quantiles
    losses = 2 * errors * (torch.tensor(PROBABILITIES) - (errors < 0).float())
    return (losses * weights[..., None]).mean((0, 1, 2))


def train(updates: int, seed: int) -> dict[str, np.ndarray]:
    """The weights after so many updates, at a rate that warms up and then falls to zero."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    sources = [batches(random, slots, size) for slots, (_, size) in RESOLUTIONS.items()]
    shares = [share for share, _ in RESOLUTIONS.values()]
    weights = first_weights(next(sources[0])[0])
    network = DayAttention(weights, TORCH)

    hidden = {name for name, each in weights.items() if each.ndim == 2} - {"factors", "offset", "gaps"}
    optimisers = [
        Muon([each for name, each in weights.items() if name in hidden], MATRIX_RATE),
        torch.optim.Adam(
            [each for name, each in weights.items() if name not in hidden], ADAM_RATE, fused=True
        ),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda done: min((done + 1) / WARM_UP, 1 - done / updates))
        for each in optimisers
    ]
    errors = []
    for update, source in enumerate(random.choice(len(sources), updates, p=shares), 1):
        inputs, outcomes, outcome_weights = next(sources[source])
        losses = pinball_loss(network(inputs), outcomes, outcome_weights)
        (losses @ torch.tensor(QUANTILE_WEIGHTS)).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        errors.append(losses[PROBABILITIES.index(0.5)].item())
        if update % 500 == 0:
            print(f"{update}: MAE {np.mean(errors[-500:]):.4f}, {time.process_time():.0f} s", flush=True)
    return {name: each.detach().numpy().astype(np.float16) for name, each in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=22_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS_FILE)
    given = parser.parse_args()
    torch.set_num_threads(1)  # sums spread over several cores would round differently
    torch.set_flush_denormal(True)  # the weights of excluded days are so small that they slow the CPU
    np.savez_compressed(given.out, **train(given.updates, given.seed))


if __name__ == "__main__":
    main()
