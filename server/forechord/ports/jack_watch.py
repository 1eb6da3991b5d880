"""Learns when the JACK server dies, which RtMidi never says.

Asking through RtMidi would hold the GIL while JACK waits for an input's callback, which needs it.
"""

import ctypes
from ctypes.util import find_library

_NO_START_SERVER = 1
_OnShutdown = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class JackWatch:
    """A client with no ports."""

    def __init__(self, name: str) -> None:
        self.server_died = False
        self._jack = ctypes.CDLL(find_library("jack") or "libjack64")  # the second is Windows's
        self._jack.jack_client_open.restype = ctypes.c_void_p
        client = self._jack.jack_client_open(name.encode(), _NO_START_SERVER, None)
        if not client:
            raise OSError("the JACK server is not running")
        self._client = ctypes.c_void_p(client)
        self._callback = _OnShutdown(self._shut_down)  # kept, or JACK would call freed memory
        self._jack.jack_on_shutdown(self._client, self._callback, None)

    def _shut_down(self, _: int | None) -> None:
        self.server_died = True

    def close(self) -> None:
        self._jack.jack_client_close(self._client)
