"""When to read a chord whose keys are still coming down: they never arrive quite together."""

from math import inf

from forechord.engine.listening.plain import CHORD
from forechord.engine.notes import KEY_PARTS, NoteLog

_LONGEST_WAIT = 0.012  # seconds from the first key
_NEXT_KEY = 0.0015  # seconds: a MIDI cable takes a millisecond for each note
_LEGATO = 0.1  # seconds after a chord within which the last one's notes are still letting go


class Gathering:
    def __init__(self, notes: NoteLog) -> None:
        self._notes = notes
        self.clear()

    def clear(self) -> None:
        self.due = self._at_the_latest = inf

    def key(self, struck: bool, time: float) -> None:
        """A key has gone down or come up. Enough new ones for a chord are read at once."""
        new_keys = sum(note.part in KEY_PARTS for note in self._notes.struck_since(time - _LEGATO))
        if not new_keys:
            return
        self._at_the_latest = min(self._at_the_latest, time + _LONGEST_WAIT)
        self.due = min(self.due, self._at_the_latest)
        if struck and new_keys >= CHORD:
            self.due = min(time + _NEXT_KEY, self._at_the_latest)
