"""A chord as written: a root, intervals above it, and a bass."""

from typing import NamedTuple

ROOT_NAMES = ("C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B")
LETTERS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


class Chord(NamedTuple):
    """Intervals are semitones, and keep their octave: a sharp ninth (15) is no minor third (3)."""

    root: int
    intervals: frozenset[int]
    bass: int = 0  # semitones above the root

    @property
    def pitch_classes(self) -> frozenset[int]:
        if not self.intervals:
            return frozenset()
        return frozenset((self.root + step) % 12 for step in (*self.intervals, self.bass))

    def transposed(self, semitones: int) -> "Chord":
        return self._replace(root=(self.root + semitones) % 12) if self.intervals else self


NO_CHORD = Chord(0, frozenset())


def pitch_class(name: str) -> int:
    """The pitch class of a letter followed by any number of `#` and `b`."""
    return (LETTERS[name[0].upper()] + name.count("#", 1) - name.count("b", 1)) % 12


def degree_semitones(degree: int, alteration: int = 0) -> int:
    octave, step = divmod(degree - 1, 7)
    return 12 * octave + (0, 2, 4, 5, 7, 9, 11)[step] + alteration
