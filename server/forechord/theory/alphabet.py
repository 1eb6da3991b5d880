"""The paper's three alphabets.

A *label* is an index into the largest: 0 is no-chord, and the rest are 1 + 12 * quality + root.
Qualities are ordered so that each smaller alphabet is the start of the larger, and a label
means the same chord in all three.
"""

from functools import cache, lru_cache

import numpy as np

from forechord.theory.chord import NO_CHORD, ROOT_NAMES, Chord
from forechord.theory.symbols import parse_chord

QUALITIES = {
    "maj": (0, 4, 7),
    "min": (0, 3, 7),
    "dim": (0, 3, 6),
    "maj7": (0, 4, 7, 11),
    "min7": (0, 3, 7, 10),
    "7": (0, 4, 7, 10),
    "dim7": (0, 3, 6, 9),
    "aug": (0, 4, 8),
    "maj6": (0, 4, 7, 9),
    "min6": (0, 3, 7, 9),
    "minmaj7": (0, 3, 7, 11),
    "hdim7": (0, 3, 6, 10),
    "sus2": (0, 2, 7),
    "sus4": (0, 5, 7),
}
QUALITY_NAMES = tuple(QUALITIES)
ALPHABETS = (25, 85, 169)
LABELS = 169
N = 0
HORIZON = 8

_TRIADS = (
    dict.fromkeys(("maj7", "7", "maj6"), "maj")
    | dict.fromkeys(("min7", "min6", "minmaj7"), "min")
    | dict.fromkeys(("dim7", "hdim7"), "dim")
)

ROOT = np.concatenate([[0], np.arange(LABELS - 1) % 12])
QUALITY = np.concatenate([[len(QUALITIES)], np.arange(LABELS - 1) // 12])
TRANSPOSED = np.where(np.arange(LABELS) > 0, 1 + 12 * QUALITY + (ROOT + np.c_[:12]) % 12, N)
"""`TRANSPOSED[semitones, label]`."""


def label(root: int, quality: str) -> int:
    return 1 + 12 * QUALITY_NAMES.index(quality) + root % 12


def chord_of(index: int) -> Chord:
    if index == N:
        return NO_CHORD
    quality, root = divmod(index - 1, 12)
    return Chord(root, frozenset(QUALITIES[QUALITY_NAMES[quality]]))


def label_of(chord: Chord) -> int:
    """Reduce a chord to the 169 by its pitches. The bass plays no part."""
    quality = _quality(chord.intervals)
    return label(chord.root, quality) if quality else N


@lru_cache(maxsize=4096)
def parse_label(symbol: str) -> int:
    return label_of(parse_chord(symbol))


def _quality(tones: frozenset[int]) -> str | None:
    def first(*options: tuple[int, str], otherwise: str | None) -> str | None:
        return next((name for tone, name in options if tone in tones), otherwise)

    if 4 in tones:
        # The seventh carries the function, so it outranks an altered fifth.
        triad = "aug" if 8 in tones and 7 not in tones else "maj"
        return first((10, "7"), (11, "maj7"), (9, "maj6"), otherwise=triad)
    if 3 in tones:
        if 6 in tones and 7 not in tones:
            return first((10, "hdim7"), (9, "dim7"), otherwise="dim")
        return first((10, "min7"), (11, "minmaj7"), (9, "min6"), otherwise="min")
    # A power chord is harmony, not a rest: it takes the commoner third.
    return first((5, "sus4"), (17, "sus4"), (2, "sus2"), (14, "sus2"), (7, "maj"), otherwise=None)


@cache
def reduction(size: int) -> np.ndarray:
    """Each label's label in an alphabet: itself, else its triad, else no-chord."""
    table = np.arange(LABELS)
    for index in range(size, LABELS):
        quality = QUALITY_NAMES[QUALITY[index]]
        triad = label(ROOT[index], _TRIADS.get(quality, quality))
        table[index] = triad if triad < size else N
    return table


@cache
def reduction_matrix(size: int) -> np.ndarray:
    """Multiplies a distribution over the 169 into one over an alphabet."""
    return np.eye(size, dtype=np.float32)[reduction(size)]


@cache
def chroma() -> np.ndarray:
    """One row of twelve pitch-class flags for each label."""
    table = np.zeros((LABELS, 12), np.float32)
    for quality, intervals in enumerate(QUALITIES.values()):
        for step in intervals:
            table[1 + 12 * quality + np.arange(12), (np.arange(12) + step) % 12] = 1
    return table


HARTE = ("N", *(f"{root}:{quality}" for quality in QUALITIES for root in ROOT_NAMES))
