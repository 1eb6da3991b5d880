"""Clocks whose every beat is sent from outside, and that coast when the sender drops out."""

from collections import deque
from math import ceil, inf

from forechord.engine.clocks.timeline import Timeline, musical

TICKS = 24
_DROPOUT = 0.15  # seconds: longer than a tick at the slowest tempo


class MidiTickClock(Timeline):
    name = "midi"

    def __init__(self, bpm: float, lead: float, coast: int) -> None:
        super().__init__(bpm, lead)
        self._coast = coast
        self.started = False  # by Start or Continue; many keyboards tick all day
        self._stopped = False
        self._ticks = 0  # the number of the next tick
        self._assumed = 0  # ticks counted as lost, which may yet come in a burst
        self._times: deque[float] = deque(maxlen=TICKS + 1)
        self._steady = False

    def locate(self, sixteenths: int) -> None:
        self._ticks = sixteenths * TICKS // 4
        self.next = self.song_beat = ceil(self._ticks / TICKS)
        self.running = False

    def resume(self) -> None:
        self.started, self._stopped = True, False

    def stop(self) -> None:
        self.running, self.started, self._stopped = False, False, True

    def tick(self, time: float) -> None:
        gap, usual = (time - self._times[-1] if self._times else 0), self.period / TICKS
        if self._assumed and gap < usual / 3:
            self._assumed -= 1
            return
        self._assumed = 0
        if gap > _DROPOUT:
            if self.running and self._steady and gap < (self._coast + 1) * self.period:
                self._assumed = round(gap / usual) - 1
            elif self.running:
                self._ticks = max(self._ticks, TICKS * self.next if self._steady else 0)
            self._ticks += self._assumed
            self._times.clear()
        self._times.append(time)
        if len(self._times) > TICKS // 2:
            period = (time - self._times[0]) / (len(self._times) - 1) * TICKS
            self._steady = musical(period)
            self.period = period if self._steady else self.period
        if not self._stopped:
            self.anchor(self._ticks / TICKS, time)
            self._ticks += 1

    @property
    def due(self) -> float:
        if not self.running:
            return inf
        if self.next <= self._beat:
            return super().due
        if not self._steady or self.next > self._beat + max(self._coast, self.lead > 0):
            return inf
        early = self.lead > 0 and super().due <= self._time + _DROPOUT
        return super().due if early else max(super().due, self._time + _DROPOUT)

    def coasting(self, time: float) -> bool:
        return time >= self._time + _DROPOUT


class OscClock(Timeline):
    name = "osc"

    def __init__(self, bpm: float, coast: int) -> None:
        super().__init__(bpm, 0)
        self._coast = coast
        self._gaps: tuple[float, ...] = ()
        self._told = False

    def set_tempo(self, bpm: float, time: float) -> None:
        """Only what to expect of the next beat: the sender keeps the time."""
        self.period, self._gaps, self._told = 60 / bpm, (), True

    def beat(self, time: float) -> bool:
        """Whether this is a new beat, and not one that coasting has already sounded."""
        gap, coasted = time - self._time, self.next - 1 - self._beat
        if self.running and coasted:
            beat = max(round(self.beat_at(time)), int(self._beat) + 1)
            if beat < self.next:
                self.anchor(beat, time)
                return False
        elif self._told:
            self._told = False
        elif self.running and musical(gap):
            self._gaps = (*self._gaps[-2:], gap)
            self.period = sorted(self._gaps)[(len(self._gaps) - 1) // 2]
        elif self.running:
            self._gaps = ()
        self._beat, self._time, self.running = self.next, time, True
        self.next += 1
        return True

    @property
    def due(self) -> float:
        if self.next > self._beat + self._coast or len(self._gaps) < 3:
            return inf
        return super().due + self.period / 4

    def coasting(self, time: float) -> bool:
        return True
