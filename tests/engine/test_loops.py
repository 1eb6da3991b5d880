"""forechord's own notes coming back, and players who only sound like that."""

import heapq
import random
from itertools import count

import pytest

from forechord.engine.events import Beat, KeyNote, MelodyNote, NoteOut, Problem, Settled
from forechord.theory.voicings import close_voicing
from support import KETTLE, TRAM, Rig, names


class Room:
    """`answer` turns each note that the synth is sent into (delay, input) pairs."""

    def __init__(self):
        self.rig = Rig(period=1, players=("chords",))
        self.sent = []
        self._queue, self._order, self._seen = [], count(), 0

    def add(self, time, event):
        heapq.heappush(self._queue, (time, next(self._order), event))

    def play(self, chart, choruses, answer, symbols=True):
        rig, start = self.rig, self.rig.time + 0.5
        for beat, (label, position, _) in enumerate(chart.beats * choruses):
            self.add(start + beat / 2, Beat(position, label if symbols else None))
        while self._queue:
            time, _, event = heapq.heappop(self._queue)
            rig.send(event, time - rig.time)
            self.sent.append(event)
            for output in rig.outputs[self._seen :]:
                for delay, reply in answer(output) if type(output) is NoteOut else ():
                    self.add(output.time + delay, reply)
            self._seen = len(rig.outputs)

    def heard(self):
        self.rig.engine.finish(self.rig.time + 1)
        notes = (note for beat in self.rig.all(Settled) for note in beat.notes)
        return list({(note.onset, note.pitch, note.velocity): note for note in notes}.values())

    def struck(self):
        return [event for event in self.sent if type(event) is KeyNote and event.velocity]


def thru(note):
    return [(0.004, KeyNote(note.pitch, note.velocity, source="In"))]


@pytest.mark.parametrize("velocities", [[64], [100], [63], [63, 64, 65], range(58, 70)])
@pytest.mark.parametrize("spread", [0, 0.03])
def test_doubling_the_synth_for_ten_choruses_loses_no_note(velocities, spread):
    room, rng = Room(), random.Random(0)

    def double(note):
        velocity = rng.choice(velocities) if note.velocity else 0
        delay = 0.01 + rng.uniform(0, spread) * (velocity > 0)
        return [(delay, KeyNote(note.pitch, velocity, source="In"))]

    room.play(KETTLE, 10, double)
    assert len(room.heard()) == len(room.struck()) > 500 and not room.rig.all(Problem)


@pytest.mark.parametrize(
    "route",
    [
        thru,
        lambda note: [(0.12, KeyNote(note.pitch, note.velocity, source="OSC"))],
        lambda note: [(0.004, MelodyNote(note.pitch, note.velocity, "In"))],
        lambda note: thru(note) * (note.pitch > 48),
    ],
    ids=["thru", "slow", "as melody", "without the bass"],
)
def test_a_loop_is_cut_within_three_chords_and_reported_once(route):
    room = Room()
    room.play(TRAM, 2, route)
    assert len(room.heard()) <= 12 and all(note.ended < room.rig.time for note in room.heard())
    assert ["loop" in problem.text for problem in room.rig.all(Problem)] == [True]


def test_a_player_is_heard_through_a_loop_on_the_same_input():
    room, held = Room(), ()
    for beat, label in enumerate(TRAM.labels * 2):
        chord = [pitch + 12 for pitch in close_voicing(label)]
        if chord != held:
            for pitches, velocity in ((held, 0), (chord, 64)):
                for pitch in pitches:
                    room.add(100.49 + beat / 2, KeyNote(pitch, velocity, source="In"))
            held = chord
    room.play(TRAM, 2, thru, symbols=False)
    assert room.rig.history()[12:] == (names(TRAM) * 2)[12:]


@pytest.mark.parametrize("velocity", [61, 62, 63, 64, 65, 66, 67])
def test_once_the_loop_has_gone_nothing_is_cut(velocity):
    room = Room()
    room.play(KETTLE, 1, thru)
    gone, room.sent = room.rig.time, []
    room.play(
        KETTLE,
        1,
        lambda note: [(0.004, KeyNote(note.pitch, note.velocity and velocity, source="In"))],
    )
    assert len([note for note in room.heard() if note.onset > gone]) == len(room.struck()) > 0
