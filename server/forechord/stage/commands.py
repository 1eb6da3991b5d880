"""All that a page may ask for. Each command is a JSON array: when it was given, its name, and its
arguments. Anything else is ignored."""

import json
from math import isfinite
from time import perf_counter
from typing import Any

from forechord.errors import ForechordError
from forechord.stage.room import Room
from forechord.stage.shelf import Shelf
from forechord.stage.viewer import Viewer

# These go to the daemon as the OSC messages of the same names, and are checked there.
_MESSAGES = (
    *("tap", "downbeat", "reset", "panic", "start", "stop", "hold"),
    *("tempo", "metre", "clock", "band", "level", "mute", "practice", "agent"),
    *("cue", "next", "previous", "jump"),
)
_KEY_VELOCITY = 80


class Commands:
    def __init__(self, room: Room, shelf: Shelf) -> None:
        self._room, self._shelf = room, shelf

    def obey(self, viewer: Viewer, text: str | bytes) -> None:
        try:
            time, *command = json.loads(text)
            time = float(time) if time is not None and isfinite(time) else None
        except (ValueError, TypeError, OverflowError, RecursionError):
            return
        try:
            self._play(viewer, time, command)
            self._arrange(viewer, command)
        except ForechordError as error:
            viewer.tell("refused", str(error).removeprefix("line 1: "))

    def _play(self, viewer: Viewer, time: float | None, command: list[Any]) -> None:
        room = self._room
        match command:
            case [str(name), *arguments] if name in _MESSAGES:
                if all(isinstance(argument, str | int | float) for argument in arguments):
                    room.tell_daemon("osc", time, f"/{name}", *arguments)
            case ["keys", int(pitch), bool(down)] if 0 <= pitch < 128:
                (viewer.held.add if down else viewer.held.discard)(int(pitch))
                room.tell_daemon("osc", time, "/keys", int(pitch), _KEY_VELOCITY * down)
            case ["midi", str(keyboard), *data] if 0 < len(data) <= 3:
                if all(type(byte) is int and 0 <= byte < 256 for byte in data):
                    room.play(viewer, time, keyboard, data)
            case ["unplugged", str(keyboard)]:
                room.unplug(viewer, keyboard)

    def _arrange(self, viewer: Viewer, command: list[Any]) -> None:
        room = self._room
        match command:
            case ["ping", int(sent) | float(sent)] if abs(sent) < 1e12:
                viewer.tell("pong", [sent, perf_counter()])
            case ["sound", "here"]:
                room.give_sound_to(viewer)
            case ["sound", "if free"]:
                room.give_sound_to(room.speaker or viewer)
            case ["sound", "off"] if room.speaker is viewer:
                room.give_sound_to(None)
            case ["instrument", int(semitones)] if 0 <= semitones < 12:
                viewer.transposition = int(semitones)
                room.show_all(viewer)
            case ["search", str(words)]:
                viewer.tell("found", {"titles": self._shelf.search(words), "of": len(self._shelf)})
            case ["correct", int(index), str(chords)]:
                room.sheet.correct(index, chords, viewer.transposition)
                room.show_sheet()
                viewer.tell("corrected", index)
            case ["save", str(title)]:
                chart, key = room.sheet.chart()
                title, text, path = self._shelf.save(chart._replace(title=title), key)
                room.tell_daemon("saved", title, text)
                viewer.tell("saved", {"title": title, "path": str(path)})
