"""What the daemon prints: a live line on a terminal, and plain lines of news anywhere."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from math import inf
from time import perf_counter
from typing import Any

from forechord.engine import events
from forechord.engine.grid import Pulse
from forechord.errors import printable
from forechord.ports.port import Port
from forechord.ports.writer import BackgroundWriter
from forechord.theory.spelling import label_names

_AFTER_THE_BEAT = 0.015  # seconds
_CHORD_WIDTH = 7  # columns, which hold most names


class Terminal(Port):
    def __init__(self) -> None:
        self._writer = BackgroundWriter(sys.stdout.fileno(), backlog=256)
        self._live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._news: list[str] = []
        self._forecast: events.Forecast | None = None
        self._heard: events.Heard | None = None
        self._status: events.Status | None = None
        self._key: int | None = None
        self._pulse: Pulse | None = None
        self._title = ""
        self._width = 0  # of the live line on show

    def listeners(self) -> Mapping[type, Callable[[Any], None]]:
        news: dict[type, Callable[[Any], None]] = {
            events.Status: self._on_status,
            events.Problem: lambda problem: self.say(f"error: {problem.text}"),
            events.Match: self._on_match,
        }
        live: dict[type, Callable[[Any], None]] = {
            events.Forecast: self._on_forecast,
            events.Heard: lambda heard: setattr(self, "_heard", heard),
            Pulse: lambda pulse: setattr(self, "_pulse", pulse),
            events.Key: lambda key: setattr(self, "_key", key.key),
        }
        return news | live if self._live else news

    def say(self, line: str) -> None:
        self._news.append(printable(line))
        self._soon()

    def _soon(self) -> None:
        self.due = min(self.due, perf_counter() + _AFTER_THE_BEAT)

    def _on_forecast(self, forecast: events.Forecast) -> None:
        self._forecast = forecast
        self._soon()

    def _on_status(self, status: events.Status) -> None:
        if status != self._status:
            self._status = status
            self.say(f"{status.state}: {status.detail}")

    def _on_match(self, match: events.Match) -> None:
        if match.is_named and match.title != self._title:
            self._title = match.title
            self.say(f"tune: {match.title}")

    def wake(self, now: float) -> None:
        # Spaces and a carriage return, not escape codes, which old Windows consoles print.
        text = f"\r{' ' * self._width}\r" if self._width else ""
        text += "".join(line + os.linesep for line in self._news)
        if self._forecast and self._heard:
            line = self._live_line(self._forecast, self._heard)
            text, self._width = text + line, len(line)
        self._writer.write(text.encode(sys.stdout.encoding, "replace"))
        self._news, self.due = [], inf

    def _live_line(self, forecast: events.Forecast, heard: events.Heard) -> str:
        names, room = label_names("jazz", self._key), shutil.get_terminal_size().columns - 1
        sureness = self._pulse.rough_sureness if self._pulse else 100
        doubt = f"{sureness}%" if sureness < 100 else ""
        now = (
            f"{heard.beat:>4} {heard.bar:>3}.{heard.position} {60 / heard.period:3.0f}bpm "
            f"{doubt:>3} {names[heard.label]:<{_CHORD_WIDTH}} >"
        )
        # A narrow window gives up the padding before it gives up the last chords.
        width = min(max((room - len(now)) // len(forecast.labels) - 1, 1), _CHORD_WIDTH)
        return (now + "".join(f" {names[label]:<{width}}" for label in forecast.labels))[:room]

    def close(self) -> None:
        self._forecast = None
        self.wake(0)
        self._writer.close(0.5)
