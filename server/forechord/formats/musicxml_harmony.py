"""MusicXML's `<harmony>` element, both ways."""

from xml.etree.ElementTree import Element, SubElement

from forechord.errors import ForechordError, quoted
from forechord.theory.alphabet import chord_of, label_of
from forechord.theory.chord import LETTERS, NO_CHORD, Chord, degree_semitones
from forechord.theory.spelling import note_name
from forechord.theory.symbols import parse_chord

KINDS = {
    "major": "",
    "minor": "m",
    "augmented": "aug",
    "diminished": "dim",
    "dominant": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "7#5",
    "half-diminished": "m7b5",
    "major-minor": "mMaj7",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "power": "5",
    "pedal": ":1",
    "Neapolitan": "",
    "Italian": "7no5",
    "French": "7b5",
    "German": "7",
    "Tristan": "m7b5",
    # Not in the standard, but written by common programs.
    "dominant-seventh": "7",
    "half-diminished-seventh": "m7b5",
    "minor-major": "mMaj7",
    "minor-major-seventh": "mMaj7",
    "augmented-ninth": "9#5",
    "suspended-fourth-seventh": "7sus4",
} | {
    f"{kind}-{size}": f"{prefix}{number}"
    for kind, prefix in (("dominant", ""), ("major", "maj"), ("minor", "m"))
    for size, number in (("ninth", 9), ("11th", 11), ("13th", 13))
}
_DEGREES = {1: (9, -1), 2: (9, 0), 3: (9, 1), 5: (11, 0), 6: (11, 1), 8: (13, -1), 9: (13, 0)}
_DEGREES |= {4: (3, 0), 7: (5, 0), 10: (7, 0), 11: (7, 1)}


def read_step(element: Element, prefix: str) -> int:
    step = element.findtext(f"{prefix}step", "").strip().upper()
    return LETTERS[step] + round(float(element.findtext(f"{prefix}alter") or 0))


def read_harmony(harmony: Element) -> Chord | None:
    """None where the element names no chord, as with a Roman numeral."""
    kind, root = harmony.find("kind"), harmony.find("root")
    name = "major" if kind is None else (kind.text or "").strip()
    if name == "none":
        return NO_CHORD
    if root is None:
        return None
    text = "" if kind is None else kind.get("text", "")
    try:
        suffix = KINDS.get(name, text if name in ("", "other") else name)
        intervals = set(
            parse_chord(f"C({suffix})" if suffix[:1] in ("b", "#") else f"C{suffix}").intervals
        )
    except ForechordError:
        raise ForechordError(f"cannot read the chord kind {quoted(name or text)}") from None
    for degree in harmony.findall("degree"):
        number, action = int(degree.findtext("degree-value") or 1), degree.findtext("degree-type")
        natural = 10 if number == 7 else degree_semitones(min(max(number, 1), 13))
        present = {
            step
            for step in intervals
            if step == natural or (number in (3, 5, 7) and step in _spread(number))
        }
        alter = round(float(degree.findtext("degree-alter") or 0))
        if action == "subtract":
            intervals -= present
        elif action == "alter" or (number == 5 and alter):
            intervals = intervals - present | {(min(present, default=natural) + alter) % 24}
        else:
            # Many programs write an added flat seventh as 7 with -1.
            intervals.add(max(natural + alter, 10) if number == 7 else (natural + alter) % 24)
    pitch, bass = read_step(root, "root-") % 12, harmony.find("bass")
    above = 0 if bass is None else (read_step(bass, "bass-") - pitch) % 12
    return Chord(pitch, frozenset(intervals or {0}), above)


def _spread(degree: int) -> tuple[int, ...]:
    return {3: (3, 4), 5: (6, 7, 8), 7: (10, 11)}[degree]


def add_step(parent: Element, prefix: str, name: str) -> None:
    SubElement(parent, f"{prefix}step").text = name[0]
    if name[1:]:
        SubElement(parent, f"{prefix}alter").text = str(name.count("#", 1) - name.count("b", 1))


def harmony_element(chord: Chord, key: int | None) -> Element:
    harmony, plain = Element("harmony"), chord_of(label_of(chord)).intervals
    kinds = (kind for kind, suffix in KINDS.items() if parse_chord("C" + suffix).intervals == plain)
    kind = next(kinds, "none")
    add_step(SubElement(harmony, "root"), "root-", note_name(chord.root, key, "dimin" in kind))
    SubElement(harmony, "kind").text = kind
    if chord.bass:
        add_step(SubElement(harmony, "bass"), "bass-", note_name(chord.root + chord.bass, key))
    for step in sorted({step % 12 for step in chord.intervals} - plain - {0}) if plain else ():
        degree = SubElement(harmony, "degree")
        for tag, value in zip(("value", "alter", "type"), (*_DEGREES[step], "add")):
            SubElement(degree, f"degree-{tag}").text = str(value)
    return harmony
