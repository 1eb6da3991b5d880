"""Made-up tunes to time things on, so that the benchmarks need no corpus."""

from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path
from random import Random

from forechord.formats.chart_writer import write_chart
from forechord.formats.midi import midi_bytes
from forechord.formats.text_chart import parse_chart
from forechord.theory.alphabet import HARTE, TRANSPOSED
from forechord.theory.score import Chart, Note
from forechord.theory.voicings import close_voicing

_UNSTEADY = 0.02  # seconds
_PHRASES = [
    parse_chart(text).bars
    for text in (
        "Cmaj7 | C6",
        "Dm7 | G7",
        "Cmaj7 Am7 | Dm7 G7",
        "Em7 A7 | Dm7",
        "Gm7 C7 | Fmaj7",
        "Fm7 Bb7 | Cmaj7",
        "Bm7b5 E7 | Am7",
        "D7 | Dm7 G7",
        "Em7 Ebdim7 | Dm7 Db7",
        "F | F#dim7",
        "Abmaj7 | G7",
        "Am7 | A7",
    )
]


def tune(number: int) -> Chart:
    """Thirty-two bars, AABA."""
    random = Random(number)
    key = random.randrange(12)
    verse, bridge = (
        [
            TRANSPOSED[shift % 12, list(bar)].tolist()
            for _ in range(4)
            for bar in random.choice(_PHRASES)
        ]
        for shift in (key, key + random.choice((0, 3, 5, 8)))
    )
    return Chart(f"Tune {number}", verse * 2 + bridge + verse)


def gig(choruses: int = 1) -> Iterator[tuple[int, int, int]]:
    """Beats without end: the beat's number in its tune, its position and its chord."""
    for number in count():
        for beat, (label, position, _) in enumerate(tune(number).beats * choruses):
            yield beat, position, label


def two_hands(chart: Chart, beats: int, period: float) -> list[tuple[float, int, int]]:
    """Times, pitches and velocities: rootless chords under swung eighths, a little off the beat."""
    chance, notes = Random(0), []
    for beat, (label, position, _) in enumerate(islice(cycle(chart.beats), beats)):
        chord = close_voicing(label)
        played = [(0.0, 0.9, pitch) for pitch in chord[1:]] * (position % 2)
        played += [(at, 0.3, chance.choice(chord) + 24) for at in (0, 2 / 3)]
        for at, length, pitch in played:
            time = (beat + at) * period + chance.gauss(0, _UNSTEADY)
            notes += [(time, pitch, 75), (time + length * period, pitch, 0)]
    return sorted(notes)


def write_book(folder: Path, tunes: int) -> Path:
    folder.mkdir()
    for chart in map(tune, range(tunes)):
        bars = [[HARTE[label] for label in bar] for bar in chart.bars]
        (folder / f"{chart.title}.txt").write_text(write_chart(chart.title, bars))
    return folder


def write_midi(path: Path, bars: int, melody: bool) -> Path:
    notes = []
    for beat, (_, _, label) in zip(range(4 * bars), gig()):
        pitches = close_voicing(label)
        played = (
            [pitches[beat % 3] + 12]
            if melody
            else [pitches[0] - 12, *(p + 7 * (i == 0) for i, p in enumerate(pitches))]
        )
        notes += [Note(beat, beat + 0.9, pitch) for pitch in set(played)]
    path.write_bytes(midi_bytes([("Part", notes)], [4] * bars))
    return path
