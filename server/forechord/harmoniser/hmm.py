"""Decoding of hidden Markov models, in log probabilities.

States are [key, state]. A step moves within a key by that step's matrix, and to another key,
keeping its place in the matrix, at the fixed cost `modulation`.
"""

from collections.abc import Callable, Sequence

import numpy as np

IMPOSSIBLE = -1e9
Path = list[tuple[int, int]]


def viterbi(
    start: np.ndarray,
    moves: Sequence[np.ndarray],
    emissions: np.ndarray,
    modulation: float = IMPOSSIBLE,
) -> Path:
    """`moves[t]` is [from, to] between steps t and t + 1; `emissions` is [step, key, state]."""
    scores = [start + emissions[0]]
    for move, emission in zip(moves, emissions[1:]):
        before = np.maximum(scores[-1], scores[-1].max(0) + modulation)
        best = (before[:, :, None] + move).max(1) + emission
        scores.append(best - best.max())
    return _traced(scores, moves, modulation, np.argmax)


def forward(
    start: np.ndarray,
    moves: Sequence[np.ndarray],
    emissions: np.ndarray,
    modulation: float = IMPOSSIBLE,
) -> list[np.ndarray]:
    """The probability of each state given the steps up to it, and none after."""
    beliefs: list[np.ndarray] = []
    chances = {id(move): np.exp(move.astype(float)) for move in {id(m): m for m in moves}.values()}
    for step, emission in enumerate(emissions):
        if step:
            before = beliefs[-1] + np.exp(modulation) * (beliefs[-1].sum(0) - beliefs[-1])
            prior = np.log(before @ chances[id(moves[step - 1])] + 1e-300)
        scores = (prior if step else start) + emission.astype(float)
        belief = np.exp(scores - scores.max())
        beliefs.append(belief / belief.sum())
    return beliefs


def sample(
    beliefs: Sequence[np.ndarray],
    moves: Sequence[np.ndarray],
    modulation: float,
    rng: "np.random.Generator",
) -> Path:
    """One path, drawn in proportion to its probability, from the result of `forward`."""
    scores = [np.log(belief + 1e-300) for belief in beliefs]
    return _traced(scores, moves, modulation, lambda s: np.argmax(s + rng.gumbel(size=s.shape)))


def _traced(
    scores: Sequence[np.ndarray], moves: Sequence[np.ndarray], modulation: float, choose: Callable
) -> Path:
    keys, states = scores[0].shape
    path = [divmod(int(choose(scores[-1])), states)]
    for score, move in zip(scores[-2::-1], moves[::-1]):
        key, state = path[-1]
        leaving = np.where(np.arange(keys) == key, 0, modulation)[:, None]
        path.append(divmod(int(choose(score + move[:, state] + leaving)), states))
    return path[::-1]
