"""The default HMM as a forward filter, run in onnxruntime a beat at a time."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from forechord.harmoniser.melody_features import (
    GENRES,
    LIVE_FEATURES,
    contexts,
    live_features,
    note_weights,
)

if TYPE_CHECKING:
    from forechord.harmoniser.chain import Chain

MODULATION = 2e-4  # the chance, each beat, of a move to each other key


class Weights(NamedTuple):
    """Chosen on validation tunes."""

    carried: float  # the network's say in what is carried forward; neighbouring beats share notes
    present: float  # its further say in this beat's reading
    rarity: float
    counted: float


WEIGHTS = Weights(carried=0.15, present=0.5, rarity=0.5, counted=0.1)


class Belief(NamedTuple):
    features: np.ndarray
    states: np.ndarray  # [tonic, state]
    chords: np.ndarray  # [label], for this beat
    following: np.ndarray  # [strength, label], for the next


class MelodyFilter:
    def __init__(
        self,
        chain: "Chain",
        genre: str,
        network: Callable[..., Sequence[np.ndarray]],
        weights: Weights = WEIGHTS,
    ) -> None:
        self._network, self._genre = network, GENRES.index(genre)
        tables = (
            chain.changes,
            chain.restless,
            np.log(chain.usual),
            chain.notes,
            np.array(weights),
        )
        self._tables = [
            chain.labels.astype(np.int64),
            *(table.astype(np.float32) for table in tables),
        ]
        states = np.tile(chain.start / chain.start.sum() / 12, (12, 1)).astype(np.float32)
        self.blank = Belief(
            np.zeros((12, LIVE_FEATURES), np.float32), states, np.zeros(0), np.zeros(0)
        )

    def step(self, last: Belief, row: np.ndarray, beat_strength: int) -> Belief:
        features = live_features(last.features, row, beat_strength)
        heard = (features, contexts(beat_strength, self._genre), note_weights(row, beat_strength))
        states, chords, following, _ = self._network(*heard, last.states, *self._tables)
        return Belief(features, states, chords, following)
