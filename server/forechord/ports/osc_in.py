"""OSC messages to engine inputs."""

import re
from collections.abc import Callable, Iterator
from math import ceil, isfinite
from typing import Any, NamedTuple

from forechord.engine import events
from forechord.engine.events import SILENCE, UNKNOWN, Input, Problem
from forechord.engine.practice import AS_WRITTEN
from forechord.errors import ForechordError, quoted
from forechord.ports.osc_packets import Message, Unreadable, unpack
from forechord.theory.alphabet import parse_label
from forechord.theory.repeats import MOST_BARS
from forechord.theory.spelling import parse_key
from forechord.theory.voicings import name_notes

EXTRAS = ("alternatives", "distribution", "notes")


class Also(NamedTuple):
    """A request for more output. It is the port's business, not the engine's."""

    extra: str
    on: bool


Read = Input | Problem | Also
_MOST_NOTES = 32
_NOT_UTF_8 = "\N{REPLACEMENT CHARACTER}"


def read_packet(packet: bytes) -> tuple[Read, ...]:
    return tuple(event for item in unpack(packet) for event in _read_item(item))


def _read_item(item: Message | Unreadable) -> Iterator[Read]:
    if isinstance(item, Message):
        yield from read_message(item.address, item.arguments)
        if any(isinstance(word, str) and _NOT_UTF_8 in word for word in item.arguments):
            yield Problem(f"{quoted(item.address)} has text that is not UTF-8; send it as UTF-8")
        return
    # What surely happened still counts. Any other message might mean the opposite of its start.
    if item.start and item.start.address == "/beat":
        yield from _beat(item.start.arguments[:1])
    elif item.start and item.start.address == "/chord":
        yield events.ChordChange(UNKNOWN)
    yield Problem(item.cause)


def read_message(address: str, arguments: list[Any]) -> Iterator[Read]:
    name = address[1:]
    try:
        if name == "beat":
            yield from _beat(arguments)
        elif name == "chord":
            label, problems = _chord(arguments)
            yield events.ChordChange(label)
            yield from problems
        elif name in events.BUTTONS:
            if name == "ping" or arguments[:1] != [0]:
                yield events.Button(name)
        elif name in _MESSAGES:
            usage, build = _MESSAGES[name]
            if len(arguments) < len(usage.split()):
                raise ForechordError(f"expected {usage}, got {quoted(arguments)}")
            yield build(*arguments)
        else:
            yield Problem(f"unknown address {quoted(address)}")
    except ForechordError as error:
        yield Problem(f"{address}: {error}", name.replace("meter", "metre"))


def _number(value: Any, name: str, low: float, high: float) -> float:
    if not isinstance(value, int | float) or not isfinite(value) or not low <= value <= high:
        raise ForechordError(
            f"{name} must be a number from {low:g} to {high:g}, not {quoted(value)}"
        )
    return value


def _whole(value: Any, name: str, low: int, high: int) -> int:
    if _number(value, name, low, high) != int(value):
        raise ForechordError(f"{name} must be a whole number, not {quoted(value)}")
    return int(value)


def _level(value: Any, name: str) -> float:
    return _number(value, name, 0, 127)


def _note(pitch: Any, velocity: Any) -> tuple[int, int]:
    """A pitch tracker sends fractional pitches, and a control surface velocities up to 1."""
    level = _level(velocity, "velocity")
    return round(_level(pitch, "pitch")), ceil(level)


def _text(arguments: tuple[Any, ...] | list[Any]) -> str:
    """Pd and Max split on spaces, and turn the 7 of `G 7` into a number."""
    return " ".join(f"{word:g}" if isinstance(word, float) else str(word) for word in arguments)


def _sustain(value: Any, *_: Any) -> events.Sustain:
    """0 to 127 as in MIDI, or 0 to 1 as from a toggle."""
    level = _level(value, "the pedal")
    return events.Sustain(level >= 64 or 0.5 <= level <= 1)


def _also(extra: Any, on: Any = 1, *_: Any) -> Also:
    if extra not in EXTRAS:
        raise ForechordError(f"expected one of {', '.join(EXTRAS)}, got {quoted(extra)}")
    return Also(extra, on != 0)


def _mix(setting: str) -> Callable[..., Read]:
    """A fader sends fractions."""

    def build(part: Any, value: Any = 1, *_: Any) -> events.Mix:
        amount = _number(value, f"the {setting}", 0, 1000)
        return events.Mix(
            str(part)[:20], setting, int(amount > 0) if setting == "mute" else round(amount)
        )

    return build


def _practise(option: Any, value: Any = 0, last: Any = None, *_: Any) -> events.Practise:
    if option == "key":
        key = parse_key(str(value))
        if key is None and value != "off":
            raise ForechordError(f"expected a key such as Eb, or off, got {quoted(value)}")
        return events.Practise(option, AS_WRITTEN if key is None else key % 12)
    if option == "loop" and (bars := re.fullmatch(r"(\d{1,5})-(\d{1,5})", str(value))):
        value, last = map(int, bars.groups())
    number = 0 if value == "off" else _whole(value, str(option)[:20], -MOST_BARS, MOST_BARS)
    until = number if last is None else _whole(last, "the last bar", 0, MOST_BARS)
    return events.Practise(str(option)[:20], number, until if option == "loop" else 0)


def _manner(setting: Any, value: Any, agent: Any = "", *_: Any) -> events.SetManner:
    amount = value[:20] if isinstance(value, str) else round(_number(value, "it", -1000, 1000))
    return events.SetManner(str(setting)[:20], amount, _text([agent]).removeprefix("/")[:200])


def _metre(beats: Any, *_: Any) -> events.Metre:
    if beats == "auto":
        return events.Metre(0)
    return events.Metre(_whole(beats, "beats in a bar", 1, events.LONGEST_BAR))


_MESSAGES: dict[str, tuple[str, Callable[..., Read]]] = {
    "keys": ("pitch velocity", lambda *values: events.KeyNote(*_note(*values[:2]))),
    "bass": ("pitch velocity", lambda *values: events.KeyNote(*_note(*values[:2]), bass=True)),
    "melody": ("pitch velocity", lambda *values: events.MelodyNote(*_note(*values[:2]))),
    "drum": ("pitch velocity", lambda *values: events.DrumHit(*_note(*values[:2]))),
    "sustain": ("value", _sustain),
    "metre": ("beats", _metre),
    "meter": ("beats", _metre),
    "tempo": (
        "bpm",
        lambda bpm, *_: events.Tempo(
            float(_number(bpm, "the tempo", events.SLOWEST, events.FASTEST))
        ),
    ),
    "clock": ("name", lambda name, *_: events.ChooseClock(str(name)[:20])),
    "hold": ("value", lambda value, *_: events.Hold(_level(value, "hold") > 0)),
    "also": ("name", _also),
    "cue": ("title", lambda *words: events.Cue(_text(words)[:200])),
    "band": ("style", lambda name, *_: events.BandStyle(str(name)[:20])),
    "mute": ("part", _mix("mute")),
    "level": ("part percent", _mix("level")),
    "channel": ("part channel", _mix("channel")),
    "program": ("part program", _mix("program")),
    "practice": ("option", _practise),
    "agent": ("setting value", _manner),
    "jump": ("bar", lambda bar, *_: events.Jump(_whole(bar, "the bar", 0, MOST_BARS))),
}


def _beat(arguments: list[Any]) -> Iterator[Read]:
    """The beat comes first, and counts whatever is wrong with the rest."""
    position, problems, label = 0, [], None
    if arguments == ["bang"]:
        arguments = []
    if arguments and not isinstance(arguments[0], str):
        try:
            position = _whole(arguments[0], "the position", 0, events.LONGEST_BAR)
        except ForechordError as error:
            problems.append(Problem(f"/beat: {error}"))
        arguments = arguments[1:]
    if arguments:
        label, more = _chord(arguments)
        problems += more
    yield events.Beat(position, label)
    yield from problems


def _chord(arguments: list[Any]) -> tuple[int, list[Problem]]:
    try:
        if arguments and not isinstance(arguments[0], str):
            return name_notes(
                [round(_level(pitch, "a chord's note")) for pitch in arguments[:_MOST_NOTES]]
            ), []
        symbol = _text(arguments).strip()
        special = {"": SILENCE, "-": SILENCE, "X": UNKNOWN}
        return special[symbol] if symbol in special else parse_label(symbol), []
    except ForechordError as error:
        return UNKNOWN, [Problem(str(error), "chord")]
