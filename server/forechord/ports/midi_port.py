"""What a MIDI input and output share: a device that is watched, reported on and closed."""

from collections.abc import Mapping

from forechord.ports.midi_device import MidiDevice
from forechord.ports.port import Port

_CHECK_EVERY = 0.25  # seconds


class MidiPort(Port):
    due = 0.0

    def __init__(self, direction: str, device: MidiDevice) -> None:
        self._direction, self.device = direction, device

    def wake(self, now: float) -> None:
        self.due = now + _CHECK_EVERY
        self.device.check()

    def health(self) -> Mapping[str, tuple[bool, str]]:
        present = self.device.port is not None
        name = f"MIDI {self._direction} {self.device.name}"
        return {name: (present, "connected" if present else "lost")}

    def close(self) -> None:
        self.device.close()
