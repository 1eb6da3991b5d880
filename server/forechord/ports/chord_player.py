"""Sounds the forecast: on each beat, the chord that was forecast for it."""

from collections.abc import Callable, Mapping
from typing import Any

from forechord.engine import events
from forechord.ports.midi_out import MidiOut
from forechord.ports.port import Port
from forechord.theory.alphabet import N, chord_of
from forechord.theory.voicings import smooth_voicing

_VELOCITY = 64
_CLICK = 96


class ChordPlayer(Port):
    def __init__(self, out: MidiOut) -> None:
        self._out = out
        self._next = self._sounding = N
        self._voicing: tuple[int, ...] = ()
        self._new_beat = self._restruck = False

    def listeners(self) -> Mapping[type, Callable[[Any], None]]:
        return {
            events.Forecast: self._forecast,
            events.Heard: self._heard,
            events.Cleared: self._clear,
            events.CountIn: lambda _: self._out.note_on(_CLICK, 90),
        }

    def _forecast(self, forecast: events.Forecast) -> None:
        self._new_beat = forecast.revision == 0 and forecast.beat >= 0
        self._restruck = self._new_beat and self._next != self._sounding
        if self._restruck:
            self._strike(self._next)
        self._next = forecast.labels[0]

    def _heard(self, heard: events.Heard) -> None:
        """A piano sound dies away, so a held chord is struck again each bar."""
        if self._new_beat and heard.position == 1 and not self._restruck:
            self._strike(self._sounding)
        self._new_beat = False

    def _strike(self, label: int) -> None:
        self._out.silence()
        self._sounding = label
        if label != N:
            self._voicing = smooth_voicing(chord_of(label), self._voicing)
            for pitch in self._voicing:
                self._out.note_on(pitch, _VELOCITY)

    def _clear(self, cleared: events.Cleared) -> None:
        self._strike(N)
        if cleared.cause is events.Cause.RESET:
            self._next = N
