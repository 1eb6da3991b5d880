"""What the daemon prints: a live line on a terminal, and plain lines of news anywhere."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from math import inf
from time import perf_counter
from typing import Any

from forechord.engine import events
from forechord.errors import printable
from forechord.ports.port import Port
from forechord.ports.writer import BackgroundWriter
from forechord.theory.spelling import label_names

_AFTER_THE_BEAT = 0.015  # seconds


class Terminal(Port):
    def __init__(self) -> None:
        self._writer = BackgroundWriter(sys.stdout.fileno(), backlog=256)
        self._live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._news: list[str] = []
        self._forecast: events.Forecast | None = None
        self._heard: events.Heard | None = None
        self._status: events.Status | None = None
        self._key: int | None = None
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
        if match.title and match.title != self._title and match.confidence > 0.9:
            self._title = match.title
            self.say(f"tune: {match.title}")

    def wake(self, now: float) -> None:
        # Spaces and a carriage return, not escape codes, which old Windows consoles print.
        text = f"\r{' ' * self._width}\r" if self._width else ""
        text += "".join(line + os.linesep for line in self._news)
        if self._forecast and self._heard:
            names, heard = label_names("jazz", self._key), self._heard
            ahead = " ".join(f"{names[label]:<7}" for label in self._forecast.labels)
            line = (
                f"{heard.beat:>4} {heard.bar:>3}.{heard.position} {names[heard.label]:<7} > {ahead}"
            )
            line = line[: shutil.get_terminal_size().columns - 1]
            text, self._width = text + line, len(line)
        self._writer.write(text.encode(sys.stdout.encoding, "replace"))
        self._news, self.due = [], inf

    def close(self) -> None:
        self._forecast = None
        self.wake(0)
        self._writer.close(0.5)
