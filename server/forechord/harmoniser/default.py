"""The default harmoniser: a key-relative, second-order HMM with a learned emission."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from forechord.errors import ForechordError
from forechord.harmoniser import hmm
from forechord.harmoniser.chain import Chain
from forechord.harmoniser.clashes import clashes
from forechord.harmoniser.melody_features import beat_contexts, beat_notes, note_weights
from forechord.harmoniser.phrases import first_times
from forechord.harmoniser.reading import Network, Reading, read
from forechord.harmoniser.slots import Harmonisation, Slot, slots_of
from forechord.theory.alphabet import LABELS, chord_of, chroma, label_of, reduction
from forechord.theory.chord import NO_CHORD, Chord
from forechord.theory.layout import Layout
from forechord.theory.score import Score

_MODULATION = -6.0
_CLASH, _FROM_A_LOCK = -25.0, -40.0  # the second is for each note by which a chord differs
_ENDING = 3.0
_CLOSING = 32  # beats
_ROUNDS, _WARMING = 10, 1.25  # of draws; the factor on the temperature from one to the next
_SUREST_CHANGE = 6  # log odds


class Weights(NamedTuple):
    """Chosen on validation tunes. Each is a say beside that of the network's chord."""

    triad: float  # its chance for all the chords on the same triad
    key: float
    chain: float  # the style's progressions; the network knows most of a genre's already
    rhythm: float  # its odds of a change
    doubt: float  # favours one too: the best path sits still where the network is unsure
    taste: float  # how much more an artist uses a chord than their genre does
    notes: float  # the same, for a melody note over a chord


WEIGHTS = Weights(triad=1.0, key=0.3, chain=0.5, rhythm=1.5, doubt=1.0, taste=1.5, notes=0.3)


class Harmoniser:
    def __init__(self, chain: Chain, genre: str, network: Network) -> None:
        self._chain, self._genre, self._network = chain, genre, network

    def harmonise(
        self,
        score: Score,
        chords_per_bar: int = 2,
        locks: Mapping[tuple[int, int], Chord] | None = None,
        count: int = 1,
        temperature: float = 0,
        seed: int = 0,
    ) -> list[Harmonisation]:
        """The best at temperature 0; otherwise up to `count` different ones, drawn at random.

        `locks` fixes the chord at (bar, beat); beat 0 is the whole bar, and bar 0 a pickup.
        """
        # Working in one key makes a transposed melody give exactly the transposed chords.
        shift = score.melody[0].pitch % 12
        moved, slots = score.transposed(-shift), slots_of(score.metres, chords_per_bar)
        locked = _locked(slots, locks or {}, score.layout)
        span = _accompanied(score, slots)
        reading, firsts = read(self._network, moved, self._genre), first_times(score, slots)
        fits = _pooled(self._fits(reading, moved, slots), firsts)
        for index, chord in locked.items():
            if chord.intervals:
                fits[index] = _FROM_A_LOCK * _apart(label_of(chord.transposed(-shift)))
        emissions = self._emissions(fits, reading, slots)[span.start : span.stop]
        emissions[-1] += _ENDING * self._endings(reading, slots[span.stop - 1])
        changes = _pooled(self._changes(reading, slots), firsts)[span.start + 1 : span.stop, 0]
        found: dict[tuple[Chord, ...], Harmonisation] = {}
        for path in self._paths(emissions, changes, count, temperature, seed):
            labels = self._chain.labels[tuple(zip(*path))].tolist()
            chords = [chord_of(label).transposed(shift) for label in labels]
            written = tuple(_written(chords, span, firsts, locked))
            found.setdefault(written, Harmonisation.over(score, slots, written))
            if len(found) == count:
                break
        return list(found.values())

    def _fits(self, reading: Reading, score: Score, slots: Sequence[Slot]) -> np.ndarray:
        """[slot, label]."""
        same_triad = reduction(25)[:, None] == reduction(25)
        same_triad &= reduction(25) > 0  # a suspension has no likeness to a diminished chord
        triads = np.log(np.exp(reading.chords) @ (same_triad | np.eye(LABELS, dtype=bool)))
        strengths = beat_contexts(score.metres)[:, :3].argmax(1)
        sung = note_weights(beat_notes(score.melody, len(strengths)), strengths)
        by_beat = reading.chords + WEIGHTS.triad * triads
        by_beat += WEIGHTS.notes * sung @ self._chain.notes.T
        return _slot_means(by_beat, slots) + _CLASH * clashes(score, slots)

    def _changes(self, reading: Reading, slots: Sequence[Slot]) -> np.ndarray:
        """[slot, 1]: how much a change of chord is favoured."""
        odds = np.diff(reading.changes)[[slot.start for slot in slots]]
        odds = odds.clip(-_SUREST_CHANGE, _SUREST_CHANGE)
        entropy = -(np.exp(reading.chords) * reading.chords).sum(1, keepdims=True)
        return WEIGHTS.rhythm * odds + WEIGHTS.doubt * _slot_means(entropy, slots)

    def _emissions(self, fits: np.ndarray, reading: Reading, slots: Sequence[Slot]) -> np.ndarray:
        """[slot, tonic, state]."""
        chain = self._chain
        tonics = _slot_means(np.logaddexp(*np.split(reading.keys, 2, 1)), slots)
        chords = fits[:, chain.labels] + WEIGHTS.taste * chain.taste
        return (chords + WEIGHTS.key * tonics[..., None]).astype(np.float32)

    def _endings(self, reading: Reading, last: Slot) -> np.ndarray:
        """[tonic, state]: the last chord is the tonic, in the mode of the closing bars."""
        keys = np.exp(reading.keys[: last.start + 1][-_CLOSING:]).mean(0)
        major, minor = np.split(keys[:, None] + 1e-9, 2)
        has_major_third = chroma()[self._chain.chords, 4] > 0
        in_mode = np.where(has_major_third, major, minor) / (major + minor)
        return np.log(self._chain.end * in_mode)

    def _paths(
        self, emissions: np.ndarray, changes: np.ndarray, count: int, temperature: float, seed: int
    ) -> Iterator[hmm.Path]:
        """The best one; or rounds of `count` draws, each warmer, in case they come out alike."""
        if not temperature:
            yield hmm.viterbi(*self._model(emissions, changes, 1))
            return
        rng = np.random.default_rng(seed)
        for attempt in range(_ROUNDS):
            warmer = temperature * _WARMING**attempt
            start, moves, scaled, modulation = self._model(emissions, changes, warmer)
            beliefs = hmm.forward(start, moves, scaled, modulation)
            for _ in range(count):
                yield hmm.sample(beliefs, moves, modulation, rng)

    def _model(
        self, emissions: np.ndarray, changes: np.ndarray, temperature: float
    ) -> tuple[np.ndarray, list[np.ndarray], np.ndarray, float]:
        """The HMM, as `hmm` takes it. `changes` is for each slot after the first."""
        chain = self._chain
        scale = 1 / temperature
        progressions = WEIGHTS.chain * np.log(chain.changes)
        is_held = np.eye(len(chain.chords), dtype=bool)

        @cache
        def move(change: float) -> np.ndarray:
            return (scale * np.where(is_held, 0, progressions + change)).astype(np.float32)

        rounded = (4 * changes).round() / 4  # so that few matrices are needed
        moves = list(map(move, rounded.tolist()))
        start = (scale * WEIGHTS.chain * np.log(chain.start)).astype(np.float32)
        return start, moves, scale * emissions, scale * _MODULATION


def _accompanied(score: Score, slots: Sequence[Slot]) -> range:
    """The slots from the first bar that has a note, a pickup aside, to that of the last note."""
    starts = [slot.start for slot in slots]
    onsets = [score.melody[0].start + 0.15, score.melody[-1].start + 0.5]
    first, last = (np.searchsorted(starts, onsets, "right") - 1).clip(0).tolist()
    bar = min(max(slots[first].bar, 1 + score.layout.pickup), slots[last].bar)
    return range([slot.bar for slot in slots].index(bar), last + 1)


def _slot_means(by_beat: np.ndarray, slots: Sequence[Slot]) -> np.ndarray:
    sums = np.add.reduceat(by_beat, [slot.start for slot in slots])
    return sums / np.array([[slot.beats] for slot in slots])


def _pooled(by_slot: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Each time that a phrase comes has a say in all of them."""
    sums = np.zeros_like(by_slot)
    np.add.at(sums, firsts, by_slot)
    return sums[firsts] / np.bincount(firsts)[firsts, None]


def _apart(label: int) -> np.ndarray:
    return np.abs(chroma() - chroma()[label]).sum(1) + (np.arange(LABELS) != label)


def _written(
    chords: Sequence[Chord], span: range, firsts: np.ndarray, locked: Mapping[int, Chord]
) -> list[Chord]:
    """A phrase has the chords of its last time, which may be the ending, and the last rings on."""
    latest = {firsts[index]: chord for index, chord in zip(span, chords) if index not in locked}
    inside = [latest.get(firsts[index], chord) for index, chord in zip(span, chords)]
    written = [*[NO_CHORD] * span.start, *inside, *inside[-1:] * (len(firsts) - span.stop)]
    return [locked.get(index, chord) for index, chord in enumerate(written)]


def _locked(
    slots: Sequence[Slot], locks: Mapping[tuple[int, int], Chord], layout: Layout
) -> dict[int, Chord]:
    locked: dict[int, Chord] = {}
    numbers = [layout.number(slot.bar - 1) for slot in slots]
    for (bar, beat), chord in sorted(locks.items()):
        inside = [index for index, number in enumerate(numbers) if number == bar]
        found = [index for index in inside if beat in (0, slots[index].position)]
        if not found:
            beats = " or ".join(str(slots[index].position) for index in inside)
            bars = f"its bars are {numbers[0]} to {numbers[-1]}"
            cause = f"chords start on beat {beats}" if beats else bars
            raise ForechordError(
                f"cannot lock bar {bar}" + f" beat {beat}" * bool(beat) + f": {cause}"
            )
        locked |= dict.fromkeys(found, chord)
    return locked
