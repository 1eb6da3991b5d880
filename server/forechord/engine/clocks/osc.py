"""Beats that are sent one by one, as `/beat`."""

from collections import deque
from functools import cache
from math import inf
from typing import ClassVar

from forechord.engine.clocks.clock import COASTING, Bid, ClockOptions, GridClock, Role, Tick
from forechord.engine.events import Beat, Input, Problem, Tempo
from forechord.engine.grid import Grid
from forechord.engine.tempo import TempoEstimator, musical

_VOTES = 3  # the fewest gaps that outvote one late beat
_PATIENCE = 0.25  # of a beat, for which a late one is awaited before coasting
_SENDERS_KEPT = 16  # beats: enough to hear from the slower of two senders twice
_REMIND_EVERY = 10.0  # seconds
_BID = Bid(firm=True, what="/beat")


@cache
def _tick_for(position: int, label: int | None) -> Tick:
    """There are few, and finding one is quicker than making it while the sender waits."""
    return Tick(position=position, label=label)


class OscClock(GridClock):
    hints: ClassVar = {"osc": "no clock has come; send /beat"}
    inputs = (Beat, Tempo)
    name = "osc"

    def __init__(self, options: ClockOptions) -> None:
        super().__init__(options)
        self._lead = 0.0  # a beat cannot be sounded before it is sent
        self._coast = options.coast or 0
        self._tempo = TempoEstimator(window=1, votes=_VOTES)
        self._arrived: Beat | None = None  # and not yet sounded
        self._told = False  # the tempo, which then outranks the gap before the next beat
        self._senders: deque[str] = deque(maxlen=_SENDERS_KEPT)
        self._remind_at = -inf

    def bid(self, event: Input, time: float) -> Bid | None:
        return _BID if type(event) is Beat else None

    def hear(self, event: Input, time: float, role: Role) -> Problem | None:
        if type(event) is Beat and role is Role.IN_CHARGE:
            self._beat(event, time)
            return self._rivalry(event.source, time)
        if type(event) is Tempo:  # only what to expect: the sender keeps the time
            self._grid = Grid(self._grid.beat_at(time), time, 60 / event.bpm)
            self._tempo.restart()
            self._told = True
        return None

    def _beat(self, event: Beat, time: float) -> None:
        grid, period = self._grid, self._grid.period
        if self._running and self._next - 1 > grid.beat and not self._told:  # it has coasted
            self._tempo.skip_to(time)
            beat = max(round(grid.beat_at(time)), int(grid.beat) + 1)
            if beat < self._next:
                self._anchor(beat, time)
                return
        elif self._running and not self._told and musical(time - grid.time):
            self._tempo.add(time)
            period = self._tempo.gap
        else:
            self._tempo.restart(time)
        self._anchor(self._next, time, period)
        self._arrived, self._told = event, False

    def _rivalry(self, source: str, time: float) -> Problem | None:
        """Two senders that take turns. A one-shot sender has a new port each time, and a
        restarted one never goes back to its old port, so neither is taken for two."""
        senders = self._senders
        if senders and senders[-1] == source:
            return None
        returned = senders.count(source) > 1
        senders.append(source)
        if not returned or time < self._remind_at:
            return None
        self._remind_at = time + _REMIND_EVERY
        return Problem(
            f"two programs are sending /beat, {source} and {senders[-2]}, and every beat counts; "
            "stop one of them"
        )

    @property
    def due(self) -> float:
        if self._arrived:
            return self._grid.time
        if self._next > self._grid.beat + self._coast or self._tempo.gaps < _VOTES:
            return inf
        return super().due + _PATIENCE * self.period

    def tick(self, time: float) -> Tick:
        self._next += 1
        beat, self._arrived = self._arrived, None
        if beat:
            return _tick_for(beat.position, beat.label)
        return Tick(sureness=COASTING, coasting=True)

    def thaw(self, time: float) -> None:
        """The beats that were sent meanwhile are waiting to be read, so none is invented."""
        self._tempo.restart()
        self._told = True
