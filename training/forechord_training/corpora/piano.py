"""The corpora of real piano playing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import openpyxl

from forechord.formats.midi import read_midi
from forechord.theory.alphabet import N, parse_label
from forechord.theory.chord import LETTERS
from forechord.theory.score import Note
from forechord.theory.voicings import name_notes
from forechord_training.corpora.chords import corpus_files
from forechord_training.corpora.tune import Tune
from forechord_training.keys.take import Take, note_array, steady_times

_MISALIGNED = {"518", "620"}


def pop909_cl(data: Path) -> Iterator[Take]:
    for path in corpus_files(data, "pop909-cl", "*.mid"):
        piece = read_midi(path)
        if path.stem.strip() in _MISALIGNED or len(piece.parts) < 2:
            continue
        beats = piece.beats[:-1]
        blocks: defaultdict[int, list[int]] = defaultdict(list)
        for start, end, pitch in piece.parts[-1].notes:
            # A beat is labelled with the chord just before its middle.
            for beat in range(int(np.ceil(start - 0.45)), int(np.ceil(end - 0.45))):
                blocks[beat].append(pitch)
        tune = Tune(
            f"pop909 {path.stem.strip()}",
            "pop909-cl",
            np.array([name_notes(blocks[beat]) for beat in range(len(beats))]),
            np.array([beat.position for beat in beats]),
            np.array([beat.metre for beat in beats]),
        )
        times = np.array([beat.seconds for beat in piece.beats])
        piano = piece.parts[0]
        yield Take(tune, note_array(piano.notes, piano.velocities), piece.pedal, times)


def jazzification(data: Path) -> Iterator[Take]:
    for path in corpus_files(data, "chord-jazzification", "[0-9]*.xlsx"):
        header, *cells = openpyxl.load_workbook(path, data_only=True).worksheets[0].values
        rows = [dict(zip((str(name).strip(" ()") for name in header), row)) for row in cells]
        rows = [row for row in rows if isinstance(row["Onset"], int | float)]
        metre = int(str(rows[0]["Meter"])[0]) if "/" in str(rows[0]["Meter"]) else 4
        starts = [row["Onset"] + (metre if rows[0]["Onset"] < 0 else 0) for row in rows]
        ends = [*starts[1:], starts[-1] + metre]
        labels, notes = np.full(int(np.ceil(ends[-1])), N), []
        for row, start, end in zip(rows, starts, ends):
            if ":" in (symbol := str(row["Chord Symbol"])):
                labels[int(np.ceil(start - 0.45)) :] = parse_label(
                    symbol.replace(":", "").split("/")[0]
                )
                names = re.findall(r"([A-G])([#bx]*)(\d)", row["Voicing"])
                notes += [Note(start, end - 0.05, _pitch(*name)) for name in names]
        beats = np.arange(len(labels))
        title, metres = f"jazzification {path.stem}", np.full(len(labels), metre)
        tune = Tune(title, "chord-jazzification", labels, beats % metre + 1, metres)
        yield Take(tune, note_array(notes), [], steady_times(len(labels), 100))


def _pitch(letter: str, signs: str, octave: str) -> int:
    sharps = signs.count("#") + 2 * signs.count("x") - signs.count("b")
    return 12 * (int(octave) + 1) + LETTERS[letter] + sharps
