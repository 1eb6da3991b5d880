"""The paper's harmoniser: counted matrices over absolute chords, nearest neighbours, Viterbi."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np

from forechord.errors import ForechordError
from forechord.harmoniser import hmm
from forechord.harmoniser.cremo_features import Harmony, Melody, from_bits, to_bits
from forechord.harmoniser.slots import Harmonisation, slots_of
from forechord.theory.score import Score

_UNSEEN = 1e-12  # so that Viterbi always has a path
_ONES = np.array([bits.bit_count() for bits in range(1 << 12)])


class Options(NamedTuple):
    chords_per_bar: int = 2
    half_bar: bool = False  # the window; otherwise a whole bar
    quantise: int = 8


ALL_OPTIONS = [Options(*values) for values in product((1, 2), (False, True), (4, 8))]


class Counts(NamedTuple):
    """Rows that end in a count. A harmony is its bass, then twelve bits of intervals."""

    transitions: np.ndarray  # chords a bar, harmony, next harmony
    emissions: np.ndarray  # index of the options, harmony, melody bits


def _code(harmony: Harmony) -> int:
    return harmony.bass << 12 | to_bits(harmony.above)


def harmony_of(code: int) -> Harmony:
    return Harmony(code >> 12, from_bits(code))


def observations(score: Score) -> Iterator[tuple[str, tuple[int, int, int]]]:
    """What a lead sheet adds to each table. A chord shorter than the output's is disregarded."""
    lines, melody = (
        list(accumulate(score.metres, initial=0)),
        Melody(score.melody, score.beat_length),
    )
    ends = [start for start, _ in score.chords[1:]] + [lines[-1]]
    previous: dict[int, int] = {}
    for (start, chord), end in zip(score.chords, ends):
        metre = score.metres[min(bisect_right(lines, start), len(score.metres)) - 1]
        code = _code(Harmony.of(chord))
        for per_bar in (1, 2):
            if not chord.intervals or end - start < metre / per_bar - 0.01:
                continue
            if per_bar in previous:
                yield "transitions", (per_bar, previous[per_bar], code)
            previous[per_bar] = code
            for index, options in enumerate(ALL_OPTIONS):
                if options.chords_per_bar == per_bar:
                    feature = melody.feature(
                        start, metre / (1 + options.half_bar), options.quantise
                    )
                    yield "emissions", (index, code, to_bits(feature))


def harmonise(
    score: Score, counts: Counts, options: Options, features: bool, seed: int
) -> Harmonisation:
    heard = counts.emissions[counts.emissions[:, 0] == ALL_OPTIONS.index(options)]
    moved = counts.transitions[counts.transitions[:, 0] == options.chords_per_bar]
    if not len(heard):
        raise ForechordError("the style has no chords that long; try --chords-per-bar 2")
    raw = np.unique(heard[:, 1])
    moved = moved[np.isin(moved[:, 1:3], raw).all(1)]  # a style made by other means may have more
    kinds = [
        harmony_of(code).simplified() if features else harmony_of(code) for code in raw.tolist()
    ]
    codes, state_of = np.unique([_code(kind) for kind in kinds], return_inverse=True)
    known, symbol = np.unique(heard[:, 2], return_inverse=True)

    def states(column: np.ndarray) -> np.ndarray:
        return state_of[raw.searchsorted(column)]

    emission, transition = np.zeros((len(codes), len(known))), np.zeros((len(codes), len(codes)))
    np.add.at(emission, (states(heard[:, 1]), symbol), heard[:, 3])
    np.add.at(transition, (states(moved[:, 1]), states(moved[:, 2])), moved[:, 3])

    rng, melody = np.random.default_rng(seed), Melody(score.melody, score.beat_length)
    slots, neighbours = slots_of(score.metres, options.chords_per_bar), []
    for slot in slots:
        feature = melody.feature(slot.start, slot.metre / (1 + options.half_bar), options.quantise)
        distances = _ONES[known ^ to_bits(feature)]
        neighbours.append(rng.choice(np.flatnonzero(distances == distances.min())))
    start, moves = _logs(emission.sum(1)), [_logs(transition)] * (len(slots) - 1)
    path = hmm.viterbi(start, moves, _logs(emission).T[neighbours][:, None])
    chords = [harmony_of(int(codes[state])).chord() for _, state in path]
    return Harmonisation.over(score, slots, chords)


def _logs(counts: np.ndarray) -> np.ndarray:
    return np.log(counts / np.maximum(counts.sum(-1, keepdims=True), 1) + _UNSEEN)
