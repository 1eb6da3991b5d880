"""Decides each beat's chord from symbols, keys, melody and what the forecast expected."""

from typing import NamedTuple

import numpy as np

from forechord.engine.events import SILENCE, UNKNOWN, HeardFrom
from forechord.engine.listening.keys import KeysListener, closing_time
from forechord.engine.listening.melody import MelodyListener
from forechord.engine.listening.span import SCRIPTED, Changes, Span
from forechord.engine.notes import Part, PlayedNote
from forechord.engine.outlook import REST, Outlook

# Exponents on each kind of evidence, chosen on validation tunes.
_EXPECTATION_WITH_KEYS = 0.35
_MELODY_WITH_KEYS = 0.25
_EXPECTATION_WITH_MELODY = 0.1
_MELODY_TRUST = 0.75  # the filter counts shared notes twice, and so is surer than it should be
_DOUBT = 0.004  # added to every expectation, so that the player can always overrule it
_KNOWN = 0.7  # mean confidence at which the form counts as known
_SYMBOLS_LAST = 8  # beats for which a chord symbol outranks the keys
_GAP = 4  # beats
_STALE = 0.7  # the certainty of a chord that nobody is playing any more
_KEYS_LAST = 32  # silent beats for which the keyboard's listener keeps running


class Reading(NamedTuple):
    label: int
    source: HeardFrom
    certainty: float = 1.0

    @property
    def played(self) -> bool:
        return self.source in (HeardFrom.SYMBOL, HeardFrom.KEYS)


NOTHING = Reading(SILENCE, HeardFrom.SILENCE)


class Hearing:
    def __init__(self, keys: KeysListener, melody: MelodyListener) -> None:
        self.keys, self.melody = keys, melody
        self.symbols = Changes(SILENCE)
        self.reset()

    def reset(self) -> None:
        self.symbols = Changes(SILENCE)
        self.keys.reset()
        self.melody.reset()
        self.form_found = False
        self._last = NOTHING
        self._symbol_age = 0
        self._keys_age = 0 if self.keys.keyboard.sounding else _KEYS_LAST
        self._previous: Span | None = None
        self._chords_lead = False

    @property
    def listening(self) -> bool:
        """Whether notes are being played, so that there is work to do as each beat closes."""
        return self._keys_age < _KEYS_LAST or self.melody.active

    def symbol(self, label: int, time: float) -> None:
        self.symbols.add(time, label)
        self._symbol_age = 0

    def note(self, note: PlayedNote, time: float, period: float) -> None:
        """A note of the log has been struck, lifted or ended."""
        struck = note.lifted > time
        if note.part is Part.MELODY:
            self.melody.note(note.pitch, note.velocity * struck, time)
        elif note.part is not Part.DRUMS:
            self.keys.note(note, time, period)
            if struck:
                self._keys_age = 0
                if self._symbol_age >= _SYMBOLS_LAST and self.symbols.latest != SILENCE:
                    self.symbols.add(time, SILENCE)

    def silence(self, time: float) -> None:
        """Every note has been cut off, so the last chord is not one that the player left."""
        self.keys.silence(time)

    def begin(self, first: bool) -> None:
        """A beat has come: whatever was pushed ahead of it is now its chord."""
        if first:
            self._chords_lead = self.symbols.latest != SILENCE or self.keys.keyboard.sounding
        self.symbols.settle()
        self.keys.blocks.settle()

    def opening(self, span: Span, outlook: Outlook) -> Reading:
        """The chord as the beat lands."""
        if self.symbols.latest >= 0:
            return Reading(self.symbols.latest, HeardFrom.SYMBOL)
        previous = self._previous
        if previous and self.keys.touched <= closing_time(previous) <= span.start:
            # Nothing new since the last beat closed, so the answer does not hang on the jitter.
            return self._read(
                _following(previous, span), closing_time(previous), span.start, outlook
            )
        return self._read(span, span.start, span.start, outlook)

    def so_far(self, span: Span, time: float, outlook: Outlook) -> Reading:
        return self._read(span, time, time, outlook)

    def closing(self, span: Span, time: float, outlook: Outlook) -> Reading:
        """The chord of a beat that ends at `time`. This changes nothing; `settle` does."""
        cutoff = span.push
        if time - span.start < SCRIPTED:
            # A script has no timing: it sends each chord before its beat, or each after.
            cutoff = span.start if self._chords_lead else time
        return self._read(span, closing_time(span), cutoff, outlook, melody_over=True)

    def settle(self, span: Span, reading: Reading) -> None:
        if self._keys_age < _KEYS_LAST:
            self.keys.settle(span)
            self._keys_age = 0 if self.keys.keyboard.sounding else self._keys_age + 1
        if self.melody.active:
            self.melody.settle(span)
        self._last, self._previous = reading, span
        self._symbol_age += 1

    def warm(self, span: Span, reading: Reading, upcoming: Span, outlook: Outlook) -> Reading:
        """What `opening` will probably say once `span` is settled."""
        if self.symbols.latest >= 0:
            return Reading(self.symbols.latest, HeardFrom.SYMBOL)
        last, self._last = self._last, reading
        try:
            return self._read(_following(span, upcoming), closing_time(span), np.inf, outlook, span)
        finally:
            self._last = last

    def melody_pitch(self, span: Span) -> int:
        return self.melody.pitch(span) if self.melody.active else REST

    def _read(
        self,
        span: Span,
        until: float,
        cutoff: float,
        outlook: Outlook,
        unsettled: Span | None = None,
        melody_over: bool = False,
    ) -> Reading:
        symbol = self.symbols.at(cutoff)
        if symbol >= 0:
            return Reading(symbol, HeardFrom.SYMBOL)
        has_keys = self._keys_age < _KEYS_LAST and symbol != UNKNOWN
        silent = not has_keys or self.keys.silent(span, max(until, min(cutoff, self.keys.touched)))
        if silent and self._knows_form(outlook):
            return Reading(int(outlook.expected.argmax()), HeardFrom.EXPECTED)
        melody = None
        if self.melody.active:
            melody = (
                self.melody.closing(span) if melody_over else self.melody.opening(span, unsettled)
            )
        # A gap in the comping is still the keyboard's, until it is long and a melody goes on.
        laid_out = self._last.label < 0 or (melody is not None and self._keys_age > _GAP)
        if has_keys and not (silent and laid_out):
            block = self.keys.blocks.at(cutoff)
            if len(block) == 1:
                return Reading(block[0], HeardFrom.KEYS)
            heard = self.keys.chances(span, until, unsettled)
            # Over a bass note the keys speak for themselves, and expectation only adds errors.
            expected = None if self.keys.has_bass(span, until) else outlook.expected
            return _from_keys(heard, block, expected, melody)
        if melody is not None:
            label = int((melody * (outlook.expected + _DOUBT) ** _EXPECTATION_WITH_MELODY).argmax())
            return Reading(label, HeardFrom.MELODY, round(_MELODY_TRUST * melody.item(label), 2))
        if symbol == UNKNOWN and outlook.seen:
            label = int(outlook.expected.argmax())
            return Reading(label, HeardFrom.UNKNOWN, round(0.9 * outlook.expected.item(label), 2))
        source = HeardFrom.UNKNOWN if symbol == UNKNOWN else HeardFrom.SILENCE
        return Reading(self._last.label, source, _STALE)

    def _knows_form(self, outlook: Outlook) -> bool:
        if not outlook.seen:
            return False
        moves = len(set(outlook.labels)) > 1 or self.melody.active
        sure = moves and sum(outlook.confidence) > _KNOWN * len(outlook.confidence)
        return (
            sure
            or self._last.source == HeardFrom.EXPECTED
            or (self.form_found and self._last.played)
        )


def _following(previous: Span, span: Span) -> Span:
    return Span(previous.start + previous.period, previous.period, span.position, span.metre)


def _from_keys(
    heard: np.ndarray,
    block: tuple[int, ...],
    expected: np.ndarray | None,
    melody: np.ndarray | None,
) -> Reading:
    """`block` holds the names of a plain chord that has more than one."""
    chances = heard
    for evidence, weight in ((expected, _EXPECTATION_WITH_KEYS), (melody, _MELODY_WITH_KEYS)):
        if evidence is not None:
            chances = chances * (evidence + _DOUBT) ** weight
    if block:
        return Reading(max(block, key=chances.item), HeardFrom.KEYS)
    label = int(chances.argmax())
    return Reading(label, HeardFrom.KEYS, round(0.55 + 0.35 * heard.item(label), 1))
