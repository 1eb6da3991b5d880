"""Plays what the agent has planned for each beat, at the tempo of the moment."""

from collections.abc import Callable, Mapping, Sequence
from math import inf
from time import perf_counter
from typing import Any

from forechord.engine import events
from forechord.ports.dicy2.agent import Agent
from forechord.ports.dicy2.memory import Slice
from forechord.ports.midi_out import MidiOut
from forechord.ports.port import Port

_GRACE = 0.3  # of a beat, for which a note waits to be tied into the next


class Partner(Port):
    def __init__(self, agent: Agent, memory: Sequence[Slice], out: MidiOut) -> None:
        self._agent, self._memory, self._out = agent, memory, out
        self._beat = -1
        self._tied: set[int] = set()
        self._pending: list[tuple[float, int, int]] = []  # time, velocity, pitch; the latest first

    def listeners(self) -> Mapping[type, Callable[[Any], None]]:
        return {events.Heard: self._heard, events.Cleared: self._clear}

    def _heard(self, heard: events.Heard) -> None:
        if heard.beat == self._beat:
            return
        self._beat, now = heard.beat, perf_counter()
        index, shift = self._agent.plan.get(heard.beat) or (len(self._memory), 0)
        sounds = self._memory[index].sounds if index < len(self._memory) else []
        sounds = [s._replace(pitch=s.pitch + shift) for s in sounds if 0 <= s.pitch + shift < 128]
        kept = self._tied & {sound.pitch for sound in sounds if sound.start < 0}
        for _, velocity, pitch in self._pending:
            if not velocity and pitch not in kept:
                self._out.note_off(pitch)
        self._tied, pending = {sound.pitch for sound in sounds if sound.end > 1}, []
        for start, end, pitch, velocity in sounds:
            if start >= 0 or pitch not in kept:
                pending.append((now + max(start, 0) * heard.period, velocity, pitch))
            pending.append((now + min(max(end, start + 0.02), 1 + _GRACE) * heard.period, 0, pitch))
        self._pending = sorted(pending, reverse=True)
        self.wake(now)

    def wake(self, now: float) -> None:
        while self._pending and self._pending[-1][0] <= now:
            _, velocity, pitch = self._pending.pop()
            if velocity:
                self._out.note_on(pitch, velocity)
            else:
                self._out.note_off(pitch)
                self._tied.discard(pitch)
        self.due = self._pending[-1][0] if self._pending else inf

    def _clear(self, _: events.Cleared) -> None:
        self._pending, self._tied, self._beat = [], set(), -1
        self._out.silence()
