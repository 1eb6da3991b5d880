from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from forechord.harmoniser import hmm

KEYS, STATES, STEPS, MODULATION = 2, 3, 4, -1.5


def small_case(seed):
    rng = np.random.default_rng(seed)
    return (
        rng.normal(size=STATES),
        list(rng.normal(size=(STEPS - 1, STATES, STATES))),
        rng.normal(size=(STEPS, KEYS, STATES)),
    )


def every_path(start, moves, emissions):
    paths = {}
    for path in product(product(range(KEYS), range(STATES)), repeat=len(emissions)):
        score = start[path[0][1]] + sum(emission[at] for emission, at in zip(emissions, path))
        score += sum(
            move[a[1], b[1]] + MODULATION * (a[0] != b[0])
            for move, a, b in zip(moves, path, path[1:])
        )
        paths[path] = np.exp(score)
    return paths


@pytest.mark.parametrize("seed", range(8))
def test_viterbi_agrees_with_brute_force(seed):
    paths = every_path(*small_case(seed))
    assert tuple(hmm.viterbi(*small_case(seed), MODULATION)) == max(paths, key=paths.get)


@pytest.mark.parametrize("seed", range(4))
def test_the_filter_agrees_with_brute_force_on_the_past_alone(seed):
    start, moves, emissions = small_case(seed)
    beliefs = hmm.forward(start, moves, emissions, MODULATION)
    for step, belief in zip(range(STEPS), beliefs, strict=True):
        expected = np.zeros((KEYS, STATES))
        for path, weight in every_path(start, moves, emissions[: step + 1]).items():
            expected[path[-1]] += weight
        assert belief == pytest.approx(expected / expected.sum())


def test_paths_are_drawn_in_proportion():
    case, rng = small_case(0), np.random.default_rng(0)
    paths, beliefs = every_path(*case), hmm.forward(*case, MODULATION)
    drawn = Counter(tuple(hmm.sample(beliefs, case[1], MODULATION, rng)) for _ in range(3000))
    # No one path is likely enough to tell by, so each step's moves are counted.
    errors, total = np.zeros((STEPS - 1, KEYS, STATES, KEYS, STATES)), sum(paths.values())
    for path, weight in paths.items():
        for step, (before, after) in enumerate(pairwise(path)):
            errors[step, *before, *after] += drawn[path] / 3000 - weight / total
    assert np.abs(errors).max() < 0.025
