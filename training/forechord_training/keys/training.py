"""Fits the keyboard listener to real and synthetic playing."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import cross_entropy

from forechord.engine.listening.keyboard import CLOSE, EARLY, Keyboard, beat_context
from forechord_training.corpora.piano import jazzification, pop909_cl
from forechord_training.corpora.splits import Repertoire, Split, divide
from forechord_training.corpora.tune import Tune
from forechord_training.fitting import DEVICE, Lesson, digest, fit
from forechord_training.keys.comping import TRAINED, block_chords, comp
from forechord_training.keys.network import Listener
from forechord_training.keys.take import Take, humanised
from forechord_training.optimiser import hidden_matrices

_RUN = 64  # beats in a training sequence
_BATCH = 20
_CHARTS = 4400
Arrays = list[np.ndarray]


def real_takes(data: Path, repertoire: Repertoire) -> tuple[Split[Take], Split[Take]]:
    """POP909-CL and the jazz voicings, each split by tune."""
    pop, jazz = (
        divide(takes, repertoire.lots(take.tune for take in takes), test, 0.05)
        for takes, test in ((list(pop909_cl(data)), 0.1), (list(jazzification(data)), 0.2))
    )
    return pop, jazz


def jazz_charts(tunes: Iterable[Tune]) -> list[Tune]:
    return [tune for tune in tunes if tune.corpus in ("realbook", "bunks-jazz")]


def examples(take: Take, rng: Generator) -> Arrays:
    """Each beat as it looks when it closes, and at one earlier moment, with its label."""
    keyboard, events, tune = Keyboard(), take.events()[::-1], take.tune
    features, contexts = [], []
    beats = zip(take.times.tolist(), np.diff(take.times).tolist(), tune.positions, tune.metres)
    for start, period, position, metre in beats:
        keyboard.forget(start - period)
        glimpse = rng.uniform(-EARLY, 0.03) if rng.random() < 0.35 else rng.uniform(0.03, 0.5)
        for phase in (glimpse, CLOSE):
            until = start + phase * period
            while events and events[-1][0] <= until:
                time, pitch, velocity = events.pop()
                if pitch < 0:
                    keyboard.sustain(velocity > 0, time)
                else:
                    (keyboard.press if velocity else keyboard.release)(pitch, time)
            features.append(keyboard.features(start, period, until).astype(np.float16))
            contexts.append(beat_context(phase, period, position, metre))
    pairs = (np.array(features), np.array(contexts))
    return [*(array.reshape(len(tune), 2, *array.shape[1:]) for array in pairs), tune.labels]


def _synthetic(charts: Sequence[Tune], count: int, rng: Generator) -> Iterable[Take]:
    for index in rng.integers(len(charts), size=count):
        tune = charts[index].excerpt(4 * int(rng.integers(len(charts[index]) // 8 + 1)), 2 * _RUN)
        plain = rng.random() < 0.06
        yield block_chords(tune, rng) if plain else comp(tune, TRAINED, rng.random() < 0.4, rng)


def _pool(takes: Iterable[Take], rng: Generator) -> Arrays:
    return [np.concatenate(part) for part in zip(*(examples(take, rng) for take in takes))]


def _runs(pool: Arrays, rng: Generator) -> list[np.ndarray]:
    starts = rng.permutation(np.arange(rng.integers(_RUN), len(pool[2]) - _RUN, _RUN))
    return np.array_split(starts[:, None] + np.arange(_RUN), max(len(starts) // _BATCH, 1))


def _loss(network: Listener, pool: Arrays, beats: np.ndarray) -> Tensor:
    features, context, labels = (torch.tensor(array[beats], device=DEVICE) for array in pool)
    device = DEVICE.type
    features = features.to(
        torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
    )
    closed = network.encode(features[:, :, 1], context[:, :, 1])
    past = network.pasts(closed)
    some = slice(int(beats[0, 0]) % 3, None, 3)
    early = network.read(network.encode(features[:, some, 0], context[:, some, 0]), past[:, some])
    loss = cross_entropy(network.read(closed, past).flatten(0, 1), labels.flatten())
    return loss + 0.4 * cross_entropy(early.flatten(0, 1), labels[:, some].flatten())


def train(data: Path, repertoire: Repertoire, epochs: int, seed: int, runs: Path) -> Listener:
    rng = np.random.default_rng(seed)
    charts, (pop, jazz) = repertoire.split(), real_takes(data, repertoire)
    real = [humanised(take, rng) if rng.random() < 0.4 else take for take in pop.train]
    real += [humanised(take, rng) for take in jazz.train]
    pool = _pool([*real, *_synthetic(jazz_charts(charts.train), _CHARTS, rng)], rng)
    synthetic = _synthetic(jazz_charts(charts.validation), 120, rng)
    checks = _pool([*pop.validation, *jazz.validation, *synthetic], rng)
    check_runs = _runs(checks, rng)
    torch.manual_seed(seed)
    network = Listener()
    lesson = Lesson(
        name="keys",
        data=digest(pool[0][::101], pool[2]),
        batches=lambda rng: _runs(pool, rng),
        loss=lambda beats: _loss(network, pool, beats),
        validate=lambda: float(np.mean([float(_loss(network, checks, run)) for run in check_runs])),
        epochs=epochs,
        rate=4e-3,
        decay=0.15,
        matrices=hidden_matrices(network),
    )
    fit(network, lesson, seed, runs)
    return network
