"""A MIDI input."""

from collections.abc import Callable, Mapping
from functools import partial
from time import perf_counter
from typing import Any

from forechord.engine.events import Device
from forechord.ports.mailbox import Mailbox
from forechord.ports.midi_device import CHECK_EVERY, MidiDevice
from forechord.ports.midi_routing import Router
from forechord.ports.port import Port, Post


class MidiIn(Port):
    due = 0.0

    def __init__(
        self,
        name: str,
        backend: str | None,
        router: Router,
        is_echo: Callable[[Any, float], bool],
        mailbox: Mailbox,
        post: Post,
    ) -> None:
        self._router, self._is_echo, self._mailbox, self._post = router, is_echo, mailbox, post
        self.device = MidiDevice(name, backend, self._changed, self._arrived)

    def _arrived(self, message: Any) -> None:
        # mido drops the driver's timestamp, so take our own before the message waits its turn.
        self._mailbox.put(partial(self._route, message, perf_counter()))

    def _route(self, message: Any, time: float) -> None:
        if not self._is_echo(message, time):
            for event in self._router.route(message):
                self._post(event, time)

    def _changed(self, name: str, present: bool) -> None:
        self._post(Device(name, present), perf_counter())

    def wake(self, now: float) -> None:
        self.due = now + CHECK_EVERY
        self.device.check()

    def health(self) -> Mapping[str, tuple[bool, str]]:
        present = self.device.port is not None
        return {f"MIDI in {self.device.name}": (present, "connected" if present else "lost")}

    def close(self) -> None:
        self.device.close()
