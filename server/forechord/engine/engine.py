"""The engine: routes each input, keeps time, and says what state it is in."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from forechord.engine import events
from forechord.engine.bar_counter import BarCounter
from forechord.engine.book.book import Book
from forechord.engine.book.follower import Follower
from forechord.engine.clocks.conductor import Conductor
from forechord.engine.clocks.timeline import Timeline
from forechord.engine.events import Cause, Cleared, CountIn, Input, Output, Problem, State, Status
from forechord.engine.forecasters import Forecaster
from forechord.engine.listening.hearing import Hearing
from forechord.engine.melody_memory import MelodyMemory
from forechord.engine.outlook import Guide, Outlook
from forechord.engine.performance import Performance
from forechord.engine.settings import Settings
from forechord.errors import ForechordError

GATHER = 0.012  # seconds: the notes of one chord never arrive quite together
_PATIENCE = 3.5  # seconds with no beat
_HINTS = {
    "auto": "no clock has come; send /beat, start MIDI clock, or use --clock internal or tap",
    "osc": "no clock has come; send /beat",
    "midi": "no clock has come; start the device that sends MIDI clock",
    "tap": "no clock has come; send /tap twice, or map a pedal with --control tap=soft",
    "internal": "send /start",
    "link": "joining the Link session",
}


class Engine:
    """Feed it with `handle`, and with `Wake` at `due`. It answers through `emit`.

    Timers fire at the times for which they were set, however late the waking, so the output
    depends only on the inputs and their times. Only a waking many beats late skips any.
    """

    def __init__(
        self,
        forecaster: Forecaster,
        hearing: Hearing,
        book: Book | None,
        settings: Settings,
        emit: Callable[[Output], None],
    ) -> None:
        self._forecaster, self._hearing, self._book = forecaster, hearing, book
        self._settings, self._emit = settings, emit
        self._clocks, self._bars = Conductor(settings), BarCounter(settings.metre)
        self._state = Status(State.WAITING, _HINTS[settings.clock])
        self._lost: list[str] = []
        self._revise_at = self._give_up_at = inf
        self._time = -inf
        self._cued = -1
        self._performance = self._new_performance()
        self._handlers: dict[type, Callable[[Any, float], None]] = {
            events.Beat: self._beat,
            events.ChordChange: self._chord,
            events.KeyNote: self._key,
            events.Sustain: lambda event, time: hearing.keys.sustain(event.down, time),
            events.MelodyNote: lambda event, time: hearing.melody.note(
                event.pitch, event.velocity, time
            ),
            events.Metre: lambda event, _: self._bars.set_metre(event.beats),
            events.Tempo: lambda event, time: self._clocks.set_tempo(event.bpm, time),
            events.Button: lambda event, time: getattr(self, f"_press_{event.value}")(time),
            events.Hold: lambda event, _: setattr(self._performance, "holding", event.on),
            events.MidiClock: self._midi_clock,
            events.LinkSync: lambda event, time: self._clocks.link.sync(
                event.beat, event.bpm, time
            ),
            events.Device: self._device,
            events.Cue: lambda event, time: self._cue(self._need_book().find(event.title), time),
            events.Jump: self._jump,
            events.DrumHit: lambda *_: None,
            events.Plan: lambda *_: None,
            events.Wake: lambda *_: None,
        }

    @property
    def status(self) -> Status:
        return Status(State.DEVICE_LOST, ", ".join(self._lost)) if self._lost else self._state

    @property
    def due(self) -> float:
        return min(
            self._clocks.active.due, self._revise_at, self._performance.closes_at, self._give_up_at
        )

    def handle(self, event: Input, time: float) -> None:
        if time < self._time:  # two ports may hand over their events out of order
            time = self._time
        elif self._time == -inf and self._settings.clock == "internal":
            self._press_start(time)
        if self.due <= time:
            self._run_timers(time)
        self._time = time
        try:
            self._handlers[type(event)](event, time)
        except ForechordError as error:
            self._emit(Problem(str(error)))
        if self.due <= time:
            self._run_timers(time)

    def prepare(self, last_call: bool = False) -> bool:
        """Spend an idle moment on the next beat's likely answers. True if there is more to do."""
        return self._performance.prepare(last_call)

    @property
    def next_beat(self) -> float:
        """When it is expected."""
        span = self._performance.span
        return span.start + self._clocks.active.period if span else inf

    def finish(self, time: float | None = None) -> None:
        """End the last beat, so that it is reported: now, or else when the next was due."""
        if span := self._performance.span:
            self._performance.settle(span.start + span.period if time is None else time)
            self._performance.report()

    def _run_timers(self, time: float) -> None:
        clock = self._clocks.active
        clock.skip_stale(time)
        while (due := self.due) <= time:
            self._time = at = max(due, self._time)
            if due == clock.due:
                self._tick(clock, at)
            elif due == self._revise_at:
                self._revise_at = inf
                self._performance.revise(at)
            elif due == self._performance.closes_at:
                self._performance.close(at)
            else:
                self._halt(f"the {clock.name} clock went quiet")

    def _tick(self, clock: Timeline, time: float) -> None:
        beat, clock.next = clock.next, clock.next + 1
        if beat < 0:
            self._set_state(State.WAITING, "counting in")
            self._emit(CountIn(-beat))
            return
        if clock.song_beat is not None:
            self._bars.locate(clock.song_beat)
            if not self._performance.span and clock is self._clocks.midi:
                self._performance.beat = clock.song_beat - 1
            clock.song_beat = None
        self._pulse(time, 0, None, State.COASTING if clock.coasting(time) else State.PLAYING)

    def _pulse(self, time: float, position: int, label: int | None, state: State) -> None:
        clock = self._clocks.active
        self._revise_at, self._give_up_at = inf, time + max(_PATIENCE, 2 * clock.period)
        self._performance.advance(time, clock.period, position, label)
        self._set_state(state, f"{clock.name} clock")

    def _claim(self, clock: Timeline, what: str) -> None:
        if not self._clocks.claim(clock, self._state.state != State.WAITING):
            raise ForechordError(
                f"{what} ignored: the {self._clocks.active.name} clock is in charge"
            )

    def _beat(self, event: events.Beat, time: float) -> None:
        osc = self._clocks.osc
        if self._clocks.claim(osc, self._state.state != State.WAITING) and osc.beat(time):
            self._pulse(time, event.position, event.label, State.PLAYING)
            return
        if event.label is not None:
            self._chord(events.ChordChange(event.label), time)
        self._claim(osc, "/beat")

    def _chord(self, event: events.ChordChange, time: float) -> None:
        self._hearing.symbol(event.label, time)
        if self._is_early(time):
            self._performance.revise(time)
        if not self._performance.span:
            self._emit(self.status)

    def _key(self, event: events.KeyNote, time: float) -> None:
        self._hearing.key(event.pitch, event.velocity, event.bass, time, self._clocks.active.period)
        if self._is_early(time) and (event.velocity or time - self._hearing.keys.struck < 0.1):
            self._revise_at = min(self._revise_at, time + GATHER)

    def _is_early(self, time: float) -> bool:
        span = self._performance.span
        return not span or time <= span.push

    def _midi_clock(self, event: events.MidiClock, time: float) -> None:
        clock = self._clocks.midi
        if event.message == "songpos":
            clock.locate(event.sixteenths)
        elif event.message == "stop":
            clock.stop()
            if self._clocks.active is clock:
                self._halt("stopped")
        elif event.message == "clock":
            # Bare ticks take over only at the outset, never when another clock pauses.
            if clock.started or not self._performance.span:
                self._clocks.claim(clock, self._state.state != State.WAITING)
            if self._clocks.active is clock:
                clock.tick(time)
        elif self._clocks.claim(clock, self._state.state != State.WAITING):
            if event.message == "start":
                clock.locate(0)
                if self._performance.span:
                    self._press_reset(time)
            clock.resume()

    def _device(self, event: events.Device, time: float) -> None:
        self._lost = [name for name in self._lost if name != event.name]
        if not event.present:
            self._lost.append(event.name)
            if event.is_input:
                self._release_notes(time)
        self._emit(self.status)

    def _press_tap(self, time: float) -> None:
        self._claim(self._clocks.tap, "/tap")
        self._clocks.tap.tap(time)

    def _press_downbeat(self, time: float) -> None:
        span = self._performance.span
        now = bool(span and time < span.start + span.period / 2)
        self._bars.downbeat(now)
        if now:
            self._performance.restate()

    def _press_reset(self, time: float) -> None:
        self.finish(time)
        clock, position = self._clocks.active, self._bars.upcoming
        self._hearing.reset()
        self._bars.reset()
        if clock.running and (clock is self._clocks.link or self._clocks.midi.started):
            self._bars.locate(position - 1)  # the bar line is still the sender's
        self._performance, self._revise_at = self._new_performance(), inf
        self._emit(Cleared(Cause.RESET))
        if clock is self._clocks.internal and clock.running:
            self._press_start(time)

    def _press_panic(self, time: float) -> None:
        self._release_notes(time)
        self._performance.holding = False
        self._emit(Cleared(Cause.PANIC))

    def _press_ping(self, time: float) -> None:
        self._emit(self.status)

    def _press_start(self, time: float) -> None:
        self._claim(self._clocks.internal, "/start")
        self._clocks.internal.start(time, self._settings.count_in * self._bars.metre)

    def _press_stop(self, time: float) -> None:
        if self._clocks.active is self._clocks.midi:
            self._clocks.midi.stop()
        self._clocks.active.running = False
        self._halt("stopped")

    def _press_next(self, time: float) -> None:
        self._cue(self._need_book().neighbour(self._cued, 1), time)

    def _press_previous(self, time: float) -> None:
        self._cue(self._need_book().neighbour(self._cued, -1), time)

    def _cue(self, entry: int, time: float) -> None:
        book = self._need_book()
        self._cued = entry
        tune = book.entries[entry]
        self._press_reset(time)
        self._performance.redirect(lambda follower, beats: follower.sent_to(tune, 1, beats))
        self._emit(events.Match(book.titles[tune], 0, 0, 1.0))

    def _jump(self, event: events.Jump, time: float) -> None:
        self._need_book()
        follower = self._performance.follower
        assert follower
        tune, shift = follower.best_tune()
        self._performance.redirect(lambda old, beats: old.sent_to(tune, event.bar, beats, shift))

    def _need_book(self) -> Book:
        if not self._book:
            raise ForechordError("there is no song book; start the daemon with --book PATH")
        return self._book

    def _new_performance(self) -> Performance:
        guides: Sequence[Guide] = [MelodyMemory(), *([Follower(self._book)] if self._book else [])]
        alphabet = self._settings.alphabet
        blank = Outlook.blank(self._forecaster, alphabet, guides)
        return Performance(blank, self._hearing, self._bars, alphabet, self._emit)

    def _release_notes(self, time: float) -> None:
        self._hearing.keys.silence(time)
        self._hearing.melody.silence(time)

    def _halt(self, why: str) -> None:
        self._give_up_at = inf
        self._set_state(State.WAITING, why)
        self._emit(Cleared(Cause.STOP))

    def _set_state(self, state: State, detail: str) -> None:
        if Status(state, detail) != self._state:
            self._state = Status(state, detail)
            self._emit(self.status)
