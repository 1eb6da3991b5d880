"""Hands work from other threads to the engine's, and wakes it."""

import socket
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from forechord.ports.port import Port


class Mailbox(Port):
    def __init__(self) -> None:
        self._reader, self.bell = socket.socketpair()
        self._reader.setblocking(False)
        self.bell.setblocking(False)
        self._jobs: deque[Callable[[], None]] = deque()

    def put(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)
        with suppress(OSError):  # a full buffer is already ringing
            self.bell.send(b"\0")

    def readers(self) -> Iterable[tuple[socket.socket, Callable[[], None]]]:
        return [(self._reader, self._run)]

    def _run(self) -> None:
        with suppress(OSError):
            self._reader.recv(65536)
        for _ in range(len(self._jobs)):
            self._jobs.popleft()()

    def close(self) -> None:
        self._reader.close()
        self.bell.close()
