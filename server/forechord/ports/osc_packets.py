"""OSC packets to messages and back."""

from collections.abc import Callable
from typing import Any

from pythonosc import osc_bundle, osc_message
from pythonosc.parsing import osc_types

from forechord.errors import ForechordError, quoted
from forechord.formats.files import as_text

Message = tuple[str, list[Any]]
_WRITERS: dict[type, tuple[str, Callable[[Any], bytes]]] = {
    int: ("i", osc_types.write_int),
    float: ("f", osc_types.write_float),
    str: ("s", lambda text: osc_types.write_string(as_text(text))),
}
_DEEPEST = 8
_READABLE = frozenset(b"ihfdsbTFNt[]\0")


def encode(address: str, *arguments: int | float | str) -> bytes:
    tags, body = ",", b""
    for argument in arguments:
        tag, write = _WRITERS[type(argument)]
        tags, body = tags + tag, body + write(argument)
    return osc_types.write_string(address) + osc_types.write_string(tags) + body


def decode(packet: bytes, depth: int = 0) -> list[Message]:
    """The messages of a packet in order, whatever their time tags."""
    try:
        if not osc_bundle.OscBundle.dgram_is_bundle(packet):
            return [_message(packet)]
        messages, at = [], 16
        while at < len(packet):
            size, at = osc_types.get_int(packet, at)
            if depth >= _DEEPEST or not 0 < size <= len(packet) - at:
                raise ValueError
            messages += decode(packet[at : at + size], depth + 1)
            at += size
        return messages
    except ForechordError:
        raise
    except (
        osc_message.ParseError,
        osc_types.ParseError,
        ValueError,
        IndexError,
        OverflowError,
    ) as error:
        raise ForechordError(f"not an OSC packet: {quoted(packet)}") from error


def _message(packet: bytes) -> Message:
    if not packet.startswith(b"/"):
        raise ValueError
    address, at = osc_types.get_string(packet, 0)
    tags = packet[at + 1 : packet.find(b"\0", at)]
    if b"S" in tags:  # a symbol is a string by another name, which python-osc does not know
        tags = tags.replace(b"S", b"s")
        packet = packet[: at + 1] + tags + packet[at + 1 + len(tags) :]
    if tags == b"I":  # an impulse: a button with no value
        return address, []
    if not _READABLE.issuperset(tags):  # python-osc would skip it and misread the rest
        raise ForechordError(
            f"{quoted(address)} has types {quoted(tags)}; send numbers and strings"
        )
    return address, osc_message.OscMessage(packet).params
