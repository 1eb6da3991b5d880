"""Keeps a MIDI port open across unplugging and replugging."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from time import sleep
from typing import Any, cast

from forechord.errors import ForechordError
from forechord.ports import midi_backend
from forechord.ports.jack_watch import JackWatch
from forechord.ports.midi_backend import (
    CLIENT,
    VIRTUAL,
    choose,
    device_name,
    explained,
    hushed,
    still_listed,
)

# Once JACK's server is dead, using or freeing any of its clients would crash the process.
_abandoned: list[object] = []
ctypes.pythonapi.Py_IncRef(ctypes.py_object(_abandoned))  # so not even at exit


class MidiDevice:
    """An input if given `receive`, else an output."""

    def __init__(
        self,
        wanted: str,
        backend: str | None,
        changed: Callable[[str, bool], None],
        receive: Callable[[Any], None] | None = None,
    ) -> None:
        self._changed, self._receive = changed, receive
        self._backend = midi_backend.backend(backend)
        self._names: Callable[[], list[str]] | None = None
        self.port: Any = None
        self._watcher: Any = None  # the client that lists the ports
        self._jack: JackWatch | None = None
        with hushed(), explained(f"open the MIDI {'input' if receive else 'output'} {wanted!r}"):
            try:
                self._connect(wanted)
            except BaseException:
                self.close()
                raise

    def _connect(self, wanted: str) -> None:
        if self._backend.api == "UNIX_JACK":
            self._jack = JackWatch(f"{CLIENT} server watch")
        if wanted == VIRTUAL:
            self.name = f"{CLIENT} {'in' if self._receive else 'out'}"
            self.port = self._open(self.name, virtual=True)
            return
        self._names = self._lister()
        self._listing = self._names()  # as it was when the port was opened
        self.name = self._current = choose(wanted, self._listing)
        self.port = self._open(self.name)

    def is_called(self, wanted: str) -> bool:
        """Whether that name would have opened the same port."""
        if wanted == VIRTUAL or not self._names:
            return wanted == VIRTUAL and not self._names
        return choose(wanted, self._listing) == self.name

    def _lister(self) -> Callable[[], list[str]]:
        """One lasting client: mido makes two for every listing, which makes JACK drop messages."""
        import rtmidi

        api = getattr(rtmidi, f"API_{self._backend.api or 'UNSPECIFIED'}")
        self._watcher = (rtmidi.MidiIn if self._receive else rtmidi.MidiOut)(api, f"{CLIENT} watch")
        return cast(Callable[[], list[str]], self._watcher.get_ports)

    def _open(self, name: str, virtual: bool = False) -> Any:
        # To mido, naming the client means asking for a virtual port.
        options: dict[str, Any] = {"virtual": True, "client_name": CLIENT} if virtual else {}
        if self._receive:
            return self._backend.open_input(name, callback=self._receive, **options)
        return self._backend.open_output(name, **options)

    @property
    def _server_died(self) -> bool:
        return bool(_abandoned or (self._jack and self._jack.server_died))

    def send(self, message: Any) -> None:
        # With no server to empty its queue, RtMidi's JACK output ends up spinning for ever.
        if self.port is not None and not self._server_died:
            with suppress(Exception):  # unplugged, as the next check will say
                self.port.send(message)

    def check(self) -> None:
        """Notice an unplugging or a replugging.

        This must run on the thread that opened the port: CoreMIDI only refreshes its list there.
        """
        if self._server_died and (self.port is not None or self._names):
            self._abandon()
            self._changed(self.name, False)
        if not self._names:
            return
        try:
            with explained("list ports"):
                names = self._names()
                if self.port is None:
                    ours = device_name(self.name)
                    self._current = next(name for name in names if device_name(name) == ours)
                    self._listing = names
                    self.port = self._open(self._current)
                    self._changed(self.name, True)
            present = still_listed(self._current, self._listing, names)
        except ForechordError:
            present = False
        if not present and self.port is not None:
            self._close_port()
            self._changed(self.name, False)

    def _abandon(self) -> None:
        _abandoned.append((self.port, self._watcher, self._jack))
        if self.port is not None:
            self.port.closed = True  # or mido would close it as the process exits
        self.port = self._names = self._watcher = self._jack = None

    def close(self) -> None:
        if self._server_died:
            self._abandon()
        self._close_port()
        # JACK waits for a client that vanishes without a word, which holds up everyone else.
        if self._watcher is not None:
            with suppress(Exception):
                self._watcher.delete()
        if self._jack:
            self._jack.close()
        self._names = self._watcher = self._jack = None

    def _close_port(self) -> None:
        port, self.port = self.port, None
        if port is not None:
            with suppress(Exception):  # the device may already be gone
                (close_input if self._receive else type(port).close)(port)


def close_input(port: Any) -> None:
    """mido's close can deadlock: RtMidi holds the GIL and waits for a callback that needs it."""
    port._rt.cancel_callback()
    sleep(0.02)
    port._rt.close_port()
    port._rt.delete()
    port.closed = True
