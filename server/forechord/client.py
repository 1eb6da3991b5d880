"""A daemon in another process, and an OSC conversation with it: for the demo and benchmarks."""

import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from select import select
from time import perf_counter
from typing import Any, Self

from forechord.errors import ForechordError
from forechord.ports import udp
from forechord.ports.osc_packets import decode, encode


class Client:
    """Both ends are on free loopback ports, so it runs beside a real daemon."""

    def __init__(
        self, *options: str, program: Sequence[str] = ("-m", "forechord", "serve")
    ) -> None:
        (self.socket,) = udp.listen(udp.Address("127.0.0.1", 0), "--send")
        ports = ["--listen", "127.0.0.1:0", "--send", str(udp.bound_address(self.socket))]
        self.process = subprocess.Popen(
            [sys.executable, *program, *ports, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.address = ("127.0.0.1", int(self.printed(r"listening on \S+:(\d+)")))

    def printed(self, pattern: str) -> str:
        """Waits for a line of the daemon's, and returns the pattern's group."""
        assert self.process.stdout and self.process.stderr
        for line in self.process.stdout:
            if found := re.search(pattern, line):
                return found[1]
        self.socket.close()
        raise ForechordError(
            self.process.stderr.read().removeprefix("forechord: ") or "the daemon stopped"
        )

    def send(self, address: str, *arguments: Any) -> None:
        self.socket.sendto(encode(address, *arguments), self.address)

    def receive(self, seconds: float) -> list[Any] | None:
        """The next message as [address, *arguments], if one comes in time."""
        packet = (
            udp.receive(self.socket) if select([self.socket], (), (), max(seconds, 0))[0] else None
        )
        return (
            next(([address, *arguments] for address, arguments in decode(packet)), None)
            if packet
            else None
        )

    def wait(self, *start: Any, seconds: float = 10) -> list[Any]:
        deadline = perf_counter() + seconds
        while (left := deadline - perf_counter()) > 0:
            if (message := self.receive(left)) and tuple(message[: len(start)]) == start:
                return message
        raise ForechordError(f"the daemon sent no {' '.join(map(str, start))} in {seconds:g} s")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=10)
        self.process.kill()
        self.socket.close()
