"""OSC packets to messages and back."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pythonosc.parsing import osc_types

from forechord.errors import ForechordError, quoted
from forechord.formats.files import as_text

_BUNDLE = b"#bundle\0"
_BUNDLE_HEAD = 16  # bytes: that word, and a time tag
_DEEPEST = 8
_DAMAGE = (osc_types.ParseError, ValueError, IndexError, OverflowError)


class Message(NamedTuple):
    address: str
    arguments: list[Any]


class Unreadable(NamedTuple):
    cause: str
    start: Message | None = None  # as much of the message as could be read


def _get_string(packet: bytes, at: int) -> tuple[str, int]:
    """python-osc's own gives up on a whole message for one byte that is not UTF-8."""
    end = packet.index(b"\0", at)
    return packet[at:end].decode(errors="replace"), end + 4 - end % 4


_WRITERS: dict[type, tuple[str, Callable[[Any], bytes]]] = {
    int: ("i", osc_types.write_int),
    float: ("f", osc_types.write_float),
    str: ("s", lambda text: osc_types.write_string(as_text(text))),
}
_READERS: dict[str, Callable[[bytes, int], tuple[Any, int]]] = {
    "i": osc_types.get_int,
    "h": osc_types.get_int64,
    "f": osc_types.get_float,
    "d": osc_types.get_double,
    "s": _get_string,
    "S": _get_string,  # a symbol
    "b": osc_types.get_blob,
    "t": osc_types.get_timetag,
    "T": lambda _, at: (True, at),
    "F": lambda _, at: (False, at),
    "N": lambda _, at: (None, at),
}
_NO_VALUE = "I[]"  # an impulse, and the brackets of an array


def encode(address: str, *arguments: int | float | str) -> bytes:
    tags, body = ",", b""
    for argument in arguments:
        tag, write = _WRITERS[type(argument)]
        tags, body = tags + tag, body + write(argument)
    return osc_types.write_string(address) + osc_types.write_string(tags) + body


def decode(packet: bytes) -> list[Message]:
    """The messages of a packet that must be sound throughout."""
    messages = []
    for item in unpack(packet):
        if isinstance(item, Unreadable):
            raise ForechordError(item.cause)
        messages.append(item)
    return messages


def unpack(packet: bytes, depth: int = 0) -> Iterator[Message | Unreadable]:
    """A packet's messages in order, whatever their time tags. A bad one spoils no other."""
    try:
        if not packet.startswith(_BUNDLE):
            yield _message(packet)
            return
        at = _BUNDLE_HEAD
        while at < len(packet):
            size, at = osc_types.get_int(packet, at)
            if depth >= _DEEPEST or not 0 < size <= len(packet) - at:
                raise ValueError
            yield from unpack(packet[at : at + size], depth + 1)
            at += size
    except _DAMAGE:
        yield Unreadable(f"not an OSC packet: {quoted(packet)}")


def _message(packet: bytes) -> Message | Unreadable:
    if not packet.startswith(b"/"):
        raise ValueError
    address, at = _get_string(packet, 0)
    message = Message(address, [])
    try:
        tags, at = _get_string(packet, at) if at < len(packet) else ("", at)
        for tag in tags.removeprefix(","):
            if tag in _READERS:
                value, at = _READERS[tag](packet, at)
                message.arguments.append(value)
            elif tag not in _NO_VALUE:
                cause = f"{quoted(address)} has types {quoted(tags)}; send numbers and strings"
                return Unreadable(cause, message)
    except _DAMAGE:
        return Unreadable(f"not an OSC packet: {quoted(packet)}", message)
    return message
