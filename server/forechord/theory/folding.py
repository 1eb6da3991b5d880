"""From several choruses as they were played to one as it would be written."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from forechord.theory.alphabet import TRANSPOSED, N

Bar = tuple[int, ...]
_SHORTEST, _LONGEST = 4, 160  # bars in a form
_MOST_DISAGREEMENT = 0.45


def fold(played: Sequence[Bar]) -> tuple[list[Bar], float]:
    """One chorus, and how many were played. Playing that never comes round is given whole."""
    sounding = [index for index, bar in enumerate(played) if any(bar)]
    bars = list(played[sounding[0] : sounding[-1] + 1]) if sounding else []
    if len(bars) < 2 * _SHORTEST:
        return bars, 1
    width = Counter(map(len, bars)).most_common(1)[0][0]
    grid = np.array([(bar + bar[-1:] * width)[:width] for bar in bars])
    lengths = range(_SHORTEST, min(len(bars) // 2, _LONGEST) + 1)
    costs = {n: _disagreement(_in_first_key(grid, n), n).mean() for n in lengths}
    best = min(costs, key=costs.__getitem__)
    if costs[best] > _MOST_DISAGREEMENT:
        return bars, 1
    length = next(n for n in costs if best % n == 0 and _as_good(grid, n, best, costs))
    grid = _in_first_key(grid, length)
    intro = _intro(grid, length)
    chorus = _voted(grid[intro:], length)
    sizes = [len(bar) for bar in bars[intro : intro + length]]
    written = [(tuple(row) + (row[-1],) * size)[:size] for row, size in zip(chorus.tolist(), sizes)]
    return written, (len(bars) - intro) / length


def _disagreement(grid: np.ndarray, length: int) -> np.ndarray:
    return (grid[length:] != grid[:-length]).mean(1)


def _in_first_key(grid: np.ndarray, length: int) -> np.ndarray:
    """With any chorus that was plainly in another key moved back."""
    choruses = [grid[:length]]
    for start in range(length, len(grid), length):
        moved = TRANSPOSED[:, grid[start : start + length]]
        fits = (moved == grid[: moved.shape[1]]).mean((1, 2))
        plainly = length >= 12 and fits.max() > max(0.7, fits[0] + 0.4)
        choruses.append(moved[fits.argmax() if plainly else 0])
    return np.concatenate(choruses)


def _as_good(grid: np.ndarray, length: int, best: int, costs: dict[int, float]) -> bool:
    """Whether the best length is only this one repeated, and not halves that end differently."""
    if len(grid) < 3 * best:
        return costs[length] <= 1.5 * costs[best]
    chorus = _voted(_in_first_key(grid, best), best)
    return bool((chorus == np.tile(chorus[:length], (best // length, 1))).all())


def _intro(grid: np.ndarray, length: int) -> int:
    """Opening bars that never come again."""
    lone = _disagreement(grid, length) > 0.5
    if len(grid) > 2 * length + 1:
        twice = _disagreement(grid, 2 * length) > 0.5
        lone[: len(twice)] &= twice
    bars = int(np.argmin(lone))
    return bars if bars >= 2 and len(grid) - bars >= 2 * length and len(grid) % length else 0


def _voted(grid: np.ndarray, length: int) -> np.ndarray:
    """Each beat's commonest chord; a tie goes to the chord that the tune uses most."""
    overall = Counter(grid.ravel().tolist())

    def winner(votes: list[int]) -> int:
        return max(votes, key=lambda label: (label != N, votes.count(label), overall[label]))

    return np.array(
        [[winner(votes) for votes in grid[bar::length].T.tolist()] for bar in range(length)]
    )
