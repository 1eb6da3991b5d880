"""Turns the players' notes into timed starts and ends, so that none is doubled or left hanging."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf

from forechord.engine.events import NoteOut
from forechord.engine.grid import Grid, Pulse
from forechord.engine.notes import Part
from forechord.engine.players.player import BeatNote


@dataclass(frozen=True, slots=True)
class TimedNote:
    start: float  # seconds
    end: float
    note: BeatNote


class Scheduler:
    def __init__(
        self,
        channel_for: Callable[[BeatNote], int],
        velocity_for: Callable[[Part, int], int],
        emit: Callable[[NoteOut], None],
    ) -> None:
        """`velocity_for` has the last word on each note's velocity, as the note goes out."""
        self._channel_for, self._velocity_for, self._emit = channel_for, velocity_for, emit
        self._pending: list[TimedNote] = []  # the next to start is first
        self._sounding: dict[tuple[int, int], TimedNote] = {}  # by channel and pitch
        self._begun: set[BeatNote] = set()  # on this beat
        self._grid = Grid(0, 0.0, 1.0)
        self.due = inf

    def play(self, pulse: Pulse, notes: Sequence[BeatNote]) -> None:
        """A beat's notes, at its tempo. Whatever is left of the last beat's is cancelled."""
        self._begun, self._grid = set(), Grid(pulse.beat, pulse.time, pulse.period)
        self._replace(pulse, notes, pulse.time, lambda note: note.start < 0)

    def revise(self, pulse: Pulse, notes: Sequence[BeatNote], time: float) -> None:
        """Other notes for the rest of the beat. Those that it already had are left alone."""
        self._replace(pulse, notes, time, lambda note: note.start < 0 or note in self._begun)

    def _replace(
        self,
        pulse: Pulse,
        notes: Sequence[BeatNote],
        time: float,
        may_go_on: Callable[[BeatNote], bool],
    ) -> None:
        going_on, self._pending = {}, []
        for note in notes:
            start, end = (pulse.time + max(at, 0) * pulse.period for at in (note.start, note.end))
            if end <= max(start, time) or not note.velocity:
                continue
            timed, key = TimedNote(max(start, time), end, note), self._key(note)
            sounding = self._sounding.get(key)
            if sounding and _same_player(sounding.note, note) and may_go_on(note):
                going_on[key] = replace(timed, start=sounding.start)
            elif note not in self._begun:
                self._pending.append(timed)
        for key in sorted(self._sounding.keys() - going_on.keys()):
            self._end(key, time)
        self._sounding = going_on
        self._begun.update(timed.note for timed in going_on.values())
        self._pending.sort(key=lambda timed: timed.start)
        self.run(time)

    def run(self, time: float) -> None:
        """Start and end all that is due by `time`. Ends go first, to make way."""
        for key in sorted(key for key, timed in self._sounding.items() if timed.end <= time):
            self._end(key, time)
        while self._pending and self._pending[0].start <= time:
            self._start(self._pending.pop(0), time)
        self._look_ahead()

    def foresee(self, pulse: Pulse | None, notes: Sequence[BeatNote]) -> list[TimedNote]:
        """All that is sounding or will be, if the next beat is this one and has these notes."""
        trial = _Trial(self)
        if pulse:
            while trial.due < pulse.time:
                trial.run(trial.due)
            trial.play(pulse, notes)
        while trial.due < inf:
            trial.run(trial.due)
        return [*trial.ended, *trial._sounding.values()]

    def _look_ahead(self) -> None:
        ends = [timed.end for timed in self._sounding.values()]
        self.due = min([self._pending[0].start if self._pending else inf, *ends])

    def silence(self, time: float, part: Part | None = None) -> None:
        """Of one part, or of all."""
        for key, timed in sorted(self._sounding.items()):
            if part in (None, timed.note.part):
                self._end(key, time)
        self._pending = [timed for timed in self._pending if part not in (None, timed.note.part)]
        self._look_ahead()

    def _key(self, note: BeatNote) -> tuple[int, int]:
        return self._channel_for(note), note.pitch

    def _start(self, timed: TimedNote, time: float) -> None:
        note, key = timed.note, self._key(timed.note)
        if key in self._sounding:  # a synth has one voice for a channel's pitch
            self._end(key, time)
        self._sounding[key] = timed
        self._begun.add(note)
        self._send(note, key, self._velocity_for(note.part, note.velocity), time)

    def _end(self, key: tuple[int, int], time: float) -> None:
        self._send(self._sounding.pop(key).note, key, 0, time)

    def _send(self, note: BeatNote, key: tuple[int, int], velocity: int, time: float) -> None:
        self._emit(NoteOut(time, note.part, *key, velocity, note.voice, self._grid.beat_at(time)))


class _Trial(Scheduler):
    """Plays on from where a scheduler has got to, unheard, and keeps each note that it ends."""

    def __init__(self, real: Scheduler) -> None:
        super().__init__(real._channel_for, lambda _, velocity: velocity, lambda _: None)
        self._pending, self._sounding = list(real._pending), dict(real._sounding)
        self.due = real.due
        self.ended: list[TimedNote] = []

    def _end(self, key: tuple[int, int], time: float) -> None:
        self.ended.append(replace(self._sounding.pop(key), end=time))


def _same_player(one: BeatNote, other: BeatNote) -> bool:
    return one.part is other.part and one.voice == other.voice
