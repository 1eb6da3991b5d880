"""A harmonisation as a text chart, voiced MIDI or a MusicXML lead sheet."""

from itertools import groupby
from pathlib import Path

from forechord.errors import ForechordError
from forechord.formats.midi import midi_bytes
from forechord.formats.musicxml_writer import musicxml_bytes
from forechord.formats.scores import MIDI
from forechord.formats.text_chart import write_chart
from forechord.harmoniser.slots import Harmonisation
from forechord.theory.score import Note
from forechord.theory.spelling import jazz_symbol
from forechord.theory.voicings import smooth_voicing


def chart_text(result: Harmonisation) -> str:
    names = {chord: jazz_symbol(chord, result.key) for _, chord in result.score.chords}
    return write_chart(result.score.title, [[names[chord] for chord in bar] for bar in result.bars])


def harmonisation_bytes(result: Harmonisation, path: Path) -> bytes:
    suffix, score = path.suffix.lower(), result.score
    if suffix in MIDI:
        parts = [("Melody", score.melody), ("Chords", _voiced(result))]
        return midi_bytes(parts, score.metres, min(max(score.tempo, 10), 999), score.beat_length)
    if suffix in (".musicxml", ".xml"):
        return musicxml_bytes(score, result.key)
    if suffix in (".txt", ".chart"):
        return chart_text(result).encode()
    raise ForechordError(
        f"cannot tell what to write to {path}; end its name in .txt, .mid or .musicxml"
    )


def _voiced(result: Harmonisation) -> list[Note]:
    notes: list[Note] = []
    beat, voicing = 0, tuple[int, ...]()
    for bar in result.bars:
        for chord, run in groupby(bar):
            start, beat = beat, beat + len(list(run))
            voicing = smooth_voicing(chord, voicing)
            notes += [Note(start, beat, pitch) for pitch in voicing]
    return notes
