"""Fits the learned emissions, and counts the shipped styles."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from forechord.harmoniser import melody_features as features
from forechord.theory.score import Score
from forechord_training.corpora.splits import Split
from forechord_training.fitting import DEVICE, Lesson, digest, fit
from forechord_training.melody.network import Emission
from forechord_training.optimiser import hidden_matrices

_BATCH = 512
_POP_SHARE = 0.5  # there is far more pop than the genres that are shipped
_FEWEST_TUNES = {"jazz": 4, "rock": 3}


def live_features(rows: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    blank = np.zeros((12, features.LIVE_FEATURES), np.float32)
    steps = accumulate(
        zip(rows, strengths), lambda last, beat: features.live_features(last, *beat), initial=blank
    )
    return np.array(list(steps)[1:])


def beats_of(score: Score) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each beat's notes, strength and label."""
    beats = score.chart().beats
    strengths = np.array([features.strength(position, metre) for _, position, metre in beats])
    return features.beat_notes(score.melody, len(beats)), strengths, np.array([b[0] for b in beats])


def _pool(genres: Mapping[str, Sequence[Score]], extract: Callable) -> list[np.ndarray]:
    parts = []
    for genre, scores in genres.items():
        for rows, strengths, labels in map(beats_of, scores):
            nearby = np.convolve(rows.any((1, 2)), np.ones(9), "full")[4:-4] > 0
            columns = (
                extract(rows, strengths).astype(np.float16),
                features.contexts(strengths, features.GENRES.index(genre)),
                labels,
            )
            parts.append([column[nearby & (labels > 0)] for column in columns])
    return [np.concatenate(column) for column in zip(*parts)]


def train_emission(
    sheets: Mapping[str, Split[Score]], live: bool, epochs: int, seed: int, runs: Path
) -> Emission:
    extract = live_features if live else features.whole_features
    pool = _pool({genre: split.train for genre, split in sheets.items()}, extract)
    checks = _pool({genre: sheets[genre].validation for genre in ("jazz", "rock")}, extract)
    torch.manual_seed(seed)
    network = Emission(pool[0].shape[-1])
    shares = np.where(pool[1][:, -1] > 0, _POP_SHARE, 1)

    def loss(arrays: list[np.ndarray], beats: np.ndarray) -> Tensor:
        notes, context, labels = (torch.tensor(array[beats], device=DEVICE) for array in arrays)
        return torch.nn.functional.nll_loss(network(notes.float(), context), labels)

    def batches(rng: np.random.Generator) -> list[np.ndarray]:
        chosen = rng.permutation(np.flatnonzero(rng.random(len(shares)) < shares))
        return np.array_split(chosen, len(chosen) // _BATCH + 1)

    check_batches = np.array_split(np.arange(len(checks[2])), 20)
    lesson = Lesson(
        name="melody-live" if live else "melody-whole",
        data=digest(pool[0][::101], pool[2]),
        batches=batches,
        loss=lambda beats: loss(pool, beats),
        validate=lambda: float(np.mean([float(loss(checks, beats)) for beats in check_batches])),
        epochs=epochs,
        rate=3e-3,
        decay=0.1,
        matrices=hidden_matrices(network),
    )
    fit(network, lesson, seed, runs)
    return network


def artists_of(genre: str, scores: Sequence[Score]) -> list[str]:
    """Those with enough tunes for a style of their own."""
    tunes = Counter(score.artists[0] for score in scores if score.artists)
    named = (name for name in tunes if " " in name and "trad" not in name.lower())
    return sorted(name for name in named if tunes[name] >= _FEWEST_TUNES[genre])
