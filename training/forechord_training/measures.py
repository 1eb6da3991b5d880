"""How good a forecast is: the paper's measures, and some that matter on stage."""

from collections import defaultdict

import numpy as np

from forechord.theory.alphabet import HORIZON, chroma

_BINS = 15


class Calibration:
    """Expected calibration error, over bins of equal width."""

    def __init__(self) -> None:
        self._gaps, self._count = np.zeros(_BINS), 0

    def add(self, confidence: np.ndarray, right: np.ndarray) -> None:
        bins = (confidence.ravel() * _BINS).astype(int).clip(0, _BINS - 1)
        self._gaps += np.bincount(bins, (confidence - right).ravel(), _BINS)
        self._count += confidence.size

    @property
    def error(self) -> float:
        return float(np.abs(self._gaps).sum() / max(self._count, 1))


class Means:
    """Named means, gathered in pieces."""

    def __init__(self) -> None:
        self._sums: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))

    def add(self, name: str, values: np.ndarray) -> None:
        self._sums[name] += (np.sum(values), np.size(values))

    def result(self) -> dict[str, float]:
        return {name: float(total / count) for name, (total, count) in self._sums.items() if count}


def add_forecasts(
    means: Means, chances: np.ndarray, last: np.ndarray, future: np.ndarray, position: np.ndarray
) -> np.ndarray:
    """Score chances [window, step, label] against the future; returns which guesses were right."""
    notes = chroma()[: chances.shape[-1]]
    distance = np.sqrt(((notes[:, None] - notes) ** 2).sum(-1))
    guess = chances.argmax(-1)
    right = guess == future
    given = np.take_along_axis(chances, future[..., None], -1)
    means.add("accuracy", 100 * right)
    means.add("nats", -np.log(given.clip(1e-12)))
    # Chords that are given the same chance share their places.
    means.add("rank", (chances > given).sum(-1) + (1 + (chances == given).sum(-1)) / 2)
    means.add("probabilistic", (chances * distance[future]).sum(-1))
    means.add("binary", distance[guess, future])
    means.add("changes", 100 * right[future != np.hstack([last[:, None], future[:, :-1]])])
    for step in range(HORIZON):
        means.add(f"step {step + 1}", 100 * right[:, step])
        for beat in range(1, 5):
            means.add(f"beat {beat} step {step + 1}", 100 * right[position == beat, step])
    return right
