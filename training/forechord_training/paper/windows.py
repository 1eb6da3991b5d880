"""The paper's task: eight beats in, the next eight out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forechord.errors import ForechordError
from forechord.theory.alphabet import HORIZON, reduction
from forechord_training.corpora.tune import Tune


class Windows(NamedTuple):
    past: np.ndarray  # [window, beat]
    future: np.ndarray
    position: np.ndarray  # of the last beat heard
    heard: np.ndarray  # beats of the tune so far

    def take(self, chosen: np.ndarray) -> "Windows":
        return Windows(*(column[chosen] for column in self))


def scorable(tunes: Sequence[Tune]) -> list[Tune]:
    if found := [tune for tune in tunes if len(tune) > HORIZON]:
        return found
    raise ForechordError("too few tunes to fill the training, validation and test parts")


def windows_of(tunes: Sequence[Tune], alphabet: int) -> Windows:
    """Every beat with eight more after it. Seven no-chords pad the front of each tune."""
    parts = []
    for tune in scorable(tunes):
        padded = np.pad(reduction(alphabet)[tune.labels], (HORIZON - 1, 0))
        past, future = np.split(sliding_window_view(padded, 2 * HORIZON), 2, 1)
        parts.append((past, future, tune.positions[: len(past)], np.arange(1, len(past) + 1)))
    return Windows(*map(np.concatenate, zip(*parts)))
