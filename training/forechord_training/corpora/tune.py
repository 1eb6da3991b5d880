"""A tune as the forecasters learn it: one chord label a beat."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Tune:
    title: str
    corpus: str
    labels: np.ndarray
    positions: np.ndarray  # from 1
    metres: np.ndarray
    keys: tuple[int, ...] = ()  # those that the source allows: tonic, plus 12 if minor

    def __len__(self) -> int:
        return len(self.labels)

    @classmethod
    def from_bars(
        cls, title: str, corpus: str, bars: Iterable[Sequence[int]], keys: tuple[int, ...] = ()
    ) -> "Tune":
        rows = [(label, beat, len(bar)) for bar in bars for beat, label in enumerate(bar, 1)]
        labels, positions, metres = np.array(rows, dtype=np.int64).reshape(-1, 3).T
        return cls(title, corpus, labels, positions, metres, keys)

    def excerpt(self, start: int, beats: int) -> "Tune":
        part = slice(start, start + beats)
        columns = (self.labels[part], self.positions[part], self.metres[part])
        return Tune(self.title, self.corpus, *columns, self.keys)
