"""MIDI clock: 24 ticks a quarter note, with Start, Stop, Continue and song position."""

from dataclasses import dataclass
from math import ceil, inf
from typing import ClassVar

from forechord.engine.clocks.clock import (
    COASTING,
    MOST_MISSED,
    Bar,
    Bid,
    ClockOptions,
    GridClock,
    NewTune,
    Relocated,
    Role,
    Signal,
    Stopped,
    Tick,
)
from forechord.engine.clocks.midi_senders import MidiSenders
from forechord.engine.events import ClockMessage, Input, MidiClock
from forechord.engine.grid import Grid
from forechord.engine.tempo import TempoEstimator, musical

TICKS = 24
_DROPOUT = 0.15  # seconds: longer than a tick at the slowest tempo
_COAST = 8  # beats, by default: as far as the forecast reaches
_BURST = 3  # ticks that come this many times too fast were held up on the way
_LONG_RUN = 32 * TICKS  # enough to reckon through a minute's freeze to within a tick or two
_SAME_TEMPO = 0.03  # the share by which jitter moves a tempo that is measured over one beat
_FIRM, _IDLE = Bid(firm=True), Bid(firm=False)


@dataclass(slots=True)
class _Freeze:
    """Numbers the ticks that come just after a freeze, of which the driver may have lost any."""

    last_tick: int  # before it
    last_time: float
    usual: float  # seconds between ticks
    over_at: float  # by when they are on time again
    received: int = 0

    def number(self, time: float) -> int:
        self.received += 1
        reckoned = round((time - self.last_time) / self.usual)
        none_lost = abs(self.received - reckoned) <= 1 + _SAME_TEMPO * reckoned
        return self.last_tick + (self.received if none_lost else reckoned)


class MidiTickClock(GridClock):
    hints: ClassVar = {"midi": "no clock has come; start the device that sends MIDI clock"}
    inputs = (MidiClock,)
    name = "midi"

    def __init__(self, options: ClockOptions) -> None:
        super().__init__(options)
        self._coast = _COAST if options.coast is None else options.coast
        self._senders = MidiSenders()
        self._tempo, self._long_run = TempoEstimator(TICKS), TempoEstimator(_LONG_RUN)
        self._steady = False  # the ticks have shown a musical tempo
        self._stopped = False  # so bare ticks are not beats
        self._ticked_at = -inf
        self._ticks = 0  # the number of the next tick
        self._assumed = 0  # ticks counted as lost, which may yet come in a burst
        self._freeze: _Freeze | None = None
        self._located = False  # the next beat must say where it is in the song
        self._unconfirmed_at = -inf  # when a beat was due whose tick a jump then took away

    @property
    def _per_beat(self) -> float:
        return TICKS * self._bar.beat_length

    @property
    def _started(self) -> bool:
        return self._senders.starter is not None

    def bid(self, event: Input, time: float) -> Bid | None:
        assert isinstance(event, MidiClock)
        if event.message in (ClockMessage.START, ClockMessage.CONTINUE):
            return _FIRM
        if event.message != ClockMessage.TICK or self._stopped:
            return None
        if self._started:
            return _FIRM if event.source == self._senders.ticker else None
        return None if self._senders.is_overruled(event.source, time) else _IDLE

    def hear(self, event: Input, time: float, role: Role) -> Signal | None:
        assert isinstance(event, MidiClock)
        if event.message == ClockMessage.TICK:
            signal = self._tick_from(event.source, time) if role is Role.IN_CHARGE else None
            self._senders.ticked(event.source, time, role is Role.OVERRULED)
            return signal
        if not self._senders.may_command(event.source, time):
            return None
        if event.message == ClockMessage.SONG_POSITION:
            self._locate(event.sixteenths * TICKS // 4)
        elif event.message == ClockMessage.STOP:
            self.stop()
            return Stopped() if role is Role.IN_CHARGE else None
        elif role is Role.IN_CHARGE:
            if event.source != self._senders.ticker:
                self._forget_tempo()
            self._senders.start(event.source, time)
            self._stopped = False
            if event.message == ClockMessage.START:
                self._locate(0)
                self._unconfirmed_at = -inf
                return NewTune()
        return None

    def _locate(self, ticks: int) -> None:
        if self._next - 1 > self._grid.beat and not self._located:
            self._unconfirmed_at = self._grid.time_of(self._next - 1)
        self._ticks, self._next = ticks, ceil(ticks / self._per_beat)
        self._running, self._located, self._assumed = False, True, 0
        self._freeze = None

    def _forget_tempo(self) -> None:
        self._tempo.restart()
        self._long_run.restart()

    def _tick_from(self, source: str, time: float) -> Relocated | None:
        ticker = self._senders.ticker
        count = self._senders.ticks_for(source, time)
        if not count:
            return None
        if source != ticker:
            self._forget_tempo()
        gap, self._ticks = time - self._ticked_at, self._ticks + count - 1
        if self._assumed and gap < self.period / self._per_beat / _BURST:
            self._assumed -= 1
            return None
        self._assumed = 0
        if self._freeze and time < self._freeze.over_at:
            self._ticks = self._freeze.number(time)
            self._forget_tempo()
        elif gap > _DROPOUT:
            self._bridge(gap)
        self._ticked_at = time
        period = self._measure(time)
        if self._stopped:
            self._grid = Grid(self._grid.beat, self._grid.time, period)
            return None
        self._anchor(self._ticks / self._per_beat, time, period)
        self._ticks += 1
        return self._adopt_early_beat() if self._located else None

    @property
    def _usual_gap(self) -> float:
        """Between ticks: measured over many beats, unless the tempo has lately changed."""
        lately = self.period / self._per_beat
        if self._long_run.gaps and abs(self._long_run.gap / lately - 1) < _SAME_TEMPO:
            return self._long_run.gap
        return lately

    def _bridge(self, gap: float) -> None:
        """Count in the ticks that a dropout lost, unless it was too long to reckon through."""
        if self._running and self._steady:
            if gap < (self._coast + 1) * self.period:
                self._assumed = round(gap / self._usual_gap) - 1
                self._ticks += self._assumed
            else:
                self._ticks = max(self._ticks, round(self._per_beat * self._next))
        self._forget_tempo()

    def _measure(self, time: float) -> float:
        self._tempo.add(time)
        self._long_run.add(time)
        if self._tempo.gaps >= TICKS // 2:
            self._steady = musical(self._tempo.gap * TICKS)
            if self._steady:
                return self._tempo.gap * self._per_beat
        return self.period

    def _adopt_early_beat(self) -> Relocated | None:
        """With a latency, the beat at a loop's end is sounded before the jump back is known.
        It then stands for the beat at the loop's start."""
        early, self._unconfirmed_at = self._unconfirmed_at, -inf
        if abs(self._grid.time_of(self._next) - early) > self.period / 2:
            return None
        self._next, self._located = self._next + 1, False
        return Relocated(self._next - 1)

    @property
    def due(self) -> float:
        due, latest = super().due, self._grid.beat
        if self._next <= latest:
            return due
        if not self._steady or self._next > latest + max(self._coast, self._lead > 0):
            return inf
        # Unless it must be sounded early, a beat waits for its tick until the ticks have stopped.
        return due if self._lead > 0 else max(due, self._grid.time + _DROPOUT)

    def tick(self, time: float) -> Tick:
        song_beat = self._next if self._located else None
        self._next, self._located = self._next + 1, False
        if time >= self._grid.time + _DROPOUT:
            return Tick(song_beat=song_beat, sureness=COASTING, coasting=True)
        return Tick(song_beat=song_beat)

    @property
    def gives_way(self) -> bool:
        return not self._started

    @property
    def song_beat(self) -> int | None:
        return self._next if self._running and self._started else None

    def stop(self) -> None:
        self._running, self._stopped, self._senders.starter = False, True, None

    def set_bar(self, bar: Bar) -> None:
        scale, grid = bar.beat_length / self._bar.beat_length, self._grid
        self._bar = bar
        if scale != 1:
            self._grid = Grid(grid.beat / scale, grid.time, grid.period * scale)
            self._next = ceil(self._ticks / self._per_beat)

    def beat_one(self, time: float, sounded: bool) -> None:
        """Ticks that were joined with no Start do not say which of them is a beat."""
        if self._running and not self._started:
            beat, since = self._next - sounded, time - self._grid.time
            # The nearest tick is the beat: the last one, or the one to come.
            just_gone = since < self.period / self._per_beat / 2
            self._ticks = round(beat * self._per_beat) + just_gone
            self._anchor((self._ticks - 1) / self._per_beat, self._grid.time)

    def thaw(self, time: float) -> None:
        if self._running and self._steady and time - self._ticked_at < MOST_MISSED * self.period:
            self._freeze = _Freeze(
                self._ticks - 1, self._ticked_at, self._usual_gap, time + _DROPOUT
            )
            self._assumed = 0
