"""The default HMM as a forward filter, run in onnxruntime a beat at a time."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from forechord.harmoniser.melody_features import beat_context, genre_code

if TYPE_CHECKING:
    from forechord.harmoniser.chain import Chain

MODULATION = 2e-4  # the chance, each beat, of a move to each other key


class Weights(NamedTuple):
    """Chosen on validation tunes."""

    carried: float  # the network's say in the filter; neighbouring beats share their evidence
    trust: float  # the filter's say in the reading, beside the network's


WEIGHTS = Weights(carried=0.3, trust=0.15)


class Belief(NamedTuple):
    memory: np.ndarray  # the network's
    states: np.ndarray  # [tonic, state]
    chords: np.ndarray  # [label], for this beat
    following: np.ndarray  # for the next


class MelodyFilter:
    def __init__(
        self,
        chain: "Chain",
        genre: str | None,
        network: Callable[..., Sequence[np.ndarray]],
        memory_shape: Sequence[int],
    ) -> None:
        """With no `genre`, the network tells it from the melody."""
        self._network = network
        tables = (chain.changes, chain.restless, chain.taste, np.array(WEIGHTS))
        self._style = [
            genre_code(genre),
            chain.labels.astype(np.int64),
            *(table.astype(np.float32) for table in tables),
        ]
        states = np.tile(chain.start / chain.start.sum() / 12, (12, 1)).astype(np.float32)
        self.blank = Belief(np.zeros(memory_shape, np.float32), states, np.zeros(0), np.zeros(0))

    def step(self, last: Belief, row: np.ndarray, position: int, metre: int) -> Belief:
        heard = (row, beat_context(position, metre), last.memory, last.states)
        *belief, _ = self._network(*heard, *self._style)
        return Belief(*belief)
