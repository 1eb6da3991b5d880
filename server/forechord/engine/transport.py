"""Keeps the time: puts one clock in charge, and numbers and places the beats that it gives."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf, log2

import numpy as np

from forechord.engine.bar_counter import BarCounter
from forechord.engine.book.cues import CuedTune
from forechord.engine.clocks import CLOCK_TYPES, HINTS
from forechord.engine.clocks.clock import (
    Bar,
    Bid,
    Clock,
    ClockOptions,
    Found,
    NewTune,
    Overran,
    Relocated,
    Role,
    Signal,
    Stopped,
    Tick,
)
from forechord.engine.events import Input, Problem, State, Status, Tempo
from forechord.engine.forecasters import Network
from forechord.engine.grid import Grid, Pulse
from forechord.engine.notes import NoteLog
from forechord.engine.settings import Settings
from forechord.errors import ForechordError, quoted

_PATIENCE = 3.5  # seconds with no beat: just over one at the slowest tempo
_SAME_TEMPO, _SAME_BEAT = 0.05, 0.25  # octaves, or 3.5%; of a beat
_SEAMLESS = 1.5  # beats: a jump to the top that comes sooner is a loop, not a new beginning
_STEADY = 0.02  # seconds by which a sender's beat may miss, if its next is to be played unheard


@dataclass(frozen=True, slots=True)
class TookOver:
    """A clock that somebody started has replaced one that was only idling."""


@dataclass(frozen=True, slots=True)
class Moved:
    """The current beat has a new place in the bar."""

    pulse: Pulse


News = NewTune | TookOver | Moved | Stopped | Problem


class Transport:
    def __init__(
        self, settings: Settings, notes: NoteLog, beat_network: Callable[[], Network]
    ) -> None:
        self._options = ClockOptions(
            settings.clock,
            60 / settings.tempo,
            settings.latency / 1000,
            settings.coast,
            settings.count_in,
            notes,
            settings.may_follow,
            settings.tightness,
            beat_network,
        )
        self._follows_unasked = settings.follows
        self._make_clocks()
        self.bars = BarCounter(settings.metre)
        self.status = Status(State.WAITING, self._hint)
        self.pulse: Pulse | None = None  # the latest of this tune, a count-in aside
        self._earlier: Pulse | None = None  # the one before it
        self.holding = False
        self.in_earnest = False  # this tune has had beats from a clock that somebody started
        self.bar = Bar()  # as the clocks were told
        self._beat_length = 1.0
        self._asked = False  # somebody has started the clock in charge, and it has not halted
        self._real_clock_came = False  # after which nobody is followed unless they count in
        self._give_up_at = inf
        self._thawed_at = -inf
        self._in_backlog = False
        self._tell_bar()

    def _make_clocks(self) -> None:
        options = self._options
        clocks = [kind(options) for kind in CLOCK_TYPES if kind.is_wanted(options)]
        chosen = [clock for clock in clocks if options.chosen in clock.hints]
        self._clocks: Sequence[Clock] = clocks
        self._lookers = [clock for clock in self._clocks if clock.looks]
        self._pinned = bool(chosen)
        self._clock: Clock = (chosen or clocks)[0]  # the one in charge
        self._hearers: dict[type, list[Clock]] = defaultdict(list)
        for clock in self._clocks:
            for kind in clock.inputs:
                self._hearers[kind].append(clock)

    @property
    def chosen(self) -> str:
        """The value of `--clock`."""
        return self._options.chosen

    @property
    def follows(self) -> bool:
        return self._options.follows

    @property
    def _hint(self) -> str:
        return HINTS["follow" if self.follows else self.chosen]

    def choose(self, name: str, time: float) -> list[News]:
        """Change `--clock`. One of forechord's own carries on from the beat that is playing."""
        if name not in HINTS:
            raise ForechordError(f"the clocks are {', '.join(HINTS)}, not {quoted(name)}")
        if name == self.chosen:
            return []
        if "link" in (name, self.chosen):
            raise ForechordError("Link is joined or left only at start-up, with --clock")
        grid = self.grid
        follows = name == "follow" or (name == "auto" and self._follows_unasked)
        self._options = replace(self._options, chosen=name, follows=follows, period=self.period)
        self._make_clocks()
        self._real_clock_came = self._asked = False
        for clock in self._clocks:
            clock.set_bar(self.bar)
        if grid:
            self._clock.take_over(grid, self.bars.upcoming, time)
        self.hold(self.holding, time)
        if self._clock.due < inf:
            return []
        self._halt(self._hint)
        return [Stopped()]

    @property
    def upcoming(self) -> Pulse | None:
        """The next beat as it will probably be; None if there is no telling when it will come."""
        clock, bars = self._clock, self.bars
        if clock.due == inf and not (self.grid and self._is_steady):
            return None
        tick, time = clock.coming, clock.ahead.time
        if tick.clicks_left:
            return self._click(tick, time)
        position, metre, bar = bars.upcoming, bars.upcoming_metre, bars.bar
        if self.holding:
            position, metre = max(bars.position, 1), bars.metre
        elif tick.fresh:
            position, bar = 1, 0
        elif tick.heard_bar:
            position, metre = tick.heard_bar
        bar += position == 1 and not self.holding
        from_top = tick.fresh and self.pulse is not None
        place = (self._next_beat, bar, position, metre)
        length = self._beat_length
        return Pulse(
            time, clock.period, *place, self.holding, from_top=from_top, beat_length=length
        )

    @property
    def _is_steady(self) -> bool:
        last, earlier = self.pulse, self._earlier
        return bool(last and earlier and abs(last.time - earlier.time - earlier.period) < _STEADY)

    def _click(self, tick: Tick, time: float, late: bool = False) -> Pulse:
        bar = self.bar
        place = (-tick.clicks_left, 0, -tick.clicks_left % bar.metre + 1, bar.metre)
        return Pulse(time, self.period, *place, late=late, beat_length=bar.beat_length)

    @property
    def period(self) -> float:
        return self._clock.period

    @property
    def grid(self) -> Grid | None:
        """When the coming beats should sound, by their numbers; None unless it is playing."""
        if self.status.state is State.WAITING:
            return None
        ahead = self._clock.ahead
        return Grid(self._next_beat, ahead.time, ahead.period)

    @property
    def keeps_own_time(self) -> bool:
        return self._clock.is_own

    @property
    def due(self) -> float:
        return min(self._clock.due, self._give_up_at)

    @property
    def looks_at(self) -> float:
        return min([clock.looks_at for clock in self._lookers], default=inf)

    def look(self, time: float) -> list[News]:
        clock = min(self._lookers, key=lambda clock: clock.looks_at)
        signal = clock.look(time, self._role(clock))
        if not isinstance(signal, Found):
            return self._act_on(signal, time) if signal else []
        # Many keyboards tick all day, at a tempo that has nothing to do with what is played.
        in_step = self.grid and _go_together(self.grid, signal.grid)
        return [] if in_step or self._real_clock_came else self._consider(clock, Bid(firm=True))

    @property
    def _next_beat(self) -> int:
        return self.pulse.beat + 1 if self.pulse else 0

    def open(self, time: float) -> None:
        self._clock.open(time)

    def hear(self, event: Input, time: float) -> list[News]:
        """Give an input to the clocks that take its kind. Any beat that it brings is then due."""
        news: list[News] = []
        clocks = self._hearers.get(type(event), ())
        if clocks and not self._keeps_charge(clocks, event, time):
            for clock in clocks:
                if bid := clock.bid(event, time):
                    news += self._consider(clock, bid)
                    break
        for clock in clocks:
            if signal := clock.hear(event, time, self._role(clock)):
                news += self._act_on(signal, time)
        return news

    def hear_chord(self, heard: np.ndarray, forecast: np.ndarray) -> None:
        self._clock.hear_chord(heard, forecast)

    def carry_on(self, time: float) -> None:
        self._clock.carry_on(time)

    def overrule(self, event: Input, time: float) -> None:
        """An input that must not count. Its clock still learns that the sender has lost."""
        for clock in self._hearers.get(type(event), ()):
            clock.hear(event, time, Role.OVERRULED)

    def _keeps_charge(self, clocks: Sequence[Clock], event: Input, time: float) -> bool:
        """The clock in charge has first call on an input that several would take."""
        bid = self._clock.bid(event, time) if self._clock in clocks else None
        if bid and bid.firm:
            self._asked = True
        return bid is not None

    def _consider(self, clock: Clock, bid: Bid) -> list[News]:
        playing = self.status.state is not State.WAITING
        if bid.firm:
            refused = self._pinned or (playing and not self._clock.gives_way)
        else:
            has_played = playing or self.pulse is not None
            refused = self._pinned or self._asked or (has_played and not self._clock.gives_way)
        if refused:
            text = f"{bid.what} ignored: the {self._clock.name} clock is in charge"
            return [Problem(text)] if bid.what else []
        self._clock.dismiss()
        self._clock, self._asked = clock, bid.firm
        if not playing:
            return []
        self.bars.restart()
        return [TookOver()]

    def _role(self, clock: Clock) -> Role:
        if clock is self._clock:
            return Role.IN_CHARGE
        playing = self.status.state is not State.WAITING
        busy = self._asked or (playing and not self._clock.gives_way)
        return Role.OVERRULED if busy else Role.STANDING_BY

    def _act_on(self, signal: Signal, time: float) -> list[News]:
        match signal:
            case Stopped(why):
                self._halt(why)
                return [signal]
            case Tempo():  # for whichever clock plays next
                return self.hear(signal, time)
            case Relocated(song_beat):
                self.bars.relocate(song_beat)
                return self._moved()
            case Overran(beats):
                self.bars.step_back(beats)
                return self._moved()
        return [signal]

    def _moved(self) -> list[News]:
        if not self.pulse:
            return []
        bars = self.bars
        self.pulse = replace(self.pulse, bar=bars.bar, position=bars.position, metre=bars.metre)
        return [Moved(self.pulse)]

    def fire(self, time: float) -> Pulse | Stopped:
        """Do what is due: sound a beat, or give up on a clock that has gone quiet."""
        clock, due = self._clock, self._clock.due
        if due > self._give_up_at:
            self._halt(f"the {clock.name} clock went quiet")
            return Stopped()
        tick, period, bars = clock.tick(time), clock.period, self.bars
        missed = due < self._thawed_at
        late = missed or self._in_backlog
        if tick.clicks_left:
            self._give_up_at = inf
            self._set_status(State.WAITING, "counting in")
            return self._click(tick, time, late)
        self._give_up_at = time + max(_PATIENCE, 2 * period)
        beat, from_top = self._next_beat, self._place(tick, time)
        if not self.pulse and tick.song_beat:
            beat = tick.song_beat
        if self.holding:
            bars.wait(tick.position)
        else:
            bars.advance(tick.position)
        if missed:  # it belongs where it fell, however late it is counted
            time = max(due, self.pulse.time if self.pulse else due)
        self._earlier = self.pulse
        self.pulse = Pulse(
            time,
            period,
            beat,
            bars.bar,
            bars.position,
            bars.metre,
            self.holding,
            tick.sureness,
            tick.label,
            from_top,
            late,
            missed,
            self._beat_length,
        )
        self._real_clock_came = self._real_clock_came or not clock.gives_way
        self.in_earnest = self.in_earnest or self._asked or not clock.gives_way
        self._set_status(State.COASTING if tick.coasting else State.PLAYING, f"{clock.name} clock")
        return self.pulse

    def _place(self, tick: Tick, time: float) -> bool:
        """Move the bar to where the clock says. True if the tune begins again."""
        if tick.fresh:
            self.bars.restart()
        if not self.holding:
            self.bars.hear(tick.heard_bar)
        if tick.song_beat is not None:
            self.bars.locate(tick.song_beat)
        if tick.shared_position:
            self.bars.join(tick.shared_position, shared=True)
        if not self.pulse:
            return False
        paused = time - self.pulse.time > _SEAMLESS * self.pulse.period
        return tick.fresh or (tick.song_beat == 0 and paused)

    def stop(self) -> None:
        self._clock.stop()
        self._halt("stopped")

    def _halt(self, why: str) -> None:
        self._give_up_at, self._asked = inf, False
        self._set_status(State.WAITING, why)
        self._tell_bar()  # so that the next count-in is in the metre that was found

    def _set_status(self, state: State, detail: str) -> None:
        if state is not self.status.state or detail != self.status.detail:
            self.status = Status(state, detail)

    def hold(self, on: bool, time: float) -> None:
        self.holding = on
        for clock in self._clocks:
            clock.hold(on, time)

    def reset(self, time: float, cued: CuedTune | None = None) -> None:
        """A new tune."""
        beat_length = cued.beat_length if cued else 1.0
        before, position = (self.bars.metre, self._beat_length), self.bars.upcoming
        self.bars.reset(cued)
        self.pulse, self._beat_length = None, beat_length
        self.in_earnest = False
        self.hold(False, time)
        self._tell_bar()
        self._clock.reset(time)
        if (song_beat := self._clock.song_beat) is not None:  # the bar line is still the sender's
            same_bar = before == (self.bars.metre, beat_length)
            self.bars.join(position if same_bar else song_beat % self.bars.metre + 1)

    def set_metre(self, metre: int) -> None:
        self.bars.set_metre(metre)
        if not self.bars.has_chart:
            self._beat_length = 1.0
        self._tell_bar()

    def _tell_bar(self) -> None:
        bar = Bar(self.bars.usual_metre, self._beat_length, self.bars.stated_metre)
        if bar != self.bar:
            self.bar = bar
            for clock in self._clocks:
                clock.set_bar(bar)

    def downbeat(self, time: float) -> list[News]:
        """The nearest beat is beat one."""
        pulse = self.pulse
        sounded = bool(pulse and time < pulse.time + pulse.period / 2)
        self.bars.downbeat(sounded)
        self._clock.beat_one(time, sounded)
        return self._moved() if sounded else []

    def thaw(self, time: float, missed_before: float) -> None:
        """The process was frozen until `time`. Beats due before `missed_before` were missed."""
        self._thawed_at = missed_before
        self._clock.thaw(time)

    def set_backlog(self, reading: bool) -> None:
        """Whether the inputs now coming piled up during a freeze, so that their beats are late."""
        self._in_backlog = reading


def _go_together(one: Grid, other: Grid) -> bool:
    """Whether they are one beat, though perhaps at half or twice the tempo."""
    fast, slow = sorted((one, other), key=lambda grid: grid.period)
    octaves, beat = log2(slow.period / fast.period), fast.beat_at(slow.time)
    return abs(octaves - round(octaves)) < _SAME_TEMPO and abs(beat - round(beat)) < _SAME_BEAT
