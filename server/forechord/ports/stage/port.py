"""Sends the page its picture, its chart and its notes, each when due, and takes its commands."""

import socket
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from math import inf
from time import perf_counter
from typing import Any, Protocol

from forechord.engine import events
from forechord.engine.engine import Engine
from forechord.engine.topics import HEALTH
from forechord.engine.view import NotesVersion
from forechord.ports.osc_in import Also, read_message
from forechord.ports.port import Port
from forechord.ports.stage.keyboards import PageKeyboards
from forechord.ports.stage.picture import Picture, sheet_message
from forechord.ports.stage.process import PageOptions, PageProcess

_AFTER_THE_BEAT = 0.015  # seconds before drawing, so that a sender's reply has the machine first
_AFTER_A_CHANGE = 0.003  # the same for notes, which may be a correction that is already late
_LAST_CALL = 0.12  # seconds before a beat: time for a wireless network and a sound card
_DRAWING = 0.004  # seconds that it may take, which no note should wait for
_LONGEST_NOTE = 8.0  # seconds, if nothing more is heard of it
_OLDEST_STAMP = 0.25  # seconds
_ERROR_SHOWN = 30.0  # seconds, if there is no telling when it has been put right
_UNSEEN = (events.Wake, events.Beat, events.MidiClock, events.LinkSync, events.Plan, events.Note)


class Host(Protocol):
    engine: Engine
    problem: events.Problem | None

    def health(self) -> Mapping[str, tuple[bool, str]]: ...

    def post(self, event: events.Input | events.Problem, time: float) -> None: ...


class Stage(Port):
    def __init__(self, options: PageOptions, host: Host, keyboards: PageKeyboards) -> None:
        self._host, self._keyboards = host, keyboards
        self._page, self._picture = PageProcess(options), Picture()
        self.links = self._page.links
        self._watched = self._sounding = False  # by any page; by the chosen one
        self._draw_at = self._sound_at = inf
        self._sheet_version: object = None  # as last sent
        self._notes_version = NotesVersion(None, None)
        self._problem: events.Problem | None = None
        self._problem_since = 0.0

    def listeners(self) -> Mapping[type, Callable[[Any], None]]:
        drawn = {kind: partial(self._show, x) for kind, x in self._picture.listeners().items()}
        return drawn | {events.Problem: lambda _: self._draw_soon()}

    def _show(self, keep: Callable[[Any], None], output: Any) -> None:
        keep(output)
        self._draw_soon()

    def _draw_soon(self) -> None:
        if self._draw_at == inf:
            self._draw_at = perf_counter() + _AFTER_THE_BEAT
            self._set_due()

    def _set_due(self) -> None:
        self.due = min(self._draw_at, self._sound_at, self._keyboards.due)

    def took(self, event: events.Input, time: float) -> None:
        """The engine has had an input, from wherever."""
        if not isinstance(event, _UNSEEN):  # it may have moved a control
            self._draw_soon()
        if self._sounding and (version := self._host.engine.notes_version) != self._notes_version:
            due = perf_counter() + _AFTER_A_CHANGE
            if version.this_beat == self._notes_version.this_beat:
                due = max(due, self._last_call)
            self._sound_at = min(self._sound_at, due)
            self._set_due()

    @property
    def _last_call(self) -> float:
        return (self._host.engine.view.next_pulse_at or -inf) - _LAST_CALL

    def readers(self) -> Iterable[tuple[socket.socket, Callable[[], None]]]:
        return [(self._page.socket, self._read)]

    def _read(self) -> None:
        now = perf_counter()
        match self._page.receive():
            case ["osc", time, address, *arguments]:
                for event in read_message(address, arguments):
                    if not isinstance(event, Also):
                        self._host.post(event, _believed(time, now))
            case ["midi", time, name, data]:
                self._keyboards.heard_by_page(name, data, _believed(time, now), now)
            case ["unplugged", name]:
                self._keyboards.unplug(name, now)
            case ["saved", title, text]:
                self._page.add_title(title)
                self._host.post(events.NewChart(text), now)
            case ["audience", watched, sounding]:
                self._watched, self._sounding, self._sheet_version = watched, sounding, None
                self._draw_at, self._sound_at = now, now if sounding else inf
        self._set_due()

    def wake(self, now: float) -> None:
        self._keyboards.pass_on(now)
        if self._sound_at <= now:
            self._sound(now)
        if self._draw_at <= now and now < (note := self._host.engine.next_note) < now + _DRAWING:
            self._draw_at = note
        elif self._draw_at <= now:
            self._draw_at = inf
            self._draw(now)
        self._set_due()

    def _sound(self, now: float) -> None:
        """The page is given each beat's notes a beat ahead, and again just in time."""
        engine = self._host.engine
        self._notes_version, last_call = engine.notes_version, self._last_call
        self._sound_at = last_call if last_call > now else inf
        notes = engine.view.notes_ahead()
        self._page.send("notes", [x._replace(end=min(x.end, now + _LONGEST_NOTE)) for x in notes])

    def _draw(self, now: float) -> None:
        view = self._host.engine.view
        picture = self._picture.drawn(view)
        news = {"time": now, "health": self._host.health(), "error": self._error(now)}
        self._page.send("picture", picture | news | {"tunes": self._picture.tunes})
        tune = picture["tune"] and (picture["tune"]["title"], picture["tune"]["transposition"])
        version = (self._picture.tunes, self._picture.bar, tune)
        if self._watched and version != self._sheet_version:
            self._sheet_version = version
            if sheet := view.sheet():
                self._page.send("sheet", sheet_message(sheet))
        if self._page.relaunch_if_dead(now):
            self._watched = self._sounding = False
            self._keyboards.unplug_all(now)
            self._host.post(events.Problem("the stage page stopped; starting it again"), now)

    def _error(self, now: float) -> dict[str, Any] | None:
        host = self._host
        is_well = all(well for well, _ in host.health().values())
        if is_well and host.problem and host.problem.about == HEALTH:
            host.problem = None
        problem = host.problem
        if problem is not self._problem:
            self._problem, self._problem_since = problem, now
        if not problem or (not problem.about and now > self._problem_since + _ERROR_SHOWN):
            return None
        return {"text": problem.text, "since": self._problem_since}

    def close(self) -> None:
        self._page.close()


def _believed(stamp: float | None, now: float) -> float:
    """A page says when each thing was played, by its reckoning of our clock."""
    return now if stamp is None else min(max(stamp, now - _OLDEST_STAMP), now)
