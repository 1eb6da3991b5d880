"""Takes as the listener's network sees them, and the ways in which each is varied."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from forechord.engine.listening.beat_notes import CLOSE, beat_context, beat_table
from forechord.theory.alphabet import TRANSPOSED
from forechord_training.keys.take import UNLABELLED, Take, lifts

_OVERLAP = 0.12  # beats within which a late release is known to be the earlier note's
_NEARBY = 96  # notes before a beat's end among which its own are sought


class Examples(NamedTuple):
    """A row for each beat, as it is when it closes."""

    notes: np.ndarray
    contexts: np.ndarray
    labels: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> "Examples":
        return cls(*(np.concatenate(column) for column in zip(*parts)))


def examples(take: Take) -> Examples:
    notes, tune = np.sort(take.notes, order="start"), take.tune
    times = (notes["start"], *_releases(notes, take))
    columns = np.stack([notes["pitch"], notes["velocity"], notes["bass"], *times], 1)
    lasts = notes["start"].searchsorted(np.arange(len(tune)) + 1).tolist()
    tables = [
        beat_table(columns[max(last - _NEARBY, 0) : last], beat, 1)
        for beat, last in enumerate(lasts)
    ]
    places = zip(np.diff(take.times).tolist(), tune.positions.tolist(), tune.metres.tolist())
    contexts = [beat_context(CLOSE, *place) for place in places]
    return Examples(np.array(tables, np.float16), np.array(contexts), tune.labels)


def _releases(notes: np.ndarray, take: Take) -> tuple[np.ndarray, np.ndarray]:
    """When each note is lifted and when it ends, as the engine's log would have it."""
    keys, lifted = notes["pitch"] + 128 * notes["bass"], lifts(notes)
    order = np.argsort(keys, kind="stable")
    again = keys[order[1:]] == keys[order[:-1]]
    first, second = order[:-1][again], order[1:][again]
    restruck = notes["start"][second]
    # A key has one release, so where two hands overlap on it, the earlier one ends both.
    cut = lifted[first] > restruck + _OVERLAP
    lifted[second[cut]] = np.minimum(lifted[second[cut]], lifted[first[cut]])

    pedal = sorted(take.pedal, key=lambda change: change[0])
    down = np.array([False, *(down for _, down in pedal)])
    pedalled = down[np.searchsorted([at for at, _ in pedal], lifted)] & ~notes["bass"]
    ups = np.array([*(at for at, down in pedal if not down), np.inf])
    ended = np.where(pedalled, ups[ups.searchsorted(lifted)], lifted)
    ended[first] = np.minimum(ended[first], restruck)
    return np.minimum(lifted, ended), ended


def varied(take: Take, rng: Generator) -> Take:
    """In another register, at another tempo, and on a keyboard with another touch, or none."""
    notes, shift = take.notes.copy(), int(rng.integers(-4, 5))
    notes["pitch"] += shift
    touch = rng.uniform(0.6, 1.2) * (rng.random() < 0.85)
    notes["velocity"] = (rng.uniform(55, 100) + touch * (notes["velocity"] - 72)).clip(1, 127)
    old = take.tune.labels
    labels = np.where(old == UNLABELLED, old, TRANSPOSED[shift % 12, old.clip(0)])
    times = take.times * rng.uniform(0.8, 1.25)
    tune = replace(take.tune, labels=labels)
    if rng.random() < 0.04:  # the bar line is in the wrong place
        tune = replace(tune, positions=np.roll(tune.positions, rng.integers(1, 4)))
    return Take(tune, notes, take.pedal, times)


def thinned(take: Take, rng: Generator) -> Take:
    """A real take as others might have played it: with no bassist, one hand, or no pedal."""
    notes, choice = take.notes, rng.random()
    bass, split = notes["bass"], rng.integers(60, 70)
    kept = rng.random(len(notes)) > rng.uniform(0, 0.15)
    if rng.random() < 0.65:
        kept &= ~bass
    elif rng.random() < 0.15:  # the bass comes through the keyboard's own port
        notes = notes.copy()
        notes["bass"] = False
    if choice < 0.05:
        kept &= bass | (notes["pitch"] > split)
    elif choice < 0.1:
        kept &= notes["pitch"] < split + 4
    elif choice < 0.25:  # as if there were a bassist to leave the roots to
        kept &= bass | (notes["pitch"] > split - 15)
    pedal = take.pedal if rng.random() < 0.85 else []
    return take._replace(notes=notes[kept], pedal=pedal)
