"""One tune as it is played: pulses in, forecasts and their revisions out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from forechord.engine.bar_counter import BarCounter
from forechord.engine.book.guiding import BookGuide, follower_of, from_the_top, with_follower
from forechord.engine.events import Forecast, Form, Heard, HeardFrom, Match, Output, Settled
from forechord.engine.grid import Pulse
from forechord.engine.insights import Insights
from forechord.engine.listening.beat_notes import HINDSIGHT
from forechord.engine.listening.hearing import Hearing
from forechord.engine.listening.reading import NOTHING, Reading, symbol_reading
from forechord.engine.listening.span import Span
from forechord.engine.notes import KEY_PARTS, NoteLog
from forechord.engine.observation import REST, Observation
from forechord.engine.outlook import Outlook
from forechord.theory.alphabet import HORIZON, N, reduction

_SURE = 0.995  # the share of the next beat's chances to have answers ready for
_MOST_PREPARED = 4  # each costs a step of the network, and a fifth is seldom the one
_BEFORE_ANY_BEAT = 0.05  # seconds into an imagined beat at which to read a chord with no clock
_USUAL_PERIOD = 0.5  # seconds, of that imagined beat
_JUST_AFTER = 1e-6  # seconds, so that a note at the very closing time is in


@dataclass(slots=True)
class _Ended:
    """A beat whose bookkeeping waits until the next forecast is out."""

    pulse: Pulse
    span: Span
    end: float
    reading: Reading
    forecast: Forecast
    before: Outlook
    after: Outlook


class Performance:
    def __init__(
        self,
        blank: Outlook,
        hearing: Hearing,
        notes: NoteLog,
        bars: BarCounter,
        alphabet: int,
        emit: Callable[[Output], None],
    ) -> None:
        self._hearing, self._notes, self._bars, self._emit = hearing, notes, bars, emit
        self._reduced = reduction(alphabet).tolist()
        self.insights = Insights(emit)
        self._before = self._outlook = blank  # without the current beat, and with it
        self._reading = NOTHING
        self._melody = REST
        self._closes = inf
        self._revision = -1  # of the last forecast that was sent on this beat
        self._pulse: Pulse | None = None
        self._open = False  # the current beat can still change
        self._quiet = False  # it is late, and so is not announced
        self._held_from = inf  # notes struck after this time may change the chord of a hold
        self._ended: _Ended | None = None
        self._stated = False  # chords come with the beats, so any chord may be next
        self.span: Span | None = None
        self.forecast: Forecast | None = None  # the latest of each
        self.heard: Heard | None = None
        self.match: Match | None = None
        self.struck_at: Sequence[float] = (-inf,)  # the last keys that the reading knew of
        self.played = 0  # beats on which somebody played a chord

    def advance(self, pulse: Pulse) -> None:
        """Send the new beat's forecast, and nothing else: `follow_up` does the rest."""
        hearing, last = self._hearing, self.span
        self.settle(pulse.time)
        if pulse.from_top:
            self._begin_again()
        self._stated = pulse.label is not None
        if pulse.label is not None:
            hearing.symbol(pulse.label, pulse.time)
        hearing.begin(last is None)
        if pulse.held and not self._held:
            self._held_from = last.push if last else -inf
        self._pulse, self._revision, self._open, self._quiet = pulse, -1, True, pulse.late
        self.span = span = Span(pulse.time, pulse.period, pulse.position, pulse.metre)
        self._closes = span.closing + _JUST_AFTER if self._listened_to else inf
        if pulse.held:
            self._hold(span, pulse.time)
        elif pulse.missed:
            self._take(self._assumed(), span)
        else:
            self._take(hearing.opening(span, self._before, self._form_found), span)
        self._send_forecast()
        self._send_heard(span)

    def follow_up(self) -> None:
        """Report the beat that has ended, and what is known of the one that has begun."""
        self._report_ended()
        follower = self.follower
        self.match = follower.match() if follower else None
        if self.span and not (self._held or self._quiet):
            self.insights.report(self.span.position, self._outlook.recall.step.keys, self.match)

    def catch_up(self) -> None:
        """A backlog is over. If its last beat was sent to us, the sender is owed an answer."""
        if self._quiet and self.span and self._pulse and not self._pulse.missed:
            self._quiet = False
            self._send_forecast()
            self._send_heard(self.span)

    @property
    def _held(self) -> bool:
        return bool(self._pulse and self._pulse.held)

    @property
    def _listened_to(self) -> bool:
        """Whether the current beat is one of the tune's, with its chord read from the playing."""
        return bool(self._pulse and not (self._pulse.held or self._pulse.missed))

    @property
    def _form_found(self) -> bool:
        return self.insights.form.length > 0

    def _begin_again(self) -> None:
        """What the tune has taught is kept, but not the place in it."""
        self._report_ended()
        self.insights.forget_form()
        self._before = self._outlook = from_the_top(self._before)

    def _hold(self, span: Span, time: float) -> None:
        """A fermata's chord is the last one played, even if it came with the fermata."""
        reading = self._hearing.so_far(span, time, self._before, self._form_found)
        struck = self._notes.struck_since(self._held_from)
        new_keys = any(note.part in KEY_PARTS for note in struck)
        played = reading.source is HeardFrom.SYMBOL or (reading.played and new_keys)
        self._reading = Reading((reading if played else self._reading).label, HeardFrom.HOLD)

    def _assumed(self) -> Reading:
        """The chord of a beat that nobody heard: the tune is taken to have gone on."""
        if not (self._before.seen or self._before.cued):
            return NOTHING
        label = int(self._before.expected.argmax())
        return Reading(label, HeardFrom.EXPECTED)

    def settle(self, time: float) -> None:
        """End the current beat."""
        if not (self._open and self.span and self._pulse and self.forecast):
            return
        span, self._open = self.span.ended(time), False
        if self._listened_to:
            self._take(self._hearing.closing(span, time, self._before, self._form_found), span)
            self._melody = self._hearing.settle(span, time, self._reading)
        self._ended = _Ended(
            self._pulse, span, time, self._reading, self.forecast, self._before, self._outlook
        )
        self._before = self._outlook

    def finish(self, time: float) -> None:
        self.settle(time)
        self._report_ended()

    def _report_ended(self) -> None:
        ended, self._ended = self._ended, None
        if not ended:
            return
        seen, memory, form = ended.after.seen, ended.after.recall.memory, self.insights.form
        self.played += ended.reading.played
        if not ended.pulse.held:
            self._bars.observe(
                bool(ended.before.seen and ended.before.label != ended.reading.label)
            )
            if seen:
                self.insights.observe(memory, seen.position, seen.metre)
        follower = follower_of(ended.after)
        match = follower.match() if follower else None
        self._emit(
            Settled(
                ended.pulse.beat,
                ended.span.position,
                self._reduced[max(ended.reading.label, N)],
                ended.forecast.labels,
                ended.forecast.confidence,
                ended.span.start,
                ended.span.period,
                ended.reading.source,
                form.length,
                match.title if match and match.is_named else None,
                self._notes.between(ended.span.start, ended.end),
                memory.chances[0].copy(),
                memory.chances[HINDSIGHT].copy(),
                ended.pulse.tempo,
                ended.pulse.sureness,
            )
        )

    def is_early(self, time: float) -> bool:
        """Whether a chord played now belongs to the current beat, and not to the next."""
        return not self.span or time <= self.span.push

    def revise(self, time: float) -> None:
        """Read the current beat again, and send whatever that changes."""
        if not self.span:
            span = self._imagined_beat(time)
            self._update(self._hearing.so_far(span, time, self._before, self._form_found), span)
        elif self._open and self._listened_to:
            self._update(
                self._hearing.so_far(self.span, time, self._before, self._form_found), self.span
            )
        elif self._open and self._held:
            old = self._reading
            self._hold(self.span, time)
            if self._reading != old:
                self._send_forecast()
                self._send_heard(self.span)

    def chord_in_pause(self, time: float) -> int:
        """What is being held while no beat goes by."""
        reading = self._hearing.so_far(self._imagined_beat(time), time, self._before, False)
        return self._reduced[reading.label if reading.played else N]

    def _imagined_beat(self, time: float) -> Span:
        return Span(time - _BEFORE_ANY_BEAT, _USUAL_PERIOD, 1, self._bars.metre)

    @property
    def closes_at(self) -> float:
        """When the notes of this beat are all in, if any are being played."""
        return self._closes if self._hearing.listening else inf

    def close(self, time: float) -> None:
        self._closes = inf
        if self.span and self._open:
            self._update(
                self._hearing.closing(self.span, time, self._before, self._form_found), self.span
            )

    def _update(self, reading: Reading, span: Span) -> None:
        old = self._reading
        self._take(reading, span)
        new_chord = self._reading.label != old.label
        if self._forecast_changed or (new_chord and not self.span):
            self._send_forecast()
        if new_chord:
            self._send_heard(span)

    @property
    def _forecast_changed(self) -> bool:
        return not self.forecast or self._outlook.labels != self.forecast.labels

    def restate(self, pulse: Pulse) -> None:
        """The bar line has moved, or the book's place has, under the current chord."""
        if not (self.span and self._open):
            return
        self._pulse = pulse
        self.span = self.span._replace(position=pulse.position, metre=pulse.metre)
        if not pulse.held:
            self._take(self._reading, self.span)
            if self._forecast_changed:
                self._send_forecast()
        self._send_heard(self.span)

    @property
    def follower(self) -> BookGuide | None:
        return follower_of(self._outlook)

    @property
    def outlooks(self) -> tuple[Outlook, Outlook]:
        """Without the current beat, and with it."""
        return self._before, self._outlook

    @property
    def reading(self) -> Reading:
        return self._reading

    @property
    def form(self) -> Form:
        return self.insights.form.ahead()

    def reading_at(self, time: float) -> Reading:
        """What it would make of the playing so far, if none of it came too late for this beat."""
        assert self.span
        return self._hearing.so_far(self.span, time, self._before, self._form_found)

    @property
    def last_evidence(self) -> np.ndarray:
        """[label], of the beat before this one; zeros if nothing was heard."""
        return self._before.recall.memory.chances[0]

    @property
    def begun(self) -> bool:
        """Whether the tune has had a chord."""
        return self._outlook.seen is not None

    def redirect(self, tune: int, bar: int, shift: int | None = None) -> None:
        """That bar of a tune in the book comes at the next bar line."""
        follower = follower_of(self._before)
        assert follower
        to_bar_line = (1 - self._bars.upcoming) % self._bars.metre + 1
        counted = self._open and self._outlook is not self._before
        follower = follower.sent_to(tune, bar, to_bar_line + counted, shift)
        self._before = self._outlook = with_follower(self._before, follower)
        if self._pulse:
            self.restate(self._pulse)
        else:
            self._send_forecast()

    def prepare(self) -> bool:
        """Work out one likely answer to the next beat. False once there is nothing left to do."""
        hearing, span, outlook = self._hearing, self.span, self._outlook
        if not (span and self._open and self._listened_to):
            return False
        position, metre = self._bars.upcoming, self._bars.upcoming_metre
        melody, readings = REST, []
        if hearing.listening:
            if self._closes < inf:
                return False
            upcoming = span._replace(position=position, metre=metre)
            likely, melody = hearing.likely_opening(
                span, self._reading, upcoming, outlook, self._form_found
            )
            readings = [likely]
        elif self._stated:
            readings = [symbol_reading(x, outlook) for x in _likeliest(outlook)]
        elif hearing.symbols.latest >= 0:
            readings = [symbol_reading(hearing.symbols.latest, outlook)]
        for reading in readings:
            seen = _observation(reading, position, metre, melody)
            if reading.label >= 0 and seen not in outlook.branches:
                outlook.after(seen)
                return True
        return False

    def _take(self, reading: Reading, span: Span) -> None:
        self._reading, self._outlook = reading, self._before
        self.struck_at = tuple(self._hearing.struck_at)
        if reading.label >= 0:  # a count-in is not the top of the tune
            self._outlook = self._before.after(
                _observation(reading, span.position, span.metre, self._melody)
            )
            if not reading.named:
                self._reading = replace(reading, label=self._outlook.label)

    def _send_forecast(self) -> None:
        outlook, pulse = self._outlook, self._pulse
        labels, confidence, chances = outlook.labels, outlook.confidence, outlook.chances
        if pulse and pulse.held:
            label = self._reduced[max(self._reading.label, N)]
            labels, confidence, chances = (label,) * HORIZON, (1.0,) * HORIZON, 0 * chances
            chances[:, label] = 1
        beat = pulse.beat if pulse else -1
        self.forecast = Forecast(beat, self._revision + 1, labels, confidence, chances)
        if not self._quiet:
            self._revision += 1
            self._emit(self.forecast)

    def _send_heard(self, span: Span) -> None:
        reading, pulse = self._reading, self._pulse
        beat, bar = (pulse.beat, pulse.bar) if pulse else (-1, 0)
        label = self._reduced[max(reading.label, N)]
        self.heard = Heard(beat, span.position, label, reading.source, bar, span.metre, span.period)
        if not self._quiet:
            self._emit(self.heard)


def _observation(reading: Reading, position: int, metre: int, melody: int) -> Observation:
    return Observation(
        # The forecaster is told the listeners' own chord, so that its guesses are not fed back.
        reading.label if reading.named or not reading.evidence else reading.evidence.label,
        position,
        metre,
        reading.evidence,
        reading.played,
        reading.named,
        reading.held,
        reading.certainty,
        melody,
    )


def _likeliest(outlook: Outlook) -> list[int]:
    """Enough chords to be all but sure, up to a few."""
    labels, covered = [], 0.0
    for label in outlook.expected.argsort()[::-1][:_MOST_PREPARED].tolist():
        if covered < _SURE:
            labels.append(label)
        covered += outlook.expected.item(label)
    return labels
