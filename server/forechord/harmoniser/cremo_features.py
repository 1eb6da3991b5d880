"""The harmonic and melodic features of Borrel-Jensen and Danielsen's Cremo."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from forechord.theory.chord import Chord
from forechord.theory.score import Note
from forechord.theory.voicings import chord_from_notes

NON_DOMINANT = frozenset({3, 4, 6, 8, 10, 11})
DOMINANT = frozenset({1, 4, 8, 10})
# Tables II and IV: each set, and the chord that it stands for (root above the bass, intervals).
THIRDLESS = {
    frozenset({2, 5, 10}): (10, (0, 4, 7)),
    frozenset({3, 8}): (8, (0, 4, 7)),
    frozenset({2, 7, 11}): (7, (0, 4, 7)),
    frozenset({6, 10}): (6, (0, 4, 7)),
    frozenset({5, 9}): (5, (0, 4, 7)),
    frozenset({2, 6, 9}): (2, (0, 4, 7)),
    frozenset({1, 5, 8}): (1, (0, 4, 7)),
    frozenset({5, 7}): (0, (0, 5, 7)),
    frozenset({5, 10}): (0, (0, 5, 7, 10)),
    frozenset({2, 7}): (0, (0, 2, 7)),
    frozenset({2, 10}): (0, (0, 2, 7, 10)),
    frozenset({7}): (0, (0, 7)),
}


class Harmony(NamedTuple):
    bass: int
    above: frozenset[int]  # semitones from the bass, 1 to 11

    @classmethod
    def of(cls, chord: Chord) -> "Harmony":
        bass = (chord.root + chord.bass) % 12
        return cls(bass, frozenset((pitch - bass) % 12 for pitch in chord.pitch_classes) - {0})

    def simplified(self) -> "Harmony":
        return Harmony(self.bass, simplify(self.above))

    def chord(self) -> Chord:
        if self.above in THIRDLESS:
            root, intervals = THIRDLESS[self.above]
            return Chord((self.bass + root) % 12, frozenset(intervals), -root % 12)
        implied_fifth = {7} if self.above & {3, 4} and not self.above & {6, 8} else set()
        return chord_from_notes({self.bass + step for step in {0, *self.above, *implied_fifth}})


def simplify(above: frozenset[int]) -> frozenset[int]:
    if above & {3, 4}:
        return above & (DOMINANT if {4, 10} <= above else NON_DOMINANT)
    return min(THIRDLESS, key=lambda known: (distance(known, above), 10 not in known))


def distance(first: frozenset[int], second: frozenset[int]) -> int:
    return len(first ^ second)


class Melody:
    def __init__(self, notes: Sequence[Note], beat_length: float = 1) -> None:
        self._notes, self._starts = notes, [note.start for note in notes]
        self._beat_length = beat_length

    def feature(self, start: float, beats: float, quantise: int) -> frozenset[int]:
        """The pitch classes sounding on each quarter (4) or eighth (8) of a window."""
        step = 4 / quantise / self._beat_length
        found = set()
        for index in range(max(round(beats / step), 1)):
            time = start + index * step + 0.06  # a little late, so that played notes have landed
            at = bisect_right(self._starts, time) - 1
            if at >= 0 and self._notes[at].end > time:
                found.add(self._notes[at].pitch % 12)
        return frozenset(found)


def to_bits(pitch_classes: frozenset[int]) -> int:
    return sum(1 << pitch for pitch in pitch_classes)


def from_bits(bits: int) -> frozenset[int]:
    return frozenset(pitch for pitch in range(12) if bits >> pitch & 1)
