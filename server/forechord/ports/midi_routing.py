"""What each MIDI message means: which part a note is in, and which controls are buttons."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from forechord.engine import events
from forechord.errors import ForechordError, quoted
from forechord.theory.chord import LETTERS

BACKENDS = {
    "alsa": "LINUX_ALSA",
    "jack": "UNIX_JACK",
    "coremidi": "MACOSX_CORE",
    "winmm": "WINDOWS_MM",
}
ROLES = ("keys", "melody", "bass", "ignore")
ACTIONS = ("tap", "downbeat", "reset", "hold", "panic", "start", "stop", "next", "previous")
_PEDALS = {"sustain": "cc64", "sostenuto": "cc66", "soft": "cc67"}
_DRUMS = 9
_SUSTAIN = 64
_SILENCERS = (120, 123)  # all sound off, all notes off
_CLOCK = ("clock", "start", "stop", "continue")


class Role(NamedTuple):
    name: str
    channels: range
    pitches: range


def _pitch(text: str) -> int:
    if named := re.fullmatch(r"([A-G])([#b]?)(-?\d)", text.capitalize()):
        return LETTERS[named[1]] + {"#": 1, "b": -1, "": 0}[named[2]] + 12 * (int(named[3]) + 1)
    return int(text)


def parse_role(text: str) -> Role:
    """`melody=ch2`, `bass=below C3` or `melody=from 72`."""
    found = re.fullmatch(r"(\w+)=(ch|below|from) ?(\d{1,3}|[a-g][#b]?-?\d)", text.strip().lower())
    if found and found[1] in ROLES:
        value, every = _pitch(found[3]), range(128)
        if found[2] == "ch" and found[3].isdigit() and 1 <= value <= 16:
            return Role(found[1], range(value - 1, value), every)
        if found[2] != "ch" and value in every:
            return Role(found[1], every, every[:value] if found[2] == "below" else every[value:])
    if text in ROLES:
        return Role(text, range(16), range(128))
    raise ForechordError(
        f"cannot read the role {quoted(text)}; write it like melody=ch2, bass=belowC3 "
        "or melody=from72"
    )


def parse_control(text: str) -> tuple[str, str]:
    """`tap=cc67`, `reset=note21` or `hold=sostenuto`, as (control, action)."""
    action, _, control = text.strip().lower().replace(" ", "").partition("=")
    found = re.fullmatch(
        r"(cc)(\d{1,3})|(note)(\d{1,3}|[a-g][#b]?-?\d)", _PEDALS.get(control, control)
    )
    if (
        action not in ACTIONS
        or not found
        or not 0 <= (number := _pitch(found[2] or found[4])) < 128
    ):
        raise ForechordError(
            f"cannot read the control {quoted(text)}; write it like tap=cc67 or "
            f"reset=note21, with one of {', '.join(ACTIONS)}"
        )
    return f"{found[1] or found[3]}{number}", action


class Router:
    """One for each input."""

    def __init__(self, roles: Iterable[Role], controls: Mapping[str, str]) -> None:
        self._roles, self._controls = list(roles), controls
        self._down: set[str] = set()
        self._sounding: set[tuple[int, int]] = set()

    def _role(self, channel: int, pitch: int) -> str:
        for role in self._roles:
            # Drums are only heard by asking for their channel.
            if (
                channel in role.channels
                and pitch in role.pitches
                and (channel != _DRUMS or len(role.channels) == 1)
            ):
                return role.name
        return "ignore" if channel == _DRUMS else "keys"

    def route(self, message: Any) -> Iterator[events.Input]:
        kind = message.type
        if kind in _CLOCK:
            yield events.MidiClock(events.ClockMessage(kind))
        elif kind == "songpos":
            yield events.MidiClock(events.ClockMessage.SONG_POSITION, message.pos)
        elif kind in ("note_on", "note_off"):
            velocity = message.velocity * (kind == "note_on")
            if (control := f"note{message.note}") in self._controls:
                yield from self._press(control, velocity > 0)
            else:
                yield from self._note(message.channel, message.note, velocity)
        elif kind == "control_change":
            if (control := f"cc{message.control}") in self._controls:
                yield from self._press(control, message.value >= 64)
            elif message.control == _SUSTAIN and any(
                self._role(message.channel, p) == "keys" for p in range(0, 128, 6)
            ):
                yield events.Sustain(message.value >= 64)
            elif message.control in _SILENCERS:
                for channel, pitch in sorted(self._sounding):
                    if channel == message.channel:
                        yield from self._note(channel, pitch, 0)

    def _note(self, channel: int, pitch: int, velocity: int) -> Iterator[events.Input]:
        (self._sounding.add if velocity else self._sounding.discard)((channel, pitch))
        role = self._role(channel, pitch)
        if role == "melody":
            yield events.MelodyNote(pitch, velocity)
        elif role != "ignore":
            yield events.KeyNote(pitch, velocity, role == "bass")

    def _press(self, control: str, down: bool) -> Iterator[events.Input]:
        """A continuous pedal sends many values on its way down; only the crossing counts."""
        if down == (control in self._down) and control.startswith("cc"):
            return
        (self._down.add if down else self._down.discard)(control)
        if (action := self._controls[control]) == "hold":
            yield events.Hold(down)
        elif down:
            yield events.Button(action)
