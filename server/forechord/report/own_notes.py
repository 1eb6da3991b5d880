"""The notes that forechord played, each with its end."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from forechord.engine.events import NoteOut, Settled


@dataclass
class OwnNote:
    start: NoteOut
    end: float = inf  # until it comes


class OwnNotes:
    """Hands on each note once it has ended, in the order in which they began."""

    def __init__(self, ended: Callable[[OwnNote], None]) -> None:
        self._ended = ended
        self._waiting: deque[OwnNote] = deque()
        self._latest = -inf
        self.count = 0

    def add(self, output: NoteOut | Settled) -> None:
        if isinstance(output, Settled):
            self._latest = max(self._latest, output.time + output.period)
            return
        self._latest = max(self._latest, output.time)
        if output.velocity:
            self._waiting.append(OwnNote(output))
            self.count += 1
            return
        for note in self._waiting:
            same_key = (note.start.channel, note.start.pitch) == (output.channel, output.pitch)
            if same_key and note.end == inf:
                note.end = output.time
                break
        while self._waiting and self._waiting[0].end < inf:
            self._ended(self._waiting.popleft())

    def finish(self) -> None:
        """What still sounds as the take ends lasts to the end of its last beat."""
        while self._waiting:
            note = self._waiting.popleft()
            self._ended(OwnNote(note.start, min(note.end, self._latest)))
