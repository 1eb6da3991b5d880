"""Writing chords down."""

import re
from functools import cache

from forechord.theory.alphabet import HARTE, LABELS, QUALITY, QUALITY_NAMES, N, chord_of, label_of
from forechord.theory.chord import LETTERS, ROOT_NAMES, Chord, pitch_class

SPELLINGS = ("harte", "jazz")
JAZZ = {name: name for name in QUALITY_NAMES} | {
    "maj": "",
    "min": "m",
    "min7": "m7",
    "maj6": "6",
    "min6": "m6",
    "minmaj7": "mMaj7",
    "hdim7": "m7b5",
}
_ADDED = ("", "b9", "9", "#9", "3", "11", "#11", "5", "b13", "13", "7", "maj7")
_FIFTHS = "FCGDAEB"
# Each degree's place on the line of fifths, from the tonic: bII, bIII, #IV, bVI, bVII.
_DEGREE_FIFTHS = (0, -5, 2, -3, 4, -1, 6, 1, -4, 3, -2, 5)


def signature(key: int) -> int:
    """Sharps in the key signature; flats are negative."""
    major = key % 12 + 3 * (key >= 12)
    return (7 * major + 6) % 12 - 6


def with_relative_minor(major: int) -> tuple[int, int]:
    """The two keys of one signature."""
    return major % 12, 12 + (major - 3) % 12


def note_name(pitch: int, key: int | None = None, leading: bool = False) -> str:
    """As it is written in the key. A leading note is sharp: C#dim7 in C, but Db7."""
    if key is None:
        return ROOT_NAMES[pitch % 12]
    sharps = signature(key)
    fifths = _DEGREE_FIFTHS[(pitch - 7 * sharps) % 12]
    if leading and fifths < -2:
        fifths += 12
    accidentals, letter = divmod(sharps + fifths + 1, 7)
    name = _FIFTHS[letter] + ("#" * accidentals or "b" * -accidentals)
    if len(name) > 2 or name in ("Cb", "Fb", "E#", "B#"):
        natural = [letter for letter, value in LETTERS.items() if value == pitch % 12]
        return natural[0] if natural else ROOT_NAMES[pitch % 12]
    return name


def key_name(key: int) -> str:
    return f"{note_name(key % 12, key)} {'minor' if key >= 12 else 'major'}"


def parse_key(text: str) -> int | None:
    """Of `Eb`, `F#m`, `A-` or `G minor`; None if it is no key."""
    found = re.match(
        r"\s*([A-Ga-g][b#]?) ?(m(?:in(?:or)?)?\b|-|[Mm]aj(?:or)?\b|(?![\w#]))", _plain(text)
    )
    return pitch_class(found[1]) + 12 * (found[2][:2] in ("m", "mi", "-")) if found else None


def _plain(text: str) -> str:
    return text.replace("♭", "b").replace("♯", "#").replace("Min", "min")


def jazz_symbol(chord: Chord, key: int | None = None) -> str:
    label = label_of(chord)
    if label == N:
        return "N.C."
    quality = QUALITY_NAMES[QUALITY[label]]
    steps, plain = {step % 12 for step in chord.intervals}, chord_of(label).intervals
    suffix, added = JAZZ[quality], sorted(steps - plain)
    if steps == {0, 7}:
        suffix = "5"
    elif quality.startswith("sus") and 10 in added:
        suffix, added = "7" + suffix, [step for step in added if step != 10]
    names = [
        {6: "b5", 8: "#5"}.get(step, _ADDED[step]) if 7 not in steps else _ADDED[step]
        for step in added
    ]
    if names:
        suffix += f"({','.join(names)})"
    bass = f"/{note_name(chord.root + chord.bass, key)}" if chord.bass else ""
    # There are keys of C sharp and F sharp minor, but not of D flat or G flat minor.
    is_sharp = "dim" in quality or ("min" in quality and chord.root in (1, 6))
    return note_name(chord.root, key, is_sharp) + suffix + bass


@cache
def label_names(spelling: str = "harte", key: int | None = None) -> tuple[str, ...]:
    if spelling == "harte":
        return HARTE
    return ("N", *(jazz_symbol(chord_of(label), key) for label in range(1, LABELS)))


def moved_key(key: int, semitones: int) -> int:
    return key - key % 12 + (key + semitones) % 12
