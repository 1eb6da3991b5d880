"""Fits the paper's networks to windows."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from forechord.theory.alphabet import TRANSPOSED
from forechord_training.fitting import DEVICE, Lesson, digest, fit
from forechord_training.paper.networks import SCALES, EncoderDecoder, MultiScale, Seq2Seq, aggregate
from forechord_training.paper.windows import Windows

_BATCH = 500
_SHARE = 3  # an epoch draws a third of the windows, since neighbours overlap in all but one beat
Loss = Callable[[Tensor, Tensor], Tensor]


@dataclass
class Trainer:
    train: Windows
    validation: Windows
    alphabet: int
    epochs: int
    seed: int
    runs: Path
    every_key: bool = False

    def mlp(self) -> nn.Module:
        network = self._seeded(lambda: EncoderDecoder(self.alphabet))
        return self._fit("mlp", network, lambda past, future: _entropy(network(past), future))

    def multiscale(self) -> nn.Module:
        network = self._seeded(lambda: MultiScale(self.alphabet))
        for encoder, scale in zip(network.get_submodule("coarse").children(), SCALES):
            encoder.load_state_dict(self._pretrained(scale).get_submodule("encoder").state_dict())
        return self._fit(
            "multiscale", network, lambda past, future: _entropy(network(past), future)
        )

    def lstm(self, width: int) -> nn.Module:
        network = self._seeded(lambda: Seq2Seq(self.alphabet, width))

        def loss(past: Tensor, future: Tensor) -> Tensor:
            forced = network.training and bool(torch.rand(()) < 0.2)
            return _entropy(network(past, future if forced else None), future)

        return self._fit("lstm", network, loss, self.epochs // 3, rate=6e-3)

    def _pretrained(self, scale: int) -> nn.Module:
        network = self._seeded(lambda: EncoderDecoder(self.alphabet, scale))

        def loss(past: Tensor, future: Tensor) -> Tensor:
            target = aggregate(future, self.alphabet, scale)
            return functional.mse_loss(network(past).flatten(1).float(), target) * self.alphabet

        return self._fit(f"scale{scale}", network, loss, self.epochs // 5)

    def _seeded(self, build: Callable[[], nn.Module]) -> nn.Module:
        torch.manual_seed(self.seed)
        return build()

    def _fit(
        self,
        name: str,
        network: nn.Module,
        loss: Loss,
        epochs: int | None = None,
        rate: float = 1e-3,
    ) -> nn.Module:
        def batches(rng: Generator) -> list[Tensor]:
            chosen = rng.permutation(len(self.train.past))[::_SHARE]
            rows = np.hstack([self.train.past[chosen], self.train.future[chosen]])
            if self.every_key:
                rows = TRANSPOSED[rng.integers(12, size=(len(rows), 1)), rows]
            return list(torch.tensor(rows, device=DEVICE).split(_BATCH))

        rows = np.hstack([self.validation.past, self.validation.future])[::7]
        checks = torch.tensor(rows, device=DEVICE).split(_BATCH)
        lesson = Lesson(
            name=f"{name}-{self.alphabet}",
            data=digest(self.train.past, np.array(self.every_key)),
            batches=batches,
            loss=lambda batch: loss(*batch.chunk(2, 1)),
            validate=lambda: float(np.mean([float(loss(*c.chunk(2, 1))) for c in checks])),
            epochs=self.epochs if epochs is None else max(epochs, 1),
            rate=rate,
            decay=0,
        )
        fit(network, lesson, self.seed, self.runs)
        return network


def _entropy(logits: Tensor, future: Tensor) -> Tensor:
    return functional.cross_entropy(logits.flatten(0, 1).float(), future.flatten())
