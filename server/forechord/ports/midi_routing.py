"""What each MIDI message means: which part a note is in, and which controls are buttons."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from forechord.engine import events
from forechord.engine.settings import MIDI_CHANNELS
from forechord.errors import ForechordError, quoted
from forechord.formats.midi_channels import DRUMS, DrumChannel
from forechord.theory.chord import LETTERS

BACKENDS = {
    "alsa": "LINUX_ALSA",
    "jack": "UNIX_JACK",
    "coremidi": "MACOSX_CORE",
    "winmm": "WINDOWS_MM",
}
ROLES = ("keys", "melody", "bass", "drums", "ignore")
ACTIONS = ("tap", "downbeat", "reset", "hold", "panic", "start", "stop", "next", "previous")
_PEDALS = {"sustain": "cc64", "sostenuto": "cc66", "soft": "cc67"}
_SUSTAIN = 64
_PRESSED = 64  # the value from which a pedal is down
_RESET_CONTROLLERS = 121
_SILENCERS = (120, 123, 124, 125, 126, 127)  # all sound off, all notes off, and changes of mode
_EVERY_CHANNEL, _EVERY_PITCH = range(MIDI_CHANNELS), range(128)
_CLOCK = ("clock", "start", "stop", "continue")


class Role(NamedTuple):
    name: str
    channels: range
    pitches: range


_IGNORE_ALL = Role("ignore", _EVERY_CHANNEL, _EVERY_PITCH)


class Control(NamedTuple):
    source: str  # like cc67 or note21
    action: str


def _pitch(text: str) -> int:
    if named := re.fullmatch(r"([A-G])([#b]?)(-?\d)", text.capitalize()):
        letter, sign, octave = named.groups()
        return LETTERS[letter] + {"#": 1, "b": -1, "": 0}[sign] + 12 * (int(octave) + 1)
    return int(text)


def parse_role(text: str) -> Role:
    """`melody=ch2`, `bass=below C3` or `melody=from 72`."""
    if text in ROLES:
        return Role(text, _EVERY_CHANNEL, _EVERY_PITCH)
    pattern = rf"({'|'.join(ROLES)})=(ch|below|from) ?(\d{{1,3}}|[a-g][#b]?-?\d)"
    if found := re.fullmatch(pattern, text.strip().lower()):
        name, by, where = found.groups()
        if by == "ch" and where.isdigit() and int(where) - 1 in _EVERY_CHANNEL:
            return Role(name, range(int(where) - 1, int(where)), _EVERY_PITCH)
        if by != "ch" and (split := _pitch(where)) in _EVERY_PITCH:
            pitches = _EVERY_PITCH[:split] if by == "below" else _EVERY_PITCH[split:]
            return Role(name, _EVERY_CHANNEL, pitches)
    raise ForechordError(
        f"cannot read the role {quoted(text)}; write it like melody=ch2, bass=belowC3 "
        "or melody=from72"
    )


def parse_control(text: str) -> Control:
    """`tap=cc67`, `reset=note21` or `hold=sostenuto`."""
    action, _, source = text.strip().lower().replace(" ", "").partition("=")
    pattern = r"(?P<kind>cc(?=\d)|note)(?P<number>\d{1,3}|[a-g][#b]?-?\d)"
    found = re.fullmatch(pattern, _PEDALS.get(source, source))
    if action not in ACTIONS or not found or _pitch(found["number"]) not in _EVERY_PITCH:
        raise ForechordError(
            f"cannot read the control {quoted(text)}; write it like tap=cc67 or "
            f"reset=note21, with one of {', '.join(ACTIONS)}"
        )
    return Control(f"{found['kind']}{_pitch(found['number'])}", action)


class Router:
    """One for each input."""

    def __init__(self, roles: Iterable[Role], controls: Mapping[str, str]) -> None:
        self._roles, self._controls = list(roles), controls
        self._drum_channel = DrumChannel()
        self._pedals: dict[int, int] = {}  # each controller that is down, and its channel
        self._sounding: dict[tuple[int, int], str] = {}  # the role of each channel and pitch

    def route(self, message: Any) -> Iterator[events.Input]:
        kind, is_drum = message.type, self._drum_channel.is_drum(message)
        if kind in _CLOCK:
            yield events.MidiClock(events.ClockMessage(kind))
        elif kind == "songpos":
            yield events.MidiClock(events.ClockMessage.SONG_POSITION, message.pos)
        elif kind in ("note_on", "note_off"):
            velocity = message.velocity if kind == "note_on" else 0
            if action := self._controls.get(f"note{message.note}"):
                yield from _pressed(action, velocity > 0)
            elif velocity:
                yield from self._strike(message.channel, message.note, velocity, is_drum)
            else:
                yield from self._release(message.channel, message.note)
        elif kind == "control_change":
            yield from self._controller(message.channel, message.control, message.value)

    def _role(self, channel: int, pitch: int, is_drum: bool) -> str:
        for role in self._roles:
            # A split point is for a keyboard: only a role that is plainly for drums takes one.
            takes_drums = len(role.channels) == 1 or role == _IGNORE_ALL
            if channel in role.channels and pitch in role.pitches and (takes_drums or not is_drum):
                return role.name
        return "drums" if is_drum else "keys"

    def _strike(
        self, channel: int, pitch: int, velocity: int, is_drum: bool
    ) -> Iterator[events.Input]:
        role = self._role(channel, pitch, is_drum)
        if role == "drums":
            yield events.DrumHit(pitch, velocity)
        else:
            self._sounding[channel, pitch] = role
            yield from _note(role, pitch, velocity)

    def _release(self, channel: int, pitch: int) -> Iterator[events.Input]:
        """A note ends in the role in which it began, whatever its channel now seems to be."""
        role = self._sounding.pop((channel, pitch), None)
        yield from _note(role or self._role(channel, pitch, channel == DRUMS), pitch, 0)

    def _controller(self, channel: int, number: int, value: int) -> Iterator[events.Input]:
        down = value >= _PRESSED
        if action := self._controls.get(f"cc{number}"):
            # A continuous pedal sends many values on its way down; only the crossing counts.
            if down != (number in self._pedals):
                self._move_pedal(channel, number, down)
                yield from _pressed(action, down)
        elif number == _SUSTAIN and self._has_keys(channel):
            self._move_pedal(channel, number, down)
            yield events.Sustain(down)
        elif number == _RESET_CONTROLLERS:
            for pedal in [pedal for pedal, on in self._pedals.items() if on == channel]:
                yield from self._controller(channel, pedal, 0)
        elif number in _SILENCERS:
            for pitch in sorted(pitch for on, pitch in self._sounding if on == channel):
                yield from self._release(channel, pitch)

    def _move_pedal(self, channel: int, number: int, down: bool) -> None:
        if down:
            self._pedals[number] = channel
        else:
            self._pedals.pop(number, None)

    def _has_keys(self, channel: int) -> bool:
        # MPE sends the pedal on channel 1 or 16, so on channel 10 it is a drummer's.
        return any(self._role(channel, pitch, channel == DRUMS) == "keys" for pitch in _EVERY_PITCH)


def _note(role: str, pitch: int, velocity: int) -> Iterator[events.Input]:
    if role == "melody":
        yield events.MelodyNote(pitch, velocity)
    elif role in ("keys", "bass"):
        yield events.KeyNote(pitch, velocity, role == "bass")


def _pressed(action: str, down: bool) -> Iterator[events.Input]:
    if action == "hold":
        yield events.Hold(down)
    elif down:
        yield events.Button(action)
