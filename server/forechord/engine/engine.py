"""The engine: routes each input, runs the timers, and says what state it is in."""

from collections.abc import Callable, Iterable
from functools import partial
from math import inf
from typing import Any

from forechord.engine import events
from forechord.engine.accompanist import Accompanist
from forechord.engine.book.cues import CuedTune
from forechord.engine.book.drill import Drill
from forechord.engine.book.follower import Follower
from forechord.engine.clocks.clock import NewTune, Stopped
from forechord.engine.conductor import Conductor
from forechord.engine.cued_chart import CuedChart
from forechord.engine.ensemble import Ensemble
from forechord.engine.events import Button, Cause, Cleared, Input, Output, Problem, State, Status
from forechord.engine.gathering import Gathering
from forechord.engine.grid import Pulse
from forechord.engine.intake import Intake
from forechord.engine.listening.hearing import Hearing
from forechord.engine.loop_guard import LoopGuard
from forechord.engine.melody_memory import MelodyMemory
from forechord.engine.notes import KEY_PARTS, NoteLog, Part
from forechord.engine.observation import Guide
from forechord.engine.outlook import Outlook
from forechord.engine.performance import Performance
from forechord.engine.recall import Networks, Recall
from forechord.engine.settings import Settings
from forechord.engine.topics import topic_of
from forechord.engine.transport import Moved, News, TookOver, Transport
from forechord.engine.view import NotesVersion, View
from forechord.errors import ForechordError

_FROZEN = 3.0  # seconds: a waking later than this is a freeze, even if nobody says so
_STILL_ON_TIME = 0.03  # seconds by which a beat may be late and still be worth sounding
_RINGING_ON = 8  # beats for which the last tune's final chord may sound into the next one's cue


class Engine:
    """Feed it with `handle`, and with `Wake` at `due`. It answers through `emit`.

    Timers fire at the times for which they were set, however late the waking, so the output
    depends only on the inputs and their times. Beats that fall in a freeze are counted in silence.
    """

    def __init__(
        self,
        networks: Networks,
        transport: Transport,
        hearing: Hearing,
        notes: NoteLog,
        chart: CuedChart,
        settings: Settings,
        emit: Callable[[Output], None],
    ) -> None:
        self._networks, self._hearing, self._notes = networks, hearing, notes
        self._chart, self._settings, self._emit = chart, settings, emit
        self.transport = transport
        self._guard, self._plays = LoopGuard(), settings.sounds
        self._ensemble = Ensemble(settings, notes, self._guard, emit)
        self._intake = Intake(notes, hearing, self._guard, self._played, emit)
        self._conductor = Conductor(self.transport, settings.leads, emit)
        self._new_performance()
        self._lost: list[str] = []  # devices
        self._announced = self.transport.status
        # A chord early in the beat revises it. A later one matters at once only to a band.
        self._early_chord, self._late_chord = Gathering(notes), Gathering(notes)
        self._time = -inf
        self.due = inf  # when it wants `Wake`
        # What is done with each kind of input. The clocks then hear those that they take.
        self._handlers: dict[type, Callable[[Any, float], None]] = {
            events.ChordChange: lambda event, time: self._chord(event.label, time),
            events.KeyNote: self._intake.note,
            events.MelodyNote: self._intake.note,
            events.DrumHit: self._intake.note,
            events.Sustain: self._pedal,
            events.MidiClock: self._midi_clock,
            events.Metre: lambda event, _: self.transport.set_metre(event.beats),
            events.ChooseClock: self._choose_clock,
            events.Hold: lambda event, time: self.transport.hold(event.on, time),
            events.Button: self._press,
            events.Device: self._device,
            events.Cue: lambda event, time: self._reset(time, self._chart.named(event.title)),
            events.Jump: self._jump,
            events.NewChart: lambda event, _: self._chart.add(event.text),
            events.Plan: lambda event, _: self._ensemble.plan(event),
            events.SetManner: self._ensemble.set_manner,
            events.BandStyle: lambda event, _: self._ensemble.set_style(event.name),
            events.Mix: self._ensemble.mix,
            events.Practise: self._practise,
            events.Backlog: self._backlog,
        }

    @property
    def status(self) -> Status:
        if self._lost:
            return Status(State.DEVICE_LOST, ", ".join(self._lost))
        return self.transport.status

    @property
    def next_beat(self) -> float:
        """When it is expected."""
        grid = self.transport.grid
        return grid.time if grid else inf

    @property
    def next_note(self) -> float:
        """When forechord may next have a note or a tick to send, as far as it can know."""
        if not self._plays:
            return inf
        return min(self._ensemble.due, self._conductor.due, self.transport.due)

    @property
    def view(self) -> View:
        performance = self._performance
        return View(self.transport, self._ensemble, self._accompanist, performance, self._chart)

    @property
    def notes_version(self) -> NotesVersion:
        return NotesVersion(self._ensemble.changes, (self._ensemble.prospects, self.transport.due))

    def handle(self, event: Input, time: float) -> None:
        try:
            if time < self._time:  # two ports may hand over their events out of order
                time = self._time
            elif self._time == -inf:
                self._open(time)
            if self.due <= time:
                self._wake(event, time)
            self._time = time
            self._route(event, time)
            self._run_timers(time)
        except BaseException:
            self.due = self._next_timer()  # so that a fault does not stop the beat
            raise

    def _open(self, time: float) -> None:
        self.transport.open(time)
        self._conductor.insist_on_stop(time)  # a killed daemon leaves its gear running
        self._ensemble.set_up()
        if self._settings.cue is not None:
            self._route(events.Cue(self._settings.cue), time)

    def wait(self, time: float) -> None:
        """Let time pass as it does for a daemon that is awake, however long that is."""
        while self.due < time:
            self.handle(events.Wake(), self.due)
        self.handle(events.Wake(), time)

    def prepare(self) -> bool:
        """Spend an idle moment on the next beat's likely answers. True if there is more to do."""
        return self._performance.prepare()

    def finish(self, time: float | None = None) -> None:
        """End the last beat, so that it is reported: now, or else when the next was due."""
        span = self._performance.span
        if time is None:
            time = span.start + span.period if span else self._time
        self._performance.finish(time)
        self._ensemble.silence(max(time, self._time))
        self._conductor.halt(max(time, self._time))
        self.due = self._next_timer()

    def _route(self, event: Input, time: float) -> None:
        try:
            if handler := self._handlers.get(type(event)):
                handler(event, time)
            else:
                self._to_clocks(event, time)
        except ForechordError as error:
            self._emit(Problem(str(error), topic_of(event)))

    def _to_clocks(self, event: Input, time: float) -> None:
        transport = self.transport
        if news := transport.hear(event, time):
            self._act_on(news, time)
        # A beat that is refused, or that coasting has already sounded, still brings its chord.
        if type(event) is events.Beat and event.label is not None and transport.due > time:
            self._chord(event.label, time)

    def _choose_clock(self, event: events.ChooseClock, time: float) -> None:
        self._act_on(self.transport.choose(event.name, time), time)

    def _midi_clock(self, event: events.MidiClock, time: float) -> None:
        if not self._conductor.is_echo(event, time):
            self._to_clocks(event, time)
        elif event.message is events.ClockMessage.TICK:  # the gear may tick on after our Stop
            self.transport.overrule(event, time)

    def _act_on(self, news: Iterable[News], time: float) -> None:
        for item in news:
            # A cue waits for its tune to be played, whatever a clock counts meanwhile.
            used = self.transport.in_earnest and self._performance.played > _RINGING_ON
            waiting = None if used else self._chart.tune
            match item:
                case NewTune() if self._performance.span:
                    self._reset(time, waiting)
                case TookOver() if waiting:
                    self._reset(time, waiting)
                case Moved(pulse):
                    self._performance.restate(pulse)
                case Stopped():
                    self._halted(time)
                case Problem():
                    self._emit(item)

    def _wake(self, event: Input, time: float) -> None:
        transport = self.transport
        if type(event) is events.Backlog and event.begins:
            self._backlog(event, time)
        elif time - self.due > _FROZEN:  # the latest beat is still sounded, to show the place
            transport.thaw(time, time - transport.period)
            self._conductor.halt(self._time)
        self._run_timers(time)

    def _backlog(self, event: events.Backlog, time: float) -> None:
        self.transport.set_backlog(event.begins)
        if event.begins:
            self._ensemble.silence(self._time)
            self._conductor.halt(self._time)
            self.transport.thaw(time, time - _STILL_ON_TIME)
        else:
            self._performance.catch_up()

    def _next_timer(self) -> float:
        transport = self.transport
        chord = min(self._early_chord.due, self._late_chord.due)
        reading = min(chord, self._performance.closes_at, transport.looks_at)
        return min(
            transport.due,
            self._ensemble.due,
            self._guard.due,
            self._conductor.due,
            self._accompanist.clear_of_notes(reading),
        )

    def _run_timers(self, until: float) -> None:
        transport = self.transport
        while True:
            # The beat goes first, and without waiting to learn when the other timers are due.
            beat_due = transport.due
            if beat_due > self._time:
                self.due = self._next_timer()
                if self.due > until:
                    return
                self._time = max(self.due, self._time)
            if beat_due <= self._time:
                self._beat(transport.fire(self._time), self._time)
            else:
                self._run_other_timer(self._time)

    def _run_other_timer(self, time: float) -> None:
        if self._conductor.due <= time:
            self._conductor.tick(time)
        elif self._ensemble.scheduler.due <= time:
            self._ensemble.scheduler.run(time)
        elif self._ensemble.asks_at <= time:
            self._ensemble.asks_at = inf
            self._accompanist.revise(time)
        elif self._read(time):
            self._accompanist.after_reading(time)

    def _read(self, time: float) -> bool:
        """True if the players may have something new to hear."""
        if self._early_chord.due <= time:
            self._early_chord.clear()
            self._revise(time)
        elif self._late_chord.due <= time:
            self._late_chord.clear()
            return self._accompanist.hear_late_chord(time)
        elif self._performance.closes_at <= time:
            self._performance.close(time)
        elif self.transport.looks_at <= time:
            news = self.transport.look(time)
            self._act_on(news, time)
            return bool(news)
        else:
            self._intake.expire_echoes(time)
        return True

    @property
    def _is_paused(self) -> bool:
        return self.transport.status.state is State.WAITING and self._performance.span is not None

    def _revise(self, time: float) -> None:
        if self._performance.is_early(time) or not self._is_paused:
            self._performance.revise(time)
        else:
            self._emit(events.HeardInPause(self._performance.chord_in_pause(time)))

    def _beat(self, pulse: Pulse | Stopped, time: float) -> None:
        performance = self._performance
        if isinstance(pulse, Stopped):
            self._halted(time)
            return
        called = performance.forecast
        if pulse.counting_in:
            self._announce()
            self._conductor.beat(pulse, time)
            self._ensemble.play(pulse, called, called, None)
            if not pulse.late:
                self._emit(events.CountIn(-pulse.beat))
                self._emit(pulse)
            return
        self._early_chord.clear()
        self._late_chord.clear()
        joins_late = pulse.beat > 0 and not performance.span
        if self._chart.is_finished(performance, pulse):
            self._press(Button.STOP, time)
            return
        lead = partial(self._conductor.beat, pulse, time)
        self._accompanist.beat(pulse, lead)
        if not pulse.late:
            self._emit(pulse)
        self._intake.expire_echoes(time)
        if self._ensemble.carries_on:
            self.transport.carry_on(time)
        performance.follow_up()
        if called:
            self.transport.hear_chord(performance.last_evidence, called.chances)
        self._chart.keep_to(performance, pulse, joins_late)
        self._intake.drop_lost(time)
        self._announce()

    def _halted(self, time: float) -> None:
        self._announce()
        self._ensemble.silence(time)
        self._conductor.halt(time)
        self._chart.restore_tempo(time)
        self._emit(Cleared(Cause.STOP))
        self._chart.take_in_new_charts()

    def _announce(self) -> None:
        if self.transport.status is not self._announced:
            self._announced = self.transport.status
            self._emit(self.status)

    def _chord(self, label: int, time: float) -> None:
        self._hearing.symbol(label, time)
        if self._performance.is_early(time) or self._is_paused:
            self._revise(time)
        else:
            self._accompanist.hear_late_chord(time)
        self._accompanist.revise(time)
        if not self._performance.span:
            self._emit(self.status)

    def _played(self, event: events.Note, part: Part, time: float) -> None:
        if part in KEY_PARTS:
            if self._performance.is_early(time) or self._is_paused:
                self._early_chord.key(bool(event.velocity), time)
            elif self._ensemble.has_band:
                self._late_chord.key(bool(event.velocity), time)
        self._to_clocks(event, time)

    def _pedal(self, event: events.Sustain, time: float) -> None:
        self._intake.pedal(event, time)
        self._to_clocks(event, time)

    def _device(self, event: events.Device, time: float) -> None:
        self._lost = [name for name in self._lost if name != event.name]
        if not event.present:
            self._lost.append(event.name)
        if not event.is_input:  # the synth has lost its notes, so the next beat strikes them again
            self._ensemble.silence(time)
        elif not event.present:
            self._intake.release(time, event.name)
        if event.led:  # it has missed ticks, and perhaps a Stop
            self._conductor.insist_on_stop(time)
        self._emit(self.status)

    def _press(self, button: Button, time: float) -> None:
        match button:
            case Button.TAP | Button.START:
                self._to_clocks(button, time)
            case Button.STOP:
                self.transport.stop()
                self._halted(time)
            case Button.DOWNBEAT:
                self._act_on(self.transport.downbeat(time), time)
            case Button.RESET:  # which begins a practice again, and otherwise a new tune
                is_practice = isinstance(self._performance.follower, Drill)
                self._reset(time, self._chart.tune if is_practice else None)
            case Button.NEXT | Button.PREVIOUS:
                self._reset(time, self._chart.stepped(1 if button is Button.NEXT else -1))
            case Button.PANIC:
                self._intake.release(time)
                self.transport.hold(False, time)
                self._ensemble.silence(time)
                self._conductor.insist_on_stop(time)
                self._emit(Cleared(Cause.PANIC))
            case Button.PING:
                self._emit(self.status)

    def _reset(self, time: float, cued: CuedTune | None = None) -> None:
        drill = self._chart.drill_for(cued, self._chart.practice)  # which may refuse
        self._performance.finish(time)
        self._chart.restore_tempo(time)
        self._ensemble.reset(time)
        self._conductor.stop(time)
        self._intake.reset(time)
        self.transport.reset(time, self._chart.as_counted(cued, drill))
        self._chart.tune = cued
        self._new_performance(drill)
        self._early_chord.clear()
        self._late_chord.clear()
        self._emit(Cleared(Cause.RESET))
        if cued:
            self._performance.redirect(cued.tune, 1)
            self._emit(events.Match(cued.title, 0, 0, 1.0))
        if drill and (doubt := self._chart.key_doubt(drill)):
            self._emit(Problem(doubt, "practice"))

    def _practise(self, event: events.Practise, time: float) -> None:
        """A cued tune begins again, in the new way."""
        self._chart.practise(event)
        if self._chart.tune:
            self._reset(time, self._chart.tune)

    def _jump(self, event: events.Jump, time: float) -> None:
        self._chart.jump(self._performance, event.bar)
        self._accompanist.revise(time)

    def _new_performance(self, drill: Drill | None = None) -> None:
        alphabet, bars = self._settings.alphabet, self.transport.bars
        guides: list[Guide] = [MelodyMemory()]
        if book := self._chart.book:
            guides.append(drill or Follower(book))
        blank = Outlook(Recall.blank(self._networks), alphabet, guides)
        self._performance = Performance(
            blank, self._hearing, self._notes, bars, alphabet, self._emit
        )
        home = self._chart.home if self._ensemble.has_band else None
        self._accompanist = Accompanist(self._ensemble, self._performance, self._hearing, home)
