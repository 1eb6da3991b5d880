"""The daemon on a clock that skips its idle time, so that a night's playing takes minutes.

It is played to from its standard input: lines of a time in seconds, and an OSC packet in hex.
"""

import runpy
import select
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from math import inf

STARTING_UP = 2.0  # seconds in real time, to say where it listens and be joined by the page
_real_time, _real_select = time.perf_counter, select.select


class _Clock:
    def __init__(self) -> None:
        self._skipped, self._hurries_from = 0.0, inf
        self._sender = socket.socket(type=socket.SOCK_DGRAM)
        self._script = self._lines()
        self._next: tuple[float, bytes] | None = None

    def now(self) -> float:
        return _real_time() + self._skipped

    def _lines(self) -> Iterator[tuple[float, bytes]]:
        start = self.now()
        for due, packet in map(str.split, sys.stdin):
            yield start + float(due), bytes.fromhex(packet)
        sys.exit()

    def select(
        self, sockets: Sequence[socket.socket], _: object, __: object, seconds: float
    ) -> tuple[list, list, list]:
        self._hurries_from = min(self._hurries_from, self.now() + STARTING_UP)
        if self.now() < self._hurries_from:
            return _real_select(sockets, (), (), seconds)
        if not _real_select(sockets, (), (), 0)[0]:
            now = self.now()  # time stands still while the next line is awaited
            due, packet = self._next = self._next or next(self._script)
            self._skipped = min(max(due, now), now + seconds) - _real_time()
            if due <= self.now():
                osc = next(each for each in sockets if each.type == socket.SOCK_DGRAM)
                self._sender.sendto(packet, osc.getsockname())
                self._next = None
        return _real_select(sockets, (), (), 0)


if __name__ == "__main__":
    clock = _Clock()
    # The daemon's modules take these by name, and none of them has been imported yet.
    time.perf_counter, select.select = clock.now, clock.select  # type: ignore[assignment]
    runpy.run_module("forechord")
