"""The paper's 9-gram: interpolated, modified Kneser-Ney, decoded with a beam."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from forechord.theory.alphabet import HORIZON

START = b"\xff"


class KneserNey:
    """A sequence is `bytes`, a label a byte."""

    def __init__(
        self, tunes: Iterable[bytes], alphabet: int, order: int = 9, discount: float | None = None
    ) -> None:
        self.alphabet, self.order = alphabet, order
        counts: list[Counter[bytes]] = [Counter() for _ in range(order + 1)]
        for tune in tunes:
            text = START + tune
            for end in range(2, len(text) + 1):
                gram = text[max(end - order, 0) : end]
                counts[len(gram)][gram] += 1
        # A shorter gram counts the different chords that precede it, not its occurrences.
        for length in range(order, 1, -1):
            counts[length - 1].update(gram[1:] for gram in counts[length])
        self._followers: defaultdict[bytes, dict[int, int]] = defaultdict(dict)
        for grams in counts:
            for gram, count in grams.items():
                self._followers[gram[:-1]][gram[-1]] = count
        self._discounts = [
            np.full(3, discount) if discount else _estimated_discounts(grams)
            for grams in counts[1:]
        ]
        self.next_chord = lru_cache(maxsize=200_000)(self._next_chord)

    def _next_chord(self, context: bytes) -> np.ndarray:
        lower = (
            self.next_chord(context[1:]) if context else np.full(self.alphabet, 1 / self.alphabet)
        )
        if not (followers := self._followers.get(context)):
            return lower
        counts = np.array(list(followers.values()))
        discounts = self._discounts[len(context)][counts.clip(max=3) - 1]
        mass = lower * discounts.sum()
        mass[list(followers)] += counts - discounts
        return mass / counts.sum()

    def forecast(self, past: bytes, beam: int = 100) -> np.ndarray:
        """[step, label]. Each step is summed before the beam is pruned, so no chord gets zero."""
        paths, weights, steps = [past[1 - self.order :]], np.ones(1), []
        for _ in range(HORIZON):
            extended = weights[:, None] * np.array([self.next_chord(path) for path in paths])
            steps.append(extended.sum(0) / extended.sum())
            flat = extended.ravel()
            kept = np.argpartition(-flat, min(beam, len(flat) - 1))[:beam]
            pairs = (divmod(index, self.alphabet) for index in kept.tolist())
            paths = [(paths[path] + bytes([label]))[1 - self.order :] for path, label in pairs]
            weights = flat[kept]
        return np.array(steps)


def _estimated_discounts(grams: Counter[bytes]) -> np.ndarray:
    """Chen and Goodman's discounts for grams seen once, twice, and more often."""
    seen = Counter(grams.values())
    n = np.array([seen[times] for times in (1, 2, 3, 4)]).clip(1)
    times = np.arange(1, 4)
    return (times - (times + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]).clip(0.1, times)
