"""Synthetic jazz comping over a chart. Some rhythms and voicings are kept back for testing."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from forechord.theory.alphabet import QUALITIES, QUALITY, QUALITY_NAMES, ROOT, N
from forechord.theory.score import Note
from forechord_training.corpora.tune import Tune
from forechord_training.keys.take import Take, humanised, note_array, steady_times

# Notes that may stand in for the root, and for the fifth, without changing the chord's name.
_COLOURS = {
    "maj": ((0, 2), (7,)),
    "min": ((0, 0, 2), (7,)),
    "maj7": ((2,), (7, 7, 9)),
    "min7": ((2, 2, 0), (7, 7, 5)),
    "7": ((2, 2, 2, 1, 3), (9, 9, 7, 8)),
    "maj6": ((2,), (7,)),
    "min6": ((2,), (7,)),
    "minmaj7": ((2,), (7,)),
    "hdim7": ((0, 0, 5), (6,)),
}


class Patterns(NamedTuple):
    rhythms: Sequence[Sequence[float]]  # where in two bars of four the hands come down
    shapes: Sequence[str]  # voices from the bottom; 1 and 5 are plain, 9 and c may be colours
    basses: Sequence[str]


TRAINED = Patterns(
    rhythms=(
        (0, 4),
        (0, 2, 4, 6),
        (0, 1, 2, 3, 4, 5, 6, 7),
        (0, 1.5, 4, 5.5),
        (1.5, 3.5, 5.5, 7.5),
        (0, 2.5, 4, 6.5),
        (0, 1.5, 3, 4.5, 6),
        (3.5, 7.5),
        (0, 2, 3.5, 6),
        (0, 1, 2.5, 4, 5, 6.5, 7.5),
        (0, 3, 4, 7),
    ),
    shapes=(
        "37",
        "73",
        "3c79",
        "793c",
        "379",
        "73c",
        "357",
        "7351",
        "379c1",
        "3795",
        "573",
        "5793",
        "c379",
        "3715",
        "793",
        "7935",
        "937c",
        "3579",
        "7c3",
        "c37",
        "3971",
        "735",
    ),
    basses=("held", "two", "walk", "stride", "arpeggio", "shell"),
)
# The textbook's two rootless forms, in a beginner's rhythm, so that rhythm does not tell them from
# block chords.
HELD = Patterns(((0, 4), (0, 4), (0, 2, 4, 6)), ("3579", "3c79", "7935", "793c"), ())
# These are not trained on, but designs and settings were chosen by them.
VALIDATION = Patterns(
    rhythms=((0, 1.5, 3.5, 6), (0, 2.5, 3.5, 5.5), (1.5, 2, 4, 5.5, 7.5), (0, 0.5, 2, 4, 4.5, 6)),
    shapes=("37c", "739", "3c7", "73c9", "37c9", "9357"),
    basses=("bossa", "tenths", "skip"),
)
UNSEEN = Patterns(
    rhythms=((0, 3.5, 5), (0.5, 2, 4.5, 6), (1, 3, 5, 7), (0, 1.5, 2.5, 4, 7)),
    shapes=("397", "c73", "753", "5379", "7c39", "9c37"),
    basses=("fifths", "octaves", "calypso"),
)


def comp(tune: Tune, patterns: Patterns, bass: bool, rng: Generator, fill: bool = True) -> Take:
    """One player's way through a tune: a few voicings and rhythms, and perhaps a bass."""
    style = pick(patterns.basses, rng) if bass else "none"
    shapes = [pick(patterns.shapes, rng) for _ in range(3)]
    rhythms = [pick(patterns.rhythms, rng) for _ in range(2)]
    hits = [top + at for top in range(0, len(tune), 8) for at in pick(rhythms, rng)]
    length = pick((0.4, 0.9, 8.0, 8.0), rng)
    roll, fills = pick((0, 0, 0, 0.03, 0.06), rng), fill * pick((0, 0, 0.3, 0.7), rng)
    floor = int(rng.integers(50, 60))

    spans = [span for span in chord_spans(tune.labels) if span[2] != N]
    pushed = {start for start, _, _ in spans if start - 0.5 in hits}
    notes: list[Note] = []
    for (start, end, label), (_, _, following) in zip(spans, [*spans[1:], *spans[:1]]):
        first, last = start - 0.5 * (start in pushed), end - 0.5 * (end in pushed)
        strikes = sorted({first, *(hit for hit in hits if first <= hit < last)})
        if style == "stride" and end - start > 1:
            strikes = list(range(start + 1, end, 2))
        voicing = _voicing(label, pick(shapes, rng), floor, rng)
        if style == "arpeggio":
            steps = np.arange(start + 0.5, end, 0.5).tolist()
            notes += [Note(at, end, voicing[i % len(voicing)]) for i, at in enumerate(steps)]
            strikes = []
        for at, until in zip(strikes, [*strikes[1:], max(last, end * (style == "stride"))]):
            if rng.random() < 0.3:
                voicing = _voicing(label, pick(shapes, rng), floor, rng)
            lifted = min(at + length, until - 0.05)
            notes += [Note(at + i * roll, lifted, pitch) for i, pitch in enumerate(voicing)]
        notes += _bass(style, start, end, label, following, rng)
        notes += _fills(start, end, label, fills, rng)

    swing = pick((0.5, 0.58, 0.66), rng)
    notes = [Note(swung(n.start, swing), swung(n.end, swing), n.pitch) for n in notes]
    tempo = np.exp(rng.uniform(np.log(55), np.log(280)))
    return humanised(Take(tune, note_array(notes), [], steady_times(len(tune), tempo)), rng)


def pick[T](options: Sequence[T], rng: Generator) -> T:
    return options[int(rng.random() * len(options))]


def chord_spans(labels: np.ndarray) -> Iterator[tuple[int, int, int]]:
    start = 0
    for label, run in groupby(labels.tolist()):
        end = start + len(list(run))
        yield start, end, label
        start = end


def chord_tones(label: int) -> tuple[int, ...]:
    return QUALITIES[QUALITY_NAMES[QUALITY[label]]]


def above(floor: int, pitch_class: int) -> int:
    return floor + (pitch_class - floor) % 12


def swung(beat: float, swing: float) -> float:
    whole, part = divmod(beat, 1)
    return whole + (2 * swing * part if part < 0.5 else swing + (2 * part - 1) * (1 - swing))


def _voicing(label: int, shape: str, floor: int, rng: Generator) -> list[int]:
    _, third, fifth, *seventh = chord_tones(label)
    ninths, colours = _COLOURS.get(QUALITY_NAMES[QUALITY[label]], ((0,), (fifth,)))
    voices = {"1": 0, "3": third, "5": fifth, "9": pick(ninths, rng), "c": pick(colours, rng)}
    # A triad has no seventh to show, so that voice takes whichever of its notes is missing.
    voices["7"] = seventh[0] if seventh else 0 if set(shape) & {"5", "c"} else fifth
    steps = [voices[voice] for voice in shape]
    if fifth != 7 and fifth not in steps:
        steps.append(fifth)
    pitches = []
    for step in steps:
        pitches.append(above(floor, int(ROOT[label]) + step))
        floor = pitches[-1] + 1
    return pitches


def _bass(
    style: str, start: int, end: int, label: int, following: int, rng: Generator
) -> list[Note]:
    root = above(int(rng.integers(33, 41)), int(ROOT[label]))
    _, third, fifth, *seventh = chord_tones(label)
    other = root + fifth - 12 * (root > 40)
    if style in ("held", "arpeggio", "shell", "tenths", "fifths"):
        extra = {"shell": [[*seventh, fifth][0]], "tenths": [12 + third], "fifths": [fifth]}
        pitches = [root + step for step in (0, *extra.get(style, []))]
        return [
            Note(at, min(at + 4, end) - 0.05, p) for at in range(start, end, 4) for p in pitches
        ]
    line: list[tuple[float, int]] = []
    if style in ("two", "stride", "bossa"):
        for index, at in enumerate(range(start, end, 2)):
            pitch = other if index % 2 else root
            line += [(at, pitch), *[(at + 1.5, pitch)] * (style == "bossa" and at + 2 <= end)]
    elif style == "octaves":
        line = [(at, root + 12 * ((at - start) % 2)) for at in range(start, end)]
    elif style == "calypso":
        figure = ((0, root), (1.5, root + third), (3, root + fifth))
        line = [(bar + at, p) for bar in range(start, end, 4) for at, p in figure if bar + at < end]
    elif style in ("walk", "skip"):
        for at in range(start, end):
            pitch = root + pick((0, 2, third, third, fifth, fifth, *seventh, 12), rng)
            if at == end - 1 and rng.random() < 0.7:
                pitch = above(root - 5, int(ROOT[following])) + pick((-1, 1, 2, -5), rng)
            line.append((at, root if at == start else pitch))
            if style == "skip" and rng.random() < 0.2:
                line.append((at + 0.5, root))
    ends = [at for at, _ in line[1:]] + [end]
    longest = 0.8 if style == "stride" else 4
    return [Note(at, min(until - 0.06, at + longest), p) for (at, p), until in zip(line, ends)]


def _fills(start: int, end: int, label: int, density: float, rng: Generator) -> list[Note]:
    """A right-hand line: mostly chord tones and the ninth, with passing notes off the beat."""
    notes = []
    for eighth in range(2 * start, 2 * end) if density else ():
        if rng.random() < density:
            step = pick((*chord_tones(label), 2), rng)
            step += pick((-1, 1, 2), rng) * (rng.random() < (0.4 if eighth % 2 else 0.1))
            notes.append(Note(eighth / 2, eighth / 2 + 0.45, above(71, int(ROOT[label]) + step)))
    return notes
