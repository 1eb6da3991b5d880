"""A small invented pianist, whose code the listener's training does not share.

Notes are (start, end, pitch), in beats.
"""

import random
from itertools import groupby

from forechord.engine.events import Beat, KeyNote
from forechord.theory.alphabet import QUALITIES, QUALITY, QUALITY_NAMES, ROOT

# Above the root. Any other chord is played as it is.
ROOTLESS = {"7": (10, 14, 16, 21), "min7": (3, 7, 10, 14), "maj7": (4, 7, 11, 14)}


def tones(chord):
    return QUALITIES[QUALITY_NAMES[QUALITY[chord]]]


def left_hand(chords, rooted=False, gaps=0.0):
    """Rootless voicings or rooted shells, at each change and bar line. `gaps` are left out."""
    rng, notes = random.Random(1), []
    for (bar, chord), run in groupby(enumerate(chords), lambda beat: (beat[0] // 4, beat[1])):
        beats = [beat for beat, _ in run]
        if bar and rng.random() < gaps:
            continue
        root, steps = int(ROOT[chord]), tones(chord)
        if rooted:
            steps, floor = (0, steps[-1], steps[1] + 12), 38
        else:
            steps, floor = ROOTLESS.get(QUALITY_NAMES[QUALITY[chord]], steps), 49
        pitches = [floor + (root + steps[0] - floor) % 12 + step - steps[0] for step in steps]
        notes += [(beats[0] + rng.uniform(0, 0.04), beats[-1] + 0.7, pitch) for pitch in pitches]
    return notes


def swung(beat, eighth, pitch):
    return (beat + 0.64, beat + 0.98, pitch) if eighth else (beat + 0.01, beat + 0.6, pitch)


def solo(chords):
    """Eighths that wander through each chord, with a neighbour note on some "ands"."""
    rng, pitch, notes = random.Random(2), 74, []
    for beat, chord in enumerate(chords):
        own = [p for p in range(68, 86) if (p - ROOT[chord]) % 12 in tones(chord)]
        for eighth in (0, 1):
            pitch = rng.choice([p for p in own if 0 < abs(p - pitch) <= 5])
            if beat % 16 < 14:
                notes.append(swung(beat, eighth, pitch - (eighth and rng.random() < 0.3)))
    return notes


def blues_line(tonic, beats):
    rng, degree, notes = random.Random(3), 4, []
    scale = [pitch for pitch in range(66, 86) if (pitch - tonic) % 12 in (0, 3, 5, 6, 7, 10)]
    for beat in range(beats):
        for eighth in (0, 1) if beat % 8 < 6 else ():
            degree = min(max(degree + rng.choice([-2, -1, 1, 2]), 0), len(scale) - 1)
            notes.append(swung(beat, eighth, scale[degree]))
    return notes


def perform(rig, beats, *hands):
    """Plays the notes to the rig, with the positions of these beats as the clock."""
    rows = [(at, Beat(position)) for at, (_, position, _) in enumerate(beats)]
    for start, end, pitch in (note for hand in hands for note in hand):
        rows += [(start, KeyNote(pitch, 76)), (end, KeyNote(pitch, 0))]
    now = 0
    for at, event in sorted(rows, key=lambda row: row[0]):
        rig.send(event, at - now)
        now = at
    rig.wait(len(beats) - now - 0.02)
