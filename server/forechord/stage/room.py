"""What all the open pages share: the daemon's news, the chart, and which of them sounds."""

import asyncio
import json
from time import perf_counter
from typing import Any

from forechord.stage.lead_sheet import LeadSheet
from forechord.stage.spelling import spelt
from forechord.stage.viewer import Viewer

MOST_KEYBOARDS = 16  # for each page
_STALE = 2.0  # seconds; the daemon sends a picture every one


class Room(asyncio.DatagramProtocol):
    def __init__(self) -> None:
        self.viewers: set[Viewer] = set()
        self.sheet = LeadSheet()
        self.speaker: Viewer | None = None
        self._picture: dict[str, Any] | None = None
        # Two pages on one machine hear the same keyboard, so the first to report it keeps it.
        self._keyboards: dict[str, Viewer] = {}

    def connection_made(self, transport: Any) -> None:
        self._daemon = transport

    def tell_daemon(self, *message: Any) -> None:
        self._daemon.sendto(json.dumps(message).encode())

    def datagram_received(self, data: bytes, _: Any) -> None:
        match json.loads(data):
            case ["notes", notes] if self.speaker:
                self.speaker.tell("notes", notes)
            case ["sheet", sheet]:
                self.sheet.update(sheet)
                self.show_sheet()
            case ["picture", picture]:
                if self._picture and picture["tunes"] != self._picture["tunes"]:
                    self.sheet.clear()
                    self.show_sheet()
                tune, self._picture = picture["tune"], picture
                if tune and (written := self.sheet.key_of(tune["title"])) is not None:
                    picture["key"] = written
                for viewer in self.viewers:
                    viewer.tell("picture", spelt(picture, viewer.transposition))

    def show_sheet(self) -> None:
        wanted = {viewer.transposition for viewer in self.viewers}
        sheets = {transposition: self.sheet.shown(transposition) for transposition in wanted}
        for viewer in self.viewers:
            viewer.tell("sheet", sheets[viewer.transposition])

    def show_all(self, viewer: Viewer) -> None:
        viewer.tell("sheet", self.sheet.shown(viewer.transposition))
        if self._picture and perf_counter() - self._picture["time"] < _STALE:
            viewer.tell("picture", spelt(self._picture, viewer.transposition))

    def enter(self, viewer: Viewer) -> None:
        self.viewers.add(viewer)
        self.show_all(viewer)
        self.give_sound_to(self.speaker)

    def leave(self, viewer: Viewer) -> None:
        self.viewers.remove(viewer)
        for pitch in viewer.held:
            self.tell_daemon("osc", None, "/keys", pitch, 0)
        for name in list(self._keyboards):
            self.unplug(viewer, name)
        self.give_sound_to(None if self.speaker is viewer else self.speaker)

    def give_sound_to(self, speaker: Viewer | None) -> None:
        self.speaker = speaker
        for viewer in self.viewers:
            place = "here" if viewer is speaker else "elsewhere" if speaker else "nowhere"
            viewer.tell("sound", place)
        self.tell_daemon("audience", bool(self.viewers), speaker is not None)

    def play(self, viewer: Viewer, time: float | None, keyboard: str, data: list[int]) -> None:
        if sum(owner is viewer for owner in self._keyboards.values()) < MOST_KEYBOARDS:
            self._keyboards.setdefault(keyboard, viewer)
        if self._keyboards.get(keyboard) is viewer:
            self.tell_daemon("midi", time, keyboard, data)

    def unplug(self, viewer: Viewer, keyboard: str) -> None:
        if self._keyboards.get(keyboard) is viewer:
            del self._keyboards[keyboard]
            self.tell_daemon("unplugged", keyboard)
