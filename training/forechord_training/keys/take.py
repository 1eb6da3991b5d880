"""A labelled piece of keyboard playing."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from forechord.theory.score import Note
from forechord_training.corpora.tune import Tune

UNLABELLED = -100  # a beat outside the form, such as an intro; torch's losses skip this value
_SHORTEST_NOTE = 0.02  # beats
_NOTE = np.dtype(
    [("start", float), ("end", float), ("pitch", int), ("velocity", int), ("bass", bool)]
)


class Take(NamedTuple):
    tune: Tune
    notes: np.ndarray  # as `note_array` makes them, in beats
    pedal: Sequence[tuple[float, bool]]
    times: np.ndarray  # of each beat, and of the end

    def seconds(self, beats: Sequence[float] | np.ndarray) -> list[float]:
        grid = np.arange(-1, len(self.times))
        return np.interp(beats, grid, [2 * self.times[0] - self.times[1], *self.times]).tolist()


def note_array(
    notes: Iterable[Note], velocities: Sequence[int] | int = 80, bass: bool = False
) -> np.ndarray:
    """`bass` marks a separate instrument, not a left hand."""
    array = np.array([(*note, 0, bass) for note in notes], _NOTE)
    array["velocity"] = velocities
    return array


def lifts(notes: np.ndarray) -> np.ndarray:
    return np.maximum(notes["end"], notes["start"] + _SHORTEST_NOTE)


def retimed(notes: np.ndarray, old: ArrayLike, new: ArrayLike) -> np.ndarray:
    """With each of the old times moved to the new one, and those between in proportion."""
    moved = notes.copy()
    for edge in ("start", "end"):
        moved[edge] = np.interp(notes[edge], np.asarray(old), np.asarray(new))
    return moved


def steady_times(beats: int, tempo: float) -> np.ndarray:
    return np.arange(beats + 1) * 60 / tempo


def humanised(take: Take, rng: Generator) -> Take:
    """With a player's timing, and sometimes a pedal that is changed just after each chord."""
    spread = rng.uniform(0.004, 0.02) / float(np.median(np.diff(take.times)))
    nudges = rng.normal(0, spread, len(take.notes)).clip(-0.12, 0.12)
    notes = take.notes.copy()
    notes["start"] += nudges
    notes["end"] += nudges
    pedal = list(take.pedal)
    if not pedal and rng.random() < 0.35:
        for change in np.flatnonzero(np.diff(take.tune.labels, prepend=-1)):
            if rng.random() < 0.92:
                lift = change + rng.uniform(-0.1, 0.2)
                pedal += [(lift, False), (lift + rng.uniform(0.1, 0.3), True)]
    return take._replace(notes=notes, pedal=pedal)


def excerpt(take: Take, start: int, beats: int) -> Take:
    notes = take.notes[(take.notes["start"] > start - 0.5) & (take.notes["start"] < start + beats)]
    notes["start"] -= start
    notes["end"] -= start
    pedal = [(at - start, down) for at, down in take.pedal if start - 4 < at < start + beats]
    return Take(
        take.tune.excerpt(start, beats), notes, pedal, take.times[start : start + beats + 1]
    )
