"""The corpora that have melody with chords, by genre."""

import sys
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

import mido
import numpy as np

from forechord.errors import ForechordError
from forechord.formats.musicxml import read_musicxml
from forechord.theory.alphabet import QUALITIES, QUALITY
from forechord.theory.score import Note, Score, top_line
from forechord.theory.symbols import parse_chord
from forechord_training.corpora.chords import corpus_files
from forechord_training.corpora.humdrum import read_humdrum
from forechord_training.corpora.splits import Repertoire, Split, divide
from forechord_training.corpora.tune import Tune

SOURCES = {
    "jazz": ["openewld", "chord-melody"],
    "rock": ["cocopops-billboard"],
    "pop": ["openewld", "chord-melody", "pop909"],
}
_HAS_SEVENTH = np.array([len(tones) == 4 for tones in QUALITIES.values()] + [False])


def tune_of(score: Score) -> Tune:
    return Tune.from_bars(score.title, "lead sheet", score.chart().bars)


def lead_sheets(data: Path, repertoire: Repertoire) -> dict[str, Split[Score]]:
    """Genre tags are unreliable, so a sheet is jazz if most of it is sixths and sevenths."""
    genres: dict[str, list[Score]] = {"jazz": [], "rock": [], "pop": list(_pop909(data))}
    genres["rock"] += map(read_humdrum, corpus_files(data, "cocopops-billboard", "*.hum"))
    for score in _musicxml(data):
        sevenths = _HAS_SEVENTH[QUALITY[score.chart().labels]].mean()
        genres["jazz" if sevenths >= 0.5 else "pop"].append(score)
    splits = {}
    for genre, scores in genres.items():
        scores = [score for score in scores if len(score.melody) > 16 and len(score.chords) > 3]
        splits[genre] = divide(scores, repertoire.lots(map(tune_of, scores)), 0.2, 0.12)
    return splits


def _musicxml(data: Path) -> Iterator[Score]:
    # Chord-melody is published in every key; one will do.
    keys = sorted(
        corpus_files(data, "chord-melody", "*.xml"), key=lambda path: path.name != "c.xml"
    )
    one_each = {path.parent: path for path in reversed(keys)}
    for path in corpus_files(data, "openewld", "*.mxl") + sorted(one_each.values()):
        try:
            yield read_musicxml(path)._replace(title=path.parent.name)
        except ForechordError as error:
            print(f"skipped {error}", file=sys.stderr)


def _pop909(data: Path) -> Iterator[Score]:
    for path in corpus_files(data, "pop909", "[0-9]*.mid"):
        times, _, downbeats = np.loadtxt(path.with_name("beat_midi.txt")).T
        lines = np.flatnonzero(downbeats)
        times, metres = times[lines[0] :], np.diff(lines).tolist()
        file = mido.MidiFile(path)
        channel = next(
            m.channel for t in file.tracks if t.name == "MELODY" for m in t if m.type == "note_on"
        )
        now, struck, spans = 0.0, {}, []
        for message in file:
            now += message.time
            if message.type in ("note_on", "note_off") and message.channel == channel:
                if message.type == "note_on" and message.velocity:
                    struck[message.note] = now
                elif message.note in struck:
                    spans.append((struck.pop(message.note), now, message.note))
        beats = np.interp(np.array(spans)[:, :2], times, np.arange(len(times))).tolist()
        notes = [
            Note(start, end, span[2]) for (start, end), span in zip(beats, spans) if end > start
        ]
        rows = [line.split() for line in path.with_name("chord_midi.txt").read_text().splitlines()]
        chords = [(bisect_right(times, float(row[0]) - 0.05), parse_chord(row[2])) for row in rows]
        yield Score(f"pop909 {path.stem}", metres, top_line(notes), chords)
