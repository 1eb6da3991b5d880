"""A tempo and an origin. Every beat's time is worked out from those, so errors never add up."""

from math import inf

from forechord.engine.events import FASTEST, SLOWEST

_FURTHEST_BEHIND = 16  # beats to catch up on after the process was suspended


def musical(period: float) -> bool:
    return 60 / FASTEST / 1.1 <= period <= 60 / SLOWEST * 1.1


class Timeline:
    name = ""

    def __init__(self, bpm: float, lead: float) -> None:
        self.period, self.lead = 60 / bpm, lead
        self.running = False
        self.next = 0  # the beat to sound next
        self.song_beat: int | None = None  # set when the next beat is at a known place in a song
        self._beat = self._time = 0.0

    def anchor(self, beat: float, time: float) -> None:
        self._beat, self._time, self.running = beat, time, True

    def beat_at(self, time: float) -> float:
        return self._beat + (time - self._time) / self.period

    def time_of(self, beat: float) -> float:
        return self._time + (beat - self._beat) * self.period

    @property
    def due(self) -> float:
        return self.time_of(self.next) - self.lead if self.running else inf

    def coasting(self, time: float) -> bool:
        return False

    def set_tempo(self, bpm: float, time: float) -> None:
        self._beat, self._time, self.period = self.beat_at(time), time, 60 / bpm

    def skip_stale(self, time: float) -> None:
        if self.due < time - _FURTHEST_BEHIND * self.period and not self.coasting(time):
            self.next = int(self.beat_at(time)) + 1
