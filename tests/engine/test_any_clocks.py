"""A long gig that mixes every clock, with rivals, holds, cues and freezes.

The test keeps its own count of the beats that the band plays, and the engine must agree.
"""

import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from forechord.engine.book.book import Book
from forechord.engine.events import (
    Beat,
    Button,
    ClockMessage,
    Cue,
    Forecast,
    Hold,
    LinkSync,
    Metre,
    MidiClock,
    NoteOut,
    Settled,
    Tempo,
)
from support import KETTLE, LANTERN, Rig

BOOK = Book([KETTLE, LANTERN])
CUES = {KETTLE.title: 4, LANTERN.title: 3}
BREATH = 0.25


@dataclass
class Tune:
    inputs: list = field(default_factory=list)  # (time, event)
    beats: list = field(default_factory=list)  # (beat, position, time, or None if it was frozen)
    freeze: tuple = (0, 0)


def clock_inputs(clock, times, period, metre, rng):
    """What makes that clock give beats at those times, and then stop."""
    first, end = times[0], times[-1] + period / 2
    if clock == "osc":
        one_shot = rng.random() < 0.5
        beats = [(time, Beat(source=f"Max {time * one_shot}")) for time in times]
        return [*beats, (end, Button.STOP)]
    if clock == "midi":
        ticks = [first + tick * period / 24 for tick in range(24 * len(times) - 12)]
        return [
            (first - 0.005, MidiClock(ClockMessage.START, 0, "DAW")),
            *((time, MidiClock(ClockMessage.TICK, 0, "DAW")) for time in ticks),
            (end, MidiClock(ClockMessage.STOP, 0, "DAW")),
        ]
    if clock == "tap":
        return [*((time, Button.TAP) for time in times[:4]), (end, Button.STOP)]
    if clock == "internal":
        start = first - metre * period - BREATH
        return [(start, Tempo(60 / period)), (start, Button.START), (end, Button.STOP)]
    readings = [step / 4 - 0.125 for step in range(4 * len(times) - 1)]
    syncs = [(first + at * period, LinkSync(60 + at, 60 / period, True)) for at in readings]
    return [*syncs, (end, LinkSync(60 + len(times) - 0.5, 60 / period, False))]


def compose(start, rng):
    tune, clock = Tune(), rng.choice(["osc", "midi", "tap", "internal", "link"])
    period, title = 60 / rng.uniform(70, 240), rng.choice([None, *CUES])
    metre = CUES[title] if title else rng.choice([2, 3, 4, 5])
    tune.inputs += [(start, Metre(metre)), (start, Cue(title) if title else Button.RESET)]
    times = [start + 6 + beat * period for beat in range(rng.randrange(30, 50))]
    tune.inputs += clock_inputs(clock, times, period, metre, rng)
    held = range(at := rng.randrange(5, 9), at + rng.randrange(4))
    tune.inputs += [(times[held.start] - period / 3, Hold(True))]
    tune.inputs += [(times[held.stop] - period / 3, Hold(False))]
    if rng.random() < 0.6:
        tune.freeze = (times[13] + 0.4 * period, times[rng.randrange(16, 27)] + 0.4 * period)
    rivals = [Beat(source="Pd")] * (clock != "osc")
    rivals += [Button.TAP, Button.START] * (clock in ("osc", "midi"))
    rivals += [MidiClock(ClockMessage.START, 0, "Piano"), Button.PING]
    tune.inputs += [(rng.uniform(times[1], times[-1]), rng.choice(rivals)) for _ in range(3)]
    counted = 0
    for beat, time in enumerate(times):
        counted += beat not in held
        frozen = tune.freeze[0] < time < tune.freeze[1]
        tune.beats.append((beat, (counted - 1) % metre + 1, None if frozen else time))
    return tune


def perform(rig, tune, piano, rng):
    began, ended = tune.freeze
    inputs = sorted(tune.inputs + piano, key=lambda item: item[0])
    # Link is read, not sent, and a MIDI driver may drop what it cannot deliver.
    lost = (LinkSync, MidiClock) if rng.random() < 0.5 else (LinkSync,)
    backlog = [event for time, event in inputs if began < time <= ended and type(event) not in lost]
    for time, event in inputs:
        if rig.time <= began < time:
            rig.wait(began - rig.time)
            mark = len(rig.outputs)
            rig.freeze(ended - began, *backlog)
            assert sum(type(out) is Forecast for out in rig.outputs[mark:]) <= 1
            assert not any(type(out) is NoteOut and out.velocity for out in rig.outputs[mark:])
        if not began < time <= ended:
            rig.send(event, time - rig.time)


@pytest.mark.parametrize("seed", range(25))
def test_beats_are_numbered_and_placed_as_the_band_plays_them(seed):
    rng, rig = random.Random(seed), Rig(BOOK, period=1, players=("chords",))
    idling = rng.random() < 0.7
    for number in range(5):
        start = rig.time + 0.01
        tune = compose(start, rng)
        end = max(time for time, _ in tune.inputs)
        # A piano ticks all evening. It is switched on once the first tune is under way.
        ticks = range(0 if number else 48 * 7, int(48 * (end - start))) if idling else ()
        piano = [(start + tick / 48, MidiClock(ClockMessage.TICK, 0, "Piano")) for tick in ticks]
        mark = len(rig.outputs)
        perform(rig, tune, piano, rng)
        rig.engine.finish(rig.time)
        settled = [out for out in rig.outputs[mark:] if type(out) is Settled]
        assert [(beat.beat, beat.position) for beat in settled] == [
            (beat, position) for beat, position, _ in tune.beats
        ]
        for beat, (_, _, time) in zip(settled, tune.beats):
            assert time is None or beat.time == pytest.approx(time, abs=0.025)
    down = Counter()
    for note in rig.all(NoteOut):
        down[note.pitch] += 1 if note.velocity else -1
        assert down[note.pitch] in (0, 1)
    assert down and not +down
