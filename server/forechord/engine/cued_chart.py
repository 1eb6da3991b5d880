"""The tune that the player has cued, and how it is being practised."""

from collections.abc import Callable
from dataclasses import replace

from forechord.engine import events
from forechord.engine.book.book import Book
from forechord.engine.book.cues import CuedTune, Cues
from forechord.engine.book.drill import Drill
from forechord.engine.book.follower import NO_TUNE
from forechord.engine.grid import Pulse
from forechord.engine.performance import Performance
from forechord.engine.practice import AS_WRITTEN, Practice
from forechord.engine.transport import Transport
from forechord.errors import ForechordError, quoted
from forechord.theory.layout import Layout
from forechord.theory.score import Chart
from forechord.theory.spelling import key_name

_SURE_OF_BAR = 0.9  # the follower's confidence at which its bar outranks the count


class CuedChart:
    def __init__(
        self,
        cues: Cues | None,
        read_chart: Callable[[str], Chart],
        transport: Transport,
        practice: Practice,
    ) -> None:
        self._cues, self._read_chart, self._transport = cues, read_chart, transport
        self._new_charts: list[Chart] = []
        self.tune: CuedTune | None = None
        self.practice = practice
        self._tempo_gained = 0.0  # BPM, by a practice's steps

    @property
    def cues(self) -> Cues:
        if not self._cues:
            raise ForechordError("there is no song book; start the daemon with --book PATH")
        return self._cues

    @property
    def book(self) -> Book | None:
        return self._cues.book if self._cues else None

    def add(self, text: str) -> None:
        """Indexing a large book would delay a beat, so a new chart waits for a pause or a cue."""
        self._new_charts.append(self._read_chart(text))
        if not self._transport.grid:
            self.take_in_new_charts()

    def take_in_new_charts(self) -> None:
        charts, self._new_charts = self._new_charts, []
        if charts and self._cues:
            self._cues.add(charts)
        elif charts:
            self._cues = Cues(Book(charts), [chart.beat_length for chart in charts])

    def named(self, title: str) -> CuedTune:
        self.take_in_new_charts()
        return self.cues.named(title)

    def stepped(self, step: int) -> CuedTune:
        self.take_in_new_charts()
        return self.cues.stepped(step)

    def practise(self, event: events.Practise) -> None:
        practice = self.practice.after(event)
        self.drill_for(self.tune, practice)  # which may refuse
        self.practice = practice

    def jump(self, performance: Performance, bar: int) -> None:
        follower = performance.follower
        if not (self.cues and follower):
            raise ForechordError(NO_TUNE)
        tune, shift = follower.best_tune()
        performance.redirect(tune, bar, shift)
        if self.tune:
            self._transport.bars.go_to_chart_index(self.tune.layout.index_of(bar))

    @property
    def home(self) -> int | None:
        return self.cues.course(self.tune, Practice()).home if self.tune else None

    def drill_for(self, tune: CuedTune | None, practice: Practice) -> Drill | None:
        if not tune or practice == Practice():
            return None
        return Drill(self.cues.course(tune, practice), tune.tune, tune.title)

    def key_doubt(self, drill: Drill) -> str | None:
        """A key guessed from jazz chords is wrong one time in six, so the player is told."""
        if self.practice.key == AS_WRITTEN or self.cues.book.keys[drill.cued]:
            return None
        return (
            f"{quoted(drill.title)} names no key, so it is moved as if it were in "
            f"{key_name(drill.course.key)}; give the chart a Key: line, or transpose it instead"
        )

    def as_counted(self, tune: CuedTune | None, drill: Drill | None) -> CuedTune | None:
        """For the count-in and the bars, a practice's loop is the whole tune."""
        if not (tune and drill and self.practice.loop):
            return tune
        bars = drill.course.round
        return replace(tune, layout=Layout(pickup=bars.start, ending=len(tune.metres) - bars.stop))

    def keep_to(self, performance: Performance, pulse: Pulse, joins_late: bool) -> None:
        """A cued chart gives the bars for as long as the playing follows it."""
        tune, bars, guide = self.tune, self._transport.bars, performance.follower
        if not tune or pulse.held:
            return
        if isinstance(guide, Drill):
            if coming := guide.next_step:
                bars.go_to_chart_index(coming.bar)
            if pulse.position == 1 and (step := guide.step) and step.is_top and step.chorus:
                self._change_tempo(self.practice.tempo_step, pulse.time)
            return
        if joins_late:
            performance.redirect(tune.tune, tune.bar_after(pulse.bar))
        match = performance.match
        if not (bars.has_chart and performance.begun):
            return
        if not match or match.title != tune.title:
            bars.leave_chart()
        elif pulse.position == 1 and match.confidence > _SURE_OF_BAR:
            bars.be_in_chart_bar(match.bar)

    def is_finished(self, performance: Performance, pulse: Pulse) -> bool:
        """Whether a practice is over, so that forechord's own clock should stop."""
        drill = performance.follower
        at_end = isinstance(drill, Drill) and pulse.position == 1 and not drill.next_step
        return at_end and self._transport.keeps_own_time and not (pulse.from_top or pulse.held)

    def restore_tempo(self, time: float) -> None:
        self._change_tempo(-self._tempo_gained, time)
        self._tempo_gained = 0

    def _change_tempo(self, step: float, time: float) -> None:
        """Only forechord's own clock can be told to."""
        if step:
            old = 60 / self._transport.period
            new = min(max(old + step, events.SLOWEST), events.FASTEST)
            self._transport.hear(events.Tempo(new), time)
            self._tempo_gained += 60 / self._transport.period - old
