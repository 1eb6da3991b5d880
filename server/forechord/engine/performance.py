"""One tune as it is played: beats in, forecasts and their revisions out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

from forechord.engine.bar_counter import BarCounter
from forechord.engine.book.follower import Follower
from forechord.engine.events import Forecast, Heard, HeardFrom, Output, Settled
from forechord.engine.insights import Insights
from forechord.engine.listening.hearing import NOTHING, Hearing, Reading
from forechord.engine.listening.keys import closing_time
from forechord.engine.listening.span import Span
from forechord.engine.outlook import REST, Guide, Observation, Outlook
from forechord.theory.alphabet import HORIZON, N, reduction

_LIKELY, _SURE = 0.85, 0.995
_MOST_PREPARED = 3


class Performance:
    def __init__(
        self,
        blank: Outlook,
        hearing: Hearing,
        bars: BarCounter,
        alphabet: int,
        emit: Callable[[Output], None],
    ) -> None:
        self._hearing, self._bars, self._emit = hearing, bars, emit
        self._reduced = reduction(alphabet).tolist()
        self._insights = Insights(emit)
        self._before = self._outlook = blank  # without the current beat, and with it
        self._reading = NOTHING
        self._melody = REST
        self._sent: tuple[tuple[int, ...], tuple[float, ...]] = ((), ())
        self._closes = inf
        self._revision = -1
        self._open = False  # the current beat can still change
        self._unreported: tuple[Settled, Observation | None, bool] | None = None
        self._stated = False  # chords come with the beats, so any chord may be next
        self.span: Span | None = None
        self.beat = -1
        self.holding = False

    def advance(self, time: float, period: float, position: int, label: int | None) -> None:
        hearing, bars = self._hearing, self._bars
        self.settle(time)
        self._stated = label is not None
        if label is not None:
            hearing.symbol(label, time)
        hearing.begin(self.span is None)
        bars.advance(position)
        self.beat += 1
        self.span = Span(time, period, bars.position, bars.metre)
        self._revision, self._open = -1, not self.holding
        self._closes = closing_time(self.span) + 1e-6
        if self.holding:
            self._send_held()
            return
        self._take(hearing.opening(self.span, self._before), self.span)
        self._send_forecast()
        self._send_heard(self.span)
        self.report()
        follower = self.follower
        self._insights.report(self._outlook.keys, follower.match() if follower else None)

    def settle(self, time: float) -> None:
        """End the current beat."""
        if not (self._open and self.span):
            return
        span, self._open = self.span.ended(time), False
        reading = self._hearing.closing(span, time, self._before)
        if reading != self._reading:
            self._take(reading, span)
        self._melody = self._hearing.melody_pitch(span)
        self._hearing.settle(span, reading)
        before, now = self._before, self._outlook
        label = self._reduced[max(reading.label, N)]
        settled = Settled(
            self.beat, span.position, label, *self._sent, span.start, span.period, reading.source
        )
        changed = bool(before.seen and before.seen.label != reading.label)
        self._unreported = (settled, now.seen, changed)
        self._before = now

    def report(self) -> None:
        """The bookkeeping for the last settled beat, which waits until the forecast is out."""
        if self._unreported:
            (settled, seen, changed), self._unreported = self._unreported, None
            self._bars.observe(changed)
            if seen:
                self._insights.form.observe(*seen[:3])
                self._hearing.form_found = self._insights.form.length > 0
            self._emit(self._with_insights(settled))

    def _with_insights(self, settled: Settled) -> Settled:
        follower = self._before.guides[-1]
        match = follower.match() if isinstance(follower, Follower) else None
        tune = match.title if match and match.confidence > 0.5 else None
        return replace(settled, form=self._insights.form.length, tune=tune)

    def revise(self, time: float) -> None:
        """Read the current beat again, and send whatever that changes."""
        if self.span and not self._open:
            return
        span = self.span or Span(time - 0.05, 0.5, 1, self._bars.metre)
        self._update(self._hearing.so_far(span, time, self._before), span)

    @property
    def closes_at(self) -> float:
        """When the notes of this beat are all in, if any are being played."""
        return self._closes if self._hearing.listening else inf

    def close(self, time: float) -> None:
        self._closes = inf
        if self.span and self._open:
            self._update(self._hearing.closing(self.span, time, self._before), self.span)

    def _update(self, reading: Reading, span: Span) -> None:
        old = self._reading
        self._take(reading, span)
        new_chord = self._reading.label != old.label
        if self._outlook.labels != self._sent[0] or (new_chord and not self.span):
            self._send_forecast()
        if new_chord:
            self._send_heard(span)

    def restate(self) -> None:
        """The bar line has moved, or the book's place has, under the current chord."""
        if self.span and self._open:
            self.span = self.span._replace(position=self._bars.position)
            self._take(self._reading, self.span)
            if self._outlook.labels != self._sent[0]:
                self._send_forecast()
            self._send_heard(self.span)

    @property
    def follower(self) -> Follower | None:
        guides = self._outlook.guides
        return guides[-1] if guides and isinstance(guides[-1], Follower) else None

    def redirect(self, guide: Callable[[Follower, int], Follower]) -> None:
        """Replace the book's follower, given the beats from its last one to the next bar line."""
        *others, follower = self._before.guides
        assert isinstance(follower, Follower)
        to_bar_line = (1 - self._bars.upcoming) % self._bars.metre + 1
        counted = self._open and self._outlook is not self._before
        guides: Sequence[Guide] = [*others, guide(follower, to_bar_line + counted)]
        self._before = self._outlook = self._before.guided_by(guides)
        if not self.span:
            self._send_forecast()
        self.restate()

    def prepare(self, last_call: bool) -> bool:
        """Work out one likely answer to the next beat. False once there is nothing left to do."""
        hearing, span, outlook, bars = self._hearing, self.span, self._outlook, self._bars
        if not span or not self._open or self.holding:
            return False
        melody, readings = REST, []
        if hearing.listening:
            if self._closes < inf:
                return False
            upcoming = span._replace(position=bars.upcoming, metre=bars.metre)
            readings = [hearing.warm(span, self._reading, upcoming, outlook)]
            melody = hearing.melody_pitch(span)
        elif self._stated:
            readings = [
                Reading(label, HeardFrom.SYMBOL) for label in _likeliest(outlook, last_call)
            ]
        elif hearing.symbols.latest >= 0:
            readings = [Reading(hearing.symbols.latest, HeardFrom.SYMBOL)]
        for reading in readings:
            seen = _observation(reading, bars.upcoming, bars.metre, melody)
            if reading.label >= 0 and seen not in outlook.branches:
                outlook.after(seen)
                return True
        return False

    def _take(self, reading: Reading, span: Span) -> None:
        self._reading, self._outlook = reading, self._before
        if reading.label >= 0:  # a count-in is not the top of the tune
            self._outlook = self._before.after(
                _observation(reading, span.position, span.metre, self._melody)
            )

    def _send_forecast(self) -> None:
        self._revision += 1
        forecast = _forecast(self._outlook, self.beat, self._revision)
        self._sent = forecast.labels, forecast.confidence
        self._emit(forecast)

    def _send_heard(self, span: Span) -> None:
        label, source, _ = self._reading
        label = self._reduced[max(label, N)]
        self._emit(
            Heard(self.beat, span.position, label, source, self._bars.bar, span.metre, span.period)
        )

    def _send_held(self) -> None:
        assert self.span
        label = self._reduced[max(self._reading.label, N)]
        chances = 0 * self._outlook.chances
        chances[:, label] = 1
        forecast = Forecast(self.beat, 0, (label,) * HORIZON, (1.0,) * HORIZON, chances)
        self._emit(forecast)
        self._reading = self._reading._replace(source=HeardFrom.HOLD)
        self._send_heard(self.span)
        self.report()
        span, sent = self.span, (forecast.labels, forecast.confidence)
        held = Settled(
            self.beat, span.position, label, *sent, span.start, span.period, HeardFrom.HOLD
        )
        self._emit(self._with_insights(held))


def _observation(reading: Reading, position: int, metre: int, melody: int) -> Observation:
    return Observation(reading.label, position, metre, reading.played, reading.certainty, melody)


def _forecast(outlook: Outlook, beat: int, revision: int) -> Forecast:
    return Forecast(beat, revision, outlook.labels, outlook.confidence, outlook.chances)


def _likeliest(outlook: Outlook, last_call: bool) -> list[int]:
    """Enough chords to be all but sure, up to a few; one more at the last call."""
    labels, covered = [], 0.0
    for label in outlook.expected.argsort()[::-1][: _MOST_PREPARED + last_call].tolist():
        if covered < (_SURE if last_call else _LIKELY):
            labels.append(label)
        covered += outlook.expected.item(label)
    return labels
