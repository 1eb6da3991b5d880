"""Fits the recall network to tunes, and runs it over whole performances."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from forechord.engine.frames import Frame
from forechord.theory.alphabet import HORIZON, LABELS, TRANSPOSED
from forechord_training.corpora.tune import Tune
from forechord_training.fitting import DEVICE, Lesson, digest, fit
from forechord_training.optimiser import hidden_matrices
from forechord_training.recall.network import Recall
from forechord_training.recall.performances import Performance, as_written, perform
from forechord_training.recall.traces import ROOT

_BATCH_BEATS = 3072
_SCORED = 0.4  # neighbouring beats teach nearly the same thing, so only this share is forecast
_NO_TARGET = -100
_RELATIVE = TRANSPOSED[-np.arange(12)]


class Batch(NamedTuple):
    performances: list[Performance]
    now: np.ndarray


def batches_of(performances: Sequence[Performance], rng: Generator) -> list[Batch]:
    groups: list[list[Performance]] = [[]]
    for item in sorted(performances, key=lambda item: len(item.truth) + 8 * rng.random()):
        if groups[-1] and (len(groups[-1]) + 1) * len(item.truth) > _BATCH_BEATS:
            groups.append([])
        groups[-1].append(item)
    batches = []
    for index in rng.permutation(len(groups)):
        longest = max(len(item.truth) for item in groups[index])
        length = -(-longest // 16) * 16  # few distinct shapes, so that kernels are reused
        chosen = rng.permutation(length)[: int(_SCORED * length)]
        batches.append(Batch(groups[index], np.sort(chosen)))
    return batches


def _tensors(batch: Batch) -> tuple[Tensor, ...]:
    length = -(-max(len(item.truth) for item in batch.performances) // 16) * 16
    frames = np.tile(np.array(Frame()), (len(batch.performances), length, 1))
    truth = np.full((len(frames), length + HORIZON), _NO_TARGET)
    keys = np.zeros((len(frames), length), np.int64)
    for row, item in enumerate(batch.performances):
        beats = len(item.truth)
        frames[row, :beats], truth[row, :beats], keys[row, :beats] = item
    root = frames[:, batch.now, ROOT, None]
    ahead = truth[:, batch.now[:, None] + np.arange(1, HORIZON + 1)]
    targets = np.where(ahead >= 0, _RELATIVE[root, ahead.clip(0)], _NO_TARGET)
    absolute_key = np.arange(24) // 12 * 12 + (np.arange(24) + root) % 12
    allowed = (keys[:, batch.now, None] >> absolute_key & 1).astype(bool)
    return tuple(torch.tensor(a, device=DEVICE) for a in (frames, batch.now, targets, allowed))


def _losses(network: Recall, batch: Batch) -> tuple[Tensor, Tensor]:
    """The forecast's summed loss, and that of the trunk's own forecast and key."""
    frames, now, targets, keys = _tensors(batch)
    output = network(frames, now)
    chords, base = (
        torch.nn.functional.nll_loss(logs.reshape(-1, LABELS), targets.flatten(), reduction="sum")
        for logs in (output.chords, output.base)
    )
    key = output.key.log_softmax(-1).masked_fill(~keys, -1e4).logsumexp(-1)
    return chords, 0.15 * base - 0.5 * (key * keys.any(-1)).sum()


def train(
    network: Recall,
    tunes: Sequence[Tune],
    validation: Sequence[Tune],
    *,
    epochs: int,
    seed: int,
    runs: Path,
    rate: float = 4e-3,
) -> float:
    """Returns the validation loss: nats for each forecast chord, on a first hearing."""
    checks = batches_of([as_written(tune) for tune in validation], np.random.default_rng(0))
    scored = sum(int((_tensors(batch)[2] >= 0).sum()) for batch in checks)
    lesson = Lesson(
        name="recall",
        data=digest(network.key.bias.detach().numpy(), *(tune.labels for tune in tunes)),
        batches=lambda rng: batches_of([perform(tune, tunes, rng) for tune in tunes], rng),
        loss=lambda batch: torch.add(*_losses(network, batch)) / (_BATCH_BEATS * _SCORED * HORIZON),
        validate=lambda: sum(float(_losses(network, b)[0]) for b in checks) / max(scored, 1),
        epochs=epochs,
        rate=rate,
        decay=0.1,
        matrices=hidden_matrices(network),
    )
    return fit(network, lesson, seed, runs)


@torch.no_grad()
def forecasts(network: Recall, frames: np.ndarray) -> np.ndarray:
    """Probabilities [beat, step, label] for one performance, each from its own past alone."""
    relative = network(torch.tensor(frames)[None], torch.arange(len(frames))).chords[0].exp()
    return np.take_along_axis(relative.numpy(), _RELATIVE[frames[:, ROOT], None], -1)
