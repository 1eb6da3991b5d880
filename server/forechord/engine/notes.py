"""The one log of what was played, which listeners, clocks and players all read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import count
from math import inf

_MOST_NOTES = 512  # half a minute of a busy pianist
# A note-off can be lost, and nothing says so. These tell such a note from one that is really held.
_LONGEST = 64.0  # seconds: sixteen bars of a ballad on one chord
_LONGEST_ALONE = 12.0  # seconds for one or two notes, while the hands have gone on to others
_GONE_ON = 8  # notes struck and lifted since: two or three chords
_CHORD = 3  # notes; nobody loses that many note-offs at once
_ROLL = 0.5  # seconds over which a chord may be spread
_INTO_NEXT_TUNE = 8.0  # seconds for which a chord may be held while the next tune is called
_OVERLAP = 0.06  # seconds by which a sequencer's repeated note may start before the last one ends
_JUST_STRUCK = 0.1  # seconds: the first note of a tune may come just ahead of its Start


class Part(StrEnum):
    """Whose note it is. People play the first four; forechord may play any."""

    KEYS = "keys"
    BASS = "bass"
    MELODY = "melody"
    DRUMS = "drums"
    COMPING = "comping"
    CLICK = "click"
    PARTNER = "partner"


KEY_PARTS = (Part.KEYS, Part.BASS)  # those that the keyboard's listener reads chords from


@dataclass(frozen=True, slots=True)
class PlayedNote:
    """Times are in seconds, and infinite until they have come."""

    pitch: int
    velocity: int
    part: Part
    source: str
    onset: float
    lifted: float = inf  # the finger may lift long before the pedal does
    ended: float = inf


class NoteLog:
    """The latest notes, in order of onset. Each method that changes some returns them as they now
    are."""

    def __init__(self) -> None:
        self._notes: dict[int, PlayedNote] = {}
        self._serials = count()
        self._open: dict[tuple[str, Part, int], int] = {}  # the serial of each sounding note
        self._overlapping: set[tuple[str, Part, int]] = set()  # struck again before a release
        self._pedals: set[str] = set()  # the sources whose pedal is down
        self._keyboards: set[str] = set()  # the sources that have played keys

    def __iter__(self) -> Iterator[PlayedNote]:
        return iter(self._notes.values())

    @property
    def sounding(self) -> list[PlayedNote]:
        return [self._notes[serial] for serial in self._open.values()]

    def between(self, start: float, end: float) -> tuple[PlayedNote, ...]:
        """Those that sounded at any time from `start` until just before `end`."""
        return tuple(
            note
            for note in self
            if note.onset < end and (note.ended > start or note.onset >= start)
        )

    def struck_since(self, time: float) -> list[PlayedNote]:
        found = []
        for note in reversed(self._notes.values()):
            if note.onset < time:
                break
            found.append(note)
        return found[::-1]

    def strike(
        self, pitch: int, velocity: int, part: Part, source: str, time: float
    ) -> list[PlayedNote]:
        """Striking a note again ends it first, which is not counted as a change."""
        key, serial = (source, part, pitch), next(self._serials)
        self._overlapping.discard(key)
        if key in self._open:
            if self._notes[self._open[key]].lifted == inf:
                self._overlapping.add(key)
            self._end(key, time)
        if part is Part.DRUMS:
            note = PlayedNote(pitch, velocity, part, source, time, time, time)
        else:
            note, self._open[key] = PlayedNote(pitch, velocity, part, source, time), serial
        if part is Part.KEYS:
            self._keyboards.add(source)
        self._notes[serial] = note
        return [*self._make_room(time), note]

    def lift(self, pitch: int, part: Part, source: str, time: float) -> list[PlayedNote]:
        key = (source, part, pitch)
        serial = self._open.get(key)
        if serial is None or self._notes[serial].lifted < inf:
            return []
        if key in self._overlapping:
            self._overlapping.remove(key)
            if time - self._notes[serial].onset < _OVERLAP:
                return []
        if part is not Part.KEYS or not self._pedalled(source):
            return [self._end(key, time)]
        self._notes[serial] = replace(self._notes[serial], lifted=time)
        return [self._notes[serial]]

    def pedal(self, down: bool, source: str, time: float) -> list[PlayedNote]:
        (self._pedals.add if down else self._pedals.discard)(source)
        return self._end_all(
            lambda note: note.lifted < inf and not self._pedalled(note.source), time
        )

    def _pedalled(self, source: str) -> bool:
        """A pedal holds its own keyboard's notes. One with no keys of its own holds everyone's."""
        return source in self._pedals or not self._pedals <= self._keyboards

    def silence(self, time: float, source: str | None = None) -> list[PlayedNote]:
        """End the notes and lift the pedal of one source, or of all."""
        if source is None:
            self._pedals.clear()
            return self._end_all(lambda note: True, time)
        # Recordings of format 1 name the device that was unplugged, but not its notes' source.
        sources = (source, "")
        self._pedals.difference_update(sources)
        own = self._end_all(lambda note: note.source in sources, time)
        return own + self.pedal(False, source, time)

    def drop_lost(self, time: float) -> list[PlayedNote]:
        """End the notes whose note-off must have been lost."""

        def lost(note: PlayedNote) -> bool:
            age = time - note.onset
            return age > _LONGEST or (age > _LONGEST_ALONE and self._left_behind(note))

        return self._end_all(lost, time)

    def drop_leftovers(self, time: float) -> list[PlayedNote]:
        """A new tune begins. Only what may be its opening is kept."""

        def leftover(note: PlayedNote) -> bool:
            age = time - note.onset
            return age > _INTO_NEXT_TUNE or (age > _JUST_STRUCK and not self._in_chord(note))

        return self._end_all(leftover, time)

    def _in_chord(self, note: PlayedNote) -> bool:
        return sum(abs(other.onset - note.onset) < _ROLL for other in self.sounding) >= _CHORD

    def _left_behind(self, note: PlayedNote) -> bool:
        later = (other for other in self.struck_since(note.onset) if other.source == note.source)
        if sum(other.lifted < inf for other in later) < _GONE_ON:
            return False
        old = (other for other in self.sounding if other.onset < note.onset + _LONGEST_ALONE / 2)
        return sum(other.lifted == inf for other in old) < _CHORD

    def _end_all(self, chosen: Callable[[PlayedNote], bool], time: float) -> list[PlayedNote]:
        keys = [key for key, serial in self._open.items() if chosen(self._notes[serial])]
        return [self._end(key, time) for key in keys]

    def _end(self, key: tuple[str, Part, int], time: float) -> PlayedNote:
        serial = self._open.pop(key)
        note = self._notes[serial]
        self._notes[serial] = replace(note, lifted=min(note.lifted, time), ended=time)
        return self._notes[serial]

    def _make_room(self, time: float) -> list[PlayedNote]:
        """Forget the oldest note that is over. If they all sound, the oldest is ended."""
        if len(self._notes) <= _MOST_NOTES:
            return []
        over = next((serial for serial, note in self._notes.items() if note.ended < inf), None)
        if over is not None:
            del self._notes[over]
            return []
        key, serial = next(iter(self._open.items()))
        ended = self._end(key, time)
        del self._notes[serial]
        return [ended]
