"""A labelled piece of keyboard playing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from forechord.theory.score import Note
from forechord_training.corpora.tune import Tune


class Take(NamedTuple):
    tune: Tune
    notes: Sequence[Note]  # in beats
    pedal: Sequence[tuple[float, bool]]
    times: np.ndarray  # of each beat, and of the end

    def seconds(self, beats: Sequence[float]) -> list[float]:
        grid = np.arange(-1, len(self.times))
        return np.interp(beats, grid, [2 * self.times[0] - self.times[1], *self.times]).tolist()

    def events(self) -> list[tuple[float, int, int]]:
        """(seconds, pitch, velocity) in order; pitch -1 is the pedal."""
        rows = [(at, -1, 127 * down) for at, down in self.pedal]
        for start, end, pitch in self.notes:
            rows += [(start, pitch, 80), (max(end, start + 0.02), pitch, 0)]
        rows.sort(key=lambda row: (row[0], row[2]))
        return [(time, *row[1:]) for time, row in zip(self.seconds([row[0] for row in rows]), rows)]


def steady_times(beats: int, tempo: float) -> np.ndarray:
    return np.arange(beats + 1) * 60 / tempo


def humanised(take: Take, rng: Generator) -> Take:
    """With a player's timing, and sometimes a pedal that is changed just after each chord."""
    spread = rng.uniform(0.004, 0.02) / float(np.median(np.diff(take.times)))
    nudges = rng.normal(0, spread, len(take.notes)).clip(-0.12, 0.12)
    notes = [Note(n.start + nudge, n.end + nudge, n.pitch) for n, nudge in zip(take.notes, nudges)]
    pedal = list(take.pedal)
    if not pedal and rng.random() < 0.35:
        for change in np.flatnonzero(np.diff(take.tune.labels, prepend=-1)):
            if rng.random() < 0.92:
                lift = change + rng.uniform(-0.1, 0.2)
                pedal += [(lift, False), (lift + rng.uniform(0.1, 0.3), True)]
    return take._replace(notes=notes, pedal=pedal)
