"""Follows an Ableton Link session. It never sets the session's tempo, phase or transport."""

import asyncio
from collections.abc import Callable, Mapping
from time import perf_counter

from forechord.engine.clocks.clock import Bar
from forechord.engine.events import LinkSync
from forechord.errors import ForechordError, how_to_add
from forechord.ports.port import Port, Post

_EVERY = 0.1  # seconds: a change of tempo is followed well within a beat


class Link(Port):
    due = 0.0

    def __init__(self, bpm: float, bar: Callable[[], Bar], post: Post) -> None:
        try:
            import aalink
        except ImportError as error:
            raise ForechordError(f"--clock link needs aalink; {how_to_add('link')}") from error
        # aalink wants a loop for its coroutines. We only read its timeline, so this one never runs.
        self._loop = asyncio.new_event_loop()
        self._link, self._post = aalink.Link(bpm, self._loop), post
        self._bar = bar
        self._link.start_stop_sync_enabled = self._link.enabled = True

    def wake(self, now: float) -> None:
        link, bar = self._link, self._bar()
        link.quantum = bar.metre * bar.beat_length  # peers agree on the phase within so many beats
        self._post(LinkSync(link.beat, link.tempo, link.playing), perf_counter())
        self.due = now + _EVERY

    def health(self) -> Mapping[str, tuple[bool, str]]:
        return {"Link": (self._link.num_peers > 0, f"{self._link.num_peers} peers")}

    def close(self) -> None:
        self._link.enabled = False
        self._loop.close()
