"""Tells forechord's own notes, come back through a loop, from a player who doubles them.

Pitch and timing cannot tell the two apart, and neither can one velocity, since many keyboards
only have one. So when a few notes come back exactly, the next ones go out a touch louder or
softer, each by its own amount. Only a loop returns those too.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from itertools import cycle
from math import inf

from forechord.engine.events import DrumHit, Note, NoteOut, Problem

_WINDOW = 0.2  # seconds within which a thru port, a patch or a DAW returns a note
_STEADY = 0.05  # seconds by which a loop's delay varies: two of a large audio buffer
_SUSPECT = 3  # exact returns in a row, which is one chord
_PROOF = 8  # and with so many, a player who hits one velocity in eight has no chance
_VELOCITIES = 4  # different ones among those, so that a keyboard with a few fixed ones has none
_NUDGES = (-2, 1, -3, 2, -1, 3)  # too small to hear, and never 0: that is the fixed keyboard's
_RECENT, _MISSES = 4, 3  # a loop has gone when this many of the last notes fail to return
_MOST_SOURCES = 64
_LOUDEST = 127


@dataclass(slots=True)
class _Sent:
    note: NoteOut
    returned: dict[str, Note] = field(default_factory=dict)  # exactly, by source
    doubled: set[str] = field(default_factory=set)  # by these sources, at another velocity


@dataclass(frozen=True, slots=True)
class _Return:
    velocity: int
    delay: float


@dataclass(slots=True)
class _Route:
    """What is known of one source."""

    looped: bool = False
    run: deque[_Return] = field(default_factory=lambda: deque(maxlen=_PROOF))
    recent: deque[Note | None] = field(default_factory=lambda: deque(maxlen=_RECENT))
    played: set[int] = field(default_factory=set)  # pitches that are down, and surely the player's
    let_in: dict[int, Note] = field(default_factory=dict)  # down, and perhaps ours
    cut: set[int] = field(default_factory=set)  # down, and ours


class LoopGuard:
    def __init__(self) -> None:
        self._sent: deque[_Sent] = deque()
        self._routes: dict[str, _Route] = {}
        self._nudges = cycle(_NUDGES)

    def velocity_for(self, wanted: int) -> int:
        """The velocity with which to send a note."""
        if not any(route.looped or len(route.run) >= _SUSPECT for route in self._routes.values()):
            return wanted
        nudge = next(self._nudges)
        return wanted + nudge if 1 <= wanted + nudge <= _LOUDEST else wanted - nudge

    def sent(self, note: NoteOut) -> None:
        self._sent.append(_Sent(note))

    def heard(self, event: Note, time: float) -> list[Note | Problem]:
        """What to act on in place of a note that has come in: usually, the note itself."""
        route = self._routes.get(event.source)
        if route is None:
            if not self._sent:
                return [event]
            if len(self._routes) >= _MOST_SOURCES:
                del self._routes[next(iter(self._routes))]
            route = self._routes[event.source] = _Route()
        sent = self._match(event)
        if not event.velocity:
            return self._release(route, event, ours=sent is not None)
        if not sent:
            route.played.add(event.pitch)
            return [event]
        if route.looped:
            route.cut.add(event.pitch)
            return []
        route.let_in[event.pitch] = event
        if not self._proves_loop(route, _Return(event.velocity, time - sent.note.time)):
            return [event]
        return self._cut(route, event.source)

    def _match(self, event: Note) -> _Sent | None:
        """The note of ours that this one repeats. Each of ours can come back once by a route."""
        for sent in self._sent:
            if sent.note.pitch != event.pitch or event.source in sent.returned:
                continue
            if sent.note.velocity == event.velocity:
                sent.returned[event.source] = event
                return sent
            if event.velocity:
                sent.doubled.add(event.source)
        return None

    def _release(self, route: _Route, event: Note, ours: bool) -> list[Note | Problem]:
        if ours and event.pitch in route.cut:
            route.cut.remove(event.pitch)
            # If that was the player's own release after all, the echo's comes next, and counts.
            return []
        if event.pitch not in route.played:
            route.cut.discard(event.pitch)
        route.played.discard(event.pitch)
        route.let_in.pop(event.pitch, None)
        return [event]

    def _proves_loop(self, route: _Route, latest: _Return) -> bool:
        run = route.run
        if run and abs(latest.delay - run[-1].delay) > _STEADY:
            run.clear()
        run.append(latest)
        return len(run) == _PROOF and len({back.velocity for back in run}) >= _VELOCITIES

    def _cut(self, route: _Route, source: str) -> list[Note | Problem]:
        """From now on, and for the notes that were let in before it was proved."""
        ours = [note for pitch, note in route.let_in.items() if pitch not in route.played]
        route.looped, route.cut, route.let_in = True, set(route.let_in), {}
        route.run.clear()
        route.recent.clear()
        problem = Problem(
            f"MIDI loop: forechord's own notes are coming back from {source or 'an input'}, and "
            "are being ignored; turn off MIDI thru, or stop the patch hearing the synth's port"
        )
        return [*(replace(note, velocity=0) for note in ours), problem]

    @property
    def due(self) -> float:
        """When to `expire`. Only a cut loop cannot wait for the next input."""
        if self._sent and any(route.looped for route in self._routes.values()):
            return self._sent[0].note.time + _WINDOW
        return inf

    def expire(self, time: float) -> list[Note]:
        """Stop waiting for old notes. Returns any that were cut as a loop was going away."""
        restored: list[Note] = []
        while self._sent and self._sent[0].note.time + _WINDOW <= time:
            sent = self._sent.popleft()
            for source, route in self._routes.items() if sent.note.velocity else ():
                if route.looped:
                    route.recent.append(sent.returned.get(source))
                    if route.recent.count(None) >= _MISSES:
                        restored += self._mend(route, source)
                elif source in sent.doubled and source not in sent.returned:
                    route.run.clear()
        return restored

    def _mend(self, route: _Route, source: str) -> list[Note]:
        """The loop has gone, so whatever was lately cut was a player's lucky hit."""
        lately = [*route.recent, *(sent.returned.get(source) for sent in self._sent)]
        hits = [note for note in lately if note and note.velocity]
        restored = [note for note in hits if note.pitch in route.cut or type(note) is DrumHit]
        route.looped, route.cut = False, set()
        return restored
