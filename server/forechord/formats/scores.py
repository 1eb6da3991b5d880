"""A melody or lead sheet, from whichever kind of file holds it."""

from itertools import groupby
from pathlib import Path

from forechord.errors import ForechordError
from forechord.formats.abc import read_abc
from forechord.formats.files import as_text
from forechord.formats.midi import MidiPiece, Part, read_midi
from forechord.formats.musicxml import read_musicxml
from forechord.theory.chord import Chord
from forechord.theory.score import Note, Score, top_line
from forechord.theory.voicings import chord_from_notes

MIDI = (".mid", ".midi")
MUSICXML = (".musicxml", ".xml", ".mxl")
_CHORD_CHANNEL = 1


def read_score(path: Path) -> Score:
    score = _read(path)
    return score._replace(title=as_text(score.title))  # which may be the file's name


def _read(path: Path) -> Score:
    suffix = path.suffix.lower()
    if suffix in MIDI:
        return _from_midi(read_midi(path), path.stem)
    if suffix in MUSICXML:
        return read_musicxml(path)
    if suffix == ".abc":
        return read_abc(path)
    raise ForechordError(f"cannot tell what {path} is; give a .mid, .musicxml, .mxl or .abc file")


def melody_part(piece: MidiPiece) -> Part:
    """The track named as the melody, else the first on the lowest channel."""
    named = [p for p in piece.parts if any(w in p.name.lower() for w in ("melod", "lead", "vocal"))]
    return min(named or piece.parts, key=lambda part: (part.channel, part.track))


def _from_midi(piece: MidiPiece, title: str) -> Score:
    """With the chords of channel 2, as in the Cremo database."""
    melody = melody_part(piece)
    blocks = [
        n for p in piece.parts if p.channel == _CHORD_CHANNEL and p is not melody for n in p.notes
    ]
    chords: list[tuple[float, Chord]] = []
    sounding: list[Note] = []
    for start, struck in groupby(sorted(blocks), lambda note: round(2 * note.start) / 2):
        sounding = [note for note in sounding if note.end > start + 0.25] + list(struck)
        chord = chord_from_notes({note.pitch for note in sounding})
        if chord.intervals:
            chords.append((start, chord))
    tempo = 60 / (piece.beats[1].seconds - piece.beats[0].seconds)
    line = top_line(melody.notes)
    return Score(title, piece.bars, line, chords, (), tempo, piece.beats[0].quarters)
