"""Follows an Ableton Link session. It never sets the session's tempo or phase."""

import asyncio
from collections.abc import Mapping
from time import perf_counter

from forechord.engine.events import LinkSync
from forechord.errors import ForechordError
from forechord.ports.port import Port, Post

_EVERY = 0.1  # seconds


class Link(Port):
    due = 0.0

    def __init__(self, bpm: float, metre: int, post: Post) -> None:
        try:
            import aalink
        except ImportError as error:
            raise ForechordError("--clock link needs aalink; run: pip install aalink") from error
        # aalink wants a loop for its coroutines. We only read its timeline, so this one never runs.
        self._loop = asyncio.new_event_loop()
        self._link, self._post = aalink.Link(bpm, self._loop), post
        self._link.quantum, self._link.enabled = metre, True

    def wake(self, now: float) -> None:
        self._post(LinkSync(self._link.beat, self._link.tempo), perf_counter())
        self.due = now + _EVERY

    def health(self) -> Mapping[str, tuple[bool, str]]:
        return {"Link": (self._link.num_peers > 0, f"{self._link.num_peers} peers")}

    def close(self) -> None:
        self._link.enabled = False
        self._loop.close()
