"""Keeps the chord symbols and the listeners, and asks them about each glimpse of a beat."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from forechord.engine.events import SILENCE
from forechord.engine.listening.listener import GAP, Glimpse, Listener, Opinion
from forechord.engine.listening.melody import line_in_beat
from forechord.engine.listening.plain import CHORD
from forechord.engine.listening.reading import NOTHING, Reading, joined, read
from forechord.engine.listening.span import SCRIPTED, Span, Symbols
from forechord.engine.notes import KEY_PARTS, NoteLog, Part, PlayedNote
from forechord.engine.observation import REST
from forechord.engine.outlook import Outlook
from forechord.theory.score import beat_pitches

_SYMBOLS_LAST = 8  # beats for which a chord symbol outranks the keys


class _Asked(NamedTuple):
    """A glimpse, less its notes."""

    span: Span
    until: float
    cutoff: float
    closed: bool = False
    follows: Span | None = None  # the beat before, if it may not be settled yet


@dataclass(frozen=True, slots=True)
class _Listened:
    opinion: Opinion | None
    listeners: Sequence[Listener]  # as they will be if the beat ends so
    melody: int = REST


class Hearing:
    def __init__(self, listeners: Sequence[Listener], notes: NoteLog) -> None:
        """The first listener that has an opinion leads."""
        self._fresh, self._notes = listeners, notes
        self._touched = self._cut_off = -inf
        self.struck_at = deque([-inf], CHORD)  # the last keys; a typed chord counts for all
        self.reset()

    def reset(self) -> None:
        self.symbols = Symbols()
        self.listening = bool(self._notes.sounding)  # there is work to do as each beat closes
        self._listeners = self._fresh
        self._cut_off = self._touched
        self._last = NOTHING
        self._previous: Span | None = None
        self._symbol_age = 0
        self._chords_lead = False
        # So that an answer that was worked out early is the one given.
        self._known: dict[_Asked, _Listened] = {}

    def symbol(self, label: int, time: float) -> None:
        self.symbols.add(time, label)
        self._symbol_age = 0
        self.struck_at.extend([time] * CHORD)

    def note(self, note: PlayedNote, time: float) -> None:
        """A note of the log has been struck, lifted or ended."""
        if note.part is Part.DRUMS:
            return
        self._touched, self.listening = time, True
        # No earlier guess at the next beat is asked for again, and in a pause they would pile up.
        self._forget(lambda asked: asked.until >= time or asked.follows is not None)
        if note.part in KEY_PARTS and note.lifted == inf and self.symbols.latest < 0:
            self.struck_at.append(note.onset)
        takes_over = (
            note.part in KEY_PARTS and note.lifted > time and self._symbol_age >= _SYMBOLS_LAST
        )
        if takes_over and self.symbols.latest != SILENCE:
            self.symbols.add(time, SILENCE)

    def silence(self, time: float) -> None:
        """Every note has been cut off, so the last chord is not one that the player left."""
        self._touched = self._cut_off = time
        self._known.clear()

    def begin(self, first: bool) -> None:
        """A beat has come: whatever was pushed ahead of it is now its chord."""
        if first:
            keys = any(note.part in KEY_PARTS for note in self._notes.sounding)
            self._chords_lead = keys or self.symbols.latest != SILENCE
        self.symbols.settle()

    def opening(self, span: Span, outlook: Outlook, form_found: bool) -> Reading:
        """The chord as the beat lands."""
        opinion, previous = None, self._previous
        if self.symbols.latest < 0:
            if previous and previous.closing <= span.start and self._is_ahead(previous):
                opinion = self._anticipated(self._listeners, previous, span)
            else:
                opinion = self._listen(
                    self._listeners, _Asked(span, span.start, span.start)
                ).opinion
        return read(self.symbols.latest, opinion, self._last, outlook, form_found)

    def likely_opening(
        self, span: Span, reading: Reading, upcoming: Span, outlook: Outlook, form_found: bool
    ) -> tuple[Reading, int]:
        """What `opening` will say if nothing more is played, and the melody's note on `span`."""
        closed = self._closed(span, span.push)
        opinion = self._anticipated(closed.listeners, span, upcoming)
        return read(self.symbols.latest, opinion, reading, outlook, form_found), closed.melody

    def so_far(self, span: Span, time: float, outlook: Outlook, form_found: bool) -> Reading:
        symbol = self.symbols.at(time)
        opinion = (
            self._listen(self._listeners, _Asked(span, time, time)).opinion if symbol < 0 else None
        )
        return read(symbol, opinion, self._last, outlook, form_found)

    def closing(self, span: Span, time: float, outlook: Outlook, form_found: bool) -> Reading:
        """The chord of a beat that ends at `time`. This changes nothing; `settle` does."""
        cutoff = self._cutoff(span, time)
        opinion = self._closed(span, cutoff).opinion
        return read(self.symbols.at(cutoff), opinion, self._last, outlook, form_found)

    def settle(self, span: Span, time: float, reading: Reading) -> int:
        """End the beat. Returns the pitch class of its melody."""
        self._last, self._previous = reading, span
        self._symbol_age += 1
        if not self.listening:
            return REST
        closed = self._closed(span, self._cutoff(span, time))
        self._listeners = closed.listeners
        self.listening = self._touched > span.closing or any(x.active for x in self._listeners)
        self._forget(lambda asked: asked.span.start != span.start + span.period)
        return closed.melody

    def _cutoff(self, span: Span, time: float) -> float:
        if time - span.start < SCRIPTED:
            # A script has no timing: it sends each chord before its beat, or each after.
            return span.start if self._chords_lead else time
        return span.push

    def _is_ahead(self, last: Span) -> bool:
        """Whether the latest note came before the next beat was expected."""
        return self._touched <= last.start + last.period

    def _closed(self, span: Span, cutoff: float) -> _Listened:
        return self._listen(self._listeners, _Asked(span, max(span.closing, cutoff), cutoff, True))

    def _anticipated(self, listeners: Sequence[Listener], last: Span, span: Span) -> Opinion | None:
        """As if the beat came on time, so that the answer does not hang on its jitter."""
        on_time = Span(last.start + last.period, last.period, span.position, span.metre)
        until = max(last.closing, self._touched)
        return self._listen(listeners, _Asked(on_time, until, until, follows=last)).opinion

    def _forget(self, stale: Callable[[_Asked], bool]) -> None:
        self._known = {asked: known for asked, known in self._known.items() if not stale(asked)}

    def _listen(self, listeners: Sequence[Listener], asked: _Asked) -> _Listened:
        if not self.listening:
            return _Listened(None, listeners)
        listened = self._known.get(asked) or self._work_out(listeners, asked)
        if asked.closed or asked.follows:  # no other is asked twice
            self._known[asked] = listened
        return listened

    def _work_out(self, listeners: Sequence[Listener], asked: _Asked) -> _Listened:
        span, until, cutoff, closed, _ = asked
        since = max(span.start - (GAP + 1) * span.period, self._cut_off)
        notes = tuple(
            _as_at(note, until)
            for note in self._notes
            if note.ended > since and note.onset <= until
        )
        glimpse = Glimpse(span, until, cutoff, closed, notes)
        opinions, after = zip(*(listener.listen(glimpse) for listener in listeners))
        melody = beat_pitches(line_in_beat(glimpse), 1)[0] if closed else REST
        return _Listened(joined([opinion for opinion in opinions if opinion]), after, melody)


def _as_at(note: PlayedNote, time: float) -> PlayedNote:
    if note.lifted == inf or note.ended <= time:
        return note
    return replace(note, lifted=note.lifted if note.lifted <= time else inf, ended=inf)
