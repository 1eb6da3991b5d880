"""Between chords and the notes that a hand plays."""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import product

from forechord.theory.alphabet import LABELS, QUALITY, QUALITY_NAMES, ROOT, N, chord_of, label_of
from forechord.theory.chord import NO_CHORD, Chord

# Plain chords that the alphabet has no name for: in any position, and in root position only.
_NINTHS: dict[tuple[int, ...], str] = {
    (0, 2, 4, 7, 10): "7",
    (0, 1, 4, 7, 10): "7",
    (0, 2, 4, 7, 11): "maj7",
    (0, 2, 3, 7, 10): "min7",
}
_OVER_THE_ROOT = {
    (0, 5, 7, 10): "sus4",
    (0, 2, 5, 7, 10): "sus4",
    (0, 2, 4, 7): "maj",
    (0, 2, 3, 7): "min",
    (0, 2, 4, 7, 9): "maj6",
}
# Where the notes fit two names and the bass is the root of neither, the commoner wins.
_COMMONEST_FIRST = ("maj", "min", "7", "min7", "maj7", "hdim7", "sus4")


@cache
def _by_pitch_classes() -> dict[frozenset[int], tuple[int, ...]]:
    common = {QUALITY_NAMES.index(name) for name in _COMMONEST_FIRST}
    table: dict[frozenset[int], tuple[int, ...]] = {}
    for label in sorted(range(1, LABELS), key=lambda label: QUALITY[label] not in common):
        notes = chord_of(label).pitch_classes
        table[notes] = (*table.get(notes, ()), label)
    return table


def exact_labels(pitches: Collection[int]) -> tuple[int, ...]:
    """The chords made of just these notes; only the one rooted on the lowest, if there is one."""
    labels = _by_pitch_classes().get(frozenset(pitch % 12 for pitch in pitches), ())
    return tuple(label for label in labels if ROOT[label] == min(pitches) % 12) or labels


def plain_labels(pitches: Collection[int]) -> tuple[int, ...]:
    """The names of a chord that has all its own notes, however they are spread; or none."""
    if exact := exact_labels(pitches):
        return exact
    lowest = min(pitches)
    for root in sorted({pitch % 12 for pitch in pitches}, key=lambda root: root != lowest % 12):
        steps = tuple(sorted({(pitch - root) % 12 for pitch in pitches}))
        if quality := (_NINTHS | _OVER_THE_ROOT if root == lowest % 12 else _NINTHS).get(steps):
            return (1 + 12 * QUALITY_NAMES.index(quality) + root,)
    return ()


def name_notes(pitches: Collection[int]) -> int:
    """The best label for notes given with no context. A fifth may be missing, and colours added."""
    if exact := exact_labels(pitches):
        return exact[0]
    classes = {pitch % 12 for pitch in pitches}
    if len(classes) < 2:
        return N

    def fit(root: int) -> tuple[float, int]:
        steps = {(pitch - root) % 12 for pitch in classes}
        label = label_of(Chord(root, frozenset(steps)))
        if label == N:
            return -100, N
        wanted = chord_of(label).intervals
        score = len(steps & wanted) - 0.4 * len(steps - wanted) + 0.5 * bool(wanted & {3, 4})
        score -= sum(0.2 if step == 7 else 1 for step in wanted - steps)
        return score + 1.5 * (root == min(pitches) % 12), label

    return max(map(fit, sorted(classes)))[1]


def chord_from_notes(pitches: Collection[int]) -> Chord:
    """Every note kept, under the best root, with the lowest as the bass."""
    label = name_notes(pitches)
    if label == N:
        return NO_CHORD
    root = int(ROOT[label])
    return Chord(root, frozenset((p - root) % 12 for p in pitches), (min(pitches) - root) % 12)


def close_voicing(label: int) -> list[int]:
    """Root position, from the octave below middle C."""
    chord = chord_of(label)
    return [48 + chord.root + step for step in sorted(chord.intervals)]


@lru_cache(maxsize=4096)
def smooth_voicing(
    chord: Chord, previous: Sequence[int] = (), pull: float = 0.15
) -> tuple[int, ...]:
    """A bass note, and above it the inversion nearest the previous voicing.

    `pull` is the semitones of movement that each one nearer the middle of the keyboard is worth.
    """
    if not chord.intervals:
        return ()
    upper = previous[1:] or (57, 60, 64, 67)
    classes = sorted({(chord.root + step) % 12 for step in chord.intervals})
    options = product(*([p for p in range(53, 75) if p % 12 == pitch] for pitch in classes))

    def motion(notes: tuple[int, ...]) -> float:
        steps = sum(min(abs(note - old) for old in upper) for note in notes)
        if len(notes) == len(upper):
            steps = sum(abs(note - old) for note, old in zip(sorted(notes), upper))
        return steps + pull * abs(sum(notes) / len(notes) - 62) + 0.2 * (max(notes) - min(notes))

    return (36 + (chord.root + chord.bass) % 12, *sorted(min(options, key=motion)))
