"""Reads chords from a melody line, once each beat is over."""

from collections import deque
from collections.abc import Callable
from math import inf

import numpy as np

from forechord.engine.listening.keyboard import CLOSE
from forechord.engine.listening.span import Span
from forechord.harmoniser.live import Belief, MelodyFilter
from forechord.harmoniser.melody_features import beat_notes, strength
from forechord.theory.score import Note, beat_pitches

_LASTS = 32  # silent beats before the line counts as over


class MelodyListener:
    def __init__(self, melody_filter: Callable[[], MelodyFilter]) -> None:
        self._filter = melody_filter
        self._notes: deque[Note] = deque(maxlen=64)  # in seconds
        self.reset()

    def reset(self) -> None:
        self.active = bool(self._notes) and self._notes[-1].end == inf
        self._silent = 0
        self._belief: Belief | None = None
        self._closed: tuple[Span, Belief] | None = None

    def note(self, pitch: int, velocity: int, time: float) -> None:
        if velocity or (self._notes and self._notes[-1].pitch == pitch):
            self.silence(time)
        if velocity:
            self._notes.append(Note(time, inf, pitch))
            self.active, self._silent = True, 0

    def silence(self, time: float) -> None:
        if self._notes and self._notes[-1].end == inf:
            self._notes[-1] = self._notes[-1]._replace(end=time)

    def _in_beat(self, span: Span) -> list[Note]:
        """In beats from the start of `span`. What sounds as it closes is taken to last it out."""
        notes = []
        for start, end, pitch in self._notes:
            start, end = (start - span.start) / span.period, (end - span.start) / span.period
            if start < CLOSE and end > 0:
                notes.append(Note(start, end if end < CLOSE else 1, pitch))
        return notes

    def pitch(self, span: Span) -> int:
        return beat_pitches(self._in_beat(span), 1)[0]

    def _close(self, span: Span) -> Belief:
        if not self._closed or self._closed[0] != span:
            row, last = beat_notes(self._in_beat(span), 1)[0], self._belief or self._filter().blank
            self._closed = span, self._filter().step(last, row, strength(span.position, span.metre))
        return self._closed[1]

    def closing(self, span: Span) -> np.ndarray | None:
        """The chord of a beat that is over."""
        return self._close(span).chords if self._belief or self._in_beat(span) else None

    def opening(self, span: Span, unsettled: Span | None) -> np.ndarray | None:
        """The chord of a beat that has just begun, from the beats before it."""
        heard = unsettled and self.closing(unsettled) is not None
        belief = self._close(unsettled) if unsettled and heard else self._belief
        return belief.following[strength(span.position, span.metre)] if belief else None

    def settle(self, span: Span) -> None:
        if self.closing(span) is not None:
            self._belief = self._close(span)
        while self._notes and self._notes[0].end < span.start:
            self._notes.popleft()
        self._silent = 0 if self._notes else self._silent + 1
        if self._silent > _LASTS:
            self.reset()
