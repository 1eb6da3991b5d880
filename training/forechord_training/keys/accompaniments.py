"""Synthetic playing beside jazz comping: block chords, a guitar, and a left hand under a line."""

from collections.abc import Sequence
from math import exp, log

import numpy as np
from numpy.random import Generator

from forechord.theory.alphabet import ROOT, N
from forechord.theory.score import Note
from forechord_training.corpora.tune import Tune
from forechord_training.keys.comping import TRAINED, above, chord_spans, chord_tones, comp, pick
from forechord_training.keys.comping import swung as swing_time
from forechord_training.keys.take import Take, humanised, note_array, steady_times

_SHELLS = ("17", "17", "13", "15", "173", "137", "157", "37", "73")
_GRIPS = ("151351", "15135", "15735", "1735", "157351", "1573", "1379", "1351", "5137", "3715")


def _tempo(rng: Generator) -> float:
    return exp(rng.uniform(log(60), log(240)))


def _stack(label: int, shape: str, floor: int) -> list[int]:
    """Each degree of the shape, at the first place above the one before."""
    _, third, fifth, *seventh = chord_tones(label)
    ninth = 2 if seventh and fifth == 7 else fifth
    steps = {"1": 0, "3": third, "5": fifth, "7": seventh[0] if seventh else 0, "9": ninth}
    pitches: list[int] = []
    for degree in shape:
        pitches.append(above(pitches[-1] + 1 if pitches else floor, ROOT[label] + steps[degree]))
    return pitches


def block_chords(tune: Tune, rng: Generator) -> Take:
    """A beginner's chords: every note, in any inversion, sometimes over the root."""
    notes, rooted, inverted = [], rng.random() < 0.5, rng.random() < 0.6
    lowest, every = int(rng.integers(45, 62)), pick((1, 2, 4, 4, 16), rng)
    for start, end, label in chord_spans(tune.labels):
        if label != N:
            root = int(ROOT[label])
            floor = lowest + int(rng.integers(5)) if inverted else above(lowest, root)
            pitches = [above(floor, root + step) for step in chord_tones(label)]
            pitches += [above(lowest - 18, root)] * rooted
            for at in range(start, end, every):
                notes += [Note(at, min(at + every, end) - 0.1, pitch) for pitch in pitches]
    return humanised(Take(tune, note_array(notes), [], steady_times(len(tune), _tempo(rng))), rng)


def shells(tune: Tune, rng: Generator, choices: Sequence[str] = _SHELLS) -> Take:
    """Two or three notes in the left hand, mostly over the root."""
    shapes, notes = [pick(choices, rng) for _ in range(2)], []
    rhythm, length = pick(TRAINED.rhythms, rng), pick((0.4, 1.2, 4.0), rng)
    for start, end, label in chord_spans(tune.labels):
        shape = pick(shapes, rng)
        first = start - 0.37 * (rng.random() < 0.25)
        later = [beat / 2 for beat in range(2 * start + 1, 2 * end - 1) if beat / 2 % 8 in rhythm]
        strikes = [first, *(swing_time(at, 0.63) for at in later)]
        for at, until in zip(strikes, [*strikes[1:], end - 0.4]) if label != N else ():
            pitches = _stack(label, shape, 40 if shape[0] == "1" else 49)
            notes += [Note(at, min(at + length, until - 0.05), pitch) for pitch in pitches]
    return humanised(Take(tune, note_array(notes), [], steady_times(len(tune), _tempo(rng))), rng)


def guitar(tune: Tune, rng: Generator) -> Take:
    """Strummed or picked grips, with missed strings and the odd stray note."""
    grips, tempo = [pick(_GRIPS, rng) for _ in range(2)], _tempo(rng)
    parts = pick((2, 2, 4) if tempo < 125 else (1, 2, 2), rng)
    pattern = rng.random(4 * parts) < rng.uniform(0.35, 0.9)
    pattern[0] = True
    picked, length, stray = rng.random() < 0.3, pick((0.2, 0.5, 4, 4), rng), rng.uniform(0, 0.1)
    notes = []
    for start, end, label in chord_spans(tune.labels):
        grip = _stack(label, pick(grips, rng), 40) if label != N else []
        strokes = [n / parts for n in range(start * parts, end * parts) if pattern[n % (4 * parts)]]
        for at, until in zip(strokes, [*strokes[1:], end]) if grip else ():
            if picked:
                strings = [grip[0] if at % 2 == 0 else pick(grip, rng)]
            else:
                strings = grip[:: -1 if at % 1 else 1][: rng.integers(3, 8)]
            ends = min(at + 2, end) if picked else min(at + length, until)
            for string, pitch in enumerate(strings):
                pitch += pick((-1, 1, 2), rng) * (rng.random() < stray)
                notes.append(Note(at + 0.015 * string, ends, pitch))
    return humanised(Take(tune, note_array(notes), [], steady_times(len(tune), tempo)), rng)


def under(line: Take, rng: Generator) -> Take:
    """A line in the right hand, over some left hand or none."""
    tune, choice = line.tune, rng.random()
    if choice < 0.3:
        left = comp(tune, TRAINED, False, rng, fill=False)
    elif choice < 0.5:
        left = comp(tune, TRAINED, True, rng, fill=False)
    elif choice < 0.65:
        left = shells(tune, rng)
    elif choice < 0.77:
        left = block_chords(tune, rng)
    else:
        left = Take(tune, note_array([]), [], steady_times(len(tune), _tempo(rng)))
    return _together(line, left, rng)


def over_shells(line: Take, rng: Generator) -> Take:
    return _together(line, shells(line.tune, rng, ("17", "17", "13", "15")), rng)


def _together(line: Take, left: Take, rng: Generator) -> Take:
    # A soloist's left hand drops out, and comes back.
    playing = np.repeat(rng.random(len(line.tune) // 2 + 2) > pick((0, 0, 0.15, 0.4), rng), 2)
    hand = left.notes[playing[(left.notes["start"] + 0.5).astype(int)]]
    hand["velocity"] = rng.normal(62, 8, len(hand))
    right = humanised(left._replace(notes=line.notes), rng).notes
    if len(right):
        right["pitch"] += 12 * round((rng.uniform(66, 76) - np.median(right["pitch"])) / 12)
    right["velocity"] = rng.normal(78, 10, len(right))
    return left._replace(notes=np.concatenate([hand, right]))
