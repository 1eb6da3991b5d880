"""The state of a keyboard, and what a beat of it looks like to the listener's network."""

from collections import deque
from math import inf, log2

import numpy as np

from forechord.theory.bars import middle_of_bar

EARLY = 0.1  # of a beat: a note this far ahead of the beat is on it
CLOSE = 1 - EARLY
FEATURES = 24
CONTEXT = 5
_PUSH = -0.58
_ONSET_EDGES = (-EARLY, 0.13, 0.4, 0.62)
_MOST_NOTES = 160
_FINGER, _PEDAL, _ONSET, _HELD, _RINGING, _TIED, _LOWEST, _DEPTH, _TOP = (
    0,
    3,
    4,
    14,
    15,
    16,
    17,
    21,
    22,
)
_STRUCK = 23
_LOW = [min(max((62 - pitch) / 20, 0), 1) for pitch in range(128)]
_HIGH = [min(max((pitch - 62) / 16, 0), 1) for pitch in range(128)]


class Stroke:
    __slots__ = ("bass", "ended", "lifted", "onset", "pitch", "plain")

    def __init__(self, pitch: int, onset: float, bass: bool) -> None:
        self.pitch, self.onset, self.bass = pitch, onset, bass
        self.lifted = self.ended = inf  # the finger may lift long before the pedal does
        self.plain = False  # was part of a block chord


class Keyboard:
    def __init__(self) -> None:
        self.strokes: deque[Stroke] = deque(maxlen=_MOST_NOTES)
        self.held: dict[tuple[int, bool], Stroke] = {}
        self._pedalled: dict[tuple[int, bool], Stroke] = {}
        self._pedal = False

    @property
    def sounding(self) -> bool:
        return bool(self.held or self._pedalled)

    def press(self, pitch: int, time: float, bass: bool = False) -> None:
        key = (pitch, bass)
        if old := self.held.get(key) or self._pedalled.pop(key, None):
            old.lifted, old.ended = min(old.lifted, time), time
        # A separate bass is the bass, however high it climbs.
        heard = pitch - 12 * max(0, (pitch - 36) // 12) if bass else pitch
        self.held[key] = Stroke(heard, time, bass)
        self.strokes.append(self.held[key])

    def release(self, pitch: int, time: float, bass: bool = False, rings: bool = False) -> None:
        if stroke := self.held.pop((pitch, bass), None):
            stroke.lifted = time
            if (self._pedal or rings) and not bass:
                self._pedalled[pitch, bass] = stroke
            else:
                stroke.ended = time

    def damp(self, pitch: int, time: float) -> None:
        if stroke := self._pedalled.pop((pitch, False), None):
            stroke.ended = time

    def sustain(self, down: bool, time: float) -> None:
        self._pedal = down
        if not down:
            for stroke in self._pedalled.values():
                stroke.ended = time
            self._pedalled.clear()

    def silence(self, time: float) -> None:
        for pitch, bass in list(self.held):
            self.release(pitch, time, bass)
        self.sustain(False, time)

    def forget(self, before: float) -> None:
        kept = [stroke for stroke in self.strokes if stroke.ended >= before]
        self.strokes = deque(kept, _MOST_NOTES)

    def features(self, start: float, period: float, until: float) -> np.ndarray:
        """[pitch class, feature] for the beat at `start`, from what was played up to `until`."""
        values = [0.0] * (12 * FEATURES)
        now = (until - start) / period
        lowest, top = [128] * 4, -1  # pushed, on the beat, late, and overall
        for stroke in self.strokes:
            onset, ended = (stroke.onset - start) / period, (stroke.ended - start) / period
            if stroke.onset > until or (ended <= 0 and onset < _PUSH):
                continue
            pitch, lifted = stroke.pitch, (stroke.lifted - start) / period
            row, low, high = pitch % 12 * FEATURES, _LOW[pitch], _HIGH[pitch]
            begins = max(onset, 0)
            fingered = max(min(lifted, now) - begins, 0)
            values[row + _FINGER] += fingered * low
            values[row + _FINGER + 1] += fingered * (1 - low - high)
            values[row + _FINGER + 2] += fingered * high
            values[row + _PEDAL] += max(min(ended, now) - max(lifted, begins), 0)
            if onset >= _PUSH:
                slot = sum(onset >= edge for edge in _ONSET_EDGES)
                values[row + _ONSET + 2 * slot] += low
                values[row + _ONSET + 2 * slot + 1] += 1 - low - 0.5 * high
                values[row + _STRUCK] = max(values[row + _STRUCK], 1 - (now - onset) / 2)
                group = (0, 1, 1, 2, 2)[slot]
                lowest[group] = min(lowest[group], pitch)
            elif lifted > 0.1:
                values[row + _TIED] = 1
            if stroke.lifted > until:
                values[row + _HELD] = 1
            elif stroke.ended > until:
                values[row + _RINGING] = 1
            if ended > min(now, 0.15):
                lowest[3], top = min(lowest[3], pitch), max(top, pitch)
        for group, pitch in enumerate(lowest):
            if pitch < 128:
                values[pitch % 12 * FEATURES + _LOWEST + group] = 0.3 + _LOW[pitch]
        if top >= 0:
            values[lowest[3] % 12 * FEATURES + _DEPTH] = (72 - lowest[3]) / 24
            values[top % 12 * FEATURES + _TOP] = 1
        return np.minimum(np.array(values, np.float32), 2).reshape(12, FEATURES)


def beat_context(phase: float, period: float, position: int, metre: int) -> np.ndarray:
    middle = metre > 3 and position == middle_of_bar(metre)
    values = (
        min(max(phase, 0), CLOSE),
        log2(2 * period) / 2,
        position == 1,
        middle,
        position == metre,
    )
    return np.array(values, np.float32)
