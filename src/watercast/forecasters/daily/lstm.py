"""Long short-term memory networks, in PyTorch."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from watercast.arrays import Floats
from watercast.forecasters.base import Needs
from watercast.forecasters.daily.stepwise import NEEDS, Stepwise

_BATCH = 64


@dataclass(frozen=True)
class UnivariateLSTM(Stepwise):
    """An LSTM on the series' last two weeks."""

    needs: ClassVar[Needs] = replace(NEEDS, extra="neural:torch")
    lags: int = 14
    units: int = 24
    updates: int = 400

    def estimator(self) -> Any:
        return _Network(self.units, self.updates)

    def inputs(self, window: Floats) -> Floats:
        return window[:, :1]


@dataclass(frozen=True)
class MultivariateLSTM(UnivariateLSTM):
    """An LSTM on the last two weeks of the series and its drivers."""

    needs: ClassVar[Needs] = replace(UnivariateLSTM.needs, drivers="any")

    def inputs(self, window: Floats) -> Floats:
        return window


class _Network:
    """One layer and a linear read-out, which predict the change from the last value."""

    def __init__(self, units: int, updates: int) -> None:
        self.units, self.updates = units, updates

    def fit(self, windows: Floats, outcome: Floats) -> Self:
        import torch

        torch.set_num_threads(1)
        self.memory = torch.nn.LSTM(windows.shape[1], self.units, batch_first=True)
        self.readout = torch.nn.Linear(self.units, 1)
        weights = [*self.memory.parameters(), *self.readout.parameters()]
        # Fits run side by side in threads, so PyTorch's global generator would not repeat.
        generator, bound = torch.Generator().manual_seed(0), self.units**-0.5
        for each in weights:
            torch.nn.init.uniform_(each, -bound, bound, generator=generator)
        optimiser = torch.optim.AdamW(weights, lr=0.01)
        decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, self.updates)
        for batch in np.random.default_rng(0).integers(len(outcome), size=(self.updates, _BATCH)):
            optimiser.zero_grad()
            wanted = torch.tensor(outcome[batch], dtype=torch.float32)
            loss: Any = torch.nn.functional.huber_loss(self._forward(windows[batch]), wanted)
            loss.backward()
            optimiser.step()
            decay.step()
        return self

    def predict(self, windows: Floats) -> Floats:
        return self._forward(windows).detach().numpy()

    def _forward(self, windows: Floats) -> Any:
        import torch

        steps = torch.tensor(windows.mT, dtype=torch.float32)
        return steps[:, -1, 0] + self.readout(self.memory(steps)[0][:, -1])[:, 0]
