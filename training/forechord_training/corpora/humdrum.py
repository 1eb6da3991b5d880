"""The melodies and chords of CoCoPops, which is in Humdrum."""

import re
from fractions import Fraction
from pathlib import Path

from forechord.theory.bars import beats_in_bar
from forechord.theory.chord import LETTERS, Chord
from forechord.theory.score import Note, Score
from forechord.theory.symbols import parse_chord


def _quarters(token: str) -> float:
    found = re.search(r"(\d+)(?:%(\d+))?(\.*)", token)
    if not found or "q" in token.lower():
        return 0.0
    whole = Fraction(int(found[2] or 1), int(found[1])) if int(found[1]) else Fraction(2)
    return float(4 * whole) * (2 - 0.5 ** len(found[3]))


def _pitch(token: str) -> int | None:
    found = re.search(r"([a-g]+|[A-G]+)([#-]*)", token)
    if not found or "r" in token:
        return None
    letters, signs = found.groups()
    octave = 4 + len(letters) if letters.islower() else 5 - len(letters)
    return 12 * octave + LETTERS[letters[0].upper()] + signs.count("#") - signs.count("-")


def read_humdrum(path: Path) -> Score:
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
    about = dict(
        line[3:].split(": ", 1) for line in lines if line.startswith("!!!") and ": " in line
    )
    header, *rows = (line.split("\t") for line in lines if line and not line.startswith("!"))
    melody = header.index("**kern")
    metres: list[int] = []
    notes: list[Note] = []
    chords: list[tuple[float, Chord]] = []
    bar, beat_length, chord_time, note_time = 0, 1.0, 0.0, 0.0
    for row in [*rows, ["="]]:
        if row[0].startswith("="):
            if length := round(chord_time or note_time):
                metres.append(length)
                bar += length
            chord_time = note_time = 0.0
        elif row[0].startswith("*"):
            if (
                "*Hstimme" in row
                and header[row.index("*Hstimme")] == "**kern"
                and not (chord_time or note_time)
            ):
                melody = row.index("*Hstimme")
            if signature := re.fullmatch(r"\*M(\d+)/(\d+)", row[0]):
                top, bottom = map(int, signature.groups())
                beat_length = 4 * top / bottom / beats_in_bar(top, bottom)
        elif len(row) == len(header):
            if row[1] != ".":
                chords.append((bar + chord_time, parse_chord(row[1].replace("-", "b"))))
            chord_time += _quarters(re.sub(r"[^\d%.].*", "", row[0])) / beat_length
            token = row[melody].split(" ")[0]
            start, note_time = bar + note_time, note_time + _quarters(token) / beat_length
            if (pitch := _pitch(token)) is not None and bar + note_time > start:
                if notes and notes[-1].pitch == pitch and ("]" in token or "_" in token):
                    notes[-1] = notes[-1]._replace(end=bar + note_time)
                else:
                    notes.append(Note(start, bar + note_time, pitch))
    artist = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path.name.split("_")[0])
    return Score(
        about.get("OTL", path.name.split("_")[1]), metres, sorted(notes), chords, (artist,)
    )
