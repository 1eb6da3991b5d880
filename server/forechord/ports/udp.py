"""Addresses and sockets."""

import errno
import socket
from contextlib import suppress
from typing import NamedTuple

from forechord.errors import ForechordError, quoted

LARGEST_DATAGRAM = 65535


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @classmethod
    def parse(cls, text: str) -> "Address":
        """`HOST:PORT`, `[IPv6]:PORT`, or a port alone for this machine."""
        host, _, port = text.strip().rpartition(":")
        if not (port.isascii() and port.isdigit() and int(port) < 65536):
            raise ForechordError(
                f"cannot read the address {quoted(text)}; write it like 127.0.0.1:9410"
            )
        return cls(host.strip("[]") or "127.0.0.1", int(port))

    def resolve(self) -> list[tuple[socket.AddressFamily, tuple]]:
        """IPv4 first, which is all that Max and Pd listen on."""
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise ForechordError(
                f"cannot find the host {quoted(self.host)}; check its name"
            ) from error
        return sorted({(item[0], item[4]) for item in found})


def listen(address: Address, option: str) -> list[socket.socket]:
    """A socket for each of the host's addresses: `localhost` has two."""
    sockets: list[socket.socket] = []
    for family, target in address.resolve():
        receiver = socket.socket(family, socket.SOCK_DGRAM)
        try:
            receiver.bind(target)
        except OSError as error:
            receiver.close()
            if sockets and error.errno != errno.EADDRINUSE:
                continue  # a machine with IPv6 switched off
            raise ForechordError(
                f"cannot listen on {address}: {error.strerror}; "
                f"stop the program that has it, or choose another with {option}"
            ) from error
        with suppress(OSError):
            receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**21)
        receiver.setblocking(False)
        sockets.append(receiver)
    return sockets


def bound_address(receiver: socket.socket) -> Address:
    return Address(*receiver.getsockname()[:2])


def receive(receiver: socket.socket) -> bytes | None:
    try:
        return receiver.recv(LARGEST_DATAGRAM)
    except OSError:
        return None


class Sender:
    """Its socket is never read, so Windows' reset for a closed port harms nothing."""

    def __init__(self, address: Address) -> None:
        family, self.target = address.resolve()[0]
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self.failure = ""

    def send(self, packet: bytes) -> None:
        try:
            self._socket.sendto(packet, self.target)
        except OSError as error:
            self.failure = f"cannot send to {Address(*self.target[:2])}: {error.strerror}"

    def close(self) -> None:
        self._socket.close()
