"""An Ableton Link session, whose timeline is read several times a second."""

from math import ceil, inf
from typing import ClassVar

from forechord.engine.clocks.clock import Bar, Bid, ClockOptions, GridClock, Role, Stopped, Tick
from forechord.engine.events import Button, Input, LinkSync
from forechord.engine.grid import Grid

_JUMP = 0.25  # of a beat: more than a change of tempo moves it between two readings
_BID = Bid(firm=True)


class LinkClock(GridClock):
    hints: ClassVar = {"link": "joining the Link session"}
    inputs = (LinkSync, Button)
    name = "link"

    def __init__(self, options: ClockOptions) -> None:
        super().__init__(options)
        self._stopped = self._session_playing = False
        self._from_bar_line = False  # after a stop it comes in as Link's other peers do
        self._jumped = False  # so the next beat must say where it is in the bar
        self._sounded_at = -inf

    def bid(self, event: Input, time: float) -> Bid | None:
        if type(event) is LinkSync:
            return None if self._stopped and not event.playing else _BID
        return _BID if event is Button.START and self._options.chosen == self.name else None

    def hear(self, event: Input, time: float, role: Role) -> Stopped | None:
        if role is not Role.IN_CHARGE:
            return None
        if event is Button.START:
            self._stopped = False
        if type(event) is not LinkSync:
            return None
        # Only a change counts: a session in which nobody shares a transport never plays.
        was_playing, self._session_playing = self._session_playing, event.playing
        if was_playing and not event.playing:
            self.stop()
            return Stopped()
        if event.playing and not was_playing:
            self._stopped = False
        if not self._stopped:
            length = self._bar.beat_length
            self._sync(event.beat / length, time, 60 / event.bpm * length)
        return None

    def _sync(self, beat: float, time: float, period: float) -> None:
        jumped = not self._running or abs(beat - self._grid.beat_at(time)) > _JUMP
        self._anchor(beat, time, period)
        if jumped:
            self._rejoin(time)

    def _rejoin(self, time: float) -> None:
        earliest = max(time, self._sounded_at + self.period / 2)  # never the same beat twice
        self._next, self._jumped = max(ceil(self._grid.beat_at(earliest + self._lead)), 0), True
        if self._from_bar_line:
            self._next += -self._next % self._bar.metre

    def tick(self, time: float) -> Tick:
        position = self._next % self._bar.metre + 1 if self._jumped else 0
        fresh = self._from_bar_line
        self._next += 1
        self._sounded_at, self._jumped, self._from_bar_line = time, False, False
        return Tick(shared_position=position, fresh=fresh)

    @property
    def song_beat(self) -> int | None:
        return self._next if self._running else None

    def stop(self) -> None:
        self._running, self._stopped, self._from_bar_line = False, True, True

    def reset(self, time: float) -> None:
        self._jumped = True

    def set_bar(self, bar: Bar) -> None:
        scale, grid = bar.beat_length / self._bar.beat_length, self._grid
        self._bar, self._jumped = bar, True
        self._grid = Grid(grid.beat / scale, grid.time, grid.period * scale)
        self._next = ceil(self._next / scale)
