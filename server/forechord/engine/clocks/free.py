"""Clocks that keep going by themselves: internal, tap and Ableton Link."""

from collections import deque
from math import ceil

from forechord.engine.clocks.timeline import Timeline, musical

_BREATH = 0.25  # seconds before the first click


class InternalClock(Timeline):
    name = "internal"

    def start(self, time: float, count_in: int) -> None:
        self.next, self.song_beat = -count_in, 0
        self.anchor(-count_in, time + _BREATH + max(self.lead, 0))


class TapClock(Timeline):
    name = "tap"

    def __init__(self, bpm: float, lead: float) -> None:
        super().__init__(bpm, lead)
        self._taps: deque[float] = deque(maxlen=5)
        self._steady = False

    @property
    def due(self) -> float:
        return super().due if self._steady or self.next <= self._beat else float("inf")

    def tap(self, time: float) -> None:
        gap = time - self._taps[-1] if self._taps else float("inf")
        if gap < 0.1:  # a bouncing switch
            return
        free = self.running and self._steady
        beat = round(self.beat_at(time)) if free else self.next
        # A lone tap some beats later only corrects the phase; a second soon after sets a tempo.
        if not musical(gap) or (free and len(self._taps) > 1 and gap > 1.6 * self.period):
            self._taps.clear()
        elif abs(gap / self.period - 1) > 0.25:
            self._taps = deque([self._taps[-1]], 5)
        self._taps.append(time)
        self._steady = free or len(self._taps) > 1
        if len(self._taps) > 1:
            self.period = (time - self._taps[0]) / (len(self._taps) - 1)
        self.anchor(max(beat, self.next - 1), time)


class LinkClock(Timeline):
    name = "link"

    def sync(self, beat: float, bpm: float, time: float) -> None:
        jumped = not self.running or abs(beat - self.beat_at(time)) > 0.5
        self.period = 60 / bpm
        self.anchor(beat, time)
        if jumped:
            self.next = self.song_beat = max(ceil(beat + self.lead / self.period), 0)
