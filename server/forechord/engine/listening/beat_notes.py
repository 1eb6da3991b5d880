"""A beat as the keyboard's network is given it. Training uses the same description."""

from math import log2

import numpy as np

from forechord.theory.bars import middle_of_bar

EARLY = 0.1  # of a beat: a note this far ahead of the beat is on it
CLOSE = 1 - EARLY
PUSHED = -0.58  # a note struck after this, and so on the "and" before, belongs to the beat
HINDSIGHT = 7  # beats before the current one that are read again; more adds nothing
MOST_NOTES = 24  # the latest of a beat's notes; only a pedalled run has more
COLUMNS = ("pitch", "velocity", "bass", "onset", "lifted", "ended")
PITCH, VELOCITY, BASS, ONSET, LIFTED, ENDED = range(len(COLUMNS))
CONTEXT = 6
PHASE = 0  # of the context
_FAR = 16  # beats: any time further off is the same to the network


def beat_table(notes: np.ndarray, start: float, period: float) -> np.ndarray:
    """The beat's own rows of [note, column], in order of onset, with their times in beats.

    It always has MOST_NOTES rows; the spare ones have no velocity.
    """
    table = np.zeros((MOST_NOTES, len(COLUMNS)), np.float32)
    times = ((notes[:, ONSET:] - start) / period).clip(-_FAR, _FAR)
    onset, _, ended = times.T
    rows = np.flatnonzero((onset <= CLOSE) & ((ended > 0) | (onset >= PUSHED)))[-MOST_NOTES:]
    table[: len(rows), :ONSET] = notes[rows, :ONSET]
    table[: len(rows), ONSET:] = times[rows]
    return table


def beat_context(phase: float, period: float, position: int, metre: int) -> np.ndarray:
    """`phase` is how much of the beat has been heard."""
    middle = metre > 3 and position == middle_of_bar(metre)
    tempo = min(max(log2(2 * period) / 2, -1), 1)
    values = (min(phase, CLOSE), tempo, position == 1, middle, position == metre, metre == 3)
    return np.array(values, np.float32)
