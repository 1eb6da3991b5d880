"""A MIDI output that knows what it has sounding, so that nothing is left stuck."""

from collections import deque
from time import perf_counter, sleep
from typing import Any

import mido

from forechord.engine.events import Device
from forechord.ports.midi_device import MidiDevice
from forechord.ports.midi_port import MidiPort
from forechord.ports.port import Post

_ECHO = 0.1  # seconds within which a thru or loopback port returns a note
_ALL_NOTES_OFF = 123


class MidiOut(MidiPort):
    def __init__(self, name: str, backend: str | None, channel: int, post: Post) -> None:
        self._channel, self._post = channel - 1, post
        self._sounding: set[int] = set()
        self._sent: deque[tuple[float, int, bool]] = deque(maxlen=256)
        super().__init__("out", MidiDevice(name, backend, self._changed))

    def note_on(self, pitch: int, velocity: int) -> None:
        self.note_off(pitch)
        self._sounding.add(pitch)
        self._note(pitch, velocity)

    def note_off(self, pitch: int) -> None:
        if pitch in self._sounding:
            self._sounding.remove(pitch)
            self._note(pitch, 0)

    def silence(self) -> None:
        for pitch in sorted(self._sounding):
            self.note_off(pitch)

    def _note(self, pitch: int, velocity: int) -> None:
        self._sent.append((perf_counter(), pitch, velocity > 0))
        self._send("note_on" if velocity else "note_off", note=pitch, velocity=velocity)

    def _send(self, kind: str, **values: int) -> None:
        self.device.send(mido.Message(kind, channel=self._channel, **values))

    def is_echo(self, message: Any, time: float) -> bool:
        """Whether an incoming note is one of ours come back. Each of ours excuses one."""
        if message.type not in ("note_on", "note_off") or message.channel != self._channel:
            return False
        heard = (message.note, message.type == "note_on" and message.velocity > 0)
        for sent in self._sent:
            if sent[1:] == heard and 0 <= time - sent[0] < _ECHO:
                self._sent.remove(sent)
                return True
        return False

    def _changed(self, name: str, present: bool) -> None:
        # The synth may still hold whatever was down when its cable came out.
        self.silence()
        self._send("control_change", control=_ALL_NOTES_OFF)
        self._post(Device(name, present, is_input=False), perf_counter())

    def close(self) -> None:
        self.silence()
        sleep(0.05)  # for the driver to deliver the last releases
        super().close()
